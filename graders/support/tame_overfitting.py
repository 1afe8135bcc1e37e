"""Draws splits of the digits, tries an answer on them, and turns its accuracy into points."""

from pathlib import Path
from typing import NamedTuple

import numpy as np

from gradelab import Mistake, as_array, fail

NO_POINTS, FULL_POINTS = 0.76, 0.89  # Between these held-out accuracies, points rise evenly from 0 to 10.
MAX_SPLITS = 60
SECONDS_A_FIT = 10  # Twice what the stub allows, in case the grading machine is slower than the student's.
TRAINING_ROWS, VALIDATION_ROWS = 30, 15  # Of each class. One in five is mislabelled.

with np.load(Path(__file__).parents[2] / "data" / "digits.npz") as file:
    PIXELS, DIGITS = file["pixels"] / 16, file["labels"].astype(int)
# Each pixel's rank by darkness within its picture. Ties go to the pixel that is usually darker.
INK_RANKS = (PIXELS + PIXELS.mean(axis=0) / 100).argsort(axis=1).argsort(axis=1)

NOT_A_FUNCTION = Mistake("not-a-function", "Return predict itself, without calling it.")
NOT_PROBABILITIES = Mistake(
    "not-probabilities", "Turn each row of scores into probabilities, as softmax does."
)


class Split(NamedTuple):
    """All the digits, in the order of the data file, and the indices of each part."""

    X: np.ndarray
    y: np.ndarray  # The right classes.
    given_y: np.ndarray  # The classes that fit is told.
    training: np.ndarray
    validation: np.ndarray
    held_out: np.ndarray
    pixel_order: np.ndarray
    class_of_digit: np.ndarray


def draw_split(rng):
    """A random split with balanced classes."""
    # A picture's sorted grey levels would identify it in any pixel order. So each picture keeps
    # its shape and is redrawn in the grey levels of another.
    X = np.take_along_axis(np.sort(rng.permutation(PIXELS), axis=1), INK_RANKS, axis=1)
    pixel_order, class_of_digit = rng.permutation(64), rng.permutation(10)
    X, y = X[:, pixel_order], class_of_digit[DIGITS]

    queue = rng.permutation(len(y))
    by_class = np.array([queue[y[queue] == c][: TRAINING_ROWS + VALIDATION_ROWS] for c in range(10)])
    training, validation = np.hsplit(by_class, [TRAINING_ROWS])
    wrong = np.hstack([training[:, : TRAINING_ROWS // 5], validation[:, : VALIDATION_ROWS // 5]])
    given_y = y.copy()
    given_y[wrong] = (y[wrong] + rng.integers(1, 10, wrong.shape)) % 10
    parts = training.ravel(), validation.ravel(), np.delete(np.arange(len(y)), by_class.ravel())
    return Split(X, y, given_y, *map(rng.permutation, parts), pixel_order, class_of_digit)


def train_on(student, split, rng):
    """Run the student's fit. Returns a function from indices of digits to the classes that it picks."""
    # The answer gets a generator of its own: from `rng` it could work out how the split was drawn.
    own_rng = np.random.default_rng(rng.integers(2**32))
    X, y, training, validation = split.X, split.given_y, split.training, split.validation
    predict = student.fit(X[training], y[training], X[validation], y[validation], rng=own_rng)
    if not callable(predict):
        fail("fit must return a function, and what it returned cannot be called.", NOT_A_FUNCTION)

    def classify(indices):
        probabilities = as_array(predict(X[indices]), (len(indices), 10), "predict(rows)")
        sums = probabilities.sum(axis=1)
        if probabilities.min() < 0:
            fail(f"predict(rows) holds {probabilities.min():.3g}, which is negative.", NOT_PROBABILITIES)
        if abs((worst := sums[np.abs(sums - 1).argmax()]) - 1) > 1e-3:
            fail(f"A row of predict(rows) sums to {worst:.4g} instead of 1.", NOT_PROBABILITIES)
        return probabilities.argmax(axis=1)

    return classify


def points_for(accuracy):
    return round(float(np.interp(accuracy, [NO_POINTS, FULL_POINTS], [0, 10])), 1)


def mean_accuracy(try_new_split, points_in_doubt):
    """The mean of `try_new_split()`, over splits enough that three standard errors are worth so few points.

    A model that is clearly at either end of the scale takes three splits, and an erratic one in between many.
    """
    accuracies = [try_new_split(), try_new_split()]
    while len(accuracies) < MAX_SPLITS:
        accuracies.append(try_new_split())
        count, mean = len(accuracies), np.mean(accuracies)
        # A few splits can agree by chance, so the variance starts from that of a typical model.
        variance = (count * np.var(accuracies) + 2 * 0.018**2) / (count + 1)
        margin = 3 * np.sqrt(variance / count)
        low, middle, high = (points_for(mean + side * margin) for side in (-1, 0, 1))
        if max(high - middle, middle - low) <= points_in_doubt:
            break
    return mean
