"""The edges of gradient descent, for l2_regularization and validation_tracking.

A run is a tuple (X, y, lam, lr, epochs).
"""

import numpy as np

from gradelab import call, close, common
from graders.hidden.support.edges import (
    INTEGERS,
    REPEATS,
    SCALE,
    SMALL,
    agree_at_edges,
)
from graders.support import fitting
from graders.support.clues import right_on
from graders.support.data import regression, stable_rate

SHAPES = [(1, 3), (5, 1), (4, 4), (3, 6), (131, 2)]
LONG = 1010


def run(rng, n=7, d=3, *, lam=None, epochs=3, **kind):
    X, y = regression(rng, n, d, **kind)
    lam = rng.uniform(0.6, 0.9) if lam is None else lam
    return X, y, lam, stable_rate(X, lam) / 2, epochs


def edge_runs(rng):
    """Runs under the mistake that they expose, in an answer that has passed those before them."""
    X, y, lam, lr, epochs = run(rng)
    whole_X, whole_y, *settings = run(rng, lam=2, integer=True)
    repeats = [0, 0, 1, 2, 2, 2]
    return {
        SCALE: [
            (X, y * 1e45, lam, lr, epochs),
            (X * 1e45, y * 1e45, lam * 1e90, lr * 1e-90, epochs),
            (X * 1e-12, y * 1e14, lam, lr, epochs),
            (X, y * 1e-2, lam, lr, epochs),
        ],
        SMALL: [(np.asfortranarray(X), y, lam, lr, epochs), *(run(rng, *shape) for shape in SHAPES)],
        REPEATS: [
            (X, y, 0.0, lr, epochs),
            (X, y, 5e3, lr, epochs),  # Each step's decay alone takes the weights past 0.
            run(rng, constant=True),
            ((X * [0, 0, 1] + [1, 0, 0])[repeats], np.append(0, y)[repeats], lam, lr, epochs),
        ],
        INTEGERS: [(whole_X, whole_y, 2, 1, 2), (whole_X, y, *settings), (X, whole_y, *settings)],
    }


def tempting_runs(rng):
    """Runs that look finished, or hopeless, while the weights still have far to go."""
    X, y, lam, lr, _ = run(rng)
    return [
        (X, y * 1e12, lam, lr * 1e-13, 4),  # The loss all but stands still.
        (abs(X), abs(y) * 1e-22, lam, 800 * lr, 14),  # Tiny steps at first, but each overshoots the last.
        (X, y, lam, lr / LONG, LONG),
    ]


def clues(function, reference, case, lam_index):
    """For `suspect`: `function` spoils its own arguments, or is right on `case` once its lam is 0."""

    def changes_arguments():
        arguments = call(*case).copy().args
        function(*arguments)
        return not close(arguments, case, 0)

    unpenalized = call(*case[:lam_index], 0.0, *case[lam_index + 1 :])
    return {
        common.ARGUMENT_CHANGED: changes_arguments,
        fitting.PENALTY: right_on(function, reference, unpenalized),
    }


def expect_edges(function, reference, edges):
    agree_at_edges(
        function, reference, {mistake: [call(*case) for case in edges[mistake]] for mistake in edges}
    )


def named(names, case):
    return call(**dict(zip(names.split(), case, strict=True)))
