from collections import namedtuple

from gradelab import right, wrong

Fit = namedtuple("Fit", "w b")
SEEN = {}


@right("plain Python")
class _:
    def residuals(X, y, w, b):
        return [b - y[i] + sum(X[i, j] * w[j] for j in range(len(w))) for i in range(len(y))]

    def loss(X, y, w, b, lam):
        return sum(abs(r) / len(y) for r in residuals(X, y, w, b)) + sum(lam * v * v for v in w) / 2

    def subgradient(X, y, w, b, lam):
        dw, db = [lam * value for value in w], 0
        for row, r in zip(X, residuals(X, y, w, b), strict=True):
            slope = (r / abs(r) if r else 0) / len(y)
            dw, db = [total + slope * x for total, x in zip(dw, row, strict=True)], db + slope
        return dw, db

    def train(X, y, lam, lr, epochs):
        w, b = [0] * len(X[0]), 0
        for t in range(1, epochs + 1):
            dw, db = subgradient(X, y, w, b, lam)
            w, b = (
                [value - lr * slope / t**0.5 for value, slope in zip(w, dw, strict=True)],
                b - lr * db / t**0.5,
            )
        return [w, b]


@right("a column of ones, and a named tuple")
def train(X, y, lam, lr, epochs):
    A = np.c_[X, np.ones(len(X))]
    theta = np.zeros(A.shape[1])
    for step in lr / np.sqrt(np.arange(epochs) + 1):
        theta -= step * (lam * np.append(theta[:-1], 0) - np.sign(y - A @ theta) @ A / len(y))
    return Fit(theta[:-1], theta[-1])


right("a 0-d array", old="float(signs.mean())", new="np.array(signs.mean())")
right("comparisons", old="np.sign(X @ w + b - y)", new="1 * (X @ w + b > y) - (X @ w + b < y)")
right("norms", old="np.sum(w**2)", new="np.linalg.norm(w) ** 2")
right("in-place steps", old="w, b = w - step * dw, b - step * db", new="w -= step * dw; b -= step * db")

# loss
wrong("not-absolute-error", "squares the errors", old="np.abs(", new="np.square(")
wrong("not-absolute-error", "lets errors cancel", old="np.abs(", new="(")
wrong("summed-not-averaged", "sums the errors", old="errors.mean()", new="errors.sum()")
wrong("bias-ignored", "no bias in the loss", old="abs(X @ w + b", new="abs(X @ w")
wrong("data-term-wrong", "halves the errors", old="errors.mean()", new="errors.mean() / 2")
wrong("data-term-wrong", "the median error", old="errors.mean()", new="np.median(errors)")
wrong("penalty-wrong", "no half", old="lam / 2", new="lam")
wrong("penalty-wrong", "an L1 penalty", old="w**2", new="abs(w)")
wrong("bias-penalized", "b in the penalty", old="np.sum(w**2)", new="(w @ w + b**2)")
wrong("fails-at-extreme-values", "caps outliers", old="errors.mean()", new="errors.clip(0, 1e6).mean()")
wrong(
    "fails-at-extreme-values", "y in float32", old="abs(X @ w + b - y)", new="abs(X @ w + b - np.float32(y))"
)
wrong("fails-on-zeros-or-repeats", "smooths |r|", old="errors.mean()", new="np.hypot(errors, 1e-5).mean()")
wrong("fails-at-zero-lam", "a default for lam = 0", old="lam / 2", new="(lam or 0.01) / 2")
wrong("fails-on-small-arrays", "squeezes X", old="abs(X @ w", new="abs(X.squeeze() @ w")
wrong("fails-on-zeros-or-repeats", "drops repeated rows", old="errors.mean()", new="np.unique(errors).mean()")
wrong("fails-on-integers", "keeps the dtype of X", old="errors.mean()", new="errors.mean().astype(X.dtype)")
wrong(
    "rounded",
    "rounds the loss",
    old="float(errors.mean() + lam / 2 * np.sum(w**2))",
    new="round(errors.mean() + lam / 2 * w @ w, 4)",
)
wrong(
    "argument-changed",
    "sorts y",
    old="errors = np.abs(X @ w + b - y)",
    new="errors = np.abs(X @ w + b - y); y.sort()",
)
wrong(
    "wrong-signature",
    "renames lam",
    old="lam: float) -> float:",
    new="alpha: float) -> float:\n    lam = alpha",
)

# subgradient
wrong("not-absolute-error", "the slope of squared error", old="np.sign(", new="(")
wrong("uphill", "y minus prediction", old="sign(X @ w + b - y)", new="sign(y - X @ w - b)")
wrong("bias-ignored", "no bias in the slopes", old="sign(X @ w + b", new="sign(X @ w")
wrong("summed-not-averaged", "sums db", old="signs.mean()", new="signs.sum()")
wrong("summed-not-averaged", "sums dw", old=" / len(y)", new="")
wrong("row-slopes-wrong", "slopes of 0 and 1", old="np.sign(X @ w + b - y)", new="1.0 * (X @ w + b > y)")
wrong("argument-changed", "scales w in place", old="lam * w", new="np.multiply(w, lam, out=w)")
wrong("weight-slopes-wrong", "divides by d", old="len(y)", new="len(w)")
wrong("bias-slope-wrong", "the sign of the mean", old="signs.mean()", new="np.sign(signs.mean())")
wrong("penalty-wrong", "twice the penalty", old="lam * w", new="2 * lam * w")
wrong("penalty-wrong", "lam / n", old="lam * w", new="lam * w / len(y)")
wrong("bias-penalized", "b decays", old="signs.mean()", new="signs.mean() + lam * b")
wrong(
    "corner-mishandled",
    "a slope of 1 at 0",
    old="np.sign(X @ w + b - y)",
    new="np.where(X @ w + b >= y, 1, -1)",
)
wrong("corner-mishandled", "a dead zone", old="sign(X @ w + b - y)", new="sign(np.round(X @ w + b - y, 13))")
wrong("corner-mishandled", "skips exact rows", old="len(y)", new="np.count_nonzero(signs)")
wrong(
    "fails-at-extreme-values",
    "clips the slopes",
    old="X.T @ signs / len(y)",
    new="np.clip(X.T @ signs / len(y), -1e4, 1e4)",
)
wrong(
    "swapped-results",
    "db first",
    old="X.T @ signs / len(y) + lam * w, float(signs.mean())",
    new="signs.mean(), X.T @ signs / len(y) + lam * w",
)

# train
wrong("step-size-wrong", "constant steps", old="lr / np.sqrt(epoch + 1)", new="lr")
wrong("step-size-wrong", "no root", old="np.sqrt(epoch + 1)", new="(epoch + 1)")
wrong("step-size-wrong", "compounds the decay", old="step = lr /", new="step = lr = lr /")
wrong("step-size-wrong", "constant steps for b", old="step * db", new="lr * db")
wrong("step-count-wrong", "a step too many", old="range(epochs)", new="range(epochs + 1)")
wrong("step-count-wrong", "a step too few", old="range(epochs)", new="range(epochs - 1)")
wrong("uphill", "climbs", old="step = lr", new="step = -lr")
wrong(
    "two-gradients",
    "moves w first",
    old="step * db",
    new="step * subgradient(X, y, w - step * dw, b, lam)[1]",
)
wrong(
    "stale-gradient",
    "keeps the first slopes",
    old="= subgradient(X, y, w, b,",
    new="= subgradient(X, y, 0 * w, 0,",
)
wrong("bias-step-wrong", "b stays 0", old="b - step * db", new="b")
wrong("start-not-zero", "starts at the median", old="), 0.0", new="), np.median(y)")
wrong("steps-skipped", "caps the epochs", old="range(epochs)", new="range(min(epochs, 1000))")
wrong(
    "steps-skipped",
    "stops at tiny steps",
    old="        dw, db =",
    new="        if step < 1e-7: break\n        dw, db =",
)
wrong(
    "fails-on-large-arrays", "one batch", old="= subgradient(X, y,", new="= subgradient(X[:1024], y[:1024],"
)
wrong(
    "steps-skipped",
    "stops at db = 0",
    old="        w, b = w",
    new="        if not db: break\n        w, b = w",
)
wrong(
    "fails-on-integers",
    "w takes the dtype of X",
    old="w - step * dw,",
    new="(w - step * dw).astype(X.dtype),",
)
wrong(
    "state-kept",
    "caches by shape",
    old="    return w, b",
    new="    return SEEN.setdefault((X.shape, lam, lr, epochs), (w, b))",
)
wrong(
    "steps-skipped",
    "stops at dw = 0",
    old="        w, b = w",
    new="        if not dw.any(): break\n        w, b = w",
)


@wrong("not-the-last-step", "keeps the best step")
def train(X, y, lam, lr, epochs):
    path = [(np.zeros(X.shape[1]), 0.0)]
    for t in range(epochs):
        slopes = subgradient(X, y, *path[-1], lam)
        path.append(
            [value - lr / np.sqrt(t + 1) * slope for value, slope in zip(path[-1], slopes, strict=True)]
        )
    return min(path[1:], key=lambda point: loss(X, y, *point, lam))
