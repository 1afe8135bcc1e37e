"""Practice checks for validation_tracking. The calls and results of its examples are in graders/examples."""

import numpy as np
import pytest

from gradelab import as_array, as_tuple, example_checks, fail
from graders.support.linear import draw_rows

test_curve_examples, test_curve_edge_examples = example_checks("train_with_validation", (1.5, 0.5))
test_best_epoch_examples, test_best_epoch_edge_examples = example_checks("best_epoch", (1, 0.5))


def curves(student, X, y, y_val):
    """Both curves, of whatever length, from a run in which the two sets have the same features."""
    result = student.train_with_validation(X.copy(), y.copy(), X.copy(), y_val.copy(), 0.01, 0.1, 20)
    return [
        as_array(np.ravel(curve), (np.size(curve),), "A curve") for curve in as_tuple(result, 2, "result")
    ]


# These two give credit for a run that works in outline, even if a detail is off.
@pytest.mark.points(2)
def test_training_lowers_the_loss(student, rng):
    """The fall of the training loss"""
    X, y = draw_rows(rng)
    losses, _ = curves(student, X, y, y)
    if len(losses) < 2 or not 0 < losses[-1] < 0.9 * losses[0]:
        fail(f"Over 20 epochs the training loss should fall, but its curve is {losses.round(3).tolist()}.")


@pytest.mark.points(1)
def test_validation_loss_follows_its_rows(student, rng):
    """The validation loss when y_val is far from the predictions"""
    X, y = draw_rows(rng)
    near, far = (curves(student, X, y, y_val)[1].sum() for y_val in (y, -10 * y))
    if not far > near:
        fail("The validation losses are no larger for targets that are far off than for y itself.")
