"""The weights learned with and without L2, when only a few features matter."""

import numpy as np

from gradelab import as_array, as_scalar, as_tuple
from graders.support.data import easy_to_overfit

PENALTIES, STEP, EPOCHS = (0.0, 0.5), 0.1, 1000


def draw(student, figure, rng):
    X, y, X_val, y_val = easy_to_overfit(rng)
    features = np.arange(X.shape[1])
    axes = figure.subplots()
    for lam, offset in zip(PENALTIES, (-0.2, 0.2), strict=True):
        w, b = as_tuple(student.train(X.copy(), y.copy(), lam, STEP, EPOCHS), 2, "The result of train")
        w, b = as_array(w, features.shape, "w from train"), as_scalar(b, "b from train")
        error = np.mean((X_val @ w + b - y_val) ** 2) / 2
        axes.bar(features + offset, w, 0.4, label=f"lam = {lam:g}: validation loss {error:.2f}")
    axes.axvspan(-0.5, 2.5, color="0.92", zorder=0, label="the features that matter")
    axes.axhline(0, color="black", linewidth=0.8)
    axes.set(title="Weights with and without L2", xlabel="feature", ylabel="weight", xticks=features)
    figure.legend(loc="outside lower center", ncols=3)
