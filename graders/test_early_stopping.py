"""Practice checks for early_stopping. Each looks at one rule of the docstring, so that a slip fails few.

A mistake is named only if it explains all of a check's runs, or two runs that differ in nothing else.
"""

from math import inf, nan

import numpy as np
import pytest

from gradelab import Mistake, blame, close, common, fail
from graders.support.early_stopping import STEP, Model, expect_right, in_words, train

STARTS_TOO_LOW = Mistake("best-starts-too-low", "Only very low losses improve. Let any first loss count.")
NEVER_IMPROVES = Mistake("improvement-missed", "A lower loss does not count as an improvement.")
STOPS_TOO_SOON = Mistake("stops-while-improving", "Training stops although every epoch improves.")
NOT_VALIDATED = Mistake("epoch-not-validated", "Validate the current weights after every epoch.")
TRAINS_TWICE = Mistake("trains-twice", "train_epoch is called twice for each validation.")
EXTRA_EPOCH = Mistake("max-epochs-wrong", "A run that does not stop early trains one epoch too many.")
MISSING_EPOCH = Mistake("max-epochs-wrong", "A run that does not stop early trains one epoch too few.")
ONE_SHORT = Mistake("epochs-run-wrong", "epochs_run is one too low, as the number of the last epoch is.")
ONE_OVER = Mistake("epochs-run-wrong", "epochs_run is one more than the number of calls to train_epoch.")
ALWAYS_MAX = Mistake("epochs-run-wrong", "epochs_run is max_epochs, even when training stopped early.")
VALIDATES_FIRST = Mistake("validates-before-training", "val_loss comes before train_epoch, not after it.")
UNTRAINED = Mistake("untrained-weights-compete", "The loss from before any training affects the result.")
FROM_ONE = Mistake("counted-from-one", "best_epoch is one too high. Epochs are numbered from 0.")
LAST_EPOCH = Mistake("best-epoch-is-last", "best_epoch is the last epoch, although that one did not improve.")
LAST_WEIGHTS = Mistake(
    "last-weights-or-no-copy",
    "These are the weights as training left them. Only a copy, made after the best epoch, stays as it was.",
)
OLD_WEIGHTS = Mistake("copied-too-early", "These are the weights from before the best epoch was trained.")
FIRST_WEIGHTS = Mistake("copied-only-once", "These are the untrained weights. Copy them at each improvement.")
NEVER_STOPS = Mistake("trains-to-the-end", "Training goes on to max_epochs, although patience has run out.")
STOPS_EARLY = Mistake("stops-one-early", "Training stops after patience - 1 epochs without improvement.")
STOPS_LATE = Mistake("stops-one-late", "Training stops after patience + 1 epochs without improvement.")
STOPS_AT_ONCE = Mistake("patience-ignored", "Training stops at the first bad epoch, whatever patience is.")
NO_RESET = Mistake("counter-not-reset", "Bad epochs from before an improvement still count towards patience.")
PREVIOUS = Mistake("not-compared-with-lowest", "A loss counts as better though an earlier one was lower.")
AT_THE_LIMIT = Mistake("fails-at-one-ending", "This is right after an early stop, and wrong at max_epochs.")
AT_A_STOP = Mistake("fails-at-one-ending", "This is right at max_epochs, and wrong after an early stop.")

# With patience 3, epoch 2 is the best and epoch 5 the last. So it is in each of the unusual scripts below.
PLAIN = np.array([6, 7, 3, 4, 5, 8, 9, 2, 1])


def fails_when(name, when):
    return Mistake(f"fails-{name}", f"It goes wrong when {when}.")


def dip(rng, best_epoch, bad_epochs=0):
    """Losses that fall until `best_epoch`. After it they rise, from above the first."""
    first = rng.integers(20, 80)
    return [*range(first, first - best_epoch - 1, -1), *range(first + 1, first + 1 + bad_epochs)]


def dips(student, rng):
    """The best epochs of four runs, and the runs. Two reach max_epochs, and two should stop early."""
    plans = [(2, 2, 9), (4, 3, 9), (3, 8, 3), (5, 9, 4)]
    runs = [train(student, dip(rng, best, bad), patience) for best, bad, patience in plans]
    return np.array([best for best, _, _ in plans]), runs


def expect_in_each(runs, name, due, mistakes):
    """One part of each run's outcome is as `due`. `mistakes` gives the values that each mistake leads to."""
    found = [run.outcome()[name] for run in runs]
    wrong = [value != right for value, right in zip(found, due, strict=True)]
    stopped = [run.calls < len(run.losses) for run in runs]
    fitting = [mistake for mistake, values in mistakes.items() if found == list(values)]
    if sum(stopped) == 2 and len(runs) == 4:
        fitting += [AT_A_STOP] * (wrong == stopped) + [AT_THE_LIMIT] * (wrong == [not it for it in stopped])
    if any(wrong):
        at = wrong.index(True)
        message = f"{in_words(name, found[at])}. In a right run, {in_words(name, due[at])}."
        runs[at].fail(message, fitting[0] if fitting else None)


def expect_same_outcome(run, twin, mistake):
    """The same epochs improve in both runs. Any other slip shows in both, so it is not charged again."""
    for name, value in run.outcome().items():
        if value != (usual := twin.outcome()[name]):
            other = f"With the losses {twin.losses}, where the same epochs improve, {in_words(name, usual)}."
            run.fail(f"{in_words(name, value)}. {other}", mistake)


@pytest.mark.points(0)
def test_repeatable(student):
    """A short run, made twice"""
    try:
        first = train(student, [2, 1, 3, 4, 5], 1)
    except NameError:  # Perhaps no epoch improved. If the cause is another, this run raises too.
        train(student, [-1, -2], 9)
        fail("With positive losses, a variable is used before it has a value.", STARTS_TOO_LOW)
    with blame(common.STATE_KEPT):
        if train(student, [2, 1, 3, 4, 5], 1).outcome() != first.outcome():
            first.fail("The same call gave another result the second time.")


@pytest.mark.points(0.5)
@pytest.mark.requires("test_repeatable")
def test_loop(student, rng):
    """Training and validating while the loss falls"""
    try:
        run = train(student, dip(rng, 9), 6)
    except AssertionError:  # If it has a result only after an early stop, test_max_epochs charges for that.
        run = train(student, dip(rng, 9, bad_epochs=9), 6)
    if not run.calls:
        run.fail("train_epoch was never called.")
    if run.calls > 4 and set(run.validated) == set(range(1, run.calls, 2)):
        run.fail(f"train_epoch was called {run.calls} times, and half as many were validated.", TRAINS_TWICE)
    if missed := set(range(run.calls)) - set(run.validated):
        run.fail(f"val_loss never saw the weights from after epoch {min(missed)}.", NOT_VALIDATED)
    if run.calls <= 4:
        run.fail(f"Training stopped after epoch {run.calls - 1}.", STOPS_TOO_SOON)
    if not run.best_epoch and run.calls <= 8:
        negative_losses_improve = train(student, np.subtract(run.losses, 100), 6).best_epoch
        mistake = STARTS_TOO_LOW if negative_losses_improve else NEVER_IMPROVES
        run.fail(f"Epochs 0 to 9 improve, but training stopped after epoch {run.calls - 1}.", mistake)


@pytest.mark.points(0.5)
@pytest.mark.requires("test_loop")
def test_max_epochs(student, rng):
    """The length of a run that has patience to spare"""
    lengths = np.array([3, 4, 6])
    runs = [train(student, dip(rng, length - 1), 9) for length in lengths]
    expect_in_each(runs, "calls", lengths, {EXTRA_EPOCH: lengths + 1, MISSING_EPOCH: lengths - 1})


@pytest.mark.points(0.5)
@pytest.mark.requires("test_loop")
def test_order(student):
    """The steps of each epoch"""
    if (run := train(student, PLAIN, 3)).validates_first:
        run.fail("val_loss saw the untrained weights, and never those from the last epoch.", VALIDATES_FIRST)
    with blame(UNTRAINED):
        if train(student, PLAIN, 3, untrained_loss=0.5).outcome() != run.outcome():
            fail("The result changes if the untrained weights have a lower loss than any epoch.")


@pytest.mark.points(0.5)
@pytest.mark.requires("test_loop")
def test_epochs_run(student, rng):
    """epochs_run, the number of calls to train_epoch"""
    best, runs = dips(student, rng)
    calls = np.array([run.calls for run in runs])
    mistakes = {ONE_SHORT: calls - 1, ONE_OVER: calls + 1, ALWAYS_MAX: [len(run.losses) for run in runs]}
    if [run.best_epoch for run in runs] == list(calls):
        mistakes[common.SWAPPED_RESULTS] = best
    expect_in_each(runs, "epochs_run", calls, mistakes)


@pytest.mark.points(0.75)
@pytest.mark.requires("test_loop")
def test_best_epoch(student, rng):
    """best_epoch, the epoch with the lowest loss"""
    best, runs = dips(student, rng)
    calls = np.array([run.calls for run in runs])
    mistakes = {FROM_ONE: best + 1, LAST_EPOCH: calls - 1}
    if [run.epochs_run for run in runs] == list(best):
        mistakes[common.SWAPPED_RESULTS] = calls
    expect_in_each(runs, "best_epoch", best, mistakes)


@pytest.mark.points(1.25)
@pytest.mark.requires("test_loop")
def test_best_weights(student, rng):
    """best_weights, the weights after the best epoch"""
    best, runs = dips(student, rng)
    last = [run.calls - 1 for run in runs]
    found = [run.epoch_of_best_weights for run in runs]
    mistakes = {LAST_WEIGHTS: last, OLD_WEIGHTS: best - 1, FIRST_WEIGHTS: [-1] * len(runs)}
    # If best_epoch is wrong, accept the weights of that epoch, so that the mistake costs points only once.
    if found != [run.best_epoch for run in runs] or None in found:
        expect_in_each(runs, "epoch_of_best_weights", best, mistakes)
    elif found == last:  # No best epoch is kept at all, which is more than a slip.
        expect_in_each(runs, "epoch_of_best_weights", best, {LAST_EPOCH: last})


@pytest.mark.points(0.5)
@pytest.mark.requires("test_loop")
def test_stops(student, rng):
    """Going on while the loss falls, and stopping when it keeps rising"""
    if (run := train(student, dip(rng, 7, bad_epochs=5), 3)).calls <= 6:
        run.fail(f"Training stopped after epoch {run.calls - 1}.", STOPS_TOO_SOON)
    run = train(student, dip(rng, 2, bad_epochs=14), 3)
    if run.calls >= len(run.losses) - 1:
        run.fail(f"train_epoch was called {run.calls} times instead of 6.", NEVER_STOPS)


@pytest.mark.points(0.5)
@pytest.mark.requires("test_stops")
def test_patience(student, rng):
    """Stopping after exactly `patience` bad epochs"""
    best, patience = np.array([2, 1, 4]), np.array([3, 4, 6])
    runs = [
        train(student, dip(rng, epoch, 12), int(wait)) for epoch, wait in zip(best, patience, strict=True)
    ]
    due = best + 1 + patience
    expect_in_each(runs, "calls", due, {STOPS_EARLY: due - 1, STOPS_LATE: due + 1, STOPS_AT_ONCE: best + 2})


@pytest.mark.points(0.75)
@pytest.mark.requires("test_stops")
def test_in_a_row(student):
    """An improvement after some bad epochs"""
    ending = [1, *range(20, 32)]
    runs = [
        train(student, [*start, *ending], 5) for start in ([9, 8, 7, 10], [9, 8, 10, 11], [9, 10, 11, 12])
    ]
    twin = train(student, [9, 8, 7, 6, *ending], 5)
    mistake = NO_RESET if [twin.calls - run.calls for run in runs] == [1, 2, 3] else None
    for run in runs:
        if run.calls != twin.calls:
            other = (
                f"It is called {twin.calls} times if no bad epoch comes before epoch 4, which is the best."
            )
            run.fail(f"train_epoch was called {run.calls} times. {other}", mistake)


@pytest.mark.points(1.25)
@pytest.mark.requires("test_stops")
def test_lowest_so_far(student):
    """A loss that falls, but not to a new low"""
    run = train(student, [19, 3, 2, *range(18, 4, -1)], 3)
    twin = train(student, [19, 3, 2, *range(20, 34)], 3)
    is_misled = run.calls > twin.calls + 5 or (run.best_epoch or 0) > (twin.best_epoch or 0)
    expect_same_outcome(run, twin, PREVIOUS if is_misled else None)


@pytest.mark.points(0.5)
@pytest.mark.requires("test_lowest_so_far")
def test_ties(student):
    """A loss that equals the lowest so far"""
    mistake = fails_when("on-ties", "a loss equals the lowest so far. Such an epoch does not improve")
    expect_same_outcome(train(student, [6, 6, 3, 3, 3, 3, 3, 2, 1], 3), train(student, PLAIN, 3), mistake)


@pytest.mark.points(0.5)
@pytest.mark.requires("test_lowest_so_far")
def test_divergence(student):
    """A loss that soars or is NaN"""
    twin = train(student, PLAIN, 3)
    for name, when, losses in [
        ("on-spikes", "a bad epoch's loss is very high", [6, 7e9, 3, 4e9, 5e9, 8e9, 9e9, 2, 1]),
        (
            "on-nan",
            "a loss is NaN. That is a bad epoch like any other",
            [6, nan, 3, nan, nan, nan, nan, 2, 1],
        ),
        ("on-nan", "a loss is NaN. That is a bad epoch like any other", [6, 7, 3, nan, 5, 8, 9, 2, 1]),
        (
            "on-infinity",
            "a loss is infinite. That is a bad epoch like any other",
            [6, inf, 3, 4, 5, 8, 9, 2, 1],
        ),
    ]:
        with blame(fails_when(name, when)):
            expect_same_outcome(train(student, losses, 3), twin, None)


@pytest.mark.points(0.5)
@pytest.mark.requires("test_lowest_so_far")
def test_sign_and_size(student):
    """Losses of any sign and size"""
    twin = train(student, PLAIN, 3)
    for name, when, losses in [
        ("on-negative-losses", "losses are negative", PLAIN - 10),
        ("on-zero-loss", "the lowest loss so far is 0", PLAIN - 3),
        ("on-zero-loss", "the lowest loss so far is 0", PLAIN - 6),
        ("on-huge-losses", "the losses are huge", PLAIN * 1e307),
        ("on-small-improvements", "an improvement is very small", PLAIN * 1e-300),
        ("on-small-improvements", "an improvement is very small", 1 + PLAIN * 2.0**-52),
    ]:
        with blame(fails_when(name, when)):
            expect_same_outcome(train(student, losses, 3), twin, None)


@pytest.mark.points(0.25)
@pytest.mark.requires("test_max_epochs", "test_epochs_run", "test_best_epoch", "test_best_weights")
@pytest.mark.requires("test_patience", "test_in_a_row", "test_lowest_so_far")
def test_ends_of_a_run(student):
    """A best epoch that is the first or the last, and a patience of 1"""
    for name, when, losses, patience, best_epoch, epochs_run in [
        ("at-max-epochs", "the last epoch is the best", [3, 4, 2], 2, 2, 3),
        ("at-max-epochs", "max_epochs comes just before patience runs out", [3, 2, 4], 2, 1, 3),
        ("at-max-epochs", "patience runs out in the last epoch", [3, 2, 4, 5], 2, 1, 4),
        ("when-epoch-0-is-best", "epoch 0 is the best", [3, 4, 5, 1], 2, 0, 3),
        ("when-max-epochs-is-1", "max_epochs is 1", [3], 2, 0, 1),
        ("when-patience-is-1", "patience is 1", [3, 2, 1, 4, 0.5], 1, 2, 4),
    ]:
        with blame(fails_when(name, when)):
            expect_right(train(student, losses, patience), best_epoch, epochs_run)


@pytest.mark.points(0.25)
@pytest.mark.requires("test_best_weights")
def test_any_weights(student, rng):
    """Weights of any shape and size"""
    usual = train(student, [3, 2, 4], 9)
    kept = np.copy(usual.best_weights)
    train(student, [3, 2, 4], 9, step=2 * STEP)
    if not close(usual.best_weights, kept):
        fail("A later call overwrote best_weights.", common.STATE_KEPT)
    for name, when, shape, scale in [
        ("on-other-shapes", "weights has more than one axis", (2, 3), 1),
        ("on-other-shapes", "an axis of weights has length 1", (2, 1, 3), 1),
        ("on-other-shapes", "weights has one entry", (1,), 1),
        ("at-extreme-values", "the weights are huge", (3,), 1e50),
        ("at-extreme-values", "the weights are tiny", (3,), 1e-20),
    ]:
        with blame(fails_when(name, when)):
            run = train(student, [3, 2, 4], 9, step=scale * rng.uniform(0.5, 2, shape))
            # Tiny weights are within the tolerance of each other, and then count as those of best_epoch.
            if run.calls != usual.calls or run.epoch_of_best_weights not in (1, usual.best_epoch):
                found = in_words("epoch_of_best_weights", run.epoch_of_best_weights)
                fail(f"With weights of shape {shape} and size {scale:g}, {found}. Epoch 1 is the best of 3.")


@pytest.mark.points(0.25)
@pytest.mark.requires("test_loop")
def test_signature(student, rng):
    """Arguments by name, and the default patience of 10"""
    by_default, explicit = (Model(dip(rng, 0, bad_epochs=13)) for _ in range(2))
    for model, patience in (by_default, {}), (explicit, {"patience": 10}):
        callbacks = {"train_epoch": model.train_epoch, "val_loss": model.val_loss}
        student.train_with_early_stopping(weights=STEP.copy(), **callbacks, max_epochs=14, **patience)
    if by_default.calls != explicit.calls:
        fail("Leaving out patience is not the same as patience=10.", common.DEFAULT_CHANGED)
