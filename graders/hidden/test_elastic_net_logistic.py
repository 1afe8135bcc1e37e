"""Hidden checks for elastic_net_logistic."""

import numpy as np
import pytest

from gradelab import agree, call, close, common, expect, expect_defaults
from graders.hidden.support import elastic_net_logistic as mistaken
from graders.hidden.support.descent import LARGE_LAM, agree_on_runs, named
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
    integer_calls,
)
from graders.support import elastic_net_logistic as known
from graders.support import fitting
from graders.support.blame import blame
from graders.support.data import nonzero
from graders.support.weights import expect_zeros


def labelled(rng, n=7, d=3):
    """Unbalanced labels, and uncentred features of which the first speaks against the label 1.

    No row is longer than 2, so steps of up to 1 are stable and rounding errors cannot grow.
    """
    y = rng.permutation(np.arange(n) % 3 != 1).astype(np.int64)
    X = nonzero(rng, (n, d)) / np.sqrt(d)
    X[:, 0] = abs(X[:, 0]) * np.where(y, -1, 0.5)
    return X, y


def point(rng, n=7, d=3):
    """The arguments of the loss and its gradient, with logits of ordinary size."""
    X, y = labelled(rng, n, d)
    return {"X": X, "y": y, "w": nonzero(rng, d) / np.sqrt(d), "b": nonzero(rng) / 2}


def unusual(rng, complete):
    """Calls at the edges of the contract, by the mistake that each exposes. `complete(X, y)` makes one."""
    X, y = labelled(rng)
    data = {
        known.LABEL_TYPE: [(X, 1.0 * y)],
        known.ONE_LABEL: [(X, 0 * y), (X, 0 * y + 1)],
        REPEATS: [(X * [1, 0, 0] + [0, 0, 0.8], y)],
        SMALL: [labelled(rng, *shape) for shape in SMALL_SHAPES],
        LARGE: [labelled(rng, *shape) for shape in LARGE_SHAPES],
    }
    return {mistake: [complete(*pair) for pair in pairs] for mistake, pairs in data.items()}


def expect_ordinary(function, reference, rng, mistakes):
    agree(function, reference, *(call(*point(rng).values()) for _ in range(3)), mistakes=mistakes)
    edges = unusual(rng, lambda X, y: call(X, y, nonzero(rng, X.shape[1]) / X.shape[1], nonzero(rng)))
    X, y, w, b = point(rng).values()
    edges[REPEATS].append(call(X, y, np.zeros(3), 0))
    agree_at_edges(function, reference, edges | {SCALE: [call(1e5 * X, y, 1e-5 * w, b)]})
    expect_pure(function, reference, call(X=X, y=1.0 * y, w=w, b=b), call(**point(rng)))
    agree_at_edges(function, reference, {INTEGERS: integer_calls(X=X, y=1.0 * y, w=w, b=b)})


def expect_stable(function, reference, rng):
    """Each size has a call of its own, since a huge loss would hide the error in a smaller one."""
    X, y = np.array([[1, 0.3], [-0.9, 0.1], [1.1, -0.2], [-1, 0.4], [0, 0.7]]), np.array([1, 1, 0, 0, 1])
    calls = [call(X, y, np.array([size * rng.uniform(1, 1.1), 0.5]), 0.3) for size in (18, 32, 120, 8000)]
    calls += [call(X, y, np.ones(2), b) for b in (-900.0, 900.0)]
    # If every row is right, nothing hides a loss or a slope that is cut to 0, or held away from it.
    X, y = np.array([[1e5], [-1e5]]), np.array([1, 0])
    calls += [call(X, y, np.array([size / 1e5]), 0.0) for size in (10.2, 12.2, 1000)]
    agree_at_edges(function, reference, {known.UNSTABLE: calls})


@pytest.mark.points(1)
def test_loss(student, solution, rng):
    """logistic_loss is right for any data"""
    expect_ordinary(student.logistic_loss, solution.logistic_loss, rng, mistaken.LOSS)


@pytest.mark.points(0.5)
@pytest.mark.requires("test_loss")
def test_loss_is_stable(student, solution, rng):
    """logistic_loss is right for large logits"""
    expect_stable(student.logistic_loss, solution.logistic_loss, rng)


@pytest.mark.points(0.75)
def test_gradient(student, solution, rng):
    """logistic_gradient is right for any data"""
    expect_ordinary(student.logistic_gradient, solution.logistic_gradient, rng, mistaken.GRADIENT)


@pytest.mark.points(0.5)
@pytest.mark.requires("test_gradient")
def test_gradient_is_stable(student, solution, rng):
    """logistic_gradient is right for large logits"""
    expect_stable(student.logistic_gradient, solution.logistic_gradient, rng)


def expect_mix(function, reference, calls_at, mistakes):
    """Fail unless `function` is right on `calls_at(l1_ratio)`. If one pure penalty works, blame the other."""
    try:
        agree(function, reference, *calls_at(0.2), *calls_at(0.7), mistakes=mistakes)
    except AssertionError:
        l2_works, l1_works = (
            all(close(one.on(function), one.on(reference)) for one in calls_at(ratio)) for ratio in (0.0, 1.0)
        )
        if l1_works == l2_works:
            raise
        with blame(known.L2_FACTOR if l1_works else known.L1_FACTOR):
            raise


@pytest.mark.points(1)
def test_penalty(student, solution, rng):
    """elastic_net_penalty is right for any weights and mix"""
    penalty, right = student.elastic_net_penalty, solution.elastic_net_penalty
    w, lam = rng.uniform(1.5, 3, 4) * [1, -1, 2, -0.2], rng.uniform(0.2, 0.8)
    expect_mix(
        penalty, right, lambda ratio: [call(w, lam, ratio), call(-2 * w, 3.0, ratio)], mistaken.PENALTY
    )
    edges = {
        known.PURE: [call(w, lam, 0.0), call(w, lam, 1.0)],
        ZERO_LAM: [call(w, 0.0, 0.3)],
        REPEATS: [call(0 * w, lam, 0.3)],
        SMALL: [call(w[:1], lam, 0.3)],
        LARGE: [call(nonzero(rng, 1100), lam, 0.3)],
        SCALE: [call(1e5 * w, 1e-9, 0.3), call(1e-9 * w, 1e9, 0.3)],
        INTEGERS: [call(np.array([3, -1, 4, 1]), *mix) for mix in ((lam, 0.3), (3, 0), (3, 1))],
    }
    agree_at_edges(penalty, right, edges)
    expect_pure(penalty, right, call(w=w, lam=lam, l1_ratio=0.3), call(w=2 * w, lam=0.1, l1_ratio=0.8))
    expect_defaults(penalty, call(w, lam), l1_ratio=0.5)


@pytest.mark.points(0.75)
def test_fit(student, solution, rng):
    """fit_elastic_net takes exactly the steps described"""
    fit, right = student.fit_elastic_net, solution.fit_elastic_net
    X, y = labelled(rng)
    X[:, 1] *= 0.01  # Too weak to pass the threshold.
    lam, lr = rng.uniform(0.08, 0.12), rng.uniform(0.6, 0.9)
    expect_mix(fit, right, lambda ratio: [call(X, y, lam, ratio, lr, k) for k in (1, 4)], mistaken.FIT)
    arguments = call(X, y, lam, 0.6, lr, 2)
    expect_zeros(arguments.on(fit)[0], arguments.on(right)[0], "w from fit_elastic_net")


@pytest.mark.points(0.75)
@pytest.mark.requires("test_fit_example", "test_fit")
def test_fit_edges(student, solution, rng):
    """fit_elastic_net copes with pure penalties, unusual data and large logits"""
    fit, right = student.fit_elastic_net, solution.fit_elastic_net
    X, y = labelled(rng)
    edges = {
        ZERO_LAM: [call(X, y, 0, 0.3, 0.7, 2)],
        known.PURE: [call(X, y, 0.1, ratio, 0.7, 2) for ratio in (0, 1)],
        LARGE_LAM: [call(X, y, 4, 0.01, 0.7, 3), call(X, y, 4, 0.5, 0.7, 2)],
        **unusual(rng, lambda X, y: call(X, y, 0.1, 0.3, 0.7, 2)),
        SCALE: [call(X, y, 1e-4, 0.5, 0.7, 2), call(300 * X, y, 0.1, 0.3, 0.7, 1)],  # No logit is large yet.
        known.UNSTABLE: [call(300 * X, y, 0.1, 0.3, 0.7, 2)],
        INTEGERS: [call(np.sign(X).astype(int), y, *rest) for rest in ((0.1, 0.3, 0.7, 2), (0, 0, 1, 2))],
    }
    agree_on_runs(fit, right, edges)
    first, second = call(X, y, 0.1, 0.3, 0.7, 2), call(*labelled(rng), 0.05, 0.6, 0.4, 1)
    expect_pure(fit, right, *(named("X y lam l1_ratio lr epochs", one) for one in (first, second)))


@pytest.mark.points(0.5)
@pytest.mark.requires("test_fit_edges")
def test_fit_runs_every_epoch(student, solution, rng):
    """fit_elastic_net keeps its defaults, and never stops early"""
    fit, right = student.fit_elastic_net, solution.fit_elastic_net
    X, y = labelled(rng)
    # With balanced labels and tiny features, each step looks like convergence. Together they matter.
    rows = np.argsort(y)[:4]
    agree_at_edges(fit, right, {fitting.CUT_SHORT: [call(1e-6 * X[rows], y[rows], 0.0, 0.3, 1.0, 110)]})
    # The classes are separable and the penalty is weak, so the last epoch still matters.
    result, expected = fit(X.copy(), y.copy(), 0.002), right(X, y, 0.002)
    if not close(result, expected):
        agree_at_edges(fit, right, {fitting.CUT_SHORT: [call(X, y, 0.002, 0.5, 0.5, 100)]})
        expect(result, expected, "fit_elastic_net(X, y, 0.002)", mistakes={common.DEFAULT_CHANGED: result})
