"""The mistakes that the checks of ridge_selection can name."""

from gradelab import Mistake

POWERS = Mistake("wrong-powers", "Check each column's power and sign, starting with the first and the last.")
OVERFLOW = Mistake("integer-overflow", "A power of an integer can pass 2**63. Convert before you raise it.")

LEAK = Mistake(
    "validation-leaks", "Nothing may be learned from the validation rows, not even a mean or a std."
)
VALIDATION_SCALE = Mistake(
    "validation-scaled-differently",
    "Z_train is right. The validation rows need the very same shift and scale.",
)
SAMPLE_STD = Mistake("sample-std", "Check what your standard deviation divides by.")
NOT_STD = Mistake("not-divided-by-std", "Each training column should end with a standard deviation of 1.")
NOT_CENTRED = Mistake("not-centred", "Each training column should end with a mean of 0.")
AXIS = Mistake("not-by-column", "Each column has a mean and a std of its own. Check the axis.")
CONSTANT = Mistake(
    "constant-column", "Reread what happens to a column that is constant in the training rows."
)

EQUATION = Mistake("equation-wrong", "w is off even for lam = 0. Check the centring and the n on each side.")

NO_ROOT = Mistake("root-missing", "The error should have the units of y.")
NOT_RMSE = Mistake("not-rmse", "Check the order of square, mean and root, and what you divide by.")

UNSCALED = Mistake("not-standardized", "Changing a feature's units should not change the validation error.")
SEEN_ROWS = Mistake(
    "scored-on-training-rows", "Fit to the rows outside the fold, and score on the fold alone."
)
PREDICTION = Mistake("prediction-wrong", "Predict with w and b, from features on the scale that the fit saw.")
FOLDS = Mistake("wrong-folds", "Print each fold's rows. They are consecutive, and each row is held out once.")
UNEVEN = Mistake("uneven-folds", "Equal folds work. When k does not divide n, check their sizes and weights.")
AVERAGING = Mistake("folds-combined-wrongly", "Take each fold's RMSE first, then the plain mean of all k.")
LAM_ORDER = Mistake(
    "lams-mixed-up", "One lam works. Each entry of lams gets its own error, in the given order."
)

NOT_THE_LAM = Mistake("not-the-lam", "Return the value of lam, not its position or its error.")
NOT_LOWEST = Mistake("not-the-lowest", "Look for the lowest of all the errors, wherever it is.")
TIE = Mistake(
    "tie-broken-wrongly", "Only exactly equal errors tie, and the size of lam decides, not its place."
)
