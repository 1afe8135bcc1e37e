"""The kinds of unusual input, and the unusual inputs that involve several arguments at once."""

import re
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

import numpy as np

# Each kind with the name that a failure on it gets. They are in the order of blame: one row makes every
# column constant, so an answer that fails on both is said to fail on constant columns.
KINDS = {
    "bounds": "",  # Named after the argument and its value.
    "constants": "fails-on-constant-columns",
    "zeros": "fails-on-zeros",
    "scale": "fails-at-extreme-values",
    "own": "",  # Named after the author's words.
    "ties": "fails-on-equal-values",
    "all zeros": "fails-on-zeros",
    "signs": "fails-on-one-sign",
    "order": "fails-on-sorted-values",
    "empty": "fails-on-empty-input",
    "small": "fails-on-small-sizes",
    "large": "fails-on-large-sizes",
    "integers": "fails-on-integers",
    "layout": "fails-on-memory-layout",
    "short": "fails-on-short-input",
    "again": "fails-on-a-later-call",
    "defaults": "default-changed",
    "names": "wrong-signature",  # Edge cases pass their arguments by name, and ordinary ones by position.
    "changes": "argument-changed",  # No case of its own: every edge case is watched for it.
    "docstring": "fails-the-docstring-example",
}
CLUE = "clue"  # The kind of a simpler input that is tried only to explain a failure.
NAME_PREFIX = "fails-"
MANY_ROWS = 1100  # For the first axis of an array.
LARGE = 70  # For other axes, and for lists, which a right answer may walk by recursion.


class Edge(NamedTuple):
    """How a case differs from an ordinary one."""

    kind: str
    name: str
    when: str  # Completes "It fails when ...". A hidden check reveals it, so it holds no drawn value.
    is_simpler: bool = False  # Part of the computation drops out, so a pass here narrows a fault down.


class ArrayChange(NamedTuple):
    kind: str
    words: str  # With {} for the names of those arrays whose bounds allow their new values.
    values: dict[str, Any]


def edge_of(kind: str, when: str, is_simpler: bool = False) -> Edge:
    slug = "-".join(re.findall(r"-?\d[\d.]*|\w+", when.replace("=", "is").replace("'", "").lower()))
    return Edge(kind, KINDS[kind] or f"{NAME_PREFIX}when-{slug}", when, is_simpler)


def at_bound(name: str, value: Any) -> Edge:
    text = f"{value:g}" if isinstance(value, float) else getattr(value, "__name__", repr(value))
    return edge_of("bounds", f"{name} = {text}", is_simpler=text in ("0", "1"))


def listed(words: list[str], last: str = "and") -> str:
    return f" {last} ".join(filter(None, [", ".join(words[:-1]), words[-1]]))


def size_edges(
    axes: Mapping[str, tuple[str, int, int]], list_lengths: list[str]
) -> Iterator[tuple[Edge, dict[str, int]]]:
    """Unusual sizes. For each axis, `axes` gives an argument that has it, its place and their number."""
    for index, (axis, (holder, place, rank)) in enumerate(axes.items()):
        unit = "element" if rank == 1 else "column" if place else "row"
        yield edge_of("small", f"{holder} has one {unit}", is_simpler=True), {axis: 1}
        size = LARGE if index or axis in list_lengths else MANY_ROWS
        yield edge_of("large", f"{holder} has {size} {unit}s"), {axis: size}
    if len(axes) > 1:
        names = listed(list(axes))
        yield edge_of("small", f"the sizes {names} are all 1"), dict.fromkeys(axes, 1)
        yield edge_of("small", f"the sizes {names} are equal"), dict.fromkeys(axes, 3)
        first, second, *_ = axes
        yield edge_of("small", f"the size {first} is less than {second}"), {first: 2, second: 4}


def array_changes(arrays: Mapping[str, Any]) -> Iterator[ArrayChange]:
    """Changes to all these arrays of real numbers at once."""

    def changed(kind: str, words: str, change: Any, names: list[str]) -> ArrayChange:
        return ArrayChange(kind, words, {name: change(arrays[name]) for name in names})

    every = list(arrays)
    if every:
        yield changed("zeros", "there are zeros in {}", lambda value: _zeroed(value, 0), every)
        yield changed("zeros", "there are zeros in {}", lambda value: _zeroed(value, 0.5), every)
        yield changed("signs", "all values in {} are negative", lambda value: -abs(value), every)
        yield changed("signs", "all values in {} are positive", abs, every)
        yield changed("scale", "the values in {} are huge", lambda value: value * 1e7, every)
        yield changed("scale", "the values in {} are tiny", lambda value: value * 1e-4, every)
    if vectors := [name for name in arrays if arrays[name].ndim == 1]:
        yield changed("order", "the values in {} rise", np.sort, vectors)
        yield changed("order", "the values in {} fall", lambda value: np.sort(value)[::-1].copy(), vectors)
    if tables := [name for name in arrays if arrays[name].ndim > 1]:
        yield changed("layout", "the values in {} are stored by column", np.asfortranarray, tables)


def _zeroed(value: Any, share: float) -> Any:
    """With a 0 this share of the way through."""
    zeroed = value.copy()
    zeroed.flat[int(share * value.size)] = 0
    return zeroed
