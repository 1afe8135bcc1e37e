"""Hidden checks for l2_regularization."""

import numpy as np
import pytest

from gradelab import agree, call
from graders.hidden.support import descent
from graders.hidden.support import l2_regularization as mistaken
from graders.hidden.support.descent import agree_on_runs, named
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
    expect_pure,
)
from graders.support import fitting
from graders.support import l2_regularization as known
from graders.support.clues import right_on, suspect
from graders.support.data import nonzero, regression


def point(rng, n=7, d=3, **kind):
    """Arguments for loss or gradient."""
    return call(*regression(rng, n, d, **kind), nonzero(rng, d), nonzero(rng), rng.uniform(0.6, 0.9))


def edge_points(rng):
    X, y, w, b, lam = point(rng).args
    whole_X, whole_y = regression(rng, integer=True)
    whole_w = rng.permutation([3, -1, 5])
    return {
        ZERO_LAM: [call(X, y, w, b, 0.0)],
        REPEATS: [
            call(X, y, w * [1, 0, 1], 0.0, lam),
            call(X, y, 0 * w, -abs(b), lam),
            call(X, X @ w + abs(b), w, abs(b), lam),
            point(rng, constant=True),
            call(np.where([True, False, False], 1.0, X), y, w, b, lam),  # A column of ones is not the bias.
        ],
        SMALL: [point(rng, *shape) for shape in SMALL_SHAPES],
        LARGE: [point(rng, *shape) for shape in LARGE_SHAPES],
        SCALE: [
            call(X * 1e45, y * 1e45, w, b * 1e45, lam),
            call(X * 1e-45, y, w * 1e45, b, lam * 1e-45),
            call(X * 1e14, y, w * 1e-14, b, lam * 1e28),
            call(X, y * 1e-2, w * 1e-2, b * 1e-2, lam),
            call(X + 1e3, y + 1e3, w, b + 1e3 * (1 - w.sum()), lam),
        ],
        INTEGERS: [
            call(
                whole_X, whole_X @ whole_w + [1, 6, 4, -5, 7, 10, 12], whole_w, 2, 3
            ),  # Odd sums, to show //.
            call(whole_X, whole_y, w, b, 0),
            call(whole_X, y, whole_w, b, lam),
            call(np.asfortranarray(X), y, whole_w, 2, lam),
        ],
    }


def expect_ordinary(function, reference, mistakes, *points):
    with suspect(descent.clues(function, reference, points[0], 4), otherwise=fitting.DATA_TERM):
        agree(function, reference, *points, mistakes=mistakes)


@pytest.mark.points(1)
def test_loss(student, solution, rng):
    """loss is right on random data"""
    expect_ordinary(student.loss, solution.loss, mistaken.LOSS, point(rng), point(rng, 9, 5), point(rng))


@pytest.mark.points(0.75)
@pytest.mark.requires("test_loss")
def test_loss_edges(student, solution, rng):
    """loss is right for integers, and for any shape and size"""
    agree_at_edges(student.loss, solution.loss, edge_points(rng))


@pytest.mark.points(0.25)
@pytest.mark.requires("test_loss")
def test_loss_conventions(student, solution, rng):
    """loss takes its arguments by name, leaves them alone and remembers nothing"""
    expect_pure(student.loss, solution.loss, *(named("X y w b lam", point(rng)) for _ in range(2)))


@pytest.mark.points(0.75)
def test_gradient(student, solution, rng):
    """gradient is right on random data"""
    expect_ordinary(student.gradient, solution.gradient, mistaken.GRADIENT, point(rng), point(rng, 9, 5))


@pytest.mark.points(0.75)
@pytest.mark.requires("test_gradient")
def test_gradient_edges(student, solution, rng):
    """gradient is right for integers, and for any shape and size"""
    agree_at_edges(student.gradient, solution.gradient, edge_points(rng))


@pytest.mark.points(0.25)
@pytest.mark.requires("test_gradient")
def test_gradient_conventions(student, solution, rng):
    """gradient takes its arguments by name, leaves them alone and remembers nothing"""
    expect_pure(student.gradient, solution.gradient, *(named("X y w b lam", point(rng)) for _ in range(2)))


@pytest.mark.points(0.5)
def test_train(student, solution, rng):
    """train is right on random data"""
    run = descent.run(rng)
    X, y, lam, lr, _ = run.args
    stands_still = right_on(student.train, solution.train, call(X, y, lam, 1e-12, 1))
    first_step = right_on(student.train, solution.train, call(X, y, lam, lr, 1))
    slopes = right_on(student.gradient, solution.gradient, point(rng))
    clues = descent.clues(student.train, solution.train, run, 2) | {
        fitting.START: lambda: not stands_still(),
        known.LATER_STEPS: lambda: slopes() and first_step(),
    }
    with suspect(clues):
        calls = run, descent.run(rng, 9, 5, epochs=6)
        agree(student.train, solution.train, *calls, mistakes=mistaken.TRAIN)


@pytest.mark.points(0.5)
@pytest.mark.requires("test_train")
def test_train_edges(student, solution, rng):
    """train is right for integers, and for any shape and size"""
    agree_on_runs(student.train, solution.train, descent.edge_runs(rng))


@pytest.mark.points(0.5)
@pytest.mark.requires("test_train_edges")
def test_every_step(student, solution, rng):
    """train takes exactly `epochs` steps, however few or many"""
    *arguments, _ = descent.run(rng).args
    edges = {fitting.STEP_COUNT: [call(*arguments, 0), call(*arguments, 1)]}
    agree_at_edges(student.train, solution.train, edges | {fitting.CUT_SHORT: descent.tempting_runs(rng)})


@pytest.mark.points(0.25)
@pytest.mark.requires("test_train")
def test_train_conventions(student, solution, rng):
    """train takes its arguments by name, leaves them alone and remembers nothing"""
    calls = (named("X y lam lr epochs", descent.run(rng)) for _ in range(2))
    expect_pure(student.train, solution.train, *calls)
