"""Loads an answer from its text, one statement at a time, keeping what is defined before a failure."""

import __future__

import ast
import os
import sys
from collections.abc import Callable, Mapping, Sequence
from importlib.machinery import ModuleSpec
from types import ModuleType

from gradelab.sandbox.raised import Raised, describe


class Loader:
    """The student's modules. It is the last finder asked, so a `numpy.py` cannot shadow NumPy."""

    def __init__(self, sources: Mapping[str, str], folder: str = "") -> None:
        self._sources = sources
        self._paths = {name: os.path.join(folder, f"{name}.py") for name in sources}
        self.filenames = frozenset(self._paths.values())

    def __enter__(self) -> "Loader":
        # In one process, a student's helpers.py and the solution's must not meet.
        mine = [name for name in self._sources if hasattr(sys.modules.get(name), "__gradelab__")]
        self._set_aside = {name: sys.modules.pop(name) for name in mine}
        others = (index for index, finder in enumerate(sys.meta_path) if isinstance(finder, Loader))
        sys.meta_path.insert(next(others, len(sys.meta_path)), self)
        return self

    def __exit__(self, *_: object) -> None:
        sys.meta_path.remove(self)
        for name in self._sources:
            if hasattr(sys.modules.get(name), "__gradelab__"):
                del sys.modules[name]
        sys.modules.update(self._set_aside)

    def find_spec(self, name: str, path: Sequence[str] | None, target: object = None) -> ModuleSpec | None:
        return ModuleSpec(name, self) if name in self._sources else None  # type: ignore[arg-type]

    def create_module(self, spec: ModuleSpec) -> None:
        return None

    def exec_module(self, module: ModuleType) -> None:
        code = compile(self._sources[module.__name__], self._adopt(module), "exec", dont_inherit=True)
        exec(code, vars(module))

    def _adopt(self, module: ModuleType) -> str:
        path = self._paths[module.__name__]
        vars(module).update(__file__=path, __gradelab__=True)
        return path

    def load(
        self, name: str, stop_line: int = 0, announce: Callable[[int], object] = int
    ) -> tuple[ModuleType, Raised | None]:
        """Run the module, up to `stop_line` if given, announcing the line of each statement."""
        module = ModuleType(name)
        path = self._adopt(module)
        sys.modules.setdefault(name, module)  # Dataclasses look for it there.
        flags = 0
        try:
            for statement in ast.parse(self._sources[name], path).body:
                if stop_line and statement.lineno >= stop_line:
                    break
                announce(statement.lineno)
                code = compile(ast.Module([statement], []), path, "exec", flags, dont_inherit=True)
                flags = code.co_flags & __future__.annotations.compiler_flag
                exec(code, vars(module))
        except BaseException as error:
            return module, describe(error, self.filenames)
        return module, None
