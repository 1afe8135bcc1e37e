"""The mistakes that the checks of l1_vs_l2 can name."""

from gradelab import Mistake

EXTRA_HALF = Mistake("half-in-l1", "Only one of the two penalties has a 1/2.")
NOT_SQUARED = Mistake("norm-not-squared", "Doubling w should make the L2 penalty four times as large.")
SQUARED_SUM = Mistake("sum-squared", "Check which comes first, the square or the sum.")
AVERAGED = Mistake("penalty-averaged", "Appending a weight of 0 should not change a penalty.")
OTHER_PENALTY = Mistake("wrong-penalty", "L1 is about the sizes of the weights, and L2 about their squares.")

OVERSHOOT = Mistake(
    "overshoots-zero", "An entry smaller than t stops at 0. It neither crosses nor stays put."
)
CLIPPED = Mistake("clipped-not-shrunk", "You return the part of each entry that should be taken away.")

STRENGTH = Mistake(
    "penalty-strength-wrong", "You minimize the loss for another lam. Look for a stray or missing factor."
)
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
