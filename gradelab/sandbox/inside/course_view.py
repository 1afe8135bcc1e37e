"""Lays the tests out around the answer, so that paths and imports work as they do in the course's folder."""

import os
import shutil
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from importlib import import_module
from importlib.machinery import ModuleSpec, PathFinder
from pathlib import Path
from types import CodeType, ModuleType
from typing import Any, NoReturn

import pytest

from gradelab.sandbox.inside.messages import Plan


def lay_out(plan: Plan, root: Path, is_loaded: bool) -> None:
    """`root` stands for the course's. The working folder, exercises/, holds the student's files already."""
    shutil.rmtree(root / "graders", ignore_errors=True)  # A student may have handed these in too.
    (root / "conftest.py").unlink(missing_ok=True)
    for name, data in plan.files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_bytes(data)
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


def allow_processes(root: Path) -> None:
    """Have `python` in a test's command mean this Python, with its packages."""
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


class NameIsMissing(pytest.fail.Exception):  # type: ignore[name-defined,misc]
    """Not an ordinary exception, so that a test which expects one does not pass by it."""


@contextmanager
def lacking_nothing(module: ModuleType) -> Iterator[None]:
    """In the block, any name can be imported from `module`."""

    def stand_in(name: str) -> Any:
        if name.startswith("__") or not sys._getframe(1).f_globals.get("__name__", "").startswith("graders"):
            raise AttributeError(name)
        with suppress(ImportError):
            return import_module(f"{module.__name__}.{name}")
        return Missing(name)

    vars(module).setdefault("__getattr__", stand_in)
    try:
        yield
    finally:
        if vars(module).get("__getattr__") is stand_in:
            del module.__getattr__


def missing_name(item: pytest.Function) -> str:
    """The name of a `Missing` that the test mentions or is given, if any."""
    codes = [getattr(item.function, "__code__", None)]
    for code in filter(None, codes):  # The list grows by the functions nested in each.
        codes += [each for each in code.co_consts if isinstance(each, CodeType)]
    values = [vars(item.module).get(name) for code in filter(None, codes) for name in code.co_names]
    values += item.callspec.params.values() if hasattr(item, "callspec") else ()
    return next((value.name for value in values if type(value) is Missing), "")
