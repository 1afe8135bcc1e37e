"""Lays the tests out around the answer, so that paths and imports work as they do in the course's folder."""

import builtins
import os
import shutil
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from importlib.machinery import ModuleSpec, PathFinder
from pathlib import Path
from types import CodeType, ModuleType
from typing import Any, NoReturn

import pytest

from gradelab.sandbox.inside.messages import LARGE, Plan


def lay_out(plan: Plan, root: Path, is_loaded: bool) -> None:
    """`root` stands for the course's. The working folder, exercises/, holds the student's files already."""
    for folder in (root / "graders", "graders"):  # A student may have handed these in too.
        shutil.rmtree(folder, ignore_errors=True)
    (root / "conftest.py").unlink(missing_ok=True)
    for name in (*plan.files, *plan.large):
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        if name in plan.files:
            (root / name).write_bytes(plan.files[name])
        else:
            shutil.move(f"{LARGE}/{name}", root / name)
    # Some tests expect to be started in the course's root, and others beside the answer.
    for folder in ("exercises", "graders"):
        with suppress(OSError):
            os.symlink(root / folder, folder, target_is_directory=True)

    beside = [(root / path).parent for path in plan.paths] + [root / "graders"]
    folders = [str(folder) for folder in dict.fromkeys(beside)]
    sys.path[:0] = [*folders, os.getcwd(), str(root)]
    sys.path_importer_cache.pop(os.getcwd(), None)
    helpers = {Path(name).stem for name in plan.files if str((root / name).parent) in folders}
    for name in (*helpers, *([] if is_loaded else [plan.exercise])):
        sys.modules.pop(name, None)  # An exercise may have the name of a standard module.
    if is_loaded:
        sys.meta_path.insert(0, HelpersFirst(helpers, folders))


def allow_processes(plan: Plan, root: Path) -> None:
    """Have `python` in a test's command mean this Python, with its packages, and `./script.py` run."""
    for script in (Path(place) for place in plan.places if os.path.isfile(place)):
        if (code := script.read_bytes()).startswith(b"#!"):
            script.unlink()  # The sandbox ignores chmod, so only a new file can be executable.
            script.touch(0o700)
            script.write_bytes(code)
    (commands := root / ".bin").mkdir()
    for name in ("python", "python3"):
        with suppress(OSError):
            (commands / name).symlink_to(sys.executable)
    os.environ["PATH"] = os.pathsep.join([str(commands), os.environ.get("PATH", os.defpath)])
    installed = [path for path in sys.path if path.endswith("-packages")]
    os.environ["PYTHONPATH"] = os.pathsep.join([os.getcwd(), str(root), *installed])


class HelpersFirst:
    """An import finder that puts the tests' helpers before any of the student's with the same name."""

    def __init__(self, names: set[str], folders: list[str]) -> None:
        self._names, self._folders = names, folders

    def find_spec(self, name: str, path: object = None, target: object = None) -> ModuleSpec | None:
        return PathFinder.find_spec(name, self._folders) if name in self._names else None


class Missing:
    """What a test file gets for a name that the answer lacks, so that its other tests can still run."""

    def __init__(self, name: str) -> None:
        self.name = name

    def __call__(self, *_: object, **__: object) -> NoReturn:
        raise NameIsMissing(self.name)

    __mro_entries__ = __call__  # For a test's class that extends it.


class NameIsMissing(pytest.fail.Exception):  # type: ignore[name-defined,misc]
    """Not an ordinary exception, so that a test which expects one does not pass by it."""


@contextmanager
def lacking_nothing(root: Path, is_students: Callable[[object], bool]) -> Iterator[None]:
    """In the block, the tests can import any name from any module of the student's."""
    real, lenient, is_open = builtins.__import__, list[ModuleType](), True

    def stand_in(name: str) -> Missing:
        if name.startswith("__") or not sys._getframe(1).f_code.co_filename.startswith(str(root / "graders")):
            raise AttributeError(name)
        return Missing(name)

    def importing(name: str, *args: Any, **keywords: Any) -> ModuleType:
        found = real(name, *args, **keywords)
        for module in (found, sys.modules.get(name, found)) if is_open else ():
            if is_students(module) and "__getattr__" not in vars(module):
                vars(module)["__getattr__"] = stand_in
                lenient.append(module)
        return found

    builtins.__import__ = importing
    try:
        yield
    finally:
        is_open = False
        if builtins.__import__ is importing:  # A test file may have wrapped it in turn.
            builtins.__import__ = real
        for module in lenient:
            del module.__getattr__


def missing_name(item: pytest.Function) -> str:
    """The name of a `Missing` that the test mentions or is given, if any."""
    codes = [getattr(item.function, "__code__", None)]
    for code in filter(None, codes):  # The list grows by the functions nested in each.
        codes += [each for each in code.co_consts if isinstance(each, CodeType)]
    values = [vars(item.module).get(name) for code in filter(None, codes) for name in code.co_names]
    values += item.callspec.params.values() if hasattr(item, "callspec") else ()
    return next((value.name for value in values if type(value) is Missing), "")
