"""Practice checks for rl_rollout."""

import numpy as np
import pytest

from gradelab import call, close, expect, fail, plausible
from graders.support import rl_rollout as known
from graders.support.blame import blame
from graders.support.clues import example, suspect
from graders.support.rl_rollout import acting, read_letter, read_rollout

PROBS = np.array([[0.5, 0.2, 0.3], [0.1, 0.6, 0.3], [0.25, 0.05, 0.7], [0.4, 0.45, 0.15]])


def test_sampling(student, rng):
    """Actions are as frequent as the policy says

    False alarms: 3e-10. A frequency that is 0.02 off, either way, is caught with probability 0.9991.
    """
    probs, draws = np.array([0.04, 0.94, 0.02]), 16_000

    def counts_at(p, draws):
        actions, _ = read_rollout(student, *acting(np.tile(probs, (draws, 1))), p, rng)
        return np.bincount(actions, minlength=3)

    def follow(counts, rates):
        return all(plausible(count, counts.sum(), rate) for count, rate in zip(counts, rates, strict=True))

    counts = counts_at(0.5, draws)
    if follow(counts, probs):
        return
    if counts.max() == draws:
        choices = {counts_at(0.5, 1).argmax() for _ in range(300)}
        mistake = known.SHARED_DRAW if len(choices) > 1 else known.GREEDY if choices == {1} else None
    elif follow(counts, [1 / 3] * 3):
        mistake = known.UNIFORM
    else:
        unaffected = follow(few := counts_at(0.0, 3000), counts / draws)
        mistake = known.DROPOUT_ON if follow(few, probs) and not unaffected else known.DISTRIBUTION
    frequencies = (counts / draws).round(3).tolist()
    fail(f"Actions with probabilities {probs.tolist()} had the frequencies {frequencies}.", mistake)


@pytest.mark.points(0.25)
@pytest.mark.requires("test_sampling")
def test_integer_actions(student, rng):
    """Actions can serve as indices"""
    actions, _ = student.rollout(*acting(PROBS), 0.5, rng=rng)
    if (kind := np.asarray(actions).dtype).kind not in "iu":
        fail(f"The actions are of type {kind}, but should be integers.", known.NOT_AN_ACTION)


@pytest.mark.points(0.75)
def test_log_probs(student, rng):
    """log_probs belong to the actions taken"""
    probs = np.tile(PROBS, (20, 1))

    def taken(p):
        actions, log_probs = read_rollout(student, *acting(probs), p, rng)
        return log_probs, np.log(probs[range(80), actions])

    found, due = taken(0.5)
    mistakes = {known.NO_LOG: lambda: np.exp(due)}
    clues = {
        known.DROPOUT_ON: lambda: close(*taken(0.0)),
        known.LOG_BASE: lambda: any(close(found, due / np.log(base)) for base in (2, 10)),
        known.OTHER_ACTION: lambda: np.isin(np.exp(found).round(4), PROBS).all(),
    }
    with suspect(clues):
        expect(found, due, "log_probs", mistakes=mistakes)


def test_ratio(student, rng):
    """The ratio compares each action's probability now and then"""
    actions, then = np.array([2, 1, 1, 0]), np.array([0.3, 0.2, 0.1, 0.25])
    now, ratios = np.array([0.3, 0.6, 0.05, 0.4]), np.array([1, 3, 0.5, 1.6])
    old = np.log(then)
    mistakes = {
        known.INVERTED: [1 / ratios],
        known.LOGS_MIXED: [
            np.log(ratios),
            np.log(now) / old,
            now / old,
            np.exp(now - old),
            np.log(now) / then,
        ],
        known.CLIPPED: [ratios.clip(0.8, 1.2)],
        known.OTHER_ACTION: [PROBS.max(axis=1) / then, PROBS[:, 0] / then, PROBS[0, actions] / then],
    }
    ratio = student.probability_ratio
    example(ratio, call(*acting(PROBS), actions, old, 0.0, rng=rng), ratios, mistakes)
    with blame(known.DROPOUT_ON):
        example(ratio, call(*acting(PROBS), actions, old, 0.9, rng=rng), ratios)


@pytest.mark.points(0.75)
def test_entropy(student):
    """entropy matches a worked example"""
    nats = 0.92101104
    mistakes = {
        known.LOG_BASE: [nats / np.log(2), nats / np.log(10)],
        known.AVERAGING: [nats * 4, nats / 3, nats * 4 / 3],
        known.MEAN_POLICY: [1.09660183],
    }
    example(student.entropy, call(PROBS), nats, mistakes)


@pytest.mark.points(0.5)
@pytest.mark.requires("test_entropy")
def test_entropy_with_zeros(student):
    """An impossible action adds nothing to the entropy"""
    with blame(known.LOG_ZERO):
        example(student.entropy, call(np.array([[0.5, 0, 0.5], [0, 1, 0]])), 0.3465736)


@pytest.mark.points(0)
def test_letter(student):
    """effect_of_dropout returns one of the letters"""
    read_letter(student)
