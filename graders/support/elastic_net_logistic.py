"""The mistakes that the checks of elastic_net_logistic can name."""

from gradelab import Mistake

LABELS_SWAPPED = Mistake("labels-swapped", "A large positive logit should suit the label 1. Check each sign.")
ONE_CLASS = Mistake("label-0-ignored", "Rows with the label 0 count too. The labels are not -1 and 1.")
NO_SIGMOID = Mistake("not-a-probability", "Compare the label with a probability, not a logit or a class.")
UNSTABLE = Mistake(
    "unstable-for-large-logits",
    "Small logits work. The sigmoid rounds to 1 at 40 and exp overflows at 710. A clip or cutoff is no cure.",
)
RATIO_SWAPPED = Mistake("ratio-swapped", "Which penalty should be left at l1_ratio=1?")
RATIO_IGNORED = Mistake("ratio-ignored", "Each part of the penalty gets its own share of lam.")
L2_FACTOR = Mistake("l2-part-wrong", "Pure L1 works. Check the L2 part's form, sign and constant.")
L1_FACTOR = Mistake("l1-part-wrong", "Pure L2 works. Check the L1 part's form, sign and constant.")
ORDER = Mistake("steps-out-of-order", "Take one step on the loss and the L2 part together. Then threshold.")
ONE_LABEL = Mistake("fails-on-equal-labels", "Ordinary inputs work. Try labels that are all 0, or all 1.")
LABEL_TYPE = Mistake("label-type", "The labels may be floats, so they cannot serve as indices.")
PURE = Mistake("fails-on-pure-penalty", "Mixes work. Try l1_ratio = 0 and l1_ratio = 1.")
