"""regularized_mlp with a switch for each mistake. With no switch set, these functions are right."""

from functools import partial

import numpy as np

from graders.support import fitting
from graders.support import regularized_mlp as known


def inverted(mask, p):
    return mask / (1 - p)


def unscaled(mask, p):
    return mask


def forward(params, X, y, mask, p, *, drop=inverted, relu=True, b1=1, b2=1):
    """The slope of relu, its output, the factors of dropout, and the residuals."""
    z = X @ params["W1"] + b1 * params["b1"]
    slope = z > 0 if relu else 1
    factors = drop(mask, p)
    return slope, z * slope, factors, (z * slope * factors) @ params["w2"] + b2 * params["b2"] - y


def loss(params, X, y, lam, mask, p, *, total=np.mean, half=0.5, biases=(), **switches):
    residuals = forward(params, X, y, mask, p, **switches)[-1]
    penalty = sum(np.sum(params[key] ** 2) for key in ("W1", "w2", *biases))
    return half * total(residuals**2) + lam / 2 * penalty


def gradients(
    params,
    X,
    y,
    lam,
    mask,
    p,
    *,
    total=np.mean,
    half=0.5,
    biases=(),
    back=None,
    gate=True,
    dropped=True,
    **switches,
):
    slope, active, factors, residuals = forward(params, X, y, mask, p, **switches)
    d_out = 2 * half * residuals * total(np.ones(len(y))) / len(y)
    d_in = np.outer(d_out, params["w2"]) * (back(mask, p) if back else factors) * (slope if gate else 1)
    hidden = active * factors if dropped else active
    data = {"W1": X.T @ d_in, "b1": d_in.sum(axis=0), "w2": d_out @ hidden, "b2": d_out.sum()}
    return {key: value + lam * params[key] * (key in ("W1", "w2", *biases)) for key, value in data.items()}


def max_norm(
    W, limit, *, length=lambda W: np.linalg.norm(W, axis=0), factor=lambda ratio: np.minimum(ratio, 1)
):
    return W * factor(limit / length(W))


def max_norm_of_some(W, limit, *, size):
    return np.where(size(W) > limit, max_norm(W, limit, factor=np.positive), W)


FORWARD = {
    known.NO_SCALING: [{"drop": unscaled}],
    known.WRONG_SCALING: [
        {"drop": lambda mask, p: mask / p},
        {"drop": lambda mask, p: mask * (1 - p)},
        {"drop": lambda mask, p: mask / mask.mean()},
    ],
    known.MASK_IGNORED: [{"drop": lambda mask, p: 1}, {"drop": lambda mask, p: 1 / (1 - p)}],
    known.MASK_INVERTED: [{"drop": lambda mask, p: (1 - mask) / (1 - p)}],
    known.NO_RELU: [{"relu": False}],
    known.BIAS_IGNORED: [{"b1": 0}, {"b2": 0}, {"b1": 0, "b2": 0}],
    fitting.SUMMED: [{"total": np.sum}],
    known.NO_HALF: [{"half": 1}],
    known.BIAS_PENALIZED: [{"biases": keys} for keys in (["b1"], ["b2"], ["b1", "b2"])],
}
BACKWARD = {
    known.NO_SCALING: [{"drop": unscaled}, {"drop": unscaled, "back": inverted}],
    known.BACKWARD_MASK: [{"back": lambda mask, p: 1}, {"back": lambda mask, p: 1 / (1 - p)}],
    known.BACKWARD_SCALE: [{"back": unscaled}],
    known.BACKWARD_RELU: [{"gate": False}],
    known.UNDROPPED: [{"dropped": False}],
}
LOSS, GRADIENTS = (
    {mistake: [partial(function, **one) for one in many] for mistake, many in table.items()}
    for function, table in ((loss, FORWARD), (gradients, FORWARD | BACKWARD))
)
MAX_NORM = {
    known.BY_ROW: [
        partial(max_norm, length=lambda W: np.linalg.norm(W, axis=1, keepdims=True)),
        partial(max_norm, length=np.linalg.norm),
        partial(max_norm, length=lambda W: np.linalg.norm(W, axis=0).max()),
    ],
    known.ALL_SCALED: [
        partial(max_norm, factor=np.positive),
        partial(max_norm, factor=partial(np.maximum, 1)),
    ],
    known.WRONG_COLUMNS: [
        partial(max_norm_of_some, size=lambda W: np.sum(W**2, axis=0)),
        partial(max_norm_of_some, size=lambda W: abs(W).sum(axis=0)),
        partial(max_norm_of_some, size=lambda W: abs(W).max(axis=0)),
    ],
    known.ENTRIES_CLIPPED: [partial(max_norm, length=np.abs)],
    known.WRONG_LENGTH: [
        partial(max_norm, length=lambda W: np.sum(W**2, axis=0)),
        partial(max_norm, length=lambda W: abs(W).sum(axis=0)),
        partial(max_norm, length=lambda W: abs(W).max(axis=0)),
        partial(max_norm, factor=lambda ratio: np.minimum(ratio, 1) ** 2),
        lambda W, limit: max_norm(W, limit, factor=lambda ratio: np.where(ratio < 1, ratio / limit, 1)),
    ],
}
