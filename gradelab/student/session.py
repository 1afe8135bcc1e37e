"""Grading one folder of answers, once or again and again."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

import click

from gradelab.course import Course
from gradelab.errors import InputError
from gradelab.files import write_atomically
from gradelab.grading import open_grader
from gradelab.report import Report
from gradelab.submission import Answers, Files, sources_of
from gradelab.views.terminal import screen

if TYPE_CHECKING:
    from gradelab.grading.grader import Grader


@dataclass
class Session:
    course: Course
    exercises: Sequence[str]
    answers: Answers
    grader: "Grader"
    seed: int
    report_path: Path

    def grade(self) -> Report:
        report = self.grader.grade(self.answers.read(), self.seed)
        self.show(report)
        write_atomically(self.report_path, report.to_json())
        return report

    def show(self, report: Report) -> None:
        click.echo(screen(self.course, report, self.answers.folder, self.grader.faults))


@contextmanager
def open_session(
    course: Course, exercises: Sequence[str], folder: Path | None, seed: int, report: Path, unconfined: bool
) -> Iterator[Session]:
    answers = Answers(course, folder)
    with open_grader(course, answers.sandbox(unconfined), exercises) as grader:
        yield Session(course, exercises, answers, grader, seed, report)


def modules_of(exercise: str, files: Files) -> list[str]:
    """The names of the files that make up an answer: its own, and the helpers that it imports."""
    if f"{exercise}.py" not in files:
        return []
    try:
        return [f"{name}.py" for name in sources_of(exercise, files)]
    except InputError:  # Grading tells the student why it cannot be read.
        return [f"{exercise}.py"]
