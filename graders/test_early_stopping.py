"""Practice checks for early_stopping. In each, max_epochs is the length of the list of losses."""

import pytest

from gradelab import as_array, as_scalar, close, common, expect, fail
from graders.support import early_stopping as known
from graders.support.blame import blame
from graders.support.early_stopping import Training

FALLING = [9, 7, 6, 4, 3]
DIP = [7, 4, 0.5, 3.5, 5]
AMPLE = 9  # More patience than these runs can use up.


def expect_calls(student, rng, losses, patience, due, otherwise, wrong=None):
    """`wrong` maps a number of calls to the mistake that it shows."""
    training = Training(rng, losses).run(student, patience)
    if (calls := training.calls) != due:
        # A run that takes its last epoch for the best has had no reason to stop.
        misled = calls > due and close(training.best_epoch, calls - 1) and losses[-1] > min(losses)
        fail(
            f"With the losses {losses} and patience={patience}, you ran {calls} epochs instead of {due}.",
            None if misled else (wrong or {}).get(calls, otherwise),
        )


@pytest.mark.points(0)
def test_repeatable(student, rng):
    """Three results come back, and a second call gives the same ones"""
    training = Training(rng, [2, 1])
    try:
        first = training.run(student, AMPLE).best_epoch, training.epochs_run
    except NameError:  # Perhaps no epoch improved. If the cause is another, this run raises too.
        Training(rng, [-1, -2]).run(student, AMPLE)
        fail("Negative losses work, but positive ones leave a variable unset.", known.STARTS_TOO_LOW)
    try:
        second = training.run(student, AMPLE).best_epoch, training.epochs_run
    except NameError:
        second = None
    if not close(second, first):
        fail("The same call gave another result the second time.", common.STATE_KEPT)


@pytest.mark.points(0.5)
@pytest.mark.requires("test_repeatable")
def test_max_epochs(student, rng):
    """With patience to spare, training lasts max_epochs"""
    expect_calls(student, rng, [9, 7, 6], AMPLE, 3, known.EPOCH_LIMIT, {0: None, 1: None})


@pytest.mark.points(0.5)
@pytest.mark.requires("test_repeatable")
def test_epochs_run(student, rng):
    """epochs_run is the number of calls to train_epoch"""
    for losses in ([9, 7, 6], [1, 2, 3, 4, 5]):
        training = Training(rng, losses).run(student, 2)
        assert training.calls, "train_epoch was never called."
        if isinstance(training.best_weights, int):
            fail("The first result is a number, but should be the weights.", common.SWAPPED_RESULTS)
        epochs_run = as_scalar(training.epochs_run, "epochs_run")
        if epochs_run != training.calls:
            swapped = close((training.best_epoch, epochs_run), (training.calls, losses.index(min(losses))))
            fail(
                f"epochs_run is {epochs_run:g}, but train_epoch was called {training.calls} times.",
                common.SWAPPED_RESULTS if swapped else known.EPOCH_COUNT,
            )


@pytest.mark.points(0.5)
@pytest.mark.requires("test_repeatable")
def test_loop(student, rng):
    """Each epoch trains and then validates, and a falling loss keeps training going"""
    training = Training(rng, FALLING).run(student, 2)
    assert training.calls, "train_epoch was never called."
    if missed := [epoch for epoch in range(training.calls) if (epoch + 1, epoch) not in training.validated]:
        fail(
            f"val_loss never saw the weights from after epoch {missed[-1]}.",
            known.VALIDATES_FIRST if (0, -1) in training.validated else known.NOT_VALIDATED,
        )
    if training.calls <= 3:
        negative = Training(rng, [loss - 10 for loss in FALLING]).run(student, 2)
        fail(
            f"With the losses {FALLING} and patience=2, you stopped after {training.calls} epochs.",
            known.STARTS_TOO_LOW if negative.calls > training.calls else known.NEVER_IMPROVES,
        )


@pytest.mark.points(0.5)
@pytest.mark.requires("test_loop")
def test_best_epoch(student, rng):
    """best_epoch is the epoch with the lowest loss"""
    training = Training(rng, DIP).run(student, AMPLE)
    what = f"With the losses {DIP}, best_epoch"
    if as_scalar(training.best_epoch, what) == training.calls and close(training.epochs_run, 2):
        fail(f"{what} and epochs_run have changed places.", common.SWAPPED_RESULTS)
    with blame(known.BEST_EPOCH):
        expect(training.best_epoch, 2, what, mistakes={known.FROM_ONE: 3})


@pytest.mark.points(0.5)
@pytest.mark.requires("test_loop")
def test_best_weights(student, rng):
    """best_weights are the weights after the best epoch"""
    training = Training(rng, DIP).run(student, AMPLE)
    what = f"With the losses {DIP}, best_weights"
    weights = as_array(training.best_weights, (3,), what)
    if not close(weights, training.weights_after(2)):
        epoch = training.epoch_of(weights)
        if epoch >= 0 and close(weights, training.weights_after(epoch)):
            mistake = known.LAST_WEIGHTS if epoch == training.calls - 1 else known.OTHER_WEIGHTS
            # Weights that go with a wrong best_epoch are that mistake over again.
            fail(
                f"{what} are from after epoch {epoch:g}, but the best epoch is 2.",
                None if close(training.best_epoch, epoch) else mistake,
            )
        fail(f"{what} are {weights}, but should be {training.weights_after(2)}.", known.OTHER_WEIGHTS)


@pytest.mark.points(0.5)
@pytest.mark.requires("test_loop")
def test_patience(student, rng):
    """Training stops after `patience` epochs without improvement"""
    losses = [4, 3, 2] + [5] * 12
    wrong = {6: known.STOPS_EARLY, 8: known.STOPS_LATE, 13: known.PATIENCE_FIXED, 15: known.NEVER_STOPS}
    expect_calls(student, rng, losses, 4, 7, known.PATIENCE, wrong)


@pytest.mark.points(0.5)
@pytest.mark.requires("test_patience")
def test_in_a_row(student, rng):
    """An improvement restarts the wait"""
    losses = [5, 6, 7, 4, 5, 6, 7, 8, 9]
    expect_calls(student, rng, losses, 3, 7, None, {5: known.NO_RESET, 6: known.NO_RESET})


@pytest.mark.points(0.5)
@pytest.mark.requires("test_patience")
def test_lowest_so_far(student, rng):
    """A loss that falls, but not to a new low, is no improvement"""
    expect_calls(student, rng, [4, 3, 2, 9, 8, 7, 6, 1, 0.5], 4, 7, known.PREVIOUS)
