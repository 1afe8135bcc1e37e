"""An answer, opened for checking. The engine sees nothing else of how it is loaded, confined or reached."""

from collections.abc import Iterable
from contextlib import AbstractContextManager
from pathlib import Path
from typing import Any, Protocol

from gradelab.course.layout import Course
from gradelab.course.submission import Submission
from gradelab.sandbox.launch import Sandbox
from gradelab.sandbox.launch.setup import ANSWER, SOLUTION, Role
from gradelab.sandbox.loading.account import Loading
from gradelab.sandbox.loading.packing import build_program
from gradelab.sandbox.loading.remote import InProcessLoading, RemoteLoading
from gradelab.sandbox.standin.answer import Call, RemoteAnswer
from gradelab.sandbox.standin.answer import Conditions as Conditions
from gradelab.sandbox.standin.connection import Stopped as Stopped
from gradelab.sandbox.standin.in_process import InProcessAnswer
from gradelab.sandbox.standin.solution import ConfinedSolution
from gradelab.sandbox.wire.exceptions import Raised

# Where answers run: in a sandbox, or in this process, given the folder that they are in.
Place = Sandbox | Path


class Answer(Protocol):
    """One exercise of one submission. The attributes are about the check that began last."""

    module: Any  # What a check calls `student`.
    called: list[str]  # The names of what the check called or found missing. The latest is last.
    used_names: set[str]
    was_used: bool
    stalled: bool  # The wall clock has ended a check.
    stopped: Stopped | None  # Why its process was ended, if it was.
    has_met_solution: bool  # Then nothing more that its process says may be shown.

    @property
    def loading(self) -> Loading:
        """What loading did, and what a failed check ran into."""

    @property
    def conditions(self) -> Conditions: ...

    @property
    def last_call(self) -> Call | None: ...

    def begin(self, conditions: Conditions) -> bool:
        """Start a check, and say whether earlier checks' objects are still valid."""

    def end(self) -> str:
        """Finish a check, and return what it printed."""

    def close(self) -> None:
        """End its process. The next check loads it again."""

    def set_aside(self) -> AbstractContextManager[None]: ...

    def import_module(self, name: str) -> Any: ...

    def raised_by_student(self, error: BaseException) -> Raised | None: ...


def open_answer(course: Course, exercise: str, submission: Submission, place: Place) -> Answer:
    """Raises InputError if the answer's file cannot be read."""
    if isinstance(place, Sandbox):
        return open_remote_answer(course, exercise, submission, place)
    return InProcessAnswer(InProcessLoading(place, build_program(course, exercise, submission), course.data))


def open_remote_answer(
    course: Course,
    exercise: str,
    submission: Submission,
    sandbox: Sandbox,
    role: Role = ANSWER,
    packages: Iterable[str] = (),
    runs_on_load: bool = True,
) -> RemoteAnswer:
    program = build_program(course, exercise, submission)
    program.runs_on_load, program.writes_sources = runs_on_load, role != SOLUTION
    return RemoteAnswer(RemoteLoading(sandbox, program, role, packages))


def solution_for(
    answer: Answer, course: Course, exercise: str, solutions: Submission, place: Place
) -> ConfinedSolution | None:
    """None if there is no solution, or if the answer is in this process and so is trusted."""
    if not (
        isinstance(answer, RemoteAnswer) and isinstance(place, Sandbox) and exercise in solutions.answers
    ):
        return None
    return ConfinedSolution(answer, lambda: open_remote_answer(course, exercise, solutions, place, SOLUTION))
