"""Robust ridge: a fit that outliers cannot drag away

Squared error lets one wild target outweigh all the others. Absolute error does
not: a row pulls on the fit equally hard however far off it is. An L2 penalty
keeps the weights small, as before. |r| has a corner at 0, so we descend along a
subgradient. That does not fade near the minimum, so the steps must shrink.

In every function, X is (n, d), y is (n,), w is (d,), b is a number and lam >= 0.
Any of them may hold integers (too small to overflow). No function changes its
arguments or remembers earlier calls. Results must be right to 1e-6, relative or
absolute. Keep the parameters' names: the checks may pass arguments by keyword.

Grade it with: python grade.py robust_ridge
"""

import numpy as np


def loss(X: np.ndarray, y: np.ndarray, w: np.ndarray, b: float, lam: float) -> float:
    """Return mean(|r|) + lam/2 * sum(w**2), where r = X @ w + b - y are the residuals.

    The bias b is not penalized.

    >>> float(loss(np.array([[1.0], [2.0]]), np.array([6.0, 4.0]), np.array([2.0]), 1.0, 0.5))
    3.0
    """
    raise NotImplementedError


def subgradient(
    X: np.ndarray, y: np.ndarray, w: np.ndarray, b: float, lam: float
) -> tuple[np.ndarray, float]:
    """Return (dw, db), the slopes of `loss` in w and in b: an array of shape (d,) and a number.

    The slope of |r| is 1 for r > 0 and -1 for r < 0, however small r is. Take it
    to be 0 where r is exactly 0; such a row still counts in the mean.

    >>> dw, db = subgradient(np.array([[1.0], [2.0]]), np.array([6.0, 5.0]), np.array([2.0]), 1.0, 0.5)
    >>> dw.tolist(), float(db)
    ([0.5], -0.5)
    """
    raise NotImplementedError


def train(X: np.ndarray, y: np.ndarray, lam: float, lr: float, epochs: int) -> tuple[np.ndarray, float]:
    """Return (w, b) after exactly `epochs` (1 or more) steps of subgradient descent from zeros.

    In epoch t = 0, 1, 2, ... compute the subgradient once, on all rows, and move
    both w and b against it with the step size lr / sqrt(t + 1), where lr > 0.
    Return the last w, of shape (d,), and the last b, even if earlier ones were better.

    >>> w, b = train(np.array([[1.0], [2.0]]), np.array([6.0, 4.0]), 0.5, 0.5, 1)
    >>> w.tolist(), float(b)
    ([0.75], 0.5)
    """
    raise NotImplementedError
