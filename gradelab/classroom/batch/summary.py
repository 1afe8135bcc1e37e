"""What a batch says in the terminal: the terms that it grades on, and at the end how it went."""

import textwrap
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from statistics import mean

from click import style

from gradelab.classroom.batch.grading import ResultCollector
from gradelab.classroom.batch.publish.attention import Section
from gradelab.classroom.batch.publish.changes import Change
from gradelab.classroom.batch.publish.published import PublishedClass
from gradelab.classroom.batch.publish.rows import Row
from gradelab.classroom.batch.roll import Roll
from gradelab.classroom.platforms.roster.cells import plain
from gradelab.support.text import printable

SHOWN = 5  # Findings under a heading, students beside a finding, and changed totals.
STATUSES = {
    "graded": "scored",
    "held": "held",
    "missing": "missing",
    "refused": "refused",
    "grader_error": "not scored",
}


def describe_terms(roll: Roll) -> str:
    terms, upload = roll.terms, roll.upload
    named = terms.title if terms.name in terms.title else f"{terms.title} ({terms.name})"
    adjustments = (Path(file.original) for file in roll.state.adjustments)
    return _labelled(
        {
            "Assignment": named,
            "Exercises": ", ".join(terms.exercises),
            "Column": (roll.column or f"{upload.heading} (new)") if upload else "none, as there is no roster",
            "Deadline": f"{roll.deadline}, {roll.late_rule}" if roll.deadline else "none",
            "Adjustments": ", ".join(
                path.name if path.is_file() else f"{path.name} (gone, so the folder's copy)"
                for path in adjustments
            )
            or "none",
        }
    )


def describe_results(
    published: PublishedClass, grading: ResultCollector, changes: list[Change], out: Path
) -> str:
    rows = published.rows.values()
    counts = Counter[str](row.status for row in rows)
    statuses = ", ".join(
        f"{counts[status]:,} {word}" for status, word in STATUSES.items() if status in counts
    )
    graded = f"Graded in this run: {grading.students_graded:,}."
    if 0 < len(grading.exercises_graded) < min(len(grading.conditions), SHOWN):
        graded += f" Only {', '.join(sorted(grading.exercises_graded))} needed grading."
    if 0 < grading.students_graded < (read := sum(bool(row.answers) for row in rows)):
        others = read - grading.students_graded
        graded += f" Graded before, the same as a classmate's or without an answer: {others:,}."
    lines = ["", style(f"Students: {statuses}. {graded}", bold=True)]
    if published.totals and published.maximum is not None:
        lines.append(f"Mean score: {mean(published.totals):.1f} of {plain(published.maximum)}")
    if changes:
        lines += ["", style(f"Totals that changed ({len(changes):,})", bold=True)]
        for student, before, after, cause in changes[:SHOWN]:
            lines += wrapped(f"{student}: {plain(before) or 'none'} to {plain(after) or 'none'} ({cause})", 2)
        lines += [f"  ... and {len(changes) - SHOWN:,} more in changes.csv"] if changes[SHOWN:] else []
    if published.attention:
        lines += ["", style("Needs attention", fg="yellow", bold=True)]
        lines += [line for section in published.attention for line in _section(section, published.rows)]
        lines += ["", f"To settle them one by one, run the review command on {printable(str(out))}."]
    files = {"Overview": str(out / "class.html"), "Scores": str(out / "gradebook.csv")}
    if published.uploaded is not None:
        left_out = f" (without the {counts['held']:,} held)" if counts["held"] else ""
        files["To upload"] = f"{out / 'upload.csv'}{left_out}" if published.uploaded else "nothing yet"
    files["Feedback"] = str(out / "feedback.zip")
    return "\n".join([*lines, "", _labelled(files)])


def _section(section: Section, rows: dict[str, Row]) -> Iterator[str]:
    yield style(f"  {section.heading}", fg="red" if section.holds or section.stops_upload else "yellow")
    for detail, students in list(section.findings.items())[:SHOWN]:
        who = "; ".join(_who(student, rows.get(student)) for student in students[:SHOWN])
        more = f"; and {len(students) - SHOWN:,} more" if students[SHOWN:] else ""
        yield from wrapped(f"{who}{more}: {detail}" if who else detail, 4)
    if len(section.findings) > SHOWN:
        yield f"    ... and {len(section.findings) - SHOWN:,} more in class.html"
    yield from wrapped(f"To do: {section.advice}", 4)


def _who(student: str, row: Row | None) -> str:
    if not row:
        return student
    is_named = row.name not in ("", student)
    return f"{row.name} ({student}, {row.standing})" if is_named else f"{student} ({row.standing})"


def wrapped(text: str, indent: int) -> list[str]:
    first, later = " " * indent, " " * (indent + 2)
    # Options and lists of exercises stay in one piece, so that they can be copied.
    wrapper = textwrap.TextWrapper(100, first, later, break_on_hyphens=False, break_long_words=False)
    return wrapper.wrap(printable(text, 900))


def _labelled(values: dict[str, str]) -> str:
    return "\n".join(f"{label + ':':<13}{printable(value)}" for label, value in values.items())
