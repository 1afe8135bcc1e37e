"""What people decided about one student at the review desk, and what that does to an exercise's score.

A decision about an answer names the answer's key, and applies only while the student's answer has that key.
"""

from collections.abc import Iterable
from decimal import Decimal
from typing import Self

from msgspec import Struct
from msgspec.structs import replace

from gradelab.classroom.batch.policy.adjustments import Adjustment
from gradelab.classroom.batch.policy.totals import ZERO
from gradelab.classroom.platforms.roster.cells import exact
from gradelab.engine.report import CheckResult, ExerciseResult
from gradelab.findings import Finding, Kind


class HandMark(Struct, frozen=True):
    """The points that a person gave for one check."""

    exercise: str
    answer: str
    check: str
    items: dict[
        str, Decimal | None
    ]  # The rubric items that apply. None is worth what the grader's rubric says.
    comment: str = ""
    reweighted: tuple[str, ...] = ()  # Items with a new worth, which count only while the grader has them.


class PointsChange(Struct, frozen=True):
    """Points added to an exercise, or taken off it, before any late penalty."""

    exercise: str
    answer: str
    points: Decimal
    reason: str
    graded: Decimal | None = None  # The grader's score when the points were given.
    is_for_group: bool = False  # If so, nobody may have looked at this student, so it settles no finding.

    def may_count_twice(self, score: float | None) -> bool:
        """Whether the grader's score has since moved the same way, as when a disputed check is mended."""
        return (
            score is not None and self.graded is not None and (exact(score) - self.graded) * self.points > 0
        )


class Comment(Struct, frozen=True):
    """A remark on an answer, or on one line of one of its files."""

    exercise: str
    answer: str
    text: str
    file: str = ""
    line: int = 0  # From 1.


class Decisions(Struct, frozen=True, omit_defaults=True):
    marks: list[HandMark] = []
    points: list[PointsChange] = []
    comments: list[Comment] = []
    adjustments: list[Adjustment] = []  # A time or a score here comes before one in a file of adjustments.
    scored_work: str | None = None  # The key of the work for which a score in `adjustments` was given.
    timed_work: str | None = None  # Likewise for a time of submission.
    accepted: list[str] = []  # The tokens of findings.
    files: dict[str, str] = {}  # By exercise: the path in the download that answers it.
    roster_row: str = ""  # The id of the roster's row for this submitter.
    attention: list[Finding] = []  # Such as a conflict between two markers.

    def on_answers(self, keys: dict[str, str]) -> tuple[Self, list[str]]:
        """The decisions that fit the answers with these keys, and the exercises for which some do not."""
        current = replace(
            self,
            marks=[each for each in self.marks if keys.get(each.exercise) == each.answer],
            points=[each for each in self.points if keys.get(each.exercise) == each.answer],
            comments=[each for each in self.comments if keys.get(each.exercise) == each.answer],
        )
        return current, sorted({exercise for exercise, _ in self._subjects() - current._subjects()})

    def with_marks_of(self, teammate: "Decisions", student: str) -> Self:
        """These decisions, with a teammate's marks where they have none. Differing marks conflict."""
        own = {(each.check, each.answer): each for each in self.marks}
        added = [each for each in teammate.marks if (each.check, each.answer) not in own]
        conflicts = [
            Finding(Kind.CONFLICT, "A teammate has another mark for the same answer.", (each.exercise,))
            for each in teammate.marks
            if own.get((each.check, each.answer), each).items.keys() != each.items.keys()
        ]
        return replace(
            self, marks=self.marks + added, attention=list(dict.fromkeys(self.attention + conflicts))
        )

    def shared_with(self, teammate: "Decisions") -> "Decisions":
        """The marks, which a team shares, and the points and comments that a teammate has too."""
        return Decisions(
            marks=self.marks,
            points=[each for each in self.points if each in teammate.points],
            comments=[each for each in self.comments if each in teammate.comments],
        )

    def with_rubrics(self, exercises: Iterable[ExerciseResult]) -> Self:
        """These decisions with each rubric item's worth filled in. Marks with unknown items are dropped."""
        if not self.marks:
            return self
        rubrics = {check.id: check.rubric for exercise in exercises for check in exercise.checks}
        marks = []
        for mark in self.marks:
            rubric = rubrics.get(mark.check, {})
            needed = {*mark.reweighted, *(item for item, worth in mark.items.items() if worth is None)}
            if needed <= rubric.keys():
                items = {
                    item: exact(rubric[item]) if worth is None else worth
                    for item, worth in mark.items.items()
                }
                marks.append(replace(mark, items=dict(items)))
        return replace(self, marks=marks)

    def applied_to(self, exercise: ExerciseResult) -> ExerciseResult:
        """`exercise` with its marks and changes of points. Its score stays between 0 and its maximum."""
        marks = {each.check: each for each in self.marks if each.exercise == exercise.id}
        changes = [each.points for each in self.points if each.exercise == exercise.id]
        if exercise.score is None or not (marks or changes):
            return exercise
        checks = [_marked(check, marks.get(check.id)) for check in exercise.checks]
        score = sum([*(exact(check.points) for check in checks), *changes], ZERO)
        return replace(exercise, checks=checks, score=_within(score, exercise.max_score))

    def _subjects(self) -> set[tuple[str, str]]:
        decided: list[HandMark | PointsChange | Comment] = [*self.marks, *self.points, *self.comments]
        return {(each.exercise, each.answer) for each in decided}


def _marked(check: CheckResult, mark: HandMark | None) -> CheckResult:
    if not mark or check.outcome != "unmarked":
        return check
    points = _within(sum((worth or ZERO for worth in mark.items.values()), ZERO), check.max_points)
    return replace(
        check, points=points, outcome="passed" if points == check.max_points else "failed", message=""
    )


def _within(points: Decimal, maximum: float) -> float:
    return min(max(float(points), 0.0), maximum)
