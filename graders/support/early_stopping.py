"""Training runs whose validation losses follow a script, and the mistakes that they can show."""

import numpy as np

from gradelab import Mistake, as_tuple, fail
from graders.support.data import nonzero

NOT_THE_WEIGHTS = Mistake(
    "wrong-weights-passed",
    "train_epoch works in place and returns nothing. Give both functions the array as it last left it.",
)
EPOCH_LIMIT = Mistake("max-epochs-wrong", "A run that is not stopped early trains exactly max_epochs times.")
EPOCH_COUNT = Mistake("epochs-run-wrong", "epochs_run counts the calls to train_epoch, however the run ends.")
VALIDATES_FIRST = Mistake(
    "validates-before-training", "An epoch trains and then validates. The untrained weights do not compete."
)
NOT_VALIDATED = Mistake("epoch-not-validated", "Validate the current weights after every epoch.")
STARTS_TOO_LOW = Mistake(
    "best-starts-too-low", "Epoch 0 must beat your starting value whatever its loss, so 0 is too low."
)
NEVER_IMPROVES = Mistake(
    "improvement-missed",
    "A falling loss must keep training going. Check your comparisons and what you count.",
)
FROM_ONE = Mistake("counted-from-one", "Epochs are numbered from 0.")
BEST_EPOCH = Mistake(
    "best-epoch-wrong", "Update the lowest loss and its epoch together, and only at a new low."
)
# Returning `weights` and saving it without a copy give the very same object, so one name covers both.
LAST_WEIGHTS = Mistake(
    "last-weights-or-no-copy",
    "These are the last epoch's weights. Return the best epoch's, and save them as a copy: "
    "training changes the array under every name and view that it has.",
)
OTHER_WEIGHTS = Mistake(
    "best-weights-wrong", "Save the weights, unaltered, right after each epoch that improves."
)
STOPS_EARLY = Mistake(
    "stops-one-early", "Count the bad epochs in a row at the moment you stop: one is missing."
)
STOPS_LATE = Mistake("stops-one-late", "Count the bad epochs in a row at the moment you stop: one is extra.")
PATIENCE_FIXED = Mistake("patience-fixed", "10 is only the default. Use the patience that you are given.")
NEVER_STOPS = Mistake("trains-to-the-end", "Leave the loop when patience runs out, and train no further.")
PATIENCE = Mistake("patience-wrong", "Wait for exactly `patience` bad epochs in a row, however few or many.")
NO_RESET = Mistake(
    "counter-not-reset", "Only bad epochs in a row count. What should an improvement do to the count?"
)
PREVIOUS = Mistake(
    "compared-with-previous", "An epoch must beat the lowest loss so far, and not just a recent one."
)


class Training:
    """Stands in for a model. Each epoch moves the weights one step, so they tell their own epoch."""

    def __init__(self, rng, losses, *, untrained=None, shape=(3,), scale=1.0):
        self.start, self.step = scale * nonzero(rng, shape), scale * nonzero(rng, shape)
        self.max_epochs = len(losses)
        self.worse = 2 * abs(losses[0]) + 1  # Before and after the script.
        self.losses = dict(enumerate(losses)) | {-1: self.worse if untrained is None else untrained}
        self.calls = 0
        self.validated = set()  # Pairs of the calls so far and the epoch of the weights.

    def weights_after(self, epoch):
        return self.start + (epoch + 1) * self.step

    def epoch_of(self, weights):
        if not isinstance(weights, np.ndarray) or weights.size != self.start.size:
            fail("train_epoch or val_loss was given something other than the weights.", NOT_THE_WEIGHTS)
        return float(np.rint((weights.item(0) - self.start.item(0)) / self.step.item(0))) - 1

    def train_epoch(self, weights):
        if self.epoch_of(weights) != self.calls - 1:
            fail(f"Epoch {self.calls} did not start from the latest weights.", NOT_THE_WEIGHTS)
        if self.calls > self.max_epochs + 200:
            fail(f"Training went on long after max_epochs={self.max_epochs}.", EPOCH_LIMIT)
        self.calls += 1
        weights += self.step.reshape(weights.shape)

    def val_loss(self, weights):
        epoch = self.epoch_of(weights)
        self.validated.add((self.calls, epoch))
        return float(self.losses.get(epoch, self.worse))

    def run(self, student, *patience):
        """Have the student's function train this model, and keep its three results."""
        self.calls, self.validated = 0, set()
        arguments = (self.start.copy(), self.train_epoch, self.val_loss, self.max_epochs, *patience)
        result = as_tuple(student.train_with_early_stopping(*arguments), 3, "The result")
        self.best_weights, self.best_epoch, self.epochs_run = result
        return self
