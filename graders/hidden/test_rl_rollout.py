"""Hidden checks for rl_rollout. support/masks.py bounds the false alarms of the statistics it supplies."""

import numpy as np
import pytest

from gradelab import (
    agree,
    as_array,
    call,
    common,
    expect,
    expect_independent,
    expect_rate,
    expect_unchanged,
    fail,
)
from graders.hidden.support import edges
from graders.hidden.support.networks import unusual_networks
from graders.support import masks
from graders.support import rl_rollout as known
from graders.support.blame import blame
from graders.support.networks import random_network, transparent
from graders.support.rl_rollout import acting, read_letter, read_rollout

P = 0.3


def expect_frequencies(student, probs, repeats, rng):
    """Each row of `probs` is followed, in a shuffled batch. False alarms: 1e-11 for each entry."""
    rows = rng.permutation(np.arange(len(probs)).repeat(repeats))
    actions, _ = read_rollout(student, *acting(probs[rows]), P, rng)
    for (row, action), chance in np.ndenumerate(probs):
        count = np.count_nonzero(actions[rows == row] == action)
        expect_rate(count, repeats, chance, f"The frequency of action {action}", false_alarm=1e-11)


def expect_consistent(student, solution, params, states, p, rng):
    """A rollout reports its actions' log-probabilities. False alarms: 1e-15 for each of n * k entries."""
    probs = solution.policy(params, states, p, False, rng=None)
    actions, log_probs = read_rollout(student, params, states, p, rng)
    chances = probs[np.arange(len(states)), actions]
    if chances.min() < 1e-15:
        fail(f"rollout took an action of probability {chances.min():g}.")
    expect(log_probs, np.log(chances), "log_probs")


@pytest.mark.points(0.75)
@pytest.mark.requires("test_sampling")
def test_each_state(student, rng):
    """Each state's action follows its own probabilities, however small"""
    probs = np.array([[0.7, 0.1, 0.2], [0.1, 0.3, 0.6], [0.35, 0.45, 0.2]])
    try:
        with blame(known.OTHER_ROW):
            expect_frequencies(student, probs, 1500, rng)
    except AssertionError:
        with blame(known.DISTRIBUTION):  # Unless each state works on its own, the rows are not to blame.
            for row in probs:
                expect_frequencies(student, row[None], 6000, rng)
        raise
    with blame(known.RARE):
        expect_frequencies(student, np.array([[1e-12, 0.008, 0.992 - 2e-12, 1e-12]]), 5000, rng)


@pytest.mark.points(0.75)
@pytest.mark.requires("test_sampling")
def test_fresh(student, rng):
    """Actions are drawn from rng, afresh and independently"""

    def toss(rows, rng):
        return read_rollout(student, *acting(np.full((rows, 2), 0.5)), P, rng)[0]

    masks.expect_fresh(toss, rng, "rollout")
    tosses = np.array([toss(2000, rng) for _ in range(2)])
    masks.expect_uncorrelated(tosses, "the actions of rollout", known.SHARED_DRAW)
    if masks.has_fixed_count(tosses, lambda: toss(2000, rng)):
        fail("rollout takes each action equally often in every call.", known.SHARED_DRAW)


@pytest.mark.points(1)
@pytest.mark.requires("test_each_state", "test_log_probs", "test_fresh")
def test_rollout_any_network(student, solution, rng):
    """rollout works for any network and any p, and changes nothing"""
    with blame(known.NETWORK):  # Small logits, so that no action is rare yet.
        expect_consistent(student, solution, *random_network(rng, k=4, scale=0.1), P, rng)
    with blame(masks.EXTREME_P):
        for p in (0, 0.05, 0.95):
            expect_consistent(student, solution, *random_network(rng, k=4, scale=0.1), p, rng)
    # So many actions that each is rare, unless the last one is made all but certain.
    params, states = random_network(rng, n=3, d=1, h=1, k=3000, scale=1e-3)
    for mistake, favour in ((edges.LARGE, 30), (known.RARE, 0)):
        params["b2"][-1] = favour
        with blame(mistake):
            expect_consistent(student, solution, params, states, P, rng)
    for mistake, networks in unusual_networks(rng, lambda *network: network).items():
        with blame(mistake):
            for network in networks:
                expect_consistent(student, solution, *network, P, rng)
    (params, states), (other, later) = random_network(rng), random_network(rng)
    first = call(params=params, states=states, p=P, rng=rng)
    expect_unchanged(student.rollout, first)
    expect_independent(student.rollout, first, call(other, later, 0.8, rng=rng))
    student.rollout(params, states, P, rng=rng)
    params["b2"] += other["b2"]  # An update in place, as an optimizer makes it.
    with blame(common.STATE_KEPT):
        expect_consistent(student, solution, params, states, P, rng)


@pytest.mark.points(0.25)
@pytest.mark.requires("test_sampling")
def test_policy_kept(student, rng):
    """policy still uses dropout in training

    False alarms: 1e-10.
    """
    # With one hidden unit, and these weights, the log of the odds is that unit.
    params = transparent(1) | {"W2": np.array([[1.0, 0.0]]), "b2": np.zeros(2)}
    states = masks.activations((600, 1))
    probs = as_array(student.policy(params, states, P, rng=rng), (600, 2), "policy")
    with blame(known.POLICY_CHANGED), np.errstate(all="ignore"):
        hidden = np.log(probs[:, :1] / probs[:, 1:])
        masks.expect_survivors(hidden, states, 1 / (1 - P), "The hidden unit")
        expect_rate(masks.is_zero(hidden).sum(), 600, P, "The share dropped")


@pytest.mark.points(1.25)
@pytest.mark.requires("test_ratio")
def test_ratio_any_network(student, solution, rng):
    """The ratio is right for any network, before an update and after"""
    ratio, reference = student.probability_ratio, solution.probability_ratio

    def arguments(params, states, p=P, moved=0.5):
        actions, log_probs = solution.rollout(params, states, p, rng=rng)
        old = log_probs * rng.uniform(1 - moved, 1 + moved, len(states))
        return call(params=params, states=states, actions=actions, old_log_probs=old, p=p, rng=rng)

    calls = [arguments(*random_network(rng), *case) for case in ((0, 0.5), (0.05, 1e-3), (0.95, 0))]
    agree(ratio, reference, *calls)
    params, states = acting(np.array([[1e-90, 1], [1, 1e-9], [1e-4, 1], [1, 1e-9], [0.5, 0.5]]))
    actions, old = np.array([0, 1, 0, 1, 0]), np.log([3e-90, 2e-10, 1e-4, 1e-9, 0.4])
    two = *acting(np.array([[0.5, 0.5], [1e-4, 1]])), np.array([1, 0])
    unusual = {
        known.RARE: [call(params, states, actions, old, P, rng=rng)],
        known.CLIPPED: [call(*two, np.array([-200.0, 0]), P, rng=rng)],
    } | unusual_networks(rng, arguments)
    unusual[edges.INTEGERS].append(call(*two, np.array([-1, -9]), P, rng=rng))
    edges.agree_at_edges(ratio, reference, unusual)
    edges.expect_pure(ratio, reference, *calls[:2])


@pytest.mark.points(0.75)
@pytest.mark.requires("test_entropy")
def test_entropy_any_policy(student, solution, rng):
    """entropy is right for any probabilities"""

    def policy(n, k):
        return call(probs=rng.dirichlet(np.full(k, 2), n))

    rare = [call(np.array([[tiny] * 19 + [1 - 19 * tiny]] * 2)) for tiny in (5e-4, 5e-7, 1e-30)]
    unusual = {
        edges.SMALL: [policy(1, 5), policy(4, 1), policy(3, 3), policy(2, 20)],
        edges.LARGE: [policy(1031, 2)],
        known.RARE: rare,
    }
    agree(student.entropy, solution.entropy, policy(7, 4))
    edges.agree_at_edges(student.entropy, solution.entropy, unusual)
    edges.expect_pure(student.entropy, solution.entropy, policy(7, 4), policy(7, 4))


@pytest.mark.points(0.25)
@pytest.mark.requires("test_entropy_with_zeros")
def test_entropy_of_certainty(student, solution):
    """entropy is 0 for a certain policy, and leaves its zeros alone"""
    certain = np.eye(3, dtype=int)[[2, 0]]
    expect_unchanged(student.entropy, call(certain.astype(float)))
    agree(student.entropy, solution.entropy, call(certain.astype(float)), call(certain))


@pytest.mark.points(0.75)
@pytest.mark.requires("test_letter")
def test_effect(student, solution):
    """effect_of_dropout picks what goes wrong"""
    if read_letter(student) != solution.effect_of_dropout():
        fail("That is not what goes wrong.", known.EFFECT)
