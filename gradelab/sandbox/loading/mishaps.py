"""Records what goes wrong while an answer loads, and which names each mishap left missing or wrong."""

import ast
import builtins
import re
from collections.abc import Iterator, Mapping
from types import ModuleType

from gradelab.sandbox.loading.notebooks import STILL_THE_STUB
from gradelab.sandbox.loading.program import Mishap
from gradelab.sandbox.loading.steps import (
    Step,
    what_calls_change,
    what_each_makes,
    what_each_name_needs,
    with_all_they_need,
)

MISHAPS_KEPT = 200
IMPORTING_MAGIC = re.compile(r"(%|get_ipython\(\)\.run_line_magic\(')(run|pylab)\b")
MADE_IN_MAGIC = re.compile(r"(?m)(?:^|time |')(?:def |class )?(\w+)(?: = |\(.*:$)")
BUILT_IN_FUNCTIONS = frozenset(name for name, value in vars(builtins).items() if callable(value))


class LoadRecord:
    def __init__(self, modules: Mapping[str, ModuleType]) -> None:
        self._modules = modules
        self.steps: list[Step] = []  # In the order in which they began.
        self._mishaps: dict[Step, Mishap] = {}

    def mishap(self, step: Step) -> Mishap:
        """The step's entry, to be filled in."""
        return self._mishaps.setdefault(step, Mishap(step.path, step.statement.lineno))

    def conclude(self) -> tuple[list[Mishap], dict[str, set[str]]]:
        """The mishaps, and the names that each top-level name needs."""
        for step, name in self._reused_names():
            self.mishap(step).reused, self.mishap(step).lost = name, frozenset([name])
        for step in (step for step in self.steps if step.is_main_block):
            self.mishap(step).is_main_block = True
        if not self._mishaps:
            return [], {}
        made = what_each_makes(self.steps)
        needs = what_each_name_needs(made)
        changes = what_calls_change(self.steps)
        for step in (step for step in self._mishaps if not (step.is_definition or step.is_import)):
            called = with_all_they_need(step.reads, needs) & changes.keys()
            made[step] = made[step].union(*map(changes.__getitem__, called))
        self._note_order(made, needs)
        bound = set(vars(builtins)).union(*map(vars, self._modules.values()))
        undefined = set().union(*needs.values()) - bound
        bound_later: dict[str, set[str]] = {path: set() for path in self._modules}
        for step in reversed(self.steps):
            mishap = self._mishaps.get(step)
            if mishap and not mishap.reused and mishap.reason != STILL_THE_STUB:
                mishap.lost = frozenset(_lost(step, made[step], undefined) - bound_later[step.path])
                mishap.is_masked = not mishap.lost.isdisjoint(vars(self._modules[step.path]))
            # A name that is made anew further down is not lost, unless something reads it before that.
            if not mishap and (
                step.is_definition or step.is_import or isinstance(step.statement, ast.Assign)
            ):
                bound_later[step.path] |= step.binds
            if not step.is_definition:
                bound_later[step.path] -= step.reads - step.binds if step.is_import else step.reads
        # A long notebook may have hundreds. Those that can cost points are the ones to keep.
        kept = sorted(self._mishaps, key=lambda step: (not step.is_definition, not self._mishaps[step].lost))
        chosen = set(kept[:MISHAPS_KEPT])
        return [mishap for step, mishap in self._mishaps.items() if step in chosen], needs

    def _note_order(self, made: dict[Step, set[str]], needs: dict[str, set[str]]) -> None:
        """Finds the steps that came too early, and takes repeated imports out of what main blocks make."""
        imported: set[str] = set()
        waiting: list[tuple[Mishap, set[str]]] = []
        for step in self.steps:
            if not (mishap := self._mishaps.get(step)):
                for earlier, needed in waiting:
                    earlier.is_early |= not needed.isdisjoint(made[step] - imported)
                imported |= step.binds if step.is_import else set()
            elif mishap.is_main_block:
                made[step] = made[step] - imported
            elif mishap.raised and len(waiting) < MISHAPS_KEPT:
                waiting.append((mishap, with_all_they_need(step.reads, needs)))

    def _reused_names(self) -> Iterator[tuple[Step, str]]:
        """Finds `loss = loss(X, y)`, `sum = 0` and `np = n * p`: a name that now holds a plain value."""
        for path, module in self._modules.items():
            values = {name for name, each in vars(module).items() if _is_value(each) and name[:2] != "__"}
            steps = [step for step in self.steps if step.path == path] if values else []
            defining = [step for step in steps if step.is_definition or step.is_import]
            functions = {name for step in defining if step.is_definition for name in step.binds}
            modules = {name for step in defining if type(step.statement) is ast.Import for name in step.binds}
            for name in sorted(values & BUILT_IN_FUNCTIONS.union(*(step.binds for step in defining))):
                last = next((step for step in reversed(steps) if name in step.binds), None)
                if last and last not in defining and (name in functions | modules or _calls(defining, name)):
                    yield last, name


def _is_value(value: object) -> bool:
    return not callable(value) and not isinstance(value, ModuleType)


def _calls(steps: list[Step], name: str) -> bool:
    nodes = (node for step in steps for node in ast.walk(step.statement))
    return any(isinstance(node, ast.Call) and getattr(node.func, "id", "") == name for node in nodes)


def _lost(step: Step, made: set[str], undefined: set[str]) -> set[str]:
    """Where there is no telling what a statement defines, "*" stands for any name that the answer lacks."""
    if "*" in made or IMPORTING_MAGIC.match(step.command):
        return undefined | {"*"}
    if step.command and not step.is_definition:
        return made.union(undefined & step.reads, MADE_IN_MAGIC.findall(step.command))
    return made
