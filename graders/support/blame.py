"""Naming a mistake by the kind of input that exposes it."""

from contextlib import contextmanager

from gradelab import common, fail


@contextmanager
def blame(mistake):
    """Name `mistake` for a failure inside the block, unless its cause has been found already.

    That is a true diagnosis only if the answer has just passed on inputs that differ in nothing else.
    """
    try:
        yield
    except AssertionError as failure:
        found = getattr(failure, "mistake", None)
        if found and (found.name in common.CAUSES or found.name not in common.ALL):
            raise
        fail(str(failure), mistake)
