"""Comparing a result with the expected one, and working out what went wrong."""

import math
import reprlib
from collections.abc import Iterator, Mapping, Sequence, Set
from contextlib import suppress
from itertools import islice, permutations, repeat
from typing import Any

import numpy as np

from gradelab import common
from gradelab.checks import libraries
from gradelab.checks.failure import CheckFailure, only
from gradelab.checks.patterns import recognize, within
from gradelab.checks.stages import (
    as_tuple,
    first_false,
    is_numeric,
    located,
    require_finite,
    shaped,
    wrong_type,
)
from gradelab.common import Mistake

TOLERANCE = 1e-6
FLOATS = (float, np.float64)


def expect(
    actual: Any,
    expected: Any,
    what: str,
    *,
    tolerance: float = TOLERANCE,
    mistakes: Mapping[Mistake, Any] | None = None,
) -> None:
    """Fail unless `actual` agrees with `expected`. `mistakes` gives the value that each mistake leads to."""
    if _quick_verdict(actual, expected, tolerance):
        return
    if failure := mismatch(actual, expected, what, tolerance):
        known = only(each for each, wrong in (mistakes or {}).items() if _gives(actual, wrong, tolerance))
        if known or is_reordered(actual, expected, tolerance):
            raise CheckFailure(str(failure), known or common.SWAPPED_RESULTS)
        mistake, remark = pattern_of(failure, [(actual, expected)], tolerance)
        raise CheckFailure(f"{failure}{remark}", mistake)


def close(actual: Any, expected: Any, tolerance: float = TOLERANCE) -> bool:
    """Whether `actual` agrees with `expected` in type, shape and value."""
    verdict = _quick_verdict(actual, expected, tolerance)
    return not mismatch(actual, expected, "", tolerance) if verdict is None else verdict


def _quick_verdict(actual: Any, expected: Any, tolerance: float) -> bool | None:
    """`close` for the commonest kinds of result, without wording a message. None for any other."""
    kind = type(expected)
    if kind in FLOATS and type(actual) in FLOATS and math.isfinite(expected):
        return bool(abs(actual - expected) <= tolerance * max(abs(expected), 1))
    if type(actual) is not kind:
        return None
    if kind is np.ndarray and actual.dtype == expected.dtype and actual.dtype.kind in "biuf":
        if actual.shape != expected.shape:
            return False
        if actual.tobytes() == expected.tobytes():
            return True
        return bool(within(actual, expected, tolerance).all()) if actual.dtype == float else None
    if kind is tuple:
        return len(actual) == len(expected) and all(map(close, actual, expected, repeat(tolerance)))
    if kind is dict:
        is_alike = actual.keys() == expected.keys()
        return is_alike and all(close(actual[key], expected[key], tolerance) for key in expected)
    return True if kind is int and actual == expected else None


def _gives(actual: Any, wrong: Any, tolerance: float) -> bool:
    """Whether a mistaken value, or a function for it, is `actual`. That may well overflow or raise."""
    with np.errstate(all="ignore"), suppress(ArithmeticError, LookupError, ValueError, TypeError):
        return close(actual, wrong() if callable(wrong) else wrong, tolerance)
    return False


class ValueMismatch(CheckFailure):
    """Numbers of the right shape but the wrong value, in the part of a result that `part` counts to."""

    def __init__(self, message: str, part: int) -> None:
        super().__init__(message)
        self.part = part


def mismatch(actual: Any, expected: Any, what: str, tolerance: float) -> CheckFailure | None:
    try:
        for part, (label, found, due) in enumerate(_parts(actual, expected, what)):
            if is_numeric(due):
                if message := _numeric_difference(found, due, label, tolerance):
                    return ValueMismatch(message, part)
            elif libraries.is_table(due):
                libraries.compare_tables(found, due, label, tolerance)
            elif libraries.is_sparse(due):
                libraries.compare_sparse(found, due, label, tolerance)
            else:
                _compare_exactly(found, due, label)
    except CheckFailure as failure:
        return failure
    return None


def pattern_of(
    failure: CheckFailure, results: Sequence[tuple[Any, Any]], tolerance: float
) -> tuple[Mistake | None, str]:
    """How the values that `failure` is about are wrong in every (actual, expected) result, and a remark."""
    if isinstance(failure, ValueMismatch):
        with suppress(CheckFailure, IndexError):
            parts = [list(_parts(actual, expected, ""))[failure.part][1:] for actual, expected in results]
            pairs = [(shaped(found, np.shape(due), ""), np.asarray(due, float)) for found, due in parts]
            whole = all(np.asarray(due).dtype.kind in "iu" for _, due in parts)
            return recognize(pairs, tolerance, whole) or (None, "")
    return failure.mistake, ""


def _parts(actual: Any, expected: Any, what: str) -> Iterator[tuple[str, Any, Any]]:
    """The matching parts of two results, down to arrays and single values."""
    if isinstance(expected, tuple) or (isinstance(expected, list) and not _is_array(expected)):
        for index, found in enumerate(as_tuple(actual, len(expected), what)):
            yield from _parts(found, expected[index], f"{what}[{index}]")
    elif isinstance(expected, Mapping):
        require_keys(actual, expected, what)
        for key, value in expected.items():
            yield from _parts(actual[key], value, f"{what}[{key!r}]")
    elif isinstance(expected, np.ndarray | np.generic) and not is_numeric(expected):
        yield from _parts(
            actual.tolist() if isinstance(actual, np.ndarray) else actual, expected.tolist(), what
        )
    elif libraries.is_tensor(expected):
        yield what, *libraries.as_arrays(actual, expected, what)
    else:
        yield what, actual, expected


def require_keys(actual: Any, expected: Mapping[Any, Any], what: str) -> None:
    if not isinstance(actual, Mapping):
        raise wrong_type(actual, "a dict", what)
    if actual.keys() != expected.keys():
        found, due = reprlib.repr(list(actual)), reprlib.repr(list(expected))
        raise CheckFailure(f"{what} has the keys {found}, but should have {due}.", common.WRONG_TYPE)


def _is_array(values: list[Any]) -> bool:
    """False of a list such as [w, b], whose parts differ in shape."""
    try:
        return is_numeric(values) and np.ndim(values) > 0
    except ValueError:
        return False


def _compare_exactly(actual: Any, expected: Any, what: str) -> None:
    if not isinstance(actual, Set if isinstance(expected, Set) else type(expected)):
        raise wrong_type(actual, reprlib.repr(expected), what)
    if not np.all(actual == expected):
        raise CheckFailure(f"{what} is {actual!r:.200}, but should be {expected!r:.200}.")


def _numeric_difference(actual: Any, expected: Any, what: str, tolerance: float) -> str:
    due = np.asarray(expected, float)
    found = shaped(actual, due.shape, what)
    if found.tobytes() == due.tobytes() or (near := within(found, due, tolerance)).all():
        return ""
    require_finite(found, near | np.isfinite(found), what)
    index = first_false(near)
    digits = next((n for n in (7, 12) if f"{found[index]:.{n}g}" != f"{due[index]:.{n}g}"), 17)
    exact = not tolerance or np.asarray(expected).dtype.kind != "f"
    notes = [] if exact else [f"tolerance {tolerance:g}"]
    if near.size > 1:
        notes.append(f"{np.count_nonzero(~near)} of {near.size} entries are off")
    difference = f"is {found[index]:z.{digits}g}, but should be {due[index]:z.{digits}g}"
    aside = f" ({'; '.join(notes)})" if notes else ""
    return f"{located(what, index)} {difference}{aside}."


def is_reordered(actual: Any, expected: Any, tolerance: float) -> bool:
    if not (isinstance(expected, tuple) and isinstance(actual, list | tuple) and len(expected) <= 4):
        return False
    return any(close(actual, order, tolerance) for order in islice(permutations(expected), 1, None))
