import numpy as np


def dropout_mask(shape: tuple, p: float = 0.5, *, rng: np.random.Generator) -> np.ndarray:
    return rng.choice([0.0, 1.0], size=shape, p=[p, 1 - p])


def dropout(a: np.ndarray, p: float = 0.5, training: bool = True, *, rng: np.random.Generator) -> np.ndarray:
    return np.multiply(a, dropout_mask(np.shape(a), p, rng=rng)) if training else np.array(a)
