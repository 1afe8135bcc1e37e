"""Practice checks for dropout_mask. The rules that they apply are in graders/support/dropout.py."""

import numpy as np
import pytest

from graders.support import dropout as rules
from graders.support.dropout import activations, expect_right_on
from graders.support.dropout_mask import check_dropout, check_mask
from graders.support.random_calls import fails_when


def expect_any_shape(dropout, rng):
    for when, shapes in [
        ("there is one axis", [(1000,)]),
        ("an axis has length 1", [(1,), (3, 1), (1, 700), (700, 1)]),
        ("there are more than two axes", [(9, 9, 9), (4, 5, 7, 7), (2, 3, 4, 5, 6)]),
    ]:
        with fails_when(when):
            for shape in shapes:
                expect_right_on(dropout, rng, activations(shape), 0.3)


def expect_any_values(dropout, rng):
    for when, a, p in [
        ("a has negative values and zeros", np.tile([-1.5, 0.0, 2.5, -0.25, 0.75], (150, 1)), 0.3),
        ("a has tiny and huge values", np.tile([2e-5, -2e-5, 1.2e4, -1.3e45, 1.7e45], (150, 1)), 0.3),
        ("a holds integers", np.tile([3, 1, 118, 40, 5], (150, 1)), 0.3),
        ("a is a transpose", activations((17, 17)).T, 0.3),
        ("a is a transpose", activations((8, 7, 6)).T, 0.3),
        ("it is called as in its docstring", np.full(100, 3), 0.6),
        ("it is called as in its docstring", np.array([3.0, -1.0]), 0.6),
        ("p is 0", activations((2, 3)), 0),
        ("p is near 1", activations((2, 3)), 0.999),
    ]:
        with fails_when(when):
            for training in True, False:
                expect_right_on(dropout, rng, a, p, training)


@pytest.mark.points(0.5)
def test_mask(exercise, rng):
    """dropout_mask's zeros and ones"""
    check_mask(exercise, rules.expect_some_dropped, rng)


@pytest.mark.points(0.75)
@pytest.mark.requires("test_mask")
def test_mask_rate(exercise, rng):
    """dropout_mask's share of zeros"""
    check_mask(exercise, rules.expect_drop_rate, rng)


@pytest.mark.points(0.5)
@pytest.mark.requires("test_mask")
def test_mask_independent(exercise, rng):
    """dropout_mask's separate draw for each entry"""
    check_mask(exercise, rules.expect_independent_units, rng)


@pytest.mark.points(0.5)
@pytest.mark.requires("test_mask")
def test_mask_fresh(exercise, rng):
    """dropout_mask's use of rng"""
    check_mask(exercise, rules.expect_fresh_masks, rng)


@pytest.mark.points(0.25)
@pytest.mark.requires("test_mask_fresh", "test_mask_independent")
def test_mask_conventions(exercise, rng):
    """dropout_mask's signature, and calling it again"""
    first, second = {"shape": (9, 13), "p": 0.3}, {"shape": (9, 13), "p": 0.8}
    exercise.check("dropout_mask", lambda mask: rules.expect_conventions(mask, rng, first, second, p=0.5))


@pytest.mark.points(0.25)
@pytest.mark.requires("test_mask_rate", "test_mask_independent")
def test_mask_shapes(exercise, rng):
    """dropout_mask on other shapes"""
    check_mask(exercise, expect_any_shape, rng)


@pytest.mark.points(0.25)
@pytest.mark.requires("test_mask_rate", "test_mask_independent")
def test_mask_extreme_p(exercise, rng):
    """dropout_mask with p at or near its limits"""
    check_mask(exercise, rules.expect_extreme_p, rng)


@pytest.mark.points(0.5)
def test_drops(exercise, rng):
    """dropout's zeros in training"""
    check_dropout(exercise, rules.expect_some_dropped, rng)


@pytest.mark.points(0.75)
@pytest.mark.requires("test_drops")
def test_rate(exercise, rng):
    """dropout's share of zeros"""
    check_dropout(exercise, rules.expect_drop_rate, rng)


@pytest.mark.points(0.75)
@pytest.mark.requires("test_drops")
def test_scale(exercise, rng):
    """dropout's scaling of the survivors"""
    check_dropout(exercise, rules.expect_scaled, rng)


@pytest.mark.points(0.75)
@pytest.mark.requires("test_drops")
def test_evaluation(exercise, rng):
    """dropout at evaluation"""
    check_dropout(exercise, rules.expect_idle, rng)


@pytest.mark.points(0.5)
@pytest.mark.requires("test_drops")
def test_independent(exercise, rng):
    """dropout's separate draw for each unit"""
    check_dropout(exercise, rules.expect_independent_units, rng)


@pytest.mark.points(0.5)
@pytest.mark.requires("test_drops")
def test_fresh(exercise, rng):
    """dropout's use of rng"""
    check_dropout(exercise, rules.expect_fresh_masks, rng)


@pytest.mark.points(0.5)
@pytest.mark.requires("test_fresh", "test_independent")
def test_conventions(exercise, rng):
    """dropout's signature, its arguments, and calling it again"""
    a, defaults = activations((9, 13)), {"p": 0.5, "training": True}
    first, second = {"a": a, "p": 0.3, "training": True}, {"a": -a, "p": 0.8, "training": False}
    exercise.check(
        "dropout", lambda dropout: rules.expect_conventions(dropout, rng, first, second, **defaults)
    )


@pytest.mark.points(0.25)
@pytest.mark.requires("test_rate", "test_scale", "test_independent")
def test_shapes(exercise, rng):
    """dropout on other shapes"""
    check_dropout(exercise, expect_any_shape, rng)


@pytest.mark.points(0.25)
@pytest.mark.requires("test_rate", "test_scale", "test_independent")
def test_extreme_p(exercise, rng):
    """dropout with p at or near its limits"""
    check_dropout(exercise, rules.expect_extreme_p, rng)


@pytest.mark.points(0.25)
@pytest.mark.requires("test_rate", "test_scale", "test_independent", "test_evaluation")
def test_values(exercise, rng):
    """dropout on unusual values"""
    check_dropout(exercise, expect_any_values, rng)
