"""The mistakes that the checks of l2_regularization can name. validation_tracking shares them."""

from gradelab import Mistake

SUMMED = Mistake(
    "not-averaged-over-rows", "Repeating every row should change nothing. What do you divide by?"
)
DATA_FACTOR = Mistake(
    "data-term-factor", "The data loss has a 1/2 in it. What becomes of that when you differentiate a square?"
)
NOT_SQUARED = Mistake("error-not-squared", "Square each row's residual, then average, and take no root.")
BIAS_IGNORED = Mistake("bias-ignored", "Each prediction includes b, added once.")
UPHILL = Mistake("uphill", "The gradient points to where the loss rises, and a step goes the other way.")
HALF_MISSING = Mistake(
    "penalty-half-missing", "Compare the constant in front of your penalty with the formula."
)
PENALTY_FORM = Mistake("penalty-form", "The penalty squares each weight and then adds them up.")
PENALTY_FACTOR = Mistake(
    "penalty-gradient-factor",
    "The penalty has a 1/2 in it. What becomes of that when you differentiate a square?",
)
PENALTY_AVERAGED = Mistake("penalty-divided-by-n", "Only the data term is averaged over the rows.")
PENALTY_SIGN = Mistake("penalty-sign", "Large weights must cost more, so that each step pulls them toward 0.")
PENALTY_MISSING = Mistake(
    "penalty-missing", "lam has no effect. The penalty belongs in the loss and in its gradient."
)
PENALTY = Mistake("penalty-wrong", "All is well with lam = 0, so the fault is in the penalty's term.")
DATA_TERM = Mistake("data-term-wrong", "The result is wrong even with lam = 0, so start with the data term.")
BIAS_PENALIZED = Mistake("bias-penalized", "Only the weights are penalized.")
STEP_COUNT = Mistake("step-count-wrong", "Take one step in every epoch, and return what the last one gives.")
TWO_GRADIENTS = Mistake("two-gradients", "Step w and b from one gradient, computed before either moves.")
LATER_STEPS = Mistake(
    "later-steps-wrong", "The first step is right. Each later one takes a new gradient, and the same lr."
)
BIAS_STEP = Mistake("bias-step-wrong", "b takes a step in every epoch too, by the same rule as w.")
RESCALED = Mistake(
    "features-rescaled", "Train on the features as they are, without centring or scaling them."
)
START = Mistake("start-not-zero", "Training starts with every weight, and the bias, at 0.")
DECAY = Mistake(
    "decay-applied-apart", "The penalty acts through the gradient: once a step, and scaled by lr."
)
INTEGERS = Mistake(
    "fails-on-integers", "Floats work and integers do not. An array made like X, y or w takes its dtype."
)
SHAPES = Mistake("fails-on-some-shapes", "Try one row, one feature, n equal to d, d above n, and many rows.")
SPECIAL_VALUES = Mistake(
    "fails-on-special-values",
    "Use the arguments as they are. Try lam = 0, a large lam, zeros and a constant feature.",
)
SIZES = Mistake(
    "fails-on-extreme-sizes", "Tiny or huge values go wrong. Look for clipping, an epsilon or float32."
)
CUT_SHORT = Mistake(
    "steps-skipped", "Take every step as it comes, however many, small or unhelpful they are."
)
