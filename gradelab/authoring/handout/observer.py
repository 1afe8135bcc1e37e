"""Runs some of a course's checks on its solutions, and records which of the course's files they use.

`trial.observe` starts this in a copy of the course. The answers are the instructor's own, so they run in this
process, where one audit hook sees everything.
"""

import inspect
import os
import runpy
import sys
from contextlib import suppress
from importlib import import_module
from pathlib import Path
from typing import Any

import msgspec
import pytest

from gradelab.authoring.handout.trial import ANSWERS, OBSERVED, Observed
from gradelab.course.imports import imported_modules
from gradelab.sandbox.inside.marks import is_concealed
from gradelab.sandbox.launch.process import ENGINE


class Observer:
    """An audit hook, and a pytest plugin that keeps either the hidden checks or the others."""

    def __init__(self, wants_hidden: bool) -> None:
        self.observed, self._wants_hidden, self._root = Observed(), wants_hidden, os.getcwd() + os.sep

    def __call__(self, event: str, arguments: tuple[Any, ...]) -> None:
        if event == "exec":
            self._note(getattr(arguments[0], "co_filename", ""), self.observed.used)
        elif event in ("open", "sqlite3.connect") and isinstance(arguments[0], str | os.PathLike):
            frame = inspect.currentframe()
            while frame := frame and frame.f_back:  # Libraries open files on behalf of their callers.
                if frame.f_code.co_filename.startswith((self._root, ENGINE)):
                    break
            caller = self._name(frame.f_code.co_filename) if frame else ""
            if frame and caller.startswith(ANSWERS) and frame.f_code.co_name == "<module>":
                self._note(self._root + f"exercises/{os.path.relpath(arguments[0])}", self.observed.loaded)
            elif caller or not frame:  # A thread that a check started may have none of its frames.
                self._note(arguments[0], self.observed.used)

    @pytest.hookimpl(trylast=True)
    def pytest_collection_modifyitems(self, items: list[pytest.Item]) -> None:
        hidden = {item for item in items if item.nodeid.startswith("graders/hidden/")}
        for item in items:
            if item not in hidden and isinstance(item, pytest.Function) and is_concealed(item):
                hidden.add(item)
                self.observed.marked.setdefault(self._name(item.path), set())
                # An inherited test is written in another class, and perhaps in another file.
                function = inspect.unwrap(item.function)
                written_in = self._name(function.__code__.co_filename)
                self.observed.marked.setdefault(written_in, set()).add(function.__qualname__)
        items[:] = [item for item in items if (item in hidden) == self._wants_hidden]

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtest_setup(self) -> None:
        os.chdir(self._root)  # Checks expect it. Loading the answer may have moved to a folder of its own.

    def _name(self, path: str | os.PathLike[str]) -> str:
        """The path from the course's root. Empty if it is elsewhere."""
        full = os.path.abspath(path)
        return full.removeprefix(self._root).replace(os.sep, "/") if full.startswith(self._root) else ""

    def _note(self, path: str | os.PathLike[str], names: set[str]) -> None:
        if name := self._name(path):
            names.add(name)


def main(wanted: str, *arguments: str) -> None:
    """`wanted` is "hidden" or "practice". `arguments` are plots to load, and arguments for pytest."""
    sys.addaudithook(observer := Observer(wanted == "hidden"))
    root = Path.cwd()
    plots = [each for each in arguments if each.startswith("plots/")]
    pytest.main(
        ["--in-process", "--continue-on-collection-errors", "--tb=no", "-ppytest_jsonreport.plugin"]
        + [each for each in arguments if each not in plots],
        plugins=[observer],
    )
    for plot in plots:  # Drawing takes long, so only the imports are run. `plot` reports any that fail.
        with suppress(Exception):
            runpy.run_path(plot)
        for module in imported_modules(Path(plot).read_bytes()):
            with suppress(Exception):
                import_module(module)
    (root / OBSERVED).write_bytes(msgspec.json.encode(observer.observed))


if __name__ == "__main__":
    main(*sys.argv[1:])
