"""Practice checks for ridge_selection. Each example differs from the one before it in one way."""

import numpy as np
import pytest

from gradelab import call, expect_unchanged
from graders.support import fitting
from graders.support import ridge_selection as known
from graders.support.blame import blame
from graders.support.clues import built_on, example

X = np.array([[1.0, 2.0], [3.0, -1.0], [-2.0, 1.0], [4.0, 3.0], [2.0, 5.0]])
Y = np.array([3.0, 7.5, 4.0, 20.0, 4.0])
LINE_X = np.array([[1.0], [4.0], [2.0], [8.0], [5.0], [11.0], [3.0]])
LINE_Y = np.array([3.0, 7.0, 2.0, 12.0, 11.0, 20.0, 4.0])
LAMS = np.array([2.0, 0.5, 5.0])


@pytest.mark.points(0.5)
def test_polynomial_example(student):
    """polynomial_features matches the examples in graders/test_ridge_selection.py"""
    wrong_powers = [
        [[1, 3, 9, 27], [1, -0.5, 0.25, -0.125]],
        [[1, 3, 9], [1, -0.5, 0.25]],
        [[3, 9], [-0.5, 0.25]],
        [[27, 9, 3], [-0.125, 0.25, -0.5]],
    ]
    powers = [[3, 9, 27], [-0.5, 0.25, -0.125]]
    example(student.polynomial_features, call(np.array([3, -0.5]), 3), powers, {known.POWERS: wrong_powers})


@pytest.mark.points(0.75)
def test_standardize_example(student):
    """standardize matches the examples in graders/test_ridge_selection.py"""

    def both(low, high):
        return [[low], [high]], [[low], [high]]

    column = np.array([[1.0], [5.0]])
    mistakes = {
        known.SAMPLE_STD: [both(-0.707107, 0.707107)],
        known.NOT_STD: [both(-0.5, 0.5), both(-2, 2)],
        known.NOT_CENTRED: [both(0.5, 2.5)],
    }
    example(student.standardize, call(column, column.copy()), both(-1.0, 1.0), mistakes)

    validation, scaled = np.array([[4.0], [9.0], [-2.0]]), ([[-1.0], [1.0]], [[0.5], [3.0], [-2.5]])
    example(student.standardize, call(column, validation), scaled, otherwise=known.LEAK)

    rows, scaled = np.array([[1.0, 40.0, -3.0], [5.0, 20.0, 0.0]]), [[-1.0, 1.0, -1.0], [1.0, -1.0, 1.0]]
    example(student.standardize, call(rows, rows.copy()), (scaled, scaled), otherwise=known.AXIS)

    with blame(known.CONSTANT):
        constant = call(np.array([[1.0, 7.0], [5.0, 7.0]]), np.array([[4.0, 9.0], [9.0, 4.0]]))
        example(student.standardize, constant, ([[-1.0, 0.0], [1.0, 0.0]], [[0.5, 2.0], [3.0, -3.0]]))


@pytest.mark.points(0.75)
def test_fit_example(student):
    """fit_ridge matches the examples in graders/test_ridge_selection.py"""
    w, uncentred = [2.0759036, -0.0363855], [2.655155, 0.801301]
    mistakes = {
        fitting.BIAS: [(w, 0), (w, 7.7)],
        fitting.NO_BIAS: [(uncentred, 0), (uncentred, 7.7), (uncentred, 1.849149)],
    }
    example(student.fit_ridge, call(X, Y, 0.0), (w, 4.4513253), mistakes)
    mistakes = {
        fitting.BIAS_PENALIZED: [([2.178566, 0.332739], 2.729859)],
        fitting.SUMMED: [([2.046251, -0.031466], 4.48893)],
        fitting.RESCALED: [([1.58983, 0.028097], 5.100079)],
    }
    example(
        student.fit_ridge, call(X, Y, 0.3), ([1.9358105, -0.0142991], 4.6313015), mistakes, fitting.PENALTY
    )


@pytest.mark.points(0.5)
def test_rmse_example(student):
    """rmse matches the example in graders/test_ridge_selection.py"""
    mistakes = {known.NO_ROOT: [9, 4.5], known.NOT_RMSE: [6, 2.5, 1, 1.5, 2.12132, 2.828427, 3.464102]}
    example(
        student.rmse, call(np.array([1.0, 2.0, 3.0, 4.0]), np.array([2.0, -1.0, 8.0, 5.0])), 3.0, mistakes
    )


@pytest.mark.points(0.75)
def test_cross_validate_example(student):
    """cross_validate matches the examples in graders/test_ridge_selection.py"""
    errors = {
        known.LEAK: [6.549016, 3.757595],
        known.UNSCALED: [2.566439],
        known.SEEN_ROWS: [2.307473, 2.468593, 4.579431, 2.159323],
        known.FOLDS: [2.656471, 2.985134, 4.525573, 2.35987],
        known.AVERAGING: [10.422424, 5.702684, 3.899282],
    }
    mistakes = {mistake: [[error] for error in errors[mistake]] for mistake in errors}

    def check():
        function, six_rows, lam = student.cross_validate, (LINE_X[:6], LINE_Y[:6]), np.array([0.5])
        example(function, call(*six_rows, lam, 3), [3.4741413], mistakes)
        example(
            function, call(*six_rows, LAMS, 3), [5.5202961, 3.4741413, 6.5913879], otherwise=known.LAM_ORDER
        )
        example(function, call(LINE_X, LINE_Y, lam, 3), [3.0301419], otherwise=known.UNEVEN)

    built_on(check, (test_standardize_example, test_fit_example, test_rmse_example), student)


@pytest.mark.points(0.5)
def test_choose_example(student):
    """choose_lam matches the examples in graders/test_ridge_selection.py"""
    lams = np.array([0.25, 7.0, 40.0, 90.0, 0.5])
    mistakes = {known.NOT_THE_LAM: [1, 3.5], known.NOT_LOWEST: [0.25, 40, 90, 0.5]}
    example(student.choose_lam, call(lams, np.array([5.0, 3.5, 6.0, 8.0, 4.0])), 7.0, mistakes)
    example(student.choose_lam, call(lams, np.array([5.0, 3.5, 3.5, 8.0, 3.5])), 40.0, otherwise=known.TIE)


@pytest.mark.points(0.25)
@pytest.mark.requires("test_standardize_example", "test_fit_example")
def test_arguments_unchanged(student):
    """standardize and fit_ridge leave their arguments as they are"""
    expect_unchanged(student.standardize, call(X[:3], X[3:]))
    expect_unchanged(student.fit_ridge, call(X, Y, 0.3))
