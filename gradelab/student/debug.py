"""Reruns a failing practice check in this process, and opens the debugger in the student's code."""

import bdb
import os
import pdb
import re
import signal
import sys
import threading
from collections.abc import Sequence
from pathlib import Path
from traceback import walk_tb
from types import FrameType, TracebackType

import click

from gradelab.course.layout import Course
from gradelab.course.source import is_notebook
from gradelab.course.submission import Submission
from gradelab.engine.report import CheckResult, ExerciseResult
from gradelab.intake.folder import SubmissionFolder
from gradelab.student.details import FAILING
from gradelab.student.session import Session
from gradelab.support.errors import GraderFault, InputError

BREAKPOINT = re.compile(r"^[^#\n]*\b(breakpoint|set_trace)\(", re.MULTILINE)
# Goes in front of the answer while the failing check is sought, so that a breakpoint is not the failure.
SKIP_BREAKPOINTS = "__import__('sys').breakpointhook = __import__('pdb').set_trace = lambda *a, **k: None\n"
KEYS = "Type `p NAME` to print a variable, `ll` to list the function, `q` to quit."


class Quit(KeyboardInterrupt):
    """The debugger's `q`. Checks catch ordinary exceptions and would call the answer again."""


def debug_exercise(course: Course, exercise: str, seed: int) -> None:
    submission = SubmissionFolder(course, None).read()
    path = submission.answers.get(exercise)
    if not path:
        raise InputError(f"There is no file named {exercise}.py. `reset {exercise}` brings back its stub.")
    if is_notebook(path):
        raise InputError(
            f"{path} is a notebook, which has a debugger of its own. In a new cell, put %%debug on the "
            "first line, and below it the call that `check` shows."
        )
    sources = submission.sources(exercise)
    has_breakpoint = any(map(BREAKPOINT.search, sources.values()))
    unstopped = submission.with_answer(
        exercise, path, (SKIP_BREAKPOINTS * has_breakpoint + sources[path]).encode()
    )
    results, load_error = _practise(course, exercise, unstopped, seed)
    if load_error and not has_breakpoint:
        return click.echo(f"Mend this first.\n{load_error}")
    failure = next((result for result in results if result.outcome in FAILING), None)

    if failure:
        click.secho(f"First failing check: {failure.title}", bold=True)
    elif unwritten := [result.message for result in results if result.outcome != "passed"]:
        click.echo(f"No practice check fails on what you have written. {unwritten[0]}")
    else:
        click.echo("Every practice check passes.")
    if has_breakpoint:
        click.echo(f"It will stop at your breakpoint, where `n` runs a line and `c` carries on.\n{KEYS}")
    elif not failure:
        return click.echo("To step through your code, put breakpoint() in it and run this again.")
    elif failure.outcome == "crashed" or "MiB of memory" in failure.message:
        advice = "That would end the debugger too. Put breakpoint() early in the function and run this again."
        return click.echo(f"{failure.message.splitlines()[0]}\n{advice}")
    hangs = bool(failure and failure.outcome == "timeout" and not has_breakpoint)
    _rerun(course, exercise, submission, seed, [failure] if failure else results, hangs)


def _practise(
    course: Course, exercise: str, submission: Submission, seed: int
) -> tuple[list[CheckResult], str | None]:
    """The results and any load error, from the sandbox, where a hang or a crash does no harm."""
    with Session(SubmissionFolder(course, None), [exercise]).grader() as grader:
        practice = [check for check in grader.checks if not check.hidden]
        run = grader.run(submission, seed, practice)
        grading = grader.score(submission, seed, run, practice)
        if faults := grading.faults:
            raise GraderFault("\n".join(f"{check}: {fault}" for check, fault in faults.items()))
    return list(run.results.values()), _load_error(grading.report.exercises[0])


def _load_error(result: ExerciseResult) -> str | None:
    costly = [
        f"{line.where}: {line.text}\n{line.reason}" for line in result.skipped_lines if line.cost_points
    ]
    return result.load_error or "\n".join(costly) or None


def _rerun(
    course: Course,
    exercise: str,
    submission: Submission,
    seed: int,
    wanted: Sequence[CheckResult],
    hangs: bool,
) -> None:
    from gradelab.engine.grader import Grader
    from gradelab.engine.session import collected_checks

    bdb.BdbQuit = Quit  # type: ignore[assignment,misc]
    sys.breakpointhook = pdb.set_trace = _stop_in_caller
    own = OwnFrames(course.root / "exercises")
    alarm = threading.Timer(course.settings.limits.cpu_seconds, _interrupt)
    with collected_checks(course, [exercise], own.folder) as collected:
        grader = Grader(course, collected, own.folder)
        checks = [check for check in grader.checks if check.id in {result.id for result in wanted}]
        try:
            if hangs:
                signal.signal(signal.SIGINT, signal.default_int_handler)  # It may have come ignored.
                alarm.start()
            sys.setprofile(own.remember)
            run = grader.run(submission, seed, checks, stop_at_failure=True)
        except Quit:
            return
        except KeyboardInterrupt as interrupt:
            return own.inspect(interrupt, "It was interrupted here, while still running.")
        finally:
            sys.setprofile(None)
            alarm.cancel()

    *_, result = run.results.values()
    if load_error := _load_error(run.exercises[exercise]):
        click.echo(load_error)
    if result.outcome == "passed":
        click.echo("Passed." if len(wanted) > 1 else "Run alone, it passes. Do earlier calls leave state?")
    elif result.message:
        click.echo(result.message + f"\n{result.hint_line}" * bool(result.mistake))
        if run.last_error and result.outcome in FAILING:
            own.inspect(run.last_error, "This is where it was raised.")


def _stop_in_caller(*args: object, **keywords: object) -> None:
    """From Python 3.14, `q` at an ordinary breakpoint raises SystemExit, which looks like the answer's."""
    pdb.Pdb().set_trace(sys._getframe(1))


def _interrupt() -> None:
    """Ctrl-C from another thread, in the way that also wakes a `sleep` on this platform."""
    if os.name == "nt":
        signal.raise_signal(signal.SIGINT)
    else:
        os.kill(os.getpid(), signal.SIGINT)


class OwnFrames:
    """Finds the student's frames: where an exception passed, or else the call that gave the wrong result."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._prefix = f"{folder}{os.sep}"
        self._returned: FrameType | None = None
        # A check goes on calling the answer to name the mistake, so the last call may be a right one.
        self._wrong: dict[str, FrameType | None] = {}

    def _holds(self, frame: FrameType) -> bool:
        return frame.f_code.co_filename.startswith(self._prefix)

    def remember(self, frame: FrameType, event: str, result: object) -> None:
        """A frame that is referred to keeps its variables after it returns."""
        if event == "return" and self._holds(frame) and frame.f_code.co_name != "<module>":
            self._returned = frame
        elif event == "return" and isinstance(result, AssertionError):
            self._wrong.setdefault(str(result), self._returned)

    def inspect(self, error: BaseException, caption: str) -> None:
        sys.setprofile(None)
        steps = [(frame, line) for frame, line in walk_tb(error.__traceback__) if self._holds(frame)]
        call = next((frame for text, frame in self._wrong.items() if text in str(error)), self._returned)
        if not steps and call:
            steps = [(call, call.f_lineno)]
            caption = f"This is {call.f_code.co_name} as it returned, just before the check failed."
        traceback = None
        for frame, line in reversed(steps):
            traceback = TracebackType(traceback, frame, frame.f_lasti, line or frame.f_code.co_firstlineno)
        if traceback:
            click.secho(f"\n{caption}\n{KEYS}", bold=True)
            pdb.post_mortem(traceback)
