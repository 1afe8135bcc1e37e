"""Failing a check, with or without a diagnosis."""

from collections.abc import Iterable
from typing import NoReturn

from gradelab.common import Mistake


class CheckFailure(AssertionError):
    def __init__(self, message: str, mistake: Mistake | None = None) -> None:
        super().__init__(message)
        self.mistake = mistake


def fail(message: str, mistake: Mistake | None = None) -> NoReturn:
    """Fail the check, saying what was wrong and, if it is known, which mistake was made."""
    raise CheckFailure(message, mistake)


def only(fitting: Iterable[Mistake]) -> Mistake | None:
    """The one mistake that fits. A wrong diagnosis is worse than none, so a tie names nothing."""
    found = {mistake.name: mistake for mistake in fitting}
    return found.popitem()[1] if len(found) == 1 else None
