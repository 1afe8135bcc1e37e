"""Runs a rule of dropout.py on either function of dropout_mask.

Going through `exercise.check` means that a wrong mask is not charged again in a `dropout` that calls it.
"""

import numpy as np

from gradelab import Mistake, as_array, fail
from graders.support.dropout import is_zero

NOT_BINARY = Mistake("not-zero-or-one", "The mask holds values other than 0 and 1.")


def check_dropout(exercise, rule, rng):
    exercise.check("dropout", lambda dropout: rule(dropout, rng))


def check_mask(exercise, rule, rng):
    exercise.check("dropout_mask", lambda dropout_mask: rule(dropout_from(dropout_mask), rng))


def dropout_from(dropout_mask):
    """A dropout function that is right if the student's mask is."""

    def dropout(a, p, training, *, rng):
        if not training:
            return a
        mask = as_array(dropout_mask(a.shape, p, rng=rng), a.shape, f"The mask for the shape {a.shape}")
        if (strays := mask[~is_zero(mask - (mask > 0.5))]).size:
            fail(f"With p={p:g}, the mask holds {strays[0]:.7g}.", NOT_BINARY)
        return np.where(mask > 0.5, a / (1 - p), 0)

    return dropout
