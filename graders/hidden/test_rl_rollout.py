"""Hidden checks for rl_rollout."""

import numpy as np
import pytest

from gradelab import Inputs, Mistake, array, fail, random_checks
from graders.hidden.support.networks import large_networks, network_inputs
from graders.support import rl_rollout as rollouts
from graders.support.networks import random_network
from graders.support.rl_rollout import acting, expect_right_on, log_policy, take_actions

EFFECT = Mistake("wrong-effect", "Run the file, and compare each choice with what it prints.")


def possible_actions(params, states, rng):
    """For each state, any action whose probability is not vanishingly small."""
    log_probs = log_policy(params, states)
    return np.argmax((log_probs > -8) + rng.random(log_probs.shape), axis=1)


def taking_first(now, then):
    """The arguments for action 0, whose probabilities in each state are `now` and were `then`."""
    params, states = acting([[chance, 1 - chance] for chance in now])
    return {
        "params": params,
        "states": states,
        "actions": np.zeros(len(now), int),
        "old_log_probs": np.log(then),
    }


def normalized(weights):
    """Rows that sum to 1, in few digits."""
    bounds = (weights.cumsum(axis=1) / weights.sum(axis=1, keepdims=True)).round(3)
    return np.diff(bounds, prepend=0).round(3)


RATIO = (
    network_inputs("states", actions=possible_actions, old_log_probs=array("n", high=0))
    .edge("old_log_probs holds integers", old_log_probs=array("n", of=[-1, -3, -2]))
    .edge("the policy has not moved", **taking_first([0.3, 0.6], [0.3, 0.6]))
    .edge("the policy has moved very little", **taking_first([0.3, 0.6], [0.3001, 0.5999]))
    .edge("the probabilities are tiny", **taking_first([1e-4, 1e-9, 1e-99], [2e-4, 2e-10, 3e-99]))
    .edge("a ratio is far from 1", **taking_first([0.9, 0.1], [0.1, 0.9]))
    .edge("a tiny probability makes a ratio huge or tiny", **taking_first([0.5, 1e-4], [1e-87, 1.0]))
)
POLICY = (
    Inputs(probs=array("n k", low=0).then(normalized))
    .without("constants", "zeros", "signs", "scale", "integers", "large")
    .edge("a row has a 0 before its other entries", probs=np.array([[0, 0.25, 0.75], [0.4, 0, 0.6]]))
    .edge("a row ends in 0", probs=np.array([[0.3, 0.7, 0], [0.2, 0.5, 0.3]]))
    .edge("every row is certain of one action", probs=np.eye(3)[[2, 0]])
    .edge("probs holds integers", probs=np.eye(3, dtype=int)[[2, 0]])
    .edge("all actions are equally likely", probs=np.full((2, 4), 0.25))
    .edge("there are 20 actions", n=2, k=20)
    .hidden_edge("probs has 1031 rows", n=1031)
)
for tiny in 5e-4, 5e-7, 1e-30:
    POLICY = POLICY.edge("some probabilities are tiny", probs=np.array([[tiny] * 19 + [1 - 19 * tiny]] * 2))


@pytest.mark.points(0.5)
@pytest.mark.requires("test_log_probs", "test_each_state")
def test_random_rollouts(student, rng):
    """rollout on random networks and rates"""
    for p in rng.uniform([0.05, 0.5], [0.1, 0.9]).tolist():
        expect_right_on(student.rollout, rng, [(None, *random_network(rng, n=30, d=5, h=7, scale=0.1))], p)
    order, probs = rng.permutation(1000) % 2, rng.dirichlet([3, 3, 3, 3], 2)
    actions = take_actions(student.rollout, rng, probs[order], 1)
    for row in range(2):
        rollouts.expect_frequencies(actions[order == row], probs[row])


@pytest.mark.points(0.25)
@pytest.mark.requires("test_random_rollouts")
def test_large_rollouts(student, rng):
    """rollout on large networks"""
    params, states = random_network(rng, n=3, d=1, h=1, k=3000, scale=1e-3)
    params["b2"][-1] = 30
    expect_right_on(student.rollout, rng, [*large_networks(rng), ("k is 3000", params, states)])


test_random_ratio, test_random_ratio_edges = random_checks(
    "probability_ratio", RATIO, (1, 0.25), requires="test_ratio_steady"
)
test_random_entropy, test_random_entropy_edges = random_checks("entropy", POLICY, (0.75, 0.25))


@pytest.mark.points(0.75)
@pytest.mark.requires("test_letter")
def test_effect(student):
    """effect_of_dropout's choice"""
    if rollouts.read_letter(student) != "C":
        fail("That is not what goes wrong.", EFFECT)
