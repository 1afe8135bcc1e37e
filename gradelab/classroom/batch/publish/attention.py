"""What needs attention in the class as a whole, and how findings are arranged for reading."""

from collections import Counter
from dataclasses import dataclass, field

from gradelab.classroom.batch.publish.rows import Row
from gradelab.findings import Finding, Kind, Remedy
from gradelab.support.text import natural_order, printable

_WAYS = {
    Remedy.LATE_BY: "Give --late-by platform or --late-by gradelab.",
    Remedy.TIME: "A file of --adjustments takes times in its submitted column.",
}


def stops_upload(finding: Finding) -> bool:
    return finding.kind.holds and not finding.student


@dataclass
class Section:
    """The findings under one heading."""

    kind: Kind
    holds: bool
    stops_upload: bool
    findings: dict[str, list[str]] = field(default_factory=dict)  # The students of each detail, maybe none.

    @property
    def heading(self) -> str:
        effect = "No upload was written" if self.stops_upload else "Held" if self.holds else ""
        heading = self.kind.heading
        return f"{effect}: {heading[0].lower()}{heading[1:]}" if effect else heading

    @property
    def advice(self) -> str:
        """The kind's advice, and how to follow it from a terminal."""
        remedies = self.kind.settled_by
        ways = [way for remedy, way in _WAYS.items() if remedy in remedies]
        # Accepting would give an unmarked answer nothing, and an unmatched submitter no row.
        is_fair = Remedy.ACCEPT in remedies and not remedies & (Remedy.MARK | Remedy.MATCH)
        if is_fair and (self.holds or self.stops_upload):
            ways.append(f"To accept {'the totals' if self.holds else 'that'}: --accept {self.kind}")
        return " ".join([self.kind.advice, *ways])

    @property
    def size(self) -> int:
        """How many students it concerns, or how many findings if they concern nobody in particular."""
        return len({student for students in self.findings.values() for student in students} or self.findings)


def arrange(items: list[Finding], rows: dict[str, Row]) -> list[Section]:
    """The most urgent first. A finding that many students share appears once."""
    sections: dict[tuple[Kind, bool, bool], Section] = {}
    for item in sorted(set(items), key=lambda item: (natural_order(item.student), item.detail)):
        student = printable(item.student)
        holds = item.kind.holds and student in rows and rows[student].status == "held"
        key = item.kind, holds, stops_upload(item)
        section = sections.setdefault(key, Section(*key))
        students = section.findings.setdefault(printable(item.detail), [])
        if student and student not in students[-1:]:
            students.append(student)
    return sorted(
        sections.values(), key=lambda each: (not each.stops_upload, not each.holds, each.size, each.kind)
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


def on_exercises_not_done(rows: list[Row], exercises: tuple[str, ...], are_named: bool) -> list[Finding]:
    """Exercises that were never set would lower every total, so without names they stop the upload."""
    begun = {name for row in rows for name in row.begun}
    if are_named or not begun:
        unanswered = tuple(name for name in exercises if name not in begun)
        detail = f"Nobody handed in work on {', '.join(unanswered)}."
        is_at_stake = unanswered and any(row.tally.earned is not None for row in rows)
        return [Finding(Kind.UNANSWERED, detail, unanswered)] if is_at_stake else []
    done = exercises_done(rows, exercises)
    if done == exercises:
        return []
    detail = (
        f"Few students or none worked on {len(exercises) - len(done)} of the {len(exercises)} exercises, "
        "which count toward the maximum. If all were set, give --exercise all. "
        f"If not, give --assignment NAME, or --exercise {','.join(done)}"
    )
    return [Finding(Kind.EXERCISES_NOT_DONE, detail)]
