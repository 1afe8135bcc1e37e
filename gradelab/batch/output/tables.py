"""Tables as instructors save them, and as spreadsheets can safely open them."""

import csv
import io
import re
import unicodedata
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

from gradelab.errors import InputError
from gradelab.text import decode, printable

MAX_BYTES = 50 * 2**20
_SEPARATORS = ",;\t|"
_HEADER_WITHIN = 30  # Rows.
_WORKBOOK_SIGNATURES = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
# Where a formula could begin: Excel splits at semicolons in much of the world.
_FORMULA = re.compile(r"(^|[;\t\n])(?=[\s\"]*[-=+@\uff0d\uff1d\uff0b\uff20])")


@dataclass(frozen=True)
class Table:
    """Rows of trimmed cells, all equally wide, by their row number in a spreadsheet."""

    name: str
    header: list[str]  # Empty if none was recognized.
    rows: dict[int, list[str]]

    def where(self, number: int) -> str:
        return f"{self.name}, row {number}"


def label(heading: str) -> str:
    """A heading without case, accents, spaces or punctuation."""
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKD", heading.casefold())))


def read_table(path: Path, known_headings: Callable[[list[str]], int]) -> Table:
    """The table in a text file or workbook. Its header is the row with the most `known_headings`."""
    readings = [_tidy(rows) for rows in _readings(path)]

    def best_header(rows: dict[int, list[str]]) -> tuple[int, int]:
        top = list(rows)[:_HEADER_WITHIN]
        number = max(top, key=lambda number: known_headings(rows[number]), default=0)
        return (known_headings(rows[number]) if number else 0), number

    def merit(rows: dict[int, list[str]]) -> tuple[int, int]:
        known, number = best_header(rows)
        sample = [rows[number]] if known else list(rows.values())[:_HEADER_WITHIN]
        return known, min((sum(map(bool, row)) for row in sample), default=0)

    rows = max(readings, key=merit, default={})
    if not rows:
        raise InputError(f"{path} is empty.")
    known, start = best_header(rows)
    if not known:
        return Table(str(path), [], rows)
    header = rows[start]
    return Table(str(path), header, {n: row for n, row in rows.items() if n > start and row != header})


def _readings(path: Path) -> list[list[list[str]]]:
    """Each way to read the file: one for every sheet, or for every separator."""
    try:
        with path.open("rb") as file:
            data = file.read(MAX_BYTES + 1)
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from error
    if len(data) > MAX_BYTES:
        raise InputError(f"{path} is larger than the limit of {MAX_BYTES // 2**20} MiB for a table.")
    if data.startswith(_WORKBOOK_SIGNATURES):
        return _sheets(data, path)
    text = decode(data, str(path)).replace("\ufeff", "")
    separators = [separator for separator in _SEPARATORS if separator in text[:20_000]] or [","]
    try:
        return [
            list(csv.reader(io.StringIO(text, newline=""), delimiter=separator, skipinitialspace=True))
            for separator in separators
        ]
    except csv.Error as error:
        raise InputError(f"{path} is not a readable table ({error}). Look for an unclosed quote.") from error


def _sheets(data: bytes, path: Path) -> list[list[list[str]]]:
    from python_calamine import CalamineError, CalamineWorkbook

    try:
        book = CalamineWorkbook.from_filelike(io.BytesIO(data))
        sheets = [book.get_sheet_by_name(name).to_python(skip_empty_area=False) for name in book.sheet_names]
    except CalamineError as error:
        raise InputError(f"{path} is not a readable workbook ({error}). Save it as CSV.") from error
    return [
        [[f"{cell:.15g}" if isinstance(cell, float) else str(cell) for cell in row] for row in sheet]
        for sheet in sheets
    ]


def _tidy(rows: list[list[str]]) -> dict[int, list[str]]:
    trimmed = {number: [cell.strip() for cell in row] for number, row in enumerate(rows, 1)}
    filled = {number: row for number, row in trimmed.items() if any(row)}
    width = max(map(len, filled.values()), default=0)
    return {number: row + [""] * (width - len(row)) for number, row in filled.items()}


def defused(text: str) -> str:
    """`text` as a cell that no spreadsheet takes for a formula."""
    return _FORMULA.sub(r"\1'", printable(text))


def to_csv(rows: Iterable[Sequence[str]], *, encoding: str, quote_all: bool = False) -> bytes:
    buffer = io.StringIO()
    csv.writer(buffer, quoting=csv.QUOTE_ALL if quote_all else csv.QUOTE_MINIMAL).writerows(rows)
    return buffer.getvalue().encode(encoding)
