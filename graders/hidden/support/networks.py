"""Networks at the edges of what debug_eval_dropout and rl_rollout allow."""

from gradelab import common
from graders.hidden.support import edges
from graders.support.networks import integer_network, random_network


def unusual_networks(rng, arguments, scales=(1e-4, 1e5)):
    """`arguments(params, X)` for each, listed under the mistake that it exposes. Always h <= k."""
    networks = {
        edges.SMALL: [
            random_network(rng, n=1, h=40, k=50),
            random_network(rng, d=1, h=1, k=1),
            random_network(rng, n=4, d=4, h=2, k=4),
        ],
        edges.LARGE: [random_network(rng, n=1031, d=2, h=2, k=3), random_network(rng, n=9, k=600)],
        edges.SCALE: [random_network(rng, scale=scale) for scale in scales],
        common.TRUNCATED: [integer_network(rng)],
    }
    return {mistake: [arguments(*network) for network in found] for mistake, found in networks.items()}
