"""Practice checks for validation_tracking."""

import numpy as np
import pytest

from gradelab import as_tuple, call, expect, fail
from graders.support import fitting
from graders.support import l2_regularization as training
from graders.support import validation_tracking as known
from graders.support.clues import example

X, Y = np.array([[1.0, 2], [3, -1], [0, 4], [-2, 1], [2, 3]]), np.array([4.0, -1, 6, 3, 2])
X_VAL, Y_VAL = np.array([[2.0, 1], [-1, 3], [0, -2]]), np.array([1.0, 5, -2])
UNPENALIZED = [1.39208, 0.7582578], [0.8531333, 0.2504285]


def expect_curves(student, lam, due, mistakes):
    example(student.train_with_validation, call(X, Y, X_VAL, Y_VAL, lam, 0.1, 2), due, mistakes)


def expect_best(student, losses, due, mistakes):
    try:
        found = student.best_epoch(losses.copy())
    except (AttributeError, TypeError) as error:
        student.best_epoch(np.array(losses))  # Raises too, unless the list was the cause.
        fail(f"best_epoch works on an array, but on a list it raised {error!r}.", known.CONTAINER)
    expect(found, due, f"best_epoch({losses})", mistakes=mistakes)


def test_plain_curves(student):
    """With lam = 0, both losses are recorded after each of two steps"""
    mistakes = {
        known.BEFORE_UPDATE: [([6.6, 1.39208], [5.0, 0.8531333])],
        known.LENGTH: [([6.6, *UNPENALIZED[0]], [5.0, *UNPENALIZED[1]])],
        known.LEAK: [([2.1206667, 0.980217], [1.4090741, 0.430663])],
        known.WRONG_ROWS: [(UNPENALIZED[0], UNPENALIZED[0])],
        training.DATA_FACTOR: [([2.78416, 1.5165156], [1.7062667, 0.500857])],
        fitting.SUMMED: [([33.282, 199.63431], [21.195, 132.1791667])],
        fitting.TWO_GRADIENTS: [([1.5564605, 0.8442486], [0.9391234, 0.2843159])],
        fitting.BIAS_STEP: [([1.718, 0.9647702], [1.0323333, 0.3606493])],
    }
    expect_curves(student, 0.0, UNPENALIZED, mistakes)


def test_training_curve(student):
    """With lam = 0, the training losses are right"""
    curves = call(X, Y, X_VAL, Y_VAL, 0.0, 0.1, 2).on(student.train_with_validation)
    expect(as_tuple(curves, 2, "The result")[0], UNPENALIZED[0], "train_losses")


def test_penalized_curves(student):
    """The penalty steers training, and is left out of the losses"""
    mistakes = {
        known.PENALTY_INCLUDED: [([1.60388, 1.1521534], [1.0649333, 0.6574754])],
        fitting.NO_PENALTY: [UNPENALIZED],
        training.PENALTY_FACTOR: [([1.39208, 0.8815396], [0.8531333, 0.3962282])],
        training.PENALTY_AVERAGED: [([1.39208, 0.7677633], [0.8531333, 0.2628671])],
        fitting.BIAS_PENALIZED: [([1.39208, 0.8221755], [0.8531333, 0.3222139])],
    }
    expect_curves(student, 0.6, ([1.39208, 0.8120579], [0.8531333, 0.31738]), mistakes)


@pytest.mark.points(0.5)
def test_lowest(student):
    """best_epoch finds the bottom of a curve"""
    expect_best(student, [0.9, 0.7, 0.4, 0.5, 0.6, 1.2, 1.3], 2, {known.FROM_ONE: 3, known.VALUE: 0.4})


@pytest.mark.points(0.5)
def test_second_dip(student):
    """best_epoch looks past a first dip"""
    expect_best(
        student, [0.9, 0.5, 0.6, 1.2, 0.8, 0.4, 0.7, 0.9, 0.6], 5, {known.LOCAL_MINIMUM: 1, known.HIGHEST: 3}
    )


@pytest.mark.points(0.5)
@pytest.mark.requires("test_lowest")
def test_tie(student):
    """Of equal losses, the first is the best"""
    expect_best(student, [0.9, 0.4, 0.6, 0.5, 0.4, 0.7], 1, {known.LAST_TIE: 4})
