"""Hidden checks for early_stopping: random runs, in which every part of the result must be right."""

from math import inf, nan

import numpy as np
import pytest

from gradelab import Mistake, blame
from graders.support.early_stopping import expect_right, train

LONG = Mistake("fails-on-long-runs", "It goes wrong when patience and max_epochs are above 100.")

pytestmark = pytest.mark.requires(
    *("test_max_epochs", "test_epochs_run", "test_best_epoch", "test_best_weights"),
    *("test_patience", "test_in_a_row", "test_lowest_so_far"),
)


def right_outcome(losses, patience):
    """(best_epoch, epochs_run)"""
    for last in range(len(losses)):
        best = int(np.nanargmin(losses[: last + 1]))  # The first of equal losses.
        if last - best == patience:
            break
    return best, last + 1


@pytest.mark.points(0.25)
def test_random_runs(student, rng):
    """Runs with random losses"""
    for patience in 2, 3, 5:
        losses = [9, 8, *(rng.permutation(16) + rng.random()) / 2]
        run = train(student, losses, patience, step=rng.uniform(0.5, 2, 3))
        expect_right(run, *right_outcome(losses, patience))


@pytest.mark.points(0.25)
def test_random_edges(student, rng):
    """Runs with random ties, zeros, negative losses and NaN"""
    for patience in 2, 4:
        losses = [2, *rng.choice([2, 1, 0, 0, -1, -1, -2, nan, nan, inf], 12)]
        expect_right(train(student, losses, patience), *right_outcome(losses, patience))


@pytest.mark.points(0.25)
def test_long_run(student, rng):
    """A long run with a large patience"""
    # The wait outlasts any limit up to 100. Its last loss is a new low for whoever has forgotten the best.
    losses = [2, *rng.uniform(3, 7, 11), 1, *rng.uniform(3, 7, 100), 2, 0.5]
    with blame(LONG):
        expect_right(train(student, losses, 101), 12, 114)
