"""Checks of what every contract promises, for a function that has passed on ordinary inputs."""

import numpy as np

from gradelab import Mistake, agree, close, common, expect_independent, expect_unchanged, fail
from graders.support.blame import blame

SCALE = Mistake(
    "fails-at-extreme-values", "Tiny and huge values are treated like others. Look for a clip or an epsilon."
)
SMALL = Mistake(
    "fails-on-small-arrays", "Try one row, one column, and no more rows than columns. Look for a squeeze."
)
LARGE = Mistake("fails-on-large-arrays", "Every row and every column counts, however many there are.")
ZERO_LAM = Mistake("fails-at-zero-lam", "lam = 0 is a value like any other, and means no penalty at all.")
REPEATS = Mistake("fails-on-zeros-or-repeats", "Zeros and repeated values count like any others.")


def agree_at_edges(function, reference, edges):
    """`edges` maps a mistake to calls that are unusual in one way, which is then to blame for a failure."""
    for mistake, calls in edges.items():
        try:
            with blame(mistake):
                agree(function, reference, *calls)
        except (ArithmeticError, LookupError, TypeError, ValueError) as error:
            fail(f"{function.__name__} raised {error!r}.", mistake)


def expect_pure(function, reference, first, second):
    """Fail if the function changes its arguments or remembers them. The calls give keywords of one shape."""
    expect_unchanged(function, first)
    expect_independent(function, first, second)
    # The same arrays are refilled one at a time, which fools a cache whatever it is keyed on.
    used = first.copy()
    function(**used.keywords)
    for name, value in second.keywords.items():
        if isinstance(value, np.ndarray):
            used.keywords[name][...] = value
        else:
            used.keywords[name] = value
        if not close(function(**used.keywords), used.on(reference)):
            agree(function, reference, used)
            fail(f"{function.__name__} did not notice that {name} had changed.", common.STATE_KEPT)
