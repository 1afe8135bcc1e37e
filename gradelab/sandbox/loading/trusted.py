"""Loads a solution into the grader's own process, to work out what declared inputs should give."""

import builtins
from contextlib import chdir
from pathlib import Path
from types import ModuleType
from typing import Any

from gradelab.sandbox.loading.account import Loading
from gradelab.sandbox.loading.loader import Loader
from gradelab.sandbox.loading.program import Program


class SolutionLoader(Loader):
    """A solution's helpers can be imported only by that solution, which may do so inside a function."""

    def given_names(self, source: str, module: ModuleType) -> dict[str, object]:
        scoped = {"__builtins__": vars(builtins) | {"__import__": self._import}}
        return super().given_names(source, module) | (scoped if len(self.filenames) > 1 else {})

    def _import(self, name: str, *arguments: Any) -> ModuleType:
        is_relative = any(arguments[3:])
        if self.running or not (is_relative or self.modules.path_of(name) is not None):
            return __import__(name, *arguments)
        with self.modules.installed():
            return __import__(name, *arguments)


def load_solution(exercise: str, sources: dict[str, str], folder: Path) -> ModuleType:
    """Raises GraderFault if any line of it fails."""
    loader = SolutionLoader(program := Program(exercise, sources), str(folder), str(folder))
    with loader.modules.installed(), chdir(folder.parent):  # Where "data/x.csv" is found.
        module, loaded = loader.load()
    (loading := Loading(program)).take_in(loaded)
    loading.require_whole()
    return module
