"""Runs a function on the cases of a suite, and fails the check if any goes wrong."""

from collections.abc import Mapping, Sequence
from functools import partial
from typing import Any

import numpy as np

from gradelab import common
from gradelab.checks.calls import Function, call
from gradelab.checks.compare import TOLERANCE
from gradelab.checks.declared.cases import Case, Comparison, Recognizer, Suite, attempts_of, call_of
from gradelab.checks.declared.contract import mistaken_results
from gradelab.checks.declared.diagnosis import Diagnosis, call_text
from gradelab.checks.failure import CheckFailure, fail
from gradelab.common import Mistake
from gradelab.sandbox.wire.copying import copied


def agree(
    function: Function,
    reference: Function,
    *calls: call,
    tolerance: float = TOLERANCE,
    mistakes: Mapping[Mistake, Function | Sequence[Function]] | None = None,
) -> None:
    """Fail unless `function` and `reference` agree on every call. `mistakes` gives functions that err."""
    cases = [
        Case(it.named(), len(it.args), None, expected=it.on(reference), is_watched=False) for it in calls
    ]
    recognizers = [
        Recognizer(mistake, mistaken_results(wrong))
        for mistake, given in (mistakes or {}).items()
        for wrong in ([given] if callable(given) else given)
    ]
    comparison = Comparison(tolerance=tolerance, may_change_arguments=True)
    name = getattr(function, "__name__", "function")
    verify_ordinary(Suite(name, comparison, cases, lambda: recognizers), function)


def verify_ordinary(suite: Suite, function: Function, earlier: CheckFailure | None = None) -> None:
    """`earlier` is a failure on other such inputs, whose diagnosis is used again."""
    attempts = attempts_of(function, suite.ordinary)
    if not all(suite.passes(case, attempt) for case, attempt in attempts.items()):
        raise Diagnosis(suite, function, attempts).failure(earlier)


def verify_edges(
    suite: Suite, function: Function, earlier: CheckFailure | None, sample_seed: int | None
) -> None:
    """With a `sample_seed`, only some of the edges are tried."""
    cases = suite.edges if sample_seed is None else suite.sample_of_edges(sample_seed)
    memory = _MemoryTest(suite, function, *suite.twins) if suite.twins and sample_seed is None else None
    attempts = attempts_of(function, cases)
    if not all(suite.passes(case, attempt) for case, attempt in attempts.items()):
        raise Diagnosis(suite, function, attempts_of(function, suite.ordinary) | attempts).failure(earlier)
    changing = [case for case, attempt in attempts.items() if attempt.changed]
    if changing and not suite.comparison.may_change_arguments:
        case = min(changing, key=lambda case: case.size)
        message = f"This call changed its argument {attempts[case].changed[0]}:\n    "
        fail(
            message + call_text(suite, case, function),
            common.ARGUMENT_CHANGED,
            repeat=partial(case.call.on, function),
        )
    if memory:
        memory.finish()


class _MemoryTest:
    """Keeps one call's arguments and result while others are made, to expose caches and reused arrays."""

    def __init__(self, suite: Suite, function: Function, first: Case, second: Case) -> None:
        self._suite, self._function, self._first, self._second = suite, function, first, second
        self._arguments = copied(first.arguments)
        self._result = self._call()

    def finish(self) -> None:
        agrees = self._suite.comparison.agrees
        if not agrees(self._result, self._first.expected):
            self._fail("Later calls overwrote the result of this one")
        _refilled(self._arguments, copied(self._second.arguments))
        if not agrees(self._call(), self._second.expected):
            self._fail("After this call, the same objects with new contents give a wrong result")

    def _call(self) -> Any:
        arguments = call_of(self._arguments, self._first.positional)
        return self._function(*arguments.args, **arguments.keywords)

    def _fail(self, problem: str) -> None:
        fail(f"{problem}:\n    {call_text(self._suite, self._first, self._function)}", common.STATE_KEPT)


def _refilled(old: Any, new: Any) -> Any:
    """`new`, in the objects of `old` wherever it fits into them."""
    if type(old) is not type(new):
        return new
    if isinstance(old, np.ndarray) and (old.shape, old.dtype) == (new.shape, new.dtype):
        old[...] = new
    elif isinstance(old, dict) and old.keys() == new.keys():
        old.update({key: _refilled(old[key], new[key]) for key in old})
    elif isinstance(old, list) and len(old) == len(new):
        old[:] = map(_refilled, old, new)
    else:
        return new
    return old
