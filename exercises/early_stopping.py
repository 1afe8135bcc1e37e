"""Early stopping: keep the weights of the best epoch

Train for long enough and a model starts to fit noise: its loss on held-out data
turns up. Early stopping watches that validation loss, saves the weights whenever
it reaches a new low, and gives up when no new low has come for a while. The wait,
called patience, lets training ride out a few bad epochs.

Grade it with: python grade.py early_stopping
See it with:   python grade.py plot early_stopping
"""

from collections.abc import Callable

import numpy as np


def train_with_early_stopping(
    weights: np.ndarray,
    train_epoch: Callable[[np.ndarray], None],
    val_loss: Callable[[np.ndarray], float],
    max_epochs: int,
    patience: int = 10,
) -> tuple[np.ndarray, int, int]:
    """Train until the validation loss stops improving. Return (best_weights, best_epoch, epochs_run).

    Epochs are numbered from 0. Each calls train_epoch(weights), which updates the
    array in place and returns nothing, and then val_loss(weights), which returns a
    float and may be called again without effect.

    An epoch improves if its loss is strictly below the lowest of all earlier epochs.
    Epoch 0 always improves, and its loss is finite. A later loss may be NaN, which
    never improves and never becomes the lowest. Losses may have any sign and size,
    though none is -inf, and no improvement is too small to count.

    Stop after `patience` epochs in a row without improvement, or after `max_epochs`
    epochs, whichever comes first. Both are 1 or more.

    best_epoch is the last epoch that improved. best_weights holds the weights as they
    were after it, to 1e-6, relative or absolute. epochs_run is the number of calls to
    train_epoch.

    `weights` is a float array with one or more axes. You may leave it in any state, or
    restore it and return it. No call may affect another, or the result of an earlier one.

    >>> def train_epoch(w):
    ...     w += 1
    >>> def val_loss(w):
    ...     return float((w[0] - 3) ** 2)  # 4, 1, 0, 1, 4, 9, ...
    >>> best, epoch, run = train_with_early_stopping(np.zeros(1), train_epoch, val_loss, 100, patience=2)
    >>> best.tolist(), int(epoch), int(run)
    ([3.0], 2, 5)
    """
    raise NotImplementedError
