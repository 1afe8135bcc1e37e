"""Ridge regression: choosing lam by cross-validation

Training error always prefers lam = 0, so lam must be judged on rows that the fit
has not seen. In k-fold cross-validation each of k parts of the data is held out
in turn. The penalty treats all weights alike, so the features are first put on
one scale, using the training rows alone: anything learned from held-out rows
makes the model look better than it is.

Array arguments are finite, non-empty NumPy arrays, and may hold integers. X is
(n, d), y is (n,) and lam >= 0. Features may be uncentred, constant, tiny or
huge, and n may be less than d. No function changes its arguments or remembers
earlier calls. Results must be right to 1e-6, relative or absolute. Keep the
parameters' names: the checks may pass arguments by keyword. Integers can
overflow only in polynomial_features.

Grade it with: python grade.py ridge_selection
See validation error against lam with: python grade.py plot ridge_selection
"""

import numpy as np


def polynomial_features(x: np.ndarray, degree: int) -> np.ndarray:
    """Return the (n, degree) array whose columns are x, x**2, ..., x**degree.

    x has shape (n,) and degree >= 1. There is no column of ones: the model has a
    bias. Compute in floats, because large powers of integers overflow silently.

    >>> polynomial_features(np.array([2.0, -1.0]), 3).tolist()
    [[2.0, 4.0, 8.0], [-1.0, 1.0, -1.0]]
    """
    raise NotImplementedError


def standardize(X_train: np.ndarray, X_val: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return (Z_train, Z_val): both arrays as (X - mean) / std, column by column.

    X_train is (n, d) and X_val is (m, d). The mean and std are those of X_train
    alone, and std divides by n, as np.std does. A column that is constant in
    X_train is centred but not scaled, in both arrays: take its std to be 1. (The
    checks use whole numbers as constants, so std comes out as exactly 0.) Use no
    epsilon or threshold: a column is scaled like any other even if its std is 1e-15,
    or a millionth of its mean.

    >>> Z_train, Z_val = standardize(np.array([[1.0, 5.0], [5.0, 5.0]]), np.array([[4.0, 7.0]]))
    >>> Z_train.tolist(), Z_val.tolist()
    ([[-1.0, 0.0], [1.0, 0.0]], [[0.5, 2.0]])
    """
    raise NotImplementedError


def fit_ridge(X: np.ndarray, y: np.ndarray, lam: float) -> tuple[np.ndarray, float]:
    """Return the (w, b) that minimize mean((X @ w + b - y)**2) / 2 + lam/2 * sum(w**2).

    w has shape (d,) and b is a number. X is used as it is, not standardized, and b
    is not penalized. With Xc and yc for X and y less their column means, w solves

        (Xc.T @ Xc / n + lam * I) @ w = Xc.T @ yc / n

    and b makes the mean residual 0. lam is 0 only where the minimizer is unique.
    The checks keep the system well conditioned, so any way of solving it will do.

    >>> w, b = fit_ridge(np.array([[1.0], [3.0]]), np.array([2.0, 6.0]), 3.0)
    >>> w.round(6).tolist(), round(float(b), 6)
    ([0.5], 3.0)
    """
    raise NotImplementedError


def rmse(y: np.ndarray, predictions: np.ndarray) -> float:
    """Return sqrt(mean((predictions - y)**2)), the root mean squared error. Both arrays are (n,).

    >>> float(rmse(np.array([1.0, 2.0]), np.array([2.0, -5.0])))
    5.0
    """
    raise NotImplementedError


def cross_validate(X: np.ndarray, y: np.ndarray, lams: np.ndarray, k: int = 5) -> np.ndarray:
    """Return the validation error of each value in the 1-D array `lams`, in the same order.

    Cut the rows, unshuffled, into k consecutive folds (2 <= k <= n) as np.array_split
    does: the first n % k folds have one row more than the others. For each fold,
    standardize the features by the rows outside it, fit ridge to those rows, and take
    the RMSE on the fold. y is not standardized. A lam's validation error is the plain
    mean of its k RMSEs. A lam is 0 only where every fit is unique.

    >>> X, y = np.array([[0.0], [2.0], [4.0], [6.0]]), np.array([0.0, 2.0, 4.0, 6.0])
    >>> cross_validate(X, y, np.array([0.0, 1.0]), k=2).round(4).tolist()
    [0.0, 2.0616]
    """
    raise NotImplementedError


def choose_lam(lams: np.ndarray, errors: np.ndarray) -> float:
    """Return the value in `lams` whose entry in `errors` is lowest.

    Both arrays are 1-D and of one length, and `lams` may be in any order. Compare
    errors exactly. If several tie for lowest, take the largest of their lams, which
    gives the simplest model.

    >>> float(choose_lam(np.array([0.1, 1.0, 10.0]), np.array([2.5, 2.5, 4.0])))
    1.0
    """
    raise NotImplementedError
