# ruff: noqa
# fmt: off
"""Twenty checks on `hw.py`, on which graders are timed side by side. Editing them voids the figures."""
import numpy as np
R = lambda s=0: np.random.default_rng(s)
A = R(1).uniform(1, 2, (100, 20))
X = R(2).normal(size=(100, 20))
y = X @ R(3).normal(size=20) + 0.1 * R(4).normal(size=100)
ridge = lambda lam: np.linalg.solve(X.T @ X / 100 + lam * np.eye(20), X.T @ y / 100)
from hw import dropout, train

def test_d_shape():
    assert dropout(A, rng=R()).shape == A.shape

def test_d_eval():
    np.testing.assert_array_equal(dropout(A, 0.5, False, rng=R()), A)

def test_d_p0():
    assert np.allclose(dropout(A, 0.0, rng=R()), A)

def test_d_scale():
    o = dropout(A, 0.5, rng=R())
    np.testing.assert_allclose(o[o != 0], 2 * A[o != 0])

def test_d_rate():
    assert np.allclose((dropout(A, 0.3, rng=R()) == 0).mean(), 0.3, atol=0.04)

def test_d_mean():
    assert np.allclose(dropout(A, 0.3, rng=R()).mean(), A.mean(), rtol=0.06)

def test_d_seed():
    np.testing.assert_array_equal(dropout(A, rng=R(7)), dropout(A, rng=R(7)))

def test_d_nomutate():
    b = A.copy()
    dropout(b, rng=R())
    np.testing.assert_array_equal(b, A)

def test_d_dtype():
    assert dropout(A.astype("float32"), rng=R()).dtype == np.float32

def test_d_badp():
    np.testing.assert_raises(ValueError, dropout, A, 1.5, rng=R())

def test_t_shape():
    assert train(X, y, 0.1, 0.1, 200).shape == (20,)

def test_t_zero():
    assert np.allclose(train(X, y, 0.1, 0.1, 0), 0)

def test_t_step():
    np.testing.assert_allclose(train(X, y, 0.1, 0.1, 1), 0.1 * X.T @ y / 100)

def test_t_ridge():
    np.testing.assert_allclose(train(X, y, 0.5, 0.1, 200), ridge(0.5), atol=1e-4)

def test_t_ols():
    assert np.allclose(train(X, y, 0.0, 0.3, 200), ridge(0.0), atol=1e-4)

def test_t_strong():
    np.testing.assert_allclose(train(X, y, 5.0, 0.05, 200), ridge(5.0), atol=1e-6)

def test_t_shrink():
    assert np.linalg.norm(train(X, y, 2.0, 0.1, 200)) < np.linalg.norm(train(X, y, 0.1, 0.1, 200))

def test_t_nomutate():
    Z = X.copy()
    train(Z, y, 0.1, 0.1, 200)
    np.testing.assert_array_equal(Z, X)

def test_t_sign():
    assert np.allclose(train(X, -y, 1.0, 0.1, 200), -ridge(1.0), atol=1e-4)

def test_t_list():
    assert train(X, 0 * y, 0.1, 0.1, 200).tolist() == [0.0] * 20
