"""The mistakes that the checks of regularized_mlp can name."""

from gradelab import Mistake

NO_SCALING = Mistake("no-scaling", "Dropout should leave a unit's expected value as it was.")
WRONG_SCALING = Mistake("wrong-scale", "Survivors are scaled by a factor that depends on p alone. Check it.")
MASK_IGNORED = Mistake("mask-ignored", "A unit that the mask drops adds nothing to the prediction, at any p.")
MASK_INVERTED = Mistake("mask-inverted", "In the mask, 1 means that the unit is kept.")
NO_RELU = Mistake("relu-missing", "A unit whose input is negative puts out 0.")
BIAS_IGNORED = Mistake("bias-ignored", "Each of the two layers adds its bias.")
NO_HALF = Mistake("half-missing", "The squared error has a 1/2 in front, which cancels in its gradient.")
BIAS_PENALIZED = Mistake(
    "bias-penalized", "Only the weights are penalized. Two of the four entries are biases."
)
PENALTY = Mistake(
    "penalty-wrong", "lam = 0 works. Check the penalty's constant, and that both layers have it."
)
BACKWARD_MASK = Mistake("mask-not-in-backward", "A dropped unit passes no gradient back.")
BACKWARD_SCALE = Mistake(
    "scaling-not-in-backward", "A factor in the forward pass is one in the backward pass too."
)
BACKWARD_RELU = Mistake("relu-not-in-backward", "A unit passes gradient back only if its input was positive.")
UNDROPPED = Mistake("hidden-before-dropout", "The gradient of w2 needs the very values that w2 multiplied.")
FIRST_LAYER = Mistake(
    "hidden-gradient-wrong",
    "The output layer is right. Go back from it through w2, dropout and relu in turn.",
)
CORNER = Mistake(
    "corner-mishandled", "relu has the slope 0 at an input of exactly 0, and 1 at any input above."
)
MASK_TYPE = Mistake(
    "mask-type", "The mask may hold bools, integers or floats. Arithmetic works on all three."
)
UNUSUAL_MASK = Mistake(
    "fails-on-unusual-masks", "A mask of all 0 or all 1 is a mask like any other, and p still sets the scale."
)

BY_ROW = Mistake("not-by-column", "Each column has a length of its own. Check the axis.")
ALL_SCALED = Mistake("short-columns-scaled", "A column that is short enough stays as it is.")
WRONG_COLUMNS = Mistake(
    "wrong-columns-scaled", "The scaling is right. Check which columns count as too long."
)
ENTRIES_CLIPPED = Mistake("entries-clipped", "Clipping single entries turns a column. Scale it as a whole.")
WRONG_LENGTH = Mistake(
    "wrong-length", "Measure a scaled column: its Euclidean length should equal the limit."
)
ZERO_COLUMN = Mistake("zero-column", "A column of zeros has the length 0. Do you divide by it?")

NO_NOISE = Mistake("no-noise", "The result equals X. Return the noisy array.")
SPREAD = Mistake("wrong-spread", "sigma is the standard deviation of the noise, not its variance or range.")
OFF_CENTRE = Mistake(
    "noise-not-centred", "The noise should be negative as often as positive. Check how you draw."
)
NOT_NORMAL = Mistake("noise-not-normal", "Draw from a normal distribution, and leave its tails alone.")
SHARED = Mistake("noise-not-independent", "Every entry needs a draw of its own, unaffected by the others.")
DEPENDS_ON_X = Mistake(
    "noise-depends-on-x", "Add the noise to X. Its size does not depend on the values in X."
)
ZERO_SIGMA = Mistake("fails-at-zero-sigma", "sigma = 0 is a value like any other, and means no noise.")
