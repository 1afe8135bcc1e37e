import numpy as np


def dropout_mask(shape, p=0.5, *, rng):
    """True for each unit that stays."""
    return rng.uniform(size=shape) >= p


def dropout(a, p=0.5, training=True, *, rng):
    """Inverted dropout."""
    if training:
        return np.where(dropout_mask(a.shape, p, rng=rng), a / (1 - p), 0.0)
    return a
