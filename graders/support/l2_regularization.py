"""The mistakes that the checks of l2_regularization can name. validation_tracking shares them."""

from gradelab import Mistake

DATA_FACTOR = Mistake(
    "data-term-factor", "The data loss has a 1/2 in it. What becomes of that when you differentiate a square?"
)
NOT_SQUARED = Mistake("error-not-squared", "Square each row's residual, then average, and take no root.")
PENALTY_FORM = Mistake("penalty-form", "The penalty squares each weight and then adds them up.")
PENALTY_FACTOR = Mistake(
    "penalty-gradient-factor",
    "The penalty has a 1/2 in it. What becomes of that when you differentiate a square?",
)
PENALTY_AVERAGED = Mistake("penalty-divided-by-n", "Only the data term is averaged over the rows.")
PENALTY_SIGN = Mistake("penalty-sign", "Large weights must cost more, so that each step pulls them toward 0.")
LATER_STEPS = Mistake(
    "later-steps-wrong", "The first step is right. Each later one takes a new gradient, and the same lr."
)
DECAY = Mistake(
    "decay-applied-apart", "The penalty acts through the gradient: once a step, and scaled by lr."
)
