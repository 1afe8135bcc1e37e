"""Practice checks for l2_regularization: one worked example, without the penalty and with it."""

import numpy as np
import pytest

from gradelab import call
from graders.support import fitting
from graders.support import l2_regularization as known
from graders.support.clues import example

X = np.array([[1.0, 2.0], [3.0, -1.0], [0.0, 4.0], [-2.0, 1.0], [2.0, 3.0]])
Y = np.array([4.0, -1.0, 6.0, 3.0, 2.0])
W, B = np.array([2.0, -1.5]), 3.0


@pytest.mark.points(0.75)
def test_data_loss(student):
    """With lam = 0, loss is half the mean squared error"""
    mistakes = {fitting.SUMMED: [123.875], known.DATA_FACTOR: [49.55], fitting.BIAS_IGNORED: [31.975]}
    example(student.loss, call(X, Y, W, B, 0.0), 24.775, mistakes)


@pytest.mark.points(0.75)
def test_penalized_loss(student):
    """loss adds the penalty on the weights"""
    mistakes = {
        fitting.NO_HALF: [28.525],
        known.PENALTY_FORM: [25.525],
        known.PENALTY_AVERAGED: [25.15],
        known.PENALTY_SIGN: [22.9],
        fitting.NO_PENALTY: [24.775],
        fitting.BIAS_PENALIZED: [29.35],
    }
    example(student.loss, call(X, Y, W, B, 0.6), 26.65, mistakes)


@pytest.mark.points(1)
def test_data_gradient(student):
    """With lam = 0, gradient is that of the data loss"""
    mistakes = {
        fitting.SUMMED: [([44.5, -55.5], -4.5)],
        known.DATA_FACTOR: [([17.8, -22.2], -1.8)],
        fitting.BIAS_IGNORED: [([6.5, -16.5], -3.9)],
        fitting.UPHILL: [([-8.9, 11.1], 0.9)],
    }
    example(student.gradient, call(X, Y, W, B, 0.0), ([8.9, -11.1], -0.9), mistakes)


@pytest.mark.points(0.5)
def test_penalized_gradient(student):
    """gradient includes the penalty's pull on the weights"""
    mistakes = {
        known.PENALTY_FACTOR: [([11.3, -12.9], -0.9)],
        known.PENALTY_FORM: [([9.5, -11.7], -0.9)],
        known.PENALTY_AVERAGED: [([9.14, -11.28], -0.9)],
        known.PENALTY_SIGN: [([7.7, -10.2], -0.9)],
        fitting.NO_PENALTY: [([8.9, -11.1], -0.9)],
        fitting.BIAS_PENALIZED: [([10.1, -12.0], 0.9)],
    }
    example(student.gradient, call(X, Y, W, B, 0.6), ([10.1, -12.0], -0.9), mistakes)


@pytest.mark.points(1)
def test_plain_steps(student):
    """With lam = 0, train takes two steps of gradient descent"""
    mistakes = {
        fitting.SUMMED: [([-1.84, -5.85], -1.64)],
        known.DATA_FACTOR: [([-0.3424, 1.08], 0.4096)],
        fitting.BIAS_IGNORED: [([-0.0832, 1.1604], 0.4104)],
        fitting.UPHILL: [([-0.0256, -2.25], -0.7376)],
        fitting.TWO_GRADIENTS: [([-0.093632, 1.136928], 0.2002035)],
        fitting.BIAS_STEP: [([-0.0832, 1.1604], 0.0)],
        fitting.STEP_COUNT: [([-0.02, 0.84], 0.28)],
    }
    example(student.train, call(X, Y, 0.0, 0.1, 2), ([-0.1056, 1.11], 0.3824), mistakes)


@pytest.mark.points(0.5)
def test_penalized_steps(student):
    """train decays the weights"""
    mistakes = {
        known.PENALTY_FACTOR: [([-0.1032, 1.0092], 0.3824)],
        known.PENALTY_AVERAGED: [([-0.10536, 1.09992], 0.3824)],
        known.PENALTY_SIGN: [([-0.1068, 1.1604], 0.3824)],
        fitting.NO_PENALTY: [([-0.1056, 1.11], 0.3824)],
        fitting.BIAS_PENALIZED: [([-0.1044, 1.0596], 0.3656)],
        known.DECAY: [([-0.0956995, 1.0253294], 0.391376)],
    }
    example(student.train, call(X, Y, 0.6, 0.1, 2), ([-0.1044, 1.0596], 0.3824), mistakes)
