"""What a course's stubs say about which exercise a file answers."""

from collections.abc import Sequence
from functools import cached_property
from hashlib import sha256

from gradelab.course.layout import STUBS, Course
from gradelab.course.stubs import original_stub
from gradelab.intake.code import Code, Stub
from gradelab.intake.names import ExerciseNames


class Finder:
    """Serves any number of submissions. `exercises` are those being graded, by default all."""

    def __init__(self, course: Course, exercises: Sequence[str] = (), *, is_own: bool = False) -> None:
        self.course, self._is_own = course, is_own
        self.exercises = tuple(exercises) or course.exercises
        self.names = ExerciseNames(course.exercises)

    @cached_property
    def stubs(self) -> dict[str, Stub]:
        return {exercise: Stub(exercise, self._stub_code(exercise)) for exercise in self.course.exercises}

    @cached_property
    def course_files(self) -> set[str]:
        """Modules that come with a handout or a project, and so are nobody's answer."""
        shipped = [*self.course.root.glob("*.py"), *self.course.root.glob(f"{STUBS}/*.py")]
        shipped += [] if self._is_own else self.course.root.glob("exercises/*.py")
        return {path.name for path in shipped} | {"__init__.py", "conftest.py", "grade.py", "setup.py"}

    @cached_property
    def fingerprint(self) -> str:
        """Of all that the course contributes to finding answers."""
        stubs = {name: stub.code.source for name, stub in self.stubs.items()}
        return sha256(ascii([self.exercises, stubs, sorted(self.course_files)]).encode()).hexdigest()

    def _stub_code(self, exercise: str) -> Code:
        kept, current = self.course.root / STUBS / f"{exercise}.py", self.course.stub(exercise)
        if self._is_own and not kept.is_file() and current.is_file():
            # The student may have finished and committed this file, and then it is no stub.
            code = Code(current.name, original_stub(self.course, exercise) or current.read_bytes())
            return code if code.has_placeholder else _signatures(exercise, code)
        for path in (kept, current):
            if path.is_file():
                return Code(path.name, path.read_bytes())
        # Without a stub, the solution says what an answer defines.
        path = self.course.solution(exercise)
        return _signatures(exercise, Code(path.name, path.read_bytes() if path.is_file() else b""))

    def fitting(self, code: Code, exercise: str) -> set[str]:
        """The exercise's functions that `code` has, as opposed to other functions of the same names."""
        stub = self.stubs[exercise]
        if stub.functions.isdisjoint(code.likely_names):
            return set()
        names = stub.functions & code.bindings.keys()
        exact = {name for name in names if self._has_signature(code, name, stub)}
        # Imported functions and renamed parameters count only where most of the exercise is there.
        similar = exact | {
            name
            for name in names
            if name not in code.definitions
            or len(code.parameters(name) or ()) == len(stub.code.parameters(name) or ())
        }
        return similar if 2 * len(similar) > len(stub.to_write) else exact

    def identifies(self, code: Code, exercise: str) -> bool:
        """Whether `code` has a function of this exercise that could be no other exercise's."""
        stub = self.stubs[exercise]
        for name in self.fitting(code, exercise):
            rivals = [other for other in self.stubs.values() if other is not stub and name in other.functions]
            if not rivals or (
                self._has_signature(code, name, stub)
                and not any(self._has_signature(code, name, other) for other in rivals)
            ):
                return True
        return False

    @staticmethod
    def _has_signature(code: Code, name: str, stub: Stub) -> bool:
        # A class, or a function with a syntax error, has no parameters to compare.
        return name in code.definitions and code.parameters(name) in (None, stub.code.parameters(name))


def _signatures(exercise: str, answer: Code) -> Code:
    """A stub with an empty function for each public one of `answer`."""
    public = [name for name in answer.definitions if not name.startswith("_")]
    lines = (f"def {name}({', '.join(answer.parameters(name) or ())}): pass\n" for name in public)
    return Code(f"{exercise}.py", "".join(lines).encode())
