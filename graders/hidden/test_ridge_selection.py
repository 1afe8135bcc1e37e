"""Hidden checks for ridge_selection."""

import numpy as np

from gradelab import Inputs, array, choice, integer, number, random_checks

POWERS = (
    Inputs(x=array("n"), degree=integer(1, 5))
    .edge("x holds integers whose powers pass 2**63", x=np.array([2500, -2047, 2999]), degree=7)
    .edge("degree is large", x=np.array([1.25, -1.5]), degree=33)
    .edge("degree equals the length of x", n=3, degree=3)
    .scaled(x=1e15)
)
SPLIT = (
    Inputs(X_train=array("n d"), X_val=array("m d"))
    .edge("a column of X_train is constant", X_train=lambda X_train: X_train * [1, 0, 0] + [0, 3, -2])
    .edge("a column's first and last values are equal", X_train=lambda X_train: X_train[[0, 1, 2, 3, 0]])
    .edge("a column holds only 0 and 1", X_train=lambda X_train: np.c_[[0, 1, 1, 0, 1], X_train[:, 1:]])
    .edge(
        "a column's spread is tiny beside its mean",
        X_train=lambda X_train: X_train + 1e7,
        X_val=lambda X_val: X_val + 1e7,
    )
    .scaled(X_train=1e-15, X_val=1e-15)
    .scaled(X_val=1e7)
    .without("signs")
)
# Tiny features show any epsilon. Once they are centred, every way of solving stays accurate.
TINY = {"X": lambda X: (X - X.mean(axis=0)) * 1e-4, "y": lambda X, y: X.sum(axis=1) + y / 100}
FIT = (
    Inputs(X=array("n d"), y=array("n"), lam=number(0, 3))
    .sized(n=(4, 9, 16))
    .edge("X and lam are tiny", **TINY, lam=1e-10)
    .edge("X is tiny and lam is 0", **TINY, lam=0.0)
    .edge("two columns are equal", X=lambda X: X[:, [0, 1, 0]])
    .scaled(X=300, y=1e7)
    .scaled(y=1e5, lam=1e6)
    .scaled(y=1e-4)
    .without("scale", "order")
)
ERRORS = (
    Inputs(y=array("n"), predictions=array("n"))
    .edge("the predictions are exact", predictions=lambda y: y.copy())
    .edge(
        "both arrays are huge and nearly equal",
        y=lambda y: y + 1e7,
        predictions=lambda predictions: predictions + 1e7,
    )
)
# A call takes several fits, so the cases are few and most have two folds.
FOLDS = (
    Inputs(X=array("n d"), y=array("n"), lams=array("2", low=0).then(np.sort), k=choice(2))
    .sized(n=(6, 12, 16), d=(1, 2, 3))
    .also(k=3)
    .edge("k does not divide n", n=14, k=4)
    .edge("lams are unsorted and repeat", lams=np.array([3.0, 0.2, 3.0, 1.0]))
    .edge("a lam is 0", lams=np.array([0.0, 1.0]))
    .edge("a column is constant outside one fold", X=lambda X: np.c_[X, np.arange(12) < 3])
    .edge("each fold has one row", n=5, k=5, lams=np.array([0.7]))
    .edge("X has two rows", n=2, d=1)
    .edge("X has more columns than a fold has rows", n=6, d=5)
    .edge("lams holds integers", lams=np.array([1, 3]))
    .edge("the values are huge and tiny", X=lambda X: X * [1e-15, 1e12], lams=np.array([1e-9, 1e6]))
    .hidden_edge("X has 1100 rows", n=1100)
    .hidden_edge("k is above 10", n=11, k=11, lams=np.array([0.7]))
    .without("scale", "order", "signs", "zeros", "layout", "small", "large", "constants")
)
LAMS = np.array([20.0, 10.0, 50.0, 30.0, 40.0])
CHOICE = (
    Inputs(lams=array("n", low=0), errors=array("n", low=0))
    .edge("several errors tie for lowest", errors=array("n", of=[1.0, 1.0, 2.0]))
    .edge("several errors tie for lowest", lams=LAMS, errors=np.ones(5))
    .edge("errors differ in the last digit", lams=LAMS, errors=np.array([2, 1, 1 + 2**-52, 2, 2]))
    .edge("the best lam is 0", lams=lambda lams, errors: lams * (errors > errors.min()))
    .scaled(errors=1e-20)
    .scaled(lams=1e9, errors=1e20)
    .without("scale")
)

test_polynomial, test_polynomial_edges = random_checks("polynomial_features", POWERS, (0.25, 0.25))
test_standardize, test_standardize_edges = random_checks(
    "standardize", SPLIT, (0.5, 0.25), returns="Z_train Z_val"
)
test_fit, test_fit_edges = random_checks("fit_ridge", FIT, (0.5, 0.25), returns="w b")
test_rmse, test_rmse_edges = random_checks("rmse", ERRORS, (0.25, 0.25))
test_cross_validate, test_cross_validate_edges = random_checks("cross_validate", FOLDS, (1.5, 0.5))
test_choose, test_choose_edges = random_checks("choose_lam", CHOICE, (0.25, 0.25))
