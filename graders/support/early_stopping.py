"""Runs the student's train_with_early_stopping on a model whose validation losses follow a script."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from gradelab import Mistake, Scripted, as_scalar, as_tuple, call_source, close, common, fail, source_of

NOT_THE_WEIGHTS = Mistake(
    "wrong-weights-passed", "Go on with the weights as train_epoch left them, whether or not they improved."
)
STEP = np.array([1.2345678, -0.7654321, 1.8273645])
HIGHEST = 1e308  # The loss of the untrained weights, as a rule.


class Model(Scripted):
    """The weights start at `step` and each epoch adds `step` again, so their size tells their epoch."""

    def __init__(self, losses, step=STEP, untrained_loss=HIGHEST, lag=0):
        self.losses, self.step, self.untrained_loss, self.lag = losses, step, untrained_loss, lag
        self.calls, self.validated, self.complaint = 0, [], ""

    def epoch_of(self, weights):
        if not isinstance(weights, np.ndarray) or weights.size != self.step.size:
            self.complaint = f"train_epoch or val_loss was given {weights!r:.60} in place of the weights."
            raise ValueError(self.complaint)
        return round(weights.item(0) / self.step.item(0)) - 2

    def train_epoch(self, weights):
        if self.epoch_of(weights) != self.calls - 1:
            self.complaint = f"Epoch {self.calls} did not start from the latest weights."
            raise ValueError(self.complaint)
        if self.calls > len(self.losses) + 200:
            raise RuntimeError("Training went on long after max_epochs.")
        self.calls += 1
        weights += self.step.reshape(weights.shape)

    def val_loss(self, weights):
        epoch = self.epoch_of(weights)
        if epoch == self.calls - 1:
            self.validated.append(epoch + self.lag)
        epoch += self.lag
        return self.losses[epoch] if 0 <= epoch < len(self.losses) else self.untrained_loss


class Run(NamedTuple):
    """What came of one call."""

    losses: list
    patience: int
    repeat: Callable  # Makes the call that a failure shows, for `debug --trace`.
    calls: int  # To train_epoch.
    validated: list  # The epochs whose weights val_loss saw.
    validates_first: bool
    best_weights: object
    epoch_of_best_weights: int | None  # None if the weights never had these values.
    best_epoch: float | None
    epochs_run: float | None

    def outcome(self):
        names = "calls", "best_epoch", "epochs_run", "epoch_of_best_weights"
        return {name: getattr(self, name) for name in names}

    def fail(self, message, mistake=None):
        fail(
            f"{message}\nThe call:\n    {call_text(self.losses, self.patience)}", mistake, repeat=self.repeat
        )


def train(student, losses, patience, step=STEP, untrained_loss=HIGHEST, lag=0):
    """Call the student's function, with max_epochs as the number of `losses`."""
    losses = [float(loss) for loss in losses]
    model = Model(losses, step.copy(), untrained_loss, lag)

    def repeat():
        callbacks = (lambda w: w.fill(w[0] + 1)), (lambda w: losses[int(w[0])])
        student.train_with_early_stopping(np.array([-1.0]), *callbacks, len(losses), patience)

    try:
        result = student.train_with_early_stopping(
            step.copy(), model.train_epoch, model.val_loss, len(losses), patience
        )
    except Exception as error:
        if model.complaint:
            fail(
                f"{model.complaint}\nThe call:\n    {call_text(losses, patience)}",
                NOT_THE_WEIGHTS,
                repeat=repeat,
            )
        if untrained_loss == HIGHEST:  # Otherwise the call that is shown would not raise.
            error.failed_call, error.repeat = call_text(losses, patience), repeat
        raise
    # An answer that validates before it trains pays for that in one check. In the others it gets each
    # loss an epoch early, so that the rest of its logic can be judged.
    if not lag and model.calls and set(model.validated) == set(range(-1, model.calls - 1)):
        return train(student, losses, patience, step, untrained_loss, lag=1)

    if result is None:
        ending = "reaches max_epochs" if model.calls >= len(losses) else "stops early"
        fail(f"A run that {ending} returns None:\n    {call_text(losses, patience)}", common.RETURNS_NONE)
    weights, *counts = as_tuple(result, 3, "result")
    if isinstance(weights, int | np.integer) and any(map(np.ndim, counts)):
        fail(f"The result is {source_of(result, 4)}.", common.SWAPPED_RESULTS)
    best_epoch, epochs_run = (
        None if count is None else as_scalar(count, name)
        for count, name in zip(counts, ["best_epoch", "epochs_run"], strict=True)
    )
    epochs = [best_epoch or 0, *range(len(losses) + 1), -1]
    epoch = next((each for each in epochs if close(weights, (each + 2) * step)), None)
    seen = model.calls, model.validated, lag == 1
    return Run(losses, patience, repeat, *seen, weights, epoch, best_epoch, epochs_run)


def call_text(losses, patience):
    """A call with the same losses, on simpler weights, that a student can paste."""
    arguments = [
        "weights=np.array([-1.0])",
        "train_epoch=lambda w: w.fill(w[0] + 1)",
        f"val_loss=lambda w: {source_of(losses)}[int(w[0])]",
        f"max_epochs={len(losses)}",
        f"patience={patience}",
    ]
    return call_source("train_with_early_stopping", arguments)


def in_words(name, value):
    """One entry of `Run.outcome`, as a student would say it."""
    if name == "calls":
        return f"train_epoch was called {value} times"
    if name != "epoch_of_best_weights":
        return f"{name} is {source_of(value).removesuffix('.0')}"
    if value is None:
        return "best_weights are not the weights from after any epoch"
    return "best_weights are those from " + (f"after epoch {value:g}" if value >= 0 else "before training")


def expect_right(run, best_epoch, epochs_run, mistake=None):
    """Every part of the outcome is right."""
    due = {"calls": epochs_run, "best_epoch": best_epoch, "epochs_run": epochs_run}
    due["epoch_of_best_weights"] = best_epoch
    if wrong := [in_words(name, value) for name, value in run.outcome().items() if value != due[name]]:
        right = f"Epoch {best_epoch} is the best, and the run should end after {epochs_run} epochs"
        run.fail(f"{right}, but {', and '.join(wrong)}.", mistake)
