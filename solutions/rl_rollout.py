"""Rollouts, PPO's ratio and the entropy of a policy."""

import numpy as np


def policy(
    params: dict, states: np.ndarray, p: float, training: bool = True, *, rng: np.random.Generator
) -> np.ndarray:
    hidden = np.maximum(states @ params["W1"] + params["b1"], 0)
    if training:
        hidden = hidden * (rng.random(hidden.shape) >= p) / (1 - p)
    logits = hidden @ params["W2"] + params["b2"]
    weights = np.exp(logits - logits.max(axis=1, keepdims=True))
    return weights / weights.sum(axis=1, keepdims=True)


def rollout(
    params: dict, states: np.ndarray, p: float, *, rng: np.random.Generator
) -> tuple[np.ndarray, np.ndarray]:
    probs = policy(params, states, p, training=False, rng=rng)
    # Each row's action is the first whose cumulative probability passes a uniform draw.
    actions = np.argmax(probs.cumsum(axis=1) > rng.random((len(states), 1)), axis=1)
    return actions, np.log(probs[np.arange(len(states)), actions])


def probability_ratio(
    params: dict,
    states: np.ndarray,
    actions: np.ndarray,
    old_log_probs: np.ndarray,
    p: float,
    *,
    rng: np.random.Generator,
) -> np.ndarray:
    now = policy(params, states, p, training=False, rng=rng)
    return now[np.arange(len(actions)), actions] / np.exp(old_log_probs)


def entropy(probs: np.ndarray) -> float:
    possible = probs[probs > 0]
    return float(-np.sum(possible * np.log(possible)) / len(probs))


def effect_of_dropout() -> str:
    return "C"
