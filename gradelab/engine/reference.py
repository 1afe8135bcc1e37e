"""The course's solutions, as hidden checks use them."""

from contextlib import ExitStack
from types import ModuleType

from gradelab.course.layout import Course
from gradelab.course.source import is_code
from gradelab.course.submission import Submission
from gradelab.sandbox.loading.packing import build_program
from gradelab.sandbox.loading.remote import temporary_workspace
from gradelab.sandbox.loading.trusted import load_solution
from gradelab.support.errors import GraderFault, InputError


class Reference:
    def __init__(self, course: Course) -> None:
        self._course, self._folder = course, course.root / "solutions"
        self.submission = Submission.of(course.solution_files())
        self._modules: dict[str, ModuleType] = {}

    def module(self, exercise: str) -> ModuleType:
        if exercise not in self._modules:
            self._modules[exercise] = self._load(exercise)
        return self._modules[exercise]

    def among_its_files(self, exercise: str, undo: ExitStack) -> ModuleType:
        """The module, working in a folder like the sandbox's until `undo` closes, if it has data files."""
        if exercise in self.submission.answers:
            program = build_program(self._course, exercise, self.submission)
            if not all(map(is_code, program.files)):
                return self._load(exercise, temporary_workspace(program, self._course.data, undo))
        return self.module(exercise)

    def _load(self, exercise: str, home: str = "") -> ModuleType:
        if exercise not in self.submission.answers:
            raise GraderFault(f"It uses the solution, and there is no solutions/{exercise}.py.")
        try:
            return load_solution(exercise, self.submission.sources(exercise), self._folder, home)
        except InputError as error:
            raise GraderFault(f"The solution does not load: {error}") from None
