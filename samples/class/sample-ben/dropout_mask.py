def dropout_mask(shape, p=0.5, *, rng):
    return rng.binomial(1, 1 - p, shape)


def dropout(a, p=0.5, training=True, *, rng):
    if not training:
        return a
    mask = dropout_mask(a.shape, p, rng=rng)
    return a * mask
