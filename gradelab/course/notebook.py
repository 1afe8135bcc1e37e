"""Jupyter and Colab notebooks as Python text. Their outputs are passed over."""

import json
import re
from collections.abc import Iterable
from contextlib import suppress
from itertools import accumulate

import msgspec
from msgspec import Struct

from gradelab.support.errors import InputError
from gradelab.support.text import decode

# In a notebook's text, this line comes before each code cell. Text cells count too, as on the screen.
CELL_MARK = re.compile(r"^# <cell (\d+)>\n", re.MULTILINE)
INLINE_PICTURE = re.compile(r"data:image/[\w+.-]+;base64,[\w+/=]+")


def cell_text(source: str | list[str]) -> str:
    """As one string of proper Unicode, with plain line ends."""
    text = "".join(source).encode(errors="replace").decode()
    return text.replace("\r\n", "\n").replace("\r", "\n")


class Cell(Struct):
    cell_type: str
    source: str | list[str] = ""
    id: object = ""
    metadata: object = {}
    execution_count: object = None

    @property
    def text(self) -> str:
        return cell_text(self.source)


class Notebook(Struct):
    cells: list[Cell]
    metadata: object = {}


def read_cells(path: str, data: bytes) -> list[Cell]:
    return _read(path, data).cells


def _read(path: str, data: bytes) -> Notebook:
    try:
        with suppress(ValueError, msgspec.DecodeError):
            return msgspec.json.decode(data, type=Notebook)
        # Slower, but it takes what Jupyter does: a NaN or half an emoji in an output, and other encodings.
        notebook = json.loads(decode(data, path), strict=False)
        if isinstance(notebook, dict) and "worksheets" in notebook:
            notebook = _upgraded(notebook)
        return msgspec.convert(notebook, Notebook)
    except msgspec.ValidationError as error:
        problem = f"is not in Jupyter's notebook format ({error})"
    except (ValueError, RecursionError, InputError):
        problem = f"is damaged: {_damage(data)}"
    raise InputError(f"{path} {problem}. Save or download it again as .ipynb from Jupyter or Colab.")


def _upgraded(notebook: dict[str, object]) -> object:
    """A notebook in one of the formats from before 2015, in today's."""
    try:
        from nbformat import convert, reader  # It is slow to import.

        return json.loads(json.dumps(convert(reader.reads(json.dumps(notebook)), 4)))
    except Exception as error:  # nbformat may be missing, and has no error of its own for a bad notebook.
        raise msgspec.ValidationError(f"an old format that could not be converted: {error}") from None


def _damage(data: bytes) -> str:
    if not data.strip():
        return "it is empty"
    if b"\n<<<<<<< " in data:
        return "it holds the marks of a merge conflict"
    if data.lstrip().startswith(b"<"):
        return "it is a web page"
    return "it is cut short, or is not a notebook's JSON"


def notebook_source(path: str, data: bytes) -> str:
    """The code cells, each after its mark. Raises InputError if the notebook cannot be read."""
    return "".join(
        f"# <cell {number}>\n{cell.text}\n"
        for number, cell in enumerate(read_cells(path, data), 1)
        if cell.cell_type == "code"
    )


def as_last_run(path: str, data: bytes) -> bytes | None:
    """The notebook, and then its cells again from the first that Jupyter ran out of order, if any did.

    Only a cell's last run is recorded, so all cells must first run once to make what those need.
    """
    cells = read_cells(path, data)
    code = [cell for cell in cells if cell.cell_type == "code" and cell.text.strip()]
    counts = [cell.execution_count if type(cell.execution_count) is int else 0 for cell in code]
    least_below = list(accumulate(reversed(counts), min))[::-1]
    if not (late := [count for count, least in zip(counts, least_below, strict=True) if count > least]):
        return None
    first, in_order = min(late), sorted(zip(counts, code, strict=True), key=lambda each: each[0])
    return _encode(
        Notebook([*cells, *(Cell("code", cell.text) for count, cell in in_order if count >= first)])
    )


def without_outputs(path: str, data: bytes, keeps_counts: bool = False) -> bytes:
    """The notebook without its outputs and pictures. Raises InputError if it cannot be read."""
    notebook = _read(path, data)
    for cell in () if keeps_counts else notebook.cells:
        cell.execution_count = None
    return _encode(notebook)


def make_notebook(cells: Iterable[str]) -> bytes:
    """A notebook of these code cells."""
    return _encode(Notebook([Cell("code", text) for text in cells]))


def _encode(notebook: Notebook) -> bytes:
    cells = [_bare(cell) | {"id": cell.id or f"cell-{number}"} for number, cell in enumerate(notebook.cells)]
    saved = {"nbformat": 4, "nbformat_minor": 5, "metadata": notebook.metadata, "cells": cells}
    return json.dumps(saved).encode()


def _bare(cell: Cell) -> dict[str, object]:
    bare = {"cell_type": cell.cell_type, "metadata": cell.metadata}
    if cell.cell_type == "code":
        return bare | {"source": cell.text, "outputs": [], "execution_count": cell.execution_count}
    return bare | {"source": INLINE_PICTURE.sub("", cell.text)}
