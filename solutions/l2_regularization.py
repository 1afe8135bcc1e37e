"""L2 regularization: make large weights costly"""

import numpy as np


def loss(X, y, w, b, lam):
    return np.mean((X @ w + b - y) ** 2) / 2 + lam / 2 * np.sum(w**2)


def gradient(X, y, w, b, lam):
    residuals = X @ w + b - y
    return X.T @ residuals / len(y) + lam * w, residuals.sum() / len(y)


def train(X, y, lam, lr, epochs):
    w, b = np.zeros(X.shape[1]), 0.0
    for _ in range(epochs):
        dw, db = gradient(X, y, w, b, lam)
        w, b = w - lr * dw, b - lr * db
    return w, b
