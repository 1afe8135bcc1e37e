"""A draft is a saved notebook with the cells that have run since then put in their places.

So `check` follows a student's latest work, and still runs it from top to bottom as marking does.
"""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

import msgspec

from gradelab.course.notebook import read_cells
from gradelab.student.notebook.history import UNSAVED
from gradelab.support.errors import InputError

FIRST_NAME = re.compile(r"(?m)^(?:(?:def|class) +(\w+)|(\w+) *=(?!=))")
TOOLS = ("check(", "show_plot(", "submit(", "grader.")  # Lines that marking leaves out.
ONLY_TOOLS = re.compile(rf"(({'|'.join(map(re.escape, TOOLS))}).*\s*)*")


class CellRun(msgspec.Struct):
    number: int  # As in `In [3]`.
    text: str
    id: str = ""  # The same for each run of one cell. Some editors send none.


@dataclass(eq=False)
class Cell:
    fields: dict[str, Any]  # As in the notebook's JSON.
    editor_id: str = ""

    @property
    def text(self) -> str:
        return "".join(self.fields.get("source", "")).strip()


class Draft(NamedTuple):
    notebook: bytes
    notice: str  # Which cells differ from the saved file. Empty if none does.


class Unsaved(msgspec.Struct):
    """What a kernel has done since its notebook was saved."""

    exercise: str  # The one that the notebook answers, if that is known.
    path: str  # Empty if the notebook has no file on this machine.
    saved_at: int
    runs: list[CellRun]
    deleted: list[str]

    def draft_of(self, saved: bytes) -> Draft:
        """Raises InputError if `saved` is damaged."""
        read_cells(self.path, saved)
        notebook = json.loads(saved)
        cells = [Cell(each) for each in notebook["cells"]]
        saved_texts = {cell: cell.text for cell in cells}
        new: list[Cell] = []  # Made since a cell that has its place last ran.
        previous = None
        for run in self.runs:
            cell = self._cell_of(run, [*cells, *new])
            if not cell:
                new.append(cell := Cell({"cell_type": "code", "metadata": {}, "outputs": []}))
                cell.fields |= {"id": f"run-{run.number}"} if notebook.get("nbformat_minor", 0) >= 5 else {}
            elif cell not in new:
                # A kernel is not told where a new cell is. It goes above the next cell to run, or below
                # that cell if it also ran just before. Saving settles it.
                index = cells.index(cell) + (cell is previous)
                cells[index:index], new, previous = new, [], cell
            cell.editor_id = run.id
            cell.fields.update(source=run.text, execution_count=run.number)
        kept = [each for each in cells + new if (each.editor_id or each.fields.get("id")) not in self.deleted]
        changed = [
            f"cell [{each.fields['execution_count']}]"
            for each in kept
            if each.text != saved_texts.get(each, "") and not ONLY_TOOLS.fullmatch(each.text)
        ] + ["the deleting of a cell"] * (not saved_texts.keys() <= set(kept))
        notice = f"Not saved yet: {', '.join(changed)}." if changed else ""
        return Draft(json.dumps(notebook | {"cells": [each.fields for each in kept]}).encode(), notice)

    def _cell_of(self, run: CellRun, cells: list[Cell]) -> Cell | None:
        if found := [each for each in cells if run.id and run.id in (each.editor_id, each.fields.get("id"))]:
            return found[0]
        # Jupyter sends the ids that it saves, so this is new. VS Code sends URLs, and Colab has no file.
        if self.path and run.id and ":" not in run.id and any("id" in each.fields for each in cells):
            return None
        free = [each for each in cells if each.fields["cell_type"] == "code" and not each.editor_id]
        same_text = [each for each in free if each.text == run.text.strip()]
        name = FIRST_NAME.findall(run.text)[:1]
        same_name = [each for each in free if name and FIRST_NAME.findall(each.text)[:1] == name]
        return next(iter(same_text + same_name), None)


def unsaved_work(root: Path) -> Iterator[tuple[Unsaved, Draft]]:
    """What any kernel, running or not, has changed in a notebook since it was last saved."""
    for record in sorted((root / UNSAVED).glob("*.json")):
        with suppress(OSError, ValueError, InputError):
            unsaved = msgspec.json.decode(record.read_bytes(), type=Unsaved)
            files = [Path(unsaved.path), *Path(unsaved.path).parent.glob("*.ipynb")]  # It may be renamed.
            same = [each for each in files if each.is_file() and each.stat().st_mtime_ns == unsaved.saved_at]
            if not same:
                record.unlink()
            elif (draft := unsaved.draft_of(same[0].read_bytes())).notice:
                unsaved.path = str(same[0])
                yield unsaved, draft
