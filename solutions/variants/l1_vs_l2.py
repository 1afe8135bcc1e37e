"""Other right answers to l1_vs_l2, and wrong ones with one fault each."""

from gradelab import Mistake, equivalent, right, wrong
from graders.hidden.support import mistakes as m

right("b stepped after w", "b -= step.sum()", "b -= lr * np.mean(X @ w + b - y)")
right("b solved exactly", "b -= step.sum()", "b = np.mean(y - X @ w)")
right("a ridge of 1e-10 for safety", "lam * np.eye(d)", "(lam + 1e-10) * np.eye(d)")
right("a further key", '"l1_counts":', '"edges": edges, "l1_counts":')


@right("a loop")
def soft_threshold(w, t):
    return [value - t if value > t else value + t if value < -t else 0 for value in w]


@right("coordinate descent")
def fit_l1(X, y, lam, lr=0.1, epochs=500):
    w, b = np.zeros(X.shape[1]), 0.0
    for _ in range(200):
        for j, column in enumerate(X.T):
            if column.any():
                pull = np.mean(column * (y - X @ w - b + column * w[j]))
                w[j] = np.sign(pull) * max(abs(pull) - lam, 0) / np.mean(column**2)
        b = np.mean(y - X @ w)
    return w, b


@right("gradient descent that stops once it has converged")
def fit_l2(X, y, lam, lr=0.1, epochs=500):
    w, b = np.zeros(X.shape[1]), 0.0
    for _ in range(epochs):
        residuals = X @ w + b - y
        dw, db = X.T @ residuals / len(y) + lam * w, residuals.mean()
        if max(abs(dw).max(), abs(db)) < 1e-5:
            break
        w, b = w - lr * dw, b - lr * db
    return w, b


# The penalties
NOT_SUM_OF_SIZES = Mistake("penalty-form", "The L1 penalty is not built on the sum of the weights' sizes.")
wrong(m.NO_ABS, "plain sum", "np.sum(np.abs(w))", "np.sum(w)")
wrong(m.NO_ABS, "size of the sum", "np.sum(np.abs(w))", "abs(np.sum(w))")
wrong(m.HALVED, "halved", "np.sum(np.abs(w))", "np.sum(np.abs(w)) / 2")
wrong(m.PENALTY_AVERAGED, "mean size", "np.sum(np.abs(w))", "np.mean(np.abs(w))")
wrong(NOT_SUM_OF_SIZES, "Euclidean norm", "np.sum(np.abs(w))", "np.linalg.norm(w)")
wrong(m.NO_LAM, "L1 without lam", "lam * np.sum(np.abs(w))", "np.sum(np.abs(w))")
wrong(m.NO_LAM, "L2 without lam", "lam / 2", "1 / 2")
wrong(m.NOT_SUM_OF_SQUARES, "sizes for L2", "np.sum(w**2)", "np.sum(abs(w))")
wrong(NOT_SUM_OF_SIZES, "squares for L1", "np.sum(np.abs(w))", "np.sum(w * w)")
wrong(m.NO_HALF, "no half", "lam / 2", "lam")
wrong(m.PENALTY_AVERAGED, "mean square", "np.sum(w**2)", "np.mean(w**2)")
wrong(m.NOT_SUM_OF_SQUARES, "the norm", "np.sum(w**2)", "np.linalg.norm(w)")
wrong(m.NOT_SUM_OF_SQUARES, "square of the sum", "np.sum(w**2)", "np.sum(w) ** 2")
wrong("argument-changed", "abs in place", "np.abs(w)", "np.abs(w, out=w)")
wrong("wrong-signature", "renamed", "t: float) -> np.ndarray:", "size):\n    t = size")

# soft_threshold
CLIPPED = Mistake("clipped-not-shrunk", "This is the part of each entry that should be taken away.")
SMALL_KEPT = Mistake("small-entries-kept", "Entries smaller than t stay as they are. They should become 0.")
BOUNCED = Mistake(
    "bounces-off-zero", "Entries smaller than t end at a distance from 0. They should stop at 0."
)
AWAY = Mistake("negatives-move-away", "Negative entries move away from 0. They should move toward it.")
wrong(m.HARD, "hard", "w - np.minimum(np.maximum(w, -t), t)", "w * (abs(w) > t)")
wrong(m.SIGN_LOST, "sizes", "w - np.minimum(np.maximum(w, -t), t)", "np.maximum(abs(w) - t, 0)")
wrong(m.SIGN_LOST, "one side", "w - np.minimum(np.maximum(w, -t), t)", "np.maximum(w - t, 0)")
wrong(m.OVERSHOOT, "no stop", "np.minimum(np.maximum(w, -t), t)", "t * np.sign(w)")
wrong(BOUNCED, "copysign", "w - np.minimum(np.maximum(w, -t), t)", "np.copysign(abs(w) - t, w)")
wrong(CLIPPED, "clip", "w - np.minimum", "np.minimum")
wrong(SMALL_KEPT, "no else", "np.minimum(np.maximum(w, -t), t)", "t * np.sign(w) * (abs(w) > t)")
wrong(AWAY, "always minus", "w - np.minimum(np.maximum(w, -t), t)", "(w - t) * (abs(w) > t)")
wrong("inexact-zeros", "nearly 0", "-t), t)", "-t), t) + 1e-12")

# The fits. A minimum cannot tell a weak penalty from a strong data term.
HALVED = Mistake("penalty-halved", "Beside the data term, the penalty has half the strength it should have.")
DOUBLED = Mistake("penalty-doubled", "Beside the data term, the penalty is twice as strong as it should be.")
HOPS = Mistake("inexact-zeros", "These are plain subgradient steps: a removed weight hops across 0.")
NOT_CENTRED = Mistake("bias-fitted-apart", "w is fitted as if there were no bias.")
wrong(HOPS, "subgradient", "soft_threshold(w - X.T @ step, lr", "(w - X.T @ step - np.sign(w) * lr")
wrong(m.THRESHOLD, "threshold lam", "lr * lam", "lam")
wrong(m.ONCE, "after the loop", "lr * lam", "lr * lam * (_ == epochs - 1)")
wrong(DOUBLED, "threshold doubled", "lr * lam", "2 * lr * lam")
wrong(m.NO_LAM, "threshold lr", "lr * lam", "lr")
wrong(m.BIAS_IGNORED, "steps without b", "(X @ w + b - y)", "(X @ w - y)")
wrong(m.ONE_STEP, "returns in the loop", "range(epochs)", "range(1)")
wrong(m.TWICE, "a slope and a threshold", "w - X.T @ step", "w - X.T @ step - lr * lam * np.sign(w)")
wrong(HALVED, "threshold halved", "lr * lam", "lr * lam / 2")
GRADIENT = Mistake(
    "gradient-thresholded", "The threshold is applied to the gradient. It belongs on w, after the step."
)
wrong(m.STALE, "residuals taken once", "(X @ w + b - y)", "-y")
wrong(GRADIENT, "thresholds the step", "soft_threshold(w - X.T @ step,", "w - soft_threshold(X.T @ step,")
wrong(
    m.ORDER,
    "the threshold first",
    "soft_threshold(w - X.T @ step, lr * lam)",
    "soft_threshold(w, lr * lam) - X.T @ step",
)
wrong(m.SUMMED, "steps summed", "lr / n *", "lr *")
wrong(m.UPHILL, "ascent", "lr / n *", "-lr / n *")
wrong(m.BIAS_PENALIZED, "b with a slope", "b -= step.sum()", "b -= step.sum() + lr * lam * b")
wrong(m.NO_PENALTY, "threshold 0", "lr * lam", "0")
wrong(m.PENALTY_OVER_N, "lam / n", "lr * lam", "lr * lam / n")
wrong(m.BIAS_PENALIZED, "b thresholded", "b -= step.sum()", "b = soft_threshold(b - step.sum(), lr * lam)")
wrong(m.BIAS_STILL, "b stays 0", "b -= step.sum()", "pass")
wrong(m.MEAN_OF_Y, "b is held at the mean", "b -= step.sum()", "b = y.mean()")
wrong(None, "snaps to 0", "return w, float(b)", "return w * (abs(w) > 0.05), b")
wrong(DOUBLED, "ridge with 2 * lam", "lam * np.eye(d)", "2 * lam * np.eye(d)")
wrong(HALVED, "ridge with lam / 2", "lam * np.eye(d)", "lam / 2 * np.eye(d)")
wrong(m.PENALTY_OVER_N, "ridge on the sum", "lam * np.eye(d)", "lam / n * np.eye(d)")
wrong(m.NO_PENALTY, "least squares", "lam * np.eye(d)", "1e-9 * np.eye(d)")
wrong(m.PENALTY_TIMES_N, "ridge with n * lam", "lam * np.eye(d)", "n * lam * np.eye(d)")
wrong(m.NO_LAM, "ridge without lam", "lam * np.eye(d)", "np.eye(d)")
wrong(m.NO_RATE, "decay without lr", "lam * np.eye(d)", "lam / lr * np.eye(d)")
wrong(m.RESCALED, "standardized", "lam * np.eye(d)", "lam * np.diag(X.var(axis=0))")
wrong(m.MEAN_OF_Y, "means not put back", "y.mean() - means @ w", "y.mean()")
wrong(NOT_CENTRED, "no centring", "X - means", "X")
wrong(None, "100 epochs", "range(epochs)", "range(100)")
wrong("fails-when-lam-is-0", "a floor on lam", "lam * np.eye(d)", "max(lam, 0.05) * np.eye(d)")


wrong(
    m.BIAS_PENALIZED,
    "b is shrunk like a weight",
    "    w = np.linalg.solve(centred.T @ centred / n + lam * np.eye(d), centred.T @ y / n)",
    "    A = np.c_[X, np.ones(n)]\n    d += 1\n"
    "    *w, b = np.linalg.solve(A.T @ A / n + lam * np.eye(d), A.T @ y / n)\n    return np.array(w), b",
)


@wrong(m.BIAS_STILL, "ridge without a bias")
def fit_l2(X, y, lam, lr=0.1, epochs=500):
    return np.linalg.solve(X.T @ X / len(y) + lam * np.eye(X.shape[1]), X.T @ y / len(y)), 0.0


@wrong(m.ONE_STEP, "ridge that returns in the loop")
def fit_l2(X, y, lam, lr=0.1, epochs=500):
    return lr * X.T @ y / len(y), lr * y.mean()


# compare_weights
NEAR_ZERO = Mistake("near-zero-counted", "Tiny weights are counted as zeros. Only exact zeros should be.")
DENSITY = Mistake("nonzeros-counted", "This is the fraction of weights that are not 0.")
NOT_A_FRACTION = Mistake("not-a-fraction", "Sparsity is a count or a percentage, not a fraction of d.")
MIXED_UP = Mistake("vectors-mixed-up", "A key holds the value for the other weight vector.")
SIZES = Mistake("sizes-counted", "The bins count the weights' sizes. They should count the weights.")
OWN_BINS = Mistake("edges-ignored", "The bins are evenly spaced. They should be the ones that edges gives.")
RIGHT_EDGE = Mistake("edge-in-wrong-bin", "A weight on an edge goes into the bin to the left of that edge.")
LAST_EDGE = Mistake("last-edge-dropped", "A weight on the last edge is not counted. The last bin holds it.")
OUTSIDE = Mistake("outside-weights", "Weights outside the edges are counted in the end bins.")
wrong(NEAR_ZERO, "isclose", "w_l1 == 0", "np.isclose(w_l1, 0)")
wrong(DENSITY, "non-zeros", "w_l1 == 0", "w_l1 != 0")
wrong(NOT_A_FRACTION, "a count for L1", "np.mean(w_l1 == 0)", "np.sum(w_l1 == 0)")
wrong(NOT_A_FRACTION, "a count for L2", "np.mean(w_l2 == 0)", "np.sum(w_l2 == 0)")
wrong(NOT_A_FRACTION, "a percentage", "np.mean(w_l1 == 0)", "100 * np.mean(w_l1 == 0)")
wrong(DENSITY, "non-zeros for L2", "w_l2 == 0", "w_l2 != 0")
wrong(NOT_A_FRACTION, "a percentage for L2", "np.mean(w_l2 == 0)", "100 * np.mean(w_l2 == 0)")
wrong(SIZES, "sizes", "    return {", "    w_l1, w_l2 = abs(w_l1), abs(w_l2)\n    return {")
wrong(MIXED_UP, "w_l1 twice", "    return {", "    w_l2 = w_l1\n    return {")
wrong(MIXED_UP, "w_l2 twice", "    return {", "    w_l1 = w_l2\n    return {")
wrong(OWN_BINS, "only their number", "    return {", "    edges = len(edges) - 1\n    return {")
wrong(OWN_BINS, "only the ends", "return {", "edges = np.linspace(*edges[[0, -1]], len(edges)); return {")
HEIGHTS = Mistake("density-not-counts", "The bins hold shares or densities. They should hold counts.")
wrong(HEIGHTS, "a density", "np.histogram(w_l1, edges)[0]", "np.histogram(w_l1, edges, density=True)[0]")
wrong(
    HEIGHTS, "a density for L2", "np.histogram(w_l2, edges)[0]", "np.histogram(w_l2, edges, density=True)[0]"
)
wrong(RIGHT_EDGE, "right edges", "np.histogram(w_l2, edges)[0]", "np.histogram(-w_l2, -edges[::-1])[0][::-1]")
wrong(LAST_EDGE, "half-open", "return {", "edges = np.append(edges[:-1], edges[-1] - 1e-9); return {")
wrong(OUTSIDE, "clipped in", "return {", "w_l1, w_l2 = np.clip([w_l1, w_l2], *edges[[0, -1]]); return {")

equivalent("fit_l1: (np.zeros(d), 0.0) -> (np.zeros(d), 1.0)", "Descent reaches the same minimum.")
equivalent("fit_l1: X: np.ndarray, y*", "With other defaults, descent reaches the same minimum.")
equivalent("fit_l2: X: np.ndarray, y*", "The closed form ignores the defaults.")
