"""Early stopping: keep the weights of the best epoch"""

import numpy as np


def train_with_early_stopping(weights, train_epoch, val_loss, max_epochs, patience=10):
    best_loss = np.inf
    for epoch in range(max_epochs):
        train_epoch(weights)
        loss = val_loss(weights)
        if loss < best_loss:  # False for NaN.
            best_loss, best_epoch, waited = loss, epoch, 0
            best_weights = weights.copy()
        else:
            waited += 1
        if waited >= patience:
            break
    return best_weights, best_epoch, epoch + 1
