import numpy as np


def forward(params: dict, X: np.ndarray, p: float = 0.5, training: bool = True, *, rng) -> np.ndarray:
    h = np.clip(np.dot(X, params["W1"]) + params["b1"], 0, None)
    scale = rng.binomial(1, 1 - p, h.shape) / (1 - p) if training else 1.0
    return np.dot(h * scale, params["W2"]) + params["b2"]


def predict(params: dict, X: np.ndarray, p: float = 0.5, *, rng) -> np.ndarray:
    logits = forward(params, X, p, training=False, rng=rng)
    return np.argmax(logits, axis=-1)


def accuracy(params: dict, X: np.ndarray, y: np.ndarray, p: float = 0.5, *, rng) -> float:
    return np.count_nonzero(predict(params, X, p, rng=rng) == y) / len(y)
