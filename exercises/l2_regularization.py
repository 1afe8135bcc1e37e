"""L2 regularization: make large weights costly

A model with many weights can fit the noise in its training data, usually with
large weights that cancel each other. L2 adds their squares to the loss, so a weight
has to earn its size. In gradient descent this pulls every weight a little toward 0
at each step, which is why it is also called weight decay. The bias only sets the
level of the predictions, so it is never penalized.

In every function, X is (n, d), y is (n,), w is (d,), b is a number and lam >= 0.
Any of them may hold integers (too small to overflow), and features may be
uncentred, unscaled or constant. No function changes its arguments or remembers
earlier calls. Results must be right to 1e-6, relative or absolute.

Grade it with: python grade.py l2_regularization
See it with:   python grade.py plot l2_regularization
"""

import numpy as np


def loss(X: np.ndarray, y: np.ndarray, w: np.ndarray, b: float, lam: float) -> float:
    """Return the data loss, mean((X @ w + b - y)**2) / 2, plus the penalty, lam/2 * sum(w**2).

    >>> float(loss(np.array([[1.0], [2.0]]), np.array([6.0, 4.0]), np.array([2.0]), 1.0, 0.5))
    3.5
    """
    raise NotImplementedError


def gradient(X: np.ndarray, y: np.ndarray, w: np.ndarray, b: float, lam: float) -> tuple[np.ndarray, float]:
    """Return (dw, db), the gradient of `loss` in w and in b: an array of shape (d,) and a number.

    Differentiate the two terms of `loss` one at a time.

    >>> dw, db = gradient(np.array([[1.0], [2.0]]), np.array([6.0, 4.0]), np.array([2.0]), 1.0, 0.5)
    >>> dw.tolist(), float(db)
    ([0.5], -1.0)
    """
    raise NotImplementedError


def train(X: np.ndarray, y: np.ndarray, lam: float, lr: float, epochs: int) -> tuple[np.ndarray, float]:
    """Return (w, b) after exactly `epochs` (0 or more) steps of gradient descent from zeros.

    In each epoch compute the gradient of `loss` once, on all rows, and subtract
    lr times it from both w and b, where lr > 0. Take every step, even if the
    loss has settled or is rising. w has shape (d,), and b is a number.

    >>> w, b = train(np.array([[1.0], [2.0]]), np.array([6.0, 4.0]), 0.5, 0.25, 2)
    >>> w.tolist(), float(b)
    ([1.71875], 1.53125)
    """
    raise NotImplementedError
