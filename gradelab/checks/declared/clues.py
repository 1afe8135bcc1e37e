"""Facts about a failure on ordinary inputs that no known mistake explains. Each holds on several inputs."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from fractions import Fraction
from typing import Any

import numpy as np

from gradelab import common
from gradelab.checks.compare import close, pattern_of
from gradelab.checks.declared.cases import WHOLE, Attempt, Case, Suite
from gradelab.checks.declared.edges import CLUE, Edge, listed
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


def varied_cases(ordinary: list[Case]) -> Iterator[Case]:
    """The first ordinary cases again, each with one argument changed, to see what a result depends on."""
    for case in ordinary[:ENOUGH_INPUTS]:
        for name, value in case.arguments.items():
            if isinstance(value, np.ndarray) and value.ndim:
                other: Any = np.roll(value, 1)  # Labels and indices stay valid.
                other = (other + value / 2).round(3) if value.dtype == float else other
            elif type(value) in (int, float):
                other = value + 1 if type(value) is int else value / 2
            else:
                continue
            yield Case(case.arguments | {name: other}, case.positional, Edge(CLUE, "varied", name))


def dependence(suite: Suite, attempts: Mapping[Case, Attempt], parts: list[str]) -> Mistake | None:
    """An argument that a wrong part ignores, or that it follows although only other parts should."""
    bases, comparison = suite.ordinary[:ENOUGH_INPUTS], suite.comparison
    if len(bases) < 2:
        return None

    def moves(cases: list[Case], part: str, side: int, tolerance: float) -> set[bool]:
        """Whether the part differs from the ordinary case's. Side 0 is the answer's, 1 the right one."""
        values = [comparison.parts(attempts[it].result, it.expected)[part][side] for it in [*bases, *cases]]
        return {not close(*pair, tolerance) for pair in zip(values, values[len(bases) :], strict=False)}

    facts = []
    for name in bases[0].arguments:
        cases = [case for case in suite.clues if case.edge == Edge(CLUE, "varied", name)]
        with suppress(CheckFailure, KeyError):
            usual = comparison.parts(bases[0].expected, bases[0].expected)
            due = {part: moves(cases, part, 1, comparison.tolerance) for part in usual}
            # A fraction such as 2/3 often stays the same by chance.
            tried = [part for part in parts if len(cases) == len(bases) and not _is_fraction(usual[part][1])]
            found = {part: moves(cases, part, 0, 1e-9) for part in tried}
            if ignoring := [part for part in tried if (due[part], found[part]) == ({True}, {False})]:
                facts.append(f"Changing {name} has no effect on {subject_of(ignoring)}, but it should.")
            following = [part for part in tried if (due[part], found[part]) == ({False}, {True})]
            if following and {True} in due.values():
                facts.append(f"Changing {name} changes {subject_of(following)}, but it should not.")
    return Mistake(common.ARGUMENT_IGNORED.name, " ".join(facts[:2])) if facts else None


def what_works(suite: Suite, attempts: Mapping[Case, Attempt], parts: list[str]) -> Mistake | None:
    """The simpler inputs on which the answer is right, if it is right on no ordinary one."""
    by_occasion: dict[str, list[bool]] = {}
    for case in suite.clues:
        if case in attempts and case.edge and case.edge.is_simpler and _is_telling(suite, case, parts):
            by_occasion.setdefault(case.edge.when, []).append(suite.passes(case, attempts[case]))
    works = [when for when, passes in by_occasion.items() if all(passes) and len(passes) >= ENOUGH_INPUTS]
    # Where an ordinary input works, a simpler one may work for the same unknown reason.
    if not works or any(suite.passes(case, attempts[case]) for case in suite.ordinary[:ENOUGH_INPUTS]):
        return None
    occasions = ", and whenever ".join(works[:2])
    fact = f"Your code got {subject_of(parts)} right whenever {occasions}."
    return Mistake(common.PARTLY_RIGHT.name, f"{fact} Look at the steps that make no difference then.")


def subject_of(parts: list[str]) -> str:
    named = [part for part in parts if part != WHOLE]
    return listed(named) if 0 < len(named) <= 3 else "the result"


def _is_telling(suite: Suite, case: Case, parts: list[str]) -> bool:
    """False if a wrong part should be 0 or a simple fraction here, which is easy to hit by chance."""
    values = [due for part, (_, due) in suite.comparison.parts(*[case.expected] * 2).items() if part in parts]
    return all(
        np.any(value) if isinstance(value, np.ndarray) else not _is_fraction(value) for value in values
    )


def _stray_factor(suite: Suite, pairs: list[tuple[Any, Any]]) -> Mistake | None:
    """Whether the values are always too large or too small by 2, by a size or by an argument."""
    is_numeric = all(isinstance(due, np.ndarray | float) for _, due in pairs)
    if not is_numeric or len(pairs) < ENOUGH_INPUTS or suite.is_discrete:
        return None
    factors = [_factors(case.arguments) for case in suite.ordinary]
    for name in factors[0]:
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


def _is_fraction(value: Any) -> bool:
    """A simple one, as an accuracy is."""
    return isinstance(value, float) and abs(Fraction(value).limit_denominator(50) - value) < 1e-12
