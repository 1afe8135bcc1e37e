"""L1 against L2: exact zeros or small weights.

Both penalties pull weights toward 0. The pull of L2 fades as a weight shrinks, so it leaves many
small weights. The pull of L1 stays the same all the way, so it removes weak features altogether.
Here you fit one linear model with each penalty and compare the weights.

X has shape (n, d), y has shape (n,), w has shape (d,) and b is a number. The data loss is

    mean((X @ w + b - y)**2) / 2

These rules hold for every function, and they are checked:

- Arrays are finite and not empty. They may hold integers (too small to overflow). Never truncate a result.
- Features may be uncentred, unscaled or constant. n and d may be 1, and n may be less than d.
- lam >= 0. The bias b is never penalized.
- No function changes its arguments, and no call affects another.
- Values must agree to 1e-6, relative or absolute, unless stated. "Exactly 0" means == 0:
  -0.0 counts, and 1e-12 does not.

Grade it:  python grade.py l1_vs_l2
See it:    python grade.py plot l1_vs_l2
"""

import numpy as np


def l1_penalty(w: np.ndarray, lam: float) -> float:
    """The L1 penalty, lam * sum(|w|).

    >>> float(l1_penalty(np.array([3.0, -4.0]), 0.5))
    3.5
    """
    raise NotImplementedError


def l2_penalty(w: np.ndarray, lam: float) -> float:
    """The L2 penalty, lam/2 * sum(w**2).

    >>> float(l2_penalty(np.array([3.0, -4.0]), 0.5))
    6.25
    """
    raise NotImplementedError


def soft_threshold(w: np.ndarray, t: float) -> np.ndarray:
    """Each entry of w moved toward 0 by t >= 0, stopping at exactly 0. The result has shape (d,).

    >>> soft_threshold(np.array([3.0, 0.25, -2.0]), 0.5).tolist()
    [2.5, 0.0, -1.5]
    """
    raise NotImplementedError


def fit_l1(
    X: np.ndarray, y: np.ndarray, lam: float, lr: float = 0.1, epochs: int = 500
) -> tuple[np.ndarray, float]:
    """The (w, b) that minimize the data loss plus lam * sum(|w|), to within 1e-3 in every entry.

    Weights that L1 removes must be exactly 0. Plain gradient steps will not do: they hop across 0.

    Any method passes. A simple one is proximal gradient descent: start from zeros, and in each epoch
    take a step of size lr on the data loss alone, then soft-threshold w by as far as a step of that
    size on the penalty would move it. The checks use data on which this gets well within 1e-3, with
    one minimizer and no borderline zeros. They leave lr and epochs at their defaults, so another
    method may ignore them.

    >>> X = np.array([[1.0, 1.0], [1.0, -1.0], [-1.0, 1.0], [-1.0, -1.0]])
    >>> w, b = fit_l1(X, np.array([5.25, 4.75, 1.25, 0.75]), 0.5)
    >>> round(float(w[0]), 2), bool(w[1] == 0), round(float(b), 2)
    (1.5, True, 3.0)
    """
    raise NotImplementedError


def fit_l2(
    X: np.ndarray, y: np.ndarray, lam: float, lr: float = 0.1, epochs: int = 500
) -> tuple[np.ndarray, float]:
    """The (w, b) that minimize the data loss plus lam/2 * sum(w**2), to within 1e-3 in every entry.

    Any method passes, a closed form included. The checks use data with one minimizer, on which
    gradient descent from zeros gets well within 1e-3. They leave lr and epochs at their defaults, so
    another method may ignore them.

    >>> X = np.array([[1.0, 1.0], [1.0, -1.0], [-1.0, 1.0], [-1.0, -1.0]])
    >>> w, b = fit_l2(X, np.array([5.25, 4.75, 1.25, 0.75]), 0.5)
    >>> np.round(w, 2).tolist(), round(float(b), 2)
    ([1.33, 0.17], 3.0)
    """
    raise NotImplementedError


def compare_weights(w_l1: np.ndarray, w_l2: np.ndarray, edges: np.ndarray) -> dict:
    """Histograms and sparsity of two weight vectors, both of shape (d,).

    edges holds two or more increasing bin edges, not always evenly spaced. The dict has these keys:

    - "l1_counts", "l2_counts": how many weights fall in each bin, as np.histogram counts them. A bin
      holds its left edge, the last bin holds its right edge too, and weights outside are not counted.
    - "l1_sparsity", "l2_sparsity": the fraction of all d entries that are exactly 0.

    >>> result = compare_weights(np.array([0.0, 2.0]), np.array([-0.1, 0.5]), np.array([-1, 0, 1]))
    >>> result["l1_counts"].tolist(), result["l2_counts"].tolist()
    ([0, 1], [1, 1])
    >>> float(result["l1_sparsity"]), float(result["l2_sparsity"])
    (0.5, 0.0)
    """
    raise NotImplementedError
