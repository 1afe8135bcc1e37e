"""Testing that noise is independent and normal, with a proven bound on false alarms."""

import math

import numpy as np

from gradelab import as_array, call, close, expect_rate, fail
from graders.support import regularized_mlp as known
from graders.support.blame import blame

FALSE_ALARM = 2e-11
# The chance that a standard normal value lies below each of these points.
BELOW = {point: math.erfc(-point / math.sqrt(2)) / 2 for point in (-3, -1.5, -0.6, 0, 0.6, 1.5, 3)}


def expect_normal_noise(jitter, X, sigma, rng):
    """Fail unless `jitter` adds independent normal noise to X. Returns it, in units of sigma.

    These are 12 tests, so right noise fails with probability at most 12 * FALSE_ALARM.
    """
    what, again = f"jitter(X, {sigma:g})", call(np.zeros(X.shape), sigma, rng=rng).copy()
    z = (as_array(jitter(X.copy(), sigma, rng=rng), X.shape, what) - X) / sigma
    if not z.any():
        fail(f"{what} equals X.", known.NO_NOISE)
    try:
        _expect_standard(z, f"the noise of {what}", sigma)
    except AssertionError:
        repeats = close(again.on(jitter), again.on(jitter))
        if repeats and not close(again.on(jitter), sigma * z):
            fail(
                f"With rng in the same state, {what} adds other noise to zeros than to X.", known.DEPENDS_ON_X
            )
        raise
    return z


def _expect_standard(z, what, sigma):
    if close(z[0], z[1]) or close(z[:, 0], z[:, 1]):
        fail(f"Rows or columns share {what}.", known.SHARED)
    if abs(z.mean()) > 7 * max(z.std(), 1) / math.sqrt(z.size):
        fail(f"The mean of {what} is {sigma * z.mean():.4g}, but should be near 0.", known.OFF_CENTRE)
    if abs(z.sum()) < FALSE_ALARM * z.std() * math.sqrt(z.size):
        fail(f"The mean of {what} is exactly 0, which chance would not give.", known.SHARED)
    if not _is_standard(z):
        fail(f"The standard deviation of {what} is {sigma * z.std():.4g}, not {sigma:g}.", known.SPREAD)
    if not all(_is_standard(z.sum(axis) / math.sqrt(z.shape[axis])) for axis in (0, 1)):
        fail(f"The row or column sums of {what} vary too much or too little.", known.SHARED)
    with blame(known.NOT_NORMAL):
        for point, rate in BELOW.items():
            below = f"The share of {what} below {point:g} sigma"
            expect_rate(np.count_nonzero(z < point), z.size, rate, below, false_alarm=FALSE_ALARM)


def _is_standard(z):
    """Whether independent standard normal values could have this mean square, by the Chernoff bound."""
    square = np.mean(np.square(z))
    surprise = z.size / 2 * (square - 1 - math.log(square)) if square > 0 else math.inf
    return surprise <= math.log(2 / FALSE_ALARM)
