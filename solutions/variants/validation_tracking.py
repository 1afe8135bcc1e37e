"""Other right answers to validation_tracking, and wrong ones with one fault each."""

from gradelab import Mistake, right, wrong
from graders.hidden.support import mistakes as m

right("lists", "np.empty(epochs), np.empty(epochs)", "[0] * epochs, [0] * epochs")
right("one array", "return train_losses, val_losses", "return np.stack([train_losses, val_losses])")
right("list.index", "int(np.argmin(val_losses))", "list(val_losses).index(min(val_losses))")
right("sorted pairs", "int(np.argmin(val_losses))", "sorted((v, i) for i, v in enumerate(val_losses))[0][1]")

# What is recorded
EARLY = Mistake("recorded-before-update", "A loss is measured before the epoch's step, not after it.")
INCLUDED = Mistake("penalty-included", "A recorded loss includes the penalty. Record the data loss alone.")
WRONG_ROWS = Mistake("measured-on-wrong-rows", "The validation loss is measured on the training rows.")
OVER_N = Mistake("wrong-divisor", "The validation loss is divided by the number of training rows.")
BEST_SO_FAR = Mistake("best-so-far-recorded", "The curve holds the lowest loss so far, not each epoch's own.")
ALL_LAST = Mistake("every-epoch-is-the-last", "Every entry holds the loss of the last epoch's weights.")
LENGTH = Mistake("one-loss-per-epoch", "The losses are right, but there is not exactly one for each epoch.")
LEAK = Mistake("trained-on-validation", "The validation rows enter the gradient. They must not.")
RUNNING = Mistake("losses-pile-up", "Each entry is the sum of all losses so far, not that epoch's own.")
RESTART = Mistake("every-epoch-is-the-first", "Every epoch starts again from zeros, so the curves are flat.")
ROOT = Mistake("root-taken", "A recorded loss is a root mean squared error, not half the mean square.")
wrong(RESTART, "zeros in the loop", "range(epochs):\n", "range(epochs):\n        w, b = 0 * w, 0.0\n")
wrong(RUNNING, "running sums", "train_losses, val_losses\n", "train_losses.cumsum(), val_losses.cumsum()\n")
wrong(ROOT, "a root", "residuals @ residuals / (2 * len(y))", "np.sqrt(np.mean(residuals**2))")
wrong(m.NOT_SQUARED, "absolute errors", "residuals @ residuals", "abs(residuals).sum()")
wrong(
    EARLY,
    "both before the step",
    "        train_losses[epoch] =",
    "        if not epoch: train_losses[0], val_losses[0] = np.mean(y**2) / 2, np.mean(y_val**2) / 2\n"
    "        if (epoch := epoch + 1) == epochs: break\n        train_losses[epoch] =",
)
wrong(
    INCLUDED,
    "in both",
    "        val_losses[epoch] =",
    "        train_losses[epoch] += lam / 2 * w @ w\n        val_losses[epoch] = lam / 2 * w @ w +",
)
wrong(
    ALL_LAST,
    "both",
    "        val_losses[epoch] =",
    "        train_losses[:] = train_losses[epoch]\n        val_losses[:] =",
)
wrong(EARLY, "old errors", "data_loss(X, y, w, b)\n", "np.mean(errors**2) / 2\n")
wrong(EARLY, "late", ", val_losses\n", ", np.append(np.mean(y_val**2) / 2, val_losses[:-1])\n")
wrong(INCLUDED, "in training", "data_loss(X, y, w, b)\n", "data_loss(X, y, w, b) + lam / 2 * w @ w\n")
wrong(INCLUDED, "in validation", "y_val, w, b)", "y_val, w, b) + lam / 2 * w @ w")
wrong(WRONG_ROWS, "training twice", "(X_val, y_val, w", "(X, y, w")
wrong(OVER_N, "over n", "y_val, w, b)", "y_val, w, b) * len(y_val) / len(y)")
wrong(BEST_SO_FAR, "the best so far", "losses, val_losses\n", "losses, np.minimum.accumulate(val_losses)\n")
wrong(LENGTH, "drops the last", "train_losses, val_losses\n", "train_losses[:-1], val_losses[:-1]\n")
wrong(LENGTH, "only the last", "train_losses, val_losses\n", "train_losses[-1:], val_losses[-1:]\n")
wrong(LENGTH, "only the first", "train_losses, val_losses\n", "train_losses[:1], val_losses[:1]\n")
wrong(ALL_LAST, "one array", "[epoch] = data_loss(X_val", "[:] = data_loss(X_val")
wrong(ALL_LAST, "one array of weights", "[epoch] = data_loss(X,", "[:] = data_loss(X,")
STOPS = Mistake("steps-skipped", "The curves end when the validation loss first rises. Run every epoch.")
MIXED = Mistake(
    "one-list-for-both", "Both curves are one list, which holds training and validation losses in turn."
)
wrong(
    STOPS,
    "stops early",
    "y_val, w, b)\n",
    "y_val, w, b)\n        if epoch and val_losses[epoch] > val_losses[epoch - 1]:\n"
    "            return train_losses[: epoch + 1], val_losses[: epoch + 1]\n",
)
wrong(
    MIXED,
    "one list",
    "return train_losses, val_losses",
    "return (np.c_[train_losses, val_losses].ravel(),) * 2",
)
wrong(
    LENGTH,
    "also before training",
    "train_losses, val_losses\n",
    "np.r_[np.mean(y**2) / 2, train_losses], np.r_[np.mean(y_val**2) / 2, val_losses]\n",
)
wrong(
    INCLUDED,
    "twice the penalty",
    "        val_losses[epoch] =",
    "        train_losses[epoch] += lam * w @ w\n        val_losses[epoch] = lam * w @ w +",
)
wrong(
    LEAK,
    "a second step on them",
    "        train_losses[epoch] =",
    "        more = X_val @ w + b - y_val\n"
    "        w, b = w - lr * (X_val.T @ more / len(more) + lam * w), b - lr * more.mean()\n"
    "        train_losses[epoch] =",
)
wrong(m.BIAS_IGNORED, "validated without b", "y_val, w, b)", "y_val, w, 0)")
wrong(m.DATA_FACTOR, "no half", "(2 * len(y))", "len(y)")
wrong(m.SUMMED, "summed", "(2 * len(y))", "2")
wrong(m.BIAS_IGNORED, "measured without b", "residuals = X @ w + b", "residuals = X @ w")
wrong("swapped-results", "validation first", "train_losses, val_losses\n", "val_losses, train_losses\n")
wrong("fails-on-integers", "X_val takes X's dtype", "(X_val, y_val, w", "(X_val.astype(X.dtype), y_val, w")
wrong("argument-changed", "clears y_val", "    return train_l", "    y_val *= 0\n    return train_l")

# The steps
wrong(m.NO_PENALTY, "no penalty", " + lam * w", "")
wrong(m.DOUBLED, "2 * lam * w", "lam * w", "2 * lam * w")
wrong(m.NO_RATE, "decay without lr", "+ lam * w)", ") - lam * w")
wrong(m.HALVED, "lam / 2 * w", "lam * w", "lam / 2 * w")
wrong(m.PENALTY_OVER_N, "lam / n", "lam * w", "lam * w / len(y)")
wrong(m.PENALTY_SIGN, "minus", "+ lam * w", "- lam * w")
wrong(m.BIAS_PENALIZED, "b decays", "b = b - lr", "b = b - lr * lam * b - lr")
wrong(m.BIAS_STILL, "b stays", "b = b - lr", "b = b - 0")
wrong(m.BIAS_IGNORED, "steps without b", "errors = X @ w + b", "errors = X @ w")
wrong(m.TWO_GRADIENTS, "b sees the new w", "errors.sum()", "(X @ w + b - y).sum()")
wrong(m.SUMMED, "dw summed", "errors / len(y)", "errors")
wrong(m.SUMMED, "db summed", "errors.sum() / len(y)", "errors.sum()")
wrong(m.SUMMED, "both summed", "errors = X @ w + b - y", "errors = (X @ w + b - y) * len(y)")
wrong(m.DATA_FACTOR, "the 2 is kept", "errors = X @ w + b - y", "errors = 2 * (X @ w + b - y)")
wrong(m.RESIDUAL_SIGN, "y first", "errors = X @ w + b - y", "errors = y - X @ w - b")
wrong(m.UPHILL, "ascent", "    w, b = np.zeros", "    lr = -lr\n    w, b = np.zeros")
wrong(m.START, "from ones", "np.zeros(", "np.ones(")
wrong(m.BIAS_STEP, "b without lr", "b = b - lr", "b = b - 1")
wrong(m.STALE, "one gradient", "errors = X @ w + b - y", "errors = -y")


def leaky(X, y, X_val, y_val, lam, lr, epochs, rows, targets):
    w, b, curves = np.zeros(X.shape[1]), 0.0, []
    for _ in range(epochs):
        errors = rows @ w + b - targets
        w, b = w - lr * (rows.T @ errors / len(rows) + lam * w), b - lr * errors.mean()
        curves.append([data_loss(X, y, w, b), data_loss(X_val, y_val, w, b)])
    return tuple(np.transpose(curves))


@wrong(LEAK, "on the validation rows alone")
def train_with_validation(X, y, X_val, y_val, lam, lr, epochs):
    return leaky(X, y, X_val, y_val, lam, lr, epochs, X_val, y_val)


@wrong(LEAK, "on all rows")
def train_with_validation(X, y, X_val, y_val, lam, lr, epochs):
    return leaky(X, y, X_val, y_val, lam, lr, epochs, np.vstack([X, X_val]), np.append(y, y_val))


@wrong(LEAK, "a second model, fitted to the validation rows")
def train_with_validation(X, y, X_val, y_val, lam, lr, epochs):
    data = X, y, X_val, y_val, lam, lr, epochs
    return leaky(*data, X, y)[0], leaky(*data, X_val, y_val)[1]


# best_epoch
FROM_ONE = Mistake("counted-from-one", "The epoch is one too high. Epochs are numbered from 0.")
HIGHEST = Mistake("highest-loss", "This is the epoch of the highest loss. The best loss is the lowest.")
VALUE = Mistake("loss-instead-of-epoch", "This is the lowest loss itself, not its epoch.")
FIRST_DIP = Mistake("first-local-minimum", "The search ends at the first rise. A loss may fall again.")
LAST_DIP = Mistake("last-improvement", "This is the last epoch that beat the one before it, not the lowest.")
LAST_TIE = Mistake("later-tie", "Of equal lowest losses, the last is chosen. It should be the first.")
AN_END = Mistake("misses-an-end", "The first or the last epoch is never chosen, even when it is the best.")
wrong(FROM_ONE, "from 1", "argmin(val_losses)", "argmin(val_losses) + 1")
wrong(HIGHEST, "argmax", "argmin", "argmax")
wrong(VALUE, "the loss", "int(np.argmin(val_losses))", "min(val_losses)")
wrong(FIRST_DIP, "the first rise", "argmin(val_losses)", "argmax(np.diff([*val_losses, np.inf]) > 0)")
wrong(LAST_DIP, "the last fall", "argmin(val_losses)", "flatnonzero(np.diff([np.inf, *val_losses]) < 0)[-1]")
LAST = Mistake("always-last", "This is always the last epoch, whatever the losses are.")
FIRST_LOSS = Mistake(
    "compared-with-first", "This is the last epoch that beat epoch 0, not the one with the lowest loss."
)
ZERO = Mistake(
    "always-first", "This is epoch 0 unless a loss is negative, as when the lowest loss starts at 0."
)
wrong(LAST, "the last epoch", "int(np.argmin(val_losses))", "len(val_losses) - 1")
wrong(
    FIRST_LOSS,
    "the first loss stays",
    "np.argmin(val_losses)",
    "np.append(0, np.flatnonzero(np.less(val_losses, val_losses[0])))[-1]",
)
wrong(ZERO, "lowest from 0", "argmin(val_losses)", "argmin(np.minimum(val_losses, 0))")
wrong(
    FIRST_DIP,
    "the epoch of the rise",
    "np.argmin(val_losses)",
    "min(np.argmax(np.diff([*val_losses, np.inf]) > 0) + 1, len(val_losses) - 1)",
)
wrong(LAST_TIE, "the last", "np.argmin(val_losses)", "len(val_losses) - 1 - np.argmin(val_losses[::-1])")
wrong(AN_END, "skips the last", "argmin(val_losses)", "argmin([*val_losses[:-1], np.inf])")
wrong(AN_END, "skips epoch 0", "argmin(val_losses)", "argmin([np.inf, *val_losses[1:]])")
wrong(None, "a list method", "np.argmin(val_losses)", "val_losses.index(min(val_losses))")
wrong(None, "isclose", "argmin(val_losses)", "argmax(np.isclose(val_losses, min(val_losses)))")
