"""Practice checks for debug_eval_dropout. The calls and results of its examples are in graders/examples."""

from contextlib import suppress

import numpy as np
import pytest

from gradelab import Mistake, Scripted, example_checks, replacing
from graders.support import dropout as rules
from graders.support.debug_eval_dropout import expect_training_on
from graders.support.networks import random_network, transparent, unusual_networks
from graders.support.random_calls import expect_no_effect_of_p

MISPLACED = Mistake("dropout-misplaced", "The logits do not come from dropping and scaling the hidden units.")

# Rows whose logits are so close that any dropping or scaling changes some of their classes.
PARAMS = transparent(3) | {"b2": np.array([0.0, 0.0, 0.15])}
ROWS = np.tile([[2.0, 2.1, 1.9], [1.1, 1.0, 1.05]], (100, 1))
CLASSES = np.tile([1, 2], 100)


class Sound(Scripted):
    """Stands in for forward and predict, on PARAMS and ROWS alone."""

    def forward(self, params, X, p=0.5, training=True, *, rng):
        return -np.asarray(X) if training and p else X + params["b2"]  # Training spoils every row.

    def predict(self, *arguments, **keywords):
        return np.tile([1, 2], 100)


def dropout_from(forward):
    """forward on a network whose logits are its hidden units, which makes it a dropout function."""
    return lambda a, p, training, rng: forward(transparent(a.shape[1]), a, p, training, rng=rng)


def check_forward(exercise, rule, rng):
    exercise.check("forward", lambda forward: rule(dropout_from(forward), rng))


def expect_dropout_off(exercise, rng, name, stand_ins, *more_arguments):
    """`name` does not depend on p, or does so only through the functions that `stand_ins` replace."""
    mistake = Mistake(f"{name}-in-training", f"Dropout is still at work in {name}. p should have no effect.")

    def verify(function):
        expect_no_effect_of_p(function, rng, mistake, PARAMS, ROWS, *more_arguments)

    for function in getattr(exercise.student, name), replacing(exercise.student, name, **stand_ins):
        with suppress(Exception):
            return verify(function)
    exercise.check(name, verify)


@pytest.mark.points(1)
def test_evaluation(exercise, rng):
    """forward's dropout at evaluation"""
    check_forward(exercise, rules.expect_idle, rng)


test_forward, test_forward_edges = example_checks("forward", (0.75, 0.25), requires="test_evaluation")


@pytest.mark.points(0)
def test_predict_steady(exercise, rng):
    """predict with dropout off"""
    expect_dropout_off(exercise, rng, "predict", {"forward": Sound().forward})


test_predict, test_predict_edges = example_checks("predict", (1.5, 0.25), requires="test_predict_steady")


@pytest.mark.points(0)
def test_progress(exercise, rng):
    """A first repair, after which what worked from the start counts"""
    if rules.dropped(dropout_from(exercise.student.forward), rng, rules.SMALL, 0.3, training=False).any():
        with suppress(Exception):
            predict = replacing(exercise.student, "predict", forward=Sound().forward)
            if np.array_equal(predict(PARAMS, ROWS.copy(), 0.5, rng=rng), CLASSES):
                return
        test_evaluation(exercise, rng)


@pytest.mark.points(0)
@pytest.mark.requires("test_progress")
def test_accuracy_steady(exercise, rng):
    """accuracy with dropout off"""
    stand_ins = {"forward": Sound().forward, "predict": Sound().predict}
    expect_dropout_off(exercise, rng, "accuracy", stand_ins, CLASSES)


test_accuracy, test_accuracy_edges = example_checks("accuracy", (0.25, 0.25), requires="test_accuracy_steady")


@pytest.mark.points(0.25)
@pytest.mark.requires("test_progress")
def test_training(exercise, rng):
    """forward's dropout in training"""
    check_forward(exercise, rules.expect_some_dropped, rng)


@pytest.mark.points(0.25)
@pytest.mark.requires("test_training")
def test_rate(exercise, rng):
    """forward's share of dropped units"""
    check_forward(exercise, rules.expect_drop_rate, rng)


@pytest.mark.points(0.25)
@pytest.mark.requires("test_training")
def test_scale(exercise, rng):
    """forward's scaling of the survivors"""
    check_forward(exercise, rules.expect_scaled, rng)


@pytest.mark.points(0.25)
@pytest.mark.requires("test_training")
def test_independent(exercise, rng):
    """forward's separate draw for each unit"""
    check_forward(exercise, rules.expect_independent_units, rng)


@pytest.mark.points(0.25)
@pytest.mark.requires("test_training")
def test_fresh(exercise, rng):
    """forward's use of rng"""
    check_forward(exercise, rules.expect_fresh_masks, rng)


@pytest.mark.points(0.25)
@pytest.mark.requires("test_fresh", "test_independent")
def test_conventions(exercise, rng):
    """forward's signature, its arguments, and calling it again"""
    X, defaults = rules.activations((9, 13)), {"p": 0.5, "training": True}
    first = {"params": transparent(13), "X": X, "p": 0.3, "training": True}
    second = first | {"X": -X, "p": 0.8, "training": False}
    exercise.check(
        "forward", lambda forward: rules.expect_conventions(forward, rng, first, second, **defaults)
    )


@pytest.mark.points(0.25)
@pytest.mark.requires("test_rate", "test_scale", "test_independent")
def test_network(exercise, rng):
    """forward in training, on a whole network"""
    network, X = [(None, *random_network(rng, n=40))], np.tile([1.0, 2.0], (20, 1))
    biased = [(f"{name} is not 0", transparent(2) | {name: np.array([0.1, 0.2])}, X) for name in ("b1", "b2")]

    def verify(forward):
        expect_training_on(forward, rng, network, 0)
        expect_training_on(forward, rng, biased, 0.3)
        expect_training_on(forward, rng, network, 0.3, MISPLACED)

    exercise.check("forward", verify)


@pytest.mark.points(0.25)
@pytest.mark.requires("test_network")
def test_extreme_p(exercise, rng):
    """forward with p at or near its limits"""
    check_forward(exercise, rules.expect_extreme_p, rng)


@pytest.mark.points(0.25)
@pytest.mark.requires("test_network")
def test_training_edges(exercise, rng):
    """forward in training, on unusual networks"""
    exercise.check("forward", lambda forward: expect_training_on(forward, rng, unusual_networks(rng), 0.3))
