"""Problems with known minimizers, and reading a wrong fit from the optimality conditions.

At the minimum the residuals have mean 0, and the data pull on each weight exactly as hard as the penalty
does. The seed never changes a problem's curvature, so plain descent converges for every seed.
"""

from typing import NamedTuple

import numpy as np

from gradelab import agree, call, close, common, expect, fail
from graders.support import fitting
from graders.support import l1_vs_l2 as known
from graders.support.data import nonzero
from graders.support.weights import expect_zeros

TOLERANCE = 1e-3
ROWS, LR = 70, 0.1
# Correlated, unscaled and uncentred features. With the bias, the curvature lies between 0.29 and 5.7.
MIXING = np.diag([1.6, 0.9, 1.3, 0.8, 2.0]) + np.diag([0.6, -0.4, 0.3, 0.5], 1)
MEANS = np.array([0.9, -0.4, 0.6, 0.3, -0.8])


class Problem(NamedTuple):
    X: np.ndarray
    y: np.ndarray
    lam: float
    w: np.ndarray
    b: float


def constructed(rng, lam, w, slopes):
    """The problem that `w` solves, where the penalty has the gradient lam * slopes."""
    basis = np.linalg.qr(np.column_stack([np.ones(ROWS), rng.normal(size=(ROWS, len(w) + 1))]))[0]
    features, noise = np.sqrt(ROWS) * basis[:, 1:-1], np.sqrt(ROWS) * basis[:, -1]
    X, b = features @ MIXING + MEANS, 4 * nonzero(rng)
    y = X @ w + b + features @ np.linalg.solve(MIXING.T, lam * slopes) + noise
    return Problem(X, y, lam, w, b)


def ordinary(rng, penalty):
    """Three large weights, a small one, and one that L1 removes with room to spare."""
    lam, w = rng.uniform(0.25, 0.4), rng.uniform(1, 1.3, 5) * [2.5, -0.018, 1.2, 0.05, -2]
    if penalty == "l2":
        return constructed(rng, lam, w, w)
    return constructed(rng, lam, w * [1, 1, 1, 0, 1], np.sign(w) * [1, 1, 1, 0.7, 1])


def unpenalized(rng, penalty):
    """lam = 0, in the shape of the ordinary problem. One weight is small, but far from the tolerance."""
    w = nonzero(rng, 5) * [1, 1, 1, 0, 1] + [0, 0, 0, 0.008, 0]
    return constructed(rng, 0.0, w, w)


def worked(X, y, lam, **minimizers):
    """A problem given in full. The seed reorders and mirrors its features, and shifts its targets."""

    def draw(rng, penalty):
        w, b = minimizers[penalty]
        order, signs = rng.permutation(len(w)), rng.permutation(np.resize([1, -1], len(w)))
        shift = int(rng.integers(-2, 3))
        return Problem((signs * X)[:, order], np.add(y, shift), lam, (signs * w)[order], b + shift)

    return draw


large_integers = worked(
    [[2, 1, 0], [-1, 2, 1], [0, -2, 1], [3, 0, -1], [-2, -1, -2], [1, 1, 2]],
    [4210, -3305, 3907, 7001, -1502, 1113],
    6,
    l1=([1970.096923, -1294.929231, -94.915385], 1150.592308),
    l2=([594.485369, -229.251853, -65.891728], 1655.947913),
)
degenerate = worked(
    [[1.5, 0, 2, -1, 0.5], [1.5, 0, -1, 0.5, 0], [1.5, 0, 0, 2, -0.5], [1.5, 0, -1.5, -1.5, 0.25]],
    [8.5, -0.5, -0.75, 2],
    1.5,
    l1=([0.0, 0.0, 1.311376, -0.922954, 0.0], 2.476422),
    l2=([0.0, 0.0, 1.154089, -0.916159, 0.316442], 2.436983),
)
square = worked(
    [[2, 0.5], [-1, 1]],
    [5.0, -1.0],
    0.6,
    l1=([1.733333, 0.0], 1.133333),
    l2=([1.545064, -0.257511], 1.420601),
)
single = worked([[0.8]], [3.5], 1.2, l1=([0.0], 3.5), l2=([0.0], 3.5))


def expect_minimum(fit, problem, penalty, *, diagnose=False):
    """Fail unless `fit` solves the problem and leaves it unchanged. A right answer is called only once."""
    X, y, lam, w, b = problem
    arguments, what = call(X=X, y=y, lam=lam).copy(), f"fit_{penalty}(X, y, {lam:.4g})"
    result = fit(X=X, y=y, lam=lam)
    if not close({"X": X, "y": y, "lam": lam}, arguments.keywords, 0):
        fail(f"{what} changed X or y.", common.ARGUMENT_CHANGED)
    if not close(result, (w, b), TOLERANCE):
        if (snapped := np.where(abs(w) < 0.1, 0, w)).any() and close(result, (snapped, b), TOLERANCE):
            fail(f"{what} sets a small weight to 0.", known.SNAPPED)
        readable = close(result, (w, b), 1e6)
        if readable and close(result[0], w, TOLERANCE) and not close(result[1], b, 0.02):
            expect(result, (w, b), what, tolerance=TOLERANCE, mistakes={fitting.BIAS: result})
        if (
            readable
            and diagnose
            and (cause := _cause(problem, penalty, np.array(result[0], float), float(result[1])))
        ):
            expect(result, (w, b), what, tolerance=TOLERANCE, mistakes={cause: result})
        agree(fit, lambda **_: (w, b), arguments, tolerance=TOLERANCE)  # Looks for kept state.
        fail(f"{what} gave another result when it was called again.", common.NOT_REPEATABLE)
    if penalty == "l1":
        expect_zeros(result[0], w, f"w from {what}")


def _cause(problem, penalty, w, b):
    """The mistake that makes (w, b) look like the minimum, if there is one."""
    X, y, lam = problem[:3]
    slope, other_slope = (np.sign, np.positive) if penalty == "l1" else (np.positive, np.sign)
    residuals = y - X @ w - b
    pull, bias_pull = X.T @ residuals / len(y), residuals.mean()
    kept, due = w != 0, problem.w != 0

    def balances(strength, slope=slope):
        """Whether the data's pull on the weights matches that of a penalty of this strength."""
        held = (abs(pull) <= strength + 2e-3)[~kept].all()
        return held and close(pull[kept], (strength * slope(w))[kept], 2e-3)

    if close((w[due], b), (problem.w[due], problem.b), 0.06) and close(w, problem.w, 0.1):
        if w[~due].any():
            return fitting.NO_ZEROS
        if close((w, b), (problem.w, problem.b), 0.02):
            return known.INEXACT
    if abs(bias_pull) > 2e-3:
        if balances(lam) and close(bias_pull, lam * slope(b), 2e-3):
            return fitting.BIAS_PENALIZED
        return fitting.NO_BIAS if b == 0 or close(b, y.mean()) else None
    if balances(0):
        return fitting.NO_PENALTY if penalty == "l2" else None  # A hard threshold can end here too.
    spread = X.std(axis=0)
    readings = {
        fitting.SUMMED: balances(lam / len(y)),
        known.OTHER_PENALTY: balances(lam, other_slope),
        fitting.RESCALED: balances(lam * spread * slope(spread)),
        fitting.THRESHOLD: penalty == "l1" and balances(lam / LR),
        fitting.NO_HALF: penalty == "l2" and balances(2 * lam),
        known.STRENGTH: kept.sum() > 1 and balances(np.median(pull[kept] / slope(w[kept]))),
    }
    return next((mistake for mistake, fits in readings.items() if fits), None)
