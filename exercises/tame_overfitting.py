"""Capstone: cure a network that overfits real handwriting

The network below works, and it overfits. It learns to read 8x8 pictures of handwritten
digits from only 300 examples, of which one in five is labelled wrongly. It memorizes them
all, mistakes included, and then misreads more than a quarter of the digits that it has
not seen.

Cure it by any means: a penalty, dropout, jitter, early stopping, several at once, or
another model altogether. Change one thing at a time, and grade after each change. The
practice run shows your training, validation and held-out accuracy, and says whether the
model overfits or underfits.

Points rise with accuracy on held-out digits, whose labels are all right, averaged over
random splits of the data. They rise evenly, from 0 at 0.76 to all 10 at 0.89. Practice
estimates your points from fewer splits than marking uses, so leave a little room.

Rules:

- Learn from the arguments of `fit` alone. The digits are public (see data/README.md), but a
  model that relies on remembering them earns nothing.
- Each split renames the ten classes, and puts the 64 pixels in a new order that all its
  rows share. So neighbouring columns are not neighbouring pixels.
- One call of `fit`, with its predictions, may take up to 5 seconds.

Grade it:    python grade.py tame_overfitting
Stuck?       python grade.py hint tame_overfitting
See it:      python grade.py plot tame_overfitting
Explain it:  python grade.py why tame_overfitting
"""

from collections.abc import Callable

import numpy as np


def softmax(logits: np.ndarray) -> np.ndarray:
    """Turn each row of logits into probabilities that sum to 1."""
    weights = np.exp(logits - logits.max(axis=1, keepdims=True))
    return weights / weights.sum(axis=1, keepdims=True)


def fit(
    X: np.ndarray, y: np.ndarray, X_val: np.ndarray, y_val: np.ndarray, *, rng: np.random.Generator
) -> Callable[[np.ndarray], np.ndarray]:
    """Train a model, and return `predict`: a function from (n, 64) rows to (n, 10) class probabilities.

    X is (300, 64) and X_val is (150, 64), with pixels from 0 to 1. y and y_val hold their
    classes, from 0 to 9. Use the validation rows as you see fit. One in five of their labels
    is wrong too, so even a perfect model has a validation accuracy of only 0.80.

    >>> rng = np.random.default_rng(0)
    >>> X, y = rng.random((450, 64)), np.arange(450) % 10
    >>> predict = fit(X[:300], y[:300], X[300:], y[300:], rng=rng)
    >>> np.shape(predict(X[:5]))
    (5, 10)

    Rules:

    - Each row of probabilities has no negative entry, and sums to 1 to within 1e-3.
    - A digit counts as read rightly if its class has the largest probability.
    """
    units, steps, lr, momentum = 64, 400, 0.2, 0.9
    params = {
        "W1": rng.normal(scale=np.sqrt(2 / 64), size=(64, units)),
        "b1": np.zeros(units),
        "W2": rng.normal(scale=np.sqrt(1 / units), size=(units, 10)),
        "b2": np.zeros(10),
    }
    velocity = {name: np.zeros_like(value) for name, value in params.items()}
    targets = np.eye(10)[y]

    def predict(rows: np.ndarray) -> np.ndarray:
        hidden = np.maximum(rows @ params["W1"] + params["b1"], 0)
        return softmax(hidden @ params["W2"] + params["b2"])

    for _ in range(steps):
        # The forward pass, on all training rows.
        inputs = X
        hidden = np.maximum(inputs @ params["W1"] + params["b1"], 0)
        probabilities = softmax(hidden @ params["W2"] + params["b2"])

        # Back-propagation of the mean cross-entropy.
        d_logits = (probabilities - targets) / len(targets)
        d_hidden = d_logits @ params["W2"].T * (hidden > 0)
        grads = {
            "W1": inputs.T @ d_hidden,
            "b1": d_hidden.sum(axis=0),
            "W2": hidden.T @ d_logits,
            "b2": d_logits.sum(axis=0),
        }

        # Gradient descent with momentum: each step keeps most of the one before.
        for name in params:
            velocity[name] = momentum * velocity[name] - lr * grads[name]
            params[name] += velocity[name]

    return predict
