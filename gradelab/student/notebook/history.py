"""Keeps track, inside a kernel, of where its notebook is saved and which cells have run since then."""

from __future__ import annotations

import json
import os
from contextlib import suppress
from pathlib import Path
from typing import Any
from uuid import uuid4

from gradelab.student.notebook.workspace import find_course

UNSAVED = ".cache/unsaved"  # A file for each kernel, so that any `submit` can tell of work that is not saved.


class History:
    def __init__(self, shell: Any) -> None:
        self.exercise = ""  # The one that this notebook answers, once that is known.
        self._shell, self._name = shell, f"{uuid4()}.json"
        self._path: Path | None = None
        self._inode = 0
        self._saved_at = self._find_file()
        earlier = enumerate(shell.history_manager.input_hist_raw)
        self._runs = [{"number": number, "text": text} for number, text in earlier if text]
        self._deleted: list[str] = []
        shell.events.register("pre_run_cell", self._record)

    def unsaved(self) -> dict[str, Any]:
        """The fields of `drafts.Unsaved`."""
        before, self._saved_at = self._saved_at, self._find_file()
        if before and self._saved_at and before != self._saved_at:
            self._runs, self._deleted = [], []  # The saved file now holds all that is on the page.
        path = str(self._path) if self._saved_at else ""
        changes = {"runs": self._runs, "deleted": self._deleted}
        return {"exercise": self.exercise, "path": path, "saved_at": self._saved_at, **changes}

    def _record(self, info: Any) -> None:
        if not info.store_history:
            return
        self.unsaved()
        sent = (getattr(self._shell, "parent_header", None) or {}).get("metadata", {})
        cell_id = sent.get("cellId") or sent.get("colab", {}).get("cell_id") or ""
        number = len(self._shell.history_manager.input_hist_raw)
        self._runs.append({"number": number, "text": info.raw_cell, "id": cell_id})
        self._deleted = [each for each in (*self._deleted, *sent.get("deletedCells", [])) if each != cell_id]
        with suppress(OSError):
            if self._saved_at and (root := find_course(self.exercise)):
                (root / UNSAVED).mkdir(parents=True, exist_ok=True)
                (root / UNSAVED / self._name).write_text(json.dumps(self.unsaved()))

    def _find_file(self) -> int:
        """Returns when the notebook was saved, or 0 if there is no file, as in Colab."""
        told = self._shell.user_ns.get("__vsc_ipynb_file__") or self._shell.user_ns.get("__session__")
        name = Path(str(told) if str(told).endswith(".ipynb") else f"{self.exercise}.ipynb")
        start = Path(self._shell.starting_dir)
        paths = [self._path] if self._path else [start / name, start / name.name]
        if self._path:  # Jupyter does not tell a kernel that its notebook was renamed.
            paths += (each for each in self._path.parent.glob("*.ipynb") if _inode(each) == self._inode)
        for path in filter(os.path.isfile, paths):
            self._path, self._inode = path.resolve(), _inode(path)
            return path.stat().st_mtime_ns
        return 0


def _inode(path: Path) -> int:
    with suppress(OSError):
        return path.stat().st_ino
    return -1
