"""Tries many honest cures on the capstone, and prints how much the seed moves their points.

Run `python -m benchmarks.tame_overfitting [SPLITS]`. It needs scikit-learn.
"""

import sys
from functools import partial
from types import SimpleNamespace

import numpy as np
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.neighbors import KNeighborsClassifier

from exercises import tame_overfitting as stub
from graders.hidden.test_tame_overfitting import POINTS_IN_DOUBT, gain_from_memory
from graders.support.tame_overfitting import mean_accuracy, points_for
from graders.test_tame_overfitting import diagnose, measure
from solutions import tame_overfitting as reference

GRADINGS = 1000


def network(X, y, X_val, y_val, *, rng, l2=0, l1=0, p=0, sigma=0, limit=0, stop=False, units=64, steps=400):
    """The stub's network, with a switch for each cure."""
    W1, W2 = rng.normal(0, np.sqrt(2 / 64), (64, units)), rng.normal(0, np.sqrt(1 / units), (units, 10))
    params = [W1, np.zeros(units), W2, np.zeros(10)]
    velocities, best, best_loss = [0 * each for each in params], params, np.inf

    def predict(params, rows):
        return stub.softmax(np.maximum(rows @ params[0] + params[1], 0) @ params[2] + params[3])

    for _ in range(steps):
        inputs = X + rng.normal(0, sigma, X.shape) if sigma else X
        hidden = np.maximum(inputs @ W1 + params[1], 0)
        if p:
            hidden *= (rng.random(hidden.shape) >= p) / (1 - p)
        d_logits = (stub.softmax(hidden @ W2 + params[3]) - np.eye(10)[y]) / len(y)
        d_hidden = d_logits @ W2.T * (hidden > 0) / (1 - p)
        dW1, dW2 = (
            d + l2 * W + l1 * np.sign(W) for d, W in [(inputs.T @ d_hidden, W1), (hidden.T @ d_logits, W2)]
        )
        for value, velocity, grad in zip(
            params, velocities, [dW1, d_hidden.sum(0), dW2, d_logits.sum(0)], strict=True
        ):
            velocity[:] = 0.9 * velocity - 0.2 * grad
            value += velocity
        for W in (W1, W2) if limit else ():
            W *= limit / np.maximum(np.linalg.norm(W, axis=0), limit)
        if (
            stop
            and (loss := -np.log(predict(params, X_val)[np.arange(len(y_val)), y_val]).mean()) < best_loss
        ):
            best, best_loss = [each.copy() for each in params], loss
    return partial(predict, best)


def with_validation_rows(fit):
    return lambda X, y, X_val, y_val, rng: fit(np.r_[X, X_val], np.r_[y, y_val], X_val, y_val, rng=rng)


def ensemble(fit, size):
    def fit_all(*data, rng):
        members = [fit(*data, rng=rng) for _ in range(size)]
        return lambda rows: np.mean([predict(rows) for predict in members], axis=0)

    return fit_all


def l2_chosen_on_validation(X, y, X_val, y_val, rng):
    models = [network(X, y, X_val, y_val, rng=rng, l2=l2) for l2 in (0.001, 0.003, 0.01, 0.03, 0.1)]
    return max(models, key=lambda predict: np.mean(predict(X_val).argmax(axis=1) == y_val))


def from_sklearn(model):
    return with_validation_rows(lambda X, y, *_, rng: model.fit(X, y).predict_proba)


CURES = {
    "None: the stub": stub.fit,
    "L2 0.001": partial(network, l2=0.001),
    "8 hidden units": partial(network, units=8),
    "L2 0.3": partial(network, l2=0.3),
    "Ensemble of 5": ensemble(network, 5),
    "Dropout 0.5": partial(network, p=0.5),
    "Early stopping": partial(network, stop=True),
    "L1 0.003": partial(network, l1=0.003),
    "Jitter 0.3": partial(network, sigma=0.3),
    "L2 0.01": partial(network, l2=0.01),
    "Max-norm 1": partial(network, limit=1),
    "L2 0.03": partial(network, l2=0.03),
    "L2 chosen from five on validation": l2_chosen_on_validation,
    "Jitter 0.5": partial(network, sigma=0.5),
    "L2 0.003, dropout 0.3, jitter 0.3, early stopping": partial(
        network, l2=0.003, p=0.3, sigma=0.3, stop=True
    ),
    "L2 0.02, all 450 rows": with_validation_rows(partial(network, l2=0.02)),
    "Logistic regression, all rows": from_sklearn(LogisticRegression(C=0.1)),
    "Random forest, all rows": from_sklearn(RandomForestClassifier(random_state=0)),
    "7 nearest neighbours, all rows": from_sklearn(KNeighborsClassifier(7)),
    "The reference: L2 0.003, jitter 0.3, all rows": reference.fit,
}


def main(splits=30):
    """Each grading draws its splits from those that were measured. The range holds 99% of the gradings."""
    print("| Cure | Held-out | Spread | Points | Range | Practice says | Gain from memory |")
    print("|---|---|---|---|---|---|---|")
    for name, fit in CURES.items():
        student, rng = SimpleNamespace(fit=fit), np.random.default_rng(0)
        trials = [measure(student, rng) for _ in range(splits)]
        gain = np.mean([gain_from_memory(student, rng) for _ in range(splits // 6)])
        accuracies = np.array([trial["held-out"] for trial in trials])
        resampled = partial(rng.choice, accuracies)
        scores = [points_for(mean_accuracy(resampled, POINTS_IN_DOUBT)) for _ in range(GRADINGS)]
        low, middle, high = np.quantile(scores, [0.005, 0.5, 0.995])
        _, mistake = diagnose({key: np.mean([trial[key] for trial in trials]) for key in trials[0]})
        verdict = "passed" if middle == 10 else mistake.name if mistake else "no name"
        cells = [name, f"{accuracies.mean():.3f}", f"{accuracies.std(ddof=1):.3f}", f"{middle:.1f}"]
        print(f"| {' | '.join(cells)} | {low:.1f} to {high:.1f} | {verdict} | {gain:+.2f} |", flush=True)


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
