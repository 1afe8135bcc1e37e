"""An exercise's answer key: its solution, its known mistakes and its practice examples."""

import zlib
from collections.abc import Callable, Iterator, Set
from contextlib import suppress
from functools import cached_property, partial
from pathlib import Path
from types import ModuleType
from typing import Any

import msgspec
import numpy as np

from gradelab.checks.calls import Function
from gradelab.checks.declared.cases import Suite
from gradelab.checks.declared.contract import Contract
from gradelab.checks.declared.examples import Examples, decode_examples
from gradelab.checks.variants import read_variants
from gradelab.common import Mistake
from gradelab.sandbox.child.operations import variant_of
from gradelab.support.errors import GraderFault, InputError


class AnswerKey:
    """It serves every submission, so inputs and expected results are worked out once for each seed."""

    def __init__(self, root: Path, exercise: str, load_solution: Callable[[], ModuleType] | None) -> None:
        self._root, self._exercise = root, exercise
        self._load_solution = load_solution  # None in a handout.
        self.examples_path = root / "graders" / "examples" / f"{exercise}.json"
        self._practice: dict[str, Suite] = {}
        self._hidden: dict[Contract, tuple[int, Suite]] = {}  # With its seed. Only the latest is kept.

    @property
    def has_solution(self) -> bool:
        return self._load_solution is not None

    @property
    def solution(self) -> ModuleType:
        if not self._load_solution:
            raise GraderFault(f"It uses the solution, and there is no solutions/{self._exercise}.py.")
        return self._load_solution()

    def practice_suite(self, function: str) -> Suite:
        if function not in self._practice:
            if function not in self._examples:
                raise GraderFault(f"{function} has no examples. Run `audit {self._exercise} --update`.")
            self._practice[function] = self._examples[function].suite(function)
        return self._practice[function]

    def hidden_suite(self, contract: Contract, seed: int) -> Suite:
        if contract not in self._hidden or self._hidden[contract][0] != seed:
            rng = np.random.default_rng([seed, zlib.crc32(contract.function.encode())])
            suite = contract.suite(self.solution, partial(self.mistaken, contract.function), rng)
            self._hidden[contract] = seed, suite
        return self._hidden[contract][1]

    def mistaken(self, function: str) -> list[tuple[Mistake, Function]]:
        """`function` from each wrong variant that was declared with a `Mistake`."""
        return [(mistake, names[function]) for mistake, _, names in self.variants if function in names]

    def mistaken_twice(self, function: str, others: Set[str]) -> Iterator[tuple[Mistake, Mistake, Function]]:
        """`function` with two of those mistakes at once, neither of them made in the `others`."""
        for one, other, source in read_variants(self._root, self._exercise).pairs(others):
            with suppress(Exception):  # Two edits need not make a program together.
                yield one, other, variant_of(self.solution, source)[function]

    @cached_property
    def _examples(self) -> dict[str, Examples]:
        with suppress(FileNotFoundError, msgspec.DecodeError):
            return decode_examples(self.examples_path.read_bytes())
        return {}

    @cached_property
    def variants(self) -> list[tuple[Mistake, str, dict[str, Any]]]:
        """Each wrong variant that was declared with a `Mistake`: that, its source, and its names."""
        try:
            variants = read_variants(self._root, self._exercise).variants
        except InputError as error:
            raise GraderFault(str(error)) from error
        return [
            (each.recognizes, each.source, variant_of(self.solution, each.source))
            for each in variants
            if each.recognizes
        ]
