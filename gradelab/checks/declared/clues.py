"""Facts about a failure on ordinary inputs that no known mistake explains. Each holds on several inputs."""

from collections import defaultdict
from collections.abc import Mapping
from contextlib import suppress
from fractions import Fraction
from typing import Any

import numpy as np

from gradelab import common
from gradelab.checks.calls import Function
from gradelab.checks.compare import close, pattern_of
from gradelab.checks.declared.cases import Attempt, Case, Suite, attempts_of
from gradelab.checks.failure import CheckFailure
from gradelab.common import Mistake

ENOUGH_INPUTS = 3


def pattern(suite: Suite, attempts: Mapping[Case, Attempt], part: str) -> Mistake | None:
    """A relation between a part's wrong values and the right ones that holds in every ordinary case."""
    comparison, tolerance = suite.comparison, suite.comparison.tolerance
    results = [(attempts[case].result, case.expected) for case in suite.ordinary]
    failures = [found[part] for each in results if part in (found := comparison.differences(*each))]
    with suppress(CheckFailure, KeyError, IndexError):
        if failures[0].mistake and all(each.mistake is failures[0].mistake for each in failures):
            return failures[0].mistake  # A wrong type or shape, say.
        pairs = [comparison.parts(*each)[part] for each in results]
        if comparison.exact_zeros and all(close(*pair, 100 * tolerance) for pair in pairs):
            arrays = [(np.asarray(found), due) for found, due in pairs if isinstance(due, np.ndarray)]
            if any(found[due == 0].any() for found, due in arrays):
                return common.INEXACT_ZEROS
        if not failures[0].mistake:
            mistake, _ = pattern_of(failures[0], pairs, tolerance)
            return _stray_factor(suite, pairs) or mistake
    return None


def ignored_argument(suite: Suite, function: Function, attempts: Mapping[Case, Attempt]) -> Mistake | None:
    """An argument that the answer's result does not depend on, at two or more values where it should."""
    usual, by_name = suite.ordinary[:2][-1], defaultdict(list)
    bounds = [case for case in suite.edges if case.edge and case.edge.kind == "bounds"]
    for case, attempt in attempts_of(function, bounds).items():
        name = case.edge.when.partition(" = ")[0] if case.edge else ""
        if name in case.arguments and not close(case.expected, usual.expected, suite.comparison.tolerance):
            by_name[name].append(close(attempt.result, attempts[usual].result, 0))
    ignored = [name for name, sames in by_name.items() if all(sames) and len(sames) > 1]
    hint = f"The result stays the same when {' or '.join(ignored)} changes. It should not."
    return Mistake(common.ARGUMENT_IGNORED.name, hint) if ignored else None


def what_works(suite: Suite, function: Function, parts: list[str], subject: str) -> Mistake | None:
    """The simpler inputs on which the answer is right, for an answer that is right on no ordinary one."""
    if all(_is_simple_fraction(case.expected) for case in suite.ordinary):
        return None  # Such a result can be right by chance.
    by_occasion: dict[str, list[bool]] = {}
    for case, attempt in attempts_of(function, suite.clues).items():
        if case.edge and _is_telling(suite, case, parts):
            by_occasion.setdefault(case.edge.when, []).append(suite.passes(case, attempt))
    works = [when for when, passes in by_occasion.items() if all(passes) and len(passes) >= ENOUGH_INPUTS]
    fact = f"{subject} came out right every time that {', and that '.join(works[:2])}, but not in general."
    return Mistake(common.PARTLY_RIGHT.name, fact) if works else None


def _is_telling(suite: Suite, case: Case, parts: list[str]) -> bool:
    """False if the wrong parts should all be 0 here, as many a wrong answer would make them."""
    values = [
        due
        for part, (_, due) in suite.comparison.parts(case.expected, case.expected).items()
        if part in parts
    ]
    return any(not isinstance(value, np.ndarray | float) or np.any(value) for value in values)


def _stray_factor(suite: Suite, pairs: list[tuple[Any, Any]]) -> Mistake | None:
    """Whether the values are always too large or too small by 2, by a size or by an argument."""
    factors = [_factors(case.arguments) for case in suite.ordinary]
    is_numeric = all(isinstance(due, np.ndarray | float) for _, due in pairs)
    for name in factors[0] if is_numeric and len(pairs) >= ENOUGH_INPUTS and not suite.is_discrete else ():
        for words, power in ("times", 1), ("divided by", -1):
            scaled = [
                due * each.get(name, np.nan) ** power for (_, due), each in zip(pairs, factors, strict=True)
            ]
            if close([found for found, _ in pairs], tuple(scaled), suite.comparison.tolerance):
                return Mistake(common.STRAY_FACTOR.name, f"Every value is the right one {words} {name}.")
    return None


def _factors(arguments: Mapping[str, Any]) -> dict[str, float]:
    factors = {"2": 2.0}
    for name, value in arguments.items():
        if isinstance(value, np.ndarray):
            factors |= {f"{name}.shape[{axis}]": size for axis, size in enumerate(value.shape) if size}
        elif isinstance(value, int | float) and value:
            factors[name] = float(value)
    return factors


def _is_simple_fraction(value: Any) -> bool:
    """As an accuracy is."""
    return isinstance(value, float) and abs(Fraction(value).limit_denominator(50) - value) < 1e-12
