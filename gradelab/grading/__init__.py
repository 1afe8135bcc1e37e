"""Runs a course's checks on a submission, and scores it."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from gradelab.course import Course
    from gradelab.grading.grader import Grader
    from gradelab.sandbox import Sandbox


@contextmanager
def open_grader(course: "Course", sandbox: "Sandbox", exercises: Sequence[str]) -> Iterator["Grader"]:
    """A grader that closes `sandbox` with itself. pytest loads while the sandbox starts."""
    with sandbox:
        from gradelab.grading.grader import Grader

        with Grader(course, sandbox, exercises) as grader:
            yield grader
