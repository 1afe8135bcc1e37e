"""Grading one student, on whichever worker is free."""

from contextlib import suppress
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from gradelab.batch.store import Result
from gradelab.errors import InputError
from gradelab.sandbox import Sandbox
from gradelab.submission import Files

if TYPE_CHECKING:
    from gradelab.grading.grader import Grader


@dataclass(frozen=True)
class GradeStudent:
    files: Files = field(repr=False)
    seed: int = field(repr=False)
    with_plots: bool
    conditions: str

    def __call__(self, grader: "Grader") -> Result:
        report = grader.grade(self.files, self.seed)
        faults = [f"{check.id}: {fault}" for check, fault in grader.faults.items()]
        return Result(self.conditions, report, self._plots(grader) if self.with_plots else {}, faults)

    def _plots(self, grader: "Grader") -> dict[str, bytes]:
        from gradelab.student.plot import draw

        course, sandbox = grader.judge.course, grader.judge.place
        assert isinstance(sandbox, Sandbox)
        plots = {}
        for exercise in course.exercises:
            if course.plot(exercise).is_file():
                with suppress(InputError):  # The report already says what is wrong with the answer.
                    plots[exercise] = draw(course, exercise, self.files, sandbox, seed=0)
        return plots
