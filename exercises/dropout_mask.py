"""Dropout: silence units at random, so that none can be relied on

A network overfits when its units learn to patch each other's errors on the
training set. Dropout breaks such partnerships: in every training step, each unit
is set to 0 with probability p. The survivors are scaled up so that the layer's
mean stays the same, and evaluation can then use all units as they are. This is
called inverted dropout. Usual p: 0.5 for dense layers, 0.1 to 0.3 for convolutions.

In both functions 0 <= p < 1, and rng is a numpy.random.Generator. All randomness
comes from rng, drawn in any way you like: generators in equal states give equal
results, and each call draws afresh. rng may be advanced even at evaluation. No
function changes an array that it was given or has returned, or remembers earlier
calls. Keep the default values. Results must be right to 1e-6, relative or absolute.

Grade it with: python grade.py dropout_mask
See it with:   python grade.py plot dropout_mask
"""

import numpy as np


def dropout_mask(shape: tuple[int, ...], p: float = 0.5, *, rng: np.random.Generator) -> np.ndarray:
    """Return an array of this shape whose entries are 0 with probability p, and otherwise 1.

    `shape` is a tuple of one or more positive lengths. Every entry is decided on its
    own, like a coin toss, so the number of zeros varies from call to call. The array
    may hold bools, integers or floats.

    >>> mask = dropout_mask((200, 500), 0.2, rng=np.random.default_rng(0))
    >>> mask.shape, round(float(mask.mean()), 1)
    ((200, 500), 0.8)
    """
    raise NotImplementedError


def dropout(a: np.ndarray, p: float = 0.5, training: bool = True, *, rng: np.random.Generator) -> np.ndarray:
    """Return the activations `a` after inverted dropout, in an array of the same shape.

    In training, each entry is independently 0 with probability p, and otherwise
    a / (1 - p). With training=False, return the values of `a` (`a` itself will do).

    `a` has one or more axes, and values of any sign and size. It may hold integers,
    and the results are not truncated. You may call `dropout_mask`, but need not.

    >>> rng = np.random.default_rng(0)
    >>> np.unique(dropout(np.full(100, 3), 0.6, rng=rng)).tolist()
    [0.0, 7.5]
    >>> dropout(np.array([3.0, -1.0]), 0.6, training=False, rng=rng).tolist()
    [3.0, -1.0]
    """
    raise NotImplementedError
