"""Practice checks for robust_ridge: examples small enough to work out by hand."""

import numpy as np
import pytest

from gradelab import call, expect_unchanged
from graders.support import fitting
from graders.support import robust_ridge as known
from graders.support.clues import built_on, example

X = np.array([[1.0, 2.0], [3.0, -1.0], [-2.0, 1.0], [4.0, 3.0], [2.0, 5.0]])
Y = np.array([3.0, 7.5, 4.0, 20.0, 4.0])
W, B = np.array([2.0, -1.0]), 1.5  # The residuals are -1.5, 1, -7.5, -13.5 and -3.5.
FAR = Y + 100  # In training, every residual stays negative, so the data term's slopes never change.


@pytest.mark.points(1.5)
def test_loss_example(student):
    """loss matches the examples in graders/test_robust_ridge.py"""
    mistakes = {known.NOT_ABSOLUTE: [50.8, 25.4, 5, -5], fitting.SUMMED: [27], fitting.BIAS_IGNORED: [6.5]}
    example(student.loss, call(X, Y, W, B, 0.0), 5.4, mistakes)
    example(student.loss, call(X, Y, W, B, 0.3), 6.15, {fitting.BIAS_PENALIZED: [6.4875]}, fitting.PENALTY)


def test_subgradient_example(student):
    """subgradient matches the examples in graders/test_robust_ridge.py"""
    mistakes = {
        known.NOT_ABSOLUTE: [([-8.9, -13.9], -5), ([-17.8, -27.8], -10)],
        fitting.SUMMED: [([-2, -12], -3), ([-2, -12], -0.6), ([-0.4, -2.4], -3)],
        fitting.BIAS_IGNORED: [([-1.6, -2], -1)],
        fitting.UPHILL: [([0.4, 2.4], 0.6)],
    }
    example(student.subgradient, call(X, Y, W, B, 0.0), ([-0.4, -2.4], -0.6), mistakes)


@pytest.mark.points(0.25)
@pytest.mark.requires("test_subgradient_example")
def test_subgradient_penalty(student):
    """subgradient includes the penalty's pull on the weights"""
    mistakes = {fitting.BIAS_PENALIZED: [([0.2, -2.7], -0.15)]}
    example(student.subgradient, call(X, Y, W, B, 0.3), ([0.2, -2.7], -0.6), mistakes, fitting.PENALTY)


@pytest.mark.points(0.5)
@pytest.mark.requires("test_subgradient_example")
def test_corner(student):
    """A row that is fitted exactly adds no slope"""
    y = np.array([1.5, *Y[1:]])  # The first residual is now 0.
    example(student.subgradient, call(X, y, W, B, 0.0), ([-0.2, -2.0], -0.4), otherwise=known.CORNER)


def train_examples(student):
    mistakes = {
        fitting.STEP_COUNT: [([0, 0], 0), ([1.365685, 1.707107], 0.853553)],
        known.STEP_SIZE: [([0.565685, 0.707107], 0.353553)],
        fitting.SUMMED: [([4, 5], 2.5)],
        fitting.UPHILL: [([-0.8, -1], -0.5)],
        fitting.BIAS_STEP: [([0.8, 1], 0)],
    }
    example(student.train, call(X, FAR, 0.0, 0.5, 1), ([0.8, 1.0], 0.5), mistakes)

    fit, mistakes = ([1.8275656, 2.284457], 1.1422285), {known.NOT_LAST: [([1.331084, 1.663855], 0.831927)]}
    example(student.train, call(X, FAR, 0.0, 0.5, 3), fit, mistakes, known.STEP_SIZE)

    mistakes = {
        fitting.TWO_GRADIENTS: [([1.502944, 1.171573], -0.117157)],
        fitting.BIAS_IGNORED: [([1.502944, 1.171573], 1.717157)],
        known.STALE: [([5.462742, 6.828427], 3.414214)],
    }
    example(student.train, call(X, Y, 0.0, 2.0, 2), ([-0.1941125, 1.7372583], 1.1514719), mistakes)


def subgradient_keeps_arguments(student):
    expect_unchanged(student.subgradient, call(X, Y, W, B, 0.3))


def test_train_example(student):
    """train matches the examples in graders/test_robust_ridge.py"""
    built_on(
        lambda: train_examples(student), (test_subgradient_example, subgradient_keeps_arguments), student
    )


@pytest.mark.points(0.25)
@pytest.mark.requires("test_train_example")
def test_train_penalty(student):
    """train decays the weights"""
    w = [1.2808326, 1.6010408]
    mistakes = {fitting.BIAS_PENALIZED: [(w, 0.80052)]}
    example(student.train, call(X, FAR, 0.3, 0.5, 2), (w, 0.8535534), mistakes, fitting.PENALTY)


@pytest.mark.points(0.25)
@pytest.mark.requires("test_loss_example", "test_subgradient_example", "test_train_example")
def test_arguments_unchanged(student):
    """No function changes its arguments"""
    expect_unchanged(student.loss, call(X, Y, W, B, 0.3))
    subgradient_keeps_arguments(student)
    expect_unchanged(student.train, call(X, Y, 0.3, 0.5, 2))
