"""Practice checks for elastic_net_logistic: worked examples, with the results that known mistakes give."""

import numpy as np
import pytest

from gradelab import as_tuple, call, expect
from graders.support import elastic_net_logistic as known
from graders.support import fitting
from graders.support.blame import blame
from graders.support.weights import expect_zeros

X = np.array([[2, 0.5, 0.1], [-1, 1.5, 0], [0.5, -2, 0.1], [1, 1, -0.2], [-0.5, -1, 0.1]])
Y = np.array([1, 0, 1, 0, 1])
EXAMPLE = call(X, Y, np.array([0.5, -1.0, 2.0]), 0.75)
# Two rows are right and two are wrong, each with a logit of 1000 or -1000.
CONFIDENT = call(np.array([[1.0], [1.0], [-1.0], [-1.0]]), np.array([1, 0, 0, 1]), np.array([1000.0]), 0.0)


@pytest.mark.points(1)
def test_loss_example(student):
    """logistic_loss matches a worked example"""
    mistakes = {
        fitting.SUMMED: 1.29134846,
        fitting.BIAS_IGNORED: 0.25619917,
        known.LABELS_SWAPPED: 1.80826969,
        known.ONE_CLASS: 0.08369247,
    }
    expect(EXAMPLE.on(student.logistic_loss), 0.25826969, "logistic_loss(X, y, w, b)", mistakes=mistakes)


@pytest.mark.points(0.75)
@pytest.mark.requires("test_loss_example")
def test_loss_of_confident_rows(student):
    """logistic_loss is right for logits of 1000 and -1000"""
    with blame(known.UNSTABLE):
        expect(CONFIDENT.on(student.logistic_loss), 500.0, "The loss of two right rows and two wrong ones")


@pytest.mark.points(0.75)
def test_gradient_example(student):
    """logistic_gradient matches a worked example"""
    mistakes = {
        fitting.SUMMED: ([-0.08248335, 0.93441629, -0.13087729], 0.30163774),
        fitting.BIAS_IGNORED: ([-0.07881075, 0.14794214, -0.02536473], -0.05637644),
        known.NO_SIGMOID: ([0.55, -1.38, 0.073], 0.39),
    }
    result = EXAMPLE.on(student.logistic_gradient)
    expect(
        result,
        ([-0.01649667, 0.18688326, -0.02617546], 0.06032755),
        "logistic_gradient(X, y, w, b)",
        mistakes=mistakes,
    )


@pytest.mark.points(0.75)
def test_penalty_example(student):
    """elastic_net_penalty matches a worked example"""
    mistakes = {
        known.RATIO_SWAPPED: 4.05,
        known.RATIO_IGNORED: 9.75,
        fitting.NO_ABS: 4.9,
    }
    result = student.elastic_net_penalty(np.array([3.0, -4.0, 0.0]), 0.5, 0.2)
    expect(result, 5.7, "elastic_net_penalty([3, -4, 0], 0.5, 0.2)", mistakes=mistakes)


@pytest.mark.points(1)
def test_fit_example(student):
    """fit_elastic_net matches three worked epochs, with an exact zero"""
    what, expected = "fit_elastic_net(X, y, 0.4, 0.25, 0.8, 3)", ([0.12888448, -0.52238778, 0.0], 0.18548393)
    result = as_tuple(student.fit_elastic_net(X.copy(), Y.copy(), 0.4, 0.25, 0.8, 3), 2, what)
    mistakes = {
        fitting.NO_ZEROS: ([0.15098207, -0.54066925, 0.09831006], 0.17813217),
        fitting.THRESHOLD: ([0.09304125, -0.48835172, 0.0], 0.18859523),
        fitting.HARD: ([0.27372292, -0.66164177, 0.0], 0.17329077),
        known.RATIO_SWAPPED: ([0.0, -0.30894564, 0.0], 0.19643237),
        fitting.BIAS_PENALIZED: ([0.14332205, -0.52054223, 0.0], 0.0),
        fitting.TWO_GRADIENTS: ([0.12961895, -0.52227066, 0.0], 0.18032954),
    }
    expect(result, expected, what, mistakes=mistakes)
    expect_zeros(result[0], expected[0], f"w from {what}")
