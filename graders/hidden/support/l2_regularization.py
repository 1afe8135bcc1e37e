"""l2_regularization with a switch for each mistake. With no switch set, these functions are right."""

from functools import partial

import numpy as np

from graders.support import fitting
from graders.support import l2_regularization as known


def loss(
    X, y, w, b, lam, *, error=lambda r: np.mean(r**2), half=0.5, bias=1, penalty=lambda w, b, n: w @ w / 2
):
    return half * error(X @ w + bias * b - y) + lam * penalty(w, b, len(y))


def gradient(
    X, y, w, b, lam, *, over=lambda n, d: (n, n), bias=1, penalty=lambda w, n: w, bias_penalty=0, sign=1
):
    """`over` gives what the sums in dw and in db are divided by."""
    residuals = X @ w + bias * b - y
    for_w, for_b = over(*X.shape)
    dw = X.T @ residuals / for_w + lam * penalty(w, len(y))
    return sign * dw, sign * (residuals.sum() / for_b + bias_penalty * lam * b)


def descend(
    X,
    y,
    lam,
    lr,
    epochs,
    *,
    slopes=gradient,
    prepare=np.asarray,
    start=(0, 0),
    extra=0,
    again=None,
    bias_step=lambda lr: lr,
    decay=None,
):
    """Every (w, b) on the way, from the start."""
    X = prepare(X)
    w, b = np.full(X.shape[1], float(start[0])), start[1]
    path = [(w, b)]
    for _ in range(epochs + extra):
        dw, db = slopes(X, y, w, b, lam)
        if again == "db":
            db = slopes(X, y, w - lr * dw, b, lam)[1]
        elif again == "dw":
            dw = slopes(X, y, w, b - lr * db, lam)[0]
        w = decay(w, dw - lam * w, lam, lr) if decay else w - lr * dw
        b = b - bias_step(lr) * db
        path.append((w, b))
    return path


def train(*arguments, **switches):
    return descend(*arguments, **switches)[-1]


def each(function, switch, *values):
    return [partial(function, **{switch: value}) for value in values]


DATA_LOSS = {
    fitting.SUMMED: each(loss, "error", lambda r: r @ r, lambda r: r @ r / (len(r) - 1)),
    known.DATA_FACTOR: each(loss, "half", 1, 0.25),
    known.NOT_SQUARED: [
        partial(loss, error=error, half=half)
        for error in (
            np.mean,
            lambda r: np.mean(abs(r)),
            lambda r: np.mean(r) ** 2,
            lambda r: np.mean(r**2) ** 0.5,
        )
        for half in (0.5, 1)
    ],
    fitting.BIAS_IGNORED: each(loss, "bias", 0, -1),
}
LOSS = DATA_LOSS | {
    fitting.NO_HALF: each(loss, "penalty", lambda w, b, n: w @ w, lambda w, b, n: w @ w / 4),
    known.PENALTY_FORM: each(
        loss,
        "penalty",
        lambda w, b, n: np.sqrt(w @ w) / 2,
        lambda w, b, n: np.sum(abs(w)) / 2,
        lambda w, b, n: np.sum(w) / 2,
        lambda w, b, n: np.sum(w) ** 2 / 2,
        lambda w, b, n: np.mean(w**2) / 2,
        lambda w, b, n: w[1:] @ w[1:] / 2,
    ),
    known.PENALTY_AVERAGED: each(loss, "penalty", lambda w, b, n: w @ w / 2 / n),
    known.PENALTY_SIGN: each(loss, "penalty", lambda w, b, n: -w @ w / 2),
    fitting.NO_PENALTY: each(loss, "penalty", lambda w, b, n: 0),
    fitting.BIAS_PENALIZED: each(loss, "penalty", lambda w, b, n: (w @ w + b**2) / 2),
}
GRADIENT = {
    fitting.SUMMED: each(
        gradient,
        "over",
        lambda n, d: (1, 1),
        lambda n, d: (1, n),
        lambda n, d: (n, 1),
        lambda n, d: (d, d),
        lambda n, d: (d, n),
        lambda n, d: (n - 1, n - 1),
        lambda n, d: (n - 1, n),
    ),
    known.DATA_FACTOR: each(
        gradient,
        "over",
        lambda n, d: (n / 2, n / 2),
        lambda n, d: (2 * n, 2 * n),
        lambda n, d: (n / 2, n),
        lambda n, d: (n, n / 2),
    ),
    fitting.BIAS_IGNORED: each(gradient, "bias", 0, -1),
    fitting.UPHILL: [
        partial(gradient, sign=-1),
        *each(gradient, "over", lambda n, d: (-n, -n), lambda n, d: (-n, n), lambda n, d: (n, -n)),
    ],
    known.PENALTY_FACTOR: each(gradient, "penalty", lambda w, n: 2 * w, lambda w, n: w / 2),
    known.PENALTY_FORM: each(
        gradient,
        "penalty",
        lambda w, n: np.sign(w),
        lambda w, n: abs(w),
        lambda w, n: w**2,
        lambda w, n: w.sum(),
        lambda w, n: w / len(w),
    ),
    known.PENALTY_AVERAGED: each(gradient, "penalty", lambda w, n: w / n),
    known.PENALTY_SIGN: each(gradient, "penalty", lambda w, n: -w),
    fitting.NO_PENALTY: each(gradient, "penalty", lambda w, n: 0),
    fitting.BIAS_PENALIZED: each(gradient, "bias_penalty", 1),
}


def descent_mistakes(function):
    """The ways in which `function` can err, if it passes its switches on to `descend`."""
    return {mistake: each(function, "slopes", *wrong) for mistake, wrong in GRADIENT.items()} | {
        fitting.TWO_GRADIENTS: each(function, "again", "db", "dw"),
        fitting.BIAS_STEP: each(function, "bias_step", lambda lr: 0, lambda lr: 1),
        fitting.RESCALED: each(
            function,
            "prepare",
            lambda X: X - X.mean(0),
            lambda X: X / X.std(0),
            lambda X: (X - X.mean(0)) / X.std(0),
        ),
        fitting.START: each(function, "start", (1, 0), (0, 1), (1, 1)),
        known.DECAY: each(
            function,
            "decay",
            lambda w, dw, lam, lr: (w - lr * dw) * (1 - lr * lam),
            lambda w, dw, lam, lr: (w - lr * dw) / (1 + lr * lam),
            lambda w, dw, lam, lr: w - lr * dw - lam * w,
        ),
    }


TRAIN = descent_mistakes(train) | {fitting.STEP_COUNT: each(train, "extra", -1, 1)}
