"""Testing that noise is independent and normal, with a proven bound on false alarms."""

import math

import numpy as np

from gradelab import (
    Mistake,
    as_array,
    blame,
    call,
    close,
    common,
    expect,
    expect_rate,
    expect_unchanged,
    fail,
)
from graders.support.masks import expect_fresh

NO_NOISE = Mistake("no-noise", "The result equals X.")
SPREAD = Mistake("wrong-spread", "The standard deviation of the noise is not sigma.")
OFF_CENTRE = Mistake("noise-not-centred", "The noise does not have a mean of 0.")
NOT_NORMAL = Mistake("noise-not-normal", "The noise has the right mean and spread, but it is not normal.")
SHARED = Mistake("noise-not-independent", "The entries do not each get a draw of their own.")
DEPENDS_ON_X = Mistake("noise-depends-on-x", "The noise changes with the values in X.")
ZERO_SIGMA = Mistake("fails-when-sigma-is-0", "It fails when sigma = 0, though ordinary inputs work.")
SMALL = Mistake(
    "fails-on-small-sizes", "It fails when X has one row or one column, though ordinary inputs work."
)
HUGE = Mistake(
    "fails-at-extreme-values", "It fails when the values in X are huge, though ordinary inputs work."
)
INTEGERS = Mistake("fails-on-integers", "It fails when X holds integers, though ordinary inputs work.")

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
        fail(f"{what} equals X.", NO_NOISE)
    try:
        _expect_standard(z, f"the noise of {what}", sigma)
    except AssertionError:
        repeats = close(again.on(jitter), again.on(jitter))
        if repeats and not close(again.on(jitter), sigma * z):
            fail(f"With rng in the same state, {what} adds other noise to zeros than to X.", DEPENDS_ON_X)
        raise
    return z


def expect_edges(jitter, rng):
    """For a function whose noise is right on an ordinary array."""
    expect_fresh(lambda rows, rng: jitter(np.ones((rows, 2)), 0.6, rng=rng), rng, "jitter")
    whole = rng.integers(-9, 10, (4, 3))
    X = 1.0 * whole
    expect_unchanged(jitter, call(X=X, sigma=0.6, rng=rng))
    noisy = as_array(jitter(X.copy(), 0.6, rng=rng), X.shape, "jitter(X, 0.6)")
    if close(noisy, np.round(noisy, 5), 1e-12):
        fail("jitter returns rounded numbers.", common.ROUNDED)
    with blame(ZERO_SIGMA):
        expect(jitter(X.copy(), 0, rng=rng), X, "jitter(X, 0)")
    with blame(HUGE):
        expect(jitter(1e9 * X + 1e8, 0.6, rng=rng), 1e9 * X + 1e8, "jitter(X, 0.6)")
    with blame(SMALL):
        for shape in (1, 1), (1, 3), (4, 1):
            what = f"jitter(np.zeros({shape}), 0.6)"
            if not as_array(jitter(np.zeros(shape), 0.6, rng=rng), shape, what).all():
                fail(f"{what} has an entry without noise.")
    with blame(INTEGERS):
        noisy = as_array(jitter(whole, 0.6, rng=rng), X.shape, "jitter(X, 0.6)")
        if close(noisy, np.round(noisy), 0):
            fail("On an array of integers, jitter returns whole numbers.")


def _expect_standard(z, what, sigma):
    if close(z[0], z[1]) or close(z[:, 0], z[:, 1]):
        fail(f"Rows or columns share {what}.", SHARED)
    if abs(z.mean()) > 7 * max(z.std(), 1) / math.sqrt(z.size):
        fail(f"The mean of {what} is {sigma * z.mean():.4g}, but should be near 0.", OFF_CENTRE)
    if abs(z.sum()) < FALSE_ALARM * z.std() * math.sqrt(z.size):
        fail(f"The mean of {what} is exactly 0, which chance would not give.", SHARED)
    if not _is_standard(z):
        fail(f"The standard deviation of {what} is {sigma * z.std():.4g}, not {sigma:g}.", SPREAD)
    if not all(_is_standard(z.sum(axis) / math.sqrt(z.shape[axis])) for axis in (0, 1)):
        fail(f"The row or column sums of {what} vary too much or too little.", SHARED)
    with blame(NOT_NORMAL):
        for point, rate in BELOW.items():
            below = f"The share of {what} below {point:g} sigma"
            expect_rate(np.count_nonzero(z < point), z.size, rate, below, false_alarm=FALSE_ALARM)


def _is_standard(z):
    """Whether independent standard normal values could have this mean square, by the Chernoff bound."""
    square = np.mean(np.square(z))
    surprise = z.size / 2 * (square - 1 - math.log(square)) if square > 0 else math.inf
    return surprise <= math.log(2 / FALSE_ALARM)
