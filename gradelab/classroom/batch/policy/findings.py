"""What an instructor should know about a student's results, and which of it holds their total."""

from collections.abc import Iterator

from msgspec.structs import replace

from gradelab.classroom.batch.store import AnswerResult, StoredAnswer
from gradelab.engine.report import ExerciseResult
from gradelab.findings import Finding, Kind
from gradelab.support.text import printable


def findings_on(answer: StoredAnswer, result: AnswerResult, marked: ExerciseResult) -> list[Finding]:
    """`marked` is the result's exercise with the marks that people gave."""
    found = list(_on_grading(answer, result))
    if answer.files and marked.score is not None:
        found += causes_in(answer.files[0], marked)
    own = [Finding(kind, printable(" ".join(detail.split()), 400)) for kind, detail in found]
    return [replace(each, exercises=each.exercises or (marked.id,)) for each in (*marked.findings, *own)]


def _on_grading(answer: StoredAnswer, result: AnswerResult) -> Iterator[tuple[Kind, str]]:
    if result.exercise.score is None:
        yield Kind.GRADER_ERROR, result.fault or f"{result.exercise.id} has no score."
    if answer.fault:
        yield Kind.GRADER_ERROR, f"The earlier score stands. {answer.fault}"
    if result.plot_fault:
        yield Kind.PLOT, result.plot_fault


def causes_in(file: str, exercise: ExerciseResult) -> Iterator[tuple[Kind, str]]:
    outcomes = {check.outcome: check for check in reversed(exercise.checks)}
    if any(check.outcome == "unmarked" and check.max_points for check in exercise.checks):
        yield Kind.UNMARKED, f"{exercise.id} has points that a person must give."
    if exercise.is_finished or exercise.score == exercise.max_score:
        return
    if exercise.missing_packages:
        yield Kind.MISSING_PACKAGES, f"{file} needs {', '.join(exercise.missing_packages)}."
    if exercise.refused:
        yield Kind.SANDBOX_REFUSED, f"{file} tried to {' and to '.join(exercise.refused)}."
    if exercise.stalled:
        yield Kind.STALLED, f"The wall clock ended a check of {file}."
    elif "timeout" in outcomes:
        yield Kind.TIMEOUT, f"{file} used up its CPU time."
    if exercise.missing_packages or exercise.refused or exercise.findings:  # Those already name the cause.
        return
    if costly := [line for line in exercise.skipped_lines if line.cost_points]:
        yield Kind.LOAD_ERROR, f"{costly[0].where} was skipped, which cost points. {costly[0].reason}"
    elif exercise.load_error:
        yield Kind.LOAD_ERROR, f"{file} did not load. {exercise.load_error}"
    elif "missing" in outcomes:
        yield Kind.LOAD_ERROR, f"{file}: {outcomes['missing'].message}"
