"""What needs attention in the class as a whole, and how findings are arranged for reading."""

from collections import Counter
from dataclasses import dataclass, field

from gradelab.classroom.batch.folder import WHOLE_CLASS
from gradelab.classroom.batch.model import Attention, Topic
from gradelab.classroom.batch.policy.findings import ABOUT_IDENTITY, topic_of
from gradelab.classroom.batch.publish.rows import Row, natural_order
from gradelab.support.text import printable

# Kinds of finding that keep upload.csv from being written.
NO_UPLOAD = ("exercises-not-done", "nothing-begun", "adjustment-unmatched", "no-upload")


@dataclass
class Section:
    """The findings under one heading."""

    topic: Topic
    holds: bool
    stops_upload: bool
    is_acceptable: bool  # Whether --accept would put a fair total into the upload.
    findings: dict[str, list[str]] = field(default_factory=dict)  # The students of each detail, maybe none.

    @property
    def heading(self) -> str:
        return (
            f"Held: {self.topic.heading[0].lower()}{self.topic.heading[1:]}"
            if self.holds
            else self.topic.heading
        )

    @property
    def advice(self) -> str:
        accept = " Or give --accept STUDENT to upload the total as it is."
        return self.topic.advice + (accept if self.holds and self.is_acceptable else "")

    @property
    def size(self) -> int:
        """How many students it concerns, or how many findings if they concern nobody in particular."""
        return len({student for students in self.findings.values() for student in students} or self.findings)


def arrange(items: list[Attention], rows: dict[str, Row]) -> list[Section]:
    """The most urgent first. A finding that many students share appears once."""
    sections: dict[tuple[Topic, bool], Section] = {}
    for item in sorted(set(items), key=lambda item: (natural_order(item.student), item.detail)):
        topic, student = topic_of(item), printable(item.student)
        holds = item.holds and student in rows and rows[student].status == "held"
        acceptable = item.kind not in ABOUT_IDENTITY and item.kind != "unmarked"
        section = sections.setdefault(
            (topic, holds), Section(topic, holds, item.kind in NO_UPLOAD, acceptable)
        )
        students = section.findings.setdefault(printable(item.detail), [])
        if student and student not in students[-1:]:
            students.append(student)
    return sorted(
        sections.values(), key=lambda each: (not each.stops_upload, not each.holds, each.size, each.topic)
    )


def exercises_done(rows: list[Row], exercises: tuple[str, ...]) -> tuple[str, ...]:
    """The exercises that were evidently set, to judge by what the class worked on."""
    workers = sum(bool(row.begun) for row in rows)
    begun = Counter(name for row in rows for name in row.begun)
    # Few students finish a hard last exercise, but they are no evidence for most of a course.
    popular = tuple(name for name in exercises if begun[name] >= workers / 2)
    if 0 < len(popular) < len(exercises) / 2:
        return popular
    return tuple(name for name in exercises if begun[name] > workers / 4) or exercises


def on_exercises_not_done(rows: list[Row], exercises: tuple[str, ...], are_named: bool) -> list[Attention]:
    """Exercises that were never set would lower every total, so without names they stop the upload."""
    if are_named:
        begun = {name for row in rows for name in row.begun}
        unanswered = ", ".join(name for name in exercises if name not in begun)
        detail = f"Nobody handed in work on {unanswered}."
        return [Attention("", "unanswered", detail)] if unanswered and begun else []
    done = exercises_done(rows, exercises)
    if done == exercises:
        return []
    detail = (
        f"Few students or none worked on {len(exercises) - len(done)} of the {len(exercises)} exercises, "
        "which count toward the maximum. If all were set, give --exercise all. "
        f"If not, give --assignment NAME, or --exercise {','.join(done)}"
    )
    return [Attention("", "exercises-not-done", detail)]


def on_nothing_begun(rows: list[Row], accepted: dict[str, list[str]]) -> list[Attention]:
    """A class that handed in only untouched stubs did another assignment."""
    if "nothing-begun" in accepted.get(WHOLE_CLASS, ()) or any(row.begun for row in rows):
        return []
    unseen = (row for row in rows if not (row.id in accepted or row.reviewed or row.tally.adjustment))
    if sum(row.status == "graded" and row.tally.earned is not None for row in unseen) < 2:
        return []
    return [Attention("", "nothing-begun", "No student worked on any of the exercises that are graded.")]
