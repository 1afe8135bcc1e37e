"""gradebook.csv: one row a student, for a spreadsheet."""

from decimal import Decimal

from gradelab.classroom.batch.publish.rows import Row
from gradelab.classroom.platforms.roster.cells import plain
from gradelab.classroom.platforms.roster.tables import defused, to_csv


def gradebook(
    rows: list[Row], exercises: tuple[str, ...], maximum: Decimal | None, *, adjusted: bool
) -> bytes:
    """With `adjusted`, two more columns explain why a total is not the sum of its exercises."""
    header = ["student", "name", "status", *map(defused, exercises), "total", "max"]
    lines = [[*header, "late_penalty", "adjustment"] if adjusted else header]
    for row in rows:
        numbers = [*map(row.scores.get, exercises), row.tally.total, maximum]
        if adjusted:
            scored = row.tally.total is not None
            numbers += [row.tally.late_penalty, row.tally.adjustment] if scored else [None, None]
        lines.append([defused(row.id), defused(row.name), row.status, *map(plain, numbers)])
    return to_csv(lines, encoding="utf-8-sig")  # Without the mark, Excel garbles accents.
