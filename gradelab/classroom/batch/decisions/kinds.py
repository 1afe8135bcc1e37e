"""The kinds of decision, as they are written in the files. Later releases must go on reading these.

A decision's subject is the question that it answers, so two different decisions on one subject conflict.
As text, a decision leaves out its student, whose name may be hidden.
"""

from datetime import date, datetime, timedelta
from decimal import Decimal
from typing import Annotated, ClassVar, Literal

from msgspec import Meta, Struct
from msgspec.structs import astuple

from gradelab.classroom.batch.policy.late import shown
from gradelab.classroom.platforms.roster.cells import exact, plain, signed

Subject = tuple[str, ...]
LateBy = Literal["gradelab", "platform"]


class _Kind(Struct, frozen=True, kw_only=True, omit_defaults=True, tag_field="kind"):
    about: ClassVar[str] = ""  # Its subject in words. Empty if such decisions never conflict.
    subject_fields: ClassVar[tuple[str, ...]] = ()  # Those that tell one subject of this kind from another.
    source: str = ""  # Where it comes from, unless that is a line of the decision files.

    def __post_init__(self) -> None:
        """The files can be edited by hand."""
        if any(isinstance(value, Decimal) and not abs(float(value)) < 1e9 for value in astuple(self)):
            raise ValueError("points must be an ordinary number")

    @property
    def subject(self) -> Subject:
        return str(self.__struct_config__.tag), *(str(getattr(self, name)) for name in self.subject_fields)


class _Shareable(_Kind, frozen=True, kw_only=True):
    for_team: bool = False  # Whether it counts for everyone who is graded on the same submission.
    teammates: tuple[str, ...] = ()  # At the time. They keep the decision if its student leaves the class.


class OnStudent(_Shareable, frozen=True):
    student: str


class OnAnswer(OnStudent, frozen=True):
    """It counts only while the student's answer is the one that the person was looking at."""

    exercise: str
    answer: str  # That answer's key.


class MarkGiven(OnAnswer, frozen=True, tag="mark"):
    about = "a mark"
    subject_fields = ("check",)
    check: str
    items: tuple[str, ...]  # By name, so that a change to the rubric reaches every mark.
    comment: str = ""
    points: Decimal = Decimal(0)  # Besides those of the items.

    def __str__(self) -> str:
        parts = [*self.items, *([_as_points(self.points)] if self.points else [])]
        return f"Marked {self.exercise}: {'; '.join(parts) or 'no item applies'}. {self.comment}".strip()


class PointsGiven(OnAnswer, frozen=True, tag="points"):
    about = "a change of points"
    subject_fields = ("exercise",)
    points: Decimal  # Added to the exercise's score, before any late penalty.
    reason: str
    graded: Decimal | None = None  # The grader's score at the time.
    settles: tuple[str, ...] | None = None  # The tokens of the findings it answers. 0.2.0 did not say.

    def __str__(self) -> str:
        return f"{_as_points(self.points)} on {self.exercise}: {self.reason}"


class CommentMade(OnAnswer, frozen=True, tag="comment"):
    # With the text, since two comments on one line do not contradict each other.
    subject_fields = ("exercise", "answer", "file", "line", "text")
    text: str
    file: str = ""
    line: int = 0  # From 1. In a notebook it counts through all the cells.
    place: str = ""  # That line as the listing names it.

    @property
    def where(self) -> str:
        return f"{self.file}, {self.place or f'line {self.line}'}" if self.line else ""

    def __str__(self) -> str:
        return f"Comment on {self.where or self.exercise}: {self.text}"


class GroupAnswered(_Kind, frozen=True, tag="group"):
    about = "what a group is told"
    subject_fields = ("exercise", "group")
    exercise: str
    group: str
    text: str
    points: Decimal
    graded: Decimal | None
    members: dict[str, str]  # The key of each member's answer. A regrade may draw the groups differently.

    def for_member(self, student: str) -> PointsGiven | CommentMade:
        answer = student, self.exercise, self.members[student]
        if self.points:
            return PointsGiven(*answer, self.points, self.text, self.graded, settles=(), source="a group")
        return CommentMade(*answer, self.text, source="a group")

    def __str__(self) -> str:
        given = _as_points(self.points) if self.points else "Comment"
        return f"{given} on {self.exercise} for a group of {len(self.members)}: {self.text}"


class GroupLeft(OnStudent, frozen=True, tag="leave"):
    subject_fields = ("exercise", "group")
    exercise: str
    group: str

    def __str__(self) -> str:
        return f"Taken out of a group of answers to {self.exercise}"


class RubricChanged(_Kind, frozen=True, tag="rubric"):
    """A new worth or wording for an item of a rubric, or a new item."""

    about = "an item of a rubric"
    subject_fields = ("check", "item")
    check: str
    item: str  # The name that marks use, which is the item's first wording.
    points: Decimal
    is_graders: bool = False  # Whether the grader's rubric had the item.
    wording: str = ""

    def __str__(self) -> str:
        renamed = f" reads \u201c{self.wording}\u201d and" if self.wording else ""
        return f"The rubric item \u201c{self.item}\u201d{renamed} is worth {plain(self.points)}"


class TimeGiven(OnStudent, frozen=True, tag="time"):
    about = "the time of submission"
    reason: str
    time: datetime | None = None
    day: date | None = None  # If the time of day is not known.
    work: str | None = None  # The key of the attempt that it is the time of.

    @classmethod
    def at(cls, student: str, reason: str, moment: date) -> "TimeGiven":
        return (
            cls(student, reason, moment) if isinstance(moment, datetime) else cls(student, reason, day=moment)
        )

    @property
    def moment(self) -> date | None:
        return self.time or self.day

    def __str__(self) -> str:
        return f"Counted as submitted on {self.moment and shown(self.moment)}: {self.reason}"


class ExtensionGiven(OnStudent, frozen=True, tag="extension"):
    about = "an extension"
    reason: str
    until: datetime | None = None
    hours: Annotated[float, Meta(ge=0, le=366 * 24)] = 0

    @classmethod
    def of(cls, student: str, reason: str, given: timedelta | datetime) -> "ExtensionGiven":
        if isinstance(given, datetime):
            return cls(student, reason, given)
        return cls(student, reason, hours=given / timedelta(hours=1))

    @property
    def to(self) -> timedelta | datetime:
        return self.until or timedelta(hours=self.hours)

    @property
    def length(self) -> str:
        """Such as "2 days", or else the new deadline."""
        hours = round(exact(self.hours), 2)
        amount, unit = (hours, "hour") if hours % 24 else (hours / 24, "day")
        return shown(self.until) if self.until else f"{plain(amount)} {unit}{'' if amount == 1 else 's'}"

    def __str__(self) -> str:
        return f"Extension {'until' if self.until else 'of'} {self.length}: {self.reason}"


class SlipDaysSpent(OnStudent, frozen=True, tag="slip-days"):
    """Made by `term`, which sees every assignment."""

    days_late: int  # As it found them.
    used: int
    left: int  # After this assignment.
    waits_for: str = ""  # An earlier assignment that may yet use some.

    def __str__(self) -> str:
        return f"Slip days: {self.used} used on this assignment, and {self.left} left after it"


class ScoreGiven(OnStudent, frozen=True, tag="score"):
    """A total in place of the graded one."""

    about = "the total"
    reason: str
    score: Decimal
    work: str | None = None  # The key of the attempt that it was given for.

    def __str__(self) -> str:
        return f"Total set to {plain(self.score)}: {self.reason}"


class TotalAdjusted(OnStudent, frozen=True, tag="adjust"):
    """Points added after the late penalty."""

    reason: str
    points: Decimal

    def __str__(self) -> str:
        return f"{_as_points(self.points)} on the total: {self.reason}"


class FindingAccepted(OnStudent, frozen=True, tag="accept"):
    """Its student is empty if the finding is nobody's in particular."""

    subject_fields = ("token",)
    token: str
    detail: str

    def __str__(self) -> str:
        return f"Accepted: {self.detail}"


class FileChosen(OnStudent, frozen=True, tag="file"):
    about = "which file is an answer"
    subject_fields = ("exercise",)
    exercise: str
    path: str  # In the download.

    def __str__(self) -> str:
        return f"{self.path} is the answer to {self.exercise}"


class RosterMatched(OnStudent, frozen=True, tag="roster"):
    about = "the row of the roster"
    row: str  # The id of the roster's row.

    def __str__(self) -> str:
        return f"Matched to the roster's row {self.row}"


class LatePolicyAssigned(_Kind, frozen=True, tag="late-by"):
    about = "who applies the late policy"
    to: LateBy

    def __str__(self) -> str:
        return f"{'The platform' if self.to == 'platform' else 'gradelab'} applies the late policy"


class PairDismissed(_Kind, frozen=True, tag="dismiss"):
    """Two alike answers that need no further look. It is about no student, so it reaches no feedback."""

    subject_fields = ("exercise", "students", "answers")
    students: tuple[str, str]
    exercise: str
    answers: tuple[str, str]  # Their keys. A pair comes back if either answer changes.
    reason: str = ""

    def __str__(self) -> str:
        pair = " and ".join(self.students)
        return f"Dismissed as a similar pair in {self.exercise}: {pair}. {self.reason}".strip()


Decision = (
    MarkGiven
    | PointsGiven
    | CommentMade
    | GroupAnswered
    | GroupLeft
    | RubricChanged
    | TimeGiven
    | ExtensionGiven
    | SlipDaysSpent
    | ScoreGiven
    | TotalAdjusted
    | FindingAccepted
    | FileChosen
    | RosterMatched
    | LatePolicyAssigned
    | PairDismissed
)


def is_for_team(decision: Decision) -> bool:
    """A team's answer has one mark, whoever's page it was given on."""
    return isinstance(decision, MarkGiven) or (isinstance(decision, OnStudent) and decision.for_team)


def _as_points(points: Decimal) -> str:
    return f"{signed(points)} point{'' if abs(points) == 1 else 's'}"
