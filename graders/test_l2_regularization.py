"""Practice checks for l2_regularization. The calls and results of its examples are in graders/examples."""

import numpy as np
import pytest

from gradelab import example_checks
from graders.support.linear import expect_data_loss, expect_descent

test_loss_examples, test_loss_edge_examples = example_checks("loss", (1, 0.25))
test_gradient_examples, test_gradient_edge_examples = example_checks("gradient", (1.5, 0.5))
test_train_examples, test_train_edge_examples = example_checks("train", (0.75, 0.25))


@pytest.mark.points(0.75)
def test_data_loss(student, rng):
    """loss without the penalty"""
    expect_data_loss(student.loss, rng, lambda residuals: np.mean(residuals**2) / 2)


@pytest.mark.points(0.75)
def test_descent(exercise, rng):
    """train's progress over a long run"""
    exercise.check("train", lambda train: expect_descent(train, rng, lr=0.15))
