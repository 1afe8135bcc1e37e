"""Hidden checks for ridge_selection: the solution's results, on ordinary inputs and then at the edges."""

import numpy as np
import pytest

from gradelab import agree, call, close, expect_defaults
from graders.hidden.support import ridge_selection as mistaken
from graders.hidden.support.edges import (
    INTEGERS,
    LARGE,
    REPEATS,
    SCALE,
    SMALL,
    SMALL_SHAPES,
    ZERO_LAM,
    agree_at_edges,
    expect_pure,
)
from graders.support import fitting
from graders.support import ridge_selection as known
from graders.support.clues import built_on, right_on, suspect
from graders.support.data import nonzero, regression


def split(X, m=3):
    """A call of standardize that holds out the first m rows."""
    return call(X[m:], X[:m])


def whole(rng, n, d):
    """Integer data in which no feature is constant in any fold."""
    X = np.column_stack([rng.permutation(3 * n)[:n] - n for _ in range(d)])
    return X, rng.integers(-20, 40, n)


@pytest.mark.points(0.5)
def test_polynomial(student, solution, rng):
    """polynomial_features is right for any values and any degree, and has no side effects"""
    pair, x = (student.polynomial_features, solution.polynomial_features), nonzero(rng, 5) * [1, 2, 3, 4, 5]
    with suspect({}, known.POWERS):
        agree(*pair, call(x, 3), call(-x, 4), mistakes=mistaken.POLYNOMIAL)
    expect_pure(*pair, call(x=x, degree=2), call(x=nonzero(rng, 5), degree=3))
    edges = {
        REPEATS: [call(np.array([2.0, 0.0, 2.0, -1.0, 1.0]), 3), call(np.full(2, 3.0), 3)],
        SMALL: [call(x[:1], 3), call(x, 1), call(x[:1], 1), call(x[:3], 3)],
        LARGE: [call(nonzero(rng, 1100), 2), call(np.array([1.25, -1.5]), 33)],
        SCALE: [call(x * 1e7, 6), call(x * 1e-5, 2)],
        INTEGERS: [call(np.array([3, -2, 5]), 2)],
        known.OVERFLOW: [call(rng.integers(2000, 3000, 3), 7)],
    }
    agree_at_edges(*pair, edges)


@pytest.mark.points(0.75)
def test_standardize(student, solution, rng):
    """standardize is right on random data"""
    pair, X = (student.standardize, solution.standardize), regression(rng, 11)[0]
    calls = [split(X * [0.2, 1, 5], 4), split(-X, 4)]
    clues = {
        known.VALIDATION_SCALE: right_on(*pair, *calls, part=0),
        known.NOT_CENTRED: lambda: not close(np.mean(calls[0].on(pair[0])[0], axis=0), np.zeros(3)),
        known.NOT_STD: lambda: not close(np.std(calls[0].on(pair[0])[0], axis=0), np.ones(3)),
    }
    with suspect(clues):
        agree(*pair, *calls, mistakes=mistaken.STANDARDIZE)


@pytest.mark.points(0.75)
@pytest.mark.requires("test_standardize")
def test_standardize_edges(student, solution, rng):
    """standardize is right for constant, tiny, huge and integer columns, and has no side effects"""
    pair, X = (student.standardize, solution.standardize), regression(rng, 11)[0]
    expect_pure(*pair, call(X_train=X[3:], X_val=X[:3]), call(X_train=2 * X[:8], X_val=X[8:]))
    constant = regression(rng, 11, 4)[0]
    constant[3:, 1:] = 3, 0, -2  # They vary in the validation rows.
    constant[:3, 0] = 5
    integers = whole(rng, 11, 3)[0]
    wide = X.T + np.array([[0], [20], [40]])  # Two training rows that nearly agree would make z huge.
    outlier = np.vstack([X[0] * 1e7, X[1:]])
    edges = {
        known.CONSTANT: [split(constant), split(regression(rng, 11, constant=True)[0])],
        REPEATS: [split(np.column_stack([np.arange(11) % 2, np.arange(11) % 3, X[[0, 1] * 5 + [1], 0]]))],
        SMALL: [split(X, 1), split(X[:, :1]), split(X[:6]), split(wide, 1), call(constant[3:4, 1:], X[:2])],
        LARGE: [split(regression(rng, 1100, 2)[0]), split(regression(rng, 11, 70)[0])],
        SCALE: [split(X * [1e-15, 1, 1e12]), split(X + 1e7), split(outlier)],
        INTEGERS: [split(integers), call(X[3:], integers[:3]), call(integers[3:], X[:3])],
    }
    agree_at_edges(*pair, edges)


@pytest.mark.points(0.75)
def test_fit(student, solution, rng):
    """fit_ridge is right on random data"""
    pair, (X, y) = (student.fit_ridge, solution.fit_ridge), regression(rng, 12)
    calls = [call(X, y, rng.uniform(0.1, 0.9)), call(X, -y, rng.uniform(2, 5))]
    clues = {fitting.BIAS: right_on(*pair, *calls, part=0), fitting.PENALTY: right_on(*pair, call(X, y, 0.0))}
    with suspect(clues, known.EQUATION):
        agree(*pair, *calls, mistakes=mistaken.FIT)


@pytest.mark.points(0.5)
@pytest.mark.requires("test_fit")
def test_fit_edges(student, solution, rng):
    """fit_ridge is right for integers, extreme values and any shape, and has no side effects"""
    pair, (X, y), lam = (student.fit_ridge, solution.fit_ridge), regression(rng, 16), rng.uniform(0.1, 0.9)
    other_X, other_y = regression(rng, 16)
    expect_pure(*pair, call(X=X, y=y, lam=lam), call(X=other_X, y=other_y, lam=2 * lam))
    whole_X, whole_y = whole(rng, 9, 3)
    # Tiny features show any epsilon. Once they are centred, every way of solving stays accurate.
    tiny = (X - X.mean(axis=0)) * 1e-4, X.sum(axis=1) + y / 100
    edges = {
        SCALE: [
            call(*tiny, 1e-10),
            call(X * 300, y * 1e7, lam),
            call(X, y * 1e5, 1e6),
            call(X, y * 1e-4, lam),
        ],
        ZERO_LAM: [call(X, y, 0.0), call(*tiny, 0.0)],
        REPEATS: [
            call(*regression(rng, 8, constant=True), lam),
            call(X[:, [0, 1, 0, 2]] * [1, 1, 1, 0], y, lam),
            call(X[[0, 0, 1, 2, 3]], y[[0, 0, 1, 2, 3]], lam),
            call(X, np.full(16, 3.0), lam),
        ],
        SMALL: [call(*regression(rng, n, d), lam) for n, d in SMALL_SHAPES],
        LARGE: [call(*regression(rng, 1100, 2), lam), call(*regression(rng, 9, 33), lam)],
        INTEGERS: [
            call(whole_X, whole_y, lam),
            call(whole_X, y[:9], 3),
            call(X[:9], whole_y, 0),
        ],
    }
    agree_at_edges(*pair, edges)


def check_rmse(student, solution, rng):
    y = nonzero(rng, 6)
    calls = call(y, y + nonzero(rng, 6)), call(y[:5], 3 * nonzero(rng, 5)), call(-y, nonzero(rng, 6))
    with suspect({}, known.NOT_RMSE):
        agree(student.rmse, solution.rmse, *calls, mistakes=mistaken.RMSE)


@pytest.mark.points(0.5)
def test_rmse(student, solution, rng):
    """rmse is right for any values and any length, and has no side effects"""
    check_rmse(student, solution, rng)
    pair, (y, guess, other) = (student.rmse, solution.rmse), nonzero(rng, (3, 6))
    expect_pure(*pair, call(y=y, predictions=guess), call(y=other, predictions=2 * y))
    integers = np.array([3, -1, 4, 1, -5, 9])
    edges = {
        # First, because an epsilon would show at zeros too.
        SCALE: [call(y * 1e9, guess), call(y * 1e-5, guess * 1e-5), call(y + 1e7, guess + 1e7)],
        REPEATS: [call(y, y.copy()), call(np.array([0.0, 2, 2, 1]), np.array([3.0, 0, 0, 1]))],
        SMALL: [call(y[:1], guess[:1])],
        LARGE: [call(*nonzero(rng, (2, 1100)))],
        INTEGERS: [call(integers, integers[::-1] + np.arange(6)), call(integers, guess), call(y, integers)],
    }
    agree_at_edges(*pair, edges)


@pytest.mark.points(1)
def test_cross_validate(student, solution, rng):
    """cross_validate is right on random data that divides into equal folds"""
    pair, (X, y) = (student.cross_validate, solution.cross_validate), regression(rng, 12)
    lams = np.sort(rng.uniform(0.1, 3, 2))
    calls = [call(X, y, lams, 3), call(X, -y, lams, 4)]
    # With one row in each fold, there is only one way to cut the data.
    clues = {known.FOLDS: right_on(*pair, call(X[:6], y[:6], lams, 6))}
    clues[known.LAM_ORDER] = right_on(*pair, call(X, y, lams[:1], 3))

    def check():
        with suspect(clues):
            agree(*pair, *calls, mistakes=mistaken.CROSS_VALIDATE)

    built_on(check, (test_standardize, test_fit, check_rmse), student, solution, rng)


@pytest.mark.points(0.75)
@pytest.mark.requires("test_cross_validate")
def test_cross_validate_edges(student, solution, rng):
    """cross_validate is right for any k, any lams and any features, and has no side effects"""
    pair, (X, y) = (student.cross_validate, solution.cross_validate), regression(rng, 16, 2)
    lam, (other_X, other_y) = rng.uniform(0.1, 0.9, 1), regression(rng, 16, 2)
    agree(*pair, call(X, y, lam, 4))  # A single lam, as most of the calls below have.
    constant = np.column_stack([X, np.arange(16) < 3])  # Constant outside the first fold.
    edges = {
        known.LAM_ORDER: [call(X, y, np.array([3.0, 0.2, 3.0, 1.0]), 2)],
        known.UNEVEN: [call(X[:14], y[:14], lam, 4)],
        known.CONSTANT: [call(constant, y, lam, 2)],
        ZERO_LAM: [call(X, y, np.array([0.0, 1.0]), 2)],
        SMALL: [
            call(*regression(rng, 6, 5), lam, 2),
            call(X[:11], y[:11], lam, 11),
            call(np.array([[1.0], [4.0]]), y[:2], lam, 2),
        ],
        LARGE: [call(*regression(rng, 1100, 2), lam, 2)],
        SCALE: [call(X * [1e-15, 1e12], y * 1e7, np.array([1e-9, 1e6]), 2)],
        INTEGERS: [call(*whole(rng, 8, 2), np.array([1, 3]), 2), call(*whole(rng, 8, 2), lam, 2)],
    }
    foundations = test_standardize, test_standardize_edges, test_fit, test_fit_edges, test_rmse
    built_on(lambda: agree_at_edges(*pair, edges), foundations, student, solution, rng)
    expect_pure(*pair, call(X=X, y=y, lams=lam, k=2), call(X=other_X, y=other_y, lams=2 * lam, k=4))
    expect_defaults(student.cross_validate, call(X, y, lam), k=5)


@pytest.mark.points(0.5)
def test_choose(student, solution, rng):
    """choose_lam finds the lowest error anywhere, breaks ties as stated, and has no side effects"""
    pair = student.choose_lam, solution.choose_lam
    lams = np.array([20.0, 10.0, 50.0, 30.0, 40.0]) + rng.random(5)
    errors = np.array([4.0, 2.0, 5.0, 1.0, 3.0]) + rng.random(5) / 2
    calls = [call(lams, np.roll(errors, shift)) for shift in range(5)]
    with suspect({known.NOT_LOWEST: lambda: all(each.on(pair[0]) in lams for each in calls)}):
        agree(*pair, *calls, mistakes=mistaken.CHOOSE)
    expect_pure(*pair, call(lams=lams, errors=errors), call(lams=lams[::-1] + 1, errors=errors[::-1]))
    ties = [[1, 1, 2, 2, 2], [2, 1, 2, 1, 1], [1, 1, 1, 1, 1], [2, 2, 2, 1, 2], [2, 1, 1 + 2**-52, 2, 2]]
    edges = {
        known.TIE: [call(lams, np.array(tie, float)) for tie in ties],
        ZERO_LAM: [call(lams * [1, 1, 1, 0, 1], errors)],
        REPEATS: [call(lams, errors * [1, 0, 1, 1, 1]), call(lams[[3, 1, 2, 3, 3]], errors)],
        SMALL: [call(lams[:1], errors[:1])],
        LARGE: [call(np.arange(1.0, 1101), np.arange(1100.0, 0, -1))],
        SCALE: [call(lams, errors * 1e-20), call(lams * 1e9, errors * 1e20), call(lams * 1e-6, errors)],
        INTEGERS: [call(lams.astype(int), errors / 9), call(lams, errors.astype(int))],
    }
    agree_at_edges(*pair, edges)
