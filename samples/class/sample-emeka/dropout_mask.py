import numpy as np


def dropout_mask(shape, p=0.5, *, rng):
    keep = np.ones(shape)
    keep[rng.random(shape) < p] = 0
    return keep


def dropout(a, p=0.5, training=True, *, rng):
    # at test time every unit is used
    keep = dropout_mask(a.shape, p if training else 0, rng=rng)
    return keep * a
