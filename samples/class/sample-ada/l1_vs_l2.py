import numpy as np


def l1_penalty(w, lam):
    return lam * np.abs(w.astype(float)).sum()


def l2_penalty(w, lam):
    return 0.5 * lam * np.square(w.astype(float)).sum()


def soft_threshold(w, t):
    return w - np.clip(w.astype(float), -t, t)


def descend(X, y, lr, epochs, shrink):
    """Gradient descent on the data loss, with `shrink` applied to the weights after each step."""
    w, b = np.zeros(X.shape[1]), 0.0
    for _ in range(epochs):
        error = X @ w + b - y
        w, b = shrink(w - lr * (error @ X) / len(y)), b - lr * error.mean()
    return w, b


def fit_l1(X, y, lam, lr=0.1, epochs=500):
    return descend(X, y, lr, epochs, lambda w: soft_threshold(w, lr * lam))


def fit_l2(X, y, lam, lr=0.1, epochs=500):
    return descend(X, y, lr, epochs, lambda w: w / (1 + lr * lam))


def compare_weights(w_l1, w_l2, edges):
    summary = {}
    for name, w in (("l1", w_l1), ("l2", w_l2)):
        summary[f"{name}_counts"] = np.histogram(w, edges)[0]
        summary[f"{name}_sparsity"] = 1 - np.count_nonzero(w) / w.size
    return summary
