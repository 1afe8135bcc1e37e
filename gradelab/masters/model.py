"""What a master notebook says, whichever tool it was written for."""

import builtins
import json
import re
from collections.abc import Iterable
from functools import cached_property
from typing import Any
from urllib.parse import unquote

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from gradelab.course.notebook import cell_text, read_cells
from gradelab.masters.cases import Case
from gradelab.support.errors import InputError
from gradelab.support.text import decode

ANSWER_TAG = "otter_answer_cell"
AUTOTEST = re.compile(r"(?m)^[ \t]*(#.*?)AUTOTEST(.*)")
# What Otter adds to a text cell when it releases a notebook.
OTTER_ADDITIONS = re.compile(r"<!-- (BEGIN|END) QUESTION -->|_Points:_ [\d.]+")


class Cell(Struct, omit_defaults=True, dict=True):
    cell_type: str
    source: str | list[str] = ""
    id: Any = ""
    metadata: dict[str, Any] = {}
    outputs: list[dict[str, Any]] = []
    attachments: dict[str, Any] | None = None

    @cached_property
    def text(self) -> str:
        return cell_text(self.source)

    @cached_property
    def words(self) -> str:
        """Its text in a form that saving or releasing a notebook does not change."""
        return " ".join((self.text if self.is_code else OTTER_ADDITIONS.sub("", self.text)).split())

    @property
    def is_code(self) -> bool:
        return self.cell_type == "code"

    @property
    def is_answer(self) -> bool:
        return bool(self.setting("nbgrader", "solution")) or self.has_tag(ANSWER_TAG)

    @property
    def is_locked(self) -> bool:
        """Whether nbgrader puts the master's text back before it grades."""
        return not self.is_answer and any(self.setting("nbgrader", flag) for flag in ("locked", "grade"))

    def setting(self, tool: str, name: str) -> Any:
        settings = self.metadata.get(tool)
        return settings.get(name) if isinstance(settings, dict) else None

    def has_tag(self, tag: str) -> bool:
        return isinstance(tags := self.metadata.get("tags"), list) and tag in tags


class Notebook(Struct):
    cells: list[Cell]
    metadata: dict[str, Any] = {}


class Question(Struct):
    """A question with tests."""

    name: str
    place: int  # Its tests run in place of this cell of the released notebook, or just after it.
    cases: list[Case]
    all_or_nothing: bool = False

    @property
    def has_hidden(self) -> bool:
        return any(case.is_hidden for case in self.cases)

    @property
    def has_visible(self) -> bool:
        return any(case.has_visible_code for case in self.cases)

    def counts_as_hidden(self, case: Case) -> bool:
        """Whether the case's points depend on a hidden test."""
        return self.has_hidden if self.all_or_nothing else case.is_hidden

    def worth(self, hidden: bool | None = None) -> float:
        """The points of its hidden tests, of its visible ones, or of both."""
        return round(
            sum(each.points for each in self.cases if hidden in (None, self.counts_as_hidden(each))), 9
        )

    def visible(self) -> "Question":
        """The question as students have it. A hidden case stays as an empty one, to keep the numbering."""
        cases = [
            replace(case, code=case.visible_code, points=0 if self.counts_as_hidden(case) else case.points)
            if case.has_visible_code
            else Case(case.form, "", "", is_excused=True)
            for case in self.cases
        ]
        return replace(self, cases=cases)


class WrittenQuestion(Struct):
    """A question that a person marks."""

    name: str
    points: float
    first: int  # The cells of the released notebook from `first` to `place` ask it and take its answer.
    place: int
    scheme: list[Cell] = []  # The mark scheme, or the master's own answer.


class Master(Struct, kw_only=True):
    released: list[Cell] = []  # The students' notebook.
    solution: list[Cell] = []  # The same with the master's answers. A handout has none.
    questions: list[Question]
    written: list[WrittenQuestion]
    seeding: str = ""  # Code that runs before each cell.
    # Who gets each path that Otter or a handout lists: "students", "grading", "solution" or "nobody".
    files: dict[str, str] | None = None
    shadowed: list[str] = []  # The builtins that tests name and that the master itself redefines.
    endless: list[str] = []  # Given cells that never end or that end Python, and so are not run again.
    # What the solution takes for its slowest cell, and for all. A handout has no solution, and records them.
    seconds: tuple[float, float] = (0, 0)

    @property
    def tested_words(self) -> set[str]:
        return {
            word for each in self.questions for case in each.cases for word in re.findall(r"\w+", case.code)
        }

    @property
    def tested_builtins(self) -> list[str]:
        """Those of Python's own that its tests mean. `super()` works only when it is called by that name."""
        names = self.tested_words.intersection(vars(builtins)) - {"super", *self.shadowed}
        return sorted(name for name in names if not name.startswith("_"))


def notebook_from(name: str, data: bytes) -> Notebook:
    try:
        return msgspec.convert(json.loads(decode(data, name), strict=False), Notebook)
    except (ValueError, msgspec.ValidationError, RecursionError, InputError):
        # This reads older formats, or says what is wrong.
        return Notebook([Cell(cell.cell_type, cell.text) for cell in read_cells(name, data)])


def notebook_bytes(cells: Iterable[Cell], **metadata: object) -> bytes:
    """The cells as a file, without their outputs."""
    saved: list[dict[str, Any]] = [
        {"cell_type": cell.cell_type, "id": cell.id, "metadata": cell.metadata}
        | {"source": cell.text.splitlines(keepends=True)}
        | ({"outputs": [], "execution_count": None} if cell.is_code else {})
        | ({"attachments": pictures} if (pictures := _shown_attachments(cell)) else {})
        for cell in cells
    ]
    metadata["kernelspec"] = {"name": "python3", "display_name": "Python 3", "language": "python"}
    notebook = {"cells": saved, "metadata": metadata, "nbformat": 4, "nbformat_minor": 5}
    return msgspec.json.format(msgspec.json.encode(notebook), indent=1) + b"\n"


def _shown_attachments(cell: Cell) -> dict[str, Any]:
    """A picture that only the solution's text showed must go with that text."""
    return {name: each for name, each in (cell.attachments or {}).items() if name in unquote(cell.text)}


def without_regions(text: str, begin: str, end: str, stub: str = "") -> str:
    """The text with `stub` in place of each run of lines between two markers, which are patterns."""
    kept, is_inside = [], False
    for line in text.split("\n"):
        begins = re.search(begin, line)
        if begins and not is_inside:
            kept += [line[: len(line) - len(line.lstrip())] + each for each in stub.splitlines()]
        elif begins or (not is_inside and re.search(end, line)):
            raise InputError(f"the marker `{line.strip()}` is out of turn")
        elif not is_inside:
            kept.append(line)
        is_inside = bool(begins) or (is_inside and not re.search(end, line))
    if is_inside:
        raise InputError("a marker that begins a solution, hidden tests or the like has none to end it")
    return "\n".join(kept)
