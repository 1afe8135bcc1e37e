"""A suite: checks that were written for another tool, and that run inside the answer's process."""

from collections.abc import Sequence
from typing import Protocol

from gradelab.course.submission import Submission
from gradelab.engine.check import Check
from gradelab.engine.report import ExerciseResult


class Suite(Protocol):
    """Belongs to one exercise. The grader still tries the solution, seals hidden results and scores."""

    @property
    def checks(self) -> Sequence[Check]:
        """In running order. They come from the course alone, and never from a submission."""

    def run(self, submission: Submission, seed: int, checks: Sequence[Check]) -> ExerciseResult:
        """Run some of `checks` on a submission that has an answer, and return their results, unsealed."""
