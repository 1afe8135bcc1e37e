"""The mistakes that the checks of robust_ridge can name."""

from gradelab import Mistake

NOT_ABSOLUTE = Mistake("not-absolute-error", "Each row's error is the size of its own residual, unsquared.")
ROW_SLOPES = Mistake("row-slopes-wrong", "dw and db are both off. Print each row's r, and its slope of |r|.")
WEIGHT_SLOPES = Mistake("weight-slopes-wrong", "db is right. How fast does each residual change with w[j]?")
BIAS_SLOPE = Mistake("bias-slope-wrong", "dw is right. How fast does each residual change with b?")
CORNER = Mistake("corner-mishandled", "A residual of exactly 0 has no slope. Any other has the full slope.")
STEP_SIZE = Mistake("step-size-wrong", "Work out the sizes of the first three steps, for w and for b.")
STALE = Mistake("stale-gradient", "The subgradient changes as w and b move. Compute it in every epoch.")
NOT_LAST = Mistake("not-the-last-step", "Return w and b as the last step leaves them, better or not.")
