"""Other answers to debug_eval_dropout, right and wrong."""

from gradelab import equivalent, right, wrong

right("predict turns the rate to 0", old="p, training=False,", new="0.0,")
right("predict passes the flag by position", old="training=False", new="False")
right("predict passes no generator on", old="False, rng=rng", new="False, rng=None")
right("predict returns a list", old="argmax(axis=1)", new="argsort(axis=1)[:, -1].tolist()")
right("a rate of 0 at evaluation", old="if training:", new="p = p if training else 0\n    if True:")
right("a binomial mask", old="(rng.random(hidden.shape) >= p)", new="rng.binomial(1, 1 - p, hidden.shape)")
right("a single-precision scale", old="/ (1 - p)", new="/ np.float32(1 - p)")
right("a spawned generator", old="rng.random", new="rng.spawn(1)[0].random")
right("accuracy as a 0-d array", old="float(np.mean", new="np.array(np.mean")


@right("drops before the ReLU, row by row")
def forward(params, X, p=0.5, training=True, *, rng):
    logits = []
    for row in X:
        inputs = row @ params["W1"] + params["b1"]
        if training:
            inputs = np.array([0 if rng.random() < p else value / (1 - p) for value in inputs])
        logits.append(inputs.clip(0) @ params["W2"] + params["b2"])
    return np.array(logits)


@right("predict has its own pass, and a softmax")
def predict(params, X, p=0.5, *, rng):
    logits = np.maximum(X @ params["W1"] + params["b1"], 0) @ params["W2"] + params["b2"]
    return np.exp(logits - logits.max(axis=1, keepdims=True)).argmax(axis=1)


wrong("forward-ignores-training", "only predict fixed", old="if training:", new="if True:")
wrong("predict-in-training", "only forward fixed", old="training=False, ", new="")
wrong("predict-in-training", "a little dropout left", old="p, training=False,", new="p / 10,")
wrong("nothing-dropped", "dropout removed", old="if training:", new="if False:")
wrong("flag-inverted", "not training", old="if training:", new="if not training:")
wrong(
    "fixed-seed", "predict seeds the noise", old="training=False, rng=rng", new="rng=np.random.default_rng(0)"
)
wrong("fixed-seed", "forward seeds its mask", old="rng.random", new="np.random.default_rng(0).random")
wrong("global-random", "np.random", old="rng.random", new="np.random.random")
wrong("scales-at-evaluation", "down", old="return hidden", new="return (1 if training else 1 - p) * hidden")
wrong("scales-at-evaluation", "up", old=" / (1 - p)", new="\n    hidden = hidden / (1 - p)")
wrong("no-scaling", "no scale", old=" / (1 - p)", new="")
wrong("p-is-keep-probability", "the comparison reversed", old=">= p", new="< p")
wrong("drop-rate-off", "0.02 too many", old=">= p", new=">= p + 0.02")
wrong("extreme-p", "an epsilon", old="(1 - p)", new="(1 - p + 1e-8)")
wrong("shared-mask", "one mask for all rows", old="hidden.shape", new="hidden.shape[1]")
wrong("default-changed", "evaluates by default", old="= True", new="= False")
wrong(
    "network-changed",
    "no ReLU",
    old='np.maximum(X @ params["W1"] + params["b1"], 0)',
    new='X @ params["W1"] + params["b1"]',
)
wrong("network-changed", "no output bias", old=' + params["b2"]', new="")
wrong("fails-at-extreme-values", "clips the units", old="return hidden", new="return hidden.clip(max=1e3)")
wrong("fails-on-small-arrays", "squeezes", old="argmax(axis=1)", new="argmax(axis=1).squeeze()")
wrong(
    "fails-on-large-arrays", "classes in a byte", old="argmax(axis=1)", new="argmax(axis=1).astype(np.int8)"
)
wrong(None, "rounds the logits", old=".argmax", new=".round(3).argmax")
wrong("not-the-largest-logit", "the smallest", old="argmax", new="argmin")
wrong("not-the-largest-logit", "the largest in size", old=".argmax", new=".__abs__().argmax")
wrong("not-the-fraction-right", "a percentage", old="float(", new="100 * float(")
wrong("not-the-fraction-right", "the error rate", old="== y", new="!= y")
wrong("not-the-fraction-right", "rounded", old="== y))", new="== y).round(4))")
wrong(
    "accuracy-in-training",
    "bypasses predict",
    old="predict(params, X, p, rng=rng)",
    new="forward(params, X, p, rng=rng).argmax(1)",
)


@wrong("fixed-seed", "seeds forward and fixes nothing", also=["forward-ignores-training"])
class _:
    def forward(params, X, p=0.5, training=True, *, rng):
        hidden = np.maximum(X @ params["W1"] + params["b1"], 0)
        mask = np.random.default_rng(0).random(hidden.shape) >= p
        return (hidden * mask / (1 - p)) @ params["W2"] + params["b2"]

    def predict(params, X, p=0.5, *, rng):
        return forward(params, X, p, rng=rng).argmax(axis=1)


@wrong("dropout-misplaced", "drops inputs")
def forward(params, X, p=0.5, training=True, *, rng):
    X = X * (rng.random(X.shape) >= p) / (1 - p) if training else X
    return np.maximum(X @ params["W1"] + params["b1"], 0) @ params["W2"] + params["b2"]


@wrong("dropout-misplaced", "scales the logits, bias included")
def forward(params, X, p=0.5, training=True, *, rng):
    p = p if training else 0
    hidden = np.maximum(X @ params["W1"] + params["b1"], 0)
    return ((hidden * (rng.random(hidden.shape) >= p)) @ params["W2"] + params["b2"]) / (1 - p)


@wrong("predict-in-training", "averages many noisy passes")
def predict(params, X, p=0.5, *, rng):
    return sum(forward(params, X, p, rng=rng) for _ in range(200)).argmax(axis=1)


@wrong("state-kept", "remembers its answer for each network and batch")
def predict(params, X, p=0.5, *, rng, seen=[]):
    seen.append((params, X, forward(params, X, p, False, rng=rng).argmax(axis=1)))
    return next(classes for network, rows, classes in seen if network is params and rows is X)


@wrong("argument-changed", "leaves the units in params")
def predict(params, X, p=0.5, *, rng):
    params["logits"] = forward(params, X, p, False, rng=rng)
    return params["logits"].argmax(axis=1)


equivalent(
    "forward: rng.random(hidden.shape) >= p -> rng.random(hidden.shape) > p",
    "A draw equals p with chance 2**-53.",
)
equivalent(
    "predict: params: dict, X: np.ndarray, p: float=0.5, *, rng: np.random.Generator "
    "-> params: dict, X: np.ndarray, p: float=0.75, *, rng: np.random.Generator",
    "p has no effect at evaluation.",
)
equivalent(
    "accuracy: params: dict, X: np.ndarray, y: np.ndarray, p: float=0.5, *, rng: np.random.Generator "
    "-> params: dict, X: np.ndarray, y: np.ndarray, p: float=0.75, *, rng: np.random.Generator",
    "p has no effect at evaluation.",
)
