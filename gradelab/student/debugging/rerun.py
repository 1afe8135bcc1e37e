"""Runs practice checks in this process, so that a debugger or a recorder can look inside the answer."""

import os
import signal
import threading
from collections.abc import Callable, Container
from contextlib import suppress
from types import FrameType

from gradelab.course.layout import Course
from gradelab.course.submission import Submission
from gradelab.engine.check import Check
from gradelab.engine.reference import Reference
from gradelab.engine.run import Run
from gradelab.engine.session import collected_checks
from gradelab.student.debugging.recording import Quit
from gradelab.student.session import Session
from gradelab.support.errors import InputError


def rerun(
    session: Session,
    submission: Submission,
    check_ids: Container[str],
    on_failure: Callable[[BaseException], object],
    stop_after: float = 0,
) -> None:
    """Stops at the first failure. After `stop_after` seconds, if any, it raises KeyboardInterrupt."""

    class WatchedRun(Run):
        def conclude(self, check: Check, error: BaseException | None) -> None:
            if error:  # The answer is still loaded here, so `on_failure` can call it again.
                alarm.cancel()
                on_failure(error)
                raise Quit
            super().conclude(check, error)

    course, folder, alarm = session.course, session.answers.path, threading.Timer(stop_after, _interrupt)
    with collected_checks(course, session.exercises, folder) as checks, suppress(Quit):
        if not (chosen := [check for check in checks if check.id in check_ids and not check.fault]):
            raise InputError("The debugger cannot run this kind of test. Use print(), and grade again.")
        run = WatchedRun(submission, session.seed, folder, course, Reference(course))
        try:
            if stop_after:
                signal.signal(signal.SIGINT, signal.default_int_handler)  # It may have come ignored.
                alarm.start()
            run.run_checks(chosen)
        finally:
            alarm.cancel()


def failing_call(error: BaseException) -> Callable[[], object] | None:
    """What makes the failing call again. Checks made with gradelab's helpers attach it to their failure."""
    return vars(error).get("repeat")


def is_students(course: Course) -> Callable[[FrameType], bool]:
    folder = f"{course.root / 'exercises'}{os.sep}"
    return lambda frame: frame.f_code.co_filename.startswith(folder)


def _interrupt() -> None:
    """Ctrl-C from another thread, in the way that also wakes a `sleep` on this platform."""
    if os.name == "nt":
        signal.raise_signal(signal.SIGINT)
    else:
        os.kill(os.getpid(), signal.SIGINT)
