"""The instructor's files of extensions and changes to scores."""

import re
from collections import defaultdict
from collections.abc import Callable, Sequence
from datetime import date, datetime, timedelta
from decimal import Decimal
from itertools import chain
from pathlib import Path
from typing import Any

from msgspec.structs import replace

from gradelab.classroom.batch.decisions.kinds import (
    Decision,
    ExtensionGiven,
    ScoreGiven,
    TimeGiven,
    TotalAdjusted,
)
from gradelab.classroom.platforms.roster.cells import END_OF_DAY, parse_number, parse_time
from gradelab.classroom.platforms.roster.matching import Person, index_of
from gradelab.classroom.platforms.roster.names import Index
from gradelab.classroom.platforms.roster.reading import bare_id, role_of
from gradelab.classroom.platforms.roster.tables import Table, label, read_table
from gradelab.findings import Finding, Kind
from gradelab.support.errors import InputError
from gradelab.support.text import printable

_HEADINGS = {
    "points": "points adjustment adjust delta bonus",
    "score": "score override finalscore",
    "extension": "extension extensiondays days extradays",
    "deadline": "deadline newdeadline due duedate until extendeduntil",
    "submitted": "submitted submittedat",
    "reason": "reason reasons comment comments note notes",
}
_FIELDS = {heading: name for name, headings in _HEADINGS.items() for heading in headings.split()}
_PARTS = {"exercise", "question", "problem", "task", "check"}
_DURATION = re.compile(r"(?i)\+?(\d{1,4}(?:[.,]\d+)?)\s*(?:(d|days?)|(h|hrs?|hours?))?")
_COLUMNS = "a student column, a reason column, and any of points, score, extension, deadline and submitted"


def parse_extension(text: str) -> timedelta | datetime:
    if text.startswith("-") and _DURATION.fullmatch(text[1:]):
        raise ValueError("an extension cannot be negative")
    if match := _DURATION.fullmatch(text):
        days = float(parse_number(match[1])) / (24 if match[3] else 1)
        if days > 366:
            raise ValueError(f"{text!r} is more than a year")
        return timedelta(days=days)
    try:
        return parse_time(text)
    except ValueError as error:
        raise ValueError(f"{error}. A length such as 2 days or 36 hours also works") from error


def parse_submitted(text: str) -> date:
    """The time, or the day alone if the text gives no time."""
    moment = parse_time(text)
    return moment.date() if moment.time() == END_OF_DAY and "59:59" not in text else moment


def _score(text: str) -> Decimal:
    if (score := parse_number(text)) < 0:
        raise ValueError("a score cannot be negative. To take points off, use the points column")
    return score


_PARSERS: dict[str, Callable[[str], Any]] = {
    "points": parse_number,
    "score": _score,
    "extension": parse_extension,
    "deadline": parse_time,
    "submitted": parse_submitted,
    "reason": printable,
}
# Each takes the student, the reason and the cell's value.
_DECISIONS: dict[str, Callable[[str, str, Any], Decision]] = {
    "points": TotalAdjusted,
    "score": ScoreGiven,
    "extension": ExtensionGiven.of,
    "submitted": TimeGiven.at,
}


def read_adjustments(
    paths: Sequence[Path], people: list[Person]
) -> tuple[dict[str, list[Decision]], list[Finding]]:
    """The decisions on each person by their id, and whatever in the files could not be used."""
    index = index_of(people if paths else [])
    granted: defaultdict[str, list[Decision]] = defaultdict(list)
    unused = [item for path in paths for item in _read_file(path, index, granted)]
    return dict(granted), unused


def _read_file(path: Path, index: Index[Person], granted: defaultdict[str, list[Decision]]) -> list[Finding]:
    """Add the file's rows to `granted`, and return what was not used."""
    table = read_table(path, lambda row: sum(bool(role_of(cell) or label(cell) in _FIELDS) for cell in row))
    fields = {i: _FIELDS[label(cell)] for i, cell in enumerate(table.header) if label(cell) in _FIELDS}
    who = [i for i, cell in enumerate(table.header) if role_of(cell)]
    if not who or not set(fields.values()) - {"reason"}:
        raise InputError(f"{path} needs a header row with {_COLUMNS}.")
    unused = [
        _unused(f"The column {cell!r} of {path.name} is not read. Use {_COLUMNS}.")
        for i, cell in enumerate(table.header)
        if cell and i not in fields and i not in who and any(row[i] for row in table.rows.values())
    ]
    if "score" in fields.values() and {label(cell) for cell in table.header} & _PARTS:
        raise InputError(f"{path}: a score replaces the total, not one exercise. Use the points column.")
    for number in table.rows:
        values, names = _read_row(table, number, fields), _names_in(table, number, who)
        reason = values.pop("reason", "")
        if not values:  # A class list may have only some rows filled in.
            if reason:
                unused.append(_unused(f"Row {number} of {path.name} has a reason, but changes nothing."))
        elif not names:
            raise InputError(f"{table.where(number)} names no student.")
        elif len(found := _meant(names, index)) == 1:
            for name, value in values.items():
                new = replace(_DECISIONS[name](found[0].id, reason, value), source=table.where(number))
                _check_agrees(new, granted[found[0].id], name)
                granted[found[0].id].append(new)
        else:
            found = found or list(dict.fromkeys(chain(*map(index.nearest, names))))
            fits = f"could be {' or '.join(p.id for p in found[:5])}" if found else "is nobody in this class"
            detail = f"Row {number} of {path.name} is not applied: {', '.join(names)!r} {fits}."
            students = [each.id for each in found] or [""]
            unused += [Finding(Kind.ADJUSTMENT_UNMATCHED, detail, paths=names, student=id) for id in students]
    return unused


def _unused(detail: str) -> Finding:
    return Finding(Kind.ADJUSTMENT_UNUSED, detail)


def _meant(keys: tuple[str, ...], index: Index[Person]) -> list[Person]:
    """Whoever fits all of a row's known keys. If they disagree, as after a typo, everyone they fit."""
    fits = [found for key in keys if (found := index.best(key))]
    common = [person for person in fits[0] if all(person in found for found in fits)] if fits else []
    return common or list(dict.fromkeys(chain(*fits)))


def _read_row(table: Table, number: int, fields: dict[int, str]) -> dict[str, Any]:
    cells, where = table.rows[number], table.where(number)
    if stray := [cell for cell, heading in zip(cells, table.header, strict=True) if cell and not heading]:
        raise InputError(f"{where}: {stray[0]!r} is under no heading. Put quotes around a cell with a comma.")
    values: dict[str, Any] = {}
    for index, name in fields.items():
        if cells[index] in ("", "-"):
            continue
        target = "extension" if name == "deadline" else name
        try:
            value = _PARSERS[name](cells[index])
        except ValueError as error:
            raise InputError(f"{where}, {table.header[index]}: {error}.") from error
        if target in values and target != "reason":
            raise InputError(f"{where} gives the {target} twice. Keep one.")
        values[target] = f"{values[target]} {value}" if target in values else value
    return values


def _names_in(table: Table, number: int, who: list[int]) -> tuple[str, ...]:
    cells = table.rows[number]
    halves = [index for index in who if role_of(table.header[index]) in ("first", "last")]
    keys = [bare_id(cells[index]) for index in who if index not in halves]
    return tuple(filter(None, [*keys, " ".join(cells[index] for index in halves).strip()]))


def _check_agrees(new: Decision, earlier: list[Decision], column: str) -> None:
    for old in earlier:
        if isinstance(new, TotalAdjusted) and new.points and replace(old, source=new.source) == new:
            raise InputError(f"{new.source} repeats {old.source}. Remove it, or give it a reason of its own.")
        is_rival = isinstance(new, ScoreGiven | TimeGiven) and type(old) is type(new)
        if is_rival and replace(old, source="", reason="") != replace(new, source="", reason=""):
            raise InputError(f"{new.source} and {old.source} disagree on {column} for one student.")
