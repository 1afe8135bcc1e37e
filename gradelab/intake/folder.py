"""The folder that a student's command grades: their own `exercises/`, or what `--submission` names."""

from collections.abc import Sequence
from pathlib import Path

from gradelab.course.layout import Course
from gradelab.course.submission import Submission
from gradelab.intake.finder import Finder
from gradelab.intake.reading import read_path
from gradelab.sandbox.launch import Mode, Sandbox
from gradelab.support.errors import InputError


class SubmissionFolder:
    def __init__(self, course: Course, folder: Path | None, exercises: Sequence[str] = ()) -> None:
        """`folder` may also be a zip or a single file. `exercises` are those to be graded, or all."""
        self.course, self.exercises = course, tuple(exercises)
        self.path = (folder or course.root / "exercises").resolve()
        self.is_own = self.path == course.root / "exercises"
        self.finder = Finder(course, exercises, is_own=self.is_own)

    def read(self) -> Submission:
        if self.is_own and self.course.masters and not self.path.exists():
            raise InputError(
                "This course's exercises are masters, so it has no answers of its own. Prove them with "
                "`audit`, grade a notebook with `--submission FILE`, or work as a student in a `handout`."
            )
        submission = read_path(self.finder, self.path, "follow" if self.is_own else "skip")
        if submission.refused:
            raise InputError(submission.findings[0].detail)
        return submission

    def sandbox(self, unconfined: bool = False) -> Sandbox:
        """One's own code runs even on a machine that cannot confine it. Someone else's does not."""
        mode: Mode = "unconfined" if unconfined else "best" if self.is_own else "confined"
        return Sandbox.for_course(self.course, mode, submission=None if self.is_own else self.path)
