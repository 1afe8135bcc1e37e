"""Hidden checks for validation_tracking."""

import numpy as np
import pytest

from gradelab import agree, call
from graders.hidden.support import descent
from graders.hidden.support.descent import agree_on_runs, named
from graders.hidden.support.edges import (
    INTEGERS,
    LARGE,
    SMALL,
    agree_at_edges,
    expect_pure,
)
from graders.hidden.support.validation_tracking import TRACK
from graders.support import fitting
from graders.support import validation_tracking as known
from graders.support.clues import right_on, suspect


def with_validation(rng, run, m=4):
    """`run` with m validation rows of the same sizes and dtypes as its own, but with other values."""
    X, y, *settings = run.args
    X_val, y_val = (part[rng.integers(len(y), size=m)] for part in (X, y))
    X_val, y_val = ((part * rng.uniform(0.5, 2, part.shape)).astype(part.dtype) for part in (X_val, y_val))
    return call(X, y, X_val, y_val, *settings)


def ordinary(rng, *shape, m=4, **settings):
    return with_validation(rng, descent.run(rng, *shape, **settings), m)


def curve(rng, length, *lowest):
    losses = rng.uniform(2, 3, length)
    losses[list(lowest)] = rng.uniform(1, 1.5)
    return losses


def test_curves(student, solution, rng):
    """train_with_validation is right on random data"""
    function, reference = student.train_with_validation, solution.train_with_validation
    X, y, *settings = descent.run(rng, 9, 5, epochs=5).args
    rising = X, y, np.vstack([X, X]), -np.append(y, y), *settings  # The better the fit, the worse this loss.
    case = ordinary(rng)
    calls = case, call(*rising)
    trains_right = right_on(function, reference, *calls, part=0)
    with suspect({known.VALIDATION: trains_right} | descent.clues(function, reference, case, 4)):
        agree(function, reference, *calls, mistakes=TRACK)


@pytest.mark.requires("test_curves")
def test_curve_edges(student, solution, rng):
    """train_with_validation is right for integers, and for any shape and size"""
    edges = {
        mistake: [with_validation(rng, run) for run in runs]
        for mistake, runs in descent.edge_runs(rng).items()
    }
    edges[SMALL] += [ordinary(rng, m=m) for m in (1, 3, 7)]
    edges[LARGE].append(ordinary(rng, m=1100, epochs=2))
    X, y, X_val, y_val, *settings = ordinary(rng, integer=True).args
    edges[INTEGERS] += [
        call(X, y, X_val + 0.3, y_val + 0.6, *settings),
        call(X + 0.3, y + 0.6, X_val, y_val, *settings),
    ]
    agree_on_runs(student.train_with_validation, solution.train_with_validation, edges)


@pytest.mark.points(0.75)
@pytest.mark.requires("test_curve_edges")
def test_every_epoch(student, solution, rng):
    """Every epoch is run and recorded, however few or many"""
    *arguments, _ = ordinary(rng).args
    edges = {
        known.LENGTH: [call(*arguments, 1), call(*arguments, 2)],
        fitting.CUT_SHORT: [with_validation(rng, run) for run in descent.tempting_runs(rng)],
    }
    agree_at_edges(student.train_with_validation, solution.train_with_validation, edges)


@pytest.mark.points(0.5)
@pytest.mark.requires("test_curves")
def test_curve_conventions(student, solution, rng):
    """train_with_validation takes its arguments by name, leaves them alone and remembers nothing"""
    calls = (named("X y X_val y_val lam lr epochs", ordinary(rng)) for _ in range(2))
    expect_pure(student.train_with_validation, solution.train_with_validation, *calls)


@pytest.mark.points(1.5)
@pytest.mark.requires("test_lowest", "test_second_dip")
def test_best_epoch_edges(student, solution, rng):
    """best_epoch finds the first lowest loss in any curve"""
    edges = {
        known.CONTAINER: [curve(rng, 6, 2), np.array([7, 5, 6, 3, 4]), [7, 5, 6, 3, 4]],
        known.ENDS: [curve(rng, 5, 0), curve(rng, 5, 4), curve(rng, 2, 1), curve(rng, 1, 0)],
        known.LOCAL_MINIMUM: [np.concatenate([curve(rng, 1200, 3), curve(rng, 9, 5) - 1])],
        known.LAST_TIE: [
            curve(rng, 7, 2, 5),
            curve(rng, 7, 2, 3, 4),
            np.ones(4),
            curve(rng, 99, *range(20, 90, 3)),
        ],
        known.INEXACT: [curve(rng, 6, 3) * 1e-300, 1 + np.array([3, 1, 2, 0, 1]) * 2.0**-52],
        known.RANGE: [
            curve(rng, 6, 3) * 1e300,
            curve(rng, 6, 3) - 5,
            np.array([2, 0, 1.0]),
            np.array([2, 0, -3, 1.0]),
        ],
    }
    cases = {mistake: [call(losses) for losses in curves] for mistake, curves in edges.items()}
    # An answer may treat lists apart from arrays.
    for mistake in (known.ENDS, known.LAST_TIE, known.RANGE, known.INEXACT):
        cases[mistake] += [call(losses.tolist()) for losses in edges[mistake][:2]]
    agree_at_edges(student.best_epoch, solution.best_epoch, cases)


@pytest.mark.points(0.75)
@pytest.mark.requires("test_best_epoch_edges")
def test_best_epoch_conventions(student, solution, rng):
    """best_epoch takes its argument by name, leaves it alone and remembers nothing"""
    for kind in (np.array, np.ndarray.tolist):
        calls = (call(val_losses=kind(curve(rng, 6, lowest))) for lowest in (2, 4))
        expect_pure(student.best_epoch, solution.best_epoch, *calls)
