"""A lending desk

Titles that `tidy` makes equal are the same book. Write it first, in helpers.py.
"""

from collections.abc import Callable

from helpers import tidy  # noqa: F401


class Desk:
    """Keeps track of the books on loan. `len(desk)` counts them. Desks share nothing."""

    def __init__(self, on_return: Callable[[str], None]) -> None:
        """Start with no loans."""
        raise NotImplementedError

    def __len__(self) -> int:
        raise NotImplementedError

    def lend(self, title: str) -> None:
        """Record a loan. Raise ValueError if the book is out already."""
        raise NotImplementedError

    def take_back(self, title: str) -> None:
        """End a loan and call `on_return` with the tidy title. Raise KeyError if the book is not out."""
        raise NotImplementedError
