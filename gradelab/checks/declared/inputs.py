"""The valid inputs of a function, declared once. Ordinary cases and edge cases are drawn from them."""

import copy
import inspect
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import replace
from functools import cache
from typing import Any, NamedTuple, Self

import numpy as np

from gradelab.checks.declared.domains import Domain, Draw, array, sequence
from gradelab.checks.declared.edges import CLUE, KINDS, Edge, array_changes, edge_of, listed, size_edges
from gradelab.checks.literals import tidy
from gradelab.support.errors import GraderFault

# The sizes of each axis in the three ordinary cases, in the order in which the axes are first named.
# Within a case no two are equal. The edges are variations on the middle case.
SIZES = [(3, 5, 11), (2, 3, 4), (4, 4, 6), (5, 2, 3)]
ATTEMPTS = 200
SHORT_CASES = 200

Values = dict[str, Any]


class Drawn(NamedTuple):
    values: Values
    edge: Edge | None = None
    is_hidden_only: bool = False
    is_authors: bool = False
    varies: bool = False  # Whether drawing this edge again may expose something new.


class Inputs:
    """Each keyword is a domain, a constant, or a function of earlier keywords, sizes and `rng`.

    A keyword that the function under test does not take is only there for others to be computed from.
    Every method returns a new `Inputs`.
    """

    def __init__(self, /, **declared: Any) -> None:
        self.declared = declared
        self._domains = {name: each for name, each in declared.items() if isinstance(each, Domain)}
        self._axes: dict[str, tuple[str, int, int]] = {}
        for name, domain in self._domains.items():
            for place, axis in enumerate(domain.axes):
                if not axis.isdigit():
                    self._axes.setdefault(axis, (name, place, len(domain.axes)))
        self._list_lengths = [each.axes[0] for each in self._domains.values() if isinstance(each, sequence)]
        spare = [(size,) * 3 for size in range(12, 12 + len(self._axes))]
        self._sizes: dict[str, tuple[int, ...]] = dict(zip(self._axes, SIZES + spare, strict=False))
        self._conditions: tuple[Callable[..., Any], ...] = ()
        self._added: tuple[Drawn, ...] = ()  # Their values are changes to an ordinary case.
        self._is_slow = False
        self.skipped_kinds: frozenset[str] = frozenset()

    def sized(self, /, **sizes: tuple[int, int, int]) -> Self:
        """Give an axis other sizes in the three ordinary cases."""
        _require_known(sizes, list(self._axes), "an axis")
        for axis, each in sizes.items():
            if np.shape(each) != (3,):
                raise ValueError(f"`sized` takes three sizes for each axis, as in {axis}=(4, 9, 16).")
        return self._with(_sizes=self._sizes | sizes)

    def where(self, condition: Callable[..., Any]) -> Self:
        """Draw only inputs of which `condition` is true. It takes keywords and sizes by name."""
        return self._with(_conditions=(*self._conditions, condition))

    def without(self, *kinds: str) -> Self:
        """Leave out kinds of edge that the stub does not promise."""
        if unknown := set(kinds) - KINDS.keys():
            raise ValueError(f"{unknown.pop()!r} is not a kind of edge. Choose from: {', '.join(KINDS)}.")
        implied = ["all zeros"] if "zeros" in kinds else []
        return self._with(skipped_kinds=self.skipped_kinds.union(kinds, implied))

    def few(self) -> Self:
        """For a slow function: draw one ordinary case and no edge. Cases added by hand are run only once."""
        return self._with(_is_slow=True)

    def also(self, /, **changes: Any) -> Self:
        """Add an ordinary case. A change is a size, a domain, a value or a function of the usual values."""
        return self._adding(Drawn(changes))

    def edge(self, when: str, /, **changes: Any) -> Self:
        """Add an edge case. `when` completes the hint "It fails when ..."."""
        return self._adding(Drawn(changes, edge_of("own", when)))

    def hidden_edge(self, when: str, /, **changes: Any) -> Self:
        """Add an edge case that is too large or too slow to be a practice example."""
        return self._adding(Drawn(changes, edge_of("own", when), is_hidden_only=True))

    def scaled(self, /, **factors: float) -> Self:
        """Add an edge case in which these arguments are multiplied by huge or tiny factors."""
        _require_known(factors, list(self.declared), "a keyword")
        clauses = []
        for words, is_huge in ("huge", True), ("tiny", False):
            if names := [name for name, factor in factors.items() if (abs(factor) > 1) == is_huge]:
                clauses.append(f"{listed(names)} {'is' if len(names) == 1 else 'are'} {words}")
        changes = {name: _Scaling(factor) for name, factor in factors.items()}
        return self._adding(Drawn(changes, edge_of("scale", " while ".join(clauses))))

    def cases(self, rng: np.random.Generator, is_readable: bool) -> Iterator[Drawn]:
        """The ordinary cases, and then the edges."""
        draws = self._ordinary_draws(rng, is_readable)
        found = [self._draw_valid(draw) for draw in draws]
        if None in found:
            raise GraderFault(f"None of {ATTEMPTS} ordinary inputs meets the conditions given to `where`.")
        ordinary = [each for each in found if each is not None]
        draw, (plain, usual) = draws[1], ordinary[1]
        yield from [Drawn(usual)] if self._is_slow else (Drawn(values) for _, values in ordinary)
        for added in self._added:
            if not (self._is_slow and added.is_hidden_only == is_readable):
                values = self._changed(added.values, plain, usual, draw)
                if is_readable and not added.edge:
                    values = {name: tidy(value) for name, value in values.items()}
                yield added._replace(values=values)
        if not self._is_slow:
            yield from self._edges(plain, draw)

    def clues(self, rng: np.random.Generator) -> Iterator[Drawn]:
        """Each simpler input, such as lam = 0 or a single row, three times over: once could be luck."""
        if self._is_slow:
            return
        for draw in self._ordinary_draws(rng, is_readable=True):
            plain = self._draw(draw)
            changes = [(edge, plain | change, draw) for edge, change in self._domain_edges(plain, draw)]
            for edge, sizes in size_edges(self._axes, self._list_lengths):
                if edge.is_simpler:
                    resized = replace(draw, sizes={**draw.sizes, **sizes})
                    changes.append((edge, self._draw(resized), resized))
            for edge, changed, at in changes:
                is_wanted = edge.is_simpler and edge.kind not in self.skipped_kinds
                if is_wanted and self._is_valid(values := self._completed(changed, at), at):
                    yield Drawn(values, edge._replace(kind=CLUE))

    def _ordinary_draws(self, rng: np.random.Generator, is_readable: bool) -> list[Draw]:
        sizes = [{axis: each[turn] for axis, each in self._sizes.items()} for turn in range(3)]
        return [Draw(rng, each, turn, is_readable) for turn, each in enumerate(sizes)]

    def _domain_edges(self, plain: Values, draw: Draw) -> Iterator[tuple[Edge, Values]]:
        for name, domain in self._domains.items():
            yield from ((edge, {name: value}) for edge, value in domain.edges(name, plain[name], draw))

    def _edges(self, plain: Values, draw: Draw) -> Iterator[Drawn]:
        for edge, changes in self._value_edges(plain, draw):
            if edge.kind not in self.skipped_kinds:
                changes = {
                    name: tidy(value) if draw.is_readable else value for name, value in changes.items()
                }
                changed, resized_draw = self._with_lengths_of(changes, plain, draw)
                if self._is_valid(values := self._completed(changed, resized_draw), resized_draw):
                    yield Drawn(values, edge, varies=edge.kind == "ties")
        if "again" not in self.skipped_kinds and (other := self._draw_valid(draw)):
            again = plain | {name: other[0][name] for name, each in self._domains.items() if each.axes}
            if self._is_valid(values := self._completed(again, draw), draw):
                yield Drawn(
                    values, edge_of("again", "it is called again, with other values of the same sizes")
                )
        if "short" not in self.skipped_kinds:
            yield from self._short_lists(draw)
        for edge, unusual in size_edges(self._axes, self._list_lengths):
            is_large = edge.kind == "large"
            if edge.kind in self.skipped_kinds or (is_large and draw.is_readable):
                continue
            if resized := self._draw_valid(replace(draw, sizes={**draw.sizes, **unusual}), attempts=3):
                yield Drawn(resized[1], edge, is_hidden_only=is_large)

    def _with_lengths_of(self, changes: Values, plain: Values, draw: Draw) -> tuple[Values, Draw]:
        """`plain` with `changes`. Where a list has a new length, all that shares its axis follows."""
        lists = {name: each for name, each in self._domains.items() if isinstance(each, sequence)}
        lengths = {lists[name].axes[0]: len(changes[name]) for name in changes if name in lists}
        moved = {axis for axis, length in lengths.items() if length != draw.sizes[axis]}
        draw = replace(draw, sizes={**draw.sizes, **lengths})
        followers = {
            name: each.draw(draw)
            for name, each in self._domains.items()
            if name not in changes and moved.intersection(each.axes)
        }
        return plain | followers | changes, draw

    def _short_lists(self, draw: Draw) -> Iterator[Drawn]:
        """Many tiny cases. Code that walks a list goes wrong where several edges meet, as these do."""
        lengths = self._list_lengths
        edge = edge_of("short", "a list is short and its values are close together")
        for _ in range(SHORT_CASES // (4 if draw.is_readable else 1) if lengths else 0):
            shortest = int("empty" in self.skipped_kinds)
            sizes = {axis: int(draw.rng.integers(shortest, 10, 2).min()) for axis in lengths}
            if short := self._draw_valid(replace(draw, sizes={**draw.sizes, **sizes}, is_crowded=True), 1):
                yield Drawn(short[1], edge)

    def _value_edges(self, plain: Values, draw: Draw) -> Iterator[tuple[Edge, Values]]:
        arrays = {name: each for name, each in self._domains.items() if isinstance(each, array)}
        reals = {name: plain[name] for name in arrays if not arrays[name].of}
        for kind, words, changes in array_changes(reals):
            if allowed := {name: value for name, value in changes.items() if arrays[name].allows(value)}:
                names = listed(list(allowed), "or" if kind == "zeros" else "and")
                yield edge_of(kind, words.format(names)), allowed
        yield from self._domain_edges(plain, draw)
        first = next(iter(self._axes), None)
        rows = [name for name in arrays if arrays[name].axes[0] == first]
        if any(plain[name].ndim > 1 for name in rows):
            repeated = {name: np.concatenate([plain[name][:1], plain[name][:-1]]) for name in rows}
            yield edge_of("ties", f"a row of {listed(rows)} is repeated"), repeated
        whole = {name: domain.whole(plain[name]) for name, domain in self._domains.items()}
        whole = {name: value for name, value in whole.items() if value is not plain[name]}
        for name in (name for name in whole if name in arrays):
            yield edge_of("integers", f"{name} holds integers"), {name: whole[name]}
        if whole:
            yield edge_of("integers", f"there are integers in {listed(list(whole))}"), whole

    def _draw(self, draw: Draw) -> Values:
        return {name: domain.draw(draw) for name, domain in self._domains.items()}

    def _draw_valid(self, draw: Draw, attempts: int = ATTEMPTS) -> tuple[Values, Values] | None:
        """The values as the domains drew them, and as the function gets them."""
        for attempt in range(attempts):
            plain = self._draw(replace(draw, turn=draw.turn + attempt))
            if self._is_valid(values := self._completed(plain, draw), draw):
                return plain, values
        return None

    def _is_valid(self, values: Values, draw: Draw) -> bool:
        return all(_call_by_name(condition, values, draw) for condition in self._conditions)

    def _completed(self, plain: Values, draw: Draw, given: Mapping[str, Any] = {}) -> Values:
        values = dict(given)
        for name, declared in self.declared.items():
            if name in given:
                continue
            if isinstance(declared, Domain):
                values[name] = declared.converted(plain[name])
            elif callable(declared):
                computed = _call_by_name(declared, values, draw)
                values[name] = tidy(computed) if draw.is_readable else computed
            else:
                values[name] = declared
        return values

    def _changed(self, changes: Values, plain: Values, usual: Values, draw: Draw) -> Values:
        if sizes := {name: size for name, size in changes.items() if name in self._axes}:
            draw = replace(draw, sizes={**draw.sizes, **sizes})
            usual = self._completed(plain := self._draw(draw), draw)
        given = {}
        for name, change in changes.items():
            if isinstance(change, _Scaling):
                given[name] = (tidy if draw.is_readable else copy.copy)(usual[name] * change.factor)
            elif isinstance(change, Domain):
                given[name] = change.converted(change.draw(draw))
            elif name not in sizes:
                given[name] = _call_by_name(change, usual, draw) if callable(change) else change
        return self._completed(plain, draw, given)

    def _adding(self, added: Drawn) -> Self:
        _require_known(added.values, [*self.declared, *self._axes], "a keyword or an axis")
        is_drawn = any(callable(each) or isinstance(each, Domain) for each in added.values.values())
        added = added._replace(is_authors=True, varies=is_drawn and not added.is_hidden_only)
        return self._with(_added=(*self._added, added))

    def _with(self, **attributes: Any) -> Self:
        changed = copy.copy(self)
        vars(changed).update(attributes)
        return changed


class _Scaling(NamedTuple):
    factor: float


def _require_known(given: Iterable[str], known: list[str], what: str) -> None:
    """A misspelt name would change nothing, and leave the case that it was meant for untested."""
    if unknown := [name for name in given if name not in known]:
        raise ValueError(f"{unknown[0]} is not {what} of these `Inputs`. They have: {', '.join(known)}.")


def _call_by_name(function: Callable[..., Any], values: Values, draw: Draw) -> Any:
    known = {"rng": draw.rng, **draw.sizes, **values}
    if unknown := [name for name in _required(function) if name not in known]:
        raise GraderFault(f"A function in `Inputs` takes {unknown[0]}, which is not declared before it.")
    return function(**{name: known[name] for name in _required(function)})


@cache
def _required(function: Callable[..., Any]) -> list[str]:
    parameters = inspect.signature(function).parameters.values()
    return [each.name for each in parameters if each.default is each.empty]
