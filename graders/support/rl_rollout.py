"""Reading a rollout or a letter, for the checks of rl_rollout."""

import re

import numpy as np

from gradelab import Mistake, as_array, as_tuple, common, expect, expect_rate, fail
from graders.support.networks import logits_of, transparent
from graders.support.random_calls import fails_when, on_copies

NOT_AN_ACTION = Mistake("not-an-action", "An action is an integer from 0 to k - 1, and not a float.")
NOT_A_CHOICE = Mistake("not-a-choice", "Return exactly one letter from the list, as text.")


def take_actions(rollout, rng, probs, repeats, p=0.3):
    """The actions in `repeats` copies of states that have the rows of `probs` as their policy."""
    params, states = acting(probs, repeats)
    return read_actions(on_copies(rollout, params, states, p, rng=rng), params, states)


def expect_right_on(rollout, rng, networks, p=0.3):
    """Each network is (what is unusual about it, params, states). False alarms: 1e-15 an action and row."""
    for when, params, states in networks:
        with fails_when(when):
            result = on_copies(rollout, params, states, p, rng=rng, must_not_change=bool(when))
            if (due := due_log_probs(result, params, states)).min() < np.log(1e-15):
                fail(f"actions[{due.argmin()}] has the probability {np.exp(due.min()):g}.")
            expect(result[1], due, "log_probs")


def read_actions(result, params, states):
    first, second = as_tuple(result, 2, "result")
    actions = as_array(first, (len(states),), "actions")
    if (strays := actions[actions != actions.round().clip(0, len(params["b2"]) - 1)]).size:
        is_swapped = (actions <= 0).all() and np.asarray(second).dtype.kind in "iu"
        fail(f"actions holds {strays[0]:g}.", common.SWAPPED_RESULTS if is_swapped else NOT_AN_ACTION)
    return actions.astype(int)


def acting(probs, repeats=1):
    """(params, states) whose policy has these rows of probabilities, unless dropout disturbs it."""
    states = np.log(np.atleast_2d(probs)) + 300
    return transparent(states.shape[1]), np.tile(states, (repeats, 1))


def log_policy(params, states):
    logits = logits_of(params, states)
    logits = logits - logits.max(axis=1, keepdims=True)
    return logits - np.log(np.exp(logits).sum(axis=1, keepdims=True))


def due_log_probs(result, params, states):
    return log_policy(params, states)[np.arange(len(states)), read_actions(result, params, states)]


def expect_frequencies(actions, probs):
    """The `actions` that were taken in one state follow its `probs`. False alarms: 1e-11 for each action."""
    for action, chance in enumerate(probs):
        what = f"With the probabilities {np.round(probs, 3).tolist()}, the share of action {action}"
        expect_rate(np.count_nonzero(actions == action), len(actions), chance, what, false_alarm=1e-11)


def read_letter(student):
    """The letter chosen, whatever its case and the spaces or punctuation around it."""
    answer = student.effect_of_dropout()
    choice = isinstance(answer, str) and re.fullmatch(r"\W*([A-E])\W*", answer.upper())
    if not choice:
        fail(f"effect_of_dropout() is {answer!r:.60}, but should be one letter from A to E.", NOT_A_CHOICE)
    return choice[1]
