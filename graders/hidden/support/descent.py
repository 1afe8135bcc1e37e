"""The edges of gradient descent. A run is a call of (X, y, lam, lr, epochs)."""

from contextlib import suppress

import numpy as np

from gradelab import Mistake, call, close, common, fail
from graders.hidden.support.edges import (
    INTEGERS,
    LARGE,
    LARGE_SHAPES,
    REPEATS,
    SCALE,
    SMALL,
    SMALL_SHAPES,
    ZERO_LAM,
    agree_at_edges,
)
from graders.support import fitting
from graders.support.clues import right_on
from graders.support.data import regression, stable_rate

LARGE_LAM = Mistake(
    "fails-at-large-lam", "Take the step as stated, even if the penalty alone carries a weight past 0."
)
LONG = 1010


def run(rng, n=7, d=3, *, lam=None, epochs=3, **kind):
    X, y = regression(rng, n, d, **kind)
    lam = rng.uniform(0.6, 0.9) if lam is None else lam
    return call(X, y, lam, stable_rate(X, lam) / 2, epochs)


def edge_runs(rng):
    """Runs under the mistake that they expose, in an answer that has passed those before them."""
    X, y, lam, lr, epochs = run(rng).args
    whole_X, whole_y, *settings = run(rng, lam=2, integer=True).args
    repeats, sides = [0, 0, 1, 2, 2, 2], np.array([1.0, -1.0])
    return {
        ZERO_LAM: [call(X, y, 0.0, lr, epochs)],
        LARGE_LAM: [call(X, y, 2.5 / lr, lr, epochs)],
        REPEATS: [
            run(rng, constant=True),
            call((X * [0, 0, 1] + [1, 0, 0])[repeats], np.append(0, y)[repeats], lam, lr, epochs),
            call(0 * X, y, 0.0, lr, epochs),
        ],
        SMALL: [run(rng, *shape) for shape in SMALL_SHAPES],
        LARGE: [run(rng, *shape, epochs=2) for shape in LARGE_SHAPES],
        SCALE: [
            call(X, y * 1e45, lam, lr, epochs),
            call(X * 1e45, y * 1e45, lam * 1e90, lr * 1e-90, epochs),
            call(X * 1e-12, y * 1e14, lam, lr, epochs),
            call(X, y * 1e-2, lam, lr, epochs),
            # The two rows mirror each other, so b stays exactly 0 however large lr is.
            call(np.outer(sides, [1e-6]), 3 * sides, lam * 1e-12, 3e11, epochs),
        ],
        INTEGERS: [
            call(whole_X, whole_y, 3, 1, 2),
            call(whole_X, y, 0, *settings[1:]),
            call(np.asfortranarray(X), whole_y, *settings),
        ],
    }


def tempting_runs(rng):
    """Runs that look finished, or hopeless, while the weights still have far to go."""
    X, y, lam, lr, _ = run(rng).args
    return [
        call(X, y * 1e12, lam, lr * 1e-13, 4),  # The loss all but stands still.
        call(abs(X), abs(y) * 1e-22, lam, 800 * lr, 14),  # Tiny steps, but each overshoots the last.
        call(X, y, lam, lr / LONG, LONG),
    ]


def agree_on_runs(function, reference, edges):
    """`agree_at_edges` for calls that end in `epochs`. An early exit can show at any edge, and is named."""
    for mistake, runs in edges.items():
        try:
            agree_at_edges(function, reference, {mistake: runs})
        except AssertionError as failure:
            if any(_stalls(function, one) and not _stalls(reference, one, 1e-6) for one in runs):
                fail(str(failure), fitting.CUT_SHORT)
            raise


def _stalls(function, run, tolerance=0):
    """Whether one more epoch changes nothing."""
    with suppress(Exception):
        result, later = run.on(function), call(*run.args[:-1], run.args[-1] + 1).on(function)
        return np.isfinite(np.hstack(result)).all() and close(later, result, tolerance)


def clues(function, reference, case, lam_index):
    """For `suspect`: `function` spoils its own arguments, or is right on `case` once its lam is 0."""

    def changes_arguments():
        arguments = case.copy().args
        function(*arguments)
        return not close(arguments, case.args, 0)

    unpenalized = call(*case.args[:lam_index], 0.0, *case.args[lam_index + 1 :])
    return {
        common.ARGUMENT_CHANGED: changes_arguments,
        fitting.PENALTY: right_on(function, reference, unpenalized),
    }


def named(names, case):
    return call(**dict(zip(names.split(), case.args, strict=True)))
