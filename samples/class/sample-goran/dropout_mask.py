import numpy as np


def dropout_mask(shape, p=0.5, *, rng):
    return np.random.rand(*shape) > p


def dropout(a, p=0.5, training=True, *, rng):
    keep_prob = 1.0 - p
    return a if not training else a / keep_prob * dropout_mask(a.shape, p, rng=rng)


if __name__ == "__main__":
    print(dropout(np.ones((2, 4)), rng=np.random.default_rng()))
