"""The mistakes that the checks of l1_vs_l2 can name."""

from gradelab import Mistake

NO_ABS = Mistake("abs-missing", "A negative weight costs as much as a positive one, and they never cancel.")
NO_HALF = Mistake("half-missing", "Compare the constant in front of your sum with the formula.")
EXTRA_HALF = Mistake("half-in-l1", "Only one of the two penalties has a 1/2.")
NOT_SQUARED = Mistake("norm-not-squared", "Doubling w should make the L2 penalty four times as large.")
SQUARED_SUM = Mistake("sum-squared", "Check which comes first, the square or the sum.")
AVERAGED = Mistake("penalty-averaged", "Appending a weight of 0 should not change a penalty.")
OTHER_PENALTY = Mistake("wrong-penalty", "L1 is about the sizes of the weights, and L2 about their squares.")
NO_PENALTY = Mistake("lam-ignored", "Your result does not depend on lam.")

HARD = Mistake("hard-threshold", "Entries that survive the threshold must shrink too.")
SIGN_LOST = Mistake("sign-lost", "A negative entry moves up toward 0, and stays negative if it survives.")
OVERSHOOT = Mistake(
    "overshoots-zero", "An entry smaller than t stops at 0. It neither crosses nor stays put."
)
CLIPPED = Mistake("clipped-not-shrunk", "You return the part of each entry that should be taken away.")

THRESHOLD = Mistake("threshold-without-lr", "The threshold is part of a step. Should it depend on its size?")
SUMMED = Mistake("summed-not-averaged", "Repeating every row should change nothing. What do you divide by?")
STRENGTH = Mistake(
    "penalty-strength-wrong", "You minimize the loss for another lam. Look for a stray or missing factor."
)
BIAS_PENALIZED = Mistake("bias-penalized", "Only the weights are penalized. Let b go where the data want it.")
NO_BIAS = Mistake("bias-not-fitted", "b has to be fitted along with w.")
BIAS = Mistake("bias-wrong", "w is right. With your b, is the mean residual 0 on uncentred features?")
RESCALED = Mistake("features-rescaled", "Fit X as it is. Rescaling a feature changes what its weight costs.")
SNAPPED = Mistake("small-weights-zeroed", "A weight can be small and still belong. Do not round it to 0.")
INEXACT = Mistake(
    "minimum-not-reached", "Close, but not within 1e-3. Look for an early exit, smaller steps or unused rows."
)
DEGENERATE = Mistake(
    "fails-on-degenerate-features",
    "Ordinary inputs work. Try a constant feature, a feature of zeros, and more features than rows.",
)
BOUNDARY = Mistake(
    "fails-near-threshold", "Ordinary inputs work. Try t = 0, and entries at or just beyond t."
)

NEAR_ZERO = Mistake(
    "near-zero-counted", "Sparsity counts entries that equal 0, however small the others are."
)
DENSITY = Mistake("nonzeros-counted", "Sparsity is high when most weights are 0.")
NOT_A_FRACTION = Mistake("not-a-fraction", "Sparsity lies between 0 and 1.")
MIXED_UP = Mistake("vectors-mixed-up", "Check which weight vector each key is computed from.")
EDGES = Mistake("edges-ignored", "Use the given edges themselves. They need not be evenly spaced.")
ON_EDGE = Mistake("edge-in-wrong-bin", "Check where a weight goes that lies exactly on an edge, such as 0.")
OUTSIDE = Mistake("outside-weights", "A weight beyond the edges is in no bin, but is one of the d entries.")
