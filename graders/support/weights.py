"""Judging sparse weights, for which "close to 0" is not enough."""

import numpy as np

from gradelab import as_array, fail
from graders.support.fitting import NO_ZEROS

SUMMARY_KEYS = ("l1_counts", "l2_counts", "l1_sparsity", "l2_sparsity")


def expect_zeros(w, expected, what):
    """Fail unless `w` is exactly 0 wherever `expected` is."""
    w = as_array(w, np.shape(expected), what)
    for index in np.flatnonzero((w != 0) & np.equal(expected, 0)):
        fail(f"{what} at [{index}] is {w[index]:.3g}, but should be exactly 0.", NO_ZEROS)


def summary_of(result):
    """A result of compare_weights without any further keys, which cost nothing.

    It stays the same dict, since a copy would hide that a later call overwrites it.
    """
    if isinstance(result, dict) and result.keys() >= set(SUMMARY_KEYS):
        for key in result.keys() - SUMMARY_KEYS:
            del result[key]
    return result
