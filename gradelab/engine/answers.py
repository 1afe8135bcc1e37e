"""Opens a submission's answer to one exercise, and reports what loading and the sandbox did to it."""

from collections.abc import Iterable
from pathlib import Path

from gradelab.course.layout import Course
from gradelab.course.submission import Submission
from gradelab.engine.report import ExerciseResult, Outcome
from gradelab.sandbox.launch import Sandbox
from gradelab.sandbox.launch.disk import full_disk
from gradelab.sandbox.launch.process import killed_fault
from gradelab.sandbox.launch.setup import SOLUTION, Role
from gradelab.sandbox.loading.packing import build_program
from gradelab.sandbox.loading.remote import InProcessLoading, RemoteLoading
from gradelab.sandbox.standin.answer import RemoteAnswer
from gradelab.sandbox.standin.in_process import InProcessAnswer

Answer = RemoteAnswer | InProcessAnswer
# Where answers run: in a sandbox, or in this process, given the folder that they are in.
Place = Sandbox | Path


def answer_source(exercise: str, submission: Submission) -> str:
    """The Python text of the answer's own file. Raises InputError if it cannot be read."""
    return next(iter(submission.sources(exercise).values()))


def open_answer(course: Course, exercise: str, submission: Submission, place: Place) -> Answer:
    """Raises InputError if the answer's file cannot be read."""
    program = build_program(course, exercise, submission)
    if isinstance(place, Path):
        return InProcessAnswer(InProcessLoading(place, program, course.data))
    return RemoteAnswer(RemoteLoading(place, program))


def open_remote_answer(
    course: Course,
    exercise: str,
    submission: Submission,
    sandbox: Sandbox,
    role: Role,
    packages: Iterable[str] = (),
    runs_on_load: bool = True,
) -> RemoteAnswer:
    program = build_program(course, exercise, submission)
    program.runs_on_load, program.writes_sources = runs_on_load, role != SOLUTION
    return RemoteAnswer(RemoteLoading(sandbox, program, role, packages))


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
    if isinstance(answer, RemoteAnswer) and answer.stopped:
        answer.loading.note_stop(answer.stopped)
    is_wrong = isinstance(error, AssertionError) and not raised
    answer.loading.note_failure(_names_used(answer, error), raised, is_wrong, hidden)
    note_loading(result, answer)


def explain_circumstances(answer: Answer, error: BaseException) -> tuple[Outcome, str] | None:
    """The outcome and message of a failed check, if the cause lies in the machine or in loading."""
    if answer.loading.was_killed:
        return "grader_error", str(killed_fault())
    raised = answer.raised_by_student(error)
    if fault := full_disk([raised]):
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
