"""Hidden checks for early_stopping."""

from math import inf, nan

import numpy as np
import pytest

from gradelab import Mistake, close, common, expect, fail
from graders.support import early_stopping as known
from graders.support.blame import blame
from graders.support.early_stopping import Training

TIE = Mistake("tie-counts-as-improvement", "A loss equal to the lowest is a bad epoch like any other.")
NOT_A_NUMBER = Mistake(
    "nan-mishandled",
    "A NaN or infinite loss is a bad epoch like any other. Every < and >= with NaN is False.",
)
SIGN = Mistake("loss-sign-assumed", "A loss may be zero or negative. Lower is always better.")
SIZE = Mistake("loss-size-assumed", "Epoch 0 must improve on your starting value, however large its loss.")
MINIMUM = Mistake(
    "minimum-improvement", "Any fall counts. Compare the losses as they are, with no margin or rounding."
)
FIRST = Mistake("first-epoch-mishandled", "Epoch 0 can be the best epoch, or the only one.")
ENDING = Mistake(
    "wrong-at-max-epochs", "The last epoch counts like any other, and the best may come before it."
)
WEIGHTS = Mistake("weights-not-kept-whole", "Save a full copy of the weights, whatever their shape and size.")
OWN_RULE = Mistake(
    "extra-stopping-rule", "Only patience and max_epochs end a run. Look for a rule of your own."
)
LONG = Mistake(
    "fails-on-long-runs", "Short runs work. Look for a limit on the epochs, the patience or the history kept."
)

# With patience 2, epoch 2 is the best and epoch 4 the last. The edge cases below all follow this course.
PLAIN = np.array([6, 7, 3, 5, 4, 2, 1], dtype=float)

after_basics = pytest.mark.requires("test_plain_run", "test_max_epochs", "test_epochs_run")


def outcome(training):
    return training.best_weights, training.best_epoch, training.epochs_run, training.calls


def due(training, best_epoch, epochs_run):
    return training.weights_after(best_epoch), best_epoch, epochs_run, epochs_run


def expect_run(student, rng, losses, patience, best_epoch, epochs_run, **model):
    training = Training(rng, losses, **model).run(student, patience)
    right = due(training, best_epoch, epochs_run)
    last_weights = (training.weights_after(epochs_run - 1), *right[1:])
    expect(outcome(training), right, f"The outcome of {losses}", mistakes={known.LAST_WEIGHTS: last_weights})


def expect_like_plain(student, rng, mistake, *scripts, untrained=None):
    """An answer that errs in just the same way on PLAIN has lost points for that already, and passes."""
    for losses in scripts:
        training = Training(rng, losses, untrained=untrained)
        try:
            found = outcome(training.run(student, 2))
        except (ArithmeticError, NameError, TypeError, ValueError) as error:
            found = repr(error)
        if not close(found, due(training, 2, 5)):
            training.losses = Training(rng, PLAIN).losses
            plain = outcome(training.run(student, 2))
            if not close(found, plain):
                fail(
                    f"The outcome of {losses} is {found}.",
                    mistake if close(plain, due(training, 2, 5)) else None,
                )


@pytest.mark.points(0.5)
@pytest.mark.requires("test_loop")
def test_plain_run(student, rng):
    """All three results of a run that stops early are right"""
    with blame(None):  # A count that is one out here says nothing about the cause.
        expect_run(student, rng, PLAIN, 2, 2, 5)


@pytest.mark.points(0.75)
@pytest.mark.requires("test_loop")
def test_ties(student, rng):
    """A tie is no improvement"""
    expect_like_plain(student, rng, TIE, [6, 6, 3, 3, 3, 2, 1])


@pytest.mark.points(0.75)
@pytest.mark.requires("test_loop")
def test_nan(student, rng):
    """A loss that soars or is NaN makes a bad epoch, and no more"""
    expect_like_plain(student, rng, OWN_RULE, [6, 7e9, 3, 5e9, 4, 2, 1])
    expect_like_plain(student, rng, NOT_A_NUMBER, [6, nan, 3, nan, nan, 2, 1], [6, inf, 3, nan, 5, 2, 1])


@pytest.mark.points(0.75)
@pytest.mark.requires("test_loop")
def test_sign_and_size(student, rng):
    """Losses may have any sign and size"""
    expect_like_plain(student, rng, SIGN, PLAIN - 3, [0, 1, -9, -7, -8, -10, -11])
    expect_like_plain(student, rng, SIZE, PLAIN * 1e307)


@pytest.mark.points(0.5)
@pytest.mark.requires("test_loop")
def test_small_improvements(student, rng):
    """No improvement is too small"""
    expect_like_plain(student, rng, MINIMUM, 1 + np.array([3, 4, 2, 4, 3, 1, 0]) * 2.0**-52, PLAIN * 1e-300)


@pytest.mark.points(0.5)
@pytest.mark.requires("test_loop")
def test_untrained_weights(student, rng):
    """The untrained weights do not compete"""
    expect_like_plain(student, rng, known.VALIDATES_FIRST, PLAIN, untrained=0.5)


@pytest.mark.points(0.5)
@after_basics
def test_ends_of_a_run(student, rng):
    """The best epoch may be the first or the last"""
    with blame(ENDING):
        expect_run(student, rng, [3, 4, 2], 2, 2, 3)
        expect_run(student, rng, [3, 2, 4], 2, 1, 3)
        expect_run(student, rng, [3, 2, 4, 5], 2, 1, 4)
    with blame(FIRST):
        expect_run(student, rng, [3, 4, 5, 1], 2, 0, 3)
        expect_run(student, rng, [3], 2, 0, 1)


@pytest.mark.points(0.5)
@pytest.mark.requires("test_in_a_row", "test_lowest_so_far", "test_ends_of_a_run")
def test_other_patience(student, rng):
    """Patience may be 1 or large, and a run may be long"""
    with blame(known.PATIENCE):
        expect_run(student, rng, [3, 2, 1, 4, 0.5], 1, 2, 4)
    # The wait outlasts any limit up to 100. Its last loss is a new low for whoever has forgotten the best.
    losses = [2, *rng.uniform(3, 7, 11), 1, *rng.uniform(3, 7, 100), 2, 0.5]
    with blame(LONG):
        expect_run(student, rng, losses, 101, 12, 114)


@pytest.mark.points(0.5)
@pytest.mark.requires("test_patience")
def test_signature(student, rng):
    """Arguments may be passed by name, and patience defaults to 10"""
    training = Training(rng, range(1, 14))
    student.train_with_early_stopping(
        weights=training.start.copy(),
        train_epoch=training.train_epoch,
        val_loss=training.val_loss,
        max_epochs=training.max_epochs,
    )
    if training.calls != 11:
        explicit = training.run(student, 10).calls == 11
        fail("The default patience is not 10.", common.DEFAULT_CHANGED if explicit else None)
    student.train_with_early_stopping(np.ones(2), lambda w: None, lambda w: 1.0, 1, patience=1)


@pytest.mark.points(0.5)
@pytest.mark.requires("test_ends_of_a_run")
def test_any_weights(student, rng):
    """The weights may have any shape and size"""
    with blame(WEIGHTS):
        for shape, scale in (((2, 3), 1e50), ((2, 1, 3), 1), ((1,), 1)):
            expect_run(student, rng, [2, 4], 2, 0, 2, shape=shape, scale=scale)
    with blame(OWN_RULE):  # Weights that hardly move are no reason to stop.
        expect_run(student, rng, [3, 2, 4], 2, 1, 3, scale=1e-20)


@pytest.mark.points(0.25)
@pytest.mark.requires("test_best_weights")
def test_results_last(student, rng):
    """A later call leaves an earlier result alone"""
    earlier = Training(rng, [2, 3]).run(student, 2).best_weights
    kept = np.copy(earlier).tolist()
    Training(rng, [2, 3]).run(student, 2)
    if not close(earlier, kept):
        fail("A later call overwrote best_weights.", common.STATE_KEPT)
