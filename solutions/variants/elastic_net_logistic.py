"""Other right answers to elastic_net_logistic, and wrong ones with one fault each."""

import math

import numpy as np

from gradelab import right, wrong


@right("loops, lists and the math module")
class _:
    def logistic_loss(X, y, w, b):
        logits = [sum(x * v for x, v in zip(row, w, strict=True)) + b for row in X]
        costs = [max(z, 0) - z * t + math.log1p(math.exp(-abs(z))) for z, t in zip(logits, y, strict=True)]
        return sum(costs) / len(costs)

    def elastic_net_penalty(w, lam, l1_ratio=0.5):
        return np.array(sum(lam * l1_ratio * abs(v) + lam * (1 - l1_ratio) * v * v / 2 for v in w))


right(
    "a sigmoid that overflows harmlessly",
    old="np.exp(-np.logaddexp(0, -(X @ w + b)))",
    new="1 / (1 + np.exp(-(X @ w + b)))",
)
right("logits clipped in the gradient only", old="-(X @ w + b)", new="-np.clip(X @ w + b, -30, 30)")
right("signed margins", old="np.logaddexp(0, z) - y * z", new="np.logaddexp(0, np.where(y == 1, -z, z))")
right(
    "decay, then the step",
    old="w - lr * (dw + lam * (1 - l1_ratio) * w)",
    new="(1 - lr * lam * (1 - l1_ratio)) * w - lr * dw",
)
right("a list of results", old="return w, b", new="return [w.tolist(), np.array(b)]")

wrong("summed-not-averaged", "summed loss", old="np.mean(", new="np.sum(")
wrong("bias-ignored", "no b in the loss", old="z = X @ w + b", new="z = X @ w")
wrong("labels-swapped", "1 - y", old="- y * z", new="- (1 - y) * z")
wrong("label-0-ignored", "labels as signs", old="np.logaddexp(0, z) - y * z", new="np.logaddexp(0, -y * z)")
wrong("constant-factor", "bits", old="- y * z)", new="- y * z) / np.log(2)")
wrong("unstable-for-large-logits", "log of 1 + exp", old="np.logaddexp(0, z)", new="np.log1p(np.exp(z))")
wrong(
    "unstable-for-large-logits",
    "clipped logits",
    old="z = X @ w + b",
    new="z = np.clip(X @ w + b, -5000, 5000)",
)
wrong(
    "unstable-for-large-logits",
    "math.exp",
    old="np.logaddexp(0, z)",
    new="np.array([math.log(1 + math.exp(v)) for v in z])",
)
wrong(
    "unstable-for-large-logits",
    "a cutoff",
    old="np.logaddexp(0, z)",
    new="np.where(abs(z) > 10, z.clip(0), np.logaddexp(0, z))",
)
wrong("fails-on-small-arrays", "squeezed logits", old="z = X @ w + b", new="z = X.squeeze() @ w + b")
wrong(
    "argument-changed",
    "labels made signs",
    old="    return float(np.mean(np.logaddexp(0, z) - y * z))",
    new="    y[y == 0] = -1\n    return np.mean(np.logaddexp(0, -y * z))",
)

wrong("summed-not-averaged", "summed gradient", old="(q - y) / len(y)", new="q - y")
wrong("summed-not-averaged", "summed db", old="dz.sum()", new="(q - y).sum()")
wrong("sign-flipped", "y - q", old="(q - y)", new="(y - q)")
wrong("labels-swapped", "sigmoid mirrored", old="-(X @ w + b)", new="X @ w + b")
wrong("not-a-probability", "logits", old="np.exp(-np.logaddexp(0, -(X @ w + b)))", new="X @ w + b")
wrong(
    "unstable-for-large-logits",
    "exp over exp",
    old="np.exp(-np.logaddexp(0, -(X @ w + b)))",
    new="np.exp(X @ w + b) / (1 + np.exp(X @ w + b))",
)
wrong("unstable-for-large-logits", "clipped q", old="(q - y)", new="(q.clip(1e-7, 1 - 1e-7) - y)")
wrong("fails-on-integers", "dw like w", old="X.T @ dz", new="(X.T @ dz).astype(w.dtype)")

wrong(
    "ratio-swapped", "in the penalty", old='penalties."""', new='penalties."""\n    l1_ratio = 1 - l1_ratio'
)
wrong("abs-missing", "plain sum", old="np.sum(np.abs(w))", new="np.sum(w)")
wrong("l2-part-wrong", "no half", old="(1 - l1_ratio) / 2", new="(1 - l1_ratio)")
wrong("l1-part-wrong", "mean size", old="np.sum(np.abs(w))", new="np.mean(np.abs(w))")
wrong("default-changed", "l1_ratio", old="l1_ratio: float = 0.5) ->", new="l1_ratio: float = 0.15) ->")

wrong("threshold-without-lr", "lam * l1_ratio", old="lr * lam * l1_ratio", new="lam * l1_ratio")
wrong("ratio-ignored", "lr * lam", old="lr * lam * l1_ratio", new="lr * lam")
wrong("l1-part-wrong", "threshold halved", old="lr * lam * l1_ratio", new="lr * lam * l1_ratio / 2")
wrong("l2-part-wrong", "2 * lam", old="dw + lam", new="dw + 2 * lam")
wrong(
    "hard-threshold",
    "hard",
    old="np.sign(w) * np.maximum(np.abs(w) - threshold, 0)",
    new="w * (abs(w) > threshold)",
)
wrong("sign-lost", "sizes", old="np.sign(w) * ", new="")
wrong("no-exact-zeros", "no stop", old="np.maximum(np.abs(w) - threshold, 0)", new="(np.abs(w) - threshold)")
wrong("no-exact-zeros", "nearly 0", old="threshold, 0)", new="threshold, 1e-12)")
wrong("bias-penalized", "b decays", old="lr * db", new="lr * (db + lam * (1 - l1_ratio) * b)")
wrong("two-gradients", "db afterwards", old="lr * db", new="lr * logistic_gradient(X, y, w, b)[1]")
wrong(
    "steps-out-of-order",
    "decay after the step",
    old="w - lr * (dw + lam * (1 - l1_ratio) * w)",
    new="(w - lr * dw) * (1 - lr * lam * (1 - l1_ratio))",
)
wrong("step-count-wrong", "one short", old="range(epochs)", new="range(1, epochs)")
wrong("steps-skipped", "50 at most", old="range(epochs)", new="range(min(epochs, 50))")
wrong(
    "steps-skipped",
    "stops on a small step",
    old="b -= lr * db",
    new="b -= lr * db\n        if lr * abs(dw).max() < 1e-6:\n            break",
)
wrong(
    "fails-on-pure-penalty",
    "0 taken as missing",
    old="    threshold =",
    new="    l1_ratio = l1_ratio or 0.5\n    threshold =",
)
wrong("default-changed", "epochs", old="epochs: int = 100", new="epochs: int = 200")
wrong(
    "steps-skipped", "stops at w = 0", old="b -= lr * db", new="b -= lr * db\n        if not w.any(): break"
)
