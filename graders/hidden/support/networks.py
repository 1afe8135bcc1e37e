"""Networks at the edges of what debug_eval_dropout and rl_rollout allow."""

from graders.hidden.support import edges
from graders.support.networks import integer_network, random_network


def unusual_networks(rng, arguments):
    """`arguments(params, X)` for each, listed under the mistake that it exposes. Always h <= k."""
    params, X = random_network(rng, scale=1e5)
    # Huge terms that cancel would magnify an error that is within the tolerance.
    huge = params | {"W2": abs(params["W2"]), "b2": abs(params["b2"])}, X
    networks = {
        edges.SMALL: [
            random_network(rng, n=1, h=16, k=20),
            random_network(rng, d=1, h=1, k=1),
            random_network(rng, n=4, d=4, h=4, k=4),
        ],
        edges.LARGE: [random_network(rng, n=1031, d=2, h=2, k=3), random_network(rng, n=9, h=3, k=600)],
        edges.SCALE: [random_network(rng, scale=1e-4), huge],
        edges.INTEGERS: [integer_network(rng), (random_network(rng)[0], rng.integers(-2, 3, (9, 5)))],
    }
    return {mistake: [arguments(*network) for network in found] for mistake, found in networks.items()}
