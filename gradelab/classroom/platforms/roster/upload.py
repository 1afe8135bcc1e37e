"""upload.csv: the scores in the import format of the platform that the roster came from."""

import re
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from decimal import ROUND_HALF_UP, Decimal
from functools import cached_property
from html import escape

from gradelab.classroom.platforms.roster.cells import CENT, number_or_none, plain
from gradelab.classroom.platforms.roster.columns import column_key, grade_columns, read_points
from gradelab.classroom.platforms.roster.reading import Entry, Roster
from gradelab.classroom.platforms.roster.tables import defused, label, to_csv
from gradelab.findings import Finding, Kind
from gradelab.support.errors import InputError
from gradelab.support.text import printable

# The columns that say who a row is, in the order and spelling that each platform asks for.
_WHO_HEADINGS = {
    "canvas": "Student,LastName,FirstName,ID,SIS User ID,SIS Login ID,Integration ID,Root Account,Section",
    "blackboard": "Last Name,First Name,Username",
    "brightspace": "OrgDefinedId,Username",
}
_BLACKBOARD_COMMENT_HEADINGS = ["Grading Notes", "Notes Format", "Feedback to Learner", "Feedback Format"]
_EXCUSED = ("ex", "excused", "exempt")
_COMMENT_START = "Automatic feedback:"
_LONGEST_COMMENT = 4000
_STALE_ROWS = (
    "Moodle cannot read some of the worksheet's dates, and will skip those rows unless you tick "
    '"Allow updating records that have been modified more recently in Moodle than in the spreadsheet".'
)


@dataclass(frozen=True)
class Upload:
    """The roster's column that the scores go in."""

    roster: Roster
    heading: str
    column: int | None  # None if it is new.

    @classmethod
    def choose(cls, roster: Roster, wanted: str | None, title: str) -> "Upload":
        header = roster.table.header
        titles = grade_columns(roster)
        if wanted and roster.format == "list":
            titles = {i: cell for i, cell in enumerate(header) if cell and i not in roster.roles}
        name = wanted or title
        found = [i for i in titles if name.strip().casefold() in (header[i].casefold(), titles[i].casefold())]
        found = found or [i for i in titles if _is_same_title(name, titles[i])]
        if wanted and not found and (key := column_key(roster, wanted)):
            found = [i for i in titles if column_key(roster, header[i]) == key]
        if not found and not wanted:
            found = list(titles)
            if len(found) == 1 and roster.format != "moodle" and _holds_grades(roster, found[0]):
                raise InputError(
                    f"{header[found[0]]!r} in {roster.table.name} already holds grades, and may be another "
                    f"assignment. To replace them, add --column {titles[found[0]]!r}."
                )
        if len(found) == 1:
            heading = header[found[0]]
            if roster.format == "brightspace":
                heading = f"{titles[found[0]]} Points Grade"
            return cls(roster, heading, found[0])
        if (
            wanted
            and roster.format != "list"
            and any(_is_titled(cell, wanted) for cell in header)
            and not found
        ):
            raise InputError(f"{wanted!r} in {roster.table.name} is not a column that takes grades.")
        if not titles or (roster.format == "list" and not found):
            new = {"brightspace": f"{name} Points Grade", "list": wanted or "grade"}
            return cls(roster, new.get(roster.format, name), None)
        problem = "has several columns that could take the scores" if found else f"has no column {wanted!r}"
        choices = ", ".join(repr(header[i]) for i in found or titles)
        raise InputError(f"{roster.table.name} {problem}. Choose one with --column NAME: {choices}.")

    @cached_property
    def points_possible(self) -> Decimal | None:
        """What the column is out of, if the roster says so clearly."""
        with suppress(ValueError):
            return None if self.column is None else read_points(self.roster, self.column)
        return None

    def is_excused(self, entry: Entry) -> bool:
        return self.column is not None and entry.cells[self.column].casefold() in _EXCUSED

    def scaled(self, score: Decimal, maximum: Decimal | None) -> Decimal:
        """A score out of `maximum` as it is uploaded."""
        points = self.points_possible
        if points and maximum and points != maximum:
            return (score * points / maximum).quantize(CENT, ROUND_HALF_UP)
        return score

    def fill(
        self,
        scores: list[tuple[str, Entry, Decimal]],
        maximum: Decimal | None,
        comments: Mapping[Entry, str] | None = None,
    ) -> tuple[bytes | None, list[Finding]]:
        """The file for `scores` (student, roster row, score), and what to know before using it.

        There is no file if the platform would misread it. `comments` are used if it has a column for text.
        """
        sheet = self.roster.worksheet
        if sheet and sheet.scale:
            detail = (
                f"The assignment is graded on a scale ({', '.join(sheet.scale)}), "
                "so Moodle would discard numbers. Set its grade type to Point, and download a new worksheet."
            )
            return None, [Finding(Kind.NO_UPLOAD, printable(detail))]
        try:
            points = None if self.column is None else read_points(self.roster, self.column)
        except ValueError as error:
            detail = f"{self.heading!r} is out of {error}. Write it like 20.00 in the roster."
            return None, [Finding(Kind.NO_UPLOAD, detail)]

        attention, grades, replaced = [], {}, 0
        for student, entry, total in scores:
            score = self.scaled(total, maximum)
            old = "" if self.column is None else entry.cells[self.column]
            if sheet and sheet.is_locked(entry.cells):
                detail = "The worksheet says that the grade cannot be changed, so it is not in upload.csv."
                attention.append(Finding(Kind.LOCKED, detail, student=student))
            elif self.is_excused(entry):
                attention.append(
                    Finding(Kind.EXCUSED, f"Is excused, so upload.csv keeps {old}.", student=student)
                )
                grades[entry] = old
            else:
                grades[entry] = plain(score)
                if defused(entry.id) != entry.id:
                    detail = "Their id looks like a formula, so it is written after a '. Check the import."
                    attention.append(Finding(Kind.UPLOAD, detail, student=student))
                replaced += number_or_none(old) not in (None, score)
                if sheet and points and score > points:
                    detail = f"Moodle will skip {plain(score)}, as the maximum is {plain(points)}."
                    attention.append(Finding(Kind.UPLOAD, detail, student=student))
        attention += [Finding(Kind.UPLOAD, note) for note in self._notes(points, maximum, replaced)]
        if sheet and not all(sheet.last_graded(entry.cells) for entry in grades):
            attention.append(Finding(Kind.UPLOAD, _STALE_ROWS))
        if comments and self._may_hide_comments:
            detail = (
                "upload.csv holds no feedback, since it could replace comments on the existing grades. "
                "To add it, download this one column with its comments included."
            )
            attention.append(Finding(Kind.UPLOAD, detail))
        return self._file(grades, points if points is not None else maximum, comments or {}), attention

    def _notes(self, points: Decimal | None, maximum: Decimal | None, replaced: int) -> list[str]:
        notes = []
        if points is not None and maximum and points != maximum:
            notes.append(
                f"{self.heading!r} is out of {plain(points)} points and the work is out of {plain(maximum)}, "
                f"so the scores in upload.csv are {'' if points else 'not '}scaled to fit."
            )
        if points is None and self.column is not None and self.roster.format != "list":
            notes.append(f"The roster does not say what {self.heading!r} is out of, so nothing is scaled.")
        if replaced:
            notes.append(f"upload.csv changes {replaced} of the grades that {self.heading!r} already holds.")
        if self.column is None and self.roster.format != "list":
            notes.append(f"No column takes grades, so upload.csv names a new one: {self.heading!r}.")
        return notes

    def _file(self, grades: dict[Entry, str], points: Decimal | None, comments: Mapping[Entry, str]) -> bytes:
        roster, who = self.roster, self._who_columns()
        rows = [(entry, self._last_cells(entry, comments)) for entry in roster.entries if entry in grades]
        lines = [
            list(map(defused, [*who.values(), self.heading, *self._last_cells(roster.entries[0], comments)]))
        ]
        if roster.format == "canvas" and points is not None:
            lines.append(["    Points Possible", *[""] * (len(who) - 1), plain(points)])
        for entry, last in rows:
            first = [defused(re.sub(r'^="(.*)"$', r"\1", entry.cells[i])) for i in who]  # ="007" is 007.
            lines.append([*first, grades[entry], *last.values()])
        return to_csv(lines, encoding="utf-8", quote_all=roster.format == "blackboard")

    def _who_columns(self) -> dict[int, str]:
        """The roster's columns that the platform needs before the grade, with their headings."""
        roster, header = self.roster, self.roster.table.header
        if roster.worksheet:
            return {i: header[i] for i, role in roster.roles.items() if role == "participant"}
        labels = [label(cell) for cell in header]
        needed = _WHO_HEADINGS[roster.format].split(",") if roster.format in _WHO_HEADINGS else []
        who = {labels.index(label(heading)): heading for heading in needed if label(heading) in labels}
        return who or {i: header[i] if header else role for i, role in roster.roles.items()}

    @cached_property
    def _blackboard_comments(self) -> int | None:
        """Where the grade's four columns of comments start, if the export includes them."""
        if self.column is None:
            return None
        start = self.column + 1
        following = [label(cell) for cell in self.roster.table.header[start : start + 4]]
        return start if following == [label(each) for each in _BLACKBOARD_COMMENT_HEADINGS] else None

    @cached_property
    def _may_hide_comments(self) -> bool:
        """Whether Blackboard may hold comments that the export does not show, and an upload would replace."""
        if self.roster.format != "blackboard" or self.column is None or self._blackboard_comments:
            return False
        return _holds_grades(self.roster, self.column)

    def _last_cells(self, entry: Entry, comments: Mapping[Entry, str]) -> dict[str, str]:
        """The cells after a student's grade, by heading."""
        sheet, header = self.roster.worksheet, self.roster.table.header
        if sheet:
            cells = {header[sheet.marked]: sheet.last_graded(entry.cells) or "-"}
            if comments and sheet.comments is not None:
                cells[header[sheet.comments]] = _comment(entry.cells[sheet.comments], comments.get(entry))
            return cells
        if self.roster.format == "blackboard" and comments and not self._may_hide_comments:
            start = self._blackboard_comments
            notes, notes_format, written, text_format = entry.cells[start : start + 4] if start else [""] * 4
            comment = _comment(written, comments.get(entry))
            texts = [
                notes,
                notes_format or "SMART_TEXT",
                comment,
                text_format if comment == written else "HTML",
            ]
            return dict(zip(_BLACKBOARD_COMMENT_HEADINGS, texts, strict=True))
        return {"End-of-Line Indicator": "#"} if self.roster.format == "brightspace" else {}


def _comment(written: str, feedback: str | None) -> str:
    """Our feedback replaces our own earlier feedback, but never what a teacher wrote on the platform."""
    is_theirs = written and not written.removeprefix("<p>").startswith(_COMMENT_START)
    return written if is_theirs or feedback is None else _as_html(feedback)


def _as_html(comment: str) -> str:
    """Both platforms show their text column as HTML. One line, so that a row stays one line of the file."""
    lines = escape(printable(comment, _LONGEST_COMMENT)).splitlines()
    return defused(f"<p>{'<br>'.join([_COMMENT_START, *lines])}</p>", 10 * _LONGEST_COMMENT)


def _is_same_title(one: str, other: str) -> bool:
    """HW1 is HW 1, but HW 1.1 is not HW 11."""
    return label(one) == label(other) and re.findall(r"\d+", one) == re.findall(r"\d+", other)


def _is_titled(heading: str, title: str) -> bool:
    spellings = (heading, heading.partition("[")[0], heading.rpartition("(")[0])
    return any(_is_same_title(title, each) for each in spellings)


def _holds_grades(roster: Roster, column: int) -> bool:
    return any(number_or_none(entry.cells[column]) is not None for entry in roster.entries)
