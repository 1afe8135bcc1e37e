"""Reads an nbgrader source notebook."""

import re
from pathlib import Path

from msgspec.structs import replace

from gradelab.masters.cases import Case
from gradelab.masters.model import Cell, Master, Question, WrittenQuestion, without_regions
from gradelab.support.errors import InputError

CONFIG = "nbgrader_config.py"
# By the names that nbgrader's settings have for them.
MARKERS = {"solution": "SOLUTION", "test": "HIDDEN TESTS", "mark_scheme": "MARK SCHEME"}
OWN_MARKER = re.compile(r"""(?m)^c\.\w+\.(begin|end)_(\w+)_delimeter\s*=\s*u?(["'])(.+?)\3""")
CODE_STUB = "# YOUR CODE HERE\nraise NotImplementedError()"
TEXT_STUB = "YOUR ANSWER HERE"
Markers = dict[tuple[str, str], str]  # Patterns, by "begin" or "end" and then by a key of MARKERS.


def read_nbgrader(cells: list[Cell], folder: Path) -> Master:
    master = Master(solution=cells, questions=[], written=[])
    markers = read_markers(folder)
    for place, cell in enumerate(cells):
        try:
            master.released.append(_released(cell, markers))
            _add_question(master, cell, place)
        except (InputError, ValueError, TypeError) as error:
            raise InputError(f"cell {place}: {error}") from error
    answers = [cell.text for cell in cells if cell.is_answer and cell.is_code]
    if answers and all(
        "# YOUR CODE HERE" in text and "raise NotImpl" in text and "SOLUTION" not in text for text in answers
    ):
        raise InputError("its answers are stubs, so it is the students' version. Give the one in source/")
    return master


def read_markers(folder: Path) -> Markers:
    """The pattern of each marker: the usual words, and any that the course's settings give."""
    markers = {(end, kind): f"{end.upper()} {MARKERS[kind]}" for end in ("begin", "end") for kind in MARKERS}
    config = folder / CONFIG
    settings = config.read_text("utf-8", "replace") if config.is_file() else ""
    for end, kind, _, words in OWN_MARKER.findall(settings):
        if kind in MARKERS:
            markers[end, kind] += f"|{re.escape(words)}"
    return markers


def released_text(cell: Cell, markers: Markers) -> str:
    stub, text = CODE_STUB if cell.is_code else TEXT_STUB, cell.text
    if cell.is_answer and not re.search(markers["begin", "solution"], text):
        return stub
    for kind in MARKERS:
        text = without_regions(
            text, markers["begin", kind], markers["end", kind], stub * (kind == "solution")
        )
    return text


def _released(cell: Cell, markers: Markers) -> Cell:
    metadata = cell.metadata | ({"editable": False} if cell.is_locked else {})
    if cell.is_locked or cell.is_answer:
        # A checksum of the master's text would let a student test guesses at a short answer.
        settings = {name: value for name, value in cell.metadata["nbgrader"].items() if name != "checksum"}
        metadata |= {"deletable": False, "nbgrader": settings}
    return replace(cell, source=released_text(cell, markers), metadata=metadata)


def _add_question(master: Master, cell: Cell, place: int) -> None:
    if not (cell.setting("nbgrader", "grade") or cell.setting("nbgrader", "task")):
        return
    name = str(cell.setting("nbgrader", "grade_id") or f"cell-{place}")
    points = float(cell.setting("nbgrader", "points") or 0)
    if cell.is_answer:
        # The question is asked in the nearest text above.
        texts = [at for at, each in enumerate(master.released) if not (each.is_code or each.is_answer)]
        answers = [at + 1 for at, each in enumerate(master.released[:place]) if each.is_answer]
        master.written.append(WrittenQuestion(name, points, max([0, *texts, *answers]), place, [cell]))
    elif cell.is_code and not cell.setting("nbgrader", "task"):
        master.questions.append(
            Question(name, place, [Case("cell", cell.text, master.released[-1].text, points)])
        )
    else:
        has_scheme = cell.text != master.released[-1].text
        master.written.append(WrittenQuestion(name, points, place, place, [cell] * has_scheme))
