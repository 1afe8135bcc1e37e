"""Testing the clauses of a contract one at a time, once ordinary inputs have passed."""

from contextlib import contextmanager

import numpy as np

from gradelab import agree, call, common, expect_unchanged, fail
from graders.support.blame import blame


@contextmanager
def clause(mistake):
    """Like `blame`, for inputs at an edge, where an answer is as likely to raise as to be wrong."""
    with blame(mistake):
        try:
            yield
        except (ArithmeticError, LookupError, TypeError, ValueError) as error:
            fail(f"The call raised {error!r}.")


def expect_conventions(function, reference, **arguments):
    """Fail unless `function` takes these keywords, leaves their values alone, and copes with integers."""
    expect_unchanged(function, call(**arguments))
    agree(function, reference, call(**_whole(arguments, float)))
    with blame(common.TRUNCATED):
        agree(function, reference, call(**_whole(arguments, np.int64)))


def _whole(value, dtype):
    """`value` with each of its arrays rounded away from 0."""
    if isinstance(value, dict):
        return {name: _whole(part, dtype) for name, part in value.items()}
    return (np.sign(value) * np.ceil(abs(value))).astype(dtype) if isinstance(value, np.ndarray) else value
