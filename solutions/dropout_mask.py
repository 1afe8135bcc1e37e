"""Inverted dropout."""

import numpy as np


def dropout_mask(shape: tuple[int, ...], p: float = 0.5, *, rng: np.random.Generator) -> np.ndarray:
    return rng.random(shape) >= p


def dropout(a: np.ndarray, p: float = 0.5, training: bool = True, *, rng: np.random.Generator) -> np.ndarray:
    if not training:
        return a
    return a * dropout_mask(a.shape, p, rng=rng) / (1 - p)
