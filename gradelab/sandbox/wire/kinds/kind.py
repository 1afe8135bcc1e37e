"""What the codec needs to know of one kind of value."""

from collections.abc import Callable
from dataclasses import dataclass
from operator import is_
from typing import Any

Snapshot = tuple[Any, ...]


class Unsendable(Exception):
    """A value that cannot cross between the processes. The message completes "a value that ..."."""


class PastLimit(Unsendable):
    """A value that is past a stated limit. Any other that cannot cross is a fault of the grader."""


@dataclass(frozen=True, slots=True)
class Kind:
    """`snapshot` takes a value apart into other values, and `create` puts it together on the other side.

    A snapshot that comes from a child is untrusted: `create` and `restore` must raise if it is malformed.
    """

    name: str
    snapshot: Callable[[Any], Snapshot]
    create: Callable[..., Any]  # Takes the snapshot's items as arguments.
    # Changes a value in place to match a snapshot. With it, both sides' copies are kept in step.
    restore: Callable[[Any, Snapshot], None] | None = None
    # Whether a value still matches a snapshot, if that can be told faster than by taking another.
    matches: Callable[[Any, Snapshot], bool] | None = None
    grader_only: bool = False  # Only the grader may send a new one, since creating it takes trust.

    def is_unchanged(self, value: Any, snapshot: Snapshot) -> bool:
        return self.matches(value, snapshot) if self.matches else same(self.snapshot(value), snapshot)


def same(old: Snapshot, new: Snapshot) -> bool:
    """Like ==, but it never runs the __eq__ of an item."""
    return len(old) == len(new) and (all(map(is_, old, new)) or all(map(_same_item, old, new)))


def _same_item(old: Any, new: Any) -> bool:
    if old is new or type(old) is not type(new):
        return old is new
    return same(old, new) if type(old) is tuple else type(old) in (bytes, str, int) and old == new
