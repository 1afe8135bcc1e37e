"""robust_ridge with a switch for each mistake. With no switch set, these functions are right."""

from functools import partial

import numpy as np

from graders.support import fitting
from graders.support import robust_ridge as known


def loss(X, y, w, b, lam, *, error=np.abs, total=np.mean, bias=1, bias_penalty=0):
    return total(error(X @ w + bias * b - y)) + lam / 2 * (w @ w + bias_penalty * b**2)


def subgradient(X, y, w, b, lam, *, slope=np.sign, total=np.mean, bias=1, penalty=1, bias_penalty=0):
    slopes = slope(X @ w + bias * b - y)
    return total(X.T * slopes, axis=1) + penalty * lam * w, total(slopes) + bias_penalty * lam * b


def train(
    X, y, lam, lr, epochs, *, slopes=subgradient, decay=lambda t: (t + 1) ** -0.5, extra=0, again=False
):
    w, b = np.zeros(X.shape[1]), 0.0
    for t in range(epochs + extra):
        dw, db = slopes(X, y, w, b, lam)
        w = w - lr * decay(t) * dw
        b = b - lr * decay(t) * (slopes(X, y, w, b, lam)[1] if again else db)
    return w, b


def best_step(X, y, lam, lr, epochs, *, first=1):
    steps = (train(X, y, lam, lr, count) for count in range(first, epochs + 1))
    return min(steps, key=lambda step: loss(X, y, *step, lam))


def mean_step(X, y, lam, lr, epochs):
    ws, bs = zip(*(train(X, y, lam, lr, count + 1) for count in range(epochs)), strict=True)
    return np.mean(ws, axis=0), np.mean(bs)


LOSS = {
    known.NOT_ABSOLUTE: [
        partial(loss, error=error)
        for error in (np.square, np.positive, np.negative, lambda r: r**2 / 2, lambda r: abs(r.mean()))
    ],
    fitting.SUMMED: [partial(loss, total=np.sum)],
    fitting.BIAS_IGNORED: [partial(loss, bias=0)],
    fitting.BIAS_PENALIZED: [partial(loss, bias_penalty=1)],
}
SUBGRADIENT = {
    known.NOT_ABSOLUTE: [partial(subgradient, slope=slope) for slope in (np.positive, lambda r: 2 * r)],
    fitting.SUMMED: [
        partial(subgradient, total=np.sum),
        lambda *point: (subgradient(*point, total=np.sum)[0], subgradient(*point)[1]),
        lambda *point: (subgradient(*point)[0], subgradient(*point, total=np.sum)[1]),
    ],
    fitting.BIAS_IGNORED: [partial(subgradient, bias=0)],
    fitting.BIAS_PENALIZED: [partial(subgradient, bias_penalty=1)],
    fitting.UPHILL: [partial(subgradient, slope=lambda r: -np.sign(r))],
    fitting.PENALTY: [partial(subgradient, penalty=factor) for factor in (0, 0.5, 2, -1)],
}
DECAYS = (
    lambda t: 1,
    lambda t: 1 / (t + 1),
    lambda t: (t + 1) ** 0.5,
    lambda t: (t + 2) ** -0.5,
    lambda t: max(t, 1) ** -0.5,
    lambda t: 1 / (t**0.5 + 1),
    lambda t: np.prod(np.arange(1, t + 2) ** -0.5),
)
# train is built on the subgradient, so it inherits each of its mistakes.
TRAIN = {mistake: [partial(train, slopes=one) for one in wrong] for mistake, wrong in SUBGRADIENT.items()} | {
    fitting.UPHILL: [
        partial(train, slopes=SUBGRADIENT[fitting.UPHILL][0]),
        partial(train, decay=lambda t: -((t + 1) ** -0.5)),
    ],
    known.STEP_SIZE: [partial(train, decay=decay) for decay in DECAYS],
    fitting.STEP_COUNT: [partial(train, extra=-1), partial(train, extra=1)],
    fitting.TWO_GRADIENTS: [partial(train, again=True)],
    fitting.BIAS_STEP: [partial(train, slopes=lambda *point: (subgradient(*point)[0], 0))],
    known.STALE: [partial(train, slopes=lambda X, y, w, b, lam: subgradient(X, y, 0 * w, 0, lam))],
    known.NOT_LAST: [best_step, partial(best_step, first=0), mean_step],
}
