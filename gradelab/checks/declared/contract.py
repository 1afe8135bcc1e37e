"""A contract says which inputs a function must handle, and how its results are compared."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from inspect import Parameter, signature
from types import ModuleType
from typing import Any

import numpy as np
from msgspec.structs import replace

from gradelab.checks.calls import Function
from gradelab.checks.declared.cases import Case, Comparison, Recognizer, Suite, seen_through
from gradelab.checks.declared.clues import varied_cases
from gradelab.checks.declared.edges import CLUE, edge_of
from gradelab.checks.declared.inputs import Drawn, Inputs
from gradelab.checks.failure import CheckFailure
from gradelab.checks.stages import as_tuple, is_finite
from gradelab.common import Mistake
from gradelab.support.errors import GraderFault

# A result such as an index can be right by luck, so such a function gets this many times the cases.
DISCRETE_ROUNDS = 3

Mistaken = Callable[[], Sequence[tuple[Mistake, Function]]]


@dataclass(frozen=True, eq=False)
class Contract:
    function: str
    inputs: Inputs
    comparison: Comparison
    through: Function | None = None

    def reference(self, solution: ModuleType) -> Function:
        if not hasattr(solution, self.function):
            raise GraderFault(f"The solution does not define {self.function}.")
        return seen_through(self.through, getattr(solution, self.function))

    def suite(
        self,
        solution: ModuleType,
        mistaken: Mistaken,
        rng: np.random.Generator,
        is_readable: bool = False,
        is_fair: Callable[[Case], bool] = lambda case: True,
    ) -> Suite:
        """Draw the cases. `is_fair` may refuse those that the author did not add by hand."""
        reference = self.reference(solution)
        parameters = signature(reference).parameters
        cases: dict[object, Case] = {}
        for round_ in range(DISCRETE_ROUNDS):
            drawn = self._drawn(self.inputs.cases(rng, is_readable))
            for each, case in self._cases(drawn, parameters):
                identity = case.frozen or case  # An edge may leave this function's arguments as they were.
                if (
                    identity in cases
                    or (case.is_hidden_only and is_readable)
                    or (round_ and case.edge and not each.varies)
                ):
                    continue
                if _solve(case, reference, each.is_authors) and (each.is_authors or is_fair(case)):
                    cases[identity] = case
            suite = Suite(self.function, self.comparison, list(cases.values()))
            if not suite.is_discrete:
                break
        if is_readable and not suite.is_discrete:  # Clues say little if results can be guessed.
            drawn = self._drawn(self.inputs.clues(rng))
            clues = [it for _, it in self._cases(drawn, parameters) if it.edge and it.edge.kind == CLUE]
            clues += varied_cases(suite.ordinary)
            valid = [case for case in clues if _solve(case, reference, False) and is_fair(case)]
            suite = Suite(self.function, self.comparison, suite.cases + valid)
        self._require_named_parts(suite)
        keys = {tuple(case.expected) if isinstance(case.expected, Mapping) else () for case in suite.cases}
        suite.comparison = replace(self.comparison, has_fixed_keys=len(keys) == 1 and all(keys))
        suite.recognizers = cache(
            lambda: [Recognizer(it, mistaken_results(wrong, self.through)) for it, wrong in mistaken()]
        )
        return suite

    def _drawn(self, drawing: Iterator[Drawn]) -> Iterator[Drawn]:
        try:
            yield from drawing
        except GraderFault:
            raise
        except Exception as error:  # From one of the author's functions, as a rule.
            raise GraderFault(f"Drawing the `Inputs` of {self.function} raised {error!r}.") from error

    def _require_named_parts(self, suite: Suite) -> None:
        """With the wrong number of names, right answers would pass and wrong ones get a false message."""
        names = self.comparison.returns
        for case in suite.cases if names else ():
            try:
                as_tuple(case.expected, len(names), "the solution's result")
            except CheckFailure as failure:
                problem = f'returns="{" ".join(names)}" does not fit {self.function}: {failure}'
                raise GraderFault(problem) from None

    def _cases(self, drawn: Iterable[Drawn], parameters: Any) -> Iterator[tuple[Drawn, Case]]:
        declared = self.inputs.declared
        for name, parameter in parameters.items():
            if parameter.kind is parameter.POSITIONAL_ONLY:
                raise GraderFault(
                    f"Examples name their arguments, so {self.function} must take {name} by name."
                )
            is_starred = parameter.kind in (parameter.VAR_POSITIONAL, parameter.VAR_KEYWORD)
            if name not in declared and parameter.default is parameter.empty and not is_starred:
                raise GraderFault(f"{self.function} takes {name}, which its `Inputs` do not declare.")
        skipped = self.inputs.skipped_kinds | ({"names", "defaults"} if self.through else set())
        for turn, each in enumerate(drawn):
            arguments = {name: each.values[name] for name in parameters if name in each.values}
            by_name = each.edge is not None and each.edge.kind != CLUE and "names" not in skipped
            positional = 0 if by_name else positional_count(arguments, parameters)
            yield each, Case(arguments, positional, each.edge, each.is_hidden_only)
            if turn == 1 and "defaults" not in skipped:
                for name in (name for name in arguments if parameters[name].default is not Parameter.empty):
                    rest = {other: value for other, value in arguments.items() if other != name}
                    edge = edge_of("defaults", f"{name} is left at its default")
                    yield each, Case(rest, positional_count(rest, parameters), edge)


def positional_count(arguments: Iterable[str], parameters: Any) -> int:
    """How many of the leading arguments can be passed by position."""
    count = 0
    for name, parameter in zip(arguments, parameters.values(), strict=False):
        if name != parameter.name or parameter.kind is parameter.KEYWORD_ONLY:
            break
        count += 1
    return count


def _solve(case: Case, reference: Function, is_authors: bool) -> bool:
    """Give the case its expected result. A drawn edge on which the solution has none is not a valid input."""
    is_optional = case.edge is not None and not is_authors
    try:
        with np.errstate(all="ignore"):
            case.expected = case.call.on(reference)
    except Exception as error:
        if not is_optional:
            raise GraderFault(f"The solution raised {error!r} on one of its `Inputs`.") from error
        return False
    return not is_optional or is_finite(case.expected)


def mistaken_results(function: Function, through: Function | None = None) -> Callable[[Case], Any]:
    """Its result on each case. None for an exception or a NaN, since too many faults lead to those."""

    @cache
    def result_on(case: Case) -> Any:
        with np.errstate(all="ignore"), suppress(Exception):
            result = case.call.on(seen_through(through, function))
            return result if is_finite(result) else None
        return None

    return result_on
