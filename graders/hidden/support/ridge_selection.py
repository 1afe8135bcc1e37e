"""ridge_selection with a switch for each mistake. With no switch set, these functions are right."""

from functools import partial

import numpy as np

from graders.support import fitting
from graders.support import ridge_selection as known


def powers(x, degree, *, first=1, last=0, step=1):
    return x[:, None] ** np.arange(first, degree + last + 1.0)[::step]


def standardize(train, val, *, centre=np.mean, spread=np.std, axis=0, mean_from="train", std_from="train"):
    def scaled(own):
        rows = {"train": train, "val": val, "own": own, "all": np.vstack([train, val])}
        divisor = spread(rows[std_from], axis=axis)
        return (own - centre(rows[mean_from], axis=axis)) / np.where(divisor == 0, 1, divisor)

    return scaled(train), scaled(val)


def fit_ridge(X, y, lam, *, centred=True, strength=lambda n: 1, bias=lambda X, y, w: np.mean(y - X @ w)):
    n, d = X.shape
    Xc, yc = (X - X.mean(axis=0), y) if centred else (X, y - y.mean() * (centred is None))
    w = np.linalg.solve(Xc.T @ Xc / n + strength(n) * lam * np.eye(d), Xc.T @ yc / n)
    return w, bias(X, y, w)


def fit_penalizing_bias(X, y, lam):
    weights, _ = fit_ridge(np.column_stack([X, np.ones(len(X))]), y, lam, centred=False)
    return weights[:-1], weights[-1]


def fit_rescaled(X, y, lam):
    w = fit_ridge(X / X.std(axis=0), y, lam)[0] / X.std(axis=0)
    return w, np.mean(y - X @ w)


def rmse(y, predictions, *, size=lambda r: np.sqrt(np.mean(r**2))):
    return size(predictions - y)


def consecutive(n, k):
    return np.array_split(np.arange(n), k)


def held_out(rows, fold):
    return np.delete(rows, fold), fold


def cross_validate(
    X,
    y,
    lams,
    k=5,
    *,
    folds=consecutive,
    split=held_out,
    scale=standardize,
    fit=fit_ridge,
    score=rmse,
    pool=np.mean,
):
    def error(lam, fold):
        train, val = split(np.arange(len(y)), fold)
        Z_train, Z_val = scale(X[train], X[val])
        w, b = fit(Z_train, y[train], lam)
        return score(y[val], Z_val @ w + b)

    return np.array([pool([error(lam, fold) for fold in folds(len(y), k)]) for lam in lams])


def each(function, switch, *settings):
    """`function` with `switch` at each of `settings`."""
    return [partial(function, **{switch: setting}) for setting in settings]


def no_bias(X, y, w):
    return 0.0


def mean_of_y(X, y, w):
    return y.mean()


POLYNOMIAL = {
    known.POWERS: [
        partial(powers, first=first, last=last, step=step)
        for first, last in ((0, 0), (0, -1), (1, -1), (1, 1), (2, 0), (2, 1), (1, 0))
        for step in (1, -1)
        if (first, last, step) != (1, 0, 1)
    ]
}
STANDARDIZE = {
    known.LEAK: [
        partial(standardize, mean_from=mean_from, std_from=std_from)
        for rows in ("own", "all", "val")
        for mean_from, std_from in ((rows, rows), (rows, "train"), ("train", rows))
    ],
    known.SAMPLE_STD: each(standardize, "spread", partial(np.std, ddof=1)),
    known.NOT_STD: each(standardize, "spread", np.var, np.ptp, np.linalg.norm, lambda rows, axis: 1),
    known.NOT_CENTRED: each(standardize, "centre", np.median, np.min, lambda rows, axis: 0),
    known.AXIS: [
        partial(standardize, axis=None),
        partial(standardize, centre=lambda rows, axis: rows.mean()),
        partial(standardize, spread=lambda rows, axis: rows.std()),
    ],
}
FIT = {
    fitting.NO_BIAS: [
        fit
        for centred in (False, None)
        for fit in (
            partial(fit_ridge, centred=centred),
            *each(partial(fit_ridge, centred=centred), "bias", no_bias, mean_of_y),
        )
    ],
    fitting.BIAS: each(fit_ridge, "bias", no_bias, mean_of_y),
    fitting.BIAS_PENALIZED: [fit_penalizing_bias],
    fitting.SUMMED: each(fit_ridge, "strength", lambda n: 1 / n),
    fitting.PENALTY: each(fit_ridge, "strength", lambda n: 0, lambda n: 0.5, lambda n: 2, lambda n: n),
    fitting.RESCALED: [fit_rescaled, lambda X, y, lam: fit_ridge(standardize(X, X)[0], y, lam)],
}
RMSE = {
    known.NO_ROOT: each(rmse, "size", lambda r: np.mean(r**2), lambda r: np.mean(r**2) / 2),
    known.NOT_RMSE: each(
        rmse,
        "size",
        np.linalg.norm,
        np.std,
        lambda r: np.mean(abs(r)),
        lambda r: abs(np.mean(r)),
        lambda r: np.linalg.norm(r) / len(r),
        lambda r: np.sqrt(np.mean(r**2) / 2),
        lambda r: np.sqrt(np.sum(r**2) / (len(r) - 1)),
    ),
}
# cross_validate is built on the other functions, so it inherits their mistakes. Some of those cannot
# show on standardized features, or look just like one another there.
CROSS_VALIDATE = {
    **{
        mistake: each(cross_validate, "scale", *STANDARDIZE[mistake])
        for mistake in (known.LEAK, known.SAMPLE_STD)
    },
    **{
        mistake: each(cross_validate, "fit", *FIT[mistake])
        for mistake in (fitting.BIAS_PENALIZED, fitting.SUMMED)
    },
    **{mistake: each(cross_validate, "score", *wrong) for mistake, wrong in RMSE.items()},
    known.UNSCALED: each(cross_validate, "scale", lambda train, val: (train, val)),
    known.PREDICTION: [
        partial(cross_validate, fit=partial(fit_ridge, bias=no_bias)),
        partial(cross_validate, scale=lambda train, val: (standardize(train, val)[0], val)),
        partial(cross_validate, scale=lambda train, val: (train, standardize(train, val)[1])),
    ],
    known.SEEN_ROWS: each(
        cross_validate,
        "split",
        lambda rows, fold: (rows, fold),
        lambda rows, fold: (rows, rows),
        lambda rows, fold: (fold, fold),
        lambda rows, fold: (fold, np.delete(rows, fold)),
        lambda rows, fold: (np.delete(rows, fold), rows),
        lambda rows, fold: (np.delete(rows, fold), np.delete(rows, fold)),
    ),
    known.FOLDS: each(
        cross_validate,
        "folds",
        lambda n, k: [np.arange(start, n, k) for start in range(k)],
        lambda n, k: consecutive(n, 5),
        lambda n, k: consecutive(n, k - 1),
        lambda n, k: consecutive(n, k + 1),
        lambda n, k: consecutive(n, k)[1:],
        lambda n, k: consecutive(n, k)[:-1],
        lambda n, k: [fold[:-1] for fold in consecutive(n, k)],
    ),
    known.AVERAGING: each(
        cross_validate,
        "pool",
        np.sum,
        np.median,
        np.min,
        np.max,
        lambda errors: np.sum(errors) / 5,
        lambda errors: errors[0],
        lambda errors: errors[-1],
        lambda errors: errors[-1] / len(errors),
        lambda errors: np.sum(errors) / (len(errors) - 1),
        lambda errors: np.sqrt(np.mean(np.square(errors))),
    ),
}
CHOOSE = {
    known.NOT_THE_LAM: [lambda lams, errors: errors.argmin(), lambda lams, errors: errors.min()],
}
