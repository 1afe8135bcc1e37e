"""Other answers to rl_rollout, right and wrong."""

from gradelab import equivalent, right, wrong

right("lower case and spaces", old='"C"', new='" c "')
right("brackets", old='"C"', new='"(C)."')
right(
    "a rate of 0",
    old="probs = policy(params, states, p, training=False",
    new="probs = policy(params, states, 0",
)
right(
    "Gumbel noise",
    old="probs.cumsum(axis=1) > rng.random((len(states), 1))",
    new="np.log(probs) + rng.gumbel(size=probs.shape)",
)
right(
    "multinomial", old="probs.cumsum(axis=1) > rng.random((len(states), 1))", new="rng.multinomial(1, probs)"
)
right("a spawned generator", old="rng.random((", new="rng.spawn(1)[0].random((")
right(
    "a difference of logs",
    old="now[np.arange(len(actions)), actions] / np.exp(old_log_probs)",
    new="np.exp(np.log(now)[np.arange(len(actions)), actions] - old_log_probs)",
)
right("a harmless epsilon", old="possible * np.log(possible)", new="probs * np.log(probs + 1e-12)")
right("nansum", old="np.sum(possible * np.log(possible))", new="np.nansum(probs * np.log(probs))")


@right("one state at a time, into lists")
def rollout(params, states, p, *, rng):
    actions, log_probs = [], []
    for state in states:
        probs = policy(params, state[None], p, False, rng=rng)[0]
        actions.append(rng.choice(len(probs), p=probs))
        log_probs.append(np.log(probs[actions[-1]]))
    return [actions, log_probs]


wrong(
    "dropout-left-on",
    "in rollout",
    old="probs = policy(params, states, p, training=False",
    new="probs = policy(params, states, p",
)
wrong(
    "dropout-left-on",
    "for the actions only",
    old="probs.cumsum",
    new="policy(params, states, p, rng=rng).cumsum",
)
wrong(
    "dropout-left-on",
    "for the log_probs only",
    old="np.log(probs[",
    new="np.log(policy(params, states, p, rng=rng)[",
)
wrong(
    "dropout-left-on",
    "in the ratio",
    old="now = policy(params, states, p, training=False",
    new="now = policy(params, states, p",
)
wrong("greedy-actions", "argmax", old="probs.cumsum(axis=1) > rng.random((len(states), 1))", new="probs")
wrong(
    "uniform-actions",
    "ignores the policy",
    old="probs.cumsum(axis=1) > rng.random((len(states), 1))",
    new="rng.random(probs.shape)",
)
wrong(
    "wrong-distribution",
    "scales by noise",
    old="probs.cumsum(axis=1) > rng.random((len(states), 1))",
    new="probs * rng.random(probs.shape)",
)
wrong("wrong-distribution", "0.02 off", old="(len(states), 1))", new="(len(states), 1)) - 0.02")
wrong("wrong-distribution", "a draw for each action", old="(len(states), 1)", new="probs.shape")
wrong("shared-draw", "one draw", old="(len(states), 1)", new="")
wrong(
    "shared-draw",
    "stratified",
    old="rng.random((len(states), 1))",
    new="(rng.permutation(len(states))[:, None] + rng.random()) / len(states)",
)
wrong("rows-mixed-up", "the first row's policy", old="probs.cumsum(axis=1)", new="probs[0].cumsum()")
wrong(
    "fails-on-rare-actions",
    "cuts off rare actions",
    old="probs.cumsum",
    new="np.where(probs > 0.01, probs, 0).cumsum",
)
wrong("fixed-seed", "its own seed", old="rng.random((", new="np.random.default_rng(0).random((")
wrong("global-random", "np.random", old="rng.random((", new="np.random.random((")
wrong("not-an-action", "floats", old="return actions,", new="return 1.0 * actions,")
wrong("not-an-action", "counts from 1", old="return actions,", new="return actions + 1,")
wrong(
    "swapped-results",
    "log_probs first",
    old="actions, np.log(probs[np.arange(len(states)), actions])",
    new="np.log(probs[np.arange(len(states)), actions]), actions",
)
wrong("log-missing", "probabilities", old="np.log(probs[", new="(probs[")
wrong("wrong-log-base", "log2 of the probabilities", old="np.log(probs[", new="np.log2(probs[")
wrong(
    "not-the-action-taken",
    "the likeliest",
    old="probs[np.arange(len(states)), actions]",
    new="probs.max(axis=1)",
)
wrong("fails-on-rare-actions", "an epsilon in the log", old="np.log(probs[", new="np.log(1e-8 + probs[")

wrong("ratio-inverted", "old over new", old="/ np.exp(old_log_probs)", new="** -1 * np.exp(old_log_probs)")
wrong("logs-and-probabilities-mixed", "no exp", old="np.exp(old_log_probs)", new="old_log_probs")
wrong(
    "ratio-clipped",
    "to PPO's range",
    old="now[np.arange(len(actions)), actions] / np.exp(old_log_probs)",
    new="np.clip(now[np.arange(len(actions)), actions] / np.exp(old_log_probs), 0.8, 1.2)",
)
wrong(
    "ratio-clipped",
    "to a wide range",
    old="now[np.arange(len(actions)), actions] / np.exp(old_log_probs)",
    new="np.minimum(now[np.arange(len(actions)), actions] / np.exp(old_log_probs), 1e6)",
)
wrong(
    "fails-on-rare-actions",
    "an epsilon in the ratio",
    old="np.exp(old_log_probs)",
    new="(np.exp(old_log_probs) + 1e-12)",
)
wrong("wrong-shape", "all rows for each action", old="np.arange(len(actions)), actions", new=":, actions")
wrong(
    "argument-changed",
    "exp in place",
    old="np.exp(old_log_probs)",
    new="np.exp(old_log_probs, out=old_log_probs if old_log_probs.dtype == float else None)",
)
wrong(
    "fails-on-integers",
    "a result like old_log_probs",
    old="now[np.arange(len(actions)), actions] / np.exp(old_log_probs)",
    new="np.full_like(old_log_probs, now[np.arange(len(actions)), actions] / np.exp(old_log_probs))",
)
wrong(None, "always 1", old="np.exp(old_log_probs)", new="now[np.arange(len(actions)), actions]")

wrong("wrong-log-base", "bits", old="np.log(possible)", new="np.log2(possible)")
wrong("wrong-average", "summed", old=" / len(probs)", new="")
wrong("wrong-average", "over all entries", old="/ len(probs)", new="/ probs.size")
wrong(
    "entropy-of-the-mean",
    "rows averaged first",
    old="possible = probs[probs > 0]",
    new="probs = probs.mean(0, keepdims=True)\n    possible = probs[probs > 0]",
)
wrong("log-of-zero", "zeros kept", old="probs[probs > 0]", new="probs")
wrong("sign-flipped", "no minus", old="-np.sum", new="np.sum")
wrong("fails-on-rare-actions", "a cut-off", old="probs > 0", new="probs > 1e-6")
wrong(
    "argument-changed",
    "zeros overwritten",
    old="possible = probs[probs > 0]",
    new="probs[probs == 0] = 1\n    possible = probs",
)
wrong("wrong-effect", "another letter", old='"C"', new='"B"')
wrong("not-a-choice", "two letters", old='"C"', new='"B or C"')
wrong("policy-changed", "dropout taken out of policy", old="if training:", new="if False:")

equivalent(
    "policy: rng.random(hidden.shape) >= p -> rng.random(hidden.shape) > p",
    "A draw equals p with chance 2**-53.",
)
equivalent(
    "rollout: probs.cumsum(axis=1) > rng.random((len(states), 1)) "
    "-> probs.cumsum(axis=1) >= rng.random((len(states), 1))",
    "A draw equals a given sum with chance 2**-53.",
)
