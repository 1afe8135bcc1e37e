"""Robust ridge: least absolute deviations with an L2 penalty."""

import numpy as np


def loss(X: np.ndarray, y: np.ndarray, w: np.ndarray, b: float, lam: float) -> float:
    """The mean absolute error plus the penalty."""
    errors = np.abs(X @ w + b - y)
    return float(errors.mean() + lam / 2 * np.sum(w**2))


def subgradient(
    X: np.ndarray, y: np.ndarray, w: np.ndarray, b: float, lam: float
) -> tuple[np.ndarray, float]:
    """The slopes of `loss` in w and b, taking 0 at the corner of |r|."""
    signs = np.sign(X @ w + b - y)
    return X.T @ signs / len(y) + lam * w, float(signs.mean())


def train(X: np.ndarray, y: np.ndarray, lam: float, lr: float, epochs: int) -> tuple[np.ndarray, float]:
    """Subgradient descent from zeros, with shrinking steps."""
    w, b = np.zeros(X.shape[1]), 0.0
    for epoch in range(epochs):
        step = lr / np.sqrt(epoch + 1)
        dw, db = subgradient(X, y, w, b, lam)
        w, b = w - step * dw, b - step * db
    return w, b
