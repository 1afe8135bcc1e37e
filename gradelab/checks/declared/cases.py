"""A case is one call with its expected result. A suite is all the cases of one function."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property, partial
from typing import Any, NamedTuple

import numpy as np
from msgspec import Struct

from gradelab import common
from gradelab.checks.calls import Function, call
from gradelab.checks.compare import TOLERANCE, close, mismatch, require_keys
from gradelab.checks.declared.edges import CLUE, Edge
from gradelab.checks.failure import CheckFailure
from gradelab.checks.literals import entries
from gradelab.checks.stages import as_tuple, first_false, is_numeric, located, wrong_type
from gradelab.common import Mistake
from gradelab.sandbox.standin import proxies
from gradelab.sandbox.wire.copying import copied
from gradelab.support.errors import GraderFault

HELPER_CALLS = 400  # For one check.
WHOLE = "result"  # What messages call a result that has no parts.


class Comparison(Struct, frozen=True, omit_defaults=True):
    """How a function's results are compared with the expected ones."""

    returns: tuple[str, ...] = ()  # The names of the parts of a tuple.
    tolerance: float = TOLERANCE
    exact_zeros: bool = False
    exact_type: bool = False
    extra_keys: bool = False
    may_change_arguments: bool = False
    # Whether every result is a dict with the same keys. Keys that vary may reveal hidden inputs.
    has_fixed_keys: bool = False

    def parts(self, actual: Any, expected: Any) -> dict[str, tuple[Any, Any]]:
        """Each part's name with its two values. Raises CheckFailure if `actual` has other parts."""
        if self.returns:
            found = as_tuple(actual, len(self.returns), WHOLE)
            return dict(zip(self.returns, zip(found, expected, strict=True), strict=True))
        if not self.has_fixed_keys:
            return {WHOLE: (self._kept(actual, expected), expected)}
        require_keys(self._kept(actual, expected), expected, WHOLE)
        return {f"{WHOLE}[{key!r}]": (actual[key], due) for key, due in expected.items()}

    def differences(self, actual: Any, expected: Any) -> dict[str, CheckFailure]:
        """What is wrong with each part that is wrong."""
        if self.agrees(actual, expected):
            return {}
        try:
            parts = self.parts(actual, expected)
        except CheckFailure as failure:
            return {WHOLE: failure}
        found = {name: self._difference(*values, name) for name, values in parts.items()}
        return {name: failure for name, failure in found.items() if failure}

    def agrees(self, actual: Any, expected: Any) -> bool:
        if not close(self._kept(actual, expected), expected, self.tolerance):
            return False
        parts = self.parts(actual, expected).items() if self.exact_zeros or self.exact_type else ()
        return not any(self._inexactness(found, due, name) for name, (found, due) in parts)

    def _kept(self, actual: Any, expected: Any) -> Any:
        if self.extra_keys and isinstance(actual, Mapping) and isinstance(expected, Mapping):
            return {key: value for key, value in actual.items() if key in expected}
        return actual

    def _difference(self, found: Any, due: Any, name: str) -> CheckFailure | None:
        return mismatch(found, due, name, self.tolerance) or self._inexactness(found, due, name)

    def _inexactness(self, found: Any, due: Any, name: str) -> CheckFailure | None:
        """What is wrong with a part whose values are within the tolerance."""
        if self.exact_type and not isinstance(found, type(due)):
            return wrong_type(found, f"of type {type(due).__name__}", name)
        if not (self.exact_zeros and isinstance(due, np.ndarray)):
            return None
        if (exact := (due != 0) | np.equal(found, 0)).all():
            return None
        index = first_false(exact)
        message = f"{located(name, index)} is {np.asarray(found)[index]:.3g}, but should be exactly 0."
        return CheckFailure(message, common.INEXACT_ZEROS)


class Attempt(NamedTuple):
    """What came of making one call."""

    result: Any = None
    error: BaseException | None = None
    changed: Sequence[str] = ()  # The arguments that the call changed in place.


@dataclass(eq=False)
class Case:
    arguments: dict[str, Any]
    positional: int  # How many of them are passed by position. The rest go by name.
    edge: Edge | None
    is_hidden_only: bool = False
    expected: Any = None
    is_watched: bool = True  # Whether to look for changes to its arguments.

    @cached_property
    def call(self) -> call:
        return call_of(self.arguments, self.positional)

    @cached_property
    def frozen(self) -> bytes | None:
        return self.call.frozen()

    @property
    def size(self) -> int:
        return entries(self.arguments)

    def attempt(self, function: Function) -> Attempt:
        used = self.call.copy()
        try:
            result = function(*used.args, **used.keywords)
        except (CheckFailure, GraderFault, NotImplementedError):
            raise
        except Exception as error:
            return Attempt(error=error)
        after = dict(zip(self.arguments, [*used.args, *used.keywords.values()], strict=True))
        watched = (name for name in after if self.is_watched and type(after[name]) is not np.random.Generator)
        changed = [name for name in watched if not close(after[name], self.arguments[name], 0)]
        return Attempt(copied(result), None, changed)  # A later call may overwrite the result.


class Recognizer(NamedTuple):
    """A known mistake, and the result that it gives on a case. That is None where it gives none."""

    mistake: Mistake
    result_on: Callable[[Case], Any]


@dataclass
class Suite:
    function: str
    comparison: Comparison
    cases: list[Case]
    recognizers: Callable[[], list[Recognizer]] = list  # Not needed until an answer fails.
    pairs: Mapping[str, tuple[Mistake, Mistake]] = field(default_factory=dict)  # See `recognition.digests`.
    ordinary: list[Case] = field(init=False)
    edges: list[Case] = field(init=False)
    clues: list[Case] = field(init=False)  # They earn nothing, and are run only to explain a failure.

    def __post_init__(self) -> None:
        self.ordinary = [case for case in self.cases if not case.edge]
        self.edges = [case for case in self.cases if case.edge and case.edge.kind != CLUE]
        self.clues = [case for case in self.cases if case.edge and case.edge.kind == CLUE]

    @cached_property
    def is_discrete(self) -> bool:
        """Whether a wrong answer could well hit on the right result, as it can on an index or a label."""
        return all(_is_guessable(case.expected, case.arguments) for case in self.ordinary)

    @cached_property
    def twins(self) -> tuple[Case, Case] | None:
        """Two cases whose arrays and lists have the same sizes and other contents."""
        again = [case for case in self.edges if case.edge and case.edge.kind == "again"]
        return (self.ordinary[1], again[0]) if again and len(self.ordinary) > 1 else None

    def sample_of_edges(self, seed: int) -> list[Case]:
        """One of each kind, chosen by the secret seed, and all that practice lacks."""
        by_kind: dict[str, list[Case]] = {}
        for case in self.edges:
            kind = case.edge.kind if case.edge and not case.is_hidden_only else ""
            by_kind.setdefault(kind, []).append(case)
        hidden_only = by_kind.pop("", [])
        return [cases[seed % len(cases)] for cases in by_kind.values()] + hidden_only

    def passes(self, case: Case, attempt: Attempt) -> bool:
        return not attempt.error and self.comparison.agrees(attempt.result, case.expected)


@dataclass
class WithRightHelpers:
    """The student's function, with calls to some of its helpers answered by the solution."""

    function: Function
    helpers_called: Counter[str]

    @property
    def __name__(self) -> str:
        return self.function.__name__

    def __call__(self, /, *args: Any, **keywords: Any) -> Any:
        return self.function(*args, **keywords)

    def can_afford(self, case: Case) -> bool:
        """Each call to a helper is a message, so long runs are not all repeated."""
        calls = self.helpers_called.total()
        return not case.edge or (calls < HELPER_CALLS and not (calls and case.is_hidden_only))


def attempts_of(function: Function, cases: Sequence[Case]) -> dict[Case, Attempt]:
    """Make the calls, each on its own copy of the arguments, in one message if that can be done."""
    if isinstance(function, WithRightHelpers):
        return {case: case.attempt(function) for case in cases if function.can_afford(case)}
    frozen = [case.frozen for case in cases if case.frozen]
    if not (isinstance(function, proxies.Function) and len(frozen) == len(cases)):
        return {case: case.attempt(function) for case in cases}
    attempts = {}
    for case, (result, error, changed) in zip(
        cases, function.on_each_frozen(frozen, watch=True), strict=True
    ):
        if isinstance(error, NotImplementedError):
            raise error
        names = [name for at, name in enumerate(case.arguments) if at in changed or name in changed]
        attempts[case] = Attempt(result, error, names)
    return attempts


def attempt_each(function: Function, calls: Sequence[dict[str, Any]], positional: int = 0) -> list[Attempt]:
    """For checks written by hand. Each dict holds arguments, of which `positional` go by position."""
    return list(attempts_of(function, [Case(arguments, positional, None) for arguments in calls]).values())


def call_of(arguments: Mapping[str, Any], positional: int) -> call:
    named = list(arguments.items())
    return call(*(value for _, value in named[:positional]), **dict(named[positional:]))


def seen_through(through: Function | None, function: Function) -> Function:
    return partial(through, function) if through else function


def _is_guessable(result: Any, arguments: Mapping[str, Any]) -> bool:
    if isinstance(result, Mapping):
        result = list(result.values())
    if isinstance(result, list | tuple):
        return all(_is_guessable(part, arguments) for part in result)
    if not is_numeric(result):
        return True
    given = [value for value in arguments.values() if isinstance(value, np.ndarray | list | tuple)]
    is_given = np.ndim(result) == 0 and any(result in np.ravel(each) for each in given if _is_flat(each))
    return is_given or bool(np.all(np.round(result) == result))


def _is_flat(values: Any) -> bool:
    return isinstance(values, np.ndarray) or all(isinstance(value, int | float) for value in values)
