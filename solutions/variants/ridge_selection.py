"""Other right answers to ridge_selection, and wrong ones with one fault each."""

from gradelab import Mistake, right, wrong
from graders.hidden.support import mistakes as m

right("a test of std", "np.ptp(X_train, axis=0) == 0", "X_train.std(axis=0) == 0")
right("a sort", "lams[errors == errors.min()].max()", "lams[np.lexsort((-lams, errors))[0]]")


@right("a column of ones, and a pseudo-inverse")
def fit_ridge(X, y, lam):
    A = np.c_[X, np.ones(len(X))]
    theta = np.linalg.pinv(A.T @ A / len(y) + np.diag([lam] * X.shape[1] + [0])) @ (A.T @ y / len(y))
    return theta[:-1], np.array(theta[-1])


@right("singular values")
def fit_ridge(X, y, lam):
    U, s, Vt = np.linalg.svd(X - X.mean(axis=0), full_matrices=False)
    w = Vt.T @ (s / (s**2 + len(y) * lam) * (U.T @ (y - y.mean())))
    return w, (y - X @ w).mean()


# polynomial_features
ONES = Mistake("column-of-ones", "The powers start at x**0, a column of ones. They should start at x.")
SHORT = Mistake("highest-power-missing", "The last column, x**degree, is missing.")
REVERSED = Mistake("powers-reversed", "The columns run from the highest power down to x.")
TRANSPOSED = Mistake("powers-in-rows", "Each power is a row. It should be a column.")
OVERFLOW = Mistake("integer-overflow", "The powers are taken in integers, which overflow.")
wrong(ONES, "a column more", "range(1, degree + 1)", "range(degree + 1)")
wrong(ONES, "from 0", "range(1, degree + 1)", "range(degree)")
wrong(SHORT, "a power short", "degree + 1", "max(degree, 2)")
TIMES = Mistake("multiplied-not-raised", "x is multiplied by each number, not raised to that power.")
COMPOUND = Mistake("powers-compound", "Each column is the square of the one before, so the powers double.")
SAME = Mistake("one-power-only", "Every column holds the same power of x.")
wrong(COMPOUND, "squares each time", "** power", "** 2 ** (power - 1)")
wrong(SAME, "the degree each time", "** power", "** degree")
wrong(TIMES, "times the power", "** power", "* power")
wrong(REVERSED, "highest first", "range(1, degree + 1)", "range(degree, 0, -1)")
wrong(TRANSPOSED, "rows", "np.column_stack", "np.array")
wrong(OVERFLOW, "converts afterwards", "x.astype(float) ** power", "1.0 * x**power")

# standardize
LEAK = Mistake("validation-leaks", "The validation rows help to set the mean or the std.")
UNSCALED_VAL = Mistake("validation-not-scaled", "Z_val is centred, but not divided by the std.")
SAMPLE_STD = Mistake("sample-std", "The std divides by n - 1. It should divide by n.")
VARIANCE = Mistake("divided-by-variance", "The columns are divided by their variance, not their std.")
AXIS = Mistake("not-by-column", "One mean or std serves the whole array. Each column needs its own.")
EPSILON = Mistake("constant-column-magnified", "A constant column is divided by a tiny number, not by 1.")
ADDED = Mistake("epsilon-added", "A tiny number is added to the std. Divide a constant column by 1 instead.")
RANGE = Mistake("divided-by-range", "The columns are divided by their range, not their std.")
RAW_FOLD = Mistake("fold-not-standardized", "The training rows are scaled, and the validation rows are not.")
ZEROED = Mistake("constant-column-zeroed", "A column that is constant in X_train is all zeros in Z_val too.")
CUTOFF = Mistake("tiny-std-taken-as-zero", "A column whose std is tiny is treated as constant.")
wrong(LEAK, "its own mean", "X_val - mean", "X_val - X_val.mean(axis=0)")
wrong(LEAK, "its own scale", "(X_val - mean) / std", "(X_val - X_val.mean(0)) / (X_val.std(0) + 1e-12)")
wrong(LEAK, "a mean of all rows", "= X_train.mean(", "= np.r_[X_train, X_val].mean(")
wrong(UNSCALED_VAL, "only centred", "(X_val - mean) / std", "X_val - mean")
wrong(
    LEAK,
    "its own sample std",
    "(X_val - mean) / std",
    "(X_val - X_val.mean(0)) / (X_val.std(0, ddof=1) + 1e-12)",
)
wrong(LEAK, "its own std", "(X_val - mean) / std", "(X_val - mean) / (X_val.std(0) + 1e-12)")
wrong(SAMPLE_STD, "divides by n - 1", "std(axis=0)", "std(axis=0, ddof=1)")
wrong(VARIANCE, "the variance", "X_train.std(", "X_train.var(")
wrong(AXIS, "one mean for all", "X_train.mean(axis=0)", "X_train.mean()")
wrong(AXIS, "one std for all", "X_train.std(axis=0)", "X_train.std()")
wrong(EPSILON, "divides by 1e-8", "== 0, 1,", "== 0, 1e-8,")
wrong(EPSILON, "divides by 1e-12", "== 0, 1,", "== 0, 1e-12,")
wrong(
    ADDED,
    "adds 1e-8",
    "np.where(np.ptp(X_train, axis=0) == 0, 1, X_train.std(axis=0))",
    "X_train.std(0) + 1e-8",
)
wrong(LEAK, "a std of all rows", "X_train.std(", "np.r_[X_train, X_val].std(")
wrong(RANGE, "the range", "X_train.std(axis=0)", "np.ptp(X_train, axis=0)")
wrong(RAW_FOLD, "X_val as it is", "(X_val - mean) / std", "X_val")
wrong(ZEROED, "zeroes the column", "== 0, 1,", "== 0, np.inf,")
wrong(CUTOFF, "a threshold", "np.ptp(X_train, axis=0) == 0", "X_train.std(axis=0) < 1e-10")
wrong("fails-at-extreme-values", "an epsilon", "std(axis=0))", "std(axis=0) + 1e-12)")


@wrong(LEAK, "both arrays together")
class _:
    apart = standardize

    def standardize(X_train, X_val):
        return apart(np.r_[X_train, X_val], X_train)[1], apart(np.r_[X_train, X_val], X_val)[1]


# fit_ridge
NO_CENTRING = Mistake("features-not-centred", "w is solved for without centring X, as if there were no bias.")
BIAS_SIGN = Mistake("bias-sign", "b adds the mean of X @ w to the mean of y. It should subtract it.")
ONE_SIDE = Mistake("sides-differ", "Only one side of the equation is divided by n, or centred.")
EVERY_ENTRY = Mistake("lam-off-the-diagonal", "lam is added to every entry of the matrix, not its diagonal.")
wrong(NO_CENTRING, "no centring", "X - X.mean(axis=0)", "X")
wrong(m.MEAN_OF_Y, "the mean of y", "np.mean(y - X @ w)", "np.mean(y)")
wrong(m.NO_PENALTY, "least squares", "lam * np.eye", "1e-13 * np.eye")
wrong(m.PENALTY_TIMES_N, "lam times n", "lam * np.eye", "lam * n * np.eye")
wrong(m.FIRST_SPARED, "spares w[0]", "np.eye(d)", "np.diag(np.arange(d) > 0)")
ENTRYWISE = Mistake(
    "system-not-solved", "Each weight is found by its own division. Solve for them all together."
)
wrong(ENTRYWISE, "the diagonal alone", "Xc.T @ Xc / n", "np.diag(np.sum(Xc**2, axis=0)) / n")
wrong(ONE_SIDE, "no n on the left", "Xc.T @ Xc / n", "Xc.T @ Xc")
wrong(BIAS_SIGN, "the wrong sign", "y - X @ w", "y + X @ w")
wrong(ONE_SIDE, "an uncentred right side", "Xc.T @ y", "X.T @ y")
wrong(ONE_SIDE, "no n on the right", "Xc.T @ y / n", "Xc.T @ y")
wrong(EVERY_ENTRY, "lam on every entry", "lam * np.eye(d)", "lam")
wrong(m.PENALTY_OVER_N, "lam without n", "lam * np.eye", "lam / n * np.eye")
wrong(m.HALVED, "half of lam", "lam * np.eye", "lam / 2 * np.eye")
wrong(m.DOUBLED, "twice lam", "lam * np.eye", "2 * lam * np.eye")
wrong(m.RESCALED, "standardizes first", "n, d = X.shape", "n, d = X.shape; X = standardize(X, X)[0]")


@wrong(m.BIAS_PENALIZED, "penalizes the column of ones")
def fit_ridge(X, y, lam):
    A = np.c_[X, np.ones(len(X))]
    theta = np.linalg.solve(A.T @ A + len(y) * lam * np.eye(A.shape[1]), A.T @ y)
    return theta[:-1], theta[-1]


# rmse
NO_ROOT = Mistake("root-missing", "This is the mean squared error, without the root.")
ROOT_FIRST = Mistake("root-before-mean", "The root is taken before the mean. It should come last.")
wrong(NO_ROOT, "no root", "np.sqrt(", "(")
wrong(m.SUMMED, "a sum", "np.sqrt(np.mean(", "np.sqrt(np.sum(")
wrong(m.DATA_FACTOR, "a half", "** 2)))", "** 2) / 2))")
wrong(ROOT_FIRST, "the root of each", "np.sqrt(np.mean(", "np.mean(np.sqrt(")
wrong(ROOT_FIRST, "the root of the sum", "np.sqrt(np.mean(", "1 / len(y) * np.sqrt(np.sum(")

# cross_validate
RAW = Mistake("not-standardized", "The features are fitted as they are, without standardizing.")
SEEN_ROWS = Mistake("scored-on-training-rows", "The rows that are scored were also used for the fit.")
STRIDED = Mistake("folds-not-consecutive", "Each fold takes every k-th row. Its rows should be consecutive.")
FIVE = Mistake("k-ignored", "There are five folds, whatever k is.")
ONE_FOLD = Mistake("one-fold-counts", "Each lam's error comes from the last fold alone.")
FOLD_SUM = Mistake("folds-summed", "The folds' RMSEs are added up. They should be averaged.")
POOLED = Mistake("folds-pooled", "The root is taken over all folds together, not for each fold.")
REMAINDER = Mistake("uneven-folds", "The n % k extra rows are not shared among the first folds.")
WEIGHTED = Mistake("folds-weighted", "Larger folds count for more. The mean of the RMSEs should be plain.")
LAM_ORDER = Mistake("lams-reordered", "The errors do not follow lams entry by entry.")
SWAPPED = Mistake(
    "folds-swapped", "Each fit uses the one fold and is scored on the rest. It is the other way round."
)
NOT_RESET = Mistake("errors-not-reset", "Each lam's result takes in the errors of the lams before it.")
FIRST_FOLD = Mistake("one-fold-counts", "Each lam's error is that of the first fold alone.")
BY_FOLD = Mistake("averaged-over-lams", "There is a mean for each fold. There should be one for each lam.")
ONE_LAM = Mistake("one-lam-for-all", "Every fit uses the same entry of lams.")
wrong(
    SWAPPED,
    "fold and rest swapped",
    "        X_train, y_train =",
    "        fold = np.delete(np.arange(len(y)), fold)\n        X_train, y_train =",
)
wrong(
    NOT_RESET,
    "one list for all lams",
    "np.mean(errors, axis=0)",
    "np.mean(errors, 0).cumsum() / np.arange(1, len(lams) + 1)",
)
wrong(NOT_RESET, "one total for all lams", "np.mean(errors, axis=0)", "np.mean(errors, axis=0).cumsum()")
wrong(FIRST_FOLD, "the first fold", "np.mean(errors, axis=0)", "np.array(errors[0])")
wrong(ONE_FOLD, "the last fold over k", "np.mean(errors, axis=0)", "np.array(errors[-1]) / k")
wrong(BY_FOLD, "the other axis", "np.mean(errors, axis=0)", "np.mean(errors, axis=1)")
wrong(ONE_LAM, "the first lam", "y_train, lam)", "y_train, lams[0])")
wrong(ONE_LAM, "the last lam", "y_train, lam)", "y_train, lams[-1])")
wrong(NO_ROOT, "squared errors", "Z_val @ w + b)", "Z_val @ w + b) ** 2")
wrong(LEAK, "all rows", "standardize(X_train, X[fold])", "(standardize(X, Z)[1] for Z in (X_train, X[fold]))")
wrong(m.BIAS_IGNORED, "predicts without b", "@ w + b", "@ w")
wrong(RAW, "raw features", "standardize(X_train, X[fold])", "X_train, X[fold]")
wrong(RAW_FOLD, "a raw fold", "Z_val @ w", "X[fold] @ w")
wrong(SEEN_ROWS, "fits all rows", "np.delete(X, fold, axis=0), np.delete(y, fold)", "X, y")
wrong(SEEN_ROWS, "training error", "rmse(y[fold], Z_val", "rmse(y_train, Z_train")
ONE_FOLD_ROW = Mistake("fold-a-row-short", "The last row of each fold is not scored.")
PARTIAL = Mistake("fold-skipped", "The last fold is never held out.")
OVER_N = Mistake("wrong-divisor", "The sum of the RMSEs is divided by n. There are k of them.")
SHUFFLED = Mistake(
    "folds-not-consecutive", "The rows are shuffled. Cut the folds from the rows in their given order."
)
REPEATED = Mistake(
    "divided-in-the-loop", "The running total is divided by k after every fold, not once at the end."
)
Y_SCALED = Mistake("targets-standardized", "y is standardized too. Leave it as it is.")
BEST = Mistake("best-fold-counts", "Each lam's error is that of its best fold, not the mean of all.")
wrong(SHUFFLED, "shuffled with seed 0", "np.arange(len(y))", "np.random.default_rng(0).permutation(len(y))")
wrong(SHUFFLED, "shuffled with seed 42", "np.arange(len(y))", "np.random.default_rng(42).permutation(len(y))")
wrong(REPEATED, "over k each time", "np.mean(errors, axis=0)", "float(k) ** np.arange(-k, 0) @ errors")
wrong(BEST, "the lowest", "np.mean(errors, axis=0)", "np.min(errors, axis=0)")
wrong(Y_SCALED, "scales y", "    errors = []", "    errors, y = [], (y - y.mean()) / y.std()")
wrong(
    ONE_FOLD_ROW,
    "a row short",
    "        Z_train, Z_val =",
    "        fold = fold[:-1] if len(fold) > 1 else fold\n        Z_train, Z_val =",
)
wrong(PARTIAL, "skips the last fold", "np.mean(errors, axis=0)", "np.mean(errors[:-1], axis=0)")
wrong(OVER_N, "over n", "np.mean(errors, axis=0)", "np.sum(errors, axis=0) / len(y)")
wrong(STRIDED, "every k-th", "np.arange(len(y))", "np.argsort(np.arange(len(y)) % k, kind='stable')")
wrong(FIVE, "always five folds", "(y)), k)", "(y)), 5)")
wrong(ONE_FOLD, "the last fold", "np.mean(errors, axis=0)", "np.array(errors[-1])")
wrong(FOLD_SUM, "a sum of folds", "np.mean(errors, axis=0)", "np.sum(errors, axis=0)")
wrong(POOLED, "pools the squares", "np.mean(errors, axis=0)", "np.mean(np.square(errors), axis=0) ** 0.5")
wrong(REMAINDER, "drops the remainder", "arange(len(y))", "arange(len(y) // k * k)")
wrong(REMAINDER, "long folds last", "np.arange(len(y))", "np.arange(len(y))[::-1]")
wrong(REMAINDER, "all in the last fold", "(y)), k)", "(y)), len(y) // k * np.arange(1, k))")
wrong(WEIGHTED, "by size", "mean(errors, axis=0)", "average(errors, 0, [*map(len, np.array_split(y, k))])")
wrong(LAM_ORDER, "sorts lams", "in lams]", "in sorted(lams)]")
wrong(LAM_ORDER, "drops repeated lams", "in lams]", "in dict.fromkeys(lams)]")
wrong("fails-on-equal-values", "rows by value", "np.delete(y, fold)", "y[~np.isin(y, y[fold])]")
wrong("default-changed", "three folds by default", "= 5", "= 3")

# choose_lam
NOT_THE_LAM = Mistake("not-the-lam", "This is the best lam's position or error, not the lam itself.")
HIGHEST = Mistake("highest-error", "This is the lam with the highest error.")
IGNORED = Mistake("errors-ignored", "This is the largest or the smallest lam, whatever the errors are.")
TIE = Mistake("tie-broken-wrongly", "Of lams that tie, the one chosen is not always the largest.")
NEAR_TIE = Mistake("near-tie", "Errors that are close but not equal are treated as a tie.")
wrong(NOT_THE_LAM, "the position", "lams[errors == errors.min()].max()", "errors.argmin()")
wrong(NOT_THE_LAM, "the error", "lams[errors == errors.min()].max()", "errors.min()")
wrong(IGNORED, "the largest lam", "lams[errors == errors.min()].max()", "lams.max()")
wrong(IGNORED, "the smallest lam", "lams[errors == errors.min()].max()", "lams.min()")
wrong(HIGHEST, "the highest error", "errors.min()", "errors.max()")
wrong(TIE, "the first of a tie", "].max()", "][0]")
wrong(TIE, "the last of a tie", "].max()", "][-1]")
wrong(TIE, "the smallest of a tie", "].max()", "].min()")
wrong(NEAR_TIE, "isclose", "errors == errors.min()", "np.isclose(errors, errors.min())")
