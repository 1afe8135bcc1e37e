"""Hidden checks for debug_eval_dropout. support/masks.py bounds the false alarms of each statistic."""

from copy import deepcopy

import numpy as np
import pytest

from gradelab import (
    agree,
    as_array,
    call,
    common,
    expect,
    expect_defaults,
    expect_independent,
    expect_rate,
    expect_unchanged,
)
from graders.hidden.support import edges
from graders.hidden.support.networks import unusual_networks
from graders.support import debug_eval_dropout as known
from graders.support import masks
from graders.support.blame import blame
from graders.support.networks import random_network

P = 0.3


def expect_training(student, params, X, rng):
    """The logits come from some mask on the hidden units, found by inverting W2. False alarms: 1e-11."""
    scaled = np.maximum(X @ params["W1"] + params["b1"], 0) / (1 - P)
    logits = student.forward(*deepcopy((params, X)), P, True, rng=rng)
    logits = as_array(logits, (len(X), len(params["b2"])), "forward")
    kept = (logits - params["b2"]) @ np.linalg.pinv(params["W2"]) > scaled / 2
    expect(logits, (scaled * kept) @ params["W2"] + params["b2"], "forward in training")
    dropped = ~kept[scaled > 1e-3 * max(1, scaled.max())]
    expect_rate(dropped.sum(), dropped.size, P, "The share of active units dropped", false_alarm=1e-11)


def labelled(solution, params, X, rng):
    """Classes for X, about two thirds of them the predicted ones."""
    predicted = solution.predict(params, X, rng=rng)
    return np.where(np.arange(len(X)) % 3 == 1, rng.integers(len(params["b2"]), size=len(X)), predicted)


@pytest.mark.points(0.75)
@pytest.mark.requires("test_evaluation")
def test_any_network(student, solution, rng):
    """At evaluation, forward is right for any network"""
    with blame(known.NETWORK):
        agree(student.forward, solution.forward, call(*random_network(rng, k=3), 0.8, False, rng=rng))
    unusual = unusual_networks(rng, lambda params, X: call(params, X, P, False, rng=rng))
    unusual[masks.EXTREME_P] = [call(*random_network(rng), p, False, rng=rng) for p in (0, 0.999)]
    edges.agree_at_edges(student.forward, solution.forward, unusual)
    params, X = random_network(rng)
    student.forward(params, X, P, False, rng=rng)
    params["W1"] *= 2  # An update in place, as an optimizer makes it.
    with blame(common.STATE_KEPT):
        due = solution.forward(params, X, P, False, rng=None)
        expect(student.forward(params, X, P, False, rng=rng), due, "forward after an update")


@pytest.mark.points(0.5)
@pytest.mark.requires("test_training")
def test_rate(student, rng):
    """In training, a share p of the units is dropped"""
    masks.expect_drop_rates(known.hidden_zeros(student), rng, "forward")


@pytest.mark.points(0.5)
@pytest.mark.requires("test_training")
def test_independent(student, rng):
    """Each unit of each row is dropped on its own"""
    masks.expect_independent_units(known.hidden_zeros(student), rng, "forward")


@pytest.mark.points(0.5)
@pytest.mark.requires("test_training")
def test_fresh(student, rng):
    """Each training pass draws a fresh mask from rng"""
    masks.expect_fresh(lambda rows, rng: known.hidden_zeros(student)((rows, 30), 0.5, rng), rng, "forward")


@pytest.mark.points(0.75)
@pytest.mark.requires("test_scale", "test_rate", "test_independent")
def test_hidden_layer(student, solution, rng):
    """Dropout acts on the hidden layer of any network, at any p"""
    masks.expect_extreme_rates(known.hidden_zeros(student), rng, "forward")
    masks.expect_extreme_scales(known.in_training(student), rng, "forward")
    with blame(known.NETWORK):
        agree(student.forward, solution.forward, call(*random_network(rng), 0, True, rng=rng))
    with blame(known.MISPLACED):
        expect_training(student, *random_network(rng, n=100), rng)
    for mistake, networks in unusual_networks(rng, lambda *network: network).items():
        with blame(mistake):
            for network in networks:
                expect_training(student, *network, rng)


@pytest.mark.points(0.5)
@pytest.mark.requires("test_fresh")
def test_forward_conventions(student, rng):
    """forward keeps its defaults, changes no argument and remembers nothing"""
    (params, X), (other, rows) = random_network(rng), random_network(rng)
    training = call(params=params, X=X, p=P, training=True, rng=rng)
    evaluation = call(params=other, X=rows, p=0.8, training=False, rng=rng)
    expect_unchanged(student.forward, training, evaluation)
    expect_independent(student.forward, training, evaluation)
    expect_independent(student.forward, evaluation, training)
    expect_defaults(student.forward, call(params, X, rng=rng), p=0.5, training=True)


@pytest.mark.points(1.25)
@pytest.mark.requires("test_any_network", "test_predict")
def test_predict_any_network(student, solution, rng):
    """predict is right for any network and any p"""
    (params, X), (other, rows) = (random_network(rng, n=200, k=4) for _ in range(2))
    negative = call(params=params | {"b2": params["b2"] - 30}, X=X, p=0, rng=rng)
    with blame(known.NOT_LARGEST):
        agree(student.predict, solution.predict, negative)
    with blame(known.LEFT_ON):
        calls = call(params=params, X=rows, p=0.05, rng=rng), call(params=other, X=X, p=0.95, rng=rng)
        agree(student.predict, solution.predict, *calls)
    unusual = unusual_networks(rng, lambda params, X: call(params, X, rng=rng))
    edges.agree_at_edges(student.predict, solution.predict, unusual)
    edges.expect_pure(student.predict, solution.predict, *calls)


@pytest.mark.points(0.75)
@pytest.mark.requires("test_predict_any_network", "test_accuracy")
def test_accuracy_any_network(student, solution, rng):
    """accuracy is right for any network and any classes"""

    def arguments(params, X, **keywords):
        return call(params=params, X=X, y=labelled(solution, params, X, rng), rng=rng, **keywords)

    params, X = random_network(rng, n=97, k=4)
    first, second = arguments(params, X, p=0), arguments(*random_network(rng, n=97, k=4), p=0.95)
    all_wrong = call(params, X, (solution.predict(params, X, rng=rng) + 1) % 4, 0, rng=rng)
    with blame(known.NOT_FRACTION):
        agree(student.accuracy, solution.accuracy, first, all_wrong)
    with blame(known.NOISY_ACCURACY):
        agree(student.accuracy, solution.accuracy, second)
    unusual = {
        edges.SMALL: [arguments(*random_network(rng, n=1)), arguments(*random_network(rng, n=5, k=1))],
        edges.LARGE: [arguments(*random_network(rng, n=1031, d=2, h=2, k=3))],
    }
    edges.agree_at_edges(student.accuracy, solution.accuracy, unusual)
    edges.expect_pure(student.accuracy, solution.accuracy, second, first)
