"""Logistic regression with an elastic net: L1, L2 and their mix."""

import numpy as np


def logistic_loss(X: np.ndarray, y: np.ndarray, w: np.ndarray, b: float) -> float:
    """The mean cross-entropy, computed from the logits so that nothing overflows."""
    z = X @ w + b
    return float(np.mean(np.logaddexp(0, z) - y * z))


def logistic_gradient(X: np.ndarray, y: np.ndarray, w: np.ndarray, b: float) -> tuple[np.ndarray, float]:
    """The gradient (dw, db) of logistic_loss."""
    q = np.exp(-np.logaddexp(0, -(X @ w + b)))
    dz = (q - y) / len(y)
    return X.T @ dz, float(dz.sum())


def elastic_net_penalty(w: np.ndarray, lam: float, l1_ratio: float = 0.5) -> float:
    """The mix of the L1 and L2 penalties."""
    return float(lam * (l1_ratio * np.sum(np.abs(w)) + (1 - l1_ratio) / 2 * np.sum(w**2)))


def fit_elastic_net(
    X: np.ndarray, y: np.ndarray, lam: float, l1_ratio: float = 0.5, lr: float = 0.5, epochs: int = 100
) -> tuple[np.ndarray, float]:
    """Proximal gradient descent: a step on the smooth terms, then a soft threshold for L1."""
    w, b = np.zeros(X.shape[1]), 0.0
    threshold = lr * lam * l1_ratio
    for _ in range(epochs):
        dw, db = logistic_gradient(X, y, w, b)
        w = w - lr * (dw + lam * (1 - l1_ratio) * w)
        w = np.sign(w) * np.maximum(np.abs(w) - threshold, 0)
        b -= lr * db
    return w, b
