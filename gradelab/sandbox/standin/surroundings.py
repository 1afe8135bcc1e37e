"""What a check has changed in its own process, and expects the student's code to notice.

That is redirected output, a patched library, the environment, a global seed, and torch.no_grad().
"""

import logging
import os
import sys
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from operator import is_not
from types import ModuleType
from typing import Any, NamedTuple

import numpy as np

from gradelab.sandbox.loading.loader import seed_globals
from gradelab.sandbox.wire.classes import is_in_library
from gradelab.sandbox.wire.kinds.arrays import GLOBAL_GENERATORS

# Each change is a module's name, a name in it, and that name's new value. child/patches.py applies them.
Changes = tuple[tuple[str, str, Any], ...]
OF_SYS = ("stdin", "stdout", "stderr", "argv", "exit")


class Interests(NamedTuple):
    """What a grader file may do, going by its text. Watching for everything would slow every call."""

    patched_modules: tuple[str, ...] = ()
    sets_environment: bool = False
    seeds_globally: bool = False
    reads_warnings: bool = False
    reads_logs: bool = False
    sets_float_errors: bool = False


@cache
def _original(module: str) -> dict[str, Any]:
    return dict(vars(sys.modules[module]))


class Surroundings:
    """Made as a check begins."""

    def __init__(self, seed: int, interests: Interests) -> None:
        self._interests = interests
        self._of_sys = [getattr(sys, name) for name in OF_SYS]
        self._environment = dict(os.environ) if interests.sets_environment else {}
        modules = [name for name in interests.patched_modules if name != "sys" and is_in_library(name)]
        self._watched = [(name, vars(sys.modules[name]), _original(name)) for name in modules]
        if interests.seeds_globally:
            seed_globals(seed)

    def changes(self) -> Changes:
        found = [
            ("sys", name, getattr(sys, name))
            for name, value in zip(OF_SYS, self._of_sys, strict=True)
            if getattr(sys, name) is not value
        ]
        for module, now, before in self._watched:
            if any(map(is_not, now.values(), before.values())):
                patched = [name for name, value in before.items() if now.get(name, value) is not value]
                found += [
                    (module, name, now[name]) for name in patched if _is_patch(name, before[name], now[name])
                ]
        torch = sys.modules.get("torch")
        if torch and not torch.is_grad_enabled():
            found.append(("<no_grad>", "", None))
        if self._interests.sets_environment:
            names = {name for name, _ in os.environ.items() ^ self._environment.items()} - {
                "PYTEST_CURRENT_TEST"
            }
            found += [("<environment>", name, os.environ.get(name)) for name in sorted(names)]
        if self._interests.seeds_globally:  # Sending a generator keeps it in step from then on.
            generators = (*GLOBAL_GENERATORS, *([torch.default_generator] if torch else []))
            found += [("<generator>", "", generator) for generator in generators]
        if self._interests.reads_warnings:
            found.append(("<warnings>", "", _warn))
        if self._interests.sets_float_errors:
            found.append(("<float errors>", "", tuple(np.geterr().items())))
        if self._interests.reads_logs:
            found.append(("<logs>", "", _log))
        return tuple(found)

    @contextmanager
    def unpatched(self, changes: Changes) -> Iterator[None]:
        """The connection itself needs the real `open` and `os`, whatever the check has patched."""
        swaps = [
            (now, name, before[name], value)
            for watched, now, before in self._watched
            for module, name, value in changes
            if module == watched
        ]
        try:
            for variables, name, original, _ in swaps:
                variables[name] = original
            yield
        finally:
            for variables, name, _, patched in swaps:
                variables[name] = patched


def _is_patch(name: str, before: Any, now: Any) -> bool:
    """A library changes its private names itself, and may fill in a module that it imports late."""
    return not name.startswith("_") and not (before is None and isinstance(now, ModuleType))


def sendable(changes: Changes) -> Changes:
    """Of an output stream, the child gets only the means to write."""
    return tuple(
        (module, name, value.write if module == "sys" and name in ("stdout", "stderr") else value)
        for module, name, value in changes
    )


def _warn(warning: Any) -> None:
    warnings.warn(warning, stacklevel=1)


def _log(logger: str, level: int, message: str) -> None:
    found = logging.getLogger(logger)
    if found.hasHandlers():  # Python would otherwise write it to the terminal.
        found.log(level, "%s", str.__str__(message))
