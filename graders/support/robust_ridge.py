"""The mistakes that the checks of robust_ridge can name."""

from gradelab import Mistake

NOT_ABSOLUTE = Mistake("not-absolute-error", "Each row's error is the size of its own residual, unsquared.")
SUMMED = Mistake("summed-not-averaged", "Repeating every row should change nothing. What do you divide by?")
BIAS_IGNORED = Mistake("bias-ignored", "The residuals depend on b too.")
PENALTY = Mistake("penalty-wrong", "The data term is right. Check the penalty's form, sign and constant.")
DATA_TERM = Mistake("data-term-wrong", "The penalty is right. Check the mean of the absolute residuals.")
ROW_SLOPES = Mistake("row-slopes-wrong", "dw and db are both off. Print each row's r, and its slope of |r|.")
WEIGHT_SLOPES = Mistake("weight-slopes-wrong", "db is right. How fast does each residual change with w[j]?")
BIAS_SLOPE = Mistake("bias-slope-wrong", "dw is right. How fast does each residual change with b?")
BIAS_PENALIZED = Mistake("bias-penalized", "Only the weights are penalized.")
UPHILL = Mistake("wrong-direction", "Slopes point uphill and steps go down. Check each subtraction's order.")
CORNER = Mistake("corner-mishandled", "A residual of exactly 0 has no slope. Any other has the full slope.")
STEP_SIZE = Mistake("step-size-wrong", "Work out the sizes of the first three steps, for w and for b.")
STEP_COUNT = Mistake("step-count-wrong", "Take one step in every epoch, and return what the last one gives.")
TWO_GRADIENTS = Mistake("two-gradients", "Step w and b from one subgradient, computed before either moves.")
STALE = Mistake("stale-gradient", "The subgradient changes as w and b move. Compute it in every epoch.")
NOT_LAST = Mistake("not-the-last-step", "Return w and b as the last step leaves them, better or not.")
STOPS_EARLY = Mistake("long-run-wrong", "Short runs work. Take every step at its stated size, however small.")
BIAS_STEP = Mistake("bias-not-trained", "b moves in every epoch, just as w does.")
START = Mistake("wrong-start", "A tiny step should leave w and b next to zero. Where do yours begin?")
