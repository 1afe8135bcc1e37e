"""Other right answers to robust_ridge, and wrong ones with one fault each."""

from gradelab import Mistake, right, wrong
from graders.hidden.support import mistakes as m

right("a 0-d array", "float(signs.mean())", "np.array(signs.mean())")
right("comparisons", "np.sign(X @ w + b - y)", "1 * (X @ w + b > y) - (X @ w + b < y)")
right("norms", "np.sum(w**2)", "np.linalg.norm(w) ** 2")
right("in-place steps", "w, b = w - step * dw, b - step * db", "w -= step * dw; b -= step * db")


@right("a column of ones")
def train(X, y, lam, lr, epochs):
    A = np.c_[X, np.ones(len(X))]
    theta = np.zeros(A.shape[1])
    for step in lr / np.sqrt(np.arange(epochs) + 1):
        theta -= step * (lam * np.append(theta[:-1], 0) - np.sign(y - A @ theta) @ A / len(y))
    return theta[:-1], theta[-1]


# loss
SQUARED = Mistake("not-absolute-error", "The data term belongs to the squared error, not the absolute error.")
CANCEL = Mistake("errors-cancel", "Positive and negative residuals cancel. Each should count by its size.")
MEDIAN = Mistake("median-error", "The data term is the median of the errors, not their mean.")
wrong(SQUARED, "squares the errors", "np.abs(", "np.square(")
wrong(CANCEL, "no abs", "np.abs(", "(")
wrong(CANCEL, "abs of the mean", "np.abs(X @ w + b - y)", "abs(np.mean(X @ w + b - y))")
wrong(MEDIAN, "the median error", "errors.mean()", "np.median(errors)")
wrong(m.DATA_FACTOR, "halves the errors", "errors.mean()", "errors.mean() / 2")
wrong(m.SUMMED, "sums the errors", "errors.mean()", "errors.sum()")
wrong(m.BIAS_IGNORED, "no bias in the loss", "abs(X @ w + b", "abs(X @ w")
wrong(SQUARED, "half the squares", "np.abs(", "0.5 * np.square(")
wrong(m.NO_PENALTY, "the errors alone", "lam / 2", "0")
wrong(m.PENALTY_AVERAGED, "a mean square", "np.sum(w**2)", "np.mean(w**2)")
wrong(m.NOT_SUM_OF_SQUARES, "the sum squared", "np.sum(w**2)", "np.sum(w) ** 2")
wrong(m.NO_HALF, "no half", "lam / 2", "lam")
wrong(m.PENALTY_OVER_N, "loss with lam / n", "lam / 2", "lam / 2 / len(y)")
wrong(m.NOT_SUM_OF_SQUARES, "an L1 penalty", "w**2", "abs(w)")
wrong(m.NOT_SUM_OF_SQUARES, "the norm", "np.sum(w**2)", "np.linalg.norm(w)")
wrong(m.BIAS_PENALIZED, "b in the penalty", "np.sum(w**2)", "(w @ w + b**2)")
wrong(None, "caps outliers", "errors.mean()", "errors.clip(0, 1e6).mean()")
wrong(None, "drops repeated rows", "errors.mean()", "np.unique(errors).mean()")

# subgradient
NO_MINUS = Mistake("negative-slope-missing", "A row with a negative residual gets the slope 0, not -1.")
SIGN_OF_MEAN = Mistake("sign-of-the-mean", "db is one sign for all rows, not the mean of each row's sign.")
SIZES = Mistake("size-for-slope", "Each row's slope is the size of its residual. It should be the sign.")
SIGN_OF_SUM = Mistake("sign-of-the-mean", "The sign is taken after summing over the rows, not for each row.")
CORNER = Mistake("corner-has-a-slope", "A residual of exactly 0 gets a slope of 1 or -1. It should get 0.")
DEAD_ZONE = Mistake("tiny-residual-ignored", "A tiny residual gets the slope 0. Only an exact 0 should.")
UNCOUNTED = Mistake("exact-rows-uncounted", "Rows whose residual is 0 are left out of the mean.")
wrong(SQUARED, "the slope of squared error", "np.sign(", "(")
wrong(m.RESIDUAL_SIGN, "y minus prediction", "sign(X @ w + b - y)", "sign(y - X @ w - b)")
wrong(m.BIAS_IGNORED, "no bias in the slopes", "sign(X @ w + b", "sign(X @ w")
wrong(m.SUMMED, "sums db", "signs.mean()", "signs.sum()")
wrong(m.SUMMED, "sums dw", " / len(y)", "")
wrong(m.SUMMED, "sums both", "np.sign(", "len(y) * np.sign(")
wrong(m.LAST_ROW, "db assigned", "signs.mean()", "signs[-1] / len(X)")
wrong(m.DIVISOR, "divides by d", "len(y)", "len(w)")
wrong(SIZES, "abs for sign", "np.sign(", "np.abs(")
wrong(SIGN_OF_SUM, "the sign of dw", "X.T @ signs / len(y)", "np.sign(X.T @ (X @ w + b - y))")
wrong(SQUARED, "db from the residuals", "signs.mean()", "np.mean(X @ w + b - y)")
wrong(m.NO_LAM, "no lam", "lam * w", "w")
wrong(m.PENALTY_SIGN, "minus", "+ lam * w", "- lam * w")
wrong(NO_MINUS, "slopes of 0 and 1", "np.sign(X @ w + b - y)", "1.0 * (X @ w + b > y)")
wrong(SIGN_OF_MEAN, "the sign of the mean", "signs.mean()", "np.sign(np.mean(X @ w + b - y))")
SIGN_OF_W = Mistake("sign-of-predictions", "The sign is taken of the predictions, not of the residuals.")
wrong(SIGN_OF_W, "no y", "sign(X @ w + b - y)", "sign(X @ w + b)")
wrong(m.NO_FEATURES, "no X", "X.T @ signs", "signs.sum()")
wrong(m.MEANS_FIRST, "means multiplied", "X.T @ signs", "X.mean(axis=0) * signs.sum()")
wrong(m.DATA_FACTOR, "half the slope", "np.sign(", "0.5 * np.sign(")
wrong(m.PENALTY_TIMES_N, "a pull for each row", "lam * w", "lam * w * len(y)")
wrong(m.LAST_ROW, "dw assigned", "X.T @ signs", "X[-1] * signs[-1]")
wrong(m.DOUBLED, "twice the penalty", "lam * w", "2 * lam * w")
wrong(m.HALVED, "half the penalty", "lam * w", "lam / 2 * w")
wrong(m.NO_PENALTY, "no penalty", " + lam * w", "")
wrong(m.PENALTY_OVER_N, "lam / n", "lam * w", "lam * w / len(y)")
wrong(m.PULL_FORM, "the L1 slope", "lam * w", "lam * np.sign(w)")
wrong(m.BIAS_PENALIZED, "b decays", "signs.mean()", "signs.mean() + lam * b")
wrong(CORNER, "a slope of 1 at 0", "np.sign(X @ w + b - y)", "np.where(X @ w + b >= y, 1, -1)")
wrong(CORNER, "a slope of -1 at 0", "np.sign(X @ w + b - y)", "np.where(X @ w + b > y, 1, -1)")
wrong(DEAD_ZONE, "a dead zone", "sign(X @ w + b - y)", "sign(np.round(X @ w + b - y, 9))")
wrong(UNCOUNTED, "skips exact rows", "len(y)", "max(np.count_nonzero(signs), 1)")

# train
CONSTANT_STEP = Mistake("step-does-not-shrink", "Every step of w or of b has the size lr.")
NO_ROOT = Mistake("step-without-root", "The step size is lr / (t + 1), without the square root.")
SHIFTED_STEP = Mistake("step-size-shifted", "The step sizes are those of other epochs. t counts from 0.")
COMPOUNDED = Mistake("step-size-compounds", "Each step size is worked out from the last one, not from lr.")
GROWS = Mistake("step-grows", "The step size is multiplied by sqrt(t + 1). It should be divided by it.")
BY_TOTAL = Mistake("step-does-not-shrink", "The step size follows `epochs`, not the current epoch t.")
OUTSIDE = Mistake("step-size-shifted", "The 1 is added after the root is taken, not before.")
NOT_LAST = Mistake("not-the-last-step", "These are the best w and b of the run, not the last ones.")
wrong(CONSTANT_STEP, "constant steps", "lr / np.sqrt(epoch + 1)", "lr")
wrong(CONSTANT_STEP, "constant steps for b", "step * db", "lr * db")
wrong(NO_ROOT, "no root", "np.sqrt(epoch + 1)", "(epoch + 1)")
wrong(SHIFTED_STEP, "counts from 1", "epoch + 1", "epoch + 2")
wrong(SHIFTED_STEP, "one epoch late", "epoch + 1", "max(epoch, 1)")
wrong(COMPOUNDED, "compounds the decay", "step = lr /", "step = lr = lr /")
wrong(m.TOO_MANY_STEPS, "a step too many", "range(epochs)", "range(epochs + 1)")
wrong(m.TOO_FEW_STEPS, "a step too few", "range(epochs)", "range(epochs - 1)")
wrong(m.ONE_STEP, "returns in the loop", "range(epochs)", "range(1)")
wrong(GROWS, "times the root", "lr / np.sqrt", "lr * np.sqrt")
wrong(BY_TOTAL, "the root of epochs", "epoch + 1", "epochs")
wrong(BY_TOTAL, "the root of epochs + 1", "epoch + 1", "epochs + 1")
wrong(OUTSIDE, "1 outside the root", "np.sqrt(epoch + 1)", "(np.sqrt(epoch) + 1)")
wrong(m.UPHILL, "climbs", "step = lr", "step = -lr")
wrong(m.TWO_GRADIENTS, "moves w first", "step * db", "step * subgradient(X, y, w - step * dw, b, lam)[1]")
wrong(m.STALE, "keeps the first slopes", "= subgradient(X, y, w, b,", "= subgradient(X, y, 0 * w, 0,")
wrong(m.BIAS_STILL, "b stays 0", "b - step * db", "b")
AVERAGED = Mistake("not-the-last-step", "These are the averages of w and b over the run, not the last ones.")
wrong(m.START, "from ones", "np.zeros(", "np.ones(")
wrong(m.REPLACED, "assigns the step", "w - step * dw, b - step * db", "-step * dw, -step * db")
wrong(m.START, "starts at the median", "), 0.0", "), np.median(y)")
wrong("fails-on-zeros", "stops at db = 0", "        w, b = w", "        if not db: break\n        w, b = w")
wrong(m.CUT_SHORT, "at a rise", "w, b = w -", "if rises(X, y, w, b, lam, step): break\n        w, b = w -")
wrong(
    m.CUT_SHORT,
    "after a rise",
    "step * db",
    "step * db\n        if rises(X, y, w + step * dw, b + step * db, lam, step): break",
)
wrong("fails-when-epochs-is-above-1000", "caps the epochs", "range(epochs)", "range(min(epochs, 1000))")


def rises(X, y, w, b, lam, step):
    dw, db = subgradient(X, y, w, b, lam)
    return loss(X, y, w - step * dw, b - step * db, lam) > loss(X, y, w, b, lam)


@wrong(NOT_LAST, "keeps the best step")
class _:
    last_step = train

    def train(X, y, lam, lr, epochs):
        steps = [last_step(X, y, lam, lr, count + 1) for count in range(min(epochs, 50))]
        return min(steps, key=lambda step: loss(X, y, *step, lam))


@wrong(AVERAGED, "averages the steps")
class _:
    last_step = train

    def train(X, y, lam, lr, epochs):
        steps = [last_step(X, y, lam, lr, count + 1) for count in range(min(epochs, 50))]
        return np.mean([w for w, _ in steps], axis=0), np.mean([b for _, b in steps])
