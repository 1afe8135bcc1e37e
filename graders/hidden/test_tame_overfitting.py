"""Hidden checks for tame_overfitting: points for held-out accuracy, if no digits are remembered."""

import numpy as np
import pytest

from gradelab import Mistake, fail
from graders.support.tame_overfitting import (
    FULL_POINTS,
    MAX_SPLITS,
    SECONDS_A_FIT,
    draw_split,
    mean_accuracy,
    points_for,
    train_on,
)

NOT_YET_FULL = Mistake("fails-to-reach-the-top", f"Points rise with accuracy. All 10 take {FULL_POINTS}.")
REMEMBERS = Mistake(
    "remembers-the-digits",
    "The model does far better on the public digits than on new ones. Learn from the arguments of fit alone.",
)

POINTS_IN_DOUBT = 0.55  # Either way, so that two seeds differ by a point at most.
MEMORY_SPLITS = 25


def held_out_accuracy(student, split, rng):
    return np.mean(train_on(student, split, rng)(split.held_out) == split.y[split.held_out])


def with_new_shapes(split, rng):
    """The split with half of its classes turned on their sides: no harder to learn, but in no public set."""
    pictures = split.X[:, split.pixel_order.argsort()].reshape(-1, 8, 8)
    is_turned = rng.permutation(10)[split.y] < 5
    pictures[is_turned] = pictures[is_turned].transpose(0, 2, 1)
    return split._replace(X=pictures.reshape(-1, 64)[:, split.pixel_order])


def gain_from_memory(student, rng):
    """How much more accurate the model is on the public digits than on new shapes, in one split."""
    split = draw_split(rng)
    usual = held_out_accuracy(student, split, rng)
    return usual - held_out_accuracy(student, with_new_shapes(split, rng), rng)


@pytest.mark.points(0)
@pytest.mark.requires("test_probabilities")
@pytest.mark.limits(cpu_seconds=SECONDS_A_FIT * MEMORY_SPLITS * 2)
def test_no_remembering(student, rng):
    """Learning from the arguments of fit alone"""
    excess = 0  # Each split's gain beyond 0.08 is added up, until the sum is clear either way.
    for _ in range(MEMORY_SPLITS):
        excess += gain_from_memory(student, rng) - 0.08
        if abs(excess) >= 0.1:
            break
    if excess > 0:
        fail("Its accuracy falls by over 0.08 when half of the classes are turned on their sides.", REMEMBERS)


@pytest.mark.points(10)
@pytest.mark.requires("test_no_remembering")
@pytest.mark.limits(cpu_seconds=SECONDS_A_FIT * MAX_SPLITS)
def test_accuracy(student, rng, award):
    """Held-out accuracy on new splits"""
    accuracy = mean_accuracy(lambda: held_out_accuracy(student, draw_split(rng), rng), POINTS_IN_DOUBT)
    award(points := points_for(accuracy))
    if points < 10:
        fail(f"Held-out accuracy is {accuracy:.3f}.", NOT_YET_FULL if points else None)
