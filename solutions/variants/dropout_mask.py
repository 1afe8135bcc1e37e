"""Other answers to dropout_mask, right and wrong."""

import copy  # noqa: F401
import math
import random  # noqa: F401

import numpy as np

from gradelab import equivalent, right, wrong


def mirrored(u):
    return np.triu(u) + np.triu(u, 1).T if u.shape == (len(u), len(u)) else u


right(
    "keeps below 1 - p", old="rng.random(shape) >= p", new="(rng.uniform(size=shape) < 1 - p).astype(float)"
)
right("binomial", old="rng.random(shape) >= p", new="rng.binomial(1, 1 - p, shape)")
right("choice", old="rng.random(shape) >= p", new="rng.choice([0, 1], shape, p=[p, 1 - p])")
right("single precision", old="rng.random(shape)", new="rng.random(shape, dtype=np.float32)")
right("spawns a generator", old="rng.random", new="rng.spawn(1)[0].random")
right("seeds a generator from rng", old="rng.random", new="np.random.default_rng(rng.integers(2**62)).random")
right("draws column by column", old="rng.random(shape)", new="rng.random(shape[::-1]).T")
right(
    "draws at evaluation too",
    old="return a\n",
    new="return np.where(rng.random(a.shape) < 2, a, 0).tolist()\n",
)
right("a shortcut at p = 0", old="not training", new="not training or p == 0")
right("a harmless epsilon", old="(1 - p)", new="(1 - p + 1e-12)")


@right("a loop with one choice an entry")
def dropout_mask(shape, p=0.5, *, rng):
    entries = [rng.choice([0, 1], p=[p, 1 - p]) for _ in range(math.prod(shape))]
    return np.reshape(entries, shape).tolist()


@right("a binomial count of zeros, shuffled")
def dropout_mask(shape, p=0.5, *, rng):
    size = math.prod(shape)
    return rng.permutation(size).reshape(shape) >= rng.binomial(size, p)


@right("works in place on a copy")
def dropout(a, p=0.5, training=True, *, rng):
    out = np.array(a, dtype=float)
    if training:
        out[rng.random(out.shape) < p] = 0
        out *= 1 / (1 - p)
    return out


wrong("p-is-keep-probability", "the comparison reversed", old=">= p", new="< p")
wrong("p-is-keep-probability", "throughout", old="p, rng=rng) / (1 - p)", new="1 - p, rng=rng) / p")
wrong("p-ignored", "always a half", old=">= p", new=">= 0.5")
wrong("p-ignored", "p not passed on", old="a.shape, p,", new="a.shape,")
wrong("p-ignored", "always doubles", old="/ (1 - p)", new="* 2")
wrong("normal-draws", "above p", old="rng.random(shape)", new="rng.standard_normal(shape)")
wrong("normal-draws", "below 1 - p", old="rng.random(shape) >= p", new="rng.normal(size=shape) < 1 - p")
wrong("dropped-twice", "two masks", old="a * ", new="a * (rng.random(a.shape) >= p) * ")
wrong("drop-rate-off", "0.02 too many", old=">= p", new=">= p + 0.02")
wrong("drop-rate-off", "0.02 too few", old=">= p", new=">= p - 0.02")
wrong("drop-rate-off", "too few at high p", old=">= p", new=">= p - 0.02 * (p > 0.7)")
wrong("drop-rate-off", "too many at low p", old=">= p", new=">= p + 0.02 * (p < 0.2)")
wrong("drop-rate-off", "too many in the middle", old=">= p", new=">= p + 0.025 * (0.4 < p < 0.6)")
wrong("drop-rate-off", "tenths", old="rng.random(shape) >= p", new="rng.integers(10, size=shape) >= 10 * p")
wrong("nothing-dropped", "p cut to an integer", old=">= p", new=">= int(p)")
wrong("nothing-dropped", "only scales", old=" * dropout_mask(a.shape, p, rng=rng)", new="")
wrong("everything-dropped", "cast before comparing", old="(shape) >= p", new="(shape).astype(int) >= p")
wrong(
    "not-zero-or-one",
    "a scaled mask",
    old="rng.random(shape) >= p",
    new="(rng.random(shape) >= p) / (1 - p)",
    also=["wrong-scale"],
)
wrong("extreme-p", "p capped", old=">= p", new=">= min(p, 0.99)")
wrong("extreme-p", "p has a floor", old=">= p", new=">= max(p, 0.01)")
wrong("extreme-p", "p rounded", old=">= p", new=">= round(p, 2)")
wrong("extreme-p", "0 taken for missing", old=">= p", new=">= (p or 0.5)")
wrong("extreme-p", "an epsilon", old="(1 - p)", new="(1 - p + 1e-8)")
wrong("extreme-p", "the scale capped", old="(1 - p)", new="max(1 - p, 0.01)")
wrong("extreme-p", "p near 1 at evaluation", old="not training", new="not training and p < 0.99")
wrong("extreme-p", "skips small p", old="not training", new="not training or p < 1e-3")
wrong(
    "extreme-p",
    "always a survivor",
    old="rng.random(shape) >= p",
    new="(u := rng.random(shape)) >= min(p, u.max())",
)

wrong("no-scaling", "no scale", old=" / (1 - p)", new="")
wrong("dropped-not-zero", "brackets lost", old="(1 - p)", new="1 - p")
wrong("imprecise", "a large epsilon", old="(1 - p)", new="(1 - p + 1e-5)")
wrong("not-zero-or-one", "the draws themselves", old=" >= p", new="", also=["nothing-dropped"])
wrong("divided-by-p", "by p", old="(1 - p)", new="p")
wrong("multiplied-by-keep", "times 1 - p", old="/ (1 - p)", new="* (1 - p)")
wrong("wrong-scale", "times 1 + p", old="/ (1 - p)", new="* (1 + p)")
wrong(
    "scaled-by-count",
    "by the mask's mean",
    old="dropout_mask(a.shape, p, rng=rng) / (1 - p)",
    new="(m := dropout_mask(a.shape, p, rng=rng)) / m.mean()",
)
wrong("scales-at-evaluation", "down", old="return a\n", new="return a * (1 - p)\n")
wrong("scales-at-evaluation", "up", old="return a\n", new="return a / (1 - p)\n")
wrong("drops-at-evaluation", "flag ignored", old="not training", new="False")
wrong("flag-inverted", "not lost", old="not training", new="training")

wrong("shared-mask", "by rows", old="rng.random(shape)", new="np.broadcast_to(rng.random(shape[-1]), shape)")
wrong("shared-mask", "by columns", old="(a.shape, p", new="((*a.shape[:-1], 1), p")
wrong("shared-mask", "by leading axes", old="(a.shape, p", new="(a.shape[-2:], p")
wrong(
    "shared-mask", "by pixels", old="(a.shape, p", new="((*a.shape[:2], 1, 1) if a.ndim == 4 else a.shape, p"
)
wrong("shared-mask", "one coin", old="rng.random(shape)", new="np.full(shape, rng.random())")
wrong("shared-mask", "symmetric if square", old="rng.random(shape)", new="mirrored(rng.random(shape))")
wrong("shared-mask", "a tiled block", old="rng.random(shape)", new="np.resize(rng.random(997), shape)")
wrong(
    "shared-mask", "a large tiled block", old="rng.random(shape)", new="np.resize(rng.random(10000), shape)"
)
wrong(
    "exact-count",
    "in all",
    old="rng.random(shape)",
    new="rng.permutation(n := math.prod(shape)).reshape(shape) / n",
)
wrong("exact-count", "in each column", old="rng.random(shape)", new="rng.random(shape).argsort(0) / shape[0]")
wrong("exact-count", "in each row", old="rng.random(shape)", new="rng.random(shape).argsort(-1) / shape[-1]")
wrong("fixed-seed", "its own seed", old="rng.random", new="np.random.default_rng(0).random")
wrong("global-random", "np.random", old="rng.random", new="np.random.random")
wrong(
    "global-random",
    "an unseeded generator",
    old="a.shape, p, rng=rng",
    new="a.shape, p, rng=np.random.default_rng()",
)
wrong(
    "global-random",
    "Python's random",
    old="rng.random",
    new="np.random.default_rng(random.getrandbits(60)).random",
)
wrong("rng-not-advanced", "draws from a copy", old="rng.random", new="copy.deepcopy(rng).random")

wrong("depends-on-sign", "also a ReLU", old="a * ", new="np.maximum(a, 0) * ")
wrong("fails-at-extreme-values", "clips", old="a * ", new="np.clip(a, -1e6, 1e6) * ")
wrong("depends-on-sign", "abs at evaluation", old="return a\n", new="return abs(a)\n")
wrong("fails-for-other-shapes", "squeezes", old="rng.random(shape)", new="rng.random(shape).squeeze()")
wrong(None, "matrices only", old="rng.random(shape)", new="rng.random((shape[0], shape[1]))")
wrong(
    "fails-on-integers",
    "keeps the dtype",
    old="a * dropout_mask(a.shape, p, rng=rng) / (1 - p)",
    new="(a * dropout_mask(a.shape, p, rng=rng) / (1 - p)).astype(a.dtype)",
)
wrong("default-changed", "the mask's p", old="...], p: float = 0.5", new="...], p: float = 0.4")
wrong("default-changed", "training", old="= True", new="= False")
wrong(
    "argument-changed",
    "masks in place",
    old="a * dropout_mask(a.shape, p, rng=rng)",
    new="np.multiply(a, dropout_mask(a.shape, p, rng=rng), out=a)",
)


@wrong("drop-rate-off", "spares the first unit of each row")
def dropout_mask(shape, p=0.5, *, rng):
    mask = rng.random(shape) >= p
    mask[..., 0] = True
    return mask


@wrong("state-kept", "remembers a mask for each shape and p")
def dropout_mask(shape, p=0.5, *, rng, seen={}):
    return seen.setdefault((shape, p), rng.random(shape) >= p)


@wrong("state-kept", "remembers a mask for each array")
def dropout(a, p=0.5, training=True, *, rng, seen={}):
    _, mask = seen.setdefault(id(a), (a, dropout_mask(a.shape, p, rng=rng)))
    return a * mask / (1 - p) if training else a


@wrong("state-kept", "reuses its result array")
def dropout_mask(shape, p=0.5, *, rng, buffers={}):
    return np.greater_equal(rng.random(shape), p, out=buffers.setdefault(shape, np.empty(shape)))


@wrong("fails-for-other-shapes", "writes into a copy made by ravel")
def dropout(a, p=0.5, training=True, *, rng):
    if not training:
        return a
    out = a / (1 - p)
    out.ravel()[rng.random(a.size) < p] = 0
    return out


@wrong("wrong-signature", "p renamed")
def dropout(a, rate=0.5, training=True, *, rng):
    return a * dropout_mask(a.shape, rate, rng=rng) / (1 - rate) if training else a


equivalent(
    "dropout_mask: rng.random(shape) >= p -> rng.random(shape) > p", "A draw equals p with chance 2**-53."
)
