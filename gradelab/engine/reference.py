"""The course's solutions, as hidden checks use them."""

from types import ModuleType

from gradelab.course.layout import Course
from gradelab.course.submission import Submission
from gradelab.sandbox.loading.trusted import load_solution
from gradelab.support.errors import GraderFault, InputError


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
            return load_solution(exercise, self.submission.sources(exercise), self._folder)
        except InputError as error:
            raise GraderFault(f"The solution does not load: {error}") from None
