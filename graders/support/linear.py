"""Credit for a linear model that works in outline, so that a slip in a detail does not cost everything."""

from itertools import product

import numpy as np

from gradelab import as_array, as_scalar, as_tuple, expect, fail


def draw_rows(rng):
    """(X, y), where y is a linear function of X. Rows near a cube's corners make descent quick."""
    X = np.array(list(product([-1, 1], repeat=3))) * rng.uniform(0.7, 1, (8, 3))
    return X, X @ rng.uniform(1, 2, 3) + rng.uniform(1, 2)


def expect_data_loss(loss, rng, of_residuals):
    """With lam = 0, `loss` is `of_residuals(residuals)`."""
    (X, y), w, b = draw_rows(rng), rng.normal(size=3), rng.normal()
    due = of_residuals(X @ w + b - y)
    expect(loss(X, y, w, b, 0.0), due, "With lam = 0, the loss")


def expect_descent(train, rng, lr):
    """A long run of `train` gets much closer to y than the zeros that it starts from."""
    X, y = draw_rows(rng)
    w, b = as_tuple(train(X.copy(), y.copy(), 0.01, lr, 60), 2, "result")
    predictions = X @ as_array(w, (3,), "w") + as_scalar(b, "b")
    before, after = np.mean(abs(y)), np.mean(abs(predictions - y))
    if not after < 0.6 * before:
        fail(f"After 60 epochs the predictions are {after:.3g} off on average. At first it is {before:.3g}.")
