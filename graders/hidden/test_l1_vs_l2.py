"""Hidden checks for l1_vs_l2. A fit takes 500 epochs, so each is given only seven problems."""

import numpy as np
import pytest

from gradelab import agree, call, common
from graders.hidden.support import l1_vs_l2 as problems
from graders.hidden.support.edges import (
    INTEGERS,
    LARGE,
    REPEATS,
    SCALE,
    SMALL,
    ZERO_LAM,
    agree_at_edges,
    at_edge,
    expect_pure,
    integer_calls,
)
from graders.hidden.support.l1_vs_l2 import expect_minimum
from graders.support import fitting
from graders.support import l1_vs_l2 as known
from graders.support.blame import blame
from graders.support.clues import built_on
from graders.support.data import nonzero
from graders.support.weights import expect_zeros, summary_of


def weights(rng):
    """Both signs, on both sides of any threshold between 0.3 and 0.9."""
    return rng.permutation(rng.uniform(1, 2, 6) * [1, -1, 3, 0.1, -0.1, -2])


def expect_penalty(function, reference, rng, mistakes):
    calls = [call(weights(rng), rng.uniform(0.1, 0.9)) for _ in range(3)]
    agree(function, reference, *calls, mistakes=mistakes)
    w = weights(rng)
    edges = {
        ZERO_LAM: [call(w, 0.0)],
        REPEATS: [call(0 * w, 3.0), call(w[[0, 0, 1, 1]] * [1, 1, -1, 0], 0.7)],
        SMALL: [call(w[:1], 0.7)],
        LARGE: [call(nonzero(rng, 1500), 0.7)],
        SCALE: [call(1e-9 * w, 1e19), call(1e7 * w, 1e-9)],
        INTEGERS: [call(np.array([3, -1, 4, 1]), lam) for lam in (3, 0.37)],  # Odd sums, to show //.
    }
    expect_pure(function, reference, call(w=w, lam=0.37), call(w=2 * w, lam=0.6))
    agree_at_edges(function, reference, edges)


@pytest.mark.points(0.5)
def test_l1_penalty(student, solution, rng):
    """l1_penalty is right for any weights"""
    mistakes = {
        fitting.NO_ABS: [lambda w, lam: lam * w.sum(), lambda w, lam: lam * abs(w.sum())],
        known.OTHER_PENALTY: [lambda w, lam: lam * np.linalg.norm(w), lambda w, lam: lam * w @ w],
        known.EXTRA_HALF: lambda w, lam: lam / 2 * abs(w).sum(),
        known.AVERAGED: lambda w, lam: lam * abs(w).mean(),
    }
    expect_penalty(student.l1_penalty, solution.l1_penalty, rng, mistakes)


@pytest.mark.points(0.5)
def test_l2_penalty(student, solution, rng):
    """l2_penalty is right for any weights"""
    mistakes = {
        fitting.NO_HALF: lambda w, lam: lam * w @ w,
        known.NOT_SQUARED: [
            lambda w, lam: lam / 2 * np.linalg.norm(w),
            lambda w, lam: lam / 2 * abs(w).sum(),
        ],
        known.AVERAGED: lambda w, lam: lam / 2 * np.mean(w**2),
    }
    expect_penalty(student.l2_penalty, solution.l2_penalty, rng, mistakes)


@pytest.mark.points(0.75)
def test_soft_threshold(student, solution, rng):
    """soft_threshold is right for any weights and threshold"""
    shrink, right = student.soft_threshold, solution.soft_threshold
    mistakes = {
        fitting.HARD: lambda w, t: w * (abs(w) > t),
        fitting.SIGN_LOST: [lambda w, t: abs(right(w, t)), lambda w, t: np.maximum(w - t, 0)],
        known.OVERSHOOT: [lambda w, t: w - t * np.sign(w), lambda w, t: np.where(abs(w) > t, right(w, t), w)],
    }
    agree(shrink, right, *(call(weights(rng), rng.uniform(0.3, 0.9)) for _ in range(2)), mistakes=mistakes)
    w, t = weights(rng), rng.uniform(0.3, 0.9)
    near = t * np.array([1, -1, 0, 1 + 1e-5, -1 - 1e-5, 0.999, 1e-12, -1e-12])
    edges = {
        REPEATS: [call(0 * w, t), call(w[[0, 0, 1, 1]] * [1, 1, -1, 0], t)],
        SMALL: [call(w[:1], t)],
        LARGE: [call(nonzero(rng, 1500), t)],
        SCALE: [call(w, 50.0), call(1e7 * w, 1e7 * t), call(1e7 * w, t), call(1e-4 * w, 1e-4 * t)],
        known.BOUNDARY: [call(near, t), call(near, 0)],
        INTEGERS: [call(np.array([3, -1, 0, 2, -7]), size) for size in (t, 2)],
    }
    expect_pure(shrink, right, call(w=w, t=t), call(w=2 * w, t=t / 2))
    agree_at_edges(shrink, right, edges)
    expect_zeros(shrink(near.copy(), t), right(near, t), "soft_threshold(w, t)")


def expect_edges(fit, rng, penalty):
    with at_edge(ZERO_LAM):
        expect_minimum(fit, problems.unpenalized(rng, penalty), penalty)
    with at_edge(known.DEGENERATE):
        expect_minimum(fit, problems.degenerate(rng, penalty), penalty)
    square = problems.square(rng, penalty)
    with at_edge(SMALL):
        expect_minimum(fit, problems.single(rng, penalty), penalty)
        expect_minimum(fit, square, penalty)
    with blame(common.STATE_KEPT):  # The same arrays with new contents fool a cache.
        square.X[:], square.y[:] = square.X[:, ::-1].copy(), -square.y
        expect_minimum(fit, square._replace(w=-square.w[::-1], b=-square.b), penalty)
    large = problems.large_integers(rng, penalty)
    with at_edge(INTEGERS):
        try:
            expect_minimum(fit, large, penalty)
        except AssertionError:
            with at_edge(SCALE):  # If floats fail too, the size is at fault and not the type.
                expect_minimum(fit, large._replace(X=1.0 * large.X, y=1.0 * large.y), penalty)
            raise


@pytest.mark.points(0.75)
def test_fit_l1(student, rng):
    """fit_l1 finds the minimum on correlated, uncentred features"""
    expect_minimum(student.fit_l1, problems.ordinary(rng, "l1"), "l1", diagnose=True)


@pytest.mark.points(1)
@pytest.mark.requires("test_fit_l1_example", "test_fit_l1")
def test_fit_l1_edges(student, solution, rng):
    """fit_l1 copes with lam = 0, integers and unusual features"""
    built_on(lambda: expect_edges(student.fit_l1, rng, "l1"), [test_soft_threshold], student, solution, rng)


@pytest.mark.points(0.75)
def test_fit_l2(student, rng):
    """fit_l2 finds the minimum on correlated, uncentred features"""
    expect_minimum(student.fit_l2, problems.ordinary(rng, "l2"), "l2", diagnose=True)


@pytest.mark.points(0.75)
@pytest.mark.requires("test_fit_l2_example", "test_fit_l2")
def test_fit_l2_edges(student, rng):
    """fit_l2 copes with lam = 0, integers and unusual features"""
    expect_edges(student.fit_l2, rng, "l2")


@pytest.mark.points(1)
def test_compare_weights(student, solution, rng):
    """compare_weights bins and counts any weights"""
    right = solution.compare_weights

    def compare_weights(*args, **keywords):
        return summary_of(student.compare_weights(*args, **keywords))

    def sparsity(measure):
        return lambda u, v, edges: right(u, v, edges) | {"l1_sparsity": measure(u), "l2_sparsity": measure(v)}

    def copied(target, source, keys):
        return lambda *args: (
            right(*args) | {f"{target}_{key}": right(*args)[f"{source}_{key}"] for key in keys}
        )

    def vectors():
        """They differ in their counts and their zeros, and no weight is on or beyond an edge."""
        sizes = [0, 0, 0, 0, 1, -1, 4], [0, -4, -1, -1, 1, 1, 4]
        return [rng.permutation(rng.uniform(1, 1.2, 7) * size) for size in sizes]

    edges = np.array([-6, -2, -0.5, 0.5, 3, 9])
    parts = ["counts"], ["sparsity"], ["counts", "sparsity"]
    mistakes = {
        known.DENSITY: sparsity(lambda w: np.mean(w != 0)),
        known.NOT_A_FRACTION: [sparsity(lambda w: np.sum(w == 0)), sparsity(lambda w: 100 * np.mean(w == 0))],
        known.MIXED_UP: [lambda u, v, edges: right(v, u, edges)]
        + [copied(*names, keys) for names in (("l1", "l2"), ("l2", "l1")) for keys in parts],
        known.EDGES: [
            lambda u, v, edges: right(u, v, len(edges) - 1),
            lambda u, v, edges: right(u, v, np.linspace(edges[0], edges[-1], len(edges))),
        ],
    }
    u, v = vectors()
    agree(compare_weights, right, call(u, v, edges), call(-v, -u, edges), mistakes=mistakes)
    tiny = np.array([0.0, -0.0, 1e-12, -1e-300, 1e-4, 1])
    unusual = {
        known.NEAR_ZERO: [call(tiny, tiny[::-1], edges)],
        known.ON_EDGE: [call(np.append(edges, 0), np.append(edges[::-1], 9), edges), call(u, v, edges + 0.5)],
        known.OUTSIDE: [call(10 * u, 3 * v, edges)],
        REPEATS: [call(u + 0.1, 0 * v, edges)],
        SMALL: [call(np.zeros(1), np.ones(1), np.array([-1.0, 2.0]))],
        LARGE: [call(np.tile(u, 200), np.tile(v, 200), edges)],
        INTEGERS: integer_calls(w_l1=u, w_l2=v, edges=edges),
    }
    agree_at_edges(compare_weights, right, unusual)
    expect_pure(
        compare_weights, right, call(w_l1=u, w_l2=v, edges=edges), call(w_l1=v, w_l2=u, edges=edges + 2)
    )
