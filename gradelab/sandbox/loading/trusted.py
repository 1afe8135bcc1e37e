"""Loads a solution into the grader's own process, to work out what declared inputs should give."""

import builtins
from collections.abc import Iterator
from contextlib import chdir, contextmanager
from pathlib import Path
from types import FunctionType, ModuleType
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


def load_solution(exercise: str, sources: dict[str, str], folder: Path, home: str = "") -> ModuleType:
    """Raises GraderFault if any line of it fails. With `home`, it loads and is called in that folder."""
    loader = SolutionLoader(program := Program(exercise, sources), str(folder), str(folder))
    with loader.modules.installed(), chdir(home or folder.parent):  # Where "data/x.csv" is found.
        module, loaded = loader.load()
    (loading := Loading(program)).take_in(loaded)
    loading.require_whole()
    for owner in (
        (module, *(each for each in vars(module).values() if isinstance(each, type))) if home else ()
    ):
        for name, value in list(vars(owner).items()):
            if isinstance(value, FunctionType) and value.__code__.co_filename in loader.filenames:
                setattr(owner, name, _working_in(home)(value))
    return module


@contextmanager
def _working_in(folder: str) -> Iterator[None]:
    """Unlike `chdir`, it can decorate a function."""
    with chdir(folder):
        yield
