"""Practice checks for debug_eval_dropout. support/masks.py bounds the false alarms of each statistic."""

from contextlib import suppress

import numpy as np
import pytest

from gradelab import as_array, call, close, expect, fail, replacing
from graders.support import debug_eval_dropout as known
from graders.support import masks
from graders.support.blame import blame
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


def is_right_on_sound_forward(student, name, arguments, due):
    """Whether this function is wrong only through forward, whose faults have cost their points already."""
    with suppress(Exception):
        return close(arguments.on(replacing(student, name, forward=sound_forward)), due)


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
    if is_right_on_sound_forward(student, "predict", arguments, classes):
        return
    if changed := np.count_nonzero(first != second):
        fail(f"Asked twice about the same {ROWS} rows, predict changed its mind on {changed}.", known.LEFT_ON)
    without_dropout = student.predict(params, X, 0.0, rng=rng)
    mistake = known.HIDDEN_NOISE if close(without_dropout, classes) else known.NOT_LARGEST
    expect(first, classes, "predict(params, X)", mistakes={mistake: first})


@pytest.mark.points(0)
def test_progress(student, rng):
    """At least one fault is repaired, so what worked from the start now counts"""
    out = known.layer(student)(masks.activations((9, 11)), 0.5, False, rng)
    if masks.is_zero(as_array(out, (9, 11), "forward(params, X)")).any():
        try:
            test_predict(student, rng)
        except AssertionError:
            test_evaluation(student, rng)
            raise


@pytest.mark.points(0.5)
@pytest.mark.requires("test_progress")
def test_training(student, rng):
    """forward still drops units in training"""
    try:
        masks.expect_some_dropped(known.hidden_zeros(student), rng, "In training, forward")
    except AssertionError:
        test_evaluation(student, rng)  # The modes may have changed places.
        raise


@pytest.mark.points(0.5)
@pytest.mark.requires("test_training")
def test_scale(student, rng):
    """In training, survivors are scaled to preserve the mean"""
    masks.expect_scaled(known.in_training(student), rng, "forward(params, X)")


@pytest.mark.points(0.5)
@pytest.mark.requires("test_predict")
def test_accuracy(student, rng):
    """accuracy is the fraction predicted right"""
    params, X, y = close_calls(rng)
    for wrong, fraction in ((0, 1.0), (70, 0.65)):
        y[:wrong] = (y[:wrong] + 1) % CLASSES
        arguments = call(params, X, y, 0.5, rng=rng)
        found = arguments.on(student.accuracy)
        if not (
            close(found, fraction) or is_right_on_sound_forward(student, "accuracy", arguments, fraction)
        ):
            noisy = close(student.accuracy(params, X, y, 0.0, rng=rng), fraction)
            with blame(known.NOISY_ACCURACY if noisy else known.NOT_FRACTION):
                expect(found, fraction, "accuracy(params, X, y)")
