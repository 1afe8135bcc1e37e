"""Validation tracking: watch overfitting happen"""

import numpy as np


def data_loss(X, y, w, b):
    residuals = X @ w + b - y
    return residuals @ residuals / (2 * len(y))


def train_with_validation(X, y, X_val, y_val, lam, lr, epochs):
    w, b = np.zeros(X.shape[1]), 0.0
    train_losses, val_losses = np.empty(epochs), np.empty(epochs)
    for epoch in range(epochs):
        errors = X @ w + b - y
        w = w - lr * (X.T @ errors / len(y) + lam * w)
        b = b - lr * errors.sum() / len(y)
        train_losses[epoch] = data_loss(X, y, w, b)
        val_losses[epoch] = data_loss(X_val, y_val, w, b)
    return train_losses, val_losses


def best_epoch(val_losses):
    return int(np.argmin(val_losses))
