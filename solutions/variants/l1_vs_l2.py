"""Other right answers to l1_vs_l2, and wrong ones with one fault each."""

from collections import namedtuple

import numpy as np

from gradelab import equivalent, right, wrong


@right("loops and lists")
class _:
    def l1_penalty(w, lam):
        return lam * sum(abs(value) for value in w)

    def l2_penalty(w, lam):
        return np.array(lam * sum(value * value for value in w) / 2)

    def soft_threshold(w, t):
        return [value - t if value > t else value + t if value < -t else 0 for value in w]


@right("coordinate descent")
def fit_l1(X, y, lam, lr=0.1, epochs=500):
    w, b = np.zeros(X.shape[1]), 0.0
    for _ in range(200):
        for j, column in enumerate(X.T):
            if column.any():
                pull = np.mean(column * (y - X @ w - b + column * w[j]))
                w[j] = np.sign(pull) * max(abs(pull) - lam, 0) / np.mean(column**2)
        b = np.mean(y - X @ w)
    return namedtuple("Fit", "w b")(w, b)


@right("FISTA")
def fit_l1(X, y, lam, lr=0.1, epochs=500):
    A = np.column_stack([X, np.ones(len(y))])
    theta = ahead = np.zeros(A.shape[1])
    for k in range(epochs):
        new = ahead - lr * A.T @ (A @ ahead - y) / len(y)
        new[:-1] = soft_threshold(new[:-1], lr * lam)
        theta, ahead = new, new + k / (k + 3) * (new - theta)
    return [list(theta[:-1]), theta[-1]]


@right("gradient descent that stops once it has converged")
def fit_l2(X, y, lam, lr=0.1, epochs=500):
    w, b = np.zeros(X.shape[1]), 0.0
    for _ in range(epochs):
        residuals = X @ w + b - y
        dw, db = X.T @ residuals / len(y) + lam * w, residuals.mean()
        if max(abs(dw).max(), abs(db)) < 1e-5:
            break
        w, b = w - lr * dw, b - lr * db
    return w, b


right("b stepped after w", old="b -= step.sum()", new="b -= lr * np.mean(X @ w + b - y)")
right("b solved exactly", old="b -= step.sum()", new="b = np.mean(y - X @ w)")
right("a ridge of 1e-10 for safety", old="lam * np.eye(d)", new="(lam + 1e-10) * np.eye(d)")
right("a further key", old='"l1_counts":', new='"edges": edges, "l1_counts":')
right("counts as a list", old="np.histogram(w_l1, edges)[0]", new="np.histogram(w_l1, edges)[0].tolist()")

wrong("abs-missing", "plain sum", old="np.sum(np.abs(w))", new="np.sum(w)")
wrong("abs-missing", "size of the sum", old="np.sum(np.abs(w))", new="abs(np.sum(w))")
wrong("half-in-l1", "halved", old="np.sum(np.abs(w))", new="np.sum(np.abs(w)) / 2")
wrong("penalty-averaged", "mean size", old="np.sum(np.abs(w))", new="np.mean(np.abs(w))")
wrong("wrong-penalty", "Euclidean norm", old="np.sum(np.abs(w))", new="np.linalg.norm(w)")
wrong("fails-on-zeros-or-repeats", "smoothed", old="np.abs(w)", new="np.sqrt(w**2 + 1e-12)")
wrong("argument-changed", "abs in place", old="np.abs(w)", new="np.abs(w, out=w)")
wrong("half-missing", "no half", old="lam / 2", new="lam")
wrong("norm-not-squared", "the norm", old="np.sum(w**2)", new="np.linalg.norm(w)")
wrong("sum-squared", "square of the sum", old="np.sum(w**2)", new="np.sum(w) ** 2")
wrong(
    "fails-on-integers",
    "halves in integers",
    old="lam / 2 * np.sum(w**2)",
    new="lam * (w @ w / 2).astype(w.dtype)",
)
wrong("fails-at-zero-lam", "a default for lam = 0", old="lam / 2", new="(lam or 0.01) / 2")

wrong("hard-threshold", "hard", old="w - np.minimum(np.maximum(w, -t), t)", new="w * (abs(w) > t)")
wrong("sign-lost", "sizes", old="w - np.minimum(np.maximum(w, -t), t)", new="np.maximum(abs(w) - t, 0)")
wrong("sign-lost", "one side", old="w - np.minimum(np.maximum(w, -t), t)", new="np.maximum(w - t, 0)")
wrong("clipped-not-shrunk", "clip", old="w - np.minimum", new="np.minimum")
wrong(
    "overshoots-zero",
    "no stop",
    old="np.minimum(np.maximum(w, -t), t)",
    new="t * np.sign(w)",
    also=["no-exact-zeros"],
)
wrong("no-exact-zeros", "nearly 0", old="-t), t)", new="-t), t) + 1e-12")
wrong(
    "fails-on-integers",
    "keeps the dtype",
    old="return w - np.minimum(np.maximum(w, -t), t)",
    new="return (w - np.clip(w, -t, t)).astype(w.dtype)",
)

wrong(
    "no-exact-zeros",
    "subgradient steps",
    old="soft_threshold(w - X.T @ step, lr * lam)",
    new="w - X.T @ step - lr * lam * np.sign(w)",
)
wrong("threshold-without-lr", "threshold lam", old="lr * lam", new="lam")
wrong("penalty-strength-wrong", "threshold halved", old="lr * lam", new="lr * lam / 2")
wrong("penalty-missing", "threshold 0", old="lr * lam", new="0")
wrong("summed-not-averaged", "lasso on the sum", old="lr / n *", new="lr *")
wrong("summed-not-averaged", "lam / n", old="lr * lam", new="lr * lam / n")
wrong(
    "bias-penalized",
    "b thresholded",
    old="b -= step.sum()",
    new="b = soft_threshold(b - step.sum(), lr * lam)",
)
wrong("bias-not-fitted", "b stays 0", old="b -= step.sum()", new="pass")
wrong("bias-not-fitted", "b is held at the mean", old="b -= step.sum()", new="b = y.mean()")
wrong("fails-on-small-arrays", "guesses the layout", old="X.T @ step", new="(X if n == d else X.T) @ step")
wrong("bias-wrong", "b is the mean of y", old="return w, float(b)", new="return w, y.mean()")
wrong("small-weights-zeroed", "snaps to 0", old="return w, float(b)", new="return w * (abs(w) > 0.01), b")
wrong(
    "small-weights-zeroed",
    "thresholds again",
    old="return w, float(b)",
    new="return w * (abs(w) > lr * lam), b",
)
wrong("swapped-results", "b first", old="return w, float(b)", new="return b, w")
wrong(
    "minimum-not-reached",
    "stops early",
    old="b -= step.sum()",
    new="b -= step.sum()\n        if abs(step.sum()) < 2e-4:\n            break",
)
wrong(
    "fails-near-threshold",
    "t = 0 taken as missing",
    old='at exactly 0."""\n    return w -',
    new='at exactly 0."""\n    t = t or 0.01\n    return w -',
    also=["fails-at-zero-lam"],
)
wrong(None, "100 epochs", old="range(epochs)", new="range(100)")
wrong(
    "fails-at-extreme-values", "clipped gradient", old="w - X.T @ step", new="w - np.clip(X.T @ step, -1, 1)"
)
wrong("argument-changed", "shifts y", old="    return w, float(b)", new="    y -= 1\n    return w, float(b)")

wrong("half-missing", "ridge with 2 * lam", old="lam * np.eye(d)", new="2 * lam * np.eye(d)")
wrong("summed-not-averaged", "ridge on the sum", old="lam * np.eye(d)", new="lam / n * np.eye(d)")
wrong("features-rescaled", "standardized", old="lam * np.eye(d)", new="lam * np.diag(X.var(axis=0))")
wrong("fails-at-zero-lam", "a floor on lam", old="lam * np.eye(d)", new="max(lam, 0.05) * np.eye(d)")
wrong("bias-wrong", "means not put back", old="y.mean() - means @ w", new="y.mean()")
wrong("fails-on-integers", "centred keeps the dtype", old="X - means", new="(X - means).astype(X.dtype)")
wrong(
    "fails-on-small-arrays",
    "squeezed",
    old="return w, float(y.mean()",
    new="return w.squeeze(), float(y.mean()",
)


@wrong("bias-penalized", "a column of ones")
def fit_l2(X, y, lam, lr=0.1, epochs=500):
    A = np.column_stack([X, np.ones(len(y))])
    theta = np.linalg.solve(A.T @ A / len(y) + lam * np.eye(A.shape[1]), A.T @ y / len(y))
    return theta[:-1], theta[-1]


@wrong("state-kept", "a cache keyed on shape")
class _:
    fits, ridge = {}, fit_l2

    def fit_l2(X, y, lam, lr=0.1, epochs=500):
        return fits.setdefault((X.shape, lam), ridge(X, y, lam))


@wrong("fails-on-degenerate-features", "divides by each feature's size")
class _:
    ridge = fit_l2

    def fit_l2(X, y, lam, lr=0.1, epochs=500):
        w, b = ridge(X, y, lam)
        return w * abs(X).sum(axis=0) / abs(X).sum(axis=0), b


wrong("near-zero-counted", "isclose", old="w_l1 == 0", new="np.isclose(w_l1, 0)")
wrong("vectors-mixed-up", "w_l1 twice", old="w_l2 == 0", new="w_l1 == 0")
wrong(
    "edges-ignored",
    "only their number",
    old='(w_l1, edges)[0],\n        "l2_counts": np.histogram(w_l2, edges)',
    new='(w_l1, len(edges) - 1)[0],\n        "l2_counts": np.histogram(w_l2, len(edges) - 1)',
)
wrong(
    "edge-in-wrong-bin",
    "right edges",
    old="np.histogram(w_l2, edges)[0]",
    new="np.histogram(-w_l2, -edges[::-1])[0][::-1]",
)
wrong("outside-weights", "clipped in", old="(w_l1, edges)", new="(np.clip(w_l1, edges[0], edges[-1]), edges)")
wrong("argument-changed", "sorts", old="    return {", new="    w_l2.sort()\n    return {")
wrong(
    "wrong-signature",
    "renamed",
    old="def l1_penalty(w: np.ndarray, lam: float) -> float:",
    new="def l1_penalty(w, alpha):\n    lam = alpha",
)

equivalent(
    "fit_l1: X: np.ndarray, y: np.ndarray, lam: float, lr: float=0.1, epochs: int=500 -> "
    "X: np.ndarray, y: np.ndarray, lam: float, lr: float=0.15000000000000002, epochs: int=500",
    "Descent reaches the same minimum.",
)
equivalent(
    "fit_l1: X: np.ndarray, y: np.ndarray, lam: float, lr: float=0.1, epochs: int=500 -> "
    "X: np.ndarray, y: np.ndarray, lam: float, lr: float=0.1, epochs: int=501",
    "Descent reaches the same minimum.",
)
equivalent("fit_l1: (np.zeros(d), 0.0) -> (np.zeros(d), 1.0)", "Descent reaches the same minimum.")
equivalent(
    "fit_l2: X: np.ndarray, y: np.ndarray, lam: float, lr: float=0.1, epochs: int=500 -> "
    "X: np.ndarray, y: np.ndarray, lam: float, lr: float=0.15000000000000002, epochs: int=500",
    "The closed form ignores it.",
)
equivalent(
    "fit_l2: X: np.ndarray, y: np.ndarray, lam: float, lr: float=0.1, epochs: int=500 -> "
    "X: np.ndarray, y: np.ndarray, lam: float, lr: float=0.1, epochs: int=501",
    "The closed form ignores it.",
)


@wrong("state-kept", "every call fills the same dict")
class _:
    summarize, result = compare_weights, {}

    def compare_weights(w_l1, w_l2, edges):
        result.update(summarize(w_l1, w_l2, edges))
        return result
