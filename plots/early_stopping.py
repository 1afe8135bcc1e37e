"""Where early stopping stopped, and which weights it kept."""

import numpy as np

from gradelab import as_array, as_scalar, as_tuple, fail
from graders.support.data import easy_to_overfit

MAX_EPOCHS, PATIENCE, STEP = 150, 20, 0.03


def draw(student, figure, rng):
    X, y, X_val, y_val = easy_to_overfit(rng)
    history = []

    def train_epoch(w):
        w -= STEP * X.T @ (X @ w - y) / len(y)
        history.append(w.copy())

    def val_loss(w):
        return float(np.mean((X_val @ w - y_val) ** 2) / 2)

    result = student.train_with_early_stopping(
        np.zeros(X.shape[1]), train_epoch, val_loss, MAX_EPOCHS, PATIENCE
    )
    kept, best_epoch, _ = as_tuple(result, 3, "The result")
    kept, best_epoch = as_array(kept, X.shape[1:], "best_weights"), as_scalar(best_epoch, "best_epoch")
    if not history:
        fail("train_epoch was never called.")
    last = len(history) - 1
    while len(history) < MAX_EPOCHS:  # What the rest of the run would have been.
        train_epoch(history[-1].copy())

    figure.suptitle(f"Early stopping with patience {PATIENCE}")
    left, right = figure.subplots(1, 2, sharex=True)
    for axes, curves, marks, label in (
        (left, np.array([val_loss(w) for w in history]), [val_loss(kept)], "validation loss"),
        (right, np.array(history), kept, "weight"),
    ):
        axes.plot(curves, color="0.8", linewidth=1)
        axes.plot(curves[: last + 1], color="tab:blue", linewidth=1)
        axes.plot(
            [best_epoch] * len(marks),
            marks,
            "o",
            color="tab:orange",
            markersize=5,
            label=f"weights kept (epoch {best_epoch:g})",
        )
        axes.axvline(last, color="black", linestyle="--", label=f"stopped (epoch {last})")
        axes.set(xlabel="epoch", ylabel=label)
    left.plot([], color="0.8", label="had training gone on")
    left.legend()
