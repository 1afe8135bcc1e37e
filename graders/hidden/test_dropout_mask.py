"""Hidden checks for dropout_mask: the practice checks' rules, on random shapes, values and rates."""

import pytest

from graders.support.dropout import expect_right_on
from graders.support.dropout_mask import check_dropout, check_mask
from graders.support.random_calls import fails_when


def expect_random_arrays(dropout, rng):
    for p in rng.uniform([0.05, 0.55], [0.45, 0.95]).tolist():
        a = rng.uniform(0.1, 9, rng.integers(40, 60, 2))
        for training in True, False:
            expect_right_on(dropout, rng, a, p, training)


def expect_random_edges(dropout, rng):
    sizes = rng.choice([0, 1e-5, -1e-5, 1, -1, 1e4, -1e45, 1e45], 1500) * rng.uniform(1, 2, 1500)
    integers, p = rng.integers(1, 120, (5, 1, 120)), rng.uniform(0.2, 0.4)
    for when, a in ("a has values of any size", sizes), ("a holds integers", integers):
        with fails_when(when):
            for training in True, False:
                expect_right_on(dropout, rng, a, p, training)


@pytest.mark.points(1)
@pytest.mark.requires("test_mask_rate", "test_mask_independent")
def test_random_masks(exercise, rng):
    """dropout_mask on random shapes and rates"""
    check_mask(exercise, expect_random_arrays, rng)


@pytest.mark.points(0.75)
@pytest.mark.requires("test_rate", "test_scale", "test_independent", "test_evaluation")
def test_random_arrays(exercise, rng):
    """dropout on random arrays and rates"""
    check_dropout(exercise, expect_random_arrays, rng)


@pytest.mark.points(0.25)
@pytest.mark.requires("test_shapes", "test_values")
def test_random_edges(exercise, rng):
    """dropout on random arrays of unusual shapes and values"""
    check_dropout(exercise, expect_random_edges, rng)
