"""Grading one folder of answers, and showing the result."""

from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager, ExitStack
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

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

    def only(self, *exercises: str) -> "Session":
        return replace(self, exercises=exercises)

    def grader(self) -> AbstractContextManager["Grader"]:
        return open_grader(self.course, self.answers.sandbox(self.unconfined), self.exercises)

    def grade(self, submission: Submission, afresh: bool = False, grader: "Grader | None" = None) -> Screen:
        """Reuses the result of each exercise that has not changed. A grader is opened only if needed."""
        # The cache holds nothing unsealed, and an unconfined answer can depend on any file at all.
        is_cached = self.answers.is_own and not (self.reveals or self.unconfined or grader)
        stored = ResultCache(self.course, submission, self.seed, self.report) if is_cached else None
        cached = {
            name: found for name in self.exercises if stored and not afresh and (found := stored.get(name))
        }
        changed = [name for name in self.exercises if name not in cached]
        needed = [name for name in self.exercises if name in changed or submission.copies.get(name)]
        with ExitStack() as stack:
            opened = cache(lambda: grader or stack.enter_context(self.only(*needed).grader()))
            fresh = opened().grade(submission, self.seed, changed) if changed or not cached else None
            if fresh and stored:
                stored.store(fresh.report)
            results = {name: each.result for name, each in cached.items()}
            results |= {each.id: each for each in fresh.report.exercises} if fresh else {}
            confinement = (fresh.report if fresh else cached[self.exercises[0]]).confinement
            in_order = [results[name] for name in self.exercises if name in results]
            report = Report.of(in_order, confinement, file_hashes(submission.files))
            weighed = self._weighed(submission, report, opened)
        revealed = fresh.unsealed if fresh and self.reveals else None
        return Screen(self.answers, weighed, report, fresh.faults if fresh else {}, revealed, self.shows_all)

    def _weighed(self, submission: Submission, report: Report, opened: Callable[[], "Grader"]) -> Submission:
        """The submission with the findings that stand. Other copies of its answers are graded for that."""

        def as_shown(result: ExerciseResult) -> ExerciseResult:
            points = None if result.score is None else score_of(self.course, result).points
            return structs.replace(result, score=points)

        def grade(name: str, copy: Copy) -> ExerciseResult:
            (result,) = opened().grade(submission.trying(name, copy), self.seed, [name]).report.exercises
            return as_shown(result)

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
        defined = stub.pattern.findall(python_text(".ipynb", notebook))
        return not stub.names or not stub.names.isdisjoint(defined)

    def is_outside(self, file: Path) -> bool:
        """In a hosted Jupyter, a notebook may lie beside the handout and not inside it."""
        return not file.is_relative_to(self.answers.path)

    def path_of(self, exercise: str, file: Path) -> str:
        """The path that a file has in a submission, as the answer to `exercise`."""
        return exercise + file.suffix if self.is_outside(file) else self.name_of(file)

    def name_of(self, file: Path) -> str:
        return str(file) if self.is_outside(file) else file.relative_to(self.answers.path).as_posix()
