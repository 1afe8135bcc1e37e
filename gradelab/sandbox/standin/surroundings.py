"""What a check has changed in its own process, and expects the student's code to notice.

That is redirected output, a patched library, the environment, a global seed, and the like. It is found by
watching: a library's module notes each name that is set in it, and the rest is compared before each call.
"""

import logging
import os
import sys
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache, wraps
from types import ModuleType
from typing import Any

import numpy as np

from gradelab.sandbox.inside.steady import steady_hypothesis
from gradelab.sandbox.loading.loader import seed_globals
from gradelab.sandbox.wire.classes import is_in_library
from gradelab.sandbox.wire.kinds.arrays import GLOBAL_GENERATORS

# Each change is a module's name, a name in it, and that name's new value. child/patches.py applies them.
Changes = tuple[tuple[str, str, Any], ...]
OF_SYS = ("stdin", "stdout", "stderr", "argv", "exit")
SEEDING = {"random": "seed", "numpy.random": "seed", "torch": "manual_seed"}
PATCHING_TOOLS = ("unittest.mock", "mock.mock", "_pytest.monkeypatch")
NOT_CHECKS = ("_pytest", "pluggy", "gradelab", "unittest")
# The names that checks have set in libraries' modules, with what each held before.
_originals: dict[tuple[str, str], Any] = {}
_seeded: set[str] = set()


class WatchedModule(ModuleType):
    def __setattr__(self, name: str, value: Any) -> None:
        caller = str(sys._getframe(1).f_globals.get("__name__"))
        is_patch = caller in PATCHING_TOOLS or not (is_in_library(caller) or caller.startswith(NOT_CHECKS))
        if is_patch and name in vars(self) and not name.startswith("_"):
            _originals.setdefault((self.__name__, name), vars(self)[name])
        super().__setattr__(name, value)


WatchedModule.__name__ = "module"  # As messages should call it.


@cache
def watch_libraries() -> None:
    """Call this before any grader is imported. It covers the modules that are imported later too."""
    machinery: Any = sys.modules["_frozen_importlib"]
    load = machinery._load_unlocked
    machinery._load_unlocked = lambda spec: _watch(spec.name, load(spec))
    for name, module in list(sys.modules.items()):
        _watch(name, module)


def _watch(name: str, module: Any) -> Any:
    if name in SEEDING:
        vars(module)[SEEDING[name]] = _noting_seeds(name, getattr(module, SEEDING[name]))
    if name == "hypothesis":
        steady_hypothesis(module)
    if type(module) is ModuleType and name != "sys" and is_in_library(name):
        module.__class__ = WatchedModule
    return module


def _noting_seeds(library: str, seed: Callable[..., Any]) -> Callable[..., Any]:
    @wraps(seed)
    def noted(*args: Any, **keywords: Any) -> Any:
        _seeded.add(library)
        return seed(*args, **keywords)

    return noted


class Surroundings:
    """Made as a check begins."""

    def __init__(self, seed: int | None, reads_logs: bool = False) -> None:
        self._reads_logs = reads_logs
        self._of_sys = [getattr(sys, name) for name in OF_SYS]
        self._environment, self._float_errors = _environment().copy(), np.geterr()
        self._warnings = _warnings_state()
        if _seeded and seed is not None:
            seed_globals(seed)

    def changes(self) -> Changes:
        found = [
            ("sys", name, getattr(sys, name))
            for name, value in zip(OF_SYS, self._of_sys, strict=True)
            if getattr(sys, name) is not value
        ]
        for (module, name), original in _originals.items():
            if (now := vars(sys.modules[module]).get(name, original)) is not original:
                found.append((module, name, now))
        torch = sys.modules.get("torch")
        if torch and not torch.is_grad_enabled():
            found.append(("<no_grad>", "", None))
        if (environment := _environment()) != self._environment:
            names = {os.fsdecode(name) for name, _ in environment.items() ^ self._environment.items()}
            names.discard("PYTEST_CURRENT_TEST")
            found += [("<environment>", name, os.environ.get(name)) for name in sorted(names)]
        if _seeded:  # Sending a generator keeps it in step from then on.
            generators = (*GLOBAL_GENERATORS, *([torch.default_generator] if torch else []))
            found += [("<generator>", "", generator) for generator in generators]
        if _warnings_state() != self._warnings or (warnings.filters and warnings.filters[0][0] == "error"):
            found.append(("<warnings>", "", _warn))
        if (float_errors := np.geterr()) != self._float_errors:
            found.append(("<float errors>", "", tuple(float_errors.items())))
        if self._reads_logs or _is_in_assert_logs():
            found.append(("<logs>", "", _log))
        return tuple(found)

    @contextmanager
    def unpatched(self, changes: Changes) -> Iterator[None]:
        """The connection itself needs the real `open` and `os`, whatever the check has patched."""
        patched = {(module, name): value for module, name, value in changes if (module, name) in _originals}
        try:
            for module, name in patched:
                sys.modules[module].__dict__[name] = _originals[module, name]
            yield
        finally:
            for (module, name), value in patched.items():
                sys.modules[module].__dict__[name] = value


def _environment() -> Any:
    """The dict behind os.environ, which is many times faster to compare."""
    return getattr(os.environ, "_data", os.environ)


def _warnings_state() -> tuple[Any, ...]:
    """`pytest.warns` and its kin each put a list of their own in place to record what is shown."""
    return warnings._showwarnmsg_impl, warnings.filters[:1]  # type: ignore[attr-defined]


def _is_in_assert_logs() -> bool:
    handlers = logging._handlerList  # type: ignore[attr-defined]
    return any(type(handler()).__name__ == "_CapturingHandler" for handler in handlers)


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
