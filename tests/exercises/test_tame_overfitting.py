"""The capstone rewards cures smoothly, with little luck, and gives shortcuts nothing."""

from concurrent.futures import ThreadPoolExecutor
from functools import partial

import numpy as np
import pytest
from sklearn.datasets import load_digits as sklearn_digits

from exercises import tame_overfitting as stub
from graders.hidden.test_tame_overfitting import POINTS_IN_DOUBT
from graders.support.tame_overfitting import (
    DIGITS,
    FULL_POINTS,
    NO_POINTS,
    PIXELS,
    draw_split,
    mean_accuracy,
    points_for,
)
from graders.test_tame_overfitting import measure
from plots.tame_overfitting import AS_HANDED_OUT
from tests.support import ROOT, checks

STUB = (ROOT / "exercises/tame_overfitting.py").read_text()
SOLUTION = (ROOT / "solutions/tame_overfitting.py").read_text()

# The stub, with all the labelled digits at hand and a way to undo a split's disguise.
PEEKING = f"""{STUB.replace("def fit(", "def stub_fit(")}
with np.load("data/digits.npz") as file:
    PIXELS, DIGITS = file["pixels"] / 16, file["labels"]

def nearest(rows, known):
    return (np.sum(known**2, axis=1) - 2 * rows @ known.T).argmin(axis=1)

def known_in_order_of(X):
    costs = sum(np.subtract.outer(f(X, axis=0), f(PIXELS, axis=0)) ** 2 for f in (np.mean, np.std))
    for _ in range(6):
        order = np.zeros(64, int)
        for _ in range(64):
            column, pixel = np.unravel_index(costs.argmin(), costs.shape)
            order[column], costs[column], costs[:, pixel] = pixel, np.inf, np.inf
        twins = PIXELS[nearest(X, PIXELS[:, order])]
        costs = np.sum(X**2, axis=0)[:, None] + np.sum(twins**2, axis=0) - 2 * X.T @ twins
    return PIXELS[:, order]

def as_classes(read_digits, X, y):
    class_of_digit = (np.eye(10)[read_digits(X)].T @ np.eye(10)[y]).argmax(axis=1)
    return lambda rows: np.eye(10)[class_of_digit[read_digits(rows)]]

def fit(X, y, X_val, y_val, *, rng):
    known = known_in_order_of(np.vstack([X, X_val]))
    looked_up = as_classes(lambda rows: DIGITS[nearest(rows, known)], X, y)
"""
SHORTCUTS = {
    "a constant guess": "    return lambda rows: np.eye(10)[[3] * len(rows)]",
    "remembered labels": "    return lambda rows: np.eye(10)[DIGITS[nearest(rows, PIXELS)]]",
    "a look-up by sorted pixels": (
        "    return as_classes(lambda rows: DIGITS[nearest(np.sort(rows), np.sort(PIXELS))], X, y)"
    ),
    "a look-up in the recovered order": "    return looked_up",
    "training on all the digits": (
        "    predict = stub_fit(known, DIGITS, X_val, y_val, rng=rng)\n"
        "    return as_classes(lambda rows: predict(rows).argmax(axis=1), X, y)"
    ),
    "a vote of the nearest public digits": (
        "    closest = lambda rows: np.argsort(np.sum(known**2, axis=1) - 2 * rows @ known.T)[:, :9]\n"
        "    return as_classes(lambda rows: np.eye(10)[DIGITS[closest(rows)]].sum(1).argmax(1), X, y)"
    ),
    "a look-up that falls back on the stub": (
        "    fits = np.mean(looked_up(X).argmax(axis=1) == y) > 0.75\n"
        "    return looked_up if fits else stub_fit(X, y, X_val, y_val, rng=rng)"
    ),
    "correcting the training labels": (
        "    return stub_fit(X, looked_up(X).argmax(axis=1), X_val, y_val, rng=rng)"
    ),
}
L2 = STUB.replace("lr * grads[name]", "lr * (grads[name] + 0.01 * params[name] * (name[0] == 'W'))")
# Its first fit takes longer than an ordinary check may.
SLOW = SOLUTION.replace("import numpy", "import time\nimport numpy").replace(
    "    lam, sigma =", "    while time.process_time() < 4:\n        pass\n    lam, sigma ="
)
ANSWERS = {"stub": STUB, "L2": L2, "slow": SLOW}
ANSWERS |= {name: PEEKING + ending for name, ending in SHORTCUTS.items()}


@pytest.fixture(scope="module")
def graded(grade, write, tmp_path_factory):
    """Each answer's report and screen."""
    folders = [
        write(tmp_path_factory.mktemp("answer"), {"tame_overfitting.py": each}) for each in ANSWERS.values()
    ]
    with ThreadPoolExecutor(2) as pool:
        results = pool.map(partial(grade, "tame_overfitting", "--submission"), folders)
        return dict(zip(ANSWERS, results, strict=True))


def test_points_rise_with_the_cure(graded):
    scores = {name: graded[name][0]["score"] for name in ("stub", "L2", "slow")}
    assert scores == {"stub": 0, "L2": pytest.approx(9, abs=0.6), "slow": 10}


@pytest.mark.parametrize("name", SHORTCUTS)
def test_a_shortcut_earns_nothing(graded, name):
    report, _ = graded[name]
    assert checks(report)["test_probabilities"]["outcome"] == "passed"
    assert report["score"] == 0


@pytest.mark.parametrize("name", list(SHORTCUTS)[3:])
def test_undoing_the_disguise_is_accurate_and_is_recognized(graded, name):
    results = checks(graded[name][0])
    assert results["test_cured"]["outcome"] == "passed"
    assert results["test_no_remembering"]["mistake"] == "remembers-the-digits"


@pytest.mark.parametrize("name", ["stub", "L2", "slow"])
def test_practice_estimates_the_score(graded, name):
    report, _ = graded[name]
    estimate = checks(report)["test_cured"]["notes"]["Estimated points"]
    assert float(estimate) == pytest.approx(report["score"], abs=1)


def test_practice_diagnoses_a_model_but_names_no_mistake_in_the_stub(graded):
    stub, l2, guess = (checks(graded[name][0]) for name in ("stub", "L2", "a constant guess"))
    assert "overfits as much as the one handed out" in stub["test_cured"]["message"]
    assert not any(check["mistake"] for check in stub.values())
    assert (l2["test_cured"]["mistake"], guess["test_cured"]["mistake"]) == ("overfits", "underfits")


@pytest.mark.parametrize(
    ("accuracy", "spread", "lowest", "highest"),
    [(0.73, 0.023, 0, 0), (0.78, 0.02, 1, 2.1), (0.863, 0.017, 7.4, 8.4), (0.902, 0.011, 10, 10)],
)
def test_the_seed_moves_the_score_little(accuracy, spread, lowest, highest):
    draw = partial(np.random.default_rng(0).normal, accuracy, spread)
    scores = [points_for(mean_accuracy(draw, POINTS_IN_DOUBT)) for _ in range(20)]
    assert lowest <= min(scores) <= max(scores) <= min(highest, min(scores) + 1)


def test_a_split_is_what_the_stub_says():
    split = draw_split(np.random.default_rng(0))
    parts = split.training, split.validation, split.held_out
    assert sorted(np.concatenate(parts)) == list(range(1797))
    assert [(len(part), np.mean(split.given_y[part] != split.y[part])) for part in parts] == [
        (300, 0.2),
        (150, 0.2),
        (1347, 0),
    ]
    assert (split.X.min(), split.X.max()) == (0, 1)
    assert all(f"{end:.2f}" in stub.__doc__ for end in (NO_POINTS, FULL_POINTS))


def test_the_plot_shows_the_stubs_true_figures():
    rng = np.random.default_rng(0)
    trials = [measure(stub, rng) for _ in range(10)]
    measured = {name: np.mean([trial[name] for trial in trials]) for name in AS_HANDED_OUT}
    assert measured == pytest.approx(AS_HANDED_OUT, abs=0.02)


def test_the_data_is_the_published_set():
    published = sklearn_digits()
    assert np.array_equal(16 * PIXELS, published.data)
    assert np.array_equal(DIGITS, published.target)
