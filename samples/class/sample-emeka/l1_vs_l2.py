import numpy as np


def l1_penalty(w, lam):
    return lam * sum(abs(float(value)) for value in w)


def l2_penalty(w, lam):
    return lam * sum(float(value) ** 2 for value in w)


def soft_threshold(w, t):
    return np.sign(w) * np.maximum(np.abs(w) - t, 0.0)


def fit_l1(X, y, lam, lr=0.1, epochs=500):
    n, d = X.shape
    w = np.zeros(d)
    b = 0
    for _ in range(epochs):
        residual = X.dot(w) + b - y
        w -= lr * (X.T.dot(residual) / n + lam * np.sign(w))
        b -= lr * residual.sum() / n
    return w, b


def fit_l2(X, y, lam, lr=0.1, epochs=500):
    # closed form, on centred data
    centred = X - X.mean(axis=0)
    gram = centred.T @ centred + len(X) * lam * np.eye(X.shape[1])
    w = np.linalg.solve(gram, centred.T @ y)
    return w, np.mean(y - X @ w)


def compare_weights(w_l1, w_l2, edges):
    raise NotImplementedError  # ran out of time
