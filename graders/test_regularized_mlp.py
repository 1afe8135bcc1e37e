"""Practice checks for regularized_mlp: worked examples, and the spread of the noise."""

import numpy as np
import pytest

from gradelab import call, expect
from graders.support import fitting
from graders.support import regularized_mlp as known
from graders.support.noise import expect_normal_noise

PARAMS = {
    "W1": np.array([[1.0, -1.0, 0.5], [2.0, 0.5, -1.0]]),
    "b1": np.array([0.5, 1.0, -0.25]),
    "w2": np.array([1.0, -2.0, 0.5]),
    "b2": 1.5,
}
X = np.array([[1.0, 0.5], [-1.0, 1.0], [2.0, -1.5], [0.5, 2.0]])
Y = np.array([2.0, -1.0, 0.5, 3.0])
MASK = np.array([[1, 0, 1], [1, 1, 1], [1, 1, 1], [0, 1, 0]], bool)
EXAMPLE = call(PARAMS, X, Y, 0.1, MASK, 0.2)


@pytest.mark.points(1)
def test_loss_example(student):
    """loss matches a worked example"""
    mistakes = {
        known.NO_SCALING: 4.35820312,
        known.WRONG_SCALING: 86.28007812,
        known.MASK_IGNORED: 1.63945313,
        known.MASK_INVERTED: 4.52226562,
        known.NO_RELU: 10.68376465,
        fitting.SUMMED: 22.51689453,
        known.NO_HALF: 11.57719727,
        known.BIAS_PENALIZED: 6.28547363,
    }
    expect(EXAMPLE.on(student.loss), 6.10734863, "loss(params, X, y, 0.1, mask, 0.2)", mistakes=mistakes)


@pytest.mark.points(1.5)
def test_gradients_example(student):
    """gradients matches a worked example"""
    right = {
        "W1": [[1.50625, 0.36875, 0.80195312], [0.02421875, 7.784375, -0.66396484]],
        "b1": [0.234375, 4.453125, 0.37597656],
        "w2": [1.271875, -4.12578125, 1.74189453],
        "b2": -0.5234375,
    }
    mistakes = {
        known.BACKWARD_MASK: right
        | {
            "W1": [[0.56875, -1.0375, 0.6515625], [-2.565625, 5.58125, -0.55117188]],
            "b1": [-1.125, 2.25, 0.30078125],
        },
        known.BACKWARD_SCALE: right
        | {
            "W1": [[1.225, 0.275, 0.6515625], [0.059375, 6.2375, -0.55117188]],
            "b1": [0.1875, 3.5625, 0.30078125],
        },
        known.BACKWARD_RELU: right
        | {
            "W1": [[3.01015625, -2.6390625, 1.50507812], [-1.10371094, 10.04023438, -0.75185547]],
            "b1": [0.98632812, 2.94921875, 0.49316406],
        },
        known.UNDROPPED: right | {"w2": [-5.525, -3.1765625, 1.40351562]},
    }
    expect(EXAMPLE.on(student.gradients), right, "gradients(params, X, y, 0.1, mask, 0.2)", mistakes=mistakes)


@pytest.mark.points(0.75)
def test_max_norm_example(student):
    """max_norm shortens long columns and keeps short ones"""
    W = [[6.0, 0.6, -5.0], [-8.0, 0.8, 0.0]]
    mistakes = {
        known.ALL_SCALED: [[1.2, 1.2, -2], [-1.6, 1.6, 0]],
        known.ENTRIES_CLIPPED: [[2, 0.6, -2], [-2, 0.8, 0]],
        known.WRONG_LENGTH: [[0.6, 0.6, -1], [-0.8, 0.8, 0]],
    }
    expected = [[1.2, 0.6, -2], [-1.6, 0.8, 0]]
    expect(student.max_norm(np.array(W), 2.0), expected, f"max_norm({W}, 2.0)", mistakes=mistakes)


@pytest.mark.points(0.75)
def test_jitter_noise(student, rng):
    """jitter adds independent normal noise of the right size"""
    expect_normal_noise(student.jitter, rng.uniform(1, 5, (250, 160)), 0.3, rng)
