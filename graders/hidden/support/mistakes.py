"""Mistakes that recur across the exercises, so that each has one name and one hint in the course.

A hint is shown when an answer gives the same results as a wrong variant. So it says what those results
amount to, in words that are true however the answer is written.
"""

from gradelab import Mistake

SUMMED = Mistake("summed-not-averaged", "The rows are added up where they should be averaged.")
LAST_ROW = Mistake("only-last-row-counts", "Only the last row counts, as when a loop has = in place of +=.")
DIVISOR = Mistake("wrong-divisor", "A sum over the rows is divided by something other than their number.")
DATA_FACTOR = Mistake("data-term-factor", "The data term is twice or half what it should be.")
NOT_SQUARED = Mistake("error-not-squared", "The data loss is not the mean of each row's squared residual.")
BIAS_IGNORED = Mistake("bias-ignored", "The predictions leave out the bias.")
BIAS_SIGN = Mistake("bias-subtracted", "The predictions subtract the bias instead of adding it.")
BROADCAST = Mistake("rows-broadcast", "Every prediction meets every target, as when (n, 1) meets (n,).")
RESIDUAL_SIGN = Mistake("residual-sign", "The data term has the wrong sign, as if from y minus prediction.")
NO_TARGETS = Mistake(
    "targets-left-out", "The predictions are used where the residuals belong: y is left out."
)
MEANS_FIRST = Mistake(
    "averaged-too-early", "X and the residuals are each averaged before they are multiplied."
)
NO_FEATURES = Mistake(
    "features-left-out", "dw leaves out X: each row's slope should be multiplied by that row."
)
RESCALED = Mistake("features-rescaled", "The features are centred or scaled. Fit them as they are given.")

NO_HALF = Mistake("half-missing", "The L2 penalty is twice what it should be. The formula has a 1/2.")
HALVED = Mistake("penalty-halved", "The penalty has half the strength that it should have.")
DOUBLED = Mistake("penalty-doubled", "The penalty pulls twice as hard as it should.")
NOT_SUM_OF_SQUARES = Mistake("penalty-form", "The L2 penalty is not built on the sum of the squared weights.")
PULL_FORM = Mistake("penalty-form", "The L2 penalty's pull on a weight is not in proportion to that weight.")
PENALTY_AVERAGED = Mistake("penalty-averaged", "The penalty is a mean over the weights, not a sum.")
PENALTY_OVER_N = Mistake(
    "penalty-divided-by-n", "Beside the data term the penalty is n times too weak, as if lam were lam / n."
)
PENALTY_TIMES_N = Mistake("penalty-for-each-row", "The penalty counts once for each row, not once in all.")
PENALTY_SIGN = Mistake("penalty-sign", "The penalty has the wrong sign, so it rewards large weights.")
NO_PENALTY = Mistake("penalty-missing", "The penalty is missing: the result is the one for lam = 0.")
NO_LAM = Mistake("lam-missing", "The penalty is not multiplied by lam.")
FIRST_SPARED = Mistake("first-weight-spared", "w[0] goes unpenalized. It is a weight like the others.")
BIAS_PENALIZED = Mistake("bias-penalized", "A bias is penalized. Only the weights should be.")
NO_ABS = Mistake("abs-missing", "Negative weights cancel positive ones. Each should count by its size.")

START = Mistake("start-not-zero", "Training does not start with every weight, and the bias, at 0.")
REPLACED = Mistake("step-replaces-weights", "w and b are set to the step. It should be subtracted from them.")
UPHILL = Mistake("uphill", "The steps go along the gradient, which is uphill.")
BIAS_STILL = Mistake("bias-not-fitted", "b never moves from 0. It has to be fitted along with w.")
MEAN_OF_Y = Mistake("bias-is-mean-of-y", "b is the mean of y, which is right only for centred features.")
BIAS_STEP = Mistake("bias-step-wrong", "b does not take the same size of step as w.")
TWO_GRADIENTS = Mistake("two-gradients", "One of w and b moves before the other's gradient is taken.")
STALE = Mistake("stale-gradient", "Every step uses the gradient at the starting point.")
ONE_STEP = Mistake(
    "one-step-only", "Only one step counts, as when w and b are returned or set to zeros inside the loop."
)
PILED_UP = Mistake(
    "gradients-pile-up", "Each step uses the sum of all gradients so far, not the latest alone."
)
ROW_BY_ROW = Mistake(
    "step-for-each-row", "There is a step for each row. Take one step an epoch, on all rows."
)
NO_STEP_SIZE = Mistake("step-without-lr", "The steps are not multiplied by lr.")
TOO_FEW_STEPS = Mistake("step-count-wrong", "The result is that of one step fewer than `epochs`.")
TOO_MANY_STEPS = Mistake("step-count-wrong", "The result is that of one step more than `epochs`.")
CUT_SHORT = Mistake("steps-skipped", "The run ends before it has taken all its steps.")
NO_RATE = Mistake("decay-without-lr", "The penalty's pull on the weights is not multiplied by lr.")
DECAY = Mistake("decay-applied-apart", "The weights shrink apart from the gradient step, not as part of it.")

THRESHOLD = Mistake("threshold-without-lr", "The threshold is not scaled by the step size lr.")
ONCE = Mistake("thresholded-once", "w is thresholded once, after the last epoch, and not in every epoch.")
TWICE = Mistake("penalty-applied-twice", "L1 acts twice: in the gradient step, and in the threshold.")
ORDER = Mistake("steps-out-of-order", "The threshold comes before the gradient step. It should come after.")
FIRST_ZERO = Mistake("truncated", "Once the first entry becomes 0, the others lose their fractions too.")
HARD = Mistake("hard-threshold", "Entries that survive the threshold keep their size. They must shrink.")
SIGN_LOST = Mistake("sign-lost", "Negative entries that survive the threshold do not stay negative.")
OVERSHOOT = Mistake("overshoots-zero", "Small entries are moved across 0. They should stop there.")
