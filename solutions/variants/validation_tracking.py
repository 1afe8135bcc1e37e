from gradelab import right, wrong

right("lists", old="np.empty(epochs), np.empty(epochs)", new="[0] * epochs, [0] * epochs")
right("one array", old="return train_losses, val_losses", new="return np.stack([train_losses, val_losses])")
right("list.index", old="int(np.argmin(val_losses))", new="list(val_losses).index(min(val_losses))")
right(
    "sorted pairs",
    old="int(np.argmin(val_losses))",
    new="sorted((v, i) for i, v in enumerate(val_losses))[0][1]",
)
right("a 0-d array", old="int(np.argmin(val_losses))", new="np.array(np.asarray(val_losses, float).argmin())")


@right("plain loops")
def train_with_validation(X, y, X_val, y_val, lam, lr, epochs):
    def errors(rows, targets):
        return [
            sum(w[j] * row[j] for j in range(len(w))) + b - t for row, t in zip(rows, targets, strict=True)
        ]

    w, b, curves = [0] * len(X[0]), 0, []
    for _ in range(epochs):
        r = errors(X, y)
        w = [
            v - lr * (sum(r[i] * X[i][j] for i in range(len(r))) / len(r) + lam * v) for j, v in enumerate(w)
        ]
        b -= lr * sum(r) / len(r)
        curves.append(
            [sum(e * e for e in errors(*rows)) / 2 / len(rows[1]) for rows in ((X, y), (X_val, y_val))]
        )
    return list(zip(*curves, strict=True))


wrong("recorded-before-update", "old errors", old="data_loss(X, y, w, b)\n", new="np.mean(errors**2) / 2\n")
wrong(
    "recorded-before-update",
    "both from before the step",
    old="return train_losses, val_losses",
    new="return [np.mean(y**2) / 2, *train_losses[:-1]], [np.mean(y_val**2) / 2, *val_losses[:-1]]",
)
wrong(
    "penalty-included",
    "in training",
    old="data_loss(X, y, w, b)\n",
    new="data_loss(X, y, w, b) + lam / 2 * w @ w\n",
)
wrong("penalty-included", "in validation", old="y_val, w, b)", new="y_val, w, b) + lam / 2 * w @ w")
wrong("measured-on-wrong-rows", "training twice", old="(X_val, y_val, w", new="(X, y, w")
wrong("measured-on-wrong-rows", "over n", old="y_val, w, b)", new="y_val, w, b) * len(y_val) / len(y)")
wrong("data-term-factor", "no half", old="(2 * len(y))", new="len(y)")
wrong("summed-not-averaged", "summed", old="(2 * len(y))", new="2")
wrong("bias-ignored", "measured without b", old="residuals = X @ w + b", new="residuals = X @ w")
wrong(
    "validation-loss-wrong",
    "the best so far",
    old="return train_losses, val_losses",
    new="return train_losses, np.minimum.accumulate(val_losses)",
)
wrong("penalty-missing", "no penalty", old=" + lam * w", new="")
wrong("penalty-gradient-factor", "2 * lam * w", old="lam * w", new="2 * lam * w")
wrong("bias-penalized", "b decays", old="b = b - lr", new="b = b - lr * lam * b - lr")
wrong("two-gradients", "b sees the new w", old="errors.sum()", new="(X @ w + b - y).sum()")
wrong(
    "one-loss-per-epoch",
    "drops the last",
    old="return train_losses, val_losses",
    new="return train_losses[:-1], val_losses[:-1]",
)
wrong(
    "swapped-results",
    "validation first",
    old="return train_losses, val_losses",
    new="return val_losses, train_losses",
)
wrong(
    "fails-on-integers",
    "losses take y's dtype",
    old="np.empty(epochs), np.empty(epochs)",
    new="np.empty((2, epochs), y.dtype)",
)
wrong(
    "fails-on-integers",
    "X_val takes X's dtype",
    old="(X_val, y_val, w",
    new="(X_val.astype(X.dtype), y_val, w",
)
wrong(
    "fails-at-extreme-values",
    "float32",
    old="np.empty(epochs), np.empty(epochs)",
    new="np.empty((2, epochs), np.float32)",
)
wrong(
    "fails-on-large-arrays",
    "at most 100 validation rows",
    old="(X_val, y_val, w",
    new="(X_val[:100], y_val[:100], w",
)
wrong(
    "steps-skipped",
    "stops when settled",
    old="    return train_losses,",
    new="""        if abs(errors).max() < 1e-9:
            return train_losses[: epoch + 1], val_losses[: epoch + 1]
    return train_losses,""",
)
wrong(
    "argument-changed",
    "clears y_val",
    old="    return train_losses,",
    new="    y_val *= 0\n    return train_losses,",
)
wrong(
    "state-kept",
    "one buffer for each length",
    old="np.empty(epochs), np.empty(epochs)",
    new="globals().setdefault(epochs, (np.empty(epochs), np.empty(epochs)))",
)


def leaky(X, y, X_val, y_val, lam, lr, epochs, fit, targets):
    w, b, curves = np.zeros(X.shape[1]), 0.0, []
    for _ in range(epochs):
        errors = fit @ w + b - targets
        w, b = w - lr * (fit.T @ errors / len(fit) + lam * w), b - lr * errors.mean()
        curves.append([data_loss(X, y, w, b), data_loss(X_val, y_val, w, b)])
    return np.transpose(curves)


@wrong("trained-on-validation", "on the validation rows alone")
def train_with_validation(X, y, X_val, y_val, lam, lr, epochs):
    return leaky(X, y, X_val, y_val, lam, lr, epochs, X_val, y_val)


@wrong("trained-on-validation", "on all rows")
def train_with_validation(X, y, X_val, y_val, lam, lr, epochs):
    return leaky(X, y, X_val, y_val, lam, lr, epochs, np.vstack([X, X_val]), np.append(y, y_val))


wrong("counted-from-one", "from 1", old="argmin(val_losses)", new="argmin(val_losses) + 1")
wrong(
    "first-local-minimum",
    "the first rise",
    old="argmin(val_losses)",
    new="argmax(np.diff([*val_losses, np.inf]) > 0)",
)
wrong("list-or-array-only", "a method", old="np.argmin(val_losses)", new="val_losses.argmin()")
wrong("highest-loss", "argmax", old="argmin", new="argmax")
wrong("loss-instead-of-epoch", "the loss", old="int(np.argmin(val_losses))", new="min(val_losses)")
wrong(
    "later-tie",
    "the last",
    old="np.argmin(val_losses)",
    new="len(val_losses) - 1 - np.argmin(val_losses[::-1])",
)
wrong("misses-an-end", "skips epoch 0", old="argmin(val_losses)", new="argmin(val_losses[1:]) + 1")
wrong("misses-an-end", "skips the last", old="argmin(val_losses)", new="argmin(val_losses[:-1])")
wrong(
    "compared-inexactly",
    "isclose",
    old="argmin(val_losses)",
    new="argmax(np.isclose(val_losses, min(val_losses)))",
)
wrong("loss-range-assumed", "absolute", old="argmin(val_losses)", new="argmin(np.abs(val_losses))")
wrong("loss-range-assumed", "from 1e9", old="argmin(val_losses)", new="argmin(np.minimum(val_losses, 1e9))")
wrong(
    "list-or-array-only",
    "list.index",
    old="int(np.argmin(val_losses))",
    new="val_losses.index(min(val_losses))",
)
wrong(
    "argument-changed",
    "sorts",
    old="int(np.argmin(val_losses))",
    new="(np.argmin(val_losses), val_losses.sort())[0]",
)
