"""Ridge regression: choosing lam by cross-validation."""

import numpy as np


def polynomial_features(x: np.ndarray, degree: int) -> np.ndarray:
    """The columns x, x**2, ..., x**degree, as floats."""
    return np.column_stack([x.astype(float) ** power for power in range(1, degree + 1)])


def standardize(X_train: np.ndarray, X_val: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Both arrays on the scale of the training rows."""
    mean = X_train.mean(axis=0)
    # Rounding can leave a constant column with a tiny std, but its range is exactly 0.
    std = np.where(np.ptp(X_train, axis=0) == 0, 1, X_train.std(axis=0))
    return (X_train - mean) / std, (X_val - mean) / std


def fit_ridge(X: np.ndarray, y: np.ndarray, lam: float) -> tuple[np.ndarray, float]:
    """The closed form. Centring keeps the bias out of the penalty."""
    n, d = X.shape
    Xc = X - X.mean(axis=0)
    # The columns of Xc sum to 0, so centring y as well would change nothing.
    w = np.linalg.solve(Xc.T @ Xc / n + lam * np.eye(d), Xc.T @ y / n)
    return w, float(np.mean(y - X @ w))


def rmse(y: np.ndarray, predictions: np.ndarray) -> float:
    """The root mean squared error."""
    return float(np.sqrt(np.mean((predictions - y) ** 2)))


def cross_validate(X: np.ndarray, y: np.ndarray, lams: np.ndarray, k: int = 5) -> np.ndarray:
    """Each lam's mean RMSE over k consecutive folds."""
    errors = []
    for fold in np.array_split(np.arange(len(y)), k):
        X_train, y_train = np.delete(X, fold, axis=0), np.delete(y, fold)
        Z_train, Z_val = standardize(X_train, X[fold])
        fits = [fit_ridge(Z_train, y_train, lam) for lam in lams]
        errors.append([rmse(y[fold], Z_val @ w + b) for w, b in fits])
    return np.mean(errors, axis=0)


def choose_lam(lams: np.ndarray, errors: np.ndarray) -> float:
    """The largest of the lams with the lowest error."""
    return float(lams[errors == errors.min()].max())
