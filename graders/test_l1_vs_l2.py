"""Practice checks for l1_vs_l2: worked examples, with the results that known mistakes give."""

import numpy as np
import pytest

from gradelab import as_tuple, close, expect
from graders.support import fitting
from graders.support import l1_vs_l2 as known
from graders.support.weights import expect_zeros, summary_of

W = np.array([3.0, -4.0, 0.0, 12.0, 0.0])
X = np.array([[2, 0, 0.5], [0, 1, -1], [-1, -1.5, 0], [1, -1, -1], [-0.5, 1, 1]])
Y = np.array([8, -1, 4, 7.5, -1])
# The minimizers for X and Y, as (w, b). The first two are for lam = 0.5.
LASSO = [2.169639, -2.226047, 0.0], 2.626504
RIDGE = [1.814912, -1.834666, 0.110202], 2.78308
UNPENALIZED = [2.6514, -2.8271, 0.5824], 2.4801


@pytest.mark.points(0.5)
def test_l1_penalty_example(student):
    """l1_penalty matches a worked example"""
    mistakes = {
        fitting.NO_ABS: 3.3,
        known.EXTRA_HALF: 2.85,
        known.AVERAGED: 1.14,
        known.OTHER_PENALTY: 25.35,
        fitting.NO_PENALTY: 19,
    }
    expect(student.l1_penalty(W.copy(), 0.3), 5.7, f"l1_penalty({W.tolist()}, 0.3)", mistakes=mistakes)


@pytest.mark.points(0.5)
def test_l2_penalty_example(student):
    """l2_penalty matches a worked example"""
    mistakes = {
        fitting.NO_HALF: 50.7,
        known.NOT_SQUARED: 1.95,
        known.SQUARED_SUM: 18.15,
        known.AVERAGED: 5.07,
        known.OTHER_PENALTY: 5.7,
        fitting.NO_PENALTY: 84.5,
    }
    expect(student.l2_penalty(W.copy(), 0.3), 25.35, f"l2_penalty({W.tolist()}, 0.3)", mistakes=mistakes)


@pytest.mark.points(0.75)
def test_soft_threshold_example(student):
    """soft_threshold shrinks large entries and removes small ones"""
    w, shrunk = [2.0, 0.1, -0.3, -1.0], [1.6, 0.0, 0.0, -0.6]
    mistakes = {
        fitting.HARD: [2, 0, 0, -1],
        fitting.SIGN_LOST: [1.6, 0, 0, 0.6],
        known.OVERSHOOT: [1.6, -0.3, 0.1, -0.6],
        known.CLIPPED: [0.4, 0.1, -0.3, -0.4],
    }
    result = student.soft_threshold(np.array(w), 0.4)
    expect(result, shrunk, f"soft_threshold({w}, 0.4)", mistakes=mistakes)
    expect_zeros(result, shrunk, f"soft_threshold({w}, 0.4)")


@pytest.mark.points(1)
def test_fit_l1_example(student):
    """fit_l1 finds the minimum of a worked example, with an exact zero"""
    what = "fit_l1(X, y, 0.5)"
    result = as_tuple(student.fit_l1(X.copy(), Y.copy(), 0.5), 2, what)
    if close(result, LASSO, 0.05):
        expect_zeros(result[0], LASSO[0], f"w from {what}")
    mistakes = {
        fitting.THRESHOLD: ([0, 0, 0], 3.5),
        fitting.HARD: ([2.6134, -2.7196, 0], 2.4440),
        fitting.SIGN_LOST: ([2.1089, 0.1220, 0], 2.8795),
        fitting.SUMMED: ([2.5491, -2.6900, 0.3743], 2.5037),
        fitting.BIAS_PENALIZED: ([2.3003, -2.2779, 0], 2.0821),
        fitting.NO_BIAS: ([2.8, -2.4762, 0], 0),
        known.OTHER_PENALTY: RIDGE,
        fitting.NO_PENALTY: UNPENALIZED,
    }
    expect(result, LASSO, what, tolerance=1e-3, mistakes=mistakes)


@pytest.mark.points(0.75)
def test_fit_l2_example(student):
    """fit_l2 finds the minimum of a worked example"""
    mistakes = {
        fitting.NO_HALF: ([1.3849, -1.3688, 0.0043], 2.9481),
        fitting.SUMMED: ([2.4246, -2.5444, 0.4097], 2.5591),
        fitting.BIAS_PENALIZED: ([1.9774, -1.8893, 0.0497], 1.8152),
        fitting.NO_BIAS: ([2.2821, -1.9918, -0.0639], 0),
        known.OTHER_PENALTY: LASSO,
        fitting.NO_PENALTY: UNPENALIZED,
    }
    result = student.fit_l2(X.copy(), Y.copy(), 0.5)
    expect(result, RIDGE, "fit_l2(X, y, 0.5)", tolerance=1e-3, mistakes=mistakes)


@pytest.mark.points(0.5)
def test_compare_weights_example(student):
    """compare_weights matches a worked example"""
    w_l1, w_l2 = [0.0, 1.5, 0.0, -0.5, 0.0], [0.7, 1.2, -0.3, -0.4, 0.0]
    result = student.compare_weights(np.array(w_l1), np.array(w_l2), np.array([-1, -0.25, 0.5, 2]))
    right = {"l1_counts": [1, 3, 1], "l2_counts": [2, 1, 2], "l1_sparsity": 0.6, "l2_sparsity": 0.2}
    mistakes = {
        known.DENSITY: right | {"l1_sparsity": 0.4, "l2_sparsity": 0.8},
        known.NOT_A_FRACTION: right | {"l1_sparsity": 3, "l2_sparsity": 1},
    }
    expect(summary_of(result), right, f"compare_weights({w_l1}, {w_l2}, edges)", mistakes=mistakes)
