"""The two functions of dropout_mask as the mask statistics see them, and further mistakes."""

import numpy as np

from gradelab import Mistake, as_array, fail
from graders.support import masks

NOT_BINARY = Mistake("not-zero-or-one", "A mask only says who survives. Scaling is the job of dropout.")
NOT_ZEROED = Mistake("dropped-not-zero", "Something is added after the mask. Check your brackets.")
SIGN = Mistake("depends-on-sign", "Positive values work. Zeros and negative values get the same treatment.")
SHAPES = Mistake(
    "fails-for-other-shapes",
    "A plain matrix works. Try other numbers of axes, length 1, a square, a transpose.",
)


def mask_zeros(student):
    def draw(shape, p, rng):
        what = f"dropout_mask({shape}, {p})"
        mask = as_array(student.dropout_mask(shape, p, rng=rng), shape, what)
        dropped = masks.is_zero(mask)
        if (strays := mask[~(dropped | (np.abs(mask - 1) <= 1e-6))]).size:
            fail(f"{what} holds {strays[0]:.7g}, but should hold only 0 and 1.", NOT_BINARY)
        return dropped

    return draw


def in_training(student):
    return lambda a, p, rng: student.dropout(a, p, True, rng=rng)


def dropout_zeros(student):
    return masks.zeros_of(in_training(student), "dropout(a)")
