"""The screen that a student reads. Its own text is ASCII, and click drops its colour off a terminal."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from itertools import takewhile
from pathlib import Path, PurePosixPath
from typing import TYPE_CHECKING

from click import style, unstyle
from msgspec.structs import replace

from gradelab.course.layout import Course
from gradelab.course.source import is_notebook
from gradelab.course.submission import Submission
from gradelab.engine.report import CheckResult, ExerciseResult, Report, SkippedLine
from gradelab.findings import Kind
from gradelab.intake.folder import SubmissionFolder
from gradelab.student import details
from gradelab.student.details import FAILING, wrap
from gradelab.student.hints import has_hints
from gradelab.student.obstacles import Obstacle, find_obstacles
from gradelab.student.questions import has_open_questions
from gradelab.student.redefinitions import redefinitions
from gradelab.student.scores import Score, score_of, sum_of
from gradelab.support.text import printable

if TYPE_CHECKING:
    from gradelab.engine.grader import GradedSubmission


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
    how_to_trace: str = "python grade.py debug {} --trace"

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

    @cached_property
    def scores(self) -> dict[str, Score]:
        return {each.id: score_of(self.course, each) for each in self.report.exercises}

    def text(self) -> str:
        lines = [style(printable(self.course.title), bold=True), "", *self.table(self.details)]
        lines += details.paragraphs(self.doubts(), "yellow")
        lines += details.paragraphs([*self.practice_notice(), *self._reveal_notice()])
        if steps := list(self._next_steps()):
            lines += ["", *steps]
        return "\n".join(lines)

    def table(self, lines_under: Callable[[ExerciseResult], list[str]]) -> list[str]:
        """A line for each exercise, and the total."""
        overall = sum_of(self.scores.values())
        widths = (
            max(map(len, [*self.scores, "Total"])),
            max(map(len, map(str, [*self.scores.values(), overall]))),
        )
        lines = []
        for exercise in self.report.exercises:
            lines.append(_score_line(exercise.id, self.scores[exercise.id], widths, self.status(exercise)))
            if below := [*self.question_lines(exercise), *lines_under(exercise)]:
                lines += [*below, ""]
        lines += [""] * bool(lines[-1])
        return [*lines, style(_score_line("Total", overall, widths), bold=True), *fault_lines(self.faults)]

    def question_lines(self, exercise: ExerciseResult) -> list[str]:
        """The points of each question, in a notebook that has several."""
        by_question: dict[str, list[CheckResult]] = {}
        for check in exercise.checks if exercise.id in self.course.masters else ():
            by_question.setdefault(check.number, []).append(check)
        if len(by_question) < 2 or has_no_file(exercise) or self.is_waiting(exercise):
            return []
        scores = {name: score_of(self.course, exercise, name) for name in by_question}
        widths = max(map(len, scores)), max(len(str(each)) for each in scores.values())
        return [
            "  " + _score_line(printable(name), scores[name], widths, _status(replace(exercise, checks=own)))
            for name, own in by_question.items()
        ]

    def is_waiting(self, exercise: ExerciseResult) -> bool:
        """Whether it is one of several, and its stub fails checks before the student has even opened it."""
        if len(self.report.exercises) == 1 or self.shows_all or not self.answers.is_own:
            return False
        is_failing = exercise.score is not None and details.has_failure(exercise)
        return is_failing and not self.answers.finder.has_begun(self.submission, exercise.id)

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
        trace = f"{details.MARGIN}To see what each line did: {self.how_to_trace.format(exercise.id)}"
        can_trace = self.answers.is_own and exercise.id not in self.course.masters
        return [
            *self.file_lines(exercise),
            *details.note_lines(exercise),
            *details.failure_lines(exercise, in_full, self.how_to_see_all),
            *[trace] * (can_trace and details.is_worth_tracing(exercise)),
            *self.marking_lines(exercise),
            *details.by_hand_lines(exercise),
        ]

    def file_lines(self, exercise: ExerciseResult) -> list[str]:
        """Which file was graded if that is not plain, and what in it was passed over."""
        path = self._origin(exercise.id)
        notes = [f"Graded from {printable(path)}"] * (
            exercise.id not in PurePosixPath(path).with_suffix("").parts
        )
        if not exercise.is_finished and is_notebook(path) and exercise.id not in self.course.masters:
            path, source = next(iter(self.submission.readable_sources(exercise.id).items()))
            notes += redefinitions(path, source, [line.where for line in exercise.skipped_lines])
        lines = [style(line, fg="yellow") for note in notes for line in wrap(note, details.MARGIN)]
        return lines + details.loading_lines(exercise, _skipped_lines(self.report, exercise))

    def marking_lines(self, exercise: ExerciseResult) -> list[str]:
        """An obstacle in a file that several exercises share is shown under the first."""
        earlier = takewhile(lambda name: name != exercise.id, self.obstacles)
        shown = {obstacle for name in earlier for obstacle in self.obstacles[name]}
        new = [obstacle for obstacle in self.obstacles[exercise.id] if obstacle not in shown]
        return details.marking_lines(self.course.root, exercise, new)

    def doubts(self) -> Iterator[str]:
        """What was unclear about which file answers an exercise. A load error says the same of a bad file."""
        loaded = {exercise.id for exercise in self.report.exercises if not exercise.load_error}
        for doubt in self.submission.findings:
            if doubt.kind != Kind.NO_FILES and (not doubt.exercises or loaded.intersection(doubt.exercises)):
                yield doubt.detail

    def practice_notice(self) -> Iterator[str]:
        if any(score.is_estimate for score in self.scores.values()):
            yield (
                "Scores here are estimates from the practice checks. Marking adds hidden checks that try "
                "other inputs, so follow the whole docstring."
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
        if following and not self.is_waiting(following) and details.has_failure(following):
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


def summary(grading: "GradedSubmission") -> str:
    """The points alone, to follow pytest's own account of the failures."""
    report, lines = grading.report, []
    widths = max(len(exercise.id) for exercise in report.exercises), 9
    for each in report.exercises:
        lines.append(_score_line(each.id, _points(each), widths, _status(each)))
        lines += details.loading_lines(each, _skipped_lines(report, each))
    lines.append(_score_line("Total", _points(report), widths))
    return unstyle("\n".join([*lines, *fault_lines(grading.faults)]))


def _points(result: Report | ExerciseResult) -> Score:
    return Score(result.score or 0, 0, result.max_score, is_known=result.score is not None)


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


def _score_line(name: str, score: Score, widths: tuple[int, int], status: str = "") -> str:
    return f"  {name:<{widths[0]}}  {score!s:>{widths[1]}}  {status}".rstrip()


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
        return style("passed", fg="green")
    if outcomes - {"unmarked"} == {"not_started"}:
        return style("not started", dim=True)
    if has_no_file(exercise):
        return style(f"missing: there is no {exercise.id}.py", fg="yellow")
    if any(line.cost_points for line in exercise.skipped_lines):
        return style("a line was skipped", fg="red")
    if unwritten:
        return style(f"not started: {', '.join(dict.fromkeys(unwritten))}", dim=True)
    run = [check.outcome == "passed" for check in exercise.checks if check.outcome != "unmarked"]
    return style(f"passes {sum(run)} of {len(run)} checks", fg="red")


def has_no_file(exercise: ExerciseResult) -> bool:
    return all(check.outcome == "missing" and "no file" in check.message for check in exercise.checks)


def _nearby(path: Path) -> str:
    return printable(str(path.relative_to(Path.cwd()) if path.is_relative_to(Path.cwd()) else path))
