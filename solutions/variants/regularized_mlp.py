"""Other right answers to regularized_mlp, and wrong ones with one fault each."""

from copy import deepcopy  # noqa: F401 (an edit uses it)

import numpy as np

from gradelab import equivalent, right, wrong


@right("one row at a time")
def gradients(params, X, y, lam, mask, p):
    W1, w2 = params["W1"], params["w2"]
    grads = {"b2": 0, "w2": lam * w2, "b1": 0, "W1": lam * W1}
    for row, target, kept in zip(X, y, mask, strict=True):
        z = row @ W1 + params["b1"]
        slope = np.where(kept, 1 / (1 - p), 0) * (z > 0)
        error = ((slope * z) @ w2 + params["b2"] - target) / len(y)
        back = error * w2 * slope
        parts = {"W1": np.outer(row, back), "b1": back, "w2": error * slope * z, "b2": error}
        grads = {key: value + parts[key] for key, value in grads.items()}
    return grads


@right("one column at a time")
def max_norm(W, limit):
    result = W.astype(float)
    for column in result.T:
        if (length := np.sqrt(column @ column)) > limit:
            column *= limit / length
    return result.tolist()


@right("one entry at a time")
def jitter(X, sigma, *, rng):
    return [[value + sigma * rng.standard_normal() for value in row] for row in X]


right(
    "a guard against 0",
    old="limit / np.maximum(lengths, limit)",
    new="np.minimum(1, limit / (lengths + 1e-12))",
)
right("a child generator", old="rng.normal(", new="rng.spawn(1)[0].normal(")
right(
    "single precision",
    old="rng.normal(scale=sigma, size=X.shape)",
    new="sigma * rng.standard_normal(X.shape, np.float32)",
)
right(
    "Box-Muller",
    old="rng.normal(scale=sigma, size=X.shape)",
    new="sigma * np.sqrt(-2 * np.log1p(-rng.random(X.shape))) * np.cos(2 * np.pi * rng.random(X.shape))",
)

wrong(
    "no-scaling",
    "in the loss",
    old="_, prediction = forward(params, X, mask, p)",
    new="_, prediction = forward(params, X, mask, 0)",
)
wrong(
    "wrong-scale",
    "p as the keep rate",
    old="_, prediction = forward(params, X, mask, p)",
    new="_, prediction = forward(params, X, mask, 1 - p)",
)
wrong("no-scaling", "in the forward pass", old="* mask / (1 - p)", new="* mask")
wrong("mask-inverted", "1 - mask", old="* mask /", new="* (1 - mask) /")
wrong("mask-ignored", "scaling alone", old="* mask /", new="/")
wrong("mask-ignored", "at p = 0", old="* mask / (1 - p)", new="* (mask / (1 - p) if p else 1)")
wrong(
    "fails-on-unusual-masks",
    "no scale if all are kept",
    old="mask / (1 - p)",
    new="mask / (1 - p * (1 - mask.all()))",
)
wrong("bias-ignored", "no b2", old=' + params["b2"]', new="")
wrong("summed-not-averaged", "summed loss", old="np.mean(", new="np.sum(")
wrong("half-missing", "mean square", old="** 2) / 2 + penalty", new="** 2) + penalty")
wrong(
    "bias-penalized",
    "b1 in the loss",
    old='np.sum(params["w2"] ** 2)',
    new='np.sum(params["w2"] ** 2) + np.sum(params["b1"] ** 2)',
)
wrong("penalty-wrong", "first layer only", old=' + np.sum(params["w2"] ** 2)', new="")
wrong("mask-type", "bools only", old="* mask /", new="* (1 - ~mask) /")
wrong("extreme-p", "p capped", old="* mask / (1 - p)", new="* mask / (1 - min(p, 0.99))")
wrong("extreme-p", "an epsilon", old="* mask / (1 - p)", new="* mask / (1 - p + 1e-8)")
wrong(
    "argument-changed",
    "mask scaled in place",
    old="    penalty =",
    new="    mask = np.asarray(mask, float)\n    mask /= 1 - p\n    penalty =",
)

wrong("summed-not-averaged", "summed gradient", old="(prediction - y) / len(y)", new="prediction - y")
wrong("mask-not-in-backward", "relu alone", old="(hidden > 0)", new='(X @ params["W1"] + params["b1"] > 0)')
wrong("scaling-not-in-backward", "unscaled", old="(hidden > 0) / (1 - p)", new="(hidden > 0)")
wrong("relu-not-in-backward", "mask alone", old="(hidden > 0)", new="mask")
wrong("hidden-before-dropout", "undropped", old="hidden.T", new="forward(params, X, 1, 0)[0].T")
wrong("hidden-gradient-wrong", "b1 averaged twice", old="d_input.sum(", new="d_input.mean(")
wrong(
    "corner-mishandled",
    "slope 1 at 0",
    old="(hidden > 0)",
    new='mask * (X @ params["W1"] + params["b1"] >= 0)',
)
wrong("corner-mishandled", "a dead zone", old="(hidden > 0)", new="(hidden > 1e-8)")
wrong("penalty-wrong", "w2 not decayed", old=' + lam * params["w2"]', new="")
wrong("bias-penalized", "b2 decayed", old="d_prediction.sum()", new='d_prediction.sum() + lam * params["b2"]')
wrong("wrong-shape", "keepdims", old="sum(axis=0)", new="sum(axis=0, keepdims=True)")
wrong("fails-on-small-arrays", "squeezed", old="d_input.sum(axis=0)", new="d_input.sum(axis=0).squeeze()")

wrong("not-by-column", "rows", old="axis=0)\n    return W", new="axis=1, keepdims=True)\n    return W")
wrong("not-by-column", "the whole matrix", old="norm(W, axis=0)", new="norm(W)")
wrong(
    "short-columns-scaled",
    "all to the limit",
    old="np.maximum(lengths, limit)",
    new="lengths",
    also=["zero-column"],
)
wrong(
    "entries-clipped", "clip", old="W * (limit / np.maximum(lengths, limit))", new="np.clip(W, -limit, limit)"
)
wrong(
    "wrong-columns-scaled",
    "compares the squared length",
    old="np.maximum(lengths, limit)",
    new="np.where(lengths**2 > limit, lengths, limit)",
)
wrong("wrong-length", "no root", old="np.linalg.norm(W, axis=0)", new="np.sum(W**2, axis=0)")
wrong(
    "zero-column",
    "0 / 0",
    old="(limit / np.maximum(lengths, limit))",
    new="np.minimum(lengths, limit) / lengths",
)
wrong(
    "fails-on-integers",
    "keeps the dtype",
    old="W * (limit / np.maximum(lengths, limit))",
    new="(W * (limit / np.maximum(lengths, limit))).astype(W.dtype)",
)

wrong("no-noise", "X itself", old="X + rng.normal(scale=sigma, size=X.shape)", new="X")
wrong("wrong-spread", "variance", old="scale=sigma", new="scale=sigma**0.5")
wrong("wrong-spread", "a twentieth too wide", old="scale=sigma", new="scale=1.05 * sigma")
wrong("noise-not-centred", "sigma as the mean", old="scale=sigma", new="loc=sigma")
wrong(
    "noise-not-normal", "uniform", old="normal(scale=sigma,", new="uniform(-sigma * 3**0.5, sigma * 3**0.5,"
)
wrong(
    "noise-not-normal", "tails cut", old="size=X.shape)", new="size=X.shape).clip(-2.9 * sigma, 2.9 * sigma)"
)
wrong("noise-not-independent", "one row of noise", old="size=X.shape", new="size=X.shape[1]")
wrong(
    "noise-not-independent",
    "centred exactly",
    old="rng.normal(scale=sigma, size=X.shape)",
    new="(noise := rng.normal(scale=sigma, size=X.shape)) - noise.mean()",
)
wrong("fails-at-extreme-values", "clips X", old="X + rng", new="X.clip(-1e3, 1e3) + rng")
wrong("noise-depends-on-x", "multiplied", old="X + rng", new="X + X * rng")
wrong("global-random", "global", old="rng.normal", new="np.random.normal")
wrong("fixed-seed", "a seed inside", old="rng.normal", new="np.random.default_rng(0).normal")
wrong("rng-not-advanced", "a copy of rng", old="rng.normal", new="deepcopy(rng).normal")
wrong("fails-on-integers", "noise like X", old="size=X.shape)", new="size=X.shape).astype(X.dtype)")
wrong("rounded", "five decimals", old="size=X.shape)", new="size=X.shape).round(5)")
wrong("fails-at-zero-sigma", "0 taken as missing", old="scale=sigma", new="scale=sigma or 0.1")
wrong(
    "argument-changed",
    "+=",
    old="return X + rng.normal(scale=sigma, size=X.shape)",
    new="X = np.asarray(X, float)\n    X += rng.normal(scale=sigma, size=X.shape)\n    return X",
)

equivalent(
    "jitter: X + rng.normal(scale=sigma, size=X.shape) -> X - rng.normal(scale=sigma, size=X.shape)",
    "The noise is symmetric.",
)
