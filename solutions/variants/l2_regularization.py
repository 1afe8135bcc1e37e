from gradelab import right, wrong

right("a norm", old="np.sum(w**2)", new="np.linalg.norm(w) ** 2")
right("steps in place", old="w, b = w - lr * dw, b - lr * db", new="w -= lr * dw; b -= lr * db")
right("a list and a 0-d array", old="return w, b", new="return [w.tolist(), np.array(b)]")
right(
    "a named tuple",
    old="return w, b",
    new="from collections import namedtuple; return namedtuple('Model', 'w b')(w, b)",
)
right("weight decay", old="w - lr * dw", new="(1 - lr * lam) * w - lr * gradient(X, y, w, b, 0)[0]")


@right("plain loops")
class _:
    def residuals(X, y, w, b):
        return [sum(x * v for x, v in zip(row, w, strict=True)) + b - t for row, t in zip(X, y, strict=True)]

    def loss(X, y, w, b, lam):
        return sum(r * r for r in residuals(X, y, w, b)) / (2 * len(X)) + sum(lam * v * v / 2 for v in w)

    def gradient(X, y, w, b, lam):
        r = residuals(X, y, w, b)
        dw = [sum(X[i, j] * r[i] for i in range(len(X))) / len(X) + lam * w[j] for j in range(len(w))]
        return np.array(dw), sum(r) / len(X)


@right("a column of ones, and the Hessian worked out once")
def train(X, y, lam, lr, epochs):
    A = np.column_stack([X, np.ones(len(X))])
    hessian = A.T @ A / len(y) + np.diag([lam] * X.shape[1] + [0])
    theta, pull = np.zeros(A.shape[1]), A.T @ y / len(y)
    for _ in range(epochs):
        theta -= lr * (hessian @ theta - pull)
    return theta[:-1], theta[-1]


wrong("summed-not-averaged", "loss summed", old="np.mean(", new="np.sum(")
wrong("data-term-factor", "the full squared error", old="** 2) / 2", new="** 2)")
wrong("error-not-squared", "the mean squared", old="- y) ** 2) / 2", new="- y)) ** 2 / 2")
wrong("bias-ignored", "loss without b", old="(X @ w + b - y)", new="(X @ w - y)")
wrong("half-missing", "no half", old="lam / 2", new="lam")
wrong("penalty-form", "the norm", old="np.sum(w**2)", new="np.linalg.norm(w)")
wrong("penalty-form", "a mean", old="np.sum(w**2)", new="np.mean(w**2)")
wrong("penalty-divided-by-n", "loss with lam / n", old="lam / 2", new="lam / 2 / len(y)")
wrong("bias-penalized", "b in the loss", old="np.sum(w**2)", new="(np.sum(w**2) + b**2)")
wrong(
    "fails-on-integers",
    "whole squares halved",
    old="lam / 2 * np.sum(w**2)",
    new="lam * (w**2 / 2).astype(w.dtype).sum()",
)
wrong("fails-at-extreme-values", "a tiny lam is dropped", old="lam / 2", new="(lam > 1e-10) * lam / 2")
wrong("fails-at-zero-lam", "0 means unset", old="lam / 2", new="(lam or 0.01) / 2")
wrong("argument-changed", "squares w in place", old="np.sum(w**2)", new="np.square(w, out=w).sum()")
wrong(
    "wrong-signature",
    "renames lam",
    old="def loss(X, y, w, b, lam):",
    new="def loss(X, y, w, b, alpha):\n    lam = alpha",
)

wrong("penalty-gradient-factor", "2 * lam * w", old="lam * w", new="2 * lam * w")
wrong("penalty-divided-by-n", "lam / n", old="lam * w", new="lam / len(y) * w")
wrong("penalty-sign", "minus", old="+ lam * w", new="- lam * w")
wrong("penalty-missing", "in the loss alone", old=" + lam * w", new="")
wrong("penalty-wrong", "spares w[0]", old="lam * w", new="lam * np.append(0, w[1:])")
wrong("data-term-wrong", "a median", old="residuals.sum() / len(y)", new="np.median(residuals)")
wrong(
    "fails-at-extreme-values",
    "X in float32",
    old="= X @ w",
    new="= X.astype(np.float32) @ w",
    also=["fails-on-large-arrays"],
)
wrong("penalty-form", "the L1 slope", old="lam * w", new="lam * np.sign(w)")
wrong("bias-penalized", "b decays", old="residuals.sum() / len(y)", new="residuals.mean() + lam * b")
wrong("summed-not-averaged", "db summed", old="residuals.sum() / len(y)", new="residuals.sum()")
wrong("summed-not-averaged", "dw over d", old="residuals / len(y)", new="residuals / len(w)")
wrong("uphill", "y first", old="= X @ w + b - y", new="= y - X @ w - b")
wrong(
    "fails-on-small-arrays", "the longer side is n", old="residuals / len(y)", new="residuals / max(X.shape)"
)
wrong(
    "fails-on-small-arrays", "guesses the layout", old="X.T @", new="(X if X.shape[1] == len(y) else X.T) @"
)
wrong(
    "fails-on-zeros-or-repeats",
    "spares constant features",
    old="lam * w",
    new="lam * w * (np.ptp(X, axis=0) > 0)",
)
wrong("fails-at-extreme-values", "clips", old="= X @ w + b - y", new="= np.clip(X @ w + b - y, -1e9, 1e9)")
wrong("wrong-shape", "db in an array", old="residuals.sum()", new="residuals.sum(keepdims=True)")
wrong(
    "argument-changed",
    "residuals in y",
    old="= X @ w + b - y",
    new="= np.subtract(X @ w + b, y, out=y if y.dtype == float and w.any() else None)",
)

wrong("step-count-wrong", "one step short", old="range(epochs)", new="range(1, epochs)")
wrong("step-count-wrong", "at least one step", old="range(epochs)", new="range(max(epochs, 1))")
wrong("steps-skipped", "at most 1000 steps", old="range(epochs)", new="range(min(epochs, 1000))")
wrong("uphill", "ascent", old="w - lr * dw, b - lr * db", new="w + lr * dw, b + lr * db")
wrong(
    "two-gradients",
    "b sees the new w",
    old="b - lr * db",
    new="b - lr * gradient(X, y, w - lr * dw, b, lam)[1]",
)
wrong("bias-step-wrong", "b stays", old="b - lr * db", new="b")
wrong("start-not-zero", "b from the mean", old="), 0.0", new="), y.mean()")
wrong("later-steps-wrong", "the rate decays", old="w - lr * dw", new="w - lr * dw / (1 + _)")
wrong("features-rescaled", "centres X", old="= gradient(X,", new="= gradient(X - X.mean(axis=0),")
wrong("start-not-zero", "from ones", old="np.zeros(", new="np.ones(")
wrong(
    "decay-applied-apart",
    "decays after the step",
    old="w - lr * dw",
    new="(w - lr * (dw - lam * w)) * (1 - lr * lam)",
)
wrong(
    "fails-at-large-lam",
    "decay stops at 0",
    old="w - lr * dw",
    new="max(1 - lr * lam, 0) * w - lr * (dw - lam * w)",
)
wrong("fails-on-integers", "w takes X's dtype", old="w - lr * dw", new="(w - lr * dw).astype(X.dtype)")
wrong("fails-at-extreme-values", "float32", old="return w, b", new="return w.astype(np.float32), b")
wrong("fails-on-small-arrays", "squeezed", old="return w, b", new="return w.squeeze(), b")
wrong(
    "steps-skipped",
    "stops at a small gradient",
    old="        w, b = w -",
    new="        if abs(dw).max() < 1e-12:\n            break\n        w, b = w -",
)
wrong(
    "steps-skipped",
    "stops when the loss settles",
    old="        w, b = w -",
    new="""        before, after = loss(X, y, w, b, lam), loss(X, y, w - lr * dw, b - lr * db, lam)
        if abs(after - before) < 1e-10 * before:
            break
        w, b = w -""",
)
wrong("swapped-results", "b first", old="return w, b", new="return b, w")
wrong(
    "state-kept",
    "one result for each shape",
    old="return w, b",
    new="return globals().setdefault(str((X.shape, lam, epochs)), (w, b))",
)
wrong(
    "steps-skipped",
    "stops at dw = 0",
    old="        w, b = w -",
    new="        if not dw.any(): break\n        w, b = w -",
)
wrong(
    "fails-at-extreme-values",
    "no decay for a tiny lam",
    old="w, b, lam)\n",
    new="w, b, lam * (lam > 1e-8))\n",
)
wrong("fails-on-large-arrays", "one batch", old="= gradient(X, y,", new="= gradient(X[:1024], y[:1024],")
