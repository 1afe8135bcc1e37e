"""The course's solutions, as hidden checks use them."""

import builtins
from contextlib import chdir
from types import ModuleType
from typing import Any

from gradelab.course.layout import Course
from gradelab.course.submission import Submission
from gradelab.sandbox.loading.account import Loading
from gradelab.sandbox.loading.loader import Loader
from gradelab.sandbox.loading.program import Program
from gradelab.support.errors import GraderFault, InputError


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


class Reference:
    def __init__(self, course: Course) -> None:
        self._folder = course.root / "solutions"
        self.submission = Submission.of(course.solution_files())
        self._modules: dict[str, ModuleType] = {}

    def module(self, exercise: str) -> ModuleType:
        if exercise not in self._modules:
            self._modules[exercise] = self._load(exercise)
        return self._modules[exercise]

    def _load(self, exercise: str) -> ModuleType:
        if exercise not in self.submission.answers:
            raise GraderFault(f"It uses the solution, and there is no solutions/{exercise}.py.")
        try:
            program = Program(exercise, self.submission.sources(exercise))
        except InputError as error:
            raise GraderFault(f"The solution does not load: {error}") from None
        loader = SolutionLoader(program, str(self._folder), str(self._folder))
        with loader.modules.installed(), chdir(self._folder.parent):  # Where "data/x.csv" is found.
            module, loaded = loader.load()
        loading = Loading(program)
        loading.take_in(loaded)
        loading.require_whole()
        return module
