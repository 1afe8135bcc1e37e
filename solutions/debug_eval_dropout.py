"""A network that uses dropout in training only."""

import numpy as np


def forward(
    params: dict, X: np.ndarray, p: float = 0.5, training: bool = True, *, rng: np.random.Generator
) -> np.ndarray:
    hidden = np.maximum(X @ params["W1"] + params["b1"], 0)
    if training:
        hidden = hidden * (rng.random(hidden.shape) >= p) / (1 - p)
    return hidden @ params["W2"] + params["b2"]


def predict(params: dict, X: np.ndarray, p: float = 0.5, *, rng: np.random.Generator) -> np.ndarray:
    return forward(params, X, p, training=False, rng=rng).argmax(axis=1)


def accuracy(
    params: dict, X: np.ndarray, y: np.ndarray, p: float = 0.5, *, rng: np.random.Generator
) -> float:
    return float(np.mean(predict(params, X, p, rng=rng) == y))
