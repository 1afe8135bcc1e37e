"""The screen that a student reads. Its own text is ASCII, and click drops its colour off a terminal."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from itertools import takewhile
from pathlib import Path, PurePosixPath
from typing import TYPE_CHECKING

from click import style, unstyle
from msgspec.structs import replace

from gradelab.course.layout import Course
from gradelab.course.submission import Submission
from gradelab.engine.report import CheckResult, ExerciseResult, Report, SkippedLine, total
from gradelab.intake.folder import SubmissionFolder
from gradelab.student import details
from gradelab.student.details import FAILING, wrap
from gradelab.student.hints import has_hints
from gradelab.student.obstacles import Obstacle, find_obstacles
from gradelab.student.questions import has_open_questions
from gradelab.support.text import printable

if TYPE_CHECKING:
    from gradelab.engine.grader import Grading


@dataclass(frozen=True)
class Screen:
    """Scores, the reason for each loss, and what to do next."""

    answers: SubmissionFolder
    submission: Submission
    report: Report
    faults: Mapping[str, str]
    revealed: Mapping[str, CheckResult] | None = None  # With --reveal: the hidden failures, unsealed, by id.
    shows_all: bool = False
    how_to_see_all: str = "Add --all to see each."

    @property
    def course(self) -> Course:
        return self.answers.course

    @cached_property
    def obstacles(self) -> dict[str, list[Obstacle]]:
        """By exercise. Someone else's answers are being marked now, so there is nothing to foresee."""
        return {
            each.id: details.unreported(each, find_obstacles(self.course.root, each.id, self.submission))
            if self.answers.is_own
            else []
            for each in self.report.exercises
        }

    def text(self) -> str:
        width = max(len(exercise.id) for exercise in self.report.exercises)
        lines = [style(printable(self.course.title), bold=True), ""]
        for exercise in self.report.exercises:
            lines.append(_score_line(exercise, width, self.status(exercise)))
            if below := self.details(exercise):
                lines += [*below, ""]
        if lines[-1]:
            lines.append("")
        lines += [style(_total_line(self.report, width), bold=True), *fault_lines(self.faults)]
        for doubt in self.doubts():
            lines += ["", *(style(line, fg="yellow") for line in wrap(doubt, ""))]
        for notice in (*self.practice_notice(), *self._reveal_notice()):
            lines += ["", *wrap(notice, "")]
        if steps := list(self._next_steps()):
            lines += ["", *steps]
        return "\n".join(lines)

    def is_waiting(self, exercise: ExerciseResult) -> bool:
        """Whether it is one of several, and its stub fails checks before the student has even opened it."""
        if len(self.report.exercises) == 1 or self.shows_all or not self.answers.is_own:
            return False
        is_failing = exercise.score is not None and any(each.outcome in FAILING for each in exercise.checks)
        return (
            is_failing
            and exercise.id in self.submission.answers
            and not self.answers.finder.has_begun(self.submission, exercise.id)
        )

    def status(self, exercise: ExerciseResult) -> str:
        if self.is_waiting(exercise):
            return style("not started", dim=True)
        if exercise.is_finished and self.obstacles[exercise.id]:
            return style("passed here, but marking will refuse a line", fg="yellow")
        return _status(exercise)

    def details(self, exercise: ExerciseResult) -> list[str]:
        if has_no_file(exercise) or self.is_waiting(exercise):
            return []
        revealed = self.revealed or {}
        exercise = replace(exercise, checks=[revealed.get(check.id, check) for check in exercise.checks])
        in_full = [check.id for check in exercise.checks if self.shows_all or check.id in revealed]
        path = self._origin(exercise.id)
        is_elsewhere = exercise.id not in PurePosixPath(path).with_suffix("").parts
        return [
            *wrap(f"Graded from {printable(path)}" * is_elsewhere, details.MARGIN),
            *details.loading_lines(exercise, self.skipped_lines(exercise)),
            *details.note_lines(exercise),
            *details.failure_lines(exercise, in_full, self.how_to_see_all),
            *self.marking_lines(exercise),
            *details.by_hand_lines(exercise),
        ]

    def marking_lines(self, exercise: ExerciseResult) -> list[str]:
        """An obstacle in a file that several exercises share is shown under the first."""
        earlier = takewhile(lambda name: name != exercise.id, self.obstacles)
        shown = {obstacle for name in earlier for obstacle in self.obstacles[name]}
        new = [obstacle for obstacle in self.obstacles[exercise.id] if obstacle not in shown]
        return details.marking_lines(self.course.root, exercise, new)

    def skipped_lines(self, exercise: ExerciseResult) -> list[SkippedLine]:
        return _skipped_lines(self.report, exercise)

    def doubts(self) -> Iterator[str]:
        """What was unclear about which file answers an exercise. A load error says the same of a bad file."""
        loaded = {exercise.id for exercise in self.report.exercises if not exercise.load_error}
        for doubt in self.submission.findings:
            if doubt.kind != "no-files" and (not doubt.exercises or loaded.intersection(doubt.exercises)):
                yield doubt.detail

    def practice_notice(self) -> Iterator[str]:
        exercises = self.report.exercises
        if withheld := total(self.course.settings.withheld_points.get(each.id, 0) for each in exercises):
            yield (
                f"These are practice checks. Hidden checks hold {withheld:g} more points and try other "
                "inputs, so passing here does not promise full marks: follow the whole docstring."
            )

    def _reveal_notice(self) -> Iterator[str]:
        hidden = [check for exercise in self.report.exercises for check in exercise.checks if check.hidden]
        if self.revealed is not None and not hidden:
            yield "There are no hidden checks here, so --reveal has nothing to show."
        elif self.revealed is None and any(check.outcome in FAILING for check in hidden):
            yield "Studying by yourself? Add --reveal to see why the hidden checks failed."

    def _next_steps(self) -> Iterator[str]:
        exercises = self.report.exercises
        if all(map(has_no_file, exercises)):
            yield f"There is nothing to grade in {_nearby(self.answers.path)}."
            yield "A submission holds .py files or notebooks. For a folder of students, use `batch`."
            return
        unfinished = [each for each in exercises if not each.is_finished or self.obstacles[each.id]]
        finished = [each.id for each in exercises if each.is_finished]
        following = unfinished[0] if unfinished and not self.faults else None
        if (
            following
            and not self.is_waiting(following)
            and any(c.outcome in FAILING for c in following.checks)
        ):
            if self.answers.is_own and has_hints(self.course, following.id):
                yield f"Stuck? python grade.py hint {following.id}"
        elif finished and self.answers.is_own and has_open_questions(self.course, finished[-1]):
            if self.course.plot(finished[-1]).is_file():
                yield f"See it work: python grade.py plot {finished[-1]}"
            yield f"Say why it does: python grade.py why {finished[-1]}"
        if following:
            path = self.answers.path
            yield f"Next: open {_nearby(path / self._origin(following.id) if path.is_dir() else path)}"

    def _origin(self, exercise: str) -> str:
        """The answer's path as it was handed in. Grading may know it by another."""
        path = self.submission.answers.get(exercise) or f"{exercise}.py"
        return self.submission.origin(path)


def summary(grading: "Grading") -> str:
    """The scores alone, to follow pytest's own account of the failures."""
    report = grading.report
    width = max(len(exercise.id) for exercise in report.exercises)
    lines = []
    for exercise in report.exercises:
        lines.append(_score_line(exercise, width, _status(exercise)))
        lines += details.loading_lines(exercise, _skipped_lines(report, exercise))
    return unstyle("\n".join([*lines, _total_line(report, width), *fault_lines(grading.faults)]))


def fault_lines(faults: Mapping[str, str]) -> list[str]:
    lines = []
    first_with = {fault: check for check, fault in reversed(list(faults.items()))}
    for fault, check in reversed(first_with.items()):
        lines += ["", style(f"Grader fault in {check}", fg="red"), *wrap(printable(fault), "  ")]
    return lines


def _skipped_lines(report: Report, exercise: ExerciseResult) -> list[SkippedLine]:
    """A line in a file that several exercises share is shown once: under the first that it cost, if any."""
    everywhere = [(each.id, line) for each in report.exercises for line in each.skipped_lines]
    shown_under: dict[tuple[str, str], str] = {}
    for name, line in sorted(everywhere, key=lambda pair: not pair[1].cost_points):
        shown_under.setdefault((line.where, line.reason), name)
    return [line for line in exercise.skipped_lines if shown_under[line.where, line.reason] == exercise.id]


def _points(score: float | None, maximum: float) -> str:
    return f"{'-' if score is None else f'{score:g}':>6}/{maximum:<4g}"


def _total_line(report: Report, width: int) -> str:
    return f"  {'Total':<{width}} {_points(report.score, report.max_score)}".rstrip()


def _score_line(exercise: ExerciseResult, width: int, status: str) -> str:
    return f"  {exercise.id:<{width}} {_points(exercise.score, exercise.max_score)} {status}".rstrip()


def _status(exercise: ExerciseResult) -> str:
    outcomes = {check.outcome for check in exercise.checks}
    unwritten = [
        check.functions[-1] for check in exercise.checks if check.outcome == "not_started" and check.functions
    ]
    if exercise.score is None:
        return style("not scored: a fault of the grader", fg="red")
    if outcomes == {"unmarked"}:
        return style("marked by hand later", dim=True)
    if exercise.is_finished:
        return style(
            "passed" if exercise.max_score else "passes practice; its points are all hidden", fg="green"
        )
    if outcomes - {"unmarked"} == {"not_started"}:
        return style("not started", dim=True)
    if has_no_file(exercise):
        return style(f"missing: there is no {exercise.id}.py", fg="yellow")
    if any(line.cost_points for line in exercise.skipped_lines):
        return style("a line was skipped", fg="red")
    return style(f"not started: {', '.join(dict.fromkeys(unwritten))}", dim=True) if unwritten else ""


def has_no_file(exercise: ExerciseResult) -> bool:
    return all(check.outcome == "missing" and "no file" in check.message for check in exercise.checks)


def _nearby(path: Path) -> str:
    return printable(str(path.relative_to(Path.cwd()) if path.is_relative_to(Path.cwd()) else path))
