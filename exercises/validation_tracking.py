"""Validation tracking: watch overfitting happen

Training loss says how well a model fits the rows that it learns from. Loss on
held-out validation rows says how well it will do on new ones. At first both fall.
When the model starts to learn noise, the training loss keeps falling while the
validation loss turns up. The bottom of that curve is the epoch to keep.

Arrays may hold integers (too small to overflow), and features may be uncentred,
unscaled or constant. No function changes its arguments or remembers earlier calls.

Grade it with: python grade.py validation_tracking
See it with:   python grade.py plot validation_tracking
"""

import numpy as np


def train_with_validation(
    X: np.ndarray, y: np.ndarray, X_val: np.ndarray, y_val: np.ndarray, lam: float, lr: float, epochs: int
) -> tuple[np.ndarray, np.ndarray]:
    """Train a linear model, and return (train_losses, val_losses): two arrays or lists of length `epochs`.

    X is (n, d), y is (n,), X_val is (m, d) and y_val is (m,). lam >= 0, lr > 0 and epochs >= 1.

    Train as in l2_regularization, but write the steps in this file. The data loss is
    mean((X @ w + b - y)**2) / 2, and the penalty is lam/2 * sum(w**2). Start w and b at
    zeros. In each epoch compute the gradient of their sum once, on all of X and y, and
    subtract lr times it from both w and b. Run every epoch, even if a loss
    has settled or is rising.

    After each epoch's step, record the data loss, without the penalty, on the training
    rows and on the validation rows. Losses must be right to 1e-6, relative or absolute.

    >>> X, y = np.array([[1.0], [2.0]]), np.array([6.0, 4.0])
    >>> train, val = train_with_validation(X, y, np.array([[3.0]]), np.array([4.5]), 0.5, 0.25, 1)
    >>> np.asarray(train).tolist(), np.asarray(val).tolist()
    ([2.390625], [2.0])
    """
    raise NotImplementedError


def best_epoch(val_losses: list[float] | np.ndarray) -> int:
    """Return the first epoch with the lowest loss. Epochs are numbered from 0.

    val_losses is a list or a 1-d array of one or more finite numbers. Compare them
    exactly: a loss that is lower by however little is lower.

    >>> int(best_epoch([0.9, 0.5, 0.6, 0.4, 0.4, 0.7]))
    3
    """
    raise NotImplementedError
