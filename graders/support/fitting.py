"""Mistakes that can be made in fitting any model, so that each has one name and one hint in the course."""

from gradelab import Mistake

SUMMED = Mistake("summed-not-averaged", "Repeating every row should change nothing. What do you divide by?")
BIAS_IGNORED = Mistake("bias-ignored", "Each prediction includes b, added once.")
RESCALED = Mistake("features-rescaled", "Fit the features as they are. Scaling them is the caller's job.")
DATA_TERM = Mistake("data-term-wrong", "The result is wrong even with lam = 0, so start with the data term.")

PENALTY = Mistake("penalty-wrong", "All is well with lam = 0. Check the penalty's form, sign and constant.")
NO_HALF = Mistake("half-missing", "Compare the constant in front of your penalty with the formula.")
NO_ABS = Mistake("abs-missing", "A negative weight costs as much as a positive one, and they never cancel.")
NO_PENALTY = Mistake("penalty-missing", "lam has no effect on this result. Where should the penalty enter?")
BIAS_PENALIZED = Mistake("bias-penalized", "Only the weights are penalized.")

NO_BIAS = Mistake("bias-not-fitted", "b has to be fitted along with w, since features may be uncentred.")
BIAS = Mistake("bias-wrong", "w is right. With your b, is the mean residual 0 on uncentred features?")

START = Mistake("start-not-zero", "Training starts with every weight, and the bias, at 0.")
UPHILL = Mistake("uphill", "Slopes point uphill and steps go down. Check the order of each subtraction.")
BIAS_STEP = Mistake("bias-step-wrong", "b takes a step in every epoch too, by the same rule as w.")
TWO_GRADIENTS = Mistake("two-gradients", "Step w and b from one gradient, computed before either moves.")
STEP_COUNT = Mistake("step-count-wrong", "Take one step in every epoch, and return what the last one gives.")
CUT_SHORT = Mistake(
    "steps-skipped", "Take every step as it comes, however many, small or unhelpful they are."
)

THRESHOLD = Mistake("threshold-without-lr", "The threshold is part of a step. Should it depend on its size?")
HARD = Mistake("hard-threshold", "Weights that survive the threshold must shrink too.")
SIGN_LOST = Mistake("sign-lost", "A negative weight moves up toward 0, and stays negative if it survives.")
NO_ZEROS = Mistake(
    "no-exact-zeros",
    "Removed weights are near 0, not at it. Subgradient steps hop across 0: make each weight stop there.",
)
