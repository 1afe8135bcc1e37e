"""Other right answers to regularized_mlp, and wrong ones with one fault each."""

from gradelab import Mistake, equivalent, right, wrong
from graders.hidden.support import mistakes as m

right("a guard against 0", "limit / np.maximum(lengths, limit)", "np.minimum(1, limit / (lengths + 1e-12))")
right("a child generator", "rng.normal(", "rng.spawn(1)[0].normal(")
right("float32", "rng.normal(scale=sigma, size=X.shape)", "sigma * rng.standard_normal(X.shape, np.float32)")


@right("one row at a time")
def gradients(params, X, y, lam, mask, p):
    W1, w2 = params["W1"], params["w2"]
    grads = {"b2": 0, "w2": lam * w2, "b1": 0, "W1": lam * W1}
    for row, target, kept in zip(X, y, mask, strict=True):
        z = row @ W1 + params["b1"]
        slope = np.where(kept, 1 / (1 - p), 0) * (z > 0)
        error = ((slope * z) @ w2 + params["b2"] - target) / len(y)
        back = error * w2 * slope
        parts = {"W1": np.outer(row, back), "b1": back, "w2": error * slope * z, "b2": error}
        grads = {key: value + parts[key] for key, value in grads.items()}
    return grads


# The forward pass and the loss
NO_SCALING = Mistake("no-scaling", "The units that are kept are not divided by 1 - p.")
WRONG_SCALE = Mistake("wrong-scale", "The units that are kept are scaled, but not by 1 / (1 - p).")
MASK_IGNORED = Mistake("mask-ignored", "Units that the mask drops still add to the prediction.")
MASK_INVERTED = Mistake("mask-inverted", "The units with a 1 in the mask are dropped. They should be kept.")
NO_RELU = Mistake("relu-missing", "A unit whose input is negative does not put out 0.")
LATE_BIAS = Mistake("bias-after-relu", "b1 is added after relu, not before it.")
BRACKETS = Mistake("lam-missing", "lam/2 multiplies the squares of W1 only. It should multiply both sums.")
ONE_LAYER = Mistake("layer-unpenalized", "The penalty is missing for one layer's weights.")
wrong(NO_SCALING, "unscaled", "* mask / (1 - p)", "* mask")
wrong(WRONG_SCALE, "p as the keep rate", "* mask / (1 - p)", "* mask / max(p, 1e-9)")
wrong(WRONG_SCALE, "multiplied", "* mask / (1 - p)", "* mask * (1 - p)")
wrong(MASK_INVERTED, "1 - mask", "* mask /", "* (1 - mask) /")
wrong(MASK_IGNORED, "scaling alone", "* mask /", "/")
wrong(MASK_IGNORED, "at p = 0", "* mask / (1 - p)", "* (mask / (1 - p) if p else 1)")
wrong(NO_RELU, "linear", 'params["b1"], 0)', 'params["b1"], -np.inf)')
wrong(LATE_BIAS, "b1 last", 'params["b1"], 0)', 'params["b1"], params["b1"])')
NO_DROPOUT = Mistake("mask-ignored", "There is no dropout: neither the mask nor 1 / (1 - p) is applied.")
EARLY_MASK = Mistake(
    "mask-before-bias", "The mask is applied before b1 is added, so dropped units can still fire."
)
wrong(
    EARLY_MASK,
    "mask first",
    'X @ params["W1"] + params["b1"], 0) * mask / (1 - p)',
    'X @ params["W1"] * mask / (1 - p) + params["b1"], 0)',
)
wrong(NO_DROPOUT, "no dropout", " * mask / (1 - p)", "")
wrong(m.BIAS_IGNORED, "no b1", ' + params["b1"]', "")
wrong(m.BIAS_IGNORED, "no b2", ' + params["b2"]', "")
wrong(m.NO_PENALTY, "the data loss alone", "lam / 2", "0")
wrong(
    m.NOT_SUM_OF_SQUARES,
    "norms",
    'np.sum(params["W1"] ** 2) + np.sum(params["w2"] ** 2)',
    'np.linalg.norm(params["W1"]) + np.linalg.norm(params["w2"])',
)
wrong(BRACKETS, "no brackets", "+ penalty", '+ penalty + (1 - lam / 2) * np.sum(params["w2"] ** 2)')
wrong(m.SUMMED, "summed loss", "np.mean(", "np.sum(")
wrong(m.DATA_FACTOR, "mean square", "** 2) / 2 + penalty", "** 2) + penalty")
wrong(m.NO_HALF, "no half", "lam / 2", "lam")
wrong(m.PENALTY_OVER_N, "loss with lam / n", "lam / 2", "lam / 2 / len(y)")
wrong(m.BIAS_PENALIZED, "b1 in the loss", "+ penalty", '+ penalty + lam / 2 * np.sum(params["b1"] ** 2)')
wrong(m.BIAS_PENALIZED, "both", '"w2"] ** 2)', '"w2"]**2) + sum(params["b1"]**2) + params["b2"]**2')
wrong(ONE_LAYER, "first layer only", ' + np.sum(params["w2"] ** 2)', "")
wrong(ONE_LAYER, "second layer only", 'np.sum(params["W1"] ** 2) + ', "")
wrong("fails-when-the-mask-holds-integers", "bools only", "* mask /", "* (1 - ~mask) /")
wrong("fails-when-p-is-close-to-1", "an epsilon", "* mask / (1 - p)", "* mask / (1 - p + 1e-8)")

# The backward pass
BACKWARD_MASK = Mistake("mask-not-in-backward", "Units that were dropped still pass gradient back.")
BACKWARD_SCALE = Mistake("scaling-not-in-backward", "The backward pass lacks dropout's factor 1 / (1 - p).")
BACKWARD_RELU = Mistake("relu-not-in-backward", "Units whose input was negative still pass gradient back.")
BACKWARD_BOTH = Mistake(
    "layer-not-in-backward", "The gradient passes back through relu and dropout unchanged."
)
BY_VALUE = Mistake("value-for-slope", "The backward pass multiplies by each unit's value, not by its slope.")
NO_W2 = Mistake(
    "weights-not-in-backward", "The gradient reaches the hidden units without passing through w2."
)
UNDROPPED = Mistake("hidden-before-dropout", "The gradient of w2 uses the hidden layer from before dropout.")
CORNER = Mistake("corner-has-a-slope", "relu gets the slope 1 at an input of exactly 0. It should get 0.")
wrong(BACKWARD_MASK, "relu alone", "(hidden > 0)", '(X @ params["W1"] + params["b1"] > 0)')
wrong(BACKWARD_MASK, "no dropout at all", "(hidden > 0) / (1 - p)", '(X @ params["W1"] + params["b1"] > 0)')
wrong(BACKWARD_SCALE, "unscaled backward", "(hidden > 0) / (1 - p)", "(hidden > 0)")
wrong(BACKWARD_RELU, "mask alone", "(hidden > 0)", "mask")
SIGMOID = Mistake(
    "value-for-slope", "The backward pass uses a sigmoid's slope, hidden * (1 - hidden), for relu."
)
TWICE = Mistake("scaled-twice", "The backward pass divides by 1 - p twice.")
OWN_SIGN = Mistake(
    "relu-of-the-gradient", "relu is applied to the gradient. Its slope depends on the unit's input."
)
BEFORE_RELU = Mistake(
    "hidden-before-relu", "The gradient of w2 uses the units' inputs, from before relu and dropout."
)
wrong(SIGMOID, "a sigmoid's slope", "(hidden > 0)", "hidden * (1 - hidden)")
wrong(TWICE, "over 1 - p twice", "(hidden > 0)", "(hidden > 0) / (1 - p)")
wrong(OWN_SIGN, "relu of the gradient", "(hidden > 0)", 'mask * (np.outer(d_prediction, params["w2"]) > 0)')
wrong(BEFORE_RELU, "z for hidden", "hidden.T", '(X @ params["W1"] + params["b1"]).T')
wrong(BY_VALUE, "times relu", "(hidden > 0)", "hidden * (1 - p)")
wrong(BACKWARD_SCALE, "unscaled hidden", "hidden.T", "(1 - p) * hidden.T")
wrong(m.DIVISOR, "all over n twice", "(prediction - y) / len(y)", "(prediction - y) / len(y) ** 2")
wrong(m.SUMMED, "b2 summed", "d_prediction.sum(", "len(y) * d_prediction.sum(")
wrong(m.PENALTY_SIGN, "minus", "    return {", "    lam = -lam\n    return {")
wrong(UNDROPPED, "undropped", "hidden.T", "forward(params, X, 1, 0)[0].T")
wrong(BACKWARD_BOTH, "straight through", " * (hidden > 0) / (1 - p)", "")
wrong(BY_VALUE, "times hidden", "(hidden > 0) / (1 - p)", "hidden")
wrong(NO_W2, "w2 left out", 'd_prediction, params["w2"])', 'd_prediction, params["w2"] ** 0)')
wrong(m.NO_PENALTY, "no decay", "    return {", "    lam = 0\n    return {")
wrong(m.HALVED, "lam / 2", "    return {", "    lam = lam / 2\n    return {")
wrong(
    m.BIAS_PENALIZED,
    "both decayed",
    "    }",
    '    } | {"b1": d_input.sum(0) + lam * params["b1"], "b2": d_prediction.sum() + lam * params["b2"]}',
)
wrong(CORNER, "slope 1 at 0", "(hidden > 0)", 'mask * (X @ params["W1"] + params["b1"] >= 0)')
wrong(m.SUMMED, "summed gradient", "(prediction - y) / len(y)", "prediction - y")
wrong(m.DATA_FACTOR, "the 2 is kept", "(prediction - y) / len(y)", "2 * (prediction - y) / len(y)")
wrong(m.RESIDUAL_SIGN, "y first", "(prediction - y) / len(y)", "(y - prediction) / len(y)")
wrong(m.DIVISOR, "b1 averaged twice", "d_input.sum(", "d_input.mean(")
wrong(m.DIVISOR, "b2 averaged twice", "d_prediction.sum(", "d_prediction.mean(")
wrong(ONE_LAYER, "W1 not decayed", ' + lam * params["W1"]', "")
wrong(ONE_LAYER, "w2 not decayed", ' + lam * params["w2"]', "")
wrong(m.DOUBLED, "2 * lam", "    return {", "    lam = 2 * lam\n    return {")
wrong(m.PENALTY_OVER_N, "lam / n", "    return {", "    lam = lam / len(y)\n    return {")
wrong(m.BIAS_PENALIZED, "b1 decayed", "d_input.sum(axis=0)", 'd_input.sum(axis=0) + lam * params["b1"]')
wrong(m.BIAS_PENALIZED, "b2 decayed", "d_prediction.sum()", 'd_prediction.sum() + lam * params["b2"]')
wrong("wrong-shape", "keepdims", "sum(axis=0)", "sum(axis=0, keepdims=True)")

# max_norm
BY_ROW = Mistake("not-by-column", "The limit applies to rows or to the whole matrix, not to columns.")
ALL_SCALED = Mistake("short-columns-scaled", "Columns that are short enough are stretched to the limit.")
CLIPPED = Mistake("entries-clipped", "Single entries are clipped, which turns a column. Scale it as a whole.")
NO_ROOT = Mistake("length-squared", "A column's squared length is used where its length belongs.")
BY_LARGEST = Mistake("not-by-column", "All columns are scaled by the factor that the longest one needs.")
L1_LENGTH = Mistake("length-as-sum", "A column's length is taken as the sum of its entries' sizes.")
INVERTED = Mistake("scale-inverted", "Long columns are multiplied by length / limit, so they grow.")
UNIT = Mistake("scaled-to-one", "Long columns end with the length 1, not the length `limit`.")
wrong(BY_ROW, "rows", "axis=0)\n    return W", "axis=1, keepdims=True)\n    return W")
wrong(BY_ROW, "the whole matrix", "norm(W, axis=0)", "norm(W)")
wrong(ALL_SCALED, "all to the limit", "np.maximum(lengths, limit)", "lengths")
wrong(CLIPPED, "clip", "W * (limit / np.maximum(lengths, limit))", "np.clip(W, -limit, limit)")
wrong(NO_ROOT, "no root", "np.linalg.norm(W, axis=0)", "np.sum(W**2, axis=0)")
wrong(NO_ROOT, "in the test", "np.maximum(lengths, limit)", "np.where(lengths**2 > limit, lengths, limit)")
wrong(BY_LARGEST, "the longest column", "np.linalg.norm(W, axis=0)", "np.linalg.norm(W, axis=0).max()")
wrong(L1_LENGTH, "sum of sizes", "np.linalg.norm(W, axis=0)", "abs(W).sum(axis=0)")
wrong(INVERTED, "upside down", "limit / np.maximum(lengths, limit)", "np.maximum(lengths, limit) / limit")
wrong(UNIT, "unit length", "limit / np.maximum(lengths, limit)", "1 / np.where(lengths > limit, lengths, 1)")
wrong("fails-on-zeros", "0 / 0", "limit / np.maximum(lengths, limit)", "lengths.clip(0, limit) / lengths")

# jitter, whose checks are statistical and name these themselves
wrong("no-noise", "X itself", "X + rng.normal(scale=sigma, size=X.shape)", "X")
wrong("wrong-spread", "a twentieth too wide", "scale=sigma", "scale=1.05 * sigma")
wrong("noise-not-centred", "sigma as the mean", "scale=sigma", "loc=sigma")
wrong("noise-not-normal", "tails cut", "size=X.shape)", "size=X.shape).clip(-2.9 * sigma, 2.9 * sigma)")
wrong("noise-not-independent", "one row of noise", "size=X.shape", "size=X.shape[1]")
wrong("noise-depends-on-x", "multiplied", "X + rng", "X + X * rng")
wrong("global-random", "global", "rng.normal", "np.random.normal")
wrong("fails-on-integers", "noise like X", "size=X.shape)", "size=X.shape).astype(X.dtype)")
wrong("fails-when-sigma-is-0", "0 taken as missing", "scale=sigma", "scale=sigma or 0.1")

equivalent(
    "jitter: X + rng.normal(scale=sigma, size=X.shape) -> X - rng.normal(scale=sigma, size=X.shape)",
    "The noise is symmetric.",
)
