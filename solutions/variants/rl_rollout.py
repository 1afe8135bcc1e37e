"""Other answers to rl_rollout, right and wrong."""

from gradelab import Mistake, equivalent, right, wrong

INVERTED = Mistake("ratio-inverted", "The result is the old probability divided by the new one.")
DIFFERENCE = Mistake("difference-not-ratio", "The two probabilities are subtracted, not divided.")
LOGS_MIXED = Mistake("logs-and-probabilities-mixed", "A probability and a logarithm are mixed in the ratio.")
LOG_RATIO = Mistake("log-of-the-ratio", "The result is the logarithm of the ratio, not the ratio itself.")
RATIO_OF_LOGS = Mistake("ratio-of-logs", "The logarithms are divided, where the probabilities should be.")
CLIPPED = Mistake("ratio-clipped", "The ratios are clipped to 0.8 and 1.2. Return them as they are.")
OTHER_ACTION = Mistake("not-the-action-taken", "The probability used is not that of each row's own action.")
LOG_BASE = Mistake("wrong-log-base", "The logarithm is not the natural one.")
UNWEIGHTED = Mistake("logs-not-weighted", "The logs are added without being multiplied by the probabilities.")
SUMMED = Mistake("summed-not-averaged", "The rows' entropies are added up where they should be averaged.")
OVER_K = Mistake("wrong-axis", "The total is divided by k, the number of actions, not by the number of rows.")
OVER_ALL = Mistake("mean-of-all-entries", "All n * k terms are averaged. Within a row they should be added.")
MEAN_POLICY = Mistake("entropy-of-the-mean", "The rows are averaged before their entropy is taken.")
FIRST_ROW = Mistake("one-row-only", "The result is the entropy of one row alone.")
LARGEST = Mistake("one-action-only", "Only the likeliest action of each row counts. Sum over all of them.")
CUT_SHORT = Mistake("row-cut-short", "Whatever follows a 0 in a row is left out of the sum.")


def clip(ratios):
    return np.clip(ratios, 0.8, 1.2)


right("lower case and spaces", '"C"', '" c "')
right("a rate of 0", "probs = policy(params, states, p, training=False", "probs = policy(params, states, 0")
right("multinomial", "probs.cumsum(axis=1) > rng.random((len(states), 1))", "rng.multinomial(1, probs)")
right("a spawned generator", "rng.random((", "rng.spawn(1)[0].random((")
right("a harmless epsilon", "possible * np.log(possible)", "probs * np.log(probs + 1e-12)")
right("nansum", "np.sum(possible * np.log(possible))", "np.nansum(probs * np.log(probs))")


@right("one state at a time, into lists")
def rollout(params, states, p, *, rng):
    actions, log_probs = [], []
    for state in states:
        probs = policy(params, state[None], p, False, rng=rng)[0]
        actions.append(rng.choice(len(probs), p=probs))
        log_probs.append(np.log(probs[actions[-1]]))
    return [actions, log_probs]


# rollout
wrong("dropout-left-on", "for both", "training=False, rng=rng)\n    #", "rng=rng)\n    #")
wrong("dropout-left-on", "for the actions only", "probs.cumsum", "policy(params, states, p, rng=rng).cumsum")
wrong("dropout-left-on", "for the log_probs only", "log(probs[", "log(policy(params, states, p, rng=rng)[")
wrong("greedy-actions", "argmax", "probs.cumsum(axis=1) > rng.random((len(states), 1))", "probs")
wrong("uniform-actions", "no policy", "probs.cumsum(axis=1) >", "np.cumsum(probs**0, 1) / len(probs.T) >")
wrong("wrong-distribution", "0.02 off", "(len(states), 1))", "(len(states), 1)) - 0.02")
wrong("wrong-distribution", "a draw for each action", "(len(states), 1)", "probs.shape")
wrong("wrong-distribution", "always the first", "cumsum(axis=1) >", "cumsum(axis=1) <")
wrong("shared-draw", "one draw", "(len(states), 1)", "")
wrong("rows-mixed-up", "the first row's policy", "probs.cumsum(axis=1)", "probs[0].cumsum()")
wrong("fails-when-some-actions-are-very-unlikely", "cut off", "probs.cum", "(probs * (probs > 0.01)).cum")
wrong("fails-when-some-actions-are-very-unlikely", "an epsilon", "log(probs[", "log(1e-8 + probs[")
wrong("fixed-draws", "its own seed", "rng.random((", "np.random.default_rng(0).random((")
wrong("global-random", "np.random", "rng.random((", "np.random.random((")
wrong("not-an-action", "floats", "return actions,", "return 1.0 * actions,")
wrong("log-missing", "probabilities", "np.log(probs[", "(probs[")
wrong("wrong-log-base", "log2 of the probabilities", "np.log(probs[", "np.log2(probs[")
wrong("not-the-action-taken", "the likeliest", "probs[np.arange(len(states)), actions]", "probs.max(axis=1)")
wrong("policy-changed", "dropout taken out of policy", "if training:", "if False:")

# probability_ratio
wrong("dropout-left-on", "in the ratio", "training=False, rng=rng)\n    return", "rng=rng)\n    return")
wrong(
    "draws-at-random",
    "acts again",
    "len(actions)), actions]",
    "len(now)), rollout(params, states, p, rng=rng)[0]]",
)
wrong(INVERTED, "old over new", "/ np.exp(old_log_probs)", "** -1 * np.exp(old_log_probs)")
wrong(DIFFERENCE, "subtracted", "/ np.exp(old", "- np.exp(old")
wrong(LOGS_MIXED, "no exp", "np.exp(old_log_probs)", "old_log_probs")
wrong(LOGS_MIXED, "no log", "return now[", "return np.exp(now)[")
wrong(LOGS_MIXED, "a log over a probability", "return now[", "return np.log(now)[")
wrong(
    LOG_RATIO,
    "no exp at the end",
    "now[np.arange(len(actions)), actions] / np.exp",
    "np.log(now)[range(len(now)), actions] - ",
)
wrong(
    RATIO_OF_LOGS,
    "log over log",
    "now[np.arange(len(actions)), actions] / np.exp",
    "np.log(now)[range(len(now)), actions] / ",
)
wrong(
    CLIPPED,
    "to PPO's range",
    "now[np.arange(len(actions)), actions] / np.exp(old_log_probs)",
    "clip(now[range(len(now)), actions] / np.exp(old_log_probs))",
)
wrong(OTHER_ACTION, "the likeliest now", "now[np.arange(len(actions)), actions]", "now.max(axis=1)")
wrong(LOGS_MIXED, "a log subtracted", "/ np.exp(old_log_probs)", "- old_log_probs")
MEAN = Mistake("ratios-averaged", "The ratios are averaged. Return one for each row.")
wrong(
    LOGS_MIXED,
    "exp of a difference of both",
    "now[np.arange(len(actions)), actions] / np.exp(old_log_probs)",
    "np.exp(now[range(len(now)), actions] - old_log_probs)",
)
wrong(
    MEAN,
    "a mean",
    "now[np.arange(len(actions)), actions] / np.exp(old_log_probs)",
    "np.mean(now[range(len(now)), actions] / np.exp(old_log_probs))",
)
wrong(OTHER_ACTION, "the first action's column", "len(actions)), actions]", "len(actions)), 0]")
wrong(OTHER_ACTION, "the first row", "now[np.arange(len(actions)),", "now[0,")
wrong("fails-when-the-probabilities-are-tiny", "floor", "exp(old_log_probs)", "exp(old_log_probs.clip(-30))")
wrong("wrong-shape", "all rows for each action", "np.arange(len(actions)), actions", ":, actions")

# entropy and effect_of_dropout
wrong(LOG_BASE, "bits", "np.log(possible)", "np.log2(possible)")
wrong(LOG_BASE, "base 10", "np.log(possible)", "np.log10(possible)")
wrong(LARGEST, "the likeliest alone", "probs[probs > 0]", "probs.max(axis=1)")
wrong(UNWEIGHTED, "logs alone", "possible * ", "")
NO_MINUS = Mistake("sign-flipped", "The sum is not negated, so the entropy comes out below 0.")
LAST_OVER_N = Mistake("one-row-only", "Only the last row counts, as when a loop has = in place of +=.")
wrong(LAST_OVER_N, "assigned in a loop", "probs[probs > 0]", "probs[-1][probs[-1] > 0]")
wrong(SUMMED, "summed", " / len(probs)", "")
wrong(OVER_K, "summed down the columns", "/ len(probs)", "/ probs.shape[1]")
wrong(OVER_ALL, "over all entries", "/ len(probs)", "/ probs.size")
wrong(MEAN_POLICY, "rows averaged first", "possible = ", "probs = probs.mean(0)[None]; possible = ")
wrong(FIRST_ROW, "the first row", "possible = ", "probs = probs[:1]; possible = ")
wrong(FIRST_ROW, "the last row", "possible = ", "probs = probs[-1:]; possible = ")
wrong(CUT_SHORT, "break for continue", "probs > 0", "np.logical_and.accumulate(probs > 0, axis=1)")
wrong(NO_MINUS, "no minus", "-np.sum", "np.sum")
wrong(None, "log(0)", "probs[probs > 0]", "probs")
wrong("fails-when-some-probabilities-are-tiny", "a cut-off", "probs > 0", "probs > 1e-6")
wrong("argument-changed", "zeros overwritten", "possible = ", "probs[probs == 0] = 1; possible = ")
wrong("wrong-effect", "another letter", '"C"', '"B"')
wrong("not-a-choice", "two letters", '"C"', '"B or C"')

equivalent(
    "policy: rng.random(hidden.shape) >= p -> rng.random(hidden.shape) > p",
    "A draw equals p with chance 2**-53.",
)
equivalent(
    "rollout: probs.cumsum(axis=1) > rng.random((len(states), 1)) "
    "-> probs.cumsum(axis=1) >= rng.random((len(states), 1))",
    "A draw equals a given sum with chance 2**-53.",
)
