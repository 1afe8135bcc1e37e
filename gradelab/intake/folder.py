"""The folder that a student's command grades: their own `exercises/`, or what `--submission` names."""

from collections.abc import Sequence
from functools import cached_property
from pathlib import Path

from gradelab.course.layout import Course
from gradelab.course.submission import Submission, as_kept
from gradelab.intake.finder import Finder
from gradelab.intake.reading import find_in_folder, find_in_own
from gradelab.sandbox.launch import Mode, Sandbox
from gradelab.support.errors import InputError


class SubmissionFolder:
    def __init__(self, course: Course, folder: Path | None, exercises: Sequence[str] = ()) -> None:
        """`folder` may also be a zip or a single file. `exercises` are those to be graded, or all."""
        self.course, self.exercises = course, tuple(exercises)
        self.path = (folder or course.root / "exercises").resolve()
        self.is_own = self.path == course.root / "exercises"

    @cached_property
    def _finder(self) -> Finder:
        return Finder(self.course, self.exercises)

    def read(self) -> Submission:
        if self.is_own:
            found = find_in_own(
                self.course,
                {path: as_kept(path, data) for path, data in self.course.read("exercises").items()},
            )
        else:
            found = find_in_folder(self._finder, self.path, skip_links=True)
        if found.refused:
            raise InputError(found.doubts[0].detail)
        return found.submission()

    def sandbox(self, unconfined: bool = False) -> Sandbox:
        """One's own code runs even on a machine that cannot confine it. Someone else's does not."""
        mode: Mode = "unconfined" if unconfined else "best" if self.is_own else "confined"
        return Sandbox.for_course(self.course, mode, submission=None if self.is_own else self.path)
