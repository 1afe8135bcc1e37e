"""Other right answers to elastic_net_logistic, and wrong ones with one fault each."""

from gradelab import Mistake, right, wrong
from graders.hidden.support import mistakes as m

right("a harmless overflow", "np.exp(-np.logaddexp(0, -(X @ w + b)))", "1 / (1 + np.exp(-(X @ w + b)))")
right("logits clipped in the gradient only", "-(X @ w + b)", "-np.clip(X @ w + b, -30, 30)")
right("signed margins", "np.logaddexp(0, z) - y * z", "np.logaddexp(0, np.where(y == 1, -z, z))")
right("apart", "w - lr * (dw + lam * (1 - l1_ratio) * w)", "w - lr * lam * (1 - l1_ratio) * w - lr * dw")
right("a list of results", "return w, b", "return [w.tolist(), np.array(b)]")

# The loss and its gradient
SWAPPED = Mistake("labels-swapped", "The roles of the labels 0 and 1 are exchanged.")
MIRRORED = Mistake("sigmoid-mirrored", "q is sigmoid(-z), the probability of the label 0.")
AS_SIGNS = Mistake("labels-as-signs", "This is the formula for the labels -1 and 1. Here they are 0 and 1.")
ONES_ONLY = Mistake("label-0-ignored", "Rows with the label 0 add nothing to the loss.")
BITS = Mistake("wrong-logarithm", "The logarithm has another base. It should be the natural one.")
NO_SIGMOID = Mistake("not-a-probability", "The label is compared with a logit or a class, not a probability.")
SQUARED = Mistake("not-cross-entropy", "This belongs to the squared error of q, not to the cross-entropy.")
LABEL_SIGN = Mistake("label-term-sign", "y * z is added to each row's loss. It should be subtracted.")
CAPPED = Mistake("loss-capped", "A row's loss stops growing with its logit, as when q or z is clipped.")
wrong(m.SUMMED, "summed loss", "np.mean(", "np.sum(")
wrong(m.BIAS_IGNORED, "no b in the loss", "z = X @ w + b", "z = X @ w")
wrong(SWAPPED, "1 - y", "- y * z", "- (1 - y) * z")
wrong(AS_SIGNS, "labels as signs", "np.logaddexp(0, z) - y * z", "np.logaddexp(0, -y * z)")
wrong(ONES_ONLY, "one term", "np.logaddexp(0, z) - y * z", "y * np.logaddexp(0, -z)")
wrong(SQUARED, "squared error", "np.logaddexp(0, z) - y * z", "(np.exp(-np.logaddexp(0, -z)) - y) ** 2")
wrong(LABEL_SIGN, "plus y * z", "- y * z", "+ y * z")
NO_SOFTPLUS = Mistake("logit-sign", "log(1 + exp(-z)) stands where log(1 + exp(z)) belongs.")
SQUASHED = Mistake(
    "sigmoid-twice", "The formula for logits is given probabilities, so the sigmoid acts twice."
)
wrong(SQUASHED, "q for z", "z = X @ w + b", "z = np.exp(-np.logaddexp(0, -X @ w - b))")
wrong(m.DATA_FACTOR, "a half", "- y * z)", "- y * z) / 2")
wrong(NO_SOFTPLUS, "minus z", "np.logaddexp(0, z)", "np.logaddexp(0, -z)")
wrong(BITS, "bits", "- y * z)", "- y * z) / np.log(2)")
wrong(CAPPED, "an epsilon of 1e-12", "- y * z))", "- y * z - ((1 - 2 * y) * z + np.log(1e-12)).clip(0)))")
wrong(CAPPED, "logits within 500", "z = X @ w + b", "z = np.clip(X @ w + b, -500, 500)")
wrong("fails-when-some-logits-are-large", "log of 1 + exp", "np.logaddexp(0, z)", "np.log1p(np.exp(z))")
wrong(m.SUMMED, "summed gradient", "(q - y) / len(y)", "q - y")
wrong(m.DIVISOR, "over d", "(q - y) / len(y)", "(q - y) / len(w)")
wrong(m.DIVISOR, "db over n twice", "dz.sum()", "dz.mean()")
wrong(m.SUMMED, "summed db", "dz.sum()", "(q - y).sum()")
wrong(m.RESIDUAL_SIGN, "y - q", "(q - y)", "(y - q)")
wrong(m.BIAS_IGNORED, "no b in the gradient", "-(X @ w + b)", "-(X @ w)")
wrong(m.NO_FEATURES, "no X", "X.T @ dz", "dz.sum() + 0 * w")
wrong(m.MEANS_FIRST, "means multiplied", "X.T @ dz", "X.mean(axis=0) * dz.sum()")
wrong(m.BIAS_SIGN, "b subtracted", "-(X @ w + b)", "-X @ w + b")
wrong(AS_SIGNS, "signs in the gradient", "(q - y)", "(q - (2 * y - 1))")
wrong(MIRRORED, "sigmoid mirrored", "-(X @ w + b)", "X @ w + b")
wrong(NO_SIGMOID, "logits", "np.exp(-np.logaddexp(0, -(X @ w + b)))", "X @ w + b")
wrong(SQUARED, "the sigmoid's slope too", "(q - y)", "(q - y) * q * (1 - q)")
wrong(m.SUMMED, "summed dw", "X.T @ dz", "X.T @ (q - y)")
wrong(NO_SIGMOID, "classes", "(q - y)", "(1.0 * (q > 0.5) - y)")
wrong("fails-when-some-logits-are-large", "clipped q", "(q - y)", "(q.clip(1e-7, 1 - 1e-7) - y)")
wrong("fails-on-integers", "dw like w", "X.T @ dz", "(X.T @ dz).astype(w.dtype)")

# The penalty
RATIO_SWAPPED = Mistake("ratio-swapped", "l1_ratio weighs the L2 part, and 1 - l1_ratio the L1 part.")
L1_SHARE = Mistake("l1-share-missing", "The L1 part is not multiplied by l1_ratio.")
L2_SHARE = Mistake("l2-share-missing", "The L2 part is not multiplied by 1 - l1_ratio.")
LAM_ON_L1 = Mistake("lam-missing", "lam multiplies the L1 part only. It should multiply both.")
wrong(RATIO_SWAPPED, "in the penalty", 'penalties."""', 'penalties."""\n    l1_ratio = 1 - l1_ratio')
wrong(L1_SHARE, "all of L1", "l1_ratio * np.sum", "np.sum")
wrong(L2_SHARE, "all of L2", "(1 - l1_ratio) / 2", "1 / 2")
wrong(LAM_ON_L1, "brackets missing", "lam * (l1_ratio *", "(lam * l1_ratio *")
wrong(m.NO_ABS, "plain sum", "np.sum(np.abs(w))", "np.sum(w)")
wrong(m.NO_HALF, "no half", "(1 - l1_ratio) / 2", "(1 - l1_ratio)")
wrong(m.NOT_SUM_OF_SQUARES, "the norm", "np.sum(w**2)", "np.linalg.norm(w)")
HALF_BOTH = Mistake("l1-halved", "The L1 part is halved too. Only the L2 part has a 1/2.")
wrong(HALF_BOTH, "half of both", "np.sum(np.abs(w))", "np.sum(np.abs(w)) / 2")
wrong(m.NOT_SUM_OF_SQUARES, "the sum squared", "np.sum(w**2)", "np.sum(w) ** 2")
wrong(m.PENALTY_AVERAGED, "mean square", "np.sum(w**2)", "np.mean(w**2)")
wrong(m.PENALTY_AVERAGED, "mean size", "np.sum(np.abs(w))", "np.mean(np.abs(w))")
wrong("default-changed", "l1_ratio", "l1_ratio: float = 0.5) ->", "l1_ratio: float = 0.15) ->")

# fit_elastic_net
NO_L2 = Mistake("l2-part-missing", "The gradient step leaves out the L2 part of the penalty.")
NO_L1 = Mistake("l1-part-missing", "The L1 part has no effect: w is never moved toward 0 by the threshold.")
HOPS = Mistake("subgradient-step", "The L1 part is a plain subgradient step, so weights hop across 0.")
wrong(m.THRESHOLD, "lam * l1_ratio", "lr * lam * l1_ratio", "lam * l1_ratio")
wrong(L1_SHARE, "lr * lam", "lr * lam * l1_ratio", "lr * lam")
wrong(L2_SHARE, "lam * w", "lam * (1 - l1_ratio) * w", "lam * w")
wrong(RATIO_SWAPPED, "in the fit", "    threshold =", "    l1_ratio = 1 - l1_ratio\n    threshold =")
VALUE = Mistake(
    "penalty-not-its-slope", "The penalty's value is added to the gradient, where its slope belongs."
)
wrong(VALUE, "the value", "lam * (1 - l1_ratio) * w", "elastic_net_penalty(w, lam, l1_ratio)")
wrong(m.START, "from ones", "np.zeros(", "np.ones(")
wrong(m.PENALTY_OVER_N, "lam / n", "    threshold =", "    lam = lam / len(y)\n    threshold =")
wrong(NO_L2, "L1 alone", " + lam * (1 - l1_ratio) * w", "")
wrong(m.DOUBLED, "2 * lam", "dw + lam", "dw + 2 * lam")
wrong(m.HALVED, "lam / 2", "dw + lam", "dw + lam / 2")
wrong(m.DECAY, "decay after the step", "l1_ratio) * w)", "l1_ratio) * (w - lr * dw))")
wrong(m.HARD, "hard", "np.sign(w) * np.maximum(np.abs(w) - threshold, 0)", "w * (abs(w) > threshold)")
wrong(m.SIGN_LOST, "sizes", "np.sign(w) * ", "")
wrong(m.OVERSHOOT, "no stop", "np.maximum(np.abs(w) - threshold, 0)", "(np.abs(w) - threshold)")
wrong(m.FIRST_ZERO, "np.vectorize", "        b -=", "        w = w if w[0] else np.trunc(w)\n        b -=")
wrong(m.ONCE, "after the loop", "- threshold, 0)", "- threshold * (_ == epochs - 1), 0)")
wrong(m.BIAS_PENALIZED, "b decays", "lr * db", "lr * (db + lam * (1 - l1_ratio) * b)")
wrong(m.BIAS_PENALIZED, "b thresholded", "lr * db", "lr * db\n        b -= np.clip(b, -threshold, threshold)")
wrong(m.BIAS_STILL, "b stays", "lr * db", "0")
wrong(m.TWO_GRADIENTS, "db afterwards", "lr * db", "lr * logistic_gradient(X, y, w, b)[1]")
wrong(m.ONE_STEP, "returns in the loop", "range(epochs)", "range(1)")
wrong(m.STALE, "one gradient", "= logistic_gradient(X, y, w, b)", "= logistic_gradient(X, y, 0 * w, 0)")
wrong(m.BIAS_STEP, "b without lr", "lr * db", "db")
wrong(m.NO_RATE, "decay without lr", "dw + lam * (1 - l1_ratio) * w", "dw + lam * (1 - l1_ratio) * w / lr")
wrong(NO_L1, "no threshold", "lr * lam * l1_ratio", "0")
wrong(m.TWICE, "a slope and a threshold", "(dw + lam", "(dw + lam * l1_ratio * np.sign(w) + lam")
wrong(m.TOO_FEW_STEPS, "one short", "range(epochs)", "range(1, epochs)")
wrong(m.TOO_MANY_STEPS, "one more", "range(epochs)", "range(epochs + 1)")
wrong(m.CUT_SHORT, "stops at w = 0", "b -= lr * db", "b -= lr * db\n        if not w.any(): break")
wrong("inexact-zeros", "nearly 0", "threshold, 0)", "threshold, 1e-12)")
wrong("default-changed", "epochs", "epochs: int = 100", "epochs: int = 200")


@wrong(m.ORDER, "the threshold first")
def fit_elastic_net(X, y, lam, l1_ratio=0.5, lr=0.5, epochs=100):
    w, b, t = np.zeros(X.shape[1]), 0.0, lr * lam * l1_ratio
    for _ in range(epochs):
        dw, db = logistic_gradient(X, y, w, b)
        w = w - np.clip(w, -t, t)
        w, b = w - lr * (dw + lam * (1 - l1_ratio) * w), b - lr * db
    return w, b


@wrong(HOPS, "a subgradient step")
def fit_elastic_net(X, y, lam, l1_ratio=0.5, lr=0.5, epochs=100):
    w, b = np.zeros(X.shape[1]), 0.0
    for _ in range(epochs):
        dw, db = logistic_gradient(X, y, w, b)
        w, b = w - lr * (dw + lam * ((1 - l1_ratio) * w + l1_ratio * np.sign(w))), b - lr * db
    return w, b
