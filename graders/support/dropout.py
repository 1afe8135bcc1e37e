"""What inverted dropout must do.

Each function here takes `dropout`, any function that is called as dropout(a, p, training, rng=rng), and
fails if it breaks one rule. The checks look at the distribution and never at the stream of random numbers,
so any way of drawing passes. "False alarms" bounds the chance that a right answer fails.
"""

import math
from statistics import NormalDist

import numpy as np

from gradelab import (
    Mistake,
    as_array,
    call,
    close,
    common,
    expect,
    expect_defaults,
    expect_rate,
    expect_unchanged,
    fail,
    plausible,
)
from graders.support import masks
from graders.support.random_calls import fails_when, on_copies

NOTHING_DROPPED = Mistake("nothing-dropped", "No unit becomes 0 in training. A share p of them should.")
ALL_DROPPED = Mistake("everything-dropped", "Every unit becomes 0. A share 1 - p of them should survive.")
KEEP_PROBABILITY = Mistake("p-is-keep-probability", "A share p is kept. p is the share that is dropped.")
P_IGNORED = Mistake("p-ignored", "The same share of the units is dropped, whatever p is.")
NORMAL_DRAWS = Mistake("normal-draws", "These are the shares that normal draws give, in place of uniform.")
DROPPED_TWICE = Mistake("dropped-twice", "A share (1 - p) ** 2 survives, as it does after two masks.")
DROP_RATE = Mistake("drop-rate-off", "The chance that a unit is dropped is not p.")
NOT_ZEROED = Mistake("dropped-not-zero", "The dropped units all get one value, which is not 0.")
VALUES_LOST = Mistake("values-lost", "The survivors all come out equal, whatever values they had.")
NO_SCALING = Mistake("no-scaling", "The survivors keep their size, so the layer's mean falls.")
DIVIDED_BY_P = Mistake("divided-by-p", "The survivors are divided by p, not by the share that survives.")
TIMES_KEEP = Mistake("multiplied-by-keep", "The survivors are multiplied by 1 - p, so they shrink.")
SCALED_TWICE = Mistake("scaled-twice", "The survivors are divided by 1 - p twice.")
DOUBLED = Mistake("scale-ignores-p", "The survivors are doubled, which is right only at p = 0.5.")
OBSERVED_SCALE = Mistake("scaled-by-count", "The scale follows how many units happened to survive, not p.")
WRONG_SCALE = Mistake("wrong-scale", "The survivors are all scaled by one factor, which is not 1 / (1 - p).")
DROPS_AT_EVALUATION = Mistake("drops-at-evaluation", "Units are dropped even when training is False.")
SCALES_AT_EVALUATION = Mistake("scales-at-evaluation", "The values are scaled when training is False.")
FLAG_INVERTED = Mistake("flag-inverted", "Units are dropped when training is False, and not when it is True.")

SMALL = (40, 50)
# For each p, the rows of a first sample, and of a second that is drawn unless the first is within NEAR of p.
SAMPLE_ROWS = {0.12: (900, 3000), 0.88: (900, 3000), 0.5: (2400, 6000)}
COLUMNS, NEAR = 12, 0.007


def activations(shape):
    """Distinct positive values, so that a 0 in a result is a dropped unit."""
    return np.linspace(1, 2, math.prod(shape)).reshape(shape)


def is_zero(values):
    return np.abs(values) <= 1e-6


def output(dropout, rng, a, p, training=True):
    return as_array(on_copies(dropout, a, p, training, rng=rng), a.shape, "result")


def dropped(dropout, rng, shape, p, training=True):
    """A bool array that is True where a unit was dropped."""
    return is_zero(output(dropout, rng, activations(shape), p, training))


def expect_some_dropped(dropout, rng):
    """In training, some units become 0 and others do not. False alarms: 2**-1999."""
    result = output(dropout, rng, activations(SMALL), 0.5)
    zeros = is_zero(result)
    if zeros.any() and not zeros.all():
        return
    # Enough calls to tell one coin for the whole array from no coin at all.
    if any(dropped(dropout, rng, (4, 25), 0.5).all() != zeros.all() for _ in range(40)):
        fail("Each call drops either all units or none.", masks.SHARED_MASK)
    if zeros.all():
        fail("With p=0.5, every entry of the result is 0.", ALL_DROPPED)
    values, counts = np.unique(result, return_counts=True)
    if 100 < counts.max() < counts.sum():
        fail(f"The dropped units are {values[counts.argmax()]:.7g} instead of 0.", NOT_ZEROED)
    is_inverted = dropped(dropout, rng, SMALL, 0.5, training=False).any()
    fail("With p=0.5, no entry of the result is 0.", FLAG_INVERTED if is_inverted else NOTHING_DROPPED)


def expect_drop_rate(dropout, rng):
    """A share p of the units is dropped. False alarms: 3e-10.

    A rate that is 0.02 off, either way and at one p alone, is caught with chance 0.9994 or more.
    """
    samples = {p: dropped(dropout, rng, (rows, COLUMNS), p) for p, (rows, _) in SAMPLE_ROWS.items()}
    masks.expect_no_repeats(samples[0.5])

    def follow(rate_at):
        return all(plausible(it.sum(), it.size, rate_at(p), 5e-11) for p, it in samples.items())

    if follow(lambda p: p):  # If they do not, the first samples are proof enough.
        for p, (_, more_rows) in SAMPLE_ROWS.items():
            if abs(samples[p].mean() - p) > NEAR:
                samples[p] = dropped(dropout, rng, (more_rows, COLUMNS), p)
    if follow(lambda p: p):
        return
    expect_independent_units(dropout, rng)  # Draws that depend on each other can miss any rate.
    below = NormalDist().cdf
    mistaken_rates = [
        (KEEP_PROBABILITY, lambda p: 1 - p),
        (NORMAL_DRAWS, below),
        (NORMAL_DRAWS, lambda p: below(-p)),
        (NORMAL_DRAWS, lambda p: below(1 - p)),
        (NORMAL_DRAWS, lambda p: below(p - 1)),
        (DROPPED_TWICE, lambda p: 1 - (1 - p) ** 2),
        (P_IGNORED, lambda p: samples[0.5].mean()),
    ]
    shares = ", ".join(f"{samples[p].mean():.1%} at p={p}" for p in sorted(samples))
    fail(
        f"The share dropped is {shares}.",
        next((it for it, rate in mistaken_rates if follow(rate)), DROP_RATE),
    )


def expect_independent_units(dropout, rng):
    """Each unit is decided on its own. False alarms: 4e-10."""
    masks.expect_unshared(dropped(dropout, rng, (20, 20), 0.5))
    masks.expect_independent(lambda: dropped(dropout, rng, SMALL, 0.5))


def expect_fresh_masks(dropout, rng):
    """Each call draws a new mask, from rng alone."""
    masks.expect_fresh(lambda rows, rng: dropped(dropout, rng, (rows, 30), 0.5), rng, "The function")


def expect_scaled(dropout, rng):
    """The survivors are divided by 1 - p."""
    a, rates = activations((37, 51)), np.array([0.2, 0.75, 0.4])  # An odd size: no observed share equals p.
    results = [output(dropout, rng, a, p) for p in rates.tolist()]
    factors = [(result / a)[~is_zero(result)] for result in results]
    if all(each.size and np.allclose(each, each[0], 1e-6) for each in factors):
        found = np.array([each[0] for each in factors])
        mistaken_factors = {
            NO_SCALING: np.ones(3),
            DIVIDED_BY_P: 1 / rates,
            TIMES_KEEP: 1 - rates,
            SCALED_TWICE: 1 / (1 - rates) ** 2,
            DOUBLED: np.full(3, 2.0),
            OBSERVED_SCALE: np.array([a.size / each.size for each in factors]),
        }
        other = common.IMPRECISE if close(found, 1 / (1 - rates), 1e-4) else WRONG_SCALE
        mistake = next((each for each, wrong in mistaken_factors.items() if close(found, wrong)), other)
        for p, factor in zip(rates, found, strict=True):
            if not close(factor, 1 / (1 - p)):
                fail(
                    f"With p={p}, the survivors are multiplied by {factor:.7g}, not {1 / (1 - p):.7g}.",
                    mistake,
                )
    for p, result in zip(rates, results, strict=True):
        survivors = result[~is_zero(result)]
        mistakes = {VALUES_LOST: result} if survivors.size > 1 and not np.ptp(survivors) else None
        due = np.where(is_zero(result), 0.0, a / (1 - p))
        expect(result, due, f"With p={p} and a from 1 to 2, the result", mistakes=mistakes)


def expect_idle(dropout, rng):
    """At evaluation nothing is dropped, and nothing is scaled."""
    a = activations(SMALL)
    result = output(dropout, rng, a, 0.3, training=False)
    if is_zero(result).any() and result.any():
        mistake = DROPS_AT_EVALUATION if dropped(dropout, rng, SMALL, 0.3).any() else FLAG_INVERTED
        fail(
            f"With training=False and p=0.3, {is_zero(result).mean():.0%} of the units are dropped.", mistake
        )
    factor = result.flat[0] / a.flat[0]
    if factor and not close(factor, 1) and close(result, factor * a):
        fail(
            f"With training=False and p=0.3, every unit is multiplied by {factor:.7g}.", SCALES_AT_EVALUATION
        )
    expect(result, a, "With training=False, the result")


def expect_right_on(dropout, rng, a, p, training=True):
    """All the rules, on one array. False alarms: 1e-11."""
    what = f"With shape {a.shape}, p={p:g} and training={training}, the"
    result = on_copies(dropout, a, p, training, rng=rng, must_not_change=True)
    result = as_array(result, a.shape, f"{what} result")
    if not training:
        return expect(result, a, f"{what} result")
    zeros = is_zero(result)
    if p < 0.9999:  # Beyond that, rounding in 1 - p exceeds the tolerance.
        expect(result, np.where(zeros, 0.0, a / (1 - p)), f"{what} result")
    count, trials = np.count_nonzero(zeros & (a != 0)), np.count_nonzero(a)
    expect_rate(count, trials, p, f"{what} share dropped", false_alarm=1e-11)
    if p == 0.3 and trials == a.size >= 400:
        masks.expect_unshared(zeros)


def expect_extreme_p(dropout, rng):
    """It works at p = 0, and with p close to 0 or 1."""
    for p, rows in (0, 200), (1e-4, 2), (0.004, 800), (0.998, 1350), (0.999999, 900):
        with fails_when(f"p is near {round(p)}" if p else "p is 0"):
            expect_right_on(dropout, rng, activations((rows, 12)), p)
    for p, verb in (0.001, "dropped"), (0.999, "kept"):  # False alarms: 0.004**5 each.
        with fails_when(f"p is near {round(p)}"):
            if all((dropped(dropout, rng, (2, 2), p) != round(p)).any() for _ in range(5)):
                fail(f"With p={p}, five calls in a row each {verb} one of four units. That should be rare.")


def expect_conventions(function, rng, first, second, **defaults):
    """Any of the student's functions keeps its names and defaults, changes no argument and remembers nothing.

    `first` and `second` are two sets of its arguments, by name, without rng.
    """
    one, other = call(**first, rng=rng), call(**second, rng=rng)
    expect_unchanged(function, one, other)
    required = {name: value for name, value in first.items() if name not in defaults}
    expect_defaults(function, call(**required, rng=rng), **defaults)
    # The very same objects go into two calls here, which a cache or a reused array would show.
    arguments = one.copy().keywords
    kept = np.array(earlier := function(**arguments))
    if close(function(**arguments), kept):  # By chance, for 117 units at p = 0.3: 0.58**117.
        fail("Two calls on the same arguments dropped the same units.", common.STATE_KEPT)
    other.on(function)
    if not (close(earlier, kept, 0) and close(one.on(function), kept)):
        fail("After later calls, an earlier result had changed or did not come again.", common.STATE_KEPT)
