"""The dropout exercises: outside references, the credit for a fault, and the power of the statistics."""

import inspect

import numpy as np
import pytest
from scipy import stats
from sklearn.neural_network import MLPClassifier

from exercises import rl_rollout as rollout_stub
from gradelab import plausible
from graders import test_rl_rollout as rollout_checks
from graders.support import dropout
from solutions import debug_eval_dropout, dropout_mask, rl_rollout


@pytest.fixture(scope="module")
def trained():
    rng = np.random.default_rng(0)
    X, y = rng.normal(size=(60, 4)), rng.integers(3, size=60)
    model = MLPClassifier([7], learning_rate_init=0.1, random_state=0).partial_fit(X, y, classes=range(3))
    (W1, W2), (b1, b2) = model.coefs_, model.intercepts_
    return model, {"W1": W1, "b1": b1, "W2": W2, "b2": b2}, X, y


def test_evaluation_matches_scikit_learn(trained):
    model, params, X, y = trained
    assert (debug_eval_dropout.predict(params, X, rng=None) == model.predict(X)).all()
    assert debug_eval_dropout.accuracy(params, X, y, rng=None) == pytest.approx(model.score(X, y))


def test_rollout_matches_scikit_learn(trained):
    model, params, X, _ = trained
    actions, log_probs = rl_rollout.rollout(params, X, 0.5, rng=np.random.default_rng(1))
    assert log_probs == pytest.approx(model.predict_log_proba(X)[range(60), actions])
    assert rl_rollout.probability_ratio(params, X, actions, log_probs, 0.5, rng=None) == pytest.approx(1)


def test_entropy_matches_scipy():
    probs = np.array([[0.2, 0.0, 0.8], [0.1, 0.6, 0.3]])
    assert rl_rollout.entropy(probs) == pytest.approx(stats.entropy(probs, axis=1).mean())


@pytest.mark.parametrize("training", [True, False])
def test_stub_gives_the_solutions_policy(trained, training):
    _, params, X, _ = trained
    states = np.tile(X[0], (20_000, 1))  # The two draw their masks differently, so only the spread can agree.
    given, reference = (
        module.policy(params, states, 0.3, training, rng=np.random.default_rng(2))
        for module in (rollout_stub, rl_rollout)
    )
    assert given.mean(axis=0) == pytest.approx(reference.mean(axis=0), abs=0.005 if training else 0)
    assert given.std(axis=0) == pytest.approx(reference.std(axis=0), abs=0.005 if training else 0)


@pytest.mark.parametrize(
    ("undo", "left"),
    [
        (("if training:", "if True:"), "drops-at-evaluation"),
        (("training=False, ", ""), "predict-in-training"),
    ],
)
def test_fixing_one_fault_earns_part_and_names_the_other(grade, write, tmp_path, undo, left):
    source = inspect.getsource(debug_eval_dropout).replace(*undo)
    report, _ = grade(
        "debug_eval_dropout", "--submission", write(tmp_path, {"debug_eval_dropout.py": source})
    )
    assert 6 <= report["score"] <= 7
    assert {check["mistake"] for check in report["exercises"][0]["checks"]} == {None, left}


def test_an_answer_that_draws_nothing_is_not_told_of_its_draws():
    def prune(a, p, training, *, rng):
        return a * (a > np.quantile(a, p)) / (1 - p)

    with pytest.raises(AssertionError, match="The function gives the same result in two calls in a row"):
        dropout.expect_fresh_masks(prune, np.random.default_rng(0))


def chance_of_passing(rate, true_rate, first, second):
    """That of a first sample within NEAR of `rate`, plus that of a plausible second sample."""
    near = [count for count in range(first + 1) if abs(count / first - rate) <= dropout.NEAR]
    accepted = [count for count in range(second + 1) if plausible(count, second, rate, 5e-11)]
    return stats.binom.pmf(near, first, true_rate).sum() + stats.binom.pmf(accepted, second, true_rate).sum()


@pytest.mark.parametrize("error", [-0.02, 0.02])
def test_a_rate_that_is_off_is_caught_as_often_as_stated(error):
    for p, rows in dropout.SAMPLE_ROWS.items():
        assert chance_of_passing(p, p + error, *(dropout.COLUMNS * count for count in rows)) < 1 - 0.9994
    for rate in 0.04, 0.94, 0.02:
        draws = rollout_checks.FIRST_DRAWS, rollout_checks.SECOND_DRAWS
        assert chance_of_passing(rate, rate + error, *draws) < 1 - 0.9991


def test_a_wrong_mask_is_not_charged_again_in_dropout(grade, write, tmp_path):
    source = inspect.getsource(dropout_mask).replace(">= p", "< p")
    report, _ = grade("dropout_mask", "--submission", write(tmp_path, {"dropout_mask.py": source}))
    lost = [check["title"] for check in report["exercises"][0]["checks"] if check["outcome"] != "passed"]
    assert lost and all(title.startswith("dropout_mask") for title in lost)
