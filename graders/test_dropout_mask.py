"""Practice checks for dropout_mask. support/masks.py bounds the false alarms of each statistic."""

from collections import Counter

import pytest

from gradelab import as_array, call, expect_unchanged, fail
from graders.support import masks
from graders.support.dropout_mask import NOT_ZEROED, dropout_zeros, in_training, mask_zeros


@pytest.mark.points(0.5)
def test_mask(student, rng):
    """dropout_mask returns zeros and ones in the given shape"""
    masks.expect_some_dropped(mask_zeros(student), rng, "dropout_mask")


@pytest.mark.requires("test_mask")
def test_mask_rate(student, rng):
    """A share p of the mask is 0"""
    masks.expect_drop_rates(mask_zeros(student), rng, "dropout_mask")


@pytest.mark.points(0.25)
def test_drops(student, rng):
    """dropout sets some units to 0 in training"""
    try:
        masks.expect_some_dropped(dropout_zeros(student), rng, "dropout")
    except AssertionError as failure:
        if getattr(failure, "mistake", None) is masks.NOTHING_DROPPED:
            trained, evaluated = (
                as_array(
                    student.dropout(masks.activations((9, 11)), 0.5, mode, rng=rng), (9, 11), "dropout(a)"
                )
                for mode in (True, False)
            )
            value, repeats = Counter(trained.flat).most_common(1)[0]
            if 1 < repeats < 99:
                fail(f"dropout sets the dropped units to {value:.7g}, not 0.", NOT_ZEROED)
            if masks.is_zero(evaluated).any():
                fail("dropout drops units with training=False, and none in training.", masks.FLAG_INVERTED)
        raise


@pytest.mark.points(0.75)
@pytest.mark.requires("test_drops")
def test_rate(student, rng):
    """dropout drops a share p of the units"""
    masks.expect_drop_rates(dropout_zeros(student), rng, "dropout")


@pytest.mark.requires("test_drops")
def test_scale(student, rng):
    """Survivors are scaled to preserve the mean"""
    masks.expect_scaled(in_training(student), rng, "dropout(a)")


@pytest.mark.points(0.75)
@pytest.mark.requires("test_drops")
def test_evaluation(student, rng):
    """dropout does nothing at evaluation"""
    masks.expect_idle(lambda a, p, training, rng: student.dropout(a, p, training, rng=rng), rng, "dropout(a)")


@pytest.mark.points(0.25)
@pytest.mark.requires("test_drops")
def test_input_unchanged(student, rng):
    """dropout leaves its input as it was"""
    a = masks.activations((9, 13))
    expect_unchanged(student.dropout, call(a, 0.3, True, rng=rng), call(a, 0.3, False, rng=rng))
