"""What the checks of rl_rollout share: its mistakes, and reading a rollout or a letter."""

import re

import numpy as np

from gradelab import Mistake, as_array, as_tuple, common, fail
from graders.support.networks import transparent

DROPOUT_ON = Mistake(
    "dropout-left-on", "It works at p = 0. Which mode is the policy in, each time you call it?"
)
POLICY_CHANGED = Mistake("policy-changed", "Training needs policy as it was given. Change how you call it.")
NETWORK = Mistake("network-changed", "Get the probabilities from policy, and leave it as it was given.")
NOT_AN_ACTION = Mistake("not-an-action", "An action is an integer from 0 to k - 1, and not a float.")
GREEDY = Mistake("greedy-actions", "Unlikely actions must be tried too, as often as the policy says.")
UNIFORM = Mistake(
    "uniform-actions", "Your actions are all equally likely. Do the probabilities reach the draw?"
)
SHARED_DRAW = Mistake("shared-draw", "Every state needs a draw of its own. How many numbers do you draw?")
DISTRIBUTION = Mistake(
    "wrong-distribution", "Sample one state many times, and compare with its probabilities."
)
OTHER_ROW = Mistake("rows-mixed-up", "One state works. Each row has probabilities of its own.")
NO_LOG = Mistake("log-missing", "Compare the sign of your values with that of a log-probability.")
LOG_BASE = Mistake("wrong-log-base", "Nats and log-probabilities use the natural logarithm.")
OTHER_ACTION = Mistake("not-the-action-taken", "In each row, pick the probability of that row's own action.")
INVERTED = Mistake("ratio-inverted", "An action that has become likelier has a ratio above 1.")
LOGS_MIXED = Mistake("logs-and-probabilities-mixed", "Divide a probability by a probability. Which are logs?")
CLIPPED = Mistake("ratio-clipped", "Clipping belongs to PPO's loss. Return the ratio as it is.")
RARE = Mistake(
    "fails-on-rare-actions", "Tiny probabilities count exactly. Look for an epsilon, a clip or a cut-off."
)
AVERAGING = Mistake("wrong-average", "Sum within each row, then average over the rows.")
MEAN_POLICY = Mistake("entropy-of-the-mean", "Take each row's entropy before you average.")
LOG_ZERO = Mistake("log-of-zero", "An action with probability 0 must add exactly 0, but 0 * log(0) is nan.")
NOT_A_CHOICE = Mistake("not-a-choice", "Return exactly one letter from the list, as text.")
EFFECT = Mistake("wrong-effect", "Run the file, and hold each choice against what it prints.")


def acting(probs):
    """(params, states) whose policy has these rows of probabilities, unless dropout disturbs it."""
    return transparent(probs.shape[1]), np.log(probs) + 300


def read_rollout(student, params, states, p, rng):
    """The student's (actions, log_probs), once the actions are known to be actions."""
    results = as_tuple(student.rollout(params, states, p, rng=rng), 2, "rollout")
    actions, log_probs = (
        as_array(result, (len(states),), name)
        for result, name in zip(results, ("actions", "log_probs"), strict=True)
    )

    def strays(values):
        return values[values != values.round().clip(0, len(params["b2"]) - 1)]

    if strays(actions).size:
        swapped = (actions <= 0).all() and not strays(log_probs).size
        fail(
            f"rollout took the action {strays(actions)[0]:g}.",
            common.SWAPPED_RESULTS if swapped else NOT_AN_ACTION,
        )
    return actions.astype(int), log_probs


def read_letter(student):
    """The letter chosen, whatever its case and the spaces or punctuation around it."""
    answer = student.effect_of_dropout()
    choice = isinstance(answer, str) and re.fullmatch(r"\W*([A-E])\W*", answer.upper())
    if not choice:
        fail(f"effect_of_dropout() is {answer!r:.60}, but should be one letter from A to E.", NOT_A_CHOICE)
    return choice[1]
