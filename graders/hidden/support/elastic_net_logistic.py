"""elastic_net_logistic with a switch for each mistake. With no switch set, these functions are right."""

from functools import partial

import numpy as np

from graders.support import elastic_net_logistic as known
from graders.support import fitting


def sigmoid(z):
    return (1 + np.tanh(z / 2)) / 2


def loss(X, y, w, b, *, total=np.mean, bias=1, sign=1, zeros=1):
    z = sign * (X @ w + bias * b)
    return total(y * np.logaddexp(0, -z) + zeros * (1 - y) * np.logaddexp(0, z))


def gradient(X, y, w, b, *, total=np.mean, bias=1, error=lambda z, y: sigmoid(z) - y):
    errors = error(X @ w + bias * b, y)
    return total(X.T * errors, axis=1), total(errors)


def penalty(w, lam, l1_ratio, *, shares=lambda ratio: (ratio, 1 - ratio), size=np.abs):
    l1, l2 = shares(l1_ratio)
    return lam * (l1 * size(w).sum() + l2 / 2 * (w @ w))


def soft(w, t):
    return w - np.clip(w, -t, t)


# Each update takes the weights, the gradient step, the L2 decay and the L1 threshold.
def proximal(w, step, decay, t):
    return soft(w - step - decay * w, t)


def plain(b, step, decay, t):
    return b - step


def fit(
    X,
    y,
    lam,
    l1_ratio,
    lr,
    epochs,
    *,
    slopes=gradient,
    shares=lambda ratio: (ratio, 1 - ratio),
    move_w=proximal,
    move_b=plain,
    scale_t=True,
    seen=None,
    extra=0,
):
    w, b = np.zeros(X.shape[1]), 0.0
    l1, l2 = shares(l1_ratio)
    decay, t = lr * lam * l2, (lr if scale_t else 1) * lam * l1
    for _ in range(epochs + extra):
        dw, db = slopes(X, y, w, b)
        if seen:  # The weights from which db is computed again.
            db = slopes(X, y, seen(w, lr * dw, decay, t), b)[1]
        w, b = move_w(w, lr * dw, decay, t), move_b(b, lr * db, decay, t)
    return w, b


def switched(function, switch, table):
    """For each mistake of `table`, `function` with `switch` set to each of its settings."""
    return {mistake: [partial(function, **{switch: one}) for one in many] for mistake, many in table.items()}


LOSS = {
    fitting.SUMMED: [partial(loss, total=np.sum)],
    fitting.BIAS_IGNORED: [partial(loss, bias=0)],
    known.LABELS_SWAPPED: [partial(loss, sign=-1)],
    known.ONE_CLASS: [partial(loss, zeros=0), lambda X, y, w, b: np.logaddexp(0, -y * (X @ w + b)).mean()],
}
ERRORS = {
    known.LABELS_SWAPPED: [lambda z, y: sigmoid(-z) - y, lambda z, y: sigmoid(z) - (1 - y)],
    known.ONE_CLASS: [lambda z, y: -y * sigmoid(-z)],
    known.NO_SIGMOID: [lambda z, y: z - y, lambda z, y: 1.0 * (z > 0) - y, lambda z, y: 1.0 * (z >= 0) - y],
}
GRADIENT = switched(gradient, "error", ERRORS) | {
    fitting.SUMMED: [
        partial(gradient, total=np.sum),
        lambda X, *rest: (len(X) * gradient(X, *rest)[0], gradient(X, *rest)[1]),
        lambda X, *rest: (gradient(X, *rest)[0], len(X) * gradient(X, *rest)[1]),
    ],
    fitting.BIAS_IGNORED: [partial(gradient, bias=0), lambda *args: (gradient(*args)[0], 0)],
}
SHARES = {
    known.RATIO_SWAPPED: [lambda r: (1 - r, r)],
    known.RATIO_IGNORED: [lambda r: (1, 1), lambda r: (0.5, 0.5), lambda r: (r, 1), lambda r: (1, 1 - r)],
}
PENALTY = switched(penalty, "shares", SHARES) | {fitting.NO_ABS: [partial(penalty, size=np.positive)]}
UPDATES = {
    fitting.HARD: [lambda w, step, decay, t: (moved := w - step - decay * w) * (abs(moved) > t)],
    fitting.SIGN_LOST: [lambda *args: abs(proximal(*args)), lambda *args: np.maximum(proximal(*args), 0)],
    fitting.NO_ZEROS: [
        lambda w, step, decay, t: w - step - decay * w - t * np.sign(w),
        lambda w, step, decay, t: (moved := w - step - decay * w) - t * np.sign(moved),
    ],
    known.ORDER: [
        lambda w, step, decay, t: soft(w, t) - step - decay * w,
        lambda w, step, decay, t: soft(w - step, t) / (1 + decay),
        lambda w, step, decay, t: soft(w - step, t) * (1 - decay),
        lambda w, step, decay, t: soft((w - step) * (1 - decay), t),
    ],
}
BIAS_UPDATES = (
    proximal,
    lambda b, step, decay, t: soft(b - step, t),
    lambda b, step, decay, t: b - step - decay * b,
)
# A fit is built on the gradient, so it inherits each of its mistakes.
FIT = (
    switched(fit, "slopes", GRADIENT)
    | switched(fit, "shares", SHARES)
    | switched(fit, "move_w", UPDATES)
    | switched(fit, "move_b", {fitting.BIAS_PENALIZED: BIAS_UPDATES})
    | switched(fit, "extra", {fitting.STEP_COUNT: (-1, 1)})
    | {fitting.THRESHOLD: [partial(fit, scale_t=False)]}
    | switched(
        fit, "seen", {fitting.TWO_GRADIENTS: (proximal, lambda w, step, decay, t: w - step - decay * w)}
    )
)
