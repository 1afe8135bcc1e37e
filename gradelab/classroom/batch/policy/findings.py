"""What an instructor should know about a student's results, and which of it holds their total."""

from collections.abc import Iterator

from msgspec.structs import replace

from gradelab.classroom.batch.store import AnswerResult, StoredAnswer
from gradelab.engine.report import ExerciseResult
from gradelab.findings import Finding, Kind
from gradelab.support.text import printable


def findings_on(answer: StoredAnswer, result: AnswerResult, marked: ExerciseResult) -> list[Finding]:
    """`marked` is the result's exercise with the marks that people gave."""
    found = list(causes_in(answer.files[0], marked)) if answer.files and marked.score is not None else []
    if marked.score is None:
        found.append((Kind.GRADER_ERROR, result.fault or f"{marked.id} has no score."))
    if answer.fault:
        found.append((Kind.GRADER_ERROR, f"The earlier score stands. {answer.fault}"))
    if result.plot_fault:
        found.append((Kind.PLOT, result.plot_fault))
    own = [Finding(kind, printable(" ".join(detail.split()), 400)) for kind, detail in found]
    return [replace(each, exercises=each.exercises or (marked.id,)) for each in (*marked.findings, *own)]


def remarks_on_loading(exercise: ExerciseResult, only_costly: bool = False) -> Iterator[str]:
    """What kept parts of an answer from running, as plain text."""
    if exercise.load_error:
        yield exercise.load_error
    for name in exercise.missing_packages:
        yield f"The answer imports {name}, which the grader does not have."
    for what in exercise.refused:
        yield f"The answer tried to {what}, which the grader does not allow."
    for line in exercise.skipped_lines:
        cost = "which cost points" if line.cost_points else "at no cost"
        if line.cost_points or not only_costly:
            yield f"{line.where} was skipped, {cost}: {line.text}\n{line.reason}"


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
