"""Tables as instructors save them, and as spreadsheets can safely open them."""

import csv
import io
import re
import unicodedata
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

from gradelab.support.errors import InputError
from gradelab.support.text import decode, printable

MAX_BYTES = 20 * 2**20
MAX_CELLS = 5_000_000
_SEPARATORS = ",;\t|"
_HEADER_WITHIN = 30  # Rows.
_WORKBOOK_SIGNATURES = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
# Excel's hint at the separator, and the fences around a pasted table.
_NOT_A_ROW = re.compile(r"(?m)^(sep=.|```\w*)(?=\r|$)")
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


def narrow(text: str) -> str:
    """`text` with ordinary forms of full-width brackets and digits, and of no-break spaces."""
    return unicodedata.normalize("NFKC", text)


def label(heading: str) -> str:
    """A heading without case, accents, spaces or punctuation."""
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKD", heading.casefold())))


def read_table(path: Path, known_headings: Callable[[list[str]], int]) -> Table:
    """The table in a text file or workbook. Its header is the row with the most `known_headings`."""

    def merit(rows: Iterable[list[str]]) -> tuple[int, int]:
        top = list(islice((row for row in rows if any(map(str.strip, row))), _HEADER_WITHIN))
        header = max(top, key=known_headings, default=[])
        known = known_headings(header)
        return known, min((sum(map(bool, row)) for row in ([header] if known else top)), default=0)

    data = _read(path)
    if data.startswith(_WORKBOOK_SIGNATURES):
        rows = _tidy(max(_sheets(data, path), key=merit, default=[]), path)
    else:
        text = _NOT_A_ROW.sub("", decode(data, str(path)).replace("\ufeff", "").replace("\xa0", " "))
        rows = _tidy(_records(text, path, merit), path)
    if not rows:
        raise InputError(f"{path} is empty.")
    start = max(islice(rows, _HEADER_WITHIN), key=lambda number: known_headings(rows[number]))
    header = rows[start]
    if not known_headings(header):
        return Table(str(path), [], rows)
    return Table(str(path), header, {n: row for n, row in rows.items() if n > start and row != header})


def _read(path: Path) -> bytes:
    try:
        with path.open("rb") as file:
            data = file.read(MAX_BYTES + 1)
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from error
    if len(data) > MAX_BYTES:
        raise InputError(f"{path} is larger than the limit of {MAX_BYTES // 2**20} MiB for a table.")
    return data


def _records(
    text: str, path: Path, merit: Callable[[Iterable[list[str]]], tuple[int, int]]
) -> list[list[str]]:
    """The rows of `text`, split at the separator with the most `merit`."""

    def split(separator: str, strict: bool = False) -> Iterator[list[str]]:
        lines = io.StringIO(text, newline="")
        return csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=strict)

    try:
        present = [separator for separator in _SEPARATORS if separator in text]
        separator = max(present, key=lambda separator: merit(split(separator)), default=",")
        rows = list(split(separator))
        # A stray quote would swallow the rows below it.
        spans_lines = any("\n" in cell or "\r" in cell for row in rows for cell in row)
        return list(split(separator, strict=True)) if spans_lines else rows
    except csv.Error as error:
        raise InputError(f"{path} is not a readable table ({error}). Look for an unclosed quote.") from error


def _sheets(data: bytes, path: Path) -> list[list[list[str]]]:
    from python_calamine import CalamineError, CalamineWorkbook

    try:
        book = CalamineWorkbook.from_filelike(io.BytesIO(data))
        tabs = (book.get_sheet_by_name(name, load_merged_cells=False) for name in book.sheet_names)
        sheets = [tab.to_python(skip_empty_area=False, preserve_errors=True) for tab in tabs]
    except CalamineError as error:
        raise InputError(f"{path} is not a readable workbook ({error}). Save it as CSV.") from error
    return [
        [[f"{cell:.15g}" if isinstance(cell, float) else str(cell) for cell in row] for row in sheet]
        for sheet in sheets
    ]


def _tidy(rows: list[list[str]], path: Path) -> dict[int, list[str]]:
    filled = {number: row for number, row in enumerate(rows, 1) if any(map(str.strip, row))}
    width = max(map(len, filled.values()), default=0)
    if width * len(filled) > MAX_CELLS:
        raise InputError(f"{path} has more than the limit of {MAX_CELLS:,} cells for a table.")
    return {number: [*map(str.strip, row), *[""] * (width - len(row))] for number, row in filled.items()}


def defused(text: str, limit: int = 2000) -> str:
    """`text` as a cell that no spreadsheet takes for a formula."""
    return _FORMULA.sub(r"\1'", printable(text, limit))


def to_csv(rows: Iterable[Sequence[str]], *, encoding: str, quote_all: bool = False) -> bytes:
    buffer = io.StringIO()
    csv.writer(buffer, quoting=csv.QUOTE_ALL if quote_all else csv.QUOTE_MINIMAL).writerows(rows)
    return buffer.getvalue().encode(encoding)
