"""Recognizes the ways in which numbers go wrong in any exercise."""

import numpy as np
from numpy.typing import NDArray

from gradelab import common
from gradelab.checks.stages import Floats
from gradelab.common import Mistake

# Any two values are related by some factor and by some offset, so a pattern needs more.
DISTINCT_VALUES = 3


def within(actual: Floats, expected: Floats, tolerance: float) -> NDArray[np.bool_]:
    """Which entries agree, relatively or absolutely."""
    if (finite := np.isfinite(expected)).all():
        return np.asarray(np.abs(actual - expected) <= tolerance * np.maximum(np.abs(expected), 1))
    near = within(actual, np.where(finite, expected, 0), tolerance)
    return np.where(finite, near, (actual == expected) | (np.isnan(actual) & np.isnan(expected)))


def recognize(
    pairs: list[tuple[Floats, Floats]], tolerance: float, whole: bool
) -> tuple[Mistake, str] | None:
    """The pattern that all (actual, expected) pairs share, and a remark on it. `whole`: integers are due."""
    actual, expected = (
        np.concatenate([array.ravel() for array in side]) for side in zip(*pairs, strict=True)
    )
    if not (np.isfinite(actual).all() and np.isfinite(expected).all()):
        return None

    def matches(candidate: Floats, limit: float = tolerance) -> bool:
        return bool(within(actual, candidate, limit).all())

    varied = len(np.unique(expected[np.abs(expected) > 100 * tolerance][:1000])) >= DISTINCT_VALUES
    if varied and np.abs(actual).max() < 1e-12:
        return common.ALL_ZEROS, ""
    if np.abs(actual).max() > 1e6 * max(np.abs(expected).max(), 1):
        return common.BLOWN_UP, ""
    if matches(-expected):
        return common.SIGN_FLIPPED, ""
    if whole and (matches(expected + 1) or matches(expected - 1)):
        return common.OFF_BY_ONE, ""
    seen = np.unique(actual[:1000].round(9))  # A mere 1 or -2 could have come from anywhere.
    telling = len(seen) >= DISTINCT_VALUES or bool(np.any((np.abs(seen) > 2) | (seen % 1 != 0)))
    if telling and (matches(np.trunc(expected), 0) or matches(np.floor(expected), 0)):
        return common.TRUNCATED, ""
    if telling and any(matches(np.round(expected, decimals), 1e-14) for decimals in range(6)):
        return common.ROUNDED, ""
    sequences = [pair for pair in pairs if pair[0].ndim == 1 and len(pair[0]) >= DISTINCT_VALUES]
    if varied and sequences and all(_shifted(*pair, tolerance) for pair in sequences):
        return common.SHIFTED_BY_ONE, ""
    if matches(expected, min(100 * tolerance, max(20 * tolerance, 1e-4))):
        return common.IMPRECISE, ""
    largest = np.argmax(np.abs(expected))
    with np.errstate(all="ignore"):
        factor, offset = actual[largest] / expected[largest], actual[largest] - expected[largest]
        if varied and abs(factor) > 1e-9 and within(actual / factor, expected, tolerance).all():
            return common.CONSTANT_FACTOR, f" Every value is {factor:.6g} times what it should be."
        if varied and within(actual - offset, expected, tolerance).all():
            return common.CONSTANT_OFFSET, f" Every value is off by {offset:+.6g}."
    return None


def _shifted(actual: Floats, expected: Floats, tolerance: float) -> bool:
    early, late = slice(None, -1), slice(1, None)
    return any(
        within(actual[one], expected[other], tolerance).all() for one, other in ((early, late), (late, early))
    )
