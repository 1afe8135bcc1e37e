"""Hidden checks for debug_eval_dropout."""

import numpy as np
import pytest

from gradelab import random_checks
from graders.hidden.support.networks import large_networks, network_inputs
from graders.support.debug_eval_dropout import expect_training_on
from graders.support.networks import logits_of, random_network, transparent

ROWS = np.array([[1.0, 3.0, 2.0], [2.0, 1.0, 3.0]])


def has_no_ties(params, X):
    return (np.diff(np.sort(logits_of(params, X))[:, -2:]) > 1e-7).all()


def classes(params, X):
    """The predicted classes, with every third one changed."""
    logits = logits_of(params, X)
    return (logits.argmax(axis=1) + (np.arange(len(X)) % 3 == 1)) % logits.shape[1]


EVALUATION = network_inputs("X", training=False).without("defaults")
# A large b2 keeps the ordinary logits positive, so that negative ones are an edge with a name.
PREDICTION = (
    network_inputs("X", lowest_b2=20)
    .where(has_no_ties)
    .sized(n=(3, 9, 11))
    .also(params=transparent(3), X=ROWS)
    .edge("all logits are negative", params=transparent(3) | {"b2": np.full(3, -30.0)}, X=ROWS)
    .edge("the logits are all below 0.001", params=transparent(3), X=ROWS * 1e-4)
    .edge("the logits are all above 1000", params=transparent(3), X=ROWS * 1e5)
    .hidden_edge("there are 600 classes", k=600, b2=lambda k: 50.0 * np.arange(k))
)
SCORING = (
    network_inputs("X", lowest_b2=20, y=classes)
    .where(has_no_ties)
    .also(params=transparent(3), X=np.eye(3)[[0, 1, 2, 1, 1, 0, 2]], y=np.array([0, 1, 1, 1, 2, 0, 2]))
    .edge("every prediction is right", params=transparent(3), X=ROWS, y=np.array([1, 2]))
    .edge("every prediction is wrong", params=transparent(3), X=ROWS, y=np.array([2, 0]))
)

test_random_forward, test_random_forward_edges = random_checks(
    "forward", EVALUATION, (0.75, 0.25), requires="test_evaluation"
)


@pytest.mark.points(0.25)
@pytest.mark.requires("test_network")
def test_random_training(exercise, rng):
    """forward in training, on random networks and rates"""

    def verify(forward):
        for p in rng.uniform([0.1, 0.55], [0.45, 0.9]).tolist():
            expect_training_on(forward, rng, [(None, *random_network(rng, n=100, d=5, h=7, k=9))], p)

    exercise.check("forward", verify)


@pytest.mark.points(0.25)
@pytest.mark.requires("test_random_training")
def test_large_training(exercise, rng):
    """forward in training, on large networks"""
    exercise.check("forward", lambda forward: expect_training_on(forward, rng, large_networks(rng), 0.3))


test_random_predict, test_random_predict_edges = random_checks(
    "predict", PREDICTION, (1.25, 0.25), requires="test_predict_steady"
)
test_random_accuracy, test_random_accuracy_edges = random_checks(
    "accuracy", SCORING, (0.25, 0.25), requires="test_accuracy_steady"
)
