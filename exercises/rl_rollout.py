"""Rollouts: why reinforcement learning collects experience with dropout off

An agent acts by sampling from its policy, and notes the log-probability of each
action: that is a rollout. PPO then trains on it. For each action it takes the ratio
of the probability now to the probability then, to see how far the policy has moved,
and stops pushing once the ratio leaves about 0.8 to 1.2. Against over-specializing
it adds an entropy bonus, which rewards a policy for keeping its options open.

`policy` is written for you. Write the functions below it, then run this file as an
experiment, and answer the question in `effect_of_dropout` from what it prints.

states is (n, d), and params is a dict of the arrays W1 (d, h), b1 (h,), W2 (h, k) and
b2 (k,). The actions are 0 to k - 1. p is the network's dropout rate, 0 <= p < 1.
Weights and states have any sign and size, and any array may hold integers. All
randomness comes from rng, a numpy.random.Generator, drawn in any way you like: equal
generators give equal results, and each call draws afresh. rng may be advanced even
with dropout off. No function changes its arrays or params, or remembers earlier
calls. Results must be right to 1e-6, relative or absolute.

Grade it with: python grade.py rl_rollout
"""

import numpy as np


def policy(
    params: dict, states: np.ndarray, p: float, training: bool = True, *, rng: np.random.Generator
) -> np.ndarray:
    """Return the probability of each action in each state, shape (n, k). Leave this as it is."""
    hidden = np.maximum(states @ params["W1"] + params["b1"], 0)
    if training:
        hidden = hidden * (rng.random(hidden.shape) >= p) / (1 - p)
    logits = hidden @ params["W2"] + params["b2"]
    weights = np.exp(logits - logits.max(axis=1, keepdims=True))
    return weights / weights.sum(axis=1, keepdims=True)


def rollout(
    params: dict, states: np.ndarray, p: float, *, rng: np.random.Generator
) -> tuple[np.ndarray, np.ndarray]:
    """Return (actions, log_probs), both of shape (n,), from the policy without dropout.

    actions[i] is sampled from the policy's probabilities for states[i], independently of
    the other rows. It will serve as an index, so it is an integer and not a float.
    log_probs[i] is the natural log of that action's probability. Some actions may have
    probability 0. n can be as large as 20,000.

    >>> params = {"W1": np.eye(2), "b1": np.zeros(2), "W2": np.eye(2), "b2": np.zeros(2)}
    >>> states = np.array([[0.0, 50.0], [1.0, 1.0]])  # action 1 for sure; a toss-up
    >>> actions, log_probs = rollout(params, states, 0.5, rng=np.random.default_rng(0))
    >>> int(actions[0]), np.exp(log_probs).round(6).tolist()
    (1, [1.0, 0.5])
    """
    raise NotImplementedError


def probability_ratio(
    params: dict,
    states: np.ndarray,
    actions: np.ndarray,
    old_log_probs: np.ndarray,
    p: float,
    *,
    rng: np.random.Generator,
) -> np.ndarray:
    """Return each action's probability now, without dropout, divided by its old probability.

    actions and old_log_probs are (n,), as `rollout` returns them, and params may have been
    updated since. The result is (n,) and is not clipped. The old and new probabilities of
    these actions may be as small as 1e-100.

    >>> params = {"W1": np.eye(2), "b1": np.zeros(2), "W2": np.eye(2), "b2": np.zeros(2)}
    >>> old, rng = np.log([0.5, 0.2]), np.random.default_rng(0)
    >>> probability_ratio(params, np.ones((2, 2)), np.array([1, 0]), old, 0.5, rng=rng).round(6).tolist()
    [1.0, 2.5]
    """
    raise NotImplementedError


def entropy(probs: np.ndarray) -> float:
    """Return the mean over the rows of -sum(row * log(row)), in nats, taking 0 * log(0) to be 0.

    probs is (n, k), with k at most 20. Each row holds probabilities that sum to 1.

    >>> round(float(entropy(np.array([[0.5, 0.5, 0.0], [0.0, 0.0, 1.0]]))), 4)  # log(2) / 2
    0.3466
    """
    raise NotImplementedError


def effect_of_dropout() -> str:
    """Return the letter, as a string, of what goes wrong for PPO if dropout is left on.

    A. A state's probabilities no longer sum to 1, so the ratios are on the wrong scale.
    B. The ratios all fall by a factor of 1 - p, so PPO thinks that the policy has moved.
    C. The ratios rise or fall by chance, so PPO thinks that the policy has moved.
    D. The entropy falls to 0, so the agent repeats one action and stops exploring.
    E. Nothing: dividing by 1 - p makes up for the dropped units, so the ratios hold.

    Practice checks only see that you return one letter. A hidden check judges it.
    """
    raise NotImplementedError


if __name__ == "__main__":
    rng = np.random.default_rng(0)
    shapes = {"W1": (4, 32), "b1": 32, "W2": (32, 3), "b2": 3}
    params = {name: rng.normal(0, 0.3, shape) for name, shape in shapes.items()}
    states = rng.normal(size=(8, 4))
    actions, log_probs = rollout(params, states, 0.5, rng=rng)
    print(
        "Ratios, dropout off:",
        np.round(probability_ratio(params, states, actions, log_probs, 0.5, rng=rng), 2),
    )
    then, now = (policy(params, states, 0.5, rng=rng) for _ in range(2))
    print("Ratios, dropout on: ", np.round((now / then)[range(8), actions], 2))
    print("Row sums, dropout on:", np.round(now.sum(axis=1), 2))
    print(f"Entropy, dropout on: {entropy(now):.2f} nats")
