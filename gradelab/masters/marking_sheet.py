"""What a marker sees of a written question: the question, the answer and the mark scheme."""

import base64
import mimetypes
from collections.abc import Mapping
from typing import Any

import msgspec
from msgspec.structs import replace

from gradelab.masters.cases import Effect
from gradelab.masters.model import Cell, Master, Notebook, WrittenQuestion

ELSEWHERE = Cell("markdown", "*Nothing stands at this question's place. Look in the whole notebook, below.*")
SHOWN_CHARACTERS = 20_000


def marking_sheet(
    master: Master,
    question: WrittenQuestion,
    answer: list[tuple[Cell, Effect | None]],
    files: Mapping[str, bytes],
) -> dict[str, str]:
    """Three small notebooks, by heading. `answer` has the student's cells, and what running each did."""
    asking = [cell for cell in master.released[question.first : question.place + 1] if not cell.is_answer]
    parts = {
        "Question": [replace(cell, outputs=[]) for cell in asking],
        "Answer": [_as_run(_with_pictures(cell, files), effect) for cell, effect in answer] or [ELSEWHERE],
        "Mark scheme": question.scheme,
    }
    return {name: msgspec.json.encode(Notebook(cells)).decode() for name, cells in parts.items() if cells}


def _with_pictures(cell: Cell, files: Mapping[str, bytes]) -> Cell:
    """An answer may show a file that was handed in beside it, such as a photograph of a proof."""
    kinds = {name: mimetypes.guess_type(name)[0] or "" for name in files if name in cell.text}
    pictures = {
        name: {kind: base64.b64encode(files[name]).decode()}
        for name, kind in kinds.items()
        if kind.startswith("image/")
    }
    return replace(cell, attachments=pictures | (cell.attachments or {}))


def _as_run(cell: Cell, effect: Effect | None) -> Cell:
    """The cell with the output that it gave in grading. If it failed there, its saved output stays."""
    cell = replace(cell, source=cell.text, id="", metadata={})
    if not effect:
        return cell
    texts = [text[:SHOWN_CHARACTERS] for text in (effect.stdout, effect.value) if text]
    outputs: list[dict[str, Any]] = [{"text": text} for text in texts]
    outputs += [{"data": {"image/png": base64.b64encode(figure).decode()}} for figure in effect.figures]
    if effect.error:
        outputs = [
            *(cell.outputs or outputs),
            {"ename": "In grading", "evalue": effect.error[:SHOWN_CHARACTERS]},
        ]
    return replace(cell, cell_type="code", outputs=outputs or cell.outputs)
