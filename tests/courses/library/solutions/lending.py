"""A lending desk."""

from collections.abc import Callable

from helpers import tidy


class Desk:
    """Keeps track of the books on loan."""

    def __init__(self, on_return: Callable[[str], None]) -> None:
        self.on_return = on_return
        self.loans = set()

    def __len__(self) -> int:
        return len(self.loans)

    def lend(self, title: str) -> None:
        if tidy(title) in self.loans:
            raise ValueError(f"{title} is out already")
        self.loans.add(tidy(title))

    def take_back(self, title: str) -> None:
        self.loans.remove(tidy(title))
        self.on_return(tidy(title))
