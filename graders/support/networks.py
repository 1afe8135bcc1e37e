"""Networks with one hidden layer, for debug_eval_dropout and rl_rollout."""

import numpy as np

INTEGER_ROWS = np.array([[2, -1], [0, 1], [-2, 2]])
INTEGER_NETWORK = {
    "W1": np.array([[1, -1, 2], [2, 1, 0]]),
    "b1": np.array([1, 2, 1]),
    "W2": np.array([[1, 1, 0, 0], [0, 1, -1, 0], [0, 0, 1, -1]]),
    "b2": np.array([3, 0, 1, 2]),
}


def transparent(width):
    """A network whose logits are its hidden units, which are its inputs if those are positive."""
    return {"W1": np.eye(width), "b1": np.zeros(width), "W2": np.eye(width), "b2": np.zeros(width)}


def hidden_units(params, X):
    return np.maximum(X @ params["W1"] + params["b1"], 0)


def logits_of(params, X):
    return hidden_units(params, X) @ params["W2"] + params["b2"]


def random_network(rng, n=12, d=2, h=3, k=4, scale=1.0):
    """(params, X), with nothing zero or centred. `scale` multiplies the hidden units and the logits."""

    def drawn(mean, *shape):
        return rng.normal(mean, 0.5, shape).round(3)

    params = {"W1": drawn(0.1, d, h), "b1": scale * drawn(0.6, h), "W2": drawn(0.1, h, k)}
    return params | {"b2": scale * drawn(0.3, k)}, 2 * scale * drawn(0.2, n, d)


def unusual_networks(rng):
    """(edge, params, X). There are never more units than classes."""
    yield "there is one row", *random_network(rng, n=1)
    yield "every size but n is 1", *random_network(rng, n=30, d=1, h=1, k=1)
    yield "all sizes are equal", *random_network(rng, n=4, d=4, h=4, k=4)
    yield "the values are tiny", *random_network(rng, scale=1e-4)
    params, X = random_network(rng, scale=1e5)
    # Positive weights, since huge terms that cancel would magnify an error that is within the tolerance.
    yield "the values are huge", params | {n: abs(params[n]) for n in ("W2", "b2")}, X
    yield "the inputs are integers", random_network(rng)[0], rng.integers(-2, 3, (30, 2))
    yield "the network holds integers too", INTEGER_NETWORK, np.tile(INTEGER_ROWS, (10, 1))
