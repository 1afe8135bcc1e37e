"""Checks of what every contract promises, for a function that has passed on ordinary inputs."""

from contextlib import contextmanager

import numpy as np

from gradelab import Mistake, agree, call, close, common, expect_independent, expect_unchanged, fail
from graders.support.blame import blame

# Try them in this order. A single row makes every column constant, and whole numbers often repeat.
ZERO_LAM = Mistake("fails-at-zero-lam", "lam = 0 is a value like any other, and means no penalty at all.")
REPEATS = Mistake(
    "fails-on-zeros-or-repeats", "Zeros, repeated values and constant columns count like any others."
)
SMALL = Mistake(
    "fails-on-small-arrays", "Try one row, one column, a square array, and more columns than rows."
)
LARGE = Mistake("fails-on-large-arrays", "Every row and every column counts, however many there are.")
SCALE = Mistake(
    "fails-at-extreme-values", "Try tiny and huge values. Look for a clip, a cutoff, an epsilon or float32."
)
INTEGERS = Mistake(
    "fails-on-integers", "Floats work and integers do not. Look for //, or an array with an argument's dtype."
)

SMALL_SHAPES = [(1, 1), (1, 3), (5, 1), (3, 3), (3, 5)]
LARGE_SHAPES = [(1100, 2), (7, 70)]


@contextmanager
def at_edge(mistake):
    """Like `blame`, for unusual inputs, on which an answer is as likely to raise as to be wrong."""
    with blame(mistake):
        try:
            yield
        except (ArithmeticError, AttributeError, LookupError, TypeError, ValueError) as error:
            fail(f"The call raised {error!r}.")


def agree_at_edges(function, reference, edges):
    """`edges` maps a mistake to calls that are unusual in one way, which is then to blame for a failure."""
    for mistake, calls in edges.items():
        with at_edge(mistake):
            agree(function, reference, *calls)


def integer_calls(**arguments):
    """Calls with all the arrays rounded away from 0 and made integers, and with each of them alone."""
    whole = {name: _whole(value) for name, value in arguments.items() if isinstance(value, dict | np.ndarray)}
    alone = [{name: value} for name, value in whole.items()] if len(whole) > 1 else []
    return [call(**arguments | changed) for changed in (whole, *alone)]


def expect_pure(function, reference, first, second):
    """Fail if the function changes its arguments or remembers them. The calls give keywords of one shape."""
    expect_unchanged(function, first)
    expect_independent(function, first, second)
    # The same arrays are refilled one at a time, which fools a cache whatever it is keyed on.
    used = first.copy()
    function(**used.keywords)
    for name, value in second.keywords.items():
        _refill(used.keywords, name, value)
        if not close(function(**used.keywords), used.on(reference)):
            agree(function, reference, used)
            fail(f"{function.__name__} did not notice that {name} had changed.", common.STATE_KEPT)


def _refill(holder, name, value):
    if isinstance(value, dict):
        for key, part in value.items():
            _refill(holder[name], key, part)
    elif isinstance(value, list | np.ndarray):
        holder[name][:] = value
    else:
        holder[name] = value


def _whole(value):
    if isinstance(value, dict):
        return {name: _whole(part) for name, part in value.items()}
    if isinstance(value, np.ndarray):
        return np.where(value > 0, np.ceil(1.0 * value), np.floor(1.0 * value)).astype(np.int64)
    return value
