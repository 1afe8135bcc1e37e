"""A small network with four regularizers: L2, dropout, max-norm and jitter."""

import numpy as np


def forward(params: dict, X: np.ndarray, mask: np.ndarray, p: float) -> tuple[np.ndarray, np.ndarray]:
    """The hidden layer after dropout, and the predictions."""
    hidden = np.maximum(X @ params["W1"] + params["b1"], 0) * mask / (1 - p)
    return hidden, hidden @ params["w2"] + params["b2"]


def loss(params: dict, X: np.ndarray, y: np.ndarray, lam: float, mask: np.ndarray, p: float) -> float:
    """The data loss under a given dropout mask, plus the L2 penalty."""
    _, prediction = forward(params, X, mask, p)
    penalty = lam / 2 * (np.sum(params["W1"] ** 2) + np.sum(params["w2"] ** 2))
    return float(np.mean((prediction - y) ** 2) / 2 + penalty)


def gradients(params: dict, X: np.ndarray, y: np.ndarray, lam: float, mask: np.ndarray, p: float) -> dict:
    """The gradient of `loss`, by back-propagation."""
    hidden, prediction = forward(params, X, mask, p)
    d_prediction = (prediction - y) / len(y)
    # A unit passes gradient back only where it was both kept and active, which is where it is positive.
    d_input = np.outer(d_prediction, params["w2"]) * (hidden > 0) / (1 - p)
    return {
        "W1": X.T @ d_input + lam * params["W1"],
        "b1": d_input.sum(axis=0),
        "w2": hidden.T @ d_prediction + lam * params["w2"],
        "b2": float(d_prediction.sum()),
    }


def max_norm(W: np.ndarray, limit: float) -> np.ndarray:
    """W with each column that is longer than `limit` scaled down to that length."""
    lengths = np.linalg.norm(W, axis=0)
    return W * (limit / np.maximum(lengths, limit))


def jitter(X: np.ndarray, sigma: float, *, rng: np.random.Generator) -> np.ndarray:
    """X plus independent normal noise."""
    return X + rng.normal(scale=sigma, size=X.shape)
