"""Puts into a result what loading and the sandbox did to an answer."""

from gradelab.engine.report import ExerciseResult, Outcome
from gradelab.sandbox.answer import Answer


def note_loading(result: ExerciseResult, answer: Answer) -> None:
    """Brings the result up to date with what is known of the answer's loading."""
    loading = answer.loading
    result.load_error = loading.error or result.load_error
    result.stalled |= loading.stalled
    # An exercise's checks may be spread over several processes, each with its own load.
    lines = {line.where: line for line in result.skipped_lines if line.cost_points}
    known = {line.where: line for line in result.skipped_lines} | loading.skipped_lines
    result.skipped_lines = list((known | lines).values())
    result.missing_packages = list(dict.fromkeys([*result.missing_packages, *loading.missing_packages]))
    result.refused = list(dict.fromkeys([*result.refused, *loading.refused]))
    result.findings = list(dict.fromkeys([*result.findings, *loading.findings.values()]))


def note_failure(result: ExerciseResult, answer: Answer, error: BaseException, hidden: bool) -> None:
    """Called after each check that did not pass."""
    raised = answer.raised_by_student(error)
    if answer.stopped:
        answer.loading.note_stop(answer.stopped.reason)
    is_wrong = isinstance(error, AssertionError) and not raised
    answer.loading.note_failure(_names_used(answer, error), raised, is_wrong, hidden)
    note_loading(result, answer)


def explain_circumstances(answer: Answer, error: BaseException) -> tuple[Outcome, str] | None:
    """The outcome and message of a failed check, if the cause lies in the machine or in loading."""
    if fault := answer.loading.machine_fault(answer.raised_by_student(error)):
        return "grader_error", str(fault)
    is_misuse = isinstance(error, TypeError | AttributeError)
    if is_misuse and (reason := answer.loading.why_not_callable(_names_used(answer, error))):
        return "error", reason
    return None


def explain_absence(answer: Answer, name: str) -> tuple[Outcome, str]:
    """The outcome and message of a check that asked for a name which the answer lacks."""
    if reason := answer.loading.why_absent(name):
        return "error", reason
    return "missing", f"Your code does not define {name}. Keep the names that the stub has."


def _names_used(answer: Answer, error: BaseException) -> list[str]:
    absent = [error.name] if isinstance(error, AttributeError) and error.name else []
    return [*answer.called, *answer.used_names, *absent]
