"""Hidden checks for dropout_mask. support/masks.py bounds the false alarms of each statistic."""

import numpy as np
import pytest

from gradelab import (
    as_array,
    call,
    close,
    common,
    expect,
    expect_defaults,
    expect_independent,
    expect_rate,
    fail,
)
from graders.hidden.support import edges
from graders.support import masks
from graders.support.blame import blame
from graders.support.dropout_mask import SHAPES, SIGN, dropout_zeros, in_training, mask_zeros

P = 0.3


def expect_any_shape(draw, rng, what):
    """The rate and the independence hold for any number of axes. False alarms: 1e-10."""
    for shape in [(1,), (3, 1)]:
        draw(shape, P, rng)
    for shape in [(1000,), (1, 700), (700, 1), (9, 9, 9), (4, 5, 7, 7), (2, 3, 4, 5, 6)]:
        dropped = draw(shape, P, rng)
        masks.expect_unshared(dropped, what)
        expect_rate(
            dropped.sum(), dropped.size, P, f"For shape {shape}, the share dropped", false_alarm=1e-11
        )


def expect_dropout(student, a, rng):
    """Both modes work on `a`, and leave it alone. False alarms: 1e-10."""
    for training in (True, False):
        given = a.copy("K")
        out = as_array(student.dropout(given, P, training, rng=rng), a.shape, "dropout(a)")
        with blame(common.ARGUMENT_CHANGED):
            expect(given, a, "a, after the call,", tolerance=0)
        if training:
            masks.expect_survivors(out, a, 1 / (1 - P), "dropout(a)")
            expect_rate(masks.is_zero(out[a != 0]).sum(), np.count_nonzero(a), P, "The share dropped")
        else:
            expect(out, a, "dropout(a, training=False)")


@pytest.mark.points(0.75)
@pytest.mark.requires("test_mask")
def test_mask_independent(student, rng):
    """Each entry of the mask is drawn on its own"""
    masks.expect_independent_units(mask_zeros(student), rng, "dropout_mask")


@pytest.mark.points(0.75)
@pytest.mark.requires("test_mask")
def test_mask_fresh(student, rng):
    """dropout_mask draws a fresh mask from rng"""
    masks.expect_fresh(lambda rows, rng: mask_zeros(student)((rows, 30), 0.5, rng), rng, "dropout_mask")
    expect_independent(student.dropout_mask, call((9, 13), P, rng=rng), call((9, 13), 0.8, rng=rng))


@pytest.mark.points(0.5)
@pytest.mark.requires("test_mask_rate", "test_mask_independent")
def test_mask_edges(student, rng):
    """dropout_mask works for any shape and any p"""
    with blame(SHAPES):
        expect_any_shape(mask_zeros(student), rng, "dropout_mask")
    masks.expect_extreme_rates(mask_zeros(student), rng, "dropout_mask")


@pytest.mark.points(0.25)
@pytest.mark.requires("test_mask_fresh", "test_mask_rate", "test_mask_independent")
def test_mask_signature(student, rng):
    """dropout_mask keeps its argument names, and drops half by default"""
    expect_defaults(student.dropout_mask, call(shape=(9, 13), rng=rng), p=0.5)
    masks.expect_usual_rate(mask_zeros(student), rng, "dropout_mask")


@pytest.mark.points(0.75)
@pytest.mark.requires("test_drops")
def test_independent(student, rng):
    """dropout decides each unit on its own"""
    masks.expect_independent_units(dropout_zeros(student), rng, "dropout")


@pytest.mark.points(0.75)
@pytest.mark.requires("test_drops")
def test_fresh(student, rng):
    """dropout draws a fresh mask from rng"""
    masks.expect_fresh(lambda rows, rng: dropout_zeros(student)((rows, 30), 0.5, rng), rng, "dropout")
    a = masks.activations((9, 13))
    for training in (True, False):
        expect_independent(student.dropout, call(a, P, True, rng=rng), call(-a, 0.8, training, rng=rng))
    first = np.array(student.dropout(a, 0.5, True, rng=rng))
    a[:] = masks.activations(a.shape)  # In case the call changed it, which is another mistake.
    if close(student.dropout(a, 0.5, True, rng=rng), first):  # By chance: 2**-117.
        fail("Given the same array twice, dropout drops the same units.", common.STATE_KEPT)


@pytest.mark.points(0.5)
@pytest.mark.requires("test_rate", "test_scale", "test_evaluation", "test_independent")
def test_extreme_p(student, rng):
    """dropout works at p = 0, and with p near 0 or 1"""
    masks.expect_extreme_rates(dropout_zeros(student), rng, "dropout")
    masks.expect_extreme_scales(in_training(student), rng, "dropout(a)")
    with blame(masks.EXTREME_P):
        for p in (0, 0.999):
            a = masks.activations((9, 13))
            expect(student.dropout(a.copy(), p, False, rng=rng), a, "dropout(a, training=False)")


@pytest.mark.points(0.5)
@pytest.mark.requires("test_rate", "test_scale", "test_evaluation", "test_independent")
def test_any_array(student, rng):
    """dropout works for any shape and any values"""
    with blame(SHAPES):
        expect_any_shape(dropout_zeros(student), rng, "dropout")
        for shape in [(300,), (17, 17), (8, 7, 6)]:
            expect_dropout(student, masks.activations(shape).T, rng)
    for mistake, sizes in ((SIGN, [0, -1, 1]), (edges.SCALE, [1e-5, -1e-5, 1e4, -1e45, 1e45])):
        with blame(mistake):
            expect_dropout(student, rng.choice(sizes, (30, 25)) * masks.activations((30, 25)), rng)


@pytest.mark.points(0.5)
@pytest.mark.requires("test_rate", "test_scale", "test_evaluation", "test_independent")
def test_integers(student, rng):
    """dropout works on integers"""
    with blame(edges.INTEGERS):
        expect_dropout(student, rng.integers(1, 120, (20, 30)), rng)


@pytest.mark.points(0.25)
@pytest.mark.requires("test_fresh", "test_rate", "test_independent")
def test_signature(student, rng):
    """dropout keeps its argument names, and trains and drops half by default"""
    expect_defaults(student.dropout, call(a=masks.activations((9, 13)), rng=rng), p=0.5, training=True)
    masks.expect_usual_rate(dropout_zeros(student), rng, "dropout")
