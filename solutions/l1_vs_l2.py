"""L1 against L2: exact zeros or small weights."""

import numpy as np


def l1_penalty(w: np.ndarray, lam: float) -> float:
    """The L1 penalty."""
    return float(lam * np.sum(np.abs(w)))


def l2_penalty(w: np.ndarray, lam: float) -> float:
    """The L2 penalty."""
    return float(lam / 2 * np.sum(w**2))


def soft_threshold(w: np.ndarray, t: float) -> np.ndarray:
    """Each entry moved toward 0 by t, stopping at exactly 0."""
    return w - np.minimum(np.maximum(w, -t), t)


def fit_l1(
    X: np.ndarray, y: np.ndarray, lam: float, lr: float = 0.1, epochs: int = 500
) -> tuple[np.ndarray, float]:
    """The lasso, by proximal gradient descent."""
    n, d = X.shape
    w, b = np.zeros(d), 0.0
    for _ in range(epochs):
        step = lr / n * (X @ w + b - y)
        w = soft_threshold(w - X.T @ step, lr * lam)
        b -= step.sum()
    return w, float(b)


def fit_l2(
    X: np.ndarray, y: np.ndarray, lam: float, lr: float = 0.1, epochs: int = 500
) -> tuple[np.ndarray, float]:
    """Ridge regression, in closed form. Centring takes the bias out of the penalty's reach."""
    n, d = X.shape
    means = X.mean(axis=0)
    centred = X - means
    w = np.linalg.solve(centred.T @ centred / n + lam * np.eye(d), centred.T @ y / n)
    return w, float(y.mean() - means @ w)


def compare_weights(w_l1: np.ndarray, w_l2: np.ndarray, edges: np.ndarray) -> dict:
    """Histogram counts and the fraction of exact zeros, for each weight vector."""
    return {
        "l1_counts": np.histogram(w_l1, edges)[0],
        "l2_counts": np.histogram(w_l2, edges)[0],
        "l1_sparsity": float(np.mean(w_l1 == 0)),
        "l2_sparsity": float(np.mean(w_l2 == 0)),
    }
