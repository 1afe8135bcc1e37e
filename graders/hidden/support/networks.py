"""Hidden inputs for debug_eval_dropout and rl_rollout."""

import numpy as np

from gradelab import Inputs, array, number
from graders.support.networks import INTEGER_NETWORK, INTEGER_ROWS, random_network


def network_inputs(rows, lowest_b2=-1, **more):
    """A network with its input, which is called `rows`. `more` declares further arguments."""
    weights = {"W1": "d h", "b1": "h", "W2": "h k"}
    return (
        Inputs(
            **{rows: array("n d")},
            **{name: array(axes, up_to=1) for name, axes in weights.items()},
            b2=array("k", lowest_b2, lowest_b2 + 2),
            params=lambda W1, b1, W2, b2: {"W1": W1, "b1": b1, "W2": W2, "b2": b2},
            **more,
            p=number(0, 0.999),
            rng=lambda: np.random.default_rng(0),
        )
        .without("ties", "constants", "zeros", "signs", "order", "layout", "scale", "integers")
        .scaled(**{rows: 1e5}, b1=1e5, b2=1e5)
        .scaled(**{rows: 1e-4}, b1=1e-4, b2=1e-4)
        .edge(f"{rows} holds integers", **{rows: array("n d", of=[2, -1, 3, 0, 1, -2, 4])})
        .edge("the network holds integers too", n=3, params=INTEGER_NETWORK, **{rows: INTEGER_ROWS})
    )


def large_networks(rng):
    yield "there are over 1000 rows", *random_network(rng, n=1031, h=2, k=3)
    yield "k is 600", *random_network(rng, n=9, k=600)
