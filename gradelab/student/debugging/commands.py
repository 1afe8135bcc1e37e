"""`debug` and `debug --trace`. Each first grades in the sandbox, where a hang or a crash does no harm."""

import bdb
import pdb
import re
import sys
from contextlib import suppress
from traceback import walk_tb
from types import FrameType, TracebackType

import click

from gradelab.course.source import is_notebook
from gradelab.course.submission import Submission
from gradelab.engine.report import CheckResult, ExerciseResult
from gradelab.student import details
from gradelab.student.debugging.recording import Quit, Recorder
from gradelab.student.debugging.rerun import failing_call, is_students, rerun
from gradelab.student.debugging.trace import trace_text
from gradelab.student.session import Session
from gradelab.support.errors import GraderFault, InputError

BREAKPOINT = re.compile(r"^[^#\n]*\b(breakpoint|set_trace)\(", re.MULTILINE)
# Goes in front of the answer while the failing check is sought, so that a breakpoint is not the failure.
SKIP_BREAKPOINTS = "__import__('sys').breakpointhook = __import__('pdb').set_trace = lambda *a, **k: None\n"
KEYS = "Type `p NAME` to print a variable, `ll` to list the function, `q` to quit."
PASSES_ALONE = "Run alone, this check passes. Do earlier calls leave something behind?"


def trace_exercise(session: Session, submission: Submission) -> str:
    """The first failure, and what each line did in the call that gave it."""
    result, failure = _first_failure(session, submission)
    if not failure or _cannot_rerun(result, failure):
        return _cannot_rerun(result, failure)
    sys.breakpointhook = pdb.set_trace = lambda *args, **keywords: None
    recorder, errors = Recorder(is_students(session.course)), list[BaseException]()

    def record_failing_call(error: BaseException) -> None:
        errors.append(error)
        if repeat := failing_call(error):
            with suppress(Exception), recorder:
                repeat()

    hangs = failure.outcome == "timeout"
    with suppress(KeyboardInterrupt):
        if not hangs:
            rerun(session, submission, [failure.id], record_failing_call)
        if hangs or (errors and not recorder.calls):  # The check does not say which of its calls was wrong.
            with recorder:
                seconds = 2 * session.course.settings.limits.cpu_seconds * hangs
                rerun(session, submission, [failure.id], lambda error: None, seconds)
    lines = [*details.failure_text(failure), trace_text(recorder.calls), ""]
    if not (errors or hangs):
        lines.append(PASSES_ALONE)
    elif not recorder.calls:
        lines.append("The check called no function of yours, so there are no lines to show.")
    elif recorder.is_cut_short or hangs:
        lines.append("It was stopped here, while still running.")
    if recorder.call_count > len(recorder.calls):
        lines.append(f"These are the last {len(recorder.calls)} of the check's {recorder.call_count} calls.")
    return "\n".join(lines).rstrip()


def debug_exercise(session: Session, submission: Submission) -> None:
    (exercise,) = session.exercises
    path, sources = submission.answers.get(exercise, ""), submission.sources(exercise)
    if is_notebook(path):
        raise InputError(
            f"{path} is a notebook, which has a debugger of its own. In a new cell, put %%debug on the "
            "first line, and below it the call that `check` shows. Or add --trace here."
        )
    bdb.BdbQuit = Quit  # type: ignore[assignment,misc]
    # From Python 3.14, `q` at an ordinary breakpoint raises SystemExit, which looks like the answer's.
    sys.breakpointhook = pdb.set_trace = lambda *args, **keywords: pdb.Pdb().set_trace(sys._getframe(1))
    if any(map(BREAKPOINT.search, sources.values())):
        unstopped = submission.with_answer(exercise, path, (SKIP_BREAKPOINTS + sources[path]).encode())
        result, failure = _first_failure(session, unstopped)
        click.echo(f"Failing check: {failure.title}" if failure else "No practice check fails.")
        click.echo(f"It will stop at your breakpoint, where `n` runs a line and `c` carries on.\n{KEYS}")
        checks = [failure] if failure else [check for check in result.checks if not check.hidden]
        return rerun(session, submission, [check.id for check in checks], lambda error: None)
    result, failure = _first_failure(session, submission)
    if not failure or _cannot_rerun(result, failure):
        advice = "To step through your code, put breakpoint() in it and run this again."
        return click.echo(f"{_cannot_rerun(result, failure)}\n{advice}")
    click.echo("\n".join(details.failure_text(failure)))
    _post_mortem(session, submission, failure)


def _post_mortem(session: Session, submission: Submission, failure: CheckResult) -> None:
    """Opens the debugger where the answer raised an error or was stuck, or else in the wrong call."""
    is_own, returned, errors = is_students(session.course), list[FrameType](), list[BaseException]()

    def remember(frame: FrameType, event: str, result: object) -> None:
        if event == "return" and is_own(frame) and frame.f_code.co_name != "<module>":
            returned[:] = [frame]  # A frame that is referred to keeps its variables.

    def inspect(error: BaseException, caption: str = "This is where it was raised.") -> None:
        errors.append(error)
        steps = [(frame, line) for frame, line in walk_tb(error.__traceback__) if is_own(frame)]
        if not steps and (repeat := failing_call(error)):
            with suppress(Exception):
                repeat()
        sys.setprofile(None)
        if not steps and returned:
            steps = [(returned[0], returned[0].f_lineno)]
            caption = f"This is {returned[0].f_code.co_name} as it returned, just before the check failed."
        traceback = None
        for frame, line in reversed(steps):
            traceback = TracebackType(traceback, frame, frame.f_lasti, line or frame.f_code.co_firstlineno)
        if traceback:
            click.secho(f"\n{caption}\n{KEYS}", bold=True)
            pdb.post_mortem(traceback)

    seconds = session.course.settings.limits.cpu_seconds * (failure.outcome == "timeout")
    try:
        sys.setprofile(remember)
        rerun(session, submission, [failure.id], inspect, seconds)
    except KeyboardInterrupt as interrupt:
        inspect(interrupt, "It was interrupted here, while still running.")
    if not errors:
        click.echo(PASSES_ALONE)


def _first_failure(session: Session, submission: Submission) -> tuple[ExerciseResult, CheckResult | None]:
    if session.exercises[0] in session.course.masters:
        raise InputError(
            "This exercise's tests are cells. Run one in the notebook, then %debug in a new cell."
        )
    screen = session.grade(submission)
    if screen.faults:
        raise GraderFault("\n".join(f"{check}: {fault}" for check, fault in screen.faults.items()))
    (result,) = screen.report.exercises
    return result, details.failure_to_trace(result)


def _cannot_rerun(result: ExerciseResult, failure: CheckResult | None) -> str:
    """Why there is nothing to look into. Empty if there is."""
    if broken := details.loading_fault(result):
        return broken
    if not failure:
        unwritten = [each.message for each in result.checks if not each.hidden and each.outcome != "passed"]
        return f"No practice check fails on what you have written. {''.join(unwritten[:1])}".strip()
    if failure.outcome == "crashed" or "MiB of memory" in failure.message:
        return f"{failure.message.splitlines()[0]}\nThat would end this command too."
    return ""
