"""Parameters of networks with one hidden layer, for debug_eval_dropout and rl_rollout."""

import numpy as np


def transparent(width):
    """A network whose logits are its hidden units, which are its inputs if those are positive."""
    return {"W1": np.eye(width), "b1": np.zeros(width), "W2": np.eye(width), "b2": np.zeros(width)}


def random_network(rng, n=30, d=5, h=7, k=9, scale=1.0):
    """(params, X), with nothing zero or centred. `scale` multiplies the hidden units and the logits."""
    params = {
        "W1": rng.normal(0.1, 0.5, (d, h)),
        "b1": scale * rng.uniform(0.2, 1, h),
        "W2": rng.normal(0.1, 0.5, (h, k)),
        "b2": scale * rng.normal(0.3, 0.5, k),
    }
    return params, scale * rng.normal(0.4, 1, (n, d))


def integer_network(rng, n=30, d=2, h=3, k=4):
    """(params, X) in integers. A row's logits differ modulo k, so they never tie."""
    params = {
        "W1": rng.integers(-1, 3, (d, h)),
        "b1": rng.integers(1, 3, h),
        "W2": k * (np.eye(h, k, dtype=int) + np.eye(h, k, 1, dtype=int)),
        "b2": rng.permutation(k),
    }
    return params, rng.integers(-2, 3, (n, d))
