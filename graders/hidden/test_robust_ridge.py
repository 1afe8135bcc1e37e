"""Hidden checks for robust_ridge: the solution's results, on ordinary inputs and then at the edges."""

import numpy as np
import pytest

from gradelab import agree, call, close, expect_unchanged
from graders.hidden.support import robust_ridge as mistaken
from graders.hidden.support.descent import LARGE_LAM, agree_on_runs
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
from graders.support import robust_ridge as known
from graders.support.clues import built_on, right_on, suspect
from graders.support.data import nonzero, regression


def point(rng, n=7, d=3, **given):
    """Arguments of loss and subgradient, by name. Residuals of either sign lie on both sides of |b|."""
    X, w, b = regression(rng, n, d)[0], nonzero(rng, d), nonzero(rng)
    y = X @ w + b + rng.uniform(0.1, 0.4, n) * np.resize([1, -1, 9, -9, 9], n)
    return {"X": X, "y": y, "w": w, "b": b, "lam": rng.uniform(0.1, 0.9)} | given


def run(rng, n=7, d=3, **given):
    """Arguments of train, by name. The steps are long enough to overshoot."""
    X, y = regression(rng, n, d)
    return {"X": X, "y": y, "lam": rng.uniform(0.1, 0.3), "lr": rng.uniform(2, 3), "epochs": 4} | given


def at(arguments, **changed):
    """A call with the arguments in order."""
    return call(*(arguments | changed).values())


def ordinary(rng):
    """Points at which every weight, and the bias, takes both signs."""
    first = point(rng, n=41)
    return [at(first), at(first, y=-first["y"], w=-first["w"], b=-first["b"]), at(point(rng))]


def point_edges(rng):
    base = point(rng)
    X, y, w = base["X"], base["y"], base["w"]
    whole = point(rng, X=rng.integers(-9, 9, (7, 3)), w=np.array([3, -1, 1]), b=2, lam=1)
    return {
        ZERO_LAM: [at(base, lam=0.0)],
        REPEATS: [
            at(base, X=0 * X, y=0 * y, b=0.0),
            at(base, X=X[[0, 0, 1, 2, 3]] * [1, 1, 0] + [0, 0, 2], y=y[[0, 0, 1, 2, 3]], w=w * [0, 1, 1]),
        ],
        SMALL: [at(point(rng, n, d)) for n, d in SMALL_SHAPES],
        LARGE: [at(point(rng, n, d)) for n, d in LARGE_SHAPES],
        SCALE: [
            at(base, X=X * 1e7, y=y * 1e7),
            at(base, y=y + 1e9 * (np.arange(7) == 2), b=1e3),
            at(base, y=y + 1e7, b=base["b"] + 1e7),
            at(base, w=w * 1e7, lam=1e-9),
            at(base, w=w * 1e-5, lam=1e9),
        ],
        INTEGERS: [
            at(whole, y=whole["X"] @ whole["w"] + np.array([1, 6, 4, -5, 7, 10, 11])),
            at(base, X=whole["X"], lam=0),
            at(base, w=whole["w"], y=rng.integers(1, 9, 7)),
        ],
    }


@pytest.mark.points(1)
def test_loss(student, solution, rng):
    """loss is right on random data"""
    exact_fit = point(rng, X=np.zeros((7, 3)), y=np.zeros(7), b=0.0)
    clues = {
        fitting.PENALTY: right_on(student.loss, solution.loss, at(point(rng, lam=0.0))),
        fitting.DATA_TERM: right_on(student.loss, solution.loss, at(exact_fit)),
    }
    with suspect(clues):
        agree(student.loss, solution.loss, *ordinary(rng), mistakes=mistaken.LOSS)


@pytest.mark.points(1)
@pytest.mark.requires("test_loss")
def test_loss_edges(student, solution, rng):
    """loss is right for integers, extreme values and any shape, and has no side effects"""
    expect_pure(student.loss, solution.loss, call(**point(rng)), call(**point(rng)))
    agree_at_edges(student.loss, solution.loss, point_edges(rng))


@pytest.mark.points(0.75)
def test_subgradient(student, solution, rng):
    """subgradient is right on random data"""
    pair, calls = (student.subgradient, solution.subgradient), ordinary(rng)
    clues = {
        fitting.PENALTY: right_on(*pair, call(*calls[0].args[:4], 0.0)),
        known.BIAS_SLOPE: right_on(*pair, *calls, part=0),
        known.WEIGHT_SLOPES: right_on(*pair, *calls, part=1),
    }
    with suspect(clues, known.ROW_SLOPES):
        agree(*pair, *calls, mistakes=mistaken.SUBGRADIENT)


@pytest.mark.points(0.75)
@pytest.mark.requires("test_subgradient")
def test_subgradient_edges(student, solution, rng):
    """subgradient is right near the corner, for integers and for any shape, and has no side effects"""
    pair, base = (student.subgradient, solution.subgradient), point(rng)
    expect_pure(*pair, call(**base), call(**point(rng)))
    # Sums of small whole numbers and 2**-40 are exact, in whatever order they are added.
    X, w = rng.integers(1, 9, (7, 3)).astype(float), np.array([2.0, -1.0, 1.0])
    signs = np.array([1, 0, 1, -1, 0, 1, 1])
    corners = [at(base, X=X, y=X @ w + 3 + gap * signs, w=w, b=3.0) for gap in (0, 1, 2**-40)]
    corners.append(at(base, y=1e-30 * signs, w=np.zeros(3), b=0.0))
    agree_at_edges(*pair, {known.CORNER: corners} | point_edges(rng))


@pytest.mark.points(0.75)
def test_train(student, solution, rng):
    """train takes the right steps on random data"""
    pair, base = (student.train, solution.train), run(rng, n=41)
    calls = [at(base, epochs=1), at(base, epochs=9), at(base, y=-base["y"], lr=2 * base["lr"], epochs=2)]
    # Some residuals lie close to 0 here, so that any change to w or b changes a sign.
    calls.append(at(run(rng, n=201, y=rng.normal(size=201), epochs=3)))

    def stops_early():
        fit = calls[1].on(student.train)
        return any(close(fit, at(base, epochs=epochs).on(solution.train)) for epochs in range(1, 9))

    clues = {
        fitting.STEP_COUNT: stops_early,
        fitting.START: lambda: not close(at(base, lr=1e-12).on(student.train), (np.zeros(3), 0.0)),
        fitting.PENALTY: right_on(*pair, *(call(*each.args[:2], 0.0, *each.args[3:]) for each in calls)),
    }

    def check():
        with suspect(clues):
            agree(*pair, *calls, mistakes=mistaken.TRAIN)

    built_on(check, (test_subgradient, test_subgradient_edges), student, solution, rng)


@pytest.mark.points(0.5)
@pytest.mark.requires("test_train")
def test_train_edges(student, solution, rng):
    """train is right for integers, extreme values and any shape, and has no side effects"""
    pair, base = (student.train, solution.train), run(rng)
    expect_pure(*pair, call(**base), call(**run(rng)))
    X, y = base["X"], base["y"]
    whole = at(base, X=rng.integers(-9, 9, (7, 3)), y=rng.integers(1, 9, 7) * (-1) ** np.arange(7))
    edges = {
        known.CORNER: [at(base, y=np.array([1e-30, 0, 1e-30, 0, 1, -1, 1]), epochs=1)],
        ZERO_LAM: [at(base, lam=0.0)],
        LARGE_LAM: [at(base, lam=2.0, epochs=2)],
        REPEATS: [
            at(base, X=X[[0, 0, 1, 2, 3]] * [1, 1, 0] + [0, 0, 2], y=y[[0, 0, 1, 2, 3]]),
            at(base, X=0 * X, lam=0.0),
        ],
        SMALL: [at(run(rng, n, d)) for n, d in SMALL_SHAPES],
        LARGE: [at(run(rng, n, d, epochs=2)) for n, d in LARGE_SHAPES],
        SCALE: [at(base, X=X * 1e7, y=y * 1e7), at(base, lam=1e3, lr=1e-3), at(base, lam=1e-9, lr=1e8)],
        INTEGERS: [whole],
    }
    agree_on_runs(*pair, edges)
    expect_unchanged(student.train, whole)


@pytest.mark.points(0.5)
@pytest.mark.requires("test_train_edges")
def test_long_runs(student, solution, rng):
    """train runs every epoch, even when the steps have become tiny"""
    # Rounding decides a sign only if a residual comes within 1e-15 of 0: about once in 1e9 of these runs.
    long_run = run(rng, n=3, d=2, lr=rng.uniform(0.5, 1), epochs=1010)
    crawl = run(rng, y=rng.uniform(1, 2, 7), lr=3e-7, epochs=50)
    sides = np.array([1.0, -1.0, 1.0, -1.0])  # db stays 0, and the loss barely moves while w does.
    plateau = run(rng, X=np.outer(sides, [1e-6, 2e-6]), y=sides, lam=0.0, epochs=20)
    calls = [at(crawl), at(plateau), at(long_run)]
    agree_at_edges(student.train, solution.train, {fitting.CUT_SHORT: calls})
