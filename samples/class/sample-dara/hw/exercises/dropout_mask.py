def dropout_mask(shape, p=0.5, *, rng):
    draws = rng.random(shape)
    return (draws < p).astype(int)


def dropout(a, p=0.5, training=True, *, rng):
    out = a
    if training:
        out = dropout_mask(a.shape, p, rng=rng) * a / (1 - p)
    return out
