"""Other right answers to l2_regularization, and wrong ones with one fault each."""

from gradelab import Mistake, right, wrong
from graders.hidden.support import mistakes as m

right("a norm", "np.sum(w**2)", "np.linalg.norm(w) ** 2")
right("steps in place", "w, b = w - lr * dw, b - lr * db", "w -= lr * dw; b -= lr * db")
right("a list and a 0-d array", "return w, b", "return [w.tolist(), np.array(b)]")
right("weight decay", "w - lr * dw", "(1 - lr * lam) * w - lr * gradient(X, y, w, b, 0)[0]")


@right("a column of ones, and the Hessian worked out once")
def train(X, y, lam, lr, epochs):
    A = np.column_stack([X, np.ones(len(X))])
    hessian = A.T @ A / len(y) + np.diag([lam] * X.shape[1] + [0])
    theta, pull = np.zeros(A.shape[1]), A.T @ y / len(y)
    for _ in range(epochs):
        theta -= lr * (hessian @ theta - pull)
    return theta[:-1], theta[-1]


# loss
wrong(m.SUMMED, "loss summed", "np.mean(", "np.sum(")
wrong(m.DIVISOR, "over d", "** 2) / 2", "** 2) * len(y) / len(w) / 2")
wrong(m.DIVISOR, "over n - 1", "** 2) / 2", "** 2) * len(y) / (len(y) - 1) / 2")
wrong(m.DATA_FACTOR, "the full squared error", "** 2) / 2", "** 2)")
wrong(m.NOT_SQUARED, "the mean squared", "- y) ** 2) / 2", "- y)) ** 2 / 2")
wrong(m.NOT_SQUARED, "absolute errors", "(X @ w + b - y) ** 2", "abs(X @ w + b - y)")
wrong(m.NOT_SQUARED, "no square", "- y) ** 2)", "- y))")
wrong(m.BIAS_IGNORED, "loss without b", "(X @ w + b - y)", "(X @ w - y)")
wrong(m.BIAS_SIGN, "brackets missing", "(X @ w + b - y)", "(y - X @ w + b)")
wrong(m.BROADCAST, "a column minus a row", "(X @ w + b - y)", "(X @ w[:, None] + b - y)")
wrong(m.NO_HALF, "no half", "lam / 2", "lam")
wrong(m.HALVED, "halved twice", "lam / 2", "lam / 4")
wrong(m.NO_LAM, "no lam in the loss", "lam / 2", "1 / 2")
wrong(m.NO_PENALTY, "the data loss alone", "lam / 2", "0")
wrong(m.PENALTY_SIGN, "subtracted", "+ lam / 2", "- lam / 2")
wrong(m.PENALTY_OVER_N, "loss with lam / n", "lam / 2", "lam / 2 / len(y)")
wrong(m.PENALTY_TIMES_N, "a penalty for each row", "lam / 2", "lam / 2 * len(y)")
wrong(m.DIVISOR, "times n", "** 2) / 2", "** 2) / 2 * len(y) ** 2")
wrong(m.DIVISOR, "loss over n twice", "** 2) / 2", "** 2) / 2 / len(y)")
wrong(m.LAST_ROW, "loss assigned", "** 2) / 2", "** 2 * (np.arange(len(y)) == len(y) - 1)) / 2")
wrong(m.PENALTY_AVERAGED, "a mean", "np.sum(w**2)", "np.mean(w**2)")
wrong(m.NOT_SUM_OF_SQUARES, "the norm", "np.sum(w**2)", "np.linalg.norm(w)")
wrong(m.NOT_SUM_OF_SQUARES, "the sum squared", "np.sum(w**2)", "np.sum(w) ** 2")
wrong(m.NOT_SUM_OF_SQUARES, "sizes", "np.sum(w**2)", "np.sum(abs(w))")
wrong(m.FIRST_SPARED, "loss without w[0]", "w**2", "w[1:] ** 2")
wrong(m.NOT_SQUARED, "a root", "np.mean((X @ w + b - y) ** 2)", "np.sqrt(np.mean((X @ w + b - y) ** 2))")
wrong(m.NOT_SQUARED, "the sum squared over n", "- y) ** 2) / 2", "- y)) ** 2 * len(y) / 2")
wrong(m.NOT_SQUARED, "only y squared", "(X @ w + b - y) ** 2", "X @ w + b - y**2")
wrong(m.BIAS_PENALIZED, "b in the loss", "np.sum(w**2)", "(np.sum(w**2) + b**2)")
wrong("fails-at-extreme-values", "a tiny lam is dropped", "lam / 2", "(lam > 1e-10) * lam / 2")
wrong("fails-when-lam-is-0", "0 means unset", "lam / 2", "(lam or 0.01) / 2")
wrong("argument-changed", "squares w in place", "np.sum(w**2)", "np.square(w, out=w).sum()")

# gradient
wrong(m.SUMMED, "dw summed", "residuals / len(y)", "residuals")
wrong(m.SUMMED, "db summed", "residuals.sum() / len(y)", "residuals.sum()")
wrong(m.SUMMED, "both summed", "= X @ w + b - y", "= (X @ w + b - y) * len(y)")
wrong(m.LAST_ROW, "db assigned", "residuals.sum()", "residuals[-1]")
wrong(m.LAST_ROW, "dw assigned", "X.T @ residuals", "X[-1] * residuals[-1]")
wrong(m.DIVISOR, "dw over d", "residuals / len(y)", "residuals / len(w)")
wrong(m.DIVISOR, "both over d", "= X @ w + b - y", "= (X @ w + b - y) * len(y) / len(w)")
wrong(m.DIVISOR, "both over n twice", "= X @ w + b - y", "= (X @ w + b - y) / len(y)")
wrong(m.DATA_FACTOR, "the 2 is kept", "= X @ w + b - y", "= 2 * (X @ w + b - y)")
wrong(m.DATA_FACTOR, "the half is kept", "= X @ w + b - y", "= (X @ w + b - y) / 2")
wrong(m.BIAS_IGNORED, "gradient without b", "= X @ w + b - y", "= X @ w - y")
wrong(m.RESIDUAL_SIGN, "y first", "= X @ w + b - y", "= y - X @ w - b")
wrong(m.DOUBLED, "2 * lam * w", "lam * w", "2 * lam * w")
wrong(m.HALVED, "lam / 2 * w", "lam * w", "lam / 2 * w")
wrong(m.PENALTY_OVER_N, "lam / n", "lam * w", "lam / len(y) * w")
wrong(m.PENALTY_SIGN, "minus", "+ lam * w", "- lam * w")
wrong(m.NO_PENALTY, "in the loss alone", " + lam * w", "")
wrong(m.NO_LAM, "no lam in the gradient", "lam * w", "w")
wrong(m.FIRST_SPARED, "spares w[0]", "lam * w", "lam * np.append(0, w[1:])")
wrong(m.PENALTY_TIMES_N, "a pull for each row", "lam * w", "lam * w * len(y)")
wrong(m.PULL_FORM, "the squares", "lam * w", "lam * w**2")
wrong(m.PULL_FORM, "the sizes", "lam * w", "lam * abs(w)")
wrong(m.PULL_FORM, "the penalty itself", "lam * w", "lam / 2 * (w @ w)")
wrong(m.PULL_FORM, "lam alone", "lam * w", "lam")
wrong(m.BIAS_SIGN, "gradient without brackets", "= X @ w + b - y", "= X @ w - b - y")
wrong(m.PULL_FORM, "the L1 slope", "lam * w", "lam * np.sign(w)")
wrong(m.PULL_FORM, "the sum of w", "lam * w", "lam * w.sum()")
MEAN_TARGET = Mistake("bias-slope-form", "db is not the mean of the residuals themselves.")
wrong(m.NO_TARGETS, "no y", "= X @ w + b - y", "= X @ w + b")
wrong(m.MEANS_FIRST, "means multiplied", "X.T @ residuals", "X.mean(axis=0) * residuals.sum()")
wrong(m.NO_FEATURES, "no X", "X.T @ residuals", "residuals.sum()")
wrong(m.DIVISOR, "dw over n twice", "residuals / len(y)", "residuals / len(y) ** 2")
wrong(m.LAST_ROW, "both assigned", "= X @ w + b - y", "= (X @ w + b - y) * (np.arange(len(y)) == len(y) - 1)")
wrong(MEAN_TARGET, "db from sizes", "residuals.sum()", "abs(residuals).sum()")
wrong(MEAN_TARGET, "db from squares", "residuals.sum()", "(residuals**2).sum()")
wrong(
    m.BIAS_PENALIZED, "b decays twice as fast", "residuals.sum() / len(y)", "residuals.mean() + 2 * lam * b"
)
wrong(m.BIAS_PENALIZED, "b decays", "residuals.sum() / len(y)", "residuals.mean() + lam * b")
wrong("fails-on-small-sizes", "the longer side is n", "residuals / len(y)", "residuals / max(X.shape)")
wrong("fails-on-constant-columns", "spares constants", "lam * w", "lam * w * (np.ptp(X, axis=0) > 0)")
wrong("wrong-shape", "db in an array", "residuals.sum()", "residuals.sum(keepdims=True)")

# train
SWAPPED_RATES = Mistake("rates-swapped", "lam is used as the step size, and lr as the penalty's strength.")
wrong(m.TOO_FEW_STEPS, "one step short", "range(epochs)", "range(1, epochs)")
wrong(m.ONE_STEP, "returns in the loop", "    return w, b", "        return w, b")
wrong(m.TOO_MANY_STEPS, "one step more", "range(epochs)", "range(epochs + 1)")
wrong(m.NO_STEP_SIZE, "no lr", "w - lr * dw, b - lr * db", "w - dw, b - db")
wrong(m.NO_PENALTY, "lam not passed on", "= gradient(X, y, w, b, lam)", "= gradient(X, y, w, b, 0)")
wrong(m.DOUBLED, "decays twice", "w - lr * dw", "w - lr * (dw + lam * w)")
wrong(m.BIAS_PENALIZED, "b decays in train", "b - lr * db", "b - lr * (db + lam * b)")
wrong(m.REPLACED, "assigns the step", "w - lr * dw, b - lr * db", "-lr * dw, -lr * db")
wrong(m.BIAS_STEP, "b moves once", "b - lr * db", "b - lr * db * (_ == epochs - 1)")
wrong(SWAPPED_RATES, "lam for lr", "    w, b = np.zeros", "    lam, lr = lr, lam\n    w, b = np.zeros")
wrong(m.UPHILL, "ascent", "w - lr * dw, b - lr * db", "w + lr * dw, b + lr * db")
wrong(m.TWO_GRADIENTS, "b sees the new w", "lr * db", "lr * gradient(X, y, w - lr * dw, b, lam)[1]")
wrong(m.TWO_GRADIENTS, "w sees the new b", "lr * dw", "lr * gradient(X, y, w, b - lr * db, lam)[0]")
wrong(m.STALE, "one gradient", "= gradient(X, y, w, b,", "= gradient(X, y, 0 * w, 0,")
wrong(m.BIAS_STILL, "b stays", "b - lr * db", "b")
wrong(m.BIAS_STEP, "b without lr", "b - lr * db", "b - db")
wrong(m.START, "b from the mean", "), 0.0", "), y.mean()")
wrong(m.START, "from ones", "np.zeros(", "np.ones(")
wrong(m.RESCALED, "centres X", "= gradient(X,", "= gradient(X - X.mean(axis=0),")
wrong(m.DECAY, "decays after the step", "w - lr * dw", "(w - lr * (dw - lam * w)) * (1 - lr * lam)")
wrong(m.NO_RATE, "decays without lr", "w - lr * dw", "w - lr * (dw - lam * w) - lam * w")
wrong("fails-when-epochs-is-0", "at least one step", "range(epochs)", "range(max(epochs, 1))")
wrong("fails-when-epochs-is-above-1000", "at most 1000 steps", "range(epochs)", "range(min(epochs, 1000))")
wrong("fails-on-integers", "w takes X's dtype", "w - lr * dw", "(w - lr * dw).astype(X.dtype)")
wrong("fails-on-large-sizes", "one batch", "= gradient(X, y,", "= gradient(X[:1024], y[:1024],")
wrong("swapped-results", "b first", "return w, b", "return b, w")
wrong("state-kept", "a cache", "return w, b", "return globals().setdefault((X.shape, lam, epochs), (w, b))")
wrong(m.CUT_SHORT, "a small gradient", "b, lam)\n", "b, lam)\n        if abs(dw).max() < 1e-6: break\n")
wrong(m.CUT_SHORT, "a small step", "lr * db\n", "lr * db\n        if lr * abs(dw).max() < 1e-6: break\n")


@wrong(m.CUT_SHORT, "stops when the loss settles or rises")
def train(X, y, lam, lr, epochs):
    w, b = np.zeros(X.shape[1]), 0.0
    for _ in range(epochs):
        before, (dw, db) = loss(X, y, w, b, lam), gradient(X, y, w, b, lam)
        w, b = w - lr * dw, b - lr * db
        if before - loss(X, y, w, b, lam) < 1e-9:
            break
    return w, b


@wrong(m.ROW_BY_ROW, "stochastic descent")
def train(X, y, lam, lr, epochs):
    w, b = np.zeros(X.shape[1]), 0.0
    for row in list(range(len(y))) * epochs:
        dw, db = gradient(X[[row]], y[[row]], w, b, lam)
        w, b = w - lr * dw, b - lr * db
    return w, b


@wrong(m.PILED_UP, "the gradient is never reset")
def train(X, y, lam, lr, epochs):
    w, b, sum_dw, sum_db = np.zeros(X.shape[1]), 0.0, 0, 0
    for _ in range(epochs):
        dw, db = gradient(X, y, w, b, lam)
        sum_dw, sum_db = sum_dw + dw, sum_db + db
        w, b = w - lr * sum_dw, b - lr * sum_db
    return w, b
