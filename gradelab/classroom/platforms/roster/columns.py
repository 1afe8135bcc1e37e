"""The roster's columns that can take grades, and the points that each is out of."""

import re
from decimal import Decimal

from gradelab.classroom.platforms.roster.cells import number_or_none
from gradelab.classroom.platforms.roster.reading import Roster
from gradelab.classroom.platforms.roster.tables import label, narrow

# The heading of a column that takes grades, with the assignment's title as its first group.
_GRADE_HEADINGS = {
    "canvas": r"(.*?) *\(\d+\)",
    "blackboard": r"(.*?) *(?:\[[^\[]*\])? *\| *\d+",
    "brightspace": r"(.*?) points grade(?: *<.*>)?",
    "list": r"(grade|score|points|mark)",
}
# The headings of columns that a platform calculates from others.
_CALCULATED = {
    "canvas": r".*\b(?:current|final|override) (?:score|points|grade|status)(?: *\(.*)?",
    # Words before the points, such as "up to", mark a sum in any language.
    "blackboard": r"(?:(?:weighted )?total|overall grade) *[\[|].*"
    r"|.*\[[^\[:]*: *[^\W\d][^\[]*\d[^\[]*\][^\[]*",
}
_POINTS_IN_HEADING = re.compile(r"(?i)(?:\[([^\[:]*): *|MaxPoints: *)(\d+(?:[., '\u2019]\d+)*)[^\[]*$")


def grade_columns(roster: Roster) -> dict[int, str]:
    """The title of each assignment on the roster, by column."""
    header = roster.table.header
    if roster.worksheet:
        return {roster.worksheet.grade: header[roster.worksheet.grade]}
    matches = (re.fullmatch(_GRADE_HEADINGS[roster.format], narrow(cell), re.I | re.S) for cell in header)
    points = _canvas_points_row(roster)
    return {
        index: match[1]
        for index, match in enumerate(matches)
        if match and not _is_calculated(roster, header[index], points[index] if points else "")
    }


def column_key(roster: Roster, heading: str) -> str:
    """The part of a column's heading that stays when its points change: its id, or Brightspace's title."""
    match = re.search(r"\((\d+)\)$|\| *(\d+)$|^(.*) points grade", narrow(heading).casefold())
    return match[match.lastindex or 0] if match and roster.format != "list" else ""


def read_points(roster: Roster, column: int) -> Decimal | None:
    """None if the roster does not say. Raises ValueError if what it says is not clearly one number."""
    if roster.worksheet:
        return roster.worksheet.points
    heading = narrow(roster.table.header[column])
    if roster.format == "canvas":
        row = _canvas_points_row(roster)
        stated = row[column] if row else ""
        points = _points(stated, is_english=False)
    elif match := _POINTS_IN_HEADING.search(heading):
        stated, points = match[2], _points(match[2], is_english=label(match[1] or "") == "totalpts")
    else:
        stated, points = "".join(re.findall(r"(?i)(?:Total Pts|MaxPoints): *([^\]>]+)", heading)), None
    if stated and points is None:
        raise ValueError(f"{stated!r} points, which is not a number")
    return points


def _is_calculated(roster: Roster, heading: str, points: str) -> bool:
    if points:  # Canvas writes "(read only)" there, in the user's language.
        return not any(map(str.isdigit, points))
    pattern = _CALCULATED.get(roster.format)
    return bool(pattern and re.fullmatch(pattern, narrow(heading), re.I | re.S))


def _canvas_points_row(roster: Roster) -> list[str]:
    """The row above the students that has no id, and a label where they have their names."""
    if roster.format != "canvas":
        return []
    for row in roster.table.rows.values():
        filled = {role for index, role in roster.roles.items() if row[index]}
        if "pointspossible" in map(label, row[:2]):
            return row
        if filled and filled <= {"name", "first", "last"} and row[0]:
            return row
        if "id" in filled:
            break
    return next((row for row in roster.table.rows.values() if "pointspossible" in map(label, row)), [])


def _points(text: str, is_english: bool) -> Decimal | None:
    text = re.sub(r"(?<=\d)[ '\u2019](?=\d{3})", "", narrow(text))
    if not re.fullmatch(r"[1-9]\d{0,2}(?:[.,]\d{3})+", text):
        return number_or_none(text)
    if is_english:
        return Decimal(text.replace(",", "")) if text.count(".") < 2 else None
    if text.endswith("0"):  # Platforms give points two decimals at most, or else drop the zeros.
        return Decimal(re.sub("[.,]", "", text))
    raise ValueError(f"{text} points, where the separator could mark decimals or thousands")
