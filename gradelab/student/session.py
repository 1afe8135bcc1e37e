"""Grading one folder of answers, and showing the result."""

from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

import click

from gradelab.course.submission import Copy, Submission
from gradelab.engine import open_grader
from gradelab.engine.report import ExerciseResult, Report, file_hashes
from gradelab.intake.folder import SubmissionFolder
from gradelab.intake.weighing import weigh
from gradelab.student.result_cache import ResultCache
from gradelab.student.screen import Screen
from gradelab.support.files import write_atomically

if TYPE_CHECKING:
    from gradelab.engine.grader import Grader, Grading


@dataclass(frozen=True)
class Session:
    answers: SubmissionFolder
    exercises: Sequence[str]
    seed: int = 0
    unconfined: bool = False
    reveals: bool = False
    shows_all: bool = False

    @contextmanager
    def grader(self, exercises: Sequence[str] = ()) -> Iterator["Grader"]:
        sandbox = self.answers.sandbox(self.unconfined)
        with open_grader(self.answers.course, sandbox, exercises or self.exercises) as grader:
            yield grader

    def grade(self, submission: Submission, exercises: Sequence[str] = ()) -> "Grading":
        with self.grader(exercises) as grader:
            return grader.grade(submission, self.seed)

    def weighed(self, submission: Submission, report: Report) -> Submission:
        """The submission with the findings that stand. Other copies of its answers are graded for that."""
        with ExitStack() as stack:
            grader = cache(lambda: stack.enter_context(self.grader()))  # Most folders have no copies.

            def grade(exercise: str, copy: Copy) -> ExerciseResult:
                return (
                    grader()
                    .grade(submission.trying(exercise, copy), self.seed, [exercise])
                    .report.exercises[0]
                )

            return replace(submission, findings=weigh(submission, report.exercises, grade))

    def screen(self, submission: Submission, grading: "Grading") -> Screen:
        revealed = grading.unsealed if self.reveals else None
        submission = self.weighed(submission, grading.report)
        return Screen(self.answers, submission, grading.report, grading.faults, revealed, self.shows_all)


def grade_and_show(session: Session, report_path: Path, reuses_results: bool) -> Report:
    submission = session.answers.read()
    # The cache holds nothing unsealed, and an unconfined answer can depend on any file at all.
    is_cacheable = session.answers.is_own and not session.reveals and not session.unconfined
    if is_cacheable:
        report, faults = _grade_changed(session, submission, report_path, reuses_results)
        screen = Screen(
            session.answers, session.weighed(submission, report), report, faults, shows_all=session.shows_all
        )
    else:
        screen = session.screen(submission, session.grade(submission))
    click.echo(screen.text())
    write_atomically(report_path, screen.report.to_json())
    return screen.report


def _grade_changed(
    session: Session, submission: Submission, report_path: Path, reuses_results: bool
) -> tuple[Report, dict[str, str]]:
    """The report and any faults of the grader."""
    cache = ResultCache(session.answers.course, submission, session.seed, report_path)
    cached = {name: found for name in session.exercises if reuses_results and (found := cache.get(name))}
    results = {name: each.result for name, each in cached.items()}
    changed = [name for name in session.exercises if name not in cached]
    if changed or not cached:
        fresh = session.grade(submission, changed)
        cache.store(fresh.report)
        results |= {each.id: each for each in fresh.report.exercises}
        confinement, faults = fresh.report.confinement, fresh.faults
    else:
        confinement, faults = cached[session.exercises[0]].confinement, {}
    return Report.of(
        [results[name] for name in session.exercises if name in results],
        confinement,
        file_hashes(submission.files),
    ), faults
