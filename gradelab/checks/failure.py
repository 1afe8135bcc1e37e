"""Failing a check, with or without a diagnosis."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from typing import NoReturn

from gradelab import common
from gradelab.common import Mistake
from gradelab.sandbox.wire.exceptions import raised_by_child


class CheckFailure(AssertionError):
    """`share` is the fraction of the result's parts that were right all the same."""

    def __init__(self, message: str, mistake: Mistake | None = None, share: float = 0) -> None:
        super().__init__(message)
        self.mistake, self.share = mistake, share


def share_of(error: BaseException | None) -> float:
    """An exception that the answer raised earns nothing, whatever it claims to be."""
    return error.share if type(error) is CheckFailure and not raised_by_child(error) else 0


def fail(
    message: str, mistake: Mistake | None = None, *, repeat: Callable[[], object] | None = None
) -> NoReturn:
    """Fail the check, with the mistake if it is known. `repeat` makes the failing call again, for a trace."""
    failure = CheckFailure(message, mistake)
    vars(failure)["repeat"] = repeat
    raise failure


@contextmanager
def blame(mistake: Mistake) -> Iterator[None]:
    """Name `mistake` for a failure or an exception inside the block, unless its cause is known already.

    That is true only if the answer has just passed on inputs that differ in nothing else.
    """
    try:
        yield
    except Exception as error:
        found = getattr(error, "mistake", None)
        if not (found and (found.name in common.CAUSES or found.name not in common.ALL)):
            vars(error)["mistake"] = mistake
        if type(error) is AssertionError:
            raise CheckFailure(str(error), mistake) from None
        raise


def only(fitting: Iterable[Mistake]) -> Mistake | None:
    """The one mistake that fits. A wrong diagnosis is worse than none, so a tie names nothing."""
    found = {mistake.name: mistake for mistake in fitting}
    return found.popitem()[1] if len(found) == 1 else None
