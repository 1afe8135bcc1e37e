"""Grading one folder of answers, and showing the result."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

import click
from msgspec import structs

from gradelab.course.layout import Course
from gradelab.course.source import python_text
from gradelab.course.submission import Copy, Submission
from gradelab.engine.report import ExerciseResult, Report, file_hashes
from gradelab.intake.folder import SubmissionFolder
from gradelab.intake.weighing import weigh
from gradelab.student.last_check import Seen, remember_check
from gradelab.student.result_cache import ResultCache
from gradelab.student.scores import score_of
from gradelab.student.screen import Screen
from gradelab.support.files import write_atomically
from gradelab.workers.opening import open_grader

if TYPE_CHECKING:
    from gradelab.engine.grader import Grader


@dataclass(frozen=True)
class Session:
    answers: SubmissionFolder
    exercises: Sequence[str]
    seed: int = 0
    unconfined: bool = False
    reveals: bool = False
    shows_all: bool = False
    report: Path = Path("report.json")

    @property
    def course(self) -> Course:
        return self.answers.course

    @contextmanager
    def grader(self, exercises: Sequence[str] = ()) -> Iterator["Grader"]:
        sandbox = self.answers.sandbox(self.unconfined)
        with open_grader(self.course, sandbox, exercises or self.exercises) as grader:
            yield grader

    def screen(self, submission: Submission, grader: "Grader", exercises: Sequence[str] = ()) -> Screen:
        """Grades these exercises, or all, with a grader that is open already."""
        grading = grader.grade(submission, self.seed, exercises)
        revealed = grading.unsealed if self.reveals else None
        weighed = self._weighed(submission, grading.report, lambda: grader)
        return Screen(self.answers, weighed, grading.report, grading.faults, revealed, self.shows_all)

    def screen_for(self, submission: Submission, reuses_results: bool = True) -> Screen:
        """Grades it, but for the exercises that have not changed since they were last graded."""
        # The cache holds nothing unsealed, and an unconfined answer can depend on any file at all.
        if not self.answers.is_own or self.reveals or self.unconfined:
            with self.grader() as grader:
                return self.screen(submission, grader)
        stored = ResultCache(self.course, submission, self.seed, self.report)
        cached = {name: found for name in self.exercises if reuses_results and (found := stored.get(name))}
        results = {name: each.result for name, each in cached.items()}
        changed = [name for name in self.exercises if name not in cached]
        needed = [name for name in self.exercises if name in changed or submission.copies.get(name)]
        with ExitStack() as stack:
            opened = cache(lambda: stack.enter_context(self.grader(needed)))
            if changed or not cached:
                fresh = opened().grade(submission, self.seed, changed)
                stored.store(fresh.report)
                results |= {each.id: each for each in fresh.report.exercises}
                confinement, faults = fresh.report.confinement, fresh.faults
            else:
                confinement, faults = cached[self.exercises[0]].confinement, {}
            in_order = [results[name] for name in self.exercises if name in results]
            report = Report.of(in_order, confinement, file_hashes(submission.files))
            weighed = self._weighed(submission, report, opened)
        return Screen(self.answers, weighed, report, faults, shows_all=self.shows_all)

    def _weighed(self, submission: Submission, report: Report, opened: Callable[[], "Grader"]) -> Submission:
        """The submission with the findings that stand. Other copies of its answers are graded for that."""

        def as_shown(result: ExerciseResult) -> ExerciseResult:
            points = None if result.score is None else score_of(self.course, result).points
            return structs.replace(result, score=points)

        def grade(name: str, copy: Copy) -> ExerciseResult:
            return as_shown(
                opened().grade(submission.trying(name, copy), self.seed, [name]).report.exercises[0]
            )

        return replace(submission, findings=weigh(submission, map(as_shown, report.exercises), grade))

    def remember(self, screen: Screen, file: Path | None = None) -> None:
        """Note that the student has seen these results. `file` is the notebook that a kernel checked."""
        for result in screen.report.exercises if self.answers.is_own else ():
            if result.score is not None and (sources := screen.submission.readable_sources(result.id)):
                answer = file or self.answers.path / next(iter(sources))
                seen = Seen(score_of(self.course, result), sources, str(answer), self.seed)
                remember_check(self.course, result.id, seen)

    def is_answered_by(self, exercise: str, notebook: bytes) -> bool:
        """False of a notebook that only tries out an answer which is in another file."""
        stub = self.answers.finder.stubs[exercise]
        return not (
            stub.names and stub.names.isdisjoint(stub.pattern.findall(python_text(".ipynb", notebook)))
        )

    def is_outside(self, file: Path) -> bool:
        """In a hosted Jupyter, a notebook may lie beside the handout and not inside it."""
        return not file.is_relative_to(self.answers.path)

    def path_of(self, exercise: str, file: Path) -> str:
        """The path that a file has in a submission, as the answer to `exercise`."""
        return exercise + file.suffix if self.is_outside(file) else self.name_of(file)

    def name_of(self, file: Path) -> str:
        return str(file) if self.is_outside(file) else file.relative_to(self.answers.path).as_posix()

    def with_file(self, submission: Submission, exercise: str, file: Path, data: bytes) -> Submission:
        return submission.with_answer(exercise, self.path_of(exercise, file), data)


def grade_and_show(session: Session, reuses_results: bool) -> Report:
    screen = session.screen_for(session.answers.read(), reuses_results)
    click.echo(screen.text())
    session.remember(screen)
    write_atomically(session.report, screen.report.to_json())
    return screen.report
