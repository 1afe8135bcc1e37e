"""Opens a submission's answer to one exercise, and reports what loading and the sandbox did to it."""

import re
import sys
from importlib.util import find_spec
from pathlib import Path

from gradelab.course.imports import ModuleIndex, imported_modules
from gradelab.course.layout import Course
from gradelab.course.submission import Submission
from gradelab.engine.loading_newer import is_newer_name, is_newer_syntax
from gradelab.engine.loading_report import affecting, skipped_line
from gradelab.engine.report import ExerciseResult, Outcome
from gradelab.sandbox.launch import Sandbox
from gradelab.sandbox.launch.disk import full_disk
from gradelab.sandbox.launch.process import killed_fault
from gradelab.sandbox.loading import refusals
from gradelab.sandbox.loading.packing import build_program
from gradelab.sandbox.loading.program import Mishap
from gradelab.sandbox.loading.remote import InProcessLoading, RemoteLoading
from gradelab.sandbox.loading.tracebacks import narrate
from gradelab.sandbox.standin.answer import RemoteAnswer
from gradelab.sandbox.standin.in_process import InProcessAnswer
from gradelab.sandbox.wire.exceptions import text_of
from gradelab.support.text import printable

Answer = RemoteAnswer | InProcessAnswer
# Where answers run: in a sandbox, or in this process, given the folder that they are in.
Place = Sandbox | Path
PACKAGES_LISTED = 5
# How the kernel, Python and the fork server say that a limit was reached.
LIMIT_SIGNS = {
    refusals.LARGE_PACKAGE: re.compile("failed to map segment"),
    refusals.OVER_LIMIT: re.compile(
        r"File too large|Too many open files|can't start new thread|^(wrote|started) more than \d"
    ),
}


def answer_source(exercise: str, submission: Submission) -> str:
    """The Python text of the answer's own file. Raises InputError if it cannot be read."""
    return next(iter(submission.sources(exercise).values()))


def open_answer(course: Course, exercise: str, submission: Submission, place: Place) -> Answer:
    """Raises InputError if the answer's file cannot be read."""
    program = build_program(course, exercise, submission)
    if isinstance(place, Path):
        return InProcessAnswer(InProcessLoading(place, program, course.data))
    return RemoteAnswer(RemoteLoading(place, program))


def note_loading(result: ExerciseResult, answer: Answer) -> None:
    """Called before each check, since a lost child is replaced and loads the answer again."""
    loading = answer.loading
    if loading.error:
        result.load_error = narrate(loading.error, loading.sources)
    result.stalled |= loading.stalled
    if loading.mishaps is not loading.reported:
        loading.reported = loading.mishaps
        shown = {line.where for line in result.skipped_lines}
        for line in (skipped_line(each, loading.sources) for each in loading.mishaps if each.is_skipped):
            if line.where not in shown:
                shown.add(line.where)
                result.skipped_lines.append(line)


def note_failure(result: ExerciseResult, answer: Answer, error: BaseException, hidden: bool) -> None:
    """Called after each check that did not pass. In a hidden check, an exception may hold the inputs."""
    loading, raised = answer.loading, answer.raised_by_student(error)
    costly = _costly(answer, error)
    places = {skipped_line(mishap, loading.sources).where for mishap in costly if mishap.is_skipped}
    for line in result.skipped_lines:
        line.cost_points |= line.where in places

    errors = [each for each in (raised, *(mishap.raised for mishap in costly)) if each]
    missing = [mishap.raised.missing_module for mishap in costly if mishap.raised]
    if raised and raised.missing_module:
        missing += _absent_imports(answer) if hidden else [raised.missing_module]
    packages = [printable(name.partition(".")[0], 60) for name in missing if name]
    result.missing_packages = list(dict.fromkeys([*result.missing_packages, *packages]))

    # One line may fail for want of what another was refused: a download, then reading the file.
    lacks_file = any(each.builtin == "FileNotFoundError" for each in errors)
    refused = loading.refused.union(*(each.refused for each in (loading.mishaps if lacks_file else costly)))
    if not refused and any(each.builtin == "PermissionError" and "[Errno" in each.message for each in errors):
        refused.add(refusals.FORBIDDEN)
    messages = [*(each.message[:600] for each in errors), answer.stopped.reason if answer.stopped else ""]
    refused.update(what for what, sign in LIMIT_SIGNS.items() if any(map(sign.search, messages)))
    unparsed = [
        skipped_line(each, loading.sources) for each in costly if each.reason.startswith("SyntaxError")
    ]
    if any(is_newer_syntax(line.text) for line in unparsed) or any(map(is_newer_name, errors)):
        refused.add(refusals.NEWER_PYTHON)
    # The answer looked somewhere else for a file that it came with.
    names = [place.rpartition("/")[2] for place in loading.program.data]
    if any(
        each.builtin == "FileNotFoundError" and f"/{name}" in each.message
        for each in errors
        for name in names
    ):
        refused.add(refusals.OUTSIDE_FILE)
    if loading.program.lacks_data and (costly or lacks_file):
        refused.add(refusals.LARGE_DATA)
    result.refused = [what for what in refusals.ADVICE if what in refused or what in result.refused]


def _costly(answer: Answer, error: BaseException) -> list[Mishap]:
    """The mishaps in loading that may be why a check ended with `error`."""
    mishaps = answer.loading.mishaps
    absent = [error.name] if isinstance(error, AttributeError | ImportError) and error.name else []
    found = affecting(mishaps, [*answer.called, *answer.used_names, *absent]) if mishaps else []
    # A name that is missing makes the function raise. So a wrong result has another cause.
    is_wrong_result = isinstance(error, AssertionError) and not answer.raised_by_student(error)
    return [mishap for mishap in found if mishap.is_masked or not is_wrong_result]


def _absent_imports(answer: Answer) -> list[str]:
    """The packages that the answer's text imports and that marking lacks."""
    program = answer.loading.program
    own = ModuleIndex(program.sources, program.path, program.answers)
    names = [
        name for source in program.sources.values() for name in imported_modules(source) if "." not in name
    ]
    foreign = [name for name in names if name and own.find(name) is None]
    if program.modules:
        return [name for name in foreign if name not in program.modules][:PACKAGES_LISTED]
    return [name for name in foreign if name not in sys.modules and not find_spec(name)][:PACKAGES_LISTED]


def explain_absence(answer: Answer, name: str) -> tuple[Outcome, str]:
    """The outcome and message of a check that asked for a name which the answer lacks."""
    for mishap in affecting(answer.loading.mishaps, [name])[::-1]:
        if mishap.is_skipped:
            line = skipped_line(mishap, answer.loading.sources)
            return "error", f"{name} is not defined, because {line.where} was skipped."
    return "missing", f"Your code does not define {name}. Keep the names that the stub has."


def explain_circumstances(answer: Answer, error: BaseException) -> tuple[Outcome, str] | None:
    """The outcome and message of a failed check, if the cause lies in the machine or in loading."""
    loading = answer.loading
    if loading.was_killed:
        return "grader_error", str(killed_fault())
    raised = answer.raised_by_student(error)
    if fault := full_disk([raised]):
        return "grader_error", str(fault)
    if mishap := _replacement(answer, error):
        line = skipped_line(mishap, loading.sources)
        return "error", (
            f"{printable(mishap.replaced, 60)} is no longer a function, because this line gave its name to "
            f"something else. Use another name there.\n{line.where}: {line.text}"
        )
    return None


def _replacement(answer: Answer, error: BaseException) -> Mishap | None:
    """The line such as `loss = loss(X, y)` that a check failed on."""
    replacements = [mishap for mishap in answer.loading.mishaps if mishap.replaced]
    used = [*answer.called, *answer.used_names]
    if replacements and "is not callable" in text_of(error):
        return next(iter(affecting(replacements, used) if used else replacements), None)
    # The check may stumble in some other way on a value that it takes for a function.
    if isinstance(error, AttributeError | TypeError) and not answer.raised_by_student(error):
        return next((mishap for mishap in replacements if mishap.replaced in used), None)
    return None
