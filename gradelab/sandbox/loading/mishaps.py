"""Records what goes wrong while an answer loads, and works out what each mishap affects."""

import ast
import builtins
import re
from collections.abc import Iterator, Mapping
from types import ModuleType

from gradelab.course.statements import Definition, Skipped
from gradelab.sandbox.loading.dependence import Dependence, LoadStep
from gradelab.sandbox.loading.program import Mishap

MISHAPS_KEPT = 200
NOT_ASSIGNMENTS = Definition | ast.Import | ast.ImportFrom | ast.Expr
BUILT_IN_FUNCTIONS = frozenset(name for name, value in vars(builtins).items() if callable(value))


class LoadRecord:
    def __init__(self, sources: Mapping[str, str], modules: Mapping[str, ModuleType]) -> None:
        self._sources, self._modules = sources, modules
        self.steps: list[LoadStep] = []  # In the order in which they began.
        self._mishaps: dict[LoadStep, Mishap] = {}

    def mishap(self, step: LoadStep) -> Mishap:
        """The step's entry, to be filled in."""
        line = getattr(step.statement, "fault_line", step.statement.lineno)
        return self._mishaps.setdefault(step, Mishap(step.path, line))

    def conclude(self) -> list[Mishap]:
        for step, name in self._replaced_functions():
            self.mishap(step).replaced = name
        if not self._mishaps:
            return []
        dependence = Dependence(self.steps)
        # A long notebook may have hundreds. Those that can cost points are the ones to keep.
        steps = list(self._mishaps)
        if len(steps) > MISHAPS_KEPT:
            kept = set(sorted(steps, key=dependence.need, reverse=True)[:MISHAPS_KEPT])
            steps = [step for step in steps if step in kept]
        for step in steps:
            mishap = self._mishaps[step]
            names = {mishap.replaced} if mishap.replaced else self._lost_names(step, dependence)
            mishap.affects = dependence.affected(names, step.path)
            mishap.is_masked = not names.isdisjoint(vars(self._modules[step.path]))
        return [self._mishaps[step] for step in steps]

    def _ran(self, step: LoadStep) -> bool:
        return not (step in self._mishaps and self._mishaps[step].is_skipped)

    def _lost_names(self, step: LoadStep, dependence: Dependence) -> set[str]:
        """What a step would have made, and no later step has."""
        names = dependence.makes[step]
        if "*" in names or (isinstance(step.statement, Skipped) and not names):
            # There is no telling what it defines, so it is suspected of the names that nothing defines.
            undefined = set().union(*(other.uses for other in self.steps if other.path == step.path))
            undefined -= vars(self._modules[step.path]).keys() | vars(builtins).keys()
            lines = self._sources[step.path].split("\n")[
                step.statement.lineno - 1 : step.statement.end_lineno
            ]
            return undefined if "*" in names else undefined & set(re.findall(r"\w+", "\n".join(lines)))
        later = self.steps[self.steps.index(step) + 1 :]
        return names.difference(*(each.binds for each in later if each.path == step.path and self._ran(each)))

    def _replaced_functions(self) -> Iterator[tuple[LoadStep, str]]:
        """Finds `loss = loss(X, y)` and `sum = 0`: a function's name that now holds something else."""
        assignments = [each for each in self.steps if not isinstance(each.statement, NOT_ASSIGNMENTS)]
        if not assignments:
            return
        defining = (each for each in self.steps if isinstance(each.statement, Definition | ast.ImportFrom))
        functions = BUILT_IN_FUNCTIONS.union(*(each.binds for each in defining))
        for path, module in self._modules.items():
            values = vars(module)
            for name in sorted(functions & values.keys()):
                if not callable(values[name]) and not name.startswith("__"):
                    steps = (each for each in reversed(self.steps) if each.path == path and self._ran(each))
                    last = next((each for each in steps if name in each.binds), None)
                    if last and last in assignments:
                        yield last, name
