"""Opens a grader in this process."""

import gc
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from gradelab.course.layout import Course
    from gradelab.engine.grader import Grader
    from gradelab.engine.suite import Suite
    from gradelab.sandbox.launch import Sandbox


@contextmanager
def open_grader(course: "Course", sandbox: "Sandbox", exercises: Sequence[str]) -> Iterator["Grader"]:
    """A grader for these exercises. Leaving the block closes `sandbox` too."""
    with sandbox:
        # Imported here, so that pytest loads while the sandbox starts in the background.
        from gradelab.engine.grader import Grader
        from gradelab.engine.session import collected_checks

        suites: dict[str, Suite] = {}
        for name in (name for name in exercises if name in course.masters):
            from gradelab.masters.suite import MasterSuite

            suites[name] = MasterSuite(course.masters[name], sandbox)
        tested = [name for name in exercises if name not in suites]
        with ExitStack() as stack:
            checks = stack.enter_context(collected_checks(course, tested)) if tested or not suites else []
            grader = Grader(course, checks, sandbox, suites)
            gc.freeze()  # All that exists by now stays in use, so the garbage collector can skip it.
            yield grader
