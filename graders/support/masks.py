"""Statistics of dropout masks, for every exercise that draws one.

The checks look at the distribution and never at the stream, so any way of drawing passes. Most take
`draw(shape, p, rng)`, which calls the student's code and returns a bool array: True where a unit was
dropped. Each docstring bounds the probability that a right answer fails.
"""

import math
from itertools import combinations
from statistics import NormalDist

import numpy as np

from gradelab import Mistake, as_array, call, close, common, expect, fail, plausible
from graders.support.blame import blame

NOTHING_DROPPED = Mistake("nothing-dropped", "In training, some units must become 0. Is the mask used?")
ALL_DROPPED = Mistake("everything-dropped", "Some units must survive. Print your draws before you use them.")
KEEP_PROBABILITY = Mistake("p-is-keep-probability", "p is the chance that a unit is dropped, not kept.")
P_IGNORED = Mistake("p-ignored", "The result does not follow p. Look for a fixed number, or p not passed on.")
NORMAL_DRAWS = Mistake("normal-draws", "Which distribution falls below p with probability exactly p?")
DROPPED_TWICE = Mistake("dropped-twice", "Each unit gets one chance to be dropped. Count your masks.")
DROP_RATE = Mistake("drop-rate-off", "Count the zeros of a large result, for several p. What shifts them?")
EXTREME_P = Mistake(
    "extreme-p", "Ordinary p works. Near 0 and 1, look for clipping, rounding, an epsilon or a special case."
)
SHARED_MASK = Mistake("shared-mask", "Every entry needs a draw of its own. How many numbers do you draw?")
EXACT_COUNT = Mistake("exact-count", "Each unit tosses its own coin, so the number of zeros has to vary.")
FIXED_SEED = Mistake("fixed-seed", "Every call makes the same draws. Use rng as it comes, and seed nothing.")
GLOBAL_RANDOM = Mistake("global-random", "Draw from the rng argument, not np.random or another generator.")
RNG_COPIED = Mistake("rng-not-advanced", "Draw from rng itself. A copy, or a saved state, repeats the draws.")

NO_SCALING = Mistake("no-scaling", "Dropping units lowers the mean. The survivors have to make up for it.")
DIVIDED_BY_P = Mistake("divided-by-p", "The scale depends on the share that survives. Which share is that?")
TIMES_KEEP = Mistake("multiplied-by-keep", "Your survivors shrink. To preserve the mean they must grow.")
OBSERVED_SCALE = Mistake("scaled-by-count", "The scale comes from p, not from how many happened to survive.")
WRONG_SCALE = Mistake("wrong-scale", "Try an array of ones: its mean should stay near 1, whatever p is.")
DROPS_AT_EVALUATION = Mistake("drops-at-evaluation", "Dropout is for training. What reads the flag?")
SCALES_AT_EVALUATION = Mistake(
    "scales-at-evaluation", "Inverted dropout scales in training, so that evaluation has nothing to correct."
)
FLAG_INVERTED = Mistake(
    "flag-inverted", "Training and evaluation have changed places. Reread your condition."
)

SMALL = (40, 50)
_below = NormalDist().cdf
MISTAKEN_RATES = [
    (KEEP_PROBABILITY, lambda p: 1 - p),
    (NORMAL_DRAWS, _below),
    (NORMAL_DRAWS, lambda p: _below(-p)),
    (NORMAL_DRAWS, lambda p: _below(1 - p)),
    (NORMAL_DRAWS, lambda p: _below(p - 1)),
    (DROPPED_TWICE, lambda p: 1 - (1 - p) ** 2),
]


def activations(shape):
    """Distinct positive values, so that a 0 in a result is a dropped unit."""
    return np.linspace(1, 2, math.prod(shape)).reshape(shape)


def zeros_of(layer, what):
    """The `draw` of a dropout layer, which is called as `layer(a, p, rng)`."""
    return lambda shape, p, rng: is_zero(as_array(layer(activations(shape), p, rng), shape, what))


def is_zero(values):
    return np.abs(values) <= 1e-6


def expect_some_dropped(draw, rng, what):
    """Some units are dropped and some are kept. False alarms: 2**-1999."""
    dropped = draw(SMALL, 0.5, rng)
    if dropped.any() and not dropped.all():
        return
    # Enough calls to tell one coin for the whole array from no coin at all.
    if any(draw(SMALL, 0.5, rng).all() != dropped.all() for _ in range(40)):
        fail(f"{what} drops either all units or none.", SHARED_MASK)
    if dropped.any():
        fail(f"{what} drops every unit at p=0.5.", ALL_DROPPED)
    fail(f"{what} drops no unit at p=0.5.", NOTHING_DROPPED)


def expect_drop_rates(draw, rng, what):
    """A share p of the units is dropped, at a low p and at a high one. False alarms: 2e-10.

    By the binomial distribution, a rate that is 0.02 too high or too low at either p alone is caught with
    probability 0.9994 or more.
    """
    masks = {p: draw((2400, 12), p, rng) for p in (0.12, 0.88)}

    def follows(rate):
        return all(plausible(np.count_nonzero(mask), mask.size, rate(p)) for p, mask in masks.items())

    if follows(lambda p: p):
        draws = masks[0.88].tobytes()
        if (period := draws.find(draws[:400], 1)) > 0:  # By chance: below 1e-36.
            fail(f"{what} repeats its mask after {period} units.", SHARED_MASK)
        return
    overall = np.mean(list(masks.values()))
    mistaken = [*MISTAKEN_RATES, (P_IGNORED, lambda p: overall)]
    mistake = next((mistake for mistake, rate in mistaken if follows(rate)), DROP_RATE)
    expect_independent_units(draw, rng, what)  # Draws that depend on each other can miss any rate.
    shares = " and ".join(f"{mask.mean():.1%} at p={p}" for p, mask in masks.items())
    fail(f"Of 28,800 units, {what} drops {shares}.", mistake)


def expect_usual_rate(draw, rng, what):
    """The rate holds at p = 0.5. False alarms: 1e-10. One that is 0.02 off is caught with chance 0.9991."""
    dropped = draw((5250, 12), 0.5, rng)
    if not plausible(count := np.count_nonzero(dropped), dropped.size, 0.5):
        fail(f"{what} drops {count} of {dropped.size} units at p=0.5.", DROP_RATE)


def expect_extreme_rates(draw, rng, what):
    """The rate holds near 0 and 1, even where that leaves no survivor. False alarms: 5e-10."""
    for rows, p in ((200, 0), (800, 0.004), (1300, 0.998), (900, 1 - 1e-6)):
        dropped = draw((rows, 12), p, rng)
        if not plausible(count := np.count_nonzero(dropped), dropped.size, p):
            fail(f"{what} drops {count} of {dropped.size} units at p={p}.", EXTREME_P)
    for p in (1e-6, 1 - 1e-6):
        if all((draw((1, 2), p, rng) != round(p)).any() for _ in range(3)):
            fail(f"At p={p}, {what} keeps making an exception for one of two units.", EXTREME_P)


def expect_independent_units(draw, rng, what):
    """No unit's fate depends on its place or on another's. False alarms: 4e-10."""
    masks = np.array([draw(SMALL, 0.5, rng) for _ in range(3)])
    expect_unshared(masks[0], what)
    expect_unshared(draw((20, 20), 0.5, rng), what)
    if (masks[0] == masks[1]).all():
        masks = masks[:1]  # Repeated calls are the business of expect_fresh.
    expect_uncorrelated(masks, what)
    for part, axis in (("row", 2), ("column", 1)):
        if np.ptp(counts := masks.sum(axis=axis)) <= 1:
            fail(f"{what} drops about {counts.flat[0]} units in every {part}, without fail.", EXACT_COUNT)
    if len(masks) > 1 and has_fixed_count(masks, lambda: draw(SMALL, 0.5, rng)):
        fail(f"{what} drops about {masks[0].sum()} units in every call, without fail.", EXACT_COUNT)
    overall = masks.mean()
    for part, axes in (("row", (0, 2)), ("column", (0, 1))):
        shares = masks.mean(axis=axes)
        place = np.abs(shares - overall).argmax()
        # Hoeffding's bound for 90 lines, with room for the error of the overall share.
        if abs(shares[place] - overall) > 4.5 * math.sqrt(len(shares) / masks.size):
            fail(f"{what} drops {shares[place]:.0%} of {part} {place}, but {overall:.0%} overall.", DROP_RATE)


def has_fixed_count(samples, another):
    """Whether `samples` of 2,000 fair coins, and more from `another()`, all have one sum, to within 1.

    No sum has a chance above 0.018, so nine agree by chance with probability below 1e-11.
    """
    counts = [sample.sum() for sample in samples]
    while np.ptp(counts) <= 1 and len(counts) < 9:
        counts.append(another().sum())
    return np.ptp(counts) <= 1


def expect_unshared(dropped, what):
    """No axis repeats one mask or mirrors another. False alarms: 1e-20, for 400 units at p = 0.3 or 0.5."""
    axes = [axis for axis, length in enumerate(dropped.shape) if length > 1 and dropped.any()]
    for axis in axes:
        if (dropped == dropped.take([0], axis)).all():
            fail(f"For shape {dropped.shape}, {what} repeats one mask along axis {axis}.", SHARED_MASK)
    for pair in combinations(axes, 2):
        if np.array_equal(dropped, dropped.swapaxes(*pair)):
            fail(f"For shape {dropped.shape}, {what} has a mask that is symmetric.", SHARED_MASK)


def expect_uncorrelated(events, what, mistake=SHARED_MASK):
    """Equally likely events are unrelated at every distance. False alarms: 1e-10.

    At each distance the sum of centred products is a martingale with steps in a range of 1, which Azuma's
    inequality bounds. The limit's second term allows for centring on the observed mean.
    """
    size = events.size
    padded = 1 << (2 * size).bit_length()
    spectrum = np.fft.rfft(events.ravel() - events.mean(), padded)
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
        message = f"{what} makes the same draws in two calls in a row."
        other = np.random.default_rng(rng.integers(1 << 62))
        if not np.array_equal(first, sample(rows, other)):
            fail(message, RNG_COPIED)
        # A seed repeats itself for a new size too. A remembered result cannot.
        fail(
            message,
            FIXED_SEED if np.array_equal(first, sample(rows + 1, other)[:rows]) else common.STATE_KEPT,
        )


def expect_survivors(out, a, scale, what):
    """Each entry of `out` is 0, or `scale` times that of `a`."""
    out = as_array(out, a.shape, what)
    expect(out, np.where(is_zero(out), 0.0, scale * a), what)


def expect_scaled(layer, rng, what):
    """Survivors are 1.25 times as large at p=0.2, and 4 times at p=0.75."""
    a = activations((37, 51))  # An odd size, so that no observed share equals p.
    for p, scale in ((0.2, 1.25), (0.75, 4)):
        label = f"{what} with p={p}"
        out = as_array(layer(a.copy(), p, rng), a.shape, label)
        factors = (out / a)[~is_zero(out)]
        uniform = factors.size and close(factors, np.full(factors.size, factors[0]))
        if uniform and not close(factors[0], scale):
            message = f"{label} multiplies the survivors by {factors[0]:.7g}, but should by {scale}."
            fail(message, _scaling_mistake(factors[0], p, factors.size / a.size))
        expect_survivors(out, a, scale, label)


def expect_extreme_scales(layer, rng, what):
    """The scale holds near p = 0 and p = 1, where an epsilon or a cap would show."""
    with blame(EXTREME_P):
        for p, scale, rows in ((0, 1, 2), (1e-4, 1.00010001, 2), (0.998, 500, 900)):
            a = activations((rows, 12))
            expect_survivors(layer(a.copy(), p, rng), a, scale, f"{what} with p={p}")


def _scaling_mistake(factor, p, survived):
    swapped = abs(survived - p) < 0.1
    factors = [
        (1, NO_SCALING),
        (1 / p, KEEP_PROBABILITY if swapped else DIVIDED_BY_P),
        (1 - p, TIMES_KEEP),
        (2, P_IGNORED),
        (1 / survived, OBSERVED_SCALE),
    ]
    otherwise = common.IMPRECISE if close(factor * (1 - p), 1, 1e-4) else WRONG_SCALE
    return next((mistake for known, mistake in factors if close(factor, known)), otherwise)


def expect_idle(layer, rng, what, drops=DROPS_AT_EVALUATION):
    """`layer(a, p, training, rng)` returns the values of `a` at evaluation."""
    a = activations(SMALL)
    out = as_array(layer(a.copy(), 0.3, False, rng), SMALL, what)
    if is_zero(out).any() and out.any():
        inverted = not is_zero(as_array(layer(a.copy(), 0.3, True, rng), SMALL, what)).any()
        message = f"With training=False, {what} still drops {is_zero(out).mean():.0%} of the units."
        fail(message, FLAG_INVERTED if inverted else drops)
    factor = out.flat[0] / a.flat[0]
    scaled = {SCALES_AT_EVALUATION: factor * a} if factor else {}
    expect(out, a, f"With training=False, {what}", mistakes=scaled)
