"""The kinds of decision, as they are written in the files. Later releases must go on reading these.

A decision's subject is the question that it answers, so two different decisions on one subject conflict.
An `answer` field holds the key of the answer that the person was looking at.
"""

from datetime import date, datetime
from decimal import Decimal
from typing import Annotated

from msgspec import Meta, Struct
from msgspec.structs import astuple

Subject = tuple[str, ...]


class _Kind(Struct, frozen=True, omit_defaults=True, tag_field="kind"):
    def __post_init__(self) -> None:
        """The files can be edited by hand."""
        if any(isinstance(value, Decimal) and not abs(float(value)) < 1e9 for value in astuple(self)):
            raise ValueError("points must be an ordinary number")


class MarkGiven(_Kind, frozen=True, tag="mark"):
    student: str
    exercise: str
    answer: str
    check: str
    items: tuple[str, ...]  # By name, so that a change to the rubric reaches every mark.
    comment: str = ""

    @property
    def subject(self) -> Subject:
        return "mark", self.student, self.check


class PointsGiven(_Kind, frozen=True, tag="points"):
    student: str
    exercise: str
    answer: str
    points: Decimal  # Added to the exercise's score.
    reason: str
    graded: Decimal | None = None  # The grader's score at the time.

    @property
    def subject(self) -> Subject:
        return "points", self.student, self.exercise


class CommentMade(_Kind, frozen=True, tag="comment"):
    student: str
    exercise: str
    answer: str
    text: str
    file: str = ""
    line: int = 0

    @property
    def subject(self) -> Subject:
        """Includes the text, since two comments on one line do not contradict each other."""
        return "comment", self.student, self.exercise, self.answer, self.file, str(self.line), self.text


class GroupAnswered(_Kind, frozen=True, tag="group"):
    exercise: str
    group: str
    text: str
    points: Decimal
    graded: Decimal | None
    members: dict[str, str]  # The key of each member's answer. A regrade may draw the groups differently.

    @property
    def subject(self) -> Subject:
        return "group", self.exercise, self.group


class RubricChanged(_Kind, frozen=True, tag="rubric"):
    """A new worth for an item of a rubric, or a new item."""

    check: str
    item: str
    points: Decimal
    is_graders: bool = False  # Whether the grader's rubric had the item.

    @property
    def subject(self) -> Subject:
        return "rubric", self.check, self.item


class TimeGiven(_Kind, frozen=True, tag="time"):
    student: str
    reason: str
    time: datetime | None = None
    day: date | None = None  # If the time of day is not known.
    work: str | None = None  # The key of the student's work at the time.

    @property
    def subject(self) -> Subject:
        return "time", self.student


class ExtensionGiven(_Kind, frozen=True, tag="extension"):
    student: str
    reason: str
    until: datetime | None = None
    hours: Annotated[float, Meta(ge=0, le=366 * 24)] = 0

    @property
    def subject(self) -> Subject:
        return "extension", self.student


class ScoreGiven(_Kind, frozen=True, tag="score"):
    """A total in place of the graded one."""

    student: str
    reason: str
    score: Decimal
    work: str | None = None  # The key of the student's work at the time.

    @property
    def subject(self) -> Subject:
        return "score", self.student


class FindingAccepted(_Kind, frozen=True, tag="accept"):
    student: str
    token: str
    detail: str

    @property
    def subject(self) -> Subject:
        return "accept", self.student, self.token


class FileChosen(_Kind, frozen=True, tag="file"):
    student: str
    exercise: str
    path: str  # In the download.

    @property
    def subject(self) -> Subject:
        return "file", self.student, self.exercise


class RosterMatched(_Kind, frozen=True, tag="roster"):
    student: str
    row: str  # The id of the roster's row.

    @property
    def subject(self) -> Subject:
        return "roster", self.student


Decision = (
    MarkGiven
    | PointsGiven
    | CommentMade
    | GroupAnswered
    | RubricChanged
    | TimeGiven
    | ExtensionGiven
    | ScoreGiven
    | FindingAccepted
    | FileChosen
    | RosterMatched
)
