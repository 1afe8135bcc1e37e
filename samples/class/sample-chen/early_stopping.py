from dataclasses import dataclass

import numpy as np


@dataclass
class Checkpoint:
    loss: float
    epoch: int
    weights: np.ndarray


def train_with_early_stopping(weights, train_epoch, val_loss, max_epochs: int, patience: int = 10):
    best = Checkpoint(np.inf, 0, weights)
    for epoch in range(max_epochs):
        train_epoch(weights)
        if (loss := val_loss(weights)) < best.loss:
            best = Checkpoint(loss, epoch, np.copy(weights))
        elif epoch - best.epoch > patience:
            return best.weights, best.epoch, epoch + 1
    return best.weights, best.epoch, max_epochs
