"""A small network with four regularizers: L2, dropout, max-norm and jitter.

L2 and dropout change the loss, so back-propagation has to account for both. The other two work
around the training step: jitter adds noise to the inputs before it, and max-norm reins in the weights
after it.

The network predicts one number per row, through h hidden units. X has shape (n, d) and y has shape
(n,). params is a dict of "W1" (d, h), "b1" (h,), "w2" (h,) and the number "b2":

    hidden     = relu(X @ W1 + b1) * mask / (1 - p)
    prediction = hidden @ w2 + b2

The dropout mask is given to you, so that the loss and its gradients see the same one. It has shape
(n, h) and holds 1 for a unit that is kept and 0 for one that is dropped, as bools, integers or floats.
It may hold any number of zeros, whatever the drop probability p is, even at p = 0.

These rules hold for every function, and they are checked:

- Arrays are finite and not empty. They may hold integers, and results are never truncated.
- Features may be uncentred, unscaled or constant. Any of n, d and h may be 1.
- lam >= 0 and 0 <= p < 1. Biases are never penalized.
- No function changes its arguments, the arrays in params included, and no call affects another.
- Values must agree to 1e-6, relative or absolute.

Grade it:  python grade.py regularized_mlp
"""

import numpy as np


def loss(params: dict, X: np.ndarray, y: np.ndarray, lam: float, mask: np.ndarray, p: float) -> float:
    """The penalized loss, mean((prediction - y)**2) / 2 + lam/2 * (sum(W1**2) + sum(w2**2)).

    >>> params = {"W1": np.array([[1.0, 2.0]]), "b1": np.zeros(2), "w2": np.array([1.0, 1.0]), "b2": 0.0}
    >>> float(loss(params, np.array([[2.0]]), np.array([1.0]), 0.5, np.array([[1, 0]]), 0.5))
    6.25
    """
    raise NotImplementedError


def gradients(params: dict, X: np.ndarray, y: np.ndarray, lam: float, mask: np.ndarray, p: float) -> dict:
    """The gradient of `loss`, as a new dict with the keys and shapes of params.

    Where the input of relu is exactly 0, take its slope to be 0. To test your own work, nudge one
    parameter up and down by a little: the change in `loss`, divided by the distance, is its gradient.

    >>> params = {"W1": np.array([[1.0, 2.0]]), "b1": np.zeros(2), "w2": np.array([1.0, 1.0]), "b2": 0.0}
    >>> grads = gradients(params, np.array([[2.0]]), np.array([1.0]), 0.5, np.array([[1, 0]]), 0.5)
    >>> grads["W1"].tolist(), grads["b1"].tolist(), grads["w2"].tolist(), float(grads["b2"])
    ([[12.5, 1.0]], [6.0, 0.0], [12.5, 0.5], 3.0)
    """
    raise NotImplementedError


def max_norm(W: np.ndarray, limit: float) -> np.ndarray:
    """W, of shape (d, h), with no column longer than limit > 0.

    A column holds the weights into one hidden unit, and its length is sqrt(sum(column**2)). A column
    that is too long is scaled down to length `limit`, keeping its direction. Every other column, one
    of zeros included, keeps its values.

    >>> max_norm(np.array([[3.0, 1.0], [-4.0, 0.0]]), 2.5).tolist()
    [[1.5, 1.0], [-2.0, 0.0]]
    """
    raise NotImplementedError


def jitter(X: np.ndarray, sigma: float, *, rng: np.random.Generator) -> np.ndarray:
    """X plus normal noise of mean 0 and standard deviation sigma >= 0, independently for every entry.

    All randomness comes from rng: equal states give equal results, and successive calls draw afresh.
    How you draw from it is up to you.

    >>> jitter(np.array([[1.0, 2.0]]), 0.0, rng=np.random.default_rng(0)).tolist()
    [[1.0, 2.0]]
    """
    raise NotImplementedError
