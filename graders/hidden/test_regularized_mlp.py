"""Hidden checks for regularized_mlp."""

import numpy as np
import pytest

from gradelab import agree, as_array, call, close, common, expect, expect_unchanged, fail
from graders.hidden.support import regularized_mlp as mistaken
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
from graders.support import regularized_mlp as known
from graders.support.blame import blame
from graders.support.data import nonzero, regression
from graders.support.masks import EXTREME_P, expect_fresh, expect_uncorrelated
from graders.support.noise import expect_normal_noise


def network(rng, n=7, d=3, h=4):
    """The arguments of loss and gradients. Each unit is active for some rows only, and dropped for some."""
    X, y = regression(rng, n, d)
    W1 = nonzero(rng, (d, h))
    b1 = rng.uniform(0.05, 0.2, h) - (X @ W1).mean(axis=0)
    params = {"W1": W1, "b1": b1, "w2": nonzero(rng, h), "b2": nonzero(rng)}
    mask = rng.permutation(n * h).reshape(n, h) % 3 != 1
    return {
        "params": params,
        "X": X,
        "y": y,
        "lam": rng.uniform(0.1, 0.7),
        "mask": mask,
        "p": rng.uniform(0.1, 0.3),
    }


def calls(arguments, *changes):
    return [call(*(arguments | change).values()) for change in changes]


def expect_ordinary(function, reference, rng, mistakes):
    first = network(rng)
    try:
        agree(
            function, reference, *calls(first, {}, network(rng), network(rng) | {"p": 0.7}), mistakes=mistakes
        )
    except AssertionError:
        [unpenalized] = calls(first, {"lam": 0.0})
        actual, due = unpenalized.on(function), unpenalized.on(reference)
        if close(actual, due, 1e-10):  # Being just inside the tolerance here would prove nothing.
            with blame(known.PENALTY):
                raise
        if (
            isinstance(due, dict)
            and close(actual, due, 1e9)
            and all(close(actual[key], due[key], 1e-10) for key in ("w2", "b2"))
        ):
            with blame(known.FIRST_LAYER):
                raise
        raise


def expect_edges(function, reference, rng):
    usual = network(rng)
    params, X, mask = usual["params"], usual["X"], usual["mask"]
    kept, dead = np.ones_like(mask), params | {"b1": params["b1"] - 1e3}
    sizes = (1, 3, 4), (7, 1, 4), (7, 3, 1), (1, 1, 1), (3, 3, 3), (2, 5, 3)
    changes = {
        known.MASK_TYPE: [{"mask": 1.0 * mask}, {"mask": 1 * mask}],
        known.UNUSUAL_MASK: [{"mask": kept}, {"mask": ~kept}],
        EXTREME_P: [{"p": 0, "mask": kept}, {"p": 1e-4}, {"p": 0.9999}],
        known.MASK_IGNORED: [{"p": 0}],
        ZERO_LAM: [{"lam": 0}, {"lam": 0, "p": 0}],
        REPEATS: [{"X": X * [1, 0, 0] + [0, 0, 2]}, {"params": dead}],
        SMALL: [network(rng, *size) for size in sizes],
        LARGE: [network(rng, 1100, 2, 3), network(rng, 3, 70, 2), network(rng, 3, 2, 70)],
        SCALE: [{"lam": 30}, {"lam": 1e-5}, {"X": 1e4 * X}, {"params": params | {"w2": 1e4 * params["w2"]}}],
    }
    agree_at_edges(function, reference, {mistake: calls(usual, *many) for mistake, many in changes.items()})
    expect_pure(function, reference, call(**usual | {"mask": 1.0 * mask}), call(**network(rng)))
    agree_at_edges(function, reference, {INTEGERS: integer_calls(**usual | {"mask": 1.0 * mask})})


@pytest.mark.points(1)
def test_loss(student, solution, rng):
    """loss is right for any network and mask"""
    expect_ordinary(student.loss, solution.loss, rng, mistaken.LOSS)


@pytest.mark.points(0.5)
@pytest.mark.requires("test_loss_example", "test_loss")
def test_loss_edges(student, solution, rng):
    """loss copes with unusual masks, sizes and types"""
    expect_edges(student.loss, solution.loss, rng)


@pytest.mark.points(1.5)
def test_gradients(student, solution, rng):
    """gradients is right for any network and mask"""
    expect_ordinary(student.gradients, solution.gradients, rng, mistaken.GRADIENTS)


@pytest.mark.points(1)
@pytest.mark.requires("test_gradients_example", "test_gradients")
def test_gradients_edges(student, solution, rng):
    """gradients copes with relu's corner, and with unusual masks, sizes and types"""
    usual = network(rng)
    # Without W1, the inputs of relu are exactly its biases.
    corner = {"W1": np.zeros((3, 4)), "b1": np.array([0, 1e-13, -1e-13, 1])}
    changed = {"params": usual["params"] | corner, "mask": ~np.eye(7, 4, dtype=bool)}
    agree_at_edges(student.gradients, solution.gradients, {known.CORNER: calls(usual, changed)})
    expect_edges(student.gradients, solution.gradients, rng)


@pytest.mark.points(1)
def test_max_norm(student, solution, rng):
    """max_norm is right for any matrix and limit"""
    max_norm, right = student.max_norm, solution.max_norm
    W = nonzero(rng, (3, 5))
    # With a limit of 2.5: some columns are far too long, one barely so, and one barely short enough.
    W *= [9, 2.51, 2.4, 0.1, 4] / np.linalg.norm(W, axis=0)
    agree(max_norm, right, call(W, 2.5), call(-W, 0.7), mistakes=mistaken.MAX_NORM)
    at_limit = np.array([[3.0, 3.0001, 2.9999], [-4.0, 4.0, 4.0]])
    edges = {
        known.ZERO_COLUMN: [call(W * [1, 0, 1, 1, 0], 2.5), call(0 * W, 2.5)],
        SMALL: [call(part, 0.5) for part in (W[:1], W[:, :1], W[:1, :1], W[:, :3])],
        known.BY_ROW: [call(W.T, 2.5)],
        known.WRONG_LENGTH: [call(at_limit, 5)],
        SCALE: [call(1e9 * W, 2.5), call(W, 50), call(W, 0.01), call(1e-4 * W, 2e-4)],
    }
    agree_at_edges(max_norm, right, edges)
    expect_pure(max_norm, right, call(W=W, limit=2.5), call(W=-2 * W, limit=0.7))
    agree_at_edges(max_norm, right, {INTEGERS: integer_calls(W=W, limit=2.5)})


@pytest.mark.points(0.5)
@pytest.mark.requires("test_jitter_noise")
def test_jitter_randomness(student, rng):
    """jitter draws afresh from rng, and from nothing else"""
    expect_fresh(lambda rows, rng: student.jitter(np.ones((rows, 2)), 0.6, rng=rng), rng, "jitter")


@pytest.mark.points(0.5)
@pytest.mark.requires("test_jitter_noise")
def test_jitter_edges(student, rng):
    """jitter copes with any sigma, shape and type

    A right answer fails with probability below 7e-10, nearly all of it in the tests of the noise.
    """
    X = rng.integers(-9, 10, (4, 3))
    expect_unchanged(student.jitter, call(X=1.0 * X, sigma=0.6, rng=rng))
    with at_edge(known.ZERO_SIGMA):
        expect(student.jitter(1.0 * X, 0, rng=rng), 1.0 * X, "jitter(X, 0)")
    with at_edge(SMALL):
        for shape in (1, 1), (1, 3), (4, 1):
            if not as_array(student.jitter(np.zeros(shape), 0.6, rng=rng), shape, "jitter(X, 0.6)").all():
                fail("An entry got no noise.")
    for sigma, shape in (1e-3, (60, 40)), (40, (50, 50)):
        noise = expect_normal_noise(student.jitter, nonzero(rng, shape), sigma, rng)
    if close(noise, noise.T):
        fail("The noise on a square array is symmetric.", known.SHARED)
    with at_edge(SCALE):
        expect(student.jitter(1e9 * X + 1e8, 0.6, rng=rng), 1e9 * X + 1e8, "jitter(X, 0.6)")
    expect_uncorrelated(noise > 0, "the noise of jitter", known.SHARED)
    noisy = as_array(student.jitter(X.copy(), 0.6, rng=rng), X.shape, "jitter(X, 0.6)")
    if close(noisy, np.round(noisy), 0):
        fail("On integers, jitter returns whole numbers.", INTEGERS)
    if close(noisy, np.round(noisy, 5), 1e-12):
        fail("jitter returns rounded numbers.", common.ROUNDED)
