import math
from collections import namedtuple

from gradelab import right, wrong

Fit = namedtuple("Fit", "w b")
SEEN = {}


@right("plain Python")
class _:
    def polynomial_features(x, degree):
        return [[float(value) ** (power + 1) for power in range(degree)] for value in x]

    def standardize(X_train, X_val):
        means = [sum(column) / len(column) for column in X_train.T]
        stds = [math.sqrt(sum(r * r for r in column) / len(column)) or 1 for column in (X_train - means).T]
        return [(X_train - means) / stds, (X_val - means) / stds]

    def rmse(y, predictions):
        return math.dist(y, predictions) / math.sqrt(len(y))

    def choose_lam(lams, errors):
        return min(zip(lams, errors, strict=True), key=lambda pair: (pair[1], -pair[0]))[0]


@right("a column of ones, and an inverse")
def fit_ridge(X, y, lam):
    A = np.c_[np.ones(len(X)), X]
    theta = np.linalg.inv(A.T @ A + len(y) * lam * np.diag([0] + [1] * X.shape[1])) @ A.T @ y
    return Fit(theta[1:], theta[0])


@right("a column of ones, and a pseudo-inverse")
def fit_ridge(X, y, lam):
    A = np.c_[X, np.ones(len(X))]
    theta = np.linalg.pinv(A.T @ A / len(y) + np.diag([lam] * X.shape[1] + [0])) @ (A.T @ y / len(y))
    return theta[:-1], np.array(theta[-1])


@right("least squares on stacked rows")
def fit_ridge(X, y, lam):
    n, d = X.shape
    rows = np.vstack([X - X.mean(axis=0), np.sqrt(n * lam) * np.eye(d)])
    w = np.linalg.lstsq(rows, np.r_[y - y.mean(), np.zeros(d)], rcond=None)[0]
    return w, y.mean() - X.mean(axis=0) @ w


@right("singular values")
def fit_ridge(X, y, lam):
    U, s, Vt = np.linalg.svd(X - X.mean(axis=0), full_matrices=False)
    w = Vt.T @ (s / (s**2 + len(y) * lam) * (U.T @ (y - y.mean())))
    return w, (y - X @ w).mean()


@right("slices, with lams outside")
def cross_validate(X, y, lams, k=5):
    size, extra = divmod(len(y), k)
    totals = [0] * len(lams)
    for place, lam in enumerate(lams):
        for fold in range(k):
            held = np.zeros(len(y), bool)
            held[fold * size + min(fold, extra) :][: size + (fold < extra)] = True
            Z_train, Z_val = standardize(X[~held], X[held])
            w, b = fit_ridge(Z_train, y[~held], lam)
            totals[place] += rmse(y[held], Z_val.dot(w) + b) / k
    return totals


@right("running products")
def polynomial_features(x, degree):
    return np.vander(x * 1.0, degree + 1, increasing=True)[:, 1:]


right("a test of std", old="np.ptp(X_train, axis=0) == 0", new="X_train.std(axis=0) == 0")
right("a sort", old="lams[errors == errors.min()].max()", new="lams[np.lexsort((-lams, errors))[0]]")

# polynomial_features
wrong("wrong-powers", "a column of ones", old="range(1, degree + 1)", new="range(degree + 1)")
wrong("wrong-powers", "a power short", old="degree + 1", new="degree")
wrong("wrong-powers", "highest first", old="range(1, degree + 1)", new="range(degree, 0, -1)")
wrong("integer-overflow", "converts afterwards", old="x.astype(float) ** power", new="1.0 * x**power")
wrong("fails-at-extreme-values", "clips the powers", old="astype(float)", new="clip(-1e6, 1e6)")
wrong("fails-at-extreme-values", "float32", old="astype(float)", new="astype(np.float32)")

# standardize
wrong("validation-leaks", "its own mean", old="X_val - mean", new="X_val - X_val.mean(axis=0)")
wrong("validation-leaks", "a mean of all rows", old="= X_train.mean(", new="= np.r_[X_train, X_val].mean(")
wrong("validation-scaled-differently", "only centred", old="(X_val - mean) / std", new="X_val - mean")
wrong(
    "fails-on-zeros-or-repeats",
    "compares two rows",
    old="np.ptp(X_train, axis=0) == 0",
    new="X_train[0] == X_train[-1]",
)
wrong("sample-std", "divides by n - 1", old="std(axis=0)", new="std(axis=0, ddof=1)")
wrong("not-divided-by-std", "the variance", old="X_train.std(", new="X_train.var(")
wrong("not-centred", "the median", old="X_train.mean(", new="np.median(X_train, ")
wrong("not-by-column", "one mean for all", old="X_train.mean(axis=0)", new="X_train.mean()")
wrong("constant-column", "divides by 0", old="== 0, 1,", new="== 0, 0,")
wrong("constant-column", "divides by an epsilon", old="== 0, 1,", new="== 0, 1e-8,")
wrong("constant-column", "zeroes the column", old="== 0, 1,", new="== 0, np.inf,")
wrong("fails-at-extreme-values", "an epsilon", old="std(axis=0))", new="std(axis=0) + 1e-12)")
wrong(
    "fails-at-extreme-values",
    "nearly constant",
    old="np.ptp(X_train, axis=0) == 0",
    new="np.isclose(X_train, mean, atol=0).all(axis=0)",
)
wrong(
    "fails-at-extreme-values",
    "clips outliers",
    old="(X_val - mean) / std",
    new="((X_val - mean) / std).clip(-999, 999)",
)
wrong(
    "fails-on-integers",
    "keeps the dtype",
    old="(X_val - mean) / std",
    new="((X_val - mean) / std).astype(X_val.dtype)",
)
wrong(
    "argument-changed",
    "centres in place",
    old="(X_val - mean) / std",
    new="np.subtract(X_val, mean, out=X_val) / std",
)

# fit_ridge
wrong("bias-not-fitted", "no centring", old="X - X.mean(axis=0)", new="X")
wrong("bias-wrong", "the mean of y", old="np.mean(y - X @ w)", new="np.mean(y)")
wrong("bias-wrong", "the wrong sign", old="y - X @ w", new="y + X @ w")
wrong("equation-wrong", "an uncentred right side", old="Xc.T @ y", new="X.T @ y")
wrong("summed-not-averaged", "lam without n", old="lam * np.eye", new="lam / n * np.eye")
wrong("penalty-wrong", "half of lam", old="lam * np.eye", new="lam / 2 * np.eye")
wrong("penalty-wrong", "lam on every entry", old="lam * np.eye(d)", new="lam")
wrong(
    "features-rescaled",
    "standardizes first",
    old="n, d = X.shape",
    new="n, d = X.shape; X = standardize(X, X)[0]",
)
wrong("fails-at-extreme-values", "a floor under lam", old="lam * np.eye", new="max(lam, 1e-8) * np.eye")
wrong("fails-at-zero-lam", "an epsilon for lam = 0", old="lam * np.eye", new="(lam or 1e-12) * np.eye")
wrong("fails-on-small-arrays", "squeezes w", old="return w,", new="return w.squeeze(),")
wrong("state-kept", "caches by shape", old="return w,", new="return SEEN.setdefault((n, d, lam), w),")


@wrong("bias-penalized", "penalizes the column of ones")
def fit_ridge(X, y, lam):
    A = np.c_[X, np.ones(len(X))]
    theta = np.linalg.solve(A.T @ A + len(y) * lam * np.eye(A.shape[1]), A.T @ y)
    return theta[:-1], theta[-1]


# rmse
wrong("root-missing", "no root", old="np.sqrt(", new="(")
wrong("not-rmse", "a sum", old="np.sqrt(np.mean(", new="np.sqrt(np.sum(")
wrong("not-rmse", "the root first", old="np.sqrt(np.mean(", new="np.mean(np.sqrt(")
wrong("fails-at-extreme-values", "an epsilon under the root", old="np.sqrt(", new="np.sqrt(1e-8 + ")

# cross_validate
wrong(
    "validation-leaks",
    "scales by all rows",
    old="standardize(X_train, X[fold])",
    new="standardize(X, X_train)[1], standardize(X, X[fold])[1]",
)
wrong("prediction-wrong", "predicts without b", old="@ w + b", new="@ w")
wrong("not-standardized", "raw features", old="standardize(X_train, X[fold])", new="X_train, X[fold]")
wrong(
    "scored-on-training-rows",
    "fits all rows",
    old="np.delete(X, fold, axis=0), np.delete(y, fold)",
    new="X, y",
)
wrong("wrong-folds", "shuffles", old="np.arange(len(y))", new="np.random.default_rng(1).permutation(len(y))")
wrong("wrong-folds", "always five folds", old="(y)), k)", new="(y)), 5)")
wrong("uneven-folds", "drops the remainder", old="arange(len(y))", new="arange(len(y) // k * k)")
wrong("uneven-folds", "long folds last", old="np.arange(len(y))", new="np.arange(len(y))[::-1]")
wrong(
    "uneven-folds",
    "weights by size",
    old="np.mean(errors, axis=0)",
    new="np.average(errors, 0, [len(part) for part in np.array_split(y, k)])",
)
wrong(
    "folds-combined-wrongly",
    "pools the squares",
    old="np.mean(errors, axis=0)",
    new="np.mean(np.square(errors), axis=0) ** 0.5",
)
wrong("lams-mixed-up", "sorts lams", old="in lams]", new="in sorted(lams)]")
wrong("lams-mixed-up", "drops repeated lams", old="in lams]", new="in dict.fromkeys(lams)]")
wrong(
    "fails-on-integers",
    "the dtype of lams",
    old="(errors, axis=0)",
    new="(errors, axis=0).astype(lams.dtype)",
)
wrong("default-changed", "three folds by default", old="= 5", new="= 3")

# choose_lam
wrong("not-the-lam", "the position", old="lams[errors == errors.min()].max()", new="errors.argmin()")
wrong("not-the-lowest", "the highest error", old="errors.min()", new="errors.max()")
wrong("tie-broken-wrongly", "the first of a tie", old="].max()", new="][0]")
wrong("tie-broken-wrongly", "the last of a tie", old="].max()", new="][-1]")
wrong("tie-broken-wrongly", "near ties", old="errors == errors.min()", new="errors <= errors.min() + 1e-12")
wrong(
    "wrong-signature",
    "renames errors",
    old="errors: np.ndarray) -> float:",
    new="scores) -> float:\n    errors = scores",
)
