"""Practice checks for rl_rollout. The calls and results of its examples are in graders/examples."""

import numpy as np
import pytest

from gradelab import (
    Mistake,
    as_array,
    blame,
    call,
    close,
    common,
    example_checks,
    expect,
    expect_independent,
    expect_unchanged,
    fail,
    plausible,
)
from graders.support import dropout, masks
from graders.support import rl_rollout as rollouts
from graders.support.dropout import activations
from graders.support.networks import random_network, transparent, unusual_networks
from graders.support.random_calls import expect_no_effect_of_p, fails_when, on_copies
from graders.support.rl_rollout import acting, expect_frequencies, expect_right_on, take_actions

DROPOUT_ON = Mistake("dropout-left-on", "The result depends on p. With dropout off, p has no effect.")
GREEDY = Mistake("greedy-actions", "The likeliest action is always taken. Each should be drawn at random.")
UNIFORM = Mistake("uniform-actions", "All actions are equally frequent, whatever their probabilities.")
SHARED_DRAW = Mistake("shared-draw", "The rows' actions depend on each other. Each needs a draw of its own.")
DISTRIBUTION = Mistake("wrong-distribution", "The actions are not as frequent as their probabilities say.")
OTHER_ROW = Mistake("rows-mixed-up", "The actions are right if all states are equal, and not if they differ.")
NO_LOG = Mistake("log-missing", "log_probs holds the probabilities themselves, not their logs.")
LOG_BASE = Mistake("wrong-log-base", "The logarithm is not the natural one.")
OTHER_ACTION = Mistake("not-the-action-taken", "log_probs belong to other actions or rows than those taken.")
NEW_ACTIONS = Mistake(
    "draws-at-random",
    "The ratios change from call to call, even at p = 0. Draw nothing: `actions` are given.",
)
POLICY_CHANGED = Mistake("policy-changed", "policy does not apply dropout as it did in the stub.")

PROBS = np.array([[0.7, 0.1, 0.2], [0.1, 0.3, 0.6], [0.35, 0.45, 0.2]])
FIRST_DRAWS, SECOND_DRAWS = 6000, 20_000


@pytest.mark.points(0.5)
def test_sampling(student, rng):
    """rollout's choice of actions

    False alarms: 3e-10. A frequency that is 0.02 off, either way, is caught with chance 0.9991 or more.
    """
    probs = np.array([0.04, 0.94, 0.02])

    def counts_of(draws, p=0.5):
        return np.bincount(take_actions(student.rollout, rng, probs, draws, p), minlength=3)

    def follow(counts, rates):
        return all(plausible(n, counts.sum(), rate, 5e-11) for n, rate in zip(counts, rates, strict=True))

    counts = counts_of(FIRST_DRAWS)
    if follow(counts, probs) and np.abs(counts / FIRST_DRAWS - probs).max() > dropout.NEAR:
        counts = counts_of(SECOND_DRAWS)
    if follow(counts, probs):
        return
    shares = counts / counts.sum()
    if shares.max() == 1:
        # Each call takes one action throughout. Which one it is tells why.
        taken = [take_actions(student.rollout, rng, [0.3, 0.4, 0.3], 20, 0.0) for _ in range(25)]
        is_shared = np.ptp(taken) and not np.ptp(taken, axis=1).any()
        mistake = GREEDY if np.all(np.equal(taken, 1)) else SHARED_DRAW if is_shared else DISTRIBUTION
    elif follow(counts, [1 / 3] * 3):
        mistake = UNIFORM
    else:
        without = counts_of(3000, p=0.0)
        mistake = DROPOUT_ON if follow(without, probs) and not follow(without, shares) else DISTRIBUTION
        if np.all(take_actions(student.rollout, rng, [0.3, 0.4, 0.3], 100, 0.0) == 1):
            mistake = GREEDY  # Dropout had made the choices look random.
    fail(f"Actions with the probabilities {probs} had the shares {shares.round(3)}.", mistake)


@pytest.mark.points(0.75)
def test_log_probs(student, rng):
    """rollout's log_probs"""
    params, states = acting(PROBS, 20)

    def found_and_due(p):
        result = on_copies(student.rollout, params, states, p, rng=rng)
        due = rollouts.due_log_probs(result, params, states)
        return as_array(result[1], due.shape, "log_probs"), due

    without, (found, due) = found_and_due(0.0), found_and_due(0.5)
    if close(*without):
        expect(found, due, "With p=0.5, log_probs", mistakes={DROPOUT_ON: found})
    found, due = without  # At p=0 no dropout that was left on can hide another mistake.
    mistakes = {NO_LOG: np.exp(due), LOG_BASE: due / np.log(10 if close(found, due / np.log(10)) else 2)}
    if np.isin(np.exp(np.minimum(found, 1)).round(4), PROBS).all():
        mistakes = {} if close(found, due, 1e-3) else {OTHER_ACTION: found}
    expect(found, due, "With p=0, log_probs", mistakes=mistakes)


@pytest.mark.points(0.5)
@pytest.mark.requires("test_sampling")
def test_each_state(student, rng):
    """rollout on states that differ"""
    actions = take_actions(student.rollout, rng, PROBS, 1500)
    try:
        with blame(OTHER_ROW):
            for row, probs in enumerate(PROBS):
                expect_frequencies(actions[row :: len(PROBS)], probs)
    except AssertionError:
        with blame(DISTRIBUTION):  # Unless each state works on its own, the rows are not to blame.
            for probs in PROBS:
                expect_frequencies(take_actions(student.rollout, rng, probs, 6000), probs)
        raise


@pytest.mark.points(0.5)
@pytest.mark.requires("test_sampling")
def test_fresh(student, rng):
    """rollout's use of rng"""

    def toss(rows=2000, rng=rng):
        return take_actions(student.rollout, rng, [0.5, 0.5], rows)

    masks.expect_fresh(toss, rng, "rollout")
    tosses = np.array([toss(), toss()])
    masks.expect_uncorrelated(tosses, "the actions", SHARED_DRAW)
    if masks.has_fixed_count(tosses, toss):
        fail("Nine calls in a row took each action equally often.", SHARED_DRAW)


@pytest.mark.points(0.25)
@pytest.mark.requires("test_log_probs", "test_fresh")
def test_conventions(student, rng):
    """rollout's type of action, its arguments, and calling it again"""
    (params, states), (other, later) = random_network(rng), random_network(rng)
    first = call(params=params, states=states, p=0.3, rng=rng)
    expect_unchanged(student.rollout, first)
    expect_independent(student.rollout, first, call(other, later, 0.8, rng=rng))
    if (kind := np.asarray(student.rollout(**first.keywords)[0]).dtype).kind not in "iu":
        fail(f"The actions are of type {kind}, but should be integers.", rollouts.NOT_AN_ACTION)
    params["b2"] += other["b2"]  # An update in place, as an optimizer makes it.
    result = student.rollout(**first.keywords)
    if not close(result[1], rollouts.due_log_probs(result, params, states)):
        expect_right_on(student.rollout, rng, [(None, params, states)])
        fail("After params was updated in place, log_probs were wrong.", common.STATE_KEPT)


@pytest.mark.points(0.5)
@pytest.mark.requires("test_log_probs", "test_each_state")
def test_rollout_edges(student, rng):
    """rollout on unusual networks and rates"""
    usual, rare = random_network(rng, scale=0.1), "some actions are very unlikely"
    for when, p in (None, 0.3), ("p is 0", 0), ("p is near 1", 0.95):
        expect_right_on(student.rollout, rng, [(when, *usual)], p)
    networks = [
        ("it is called as in its docstring", transparent(2), np.array([[0.0, 50.0], [1.0, 1.0]])),
        ("a probability is 0", transparent(3) | {"b2": np.array([-900.0, 0, 0])}, activations((9, 3))),
        ("the logits are large", transparent(3), np.array([[899.0, 900.0, 901.0]])),
        (rare, *random_network(rng, n=3, d=1, h=1, k=3000, scale=1e-3)),
    ]
    expect_right_on(student.rollout, rng, [*networks, *unusual_networks(rng)], 0.5)
    probs = [1e-12, 0.008, 0.992 - 2e-12, 1e-12]
    with fails_when(rare):
        expect_frequencies(take_actions(student.rollout, rng, probs, 5000), probs)


@pytest.mark.points(0.25)
@pytest.mark.requires("test_sampling")
def test_policy_kept(student, rng):
    """policy's dropout in training"""
    params = transparent(1) | {"W2": np.eye(1, 2), "b2": np.zeros(2)}

    def as_dropout(a, p, training, rng):
        """With these weights, the log of the odds is the one hidden unit."""
        probs = as_array(student.policy(params, a, p, rng=rng), (len(a), 2), "result")
        return np.log(probs[:, :1] / probs[:, 1:])

    with blame(POLICY_CHANGED), np.errstate(all="ignore"):
        dropout.expect_right_on(as_dropout, rng, activations((600, 1)), 0.3)


@pytest.mark.points(0)
def test_ratio_steady(student, rng):
    """probability_ratio with dropout off"""
    arguments = transparent(3), activations((30, 3)), np.arange(30) % 3, -np.ones(30)
    expect_no_effect_of_p(student.probability_ratio, rng, DROPOUT_ON, *arguments, if_random=NEW_ACTIONS)


test_ratio, test_ratio_edges = example_checks("probability_ratio", (1, 0.5), requires="test_ratio_steady")
test_entropy, test_entropy_edges = example_checks("entropy", (1, 0.5))


@pytest.mark.points(0)
def test_letter(student):
    """The form of effect_of_dropout's answer"""
    rollouts.read_letter(student)
