def forward(params, X, p=0.5, training=True, *, rng):
    z = X @ params["W1"] + params["b1"]
    units = z * (z > 0)
    if training:  # found it: the flag was never read
        units = units * (rng.random(units.shape) > p) / (1 - p)
    return params["b2"] + units @ params["W2"]


def predict(params, X, p=0.5, *, rng):
    return forward(params, X, p, rng=rng).argmax(1)


def accuracy(params, X, y, p=0.5, *, rng):
    hits = predict(params, X, p, rng=rng) == y
    return hits.mean()
