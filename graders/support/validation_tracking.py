"""The mistakes that the checks of validation_tracking can name, besides those of l2_regularization."""

from gradelab import Mistake

BEFORE_UPDATE = Mistake(
    "recorded-before-update", "Measure both losses after the epoch's step, from new predictions."
)
PENALTY_INCLUDED = Mistake(
    "penalty-included", "The penalty steers training, but is no part of the recorded losses."
)
LEAK = Mistake("trained-on-validation", "The validation rows are only measured. They never enter a gradient.")
WRONG_ROWS = Mistake(
    "measured-on-wrong-rows", "Each loss is the mean over its own rows, and the two sets differ in size."
)
VALIDATION = Mistake(
    "validation-loss-wrong",
    "The training losses are right. Measure the same way on X_val and y_val, as given.",
)
LENGTH = Mistake("one-loss-per-epoch", "Record one pair of losses in each epoch, and none before the first.")
LOCAL_MINIMUM = Mistake(
    "first-local-minimum", "A loss can rise and then fall further. Look at all the epochs."
)
FROM_ONE = Mistake("counted-from-one", "Epochs are numbered from 0.")
HIGHEST = Mistake("highest-loss", "The best loss is the lowest.")
VALUE = Mistake("loss-instead-of-epoch", "Return where the lowest loss is, not what it is.")
LAST_TIE = Mistake("later-tie", "Of equal losses, the first one wins.")
ENDS = Mistake("misses-an-end", "The best epoch may be the first, the last or the only one.")
INEXACT = Mistake(
    "compared-inexactly", "Compare the losses as they are, with no margin, rounding or float32."
)
RANGE = Mistake(
    "loss-range-assumed", "Losses may have any sign and size. Check what your search starts from."
)
CONTAINER = Mistake("list-or-array-only", "val_losses may be a list or an array, of floats or of integers.")
