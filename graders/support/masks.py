"""Tests of whether random draws, such as the zeros of a mask, are independent of each other.

Each docstring bounds the chance of a false alarm, in which a right answer fails.
"""

import math
from itertools import combinations

import numpy as np

from gradelab import Mistake, call, fail

UNEVEN = Mistake("uneven-drop-rate", "The chance that a unit is dropped depends on its place in the array.")
SHARED_MASK = Mistake("shared-mask", "The entries are not decided independently. Each needs its own draw.")
EXACT_COUNT = Mistake("exact-count", "The number of zeros is fixed. With a coin for each unit, it varies.")
FIXED_DRAWS = Mistake("fixed-draws", "Another generator gives that result too. Let draws from rng decide it.")
GLOBAL_RANDOM = Mistake("global-random", "Some of the randomness does not come from the argument rng.")
RNG_COPIED = Mistake("rng-not-advanced", "The draws follow rng but do not advance it, so they repeat.")


def expect_no_repeats(dropped):
    """A long mask of fair coins is not one block over and over. False alarms: below 1e-100."""
    draws = dropped.tobytes()
    if 0.1 < dropped.mean() < 0.9 and (period := draws.find(draws[:400], 1)) > 0:
        expect_unshared(dropped)
        fail(f"In {len(draws):,} units, the mask repeats itself after {period:,}.", SHARED_MASK)


def expect_independent(draw_mask):
    """`draw_mask()` gives a 40 by 50 table of fair coins, tossed one by one. False alarms: 4e-10."""
    masks = np.array([expect_unshared(draw_mask()) for _ in range(3)])
    if (masks[0] == masks[1]).all():
        masks = masks[:1]  # A mask that repeats from call to call is left to expect_fresh.
    expect_uncorrelated(masks, "the result")
    for part, axis in ("row", 2), ("column", 1):
        if np.ptp(counts := masks.sum(axis=axis)) <= 1:
            fail(f"Every {part} has {counts.flat[0]} zeros, give or take one.", EXACT_COUNT)
    if len(masks) > 1 and has_fixed_count(masks, draw_mask):
        fail(f"Nine calls in a row each gave {masks[0].sum()} zeros, give or take one.", EXACT_COUNT)
    overall = masks.mean()
    for part, axes in ("row", (0, 2)), ("column", (0, 1)):
        shares = masks.mean(axis=axes)
        place = np.abs(shares - overall).argmax()
        # Hoeffding's bound for 90 rows and columns, with room for the error of the overall share.
        if abs(shares[place] - overall) > 4.5 * math.sqrt(len(shares) / masks.size):
            fail(f"{shares[place]:.0%} of {part} {place} is dropped, but {overall:.0%} overall.", UNEVEN)


def has_fixed_count(samples, another):
    """Whether `samples` of 2,000 fair coins, and more from `another()`, all have one sum, to within 1.

    No sum has a chance above 0.018, so nine agree by chance with probability below 1e-11.
    """
    counts = [sample.sum() for sample in samples]
    while np.ptp(counts) <= 1 and len(counts) < 9:
        counts.append(another().sum())
    return np.ptp(counts) <= 1


def expect_unshared(dropped):
    """No axis repeats one mask or mirrors another. False alarms: 1e-20, for 400 units at p = 0.3 or 0.5."""
    axes = [axis for axis, length in enumerate(dropped.shape) if length > 1 and dropped.any()]
    for axis in axes:
        if (dropped == dropped.take([0], axis)).all():
            parts = ("row", "column")[axis] if dropped.ndim == 2 else f"slice along axis {axis}"
            fail(f"Every {parts} has its zeros in the same places.", SHARED_MASK)
    for first, second in combinations(axes, 2):
        if np.array_equal(dropped, dropped.swapaxes(first, second)):
            fail(f"The zeros are symmetric in the axes {first} and {second}.", SHARED_MASK)
    return dropped


def expect_uncorrelated(events, what, mistake=SHARED_MASK):
    """Equally likely events are unrelated at every distance. False alarms: 1e-10.

    At each distance the sum of centred products is a martingale with steps in a range of 1, which Azuma's
    inequality bounds. The limit's second term allows for centring on the observed mean.
    """
    size = events.size
    spectrum = np.fft.rfft(events.ravel() - events.mean(), 2 * size)
    sums = np.abs(np.fft.irfft(spectrum * spectrum.conj())[1:size])
    surprise = math.log(4 * size / 1e-10)
    if sums.max() > math.sqrt(size * surprise / 2) + 1.5 * surprise:
        fail(f"In {what}, draws that lie {sums.argmax() + 1} apart depend on each other.", mistake)


def expect_fresh(sample, rng, what):
    """All randomness comes from rng, anew in each call. False alarms: 2**-60.

    `sample(rows, rng)` returns an array of that many rows, each of them worth a fair coin or more.
    """
    rows = 60
    start = call(rows, rng).copy()
    first, second, replayed = sample(rows, rng), sample(rows, rng), start.on(sample)
    if not np.array_equal(first, replayed):
        fail(f"{what} gives different results for two generators in the same state.", GLOBAL_RANDOM)
    if np.array_equal(first, second):
        follows_rng = not np.array_equal(first, sample(rows, np.random.default_rng(rng.integers(1 << 62))))
        mistake = RNG_COPIED if follows_rng else FIXED_DRAWS
        fail(f"{what} gives the same result in two calls in a row.", mistake)
