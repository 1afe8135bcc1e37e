"""Practice checks for debug_eval_dropout. support/masks.py bounds the false alarms of each statistic."""

from contextlib import suppress

import numpy as np
import pytest

from gradelab import as_array, call, close, expect, fail, replacing
from graders.support import debug_eval_dropout as known
from graders.support import masks
from graders.support.clues import example
from graders.support.networks import transparent

PARAMS = {
    "W1": np.array([[1.0, -1.0, 2.0], [0.5, 2.0, -1.0]]),
    "b1": np.array([0.5, -1.0, 1.0]),
    "W2": np.array([[1.0, -2.0], [0.5, 1.0], [-1.0, 3.0]]),
    "b2": np.array([0.25, -0.5]),
}
ROWS, CLASSES = 200, 6


def close_calls(rng):
    """(params, X, classes), where losing one unit changes a row's class."""
    classes = rng.integers(CLASSES, size=ROWS)
    return transparent(CLASSES), rng.uniform(1, 2, (ROWS, CLASSES)) + np.eye(CLASSES)[classes], classes


def sound_forward(params, X, p=0.5, training=True, *, rng):
    """Stands in for forward on a transparent network. In training it spoils every row."""
    return -np.asarray(X) if training and p else X


@pytest.mark.points(1.5)
def test_evaluation(student, rng):
    """forward uses every unit at evaluation"""
    masks.expect_idle(known.layer(student), rng, "forward(params, X)", drops=known.FLAG_IGNORED)
    X = np.array([[2.0, 1.0], [-1.0, 3.0], [0.5, -2.0], [1.0, 4.0]])
    logits = [[-0.75, 5.5], [4.25, 3.5], [-3.75, 11.5], [6.75, -1.5]]
    example(student.forward, call(PARAMS, X, 0.3, False, rng=rng), np.array(logits), otherwise=known.NETWORK)


@pytest.mark.points(1.5)
def test_predict(student, rng):
    """predict gives the same, best answer every time"""
    params, X, classes = close_calls(rng)
    arguments = call(params, X, 0.5, rng=rng)
    first, second = (
        as_array(student.predict(params, X.copy(), 0.5, rng=rng), (ROWS,), "predict") for _ in "12"
    )
    if close(first, classes) and close(second, classes):
        return
    with suppress(Exception):  # A fault of forward has cost its points already.
        if close(arguments.on(replacing(student, "predict", forward=sound_forward)), classes):
            return
    if changed := np.count_nonzero(first != second):
        fail(f"Asked twice about the same {ROWS} rows, predict changed its mind on {changed}.", known.LEFT_ON)
    without_dropout = student.predict(params, X, 0.0, rng=rng)
    mistake = known.HIDDEN_NOISE if close(without_dropout, classes) else known.NOT_LARGEST
    expect(first, classes, "predict(params, X)", mistakes={mistake: first})


@pytest.mark.points(0.5)
@pytest.mark.requires("test_evaluation")
def test_training(student, rng):
    """forward still drops units in training"""
    masks.expect_some_dropped(known.hidden_zeros(student), rng, "In training, forward")


@pytest.mark.points(0.5)
@pytest.mark.requires("test_training")
def test_scale(student, rng):
    """In training, survivors are scaled to preserve the mean"""
    masks.expect_scaled(known.in_training(student), rng, "forward(params, X)")


@pytest.mark.points(0.5)
@pytest.mark.requires("test_evaluation", "test_predict")
def test_accuracy(student, rng):
    """accuracy is the fraction predicted right"""
    params, X, y = close_calls(rng)
    for wrong, fraction in ((0, 1.0), (70, 0.65)):
        y[:wrong] = (y[:wrong] + 1) % CLASSES
        noisy = close(call(params, X, y, 0.0, rng=rng).on(student.accuracy), fraction)
        mistake = known.NOISY_ACCURACY if noisy else known.NOT_FRACTION
        example(student.accuracy, call(params, X, y, 0.5, rng=rng), fraction, otherwise=mistake)
