"""Lets Python import the student's modules, through the loader that skips bad lines."""

import os
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cached_property
from importlib.machinery import ModuleSpec, PathFinder
from itertools import takewhile
from types import ModuleType, SimpleNamespace

from gradelab.course.imports import ROOT_PACKAGE, ModuleIndex, package_of
from gradelab.sandbox.loading.libraries import is_importing
from gradelab.sandbox.loading.program import Program


class OwnSpec(ModuleSpec):
    """Under whatever name a module was imported, its relative imports start from its true folder."""

    path = ""

    @property
    def parent(self) -> str:
        return package_of(self.path) if self.path else self.name


class OwnModules:
    """An import finder. Each file is one module, by however many names it is imported."""

    def __init__(self, program: Program, home: str, run: Callable[[ModuleType, str], None]) -> None:
        self._program, self._home, self._run = program, home, run
        self._usual_path = set(sys.path)
        self.by_path: dict[str, ModuleType] = {}

    @cached_property
    def _index(self) -> ModuleIndex:
        program = self._program
        return ModuleIndex(program.sources, program.path, program.answers | {program.name: program.path})

    def path_of(self, name: str) -> str | None:
        """The file that `import name` loads: empty for a plain folder, None if it is not the student's."""
        top = name.partition(".")[0]
        is_exercise = top in (self._program.name, *self._program.answers)
        on_disk = None if is_exercise and not self._program.writes_own_module else self._on_disk(name)
        if (path := on_disk or self._index.find(name)) is None:
            return None
        if on_disk or top in (ROOT_PACKAGE, "exercises") or self._index.is_beside_answer(top):
            return None if _is_imported_library(top) else path
        is_installed = top in sys.stdlib_module_names or PathFinder.find_spec(top, _library_folders())
        return None if is_installed else path

    def _on_disk(self, name: str) -> str | None:
        """The file that Python would find beside the answer, or in a folder that it added to sys.path."""
        ahead = takewhile(lambda folder: folder not in self._usual_path, sys.path)
        for folder in (*ahead, "", *(folder for folder in sys.path if folder not in self._usual_path)):
            stem = os.path.join(self._home, folder, *name.split("."))
            for file in filter(os.path.isfile, (f"{stem}/__init__.py", f"{stem}.py")):
                if os.path.abspath(file).startswith(os.path.dirname(self._home) + os.sep):
                    return self._program.path_at(os.path.relpath(file, self._home).replace(os.sep, "/"))
        return None

    def spec(self, name: str, path: str) -> OwnSpec:
        is_package = not path or path.rpartition("/")[2].startswith("__init__.")
        spec = OwnSpec(name, self, is_package=is_package)  # type: ignore[arg-type]
        spec.path = path
        return spec

    def find_spec(self, name: str, path: object = None, target: object = None) -> ModuleSpec | None:
        found = None if is_importing() else self.path_of(name)  # A student's code.py is not for a library.
        return None if found is None else self.spec(name, found)

    def create_module(self, spec: OwnSpec) -> ModuleType | None:
        return self.by_path.get(spec.path)

    def exec_module(self, module: ModuleType) -> None:
        assert isinstance(module.__spec__, OwnSpec)
        if (path := module.__spec__.path) and path not in self.by_path:
            self.by_path[path] = module
            self._run(module, path)

    def get_resource_reader(self, name: str) -> object:
        """For importlib.resources, which then looks beside the module's `__file__`."""
        from importlib.resources.readers import FileReader

        return FileReader(SimpleNamespace(path=sys.modules[name].__file__))  # type: ignore[arg-type]

    def install(self) -> None:
        sys.meta_path.insert(0, self)

    @contextmanager
    def installed(self) -> Iterator[None]:
        """For the grader's process, where a student's helpers.py and the solution's must not meet."""
        set_aside = {name: sys.modules.pop(name) for name in self._namesakes()}
        self.install()
        try:
            yield
        finally:
            sys.meta_path.remove(self)
            for name in self._namesakes():
                del sys.modules[name]
            sys.modules.update(set_aside)

    def _namesakes(self) -> list[str]:
        """The imported modules, libraries aside, that have a name by which one of ours could be imported."""
        endings = (ROOT_PACKAGE, "exercises", *self._index.last_names)
        likely = [name for name in list(sys.modules) if name.endswith(endings)]
        return [
            name for name in likely if self._index.find(name) is not None and not _is_imported_library(name)
        ]


def _library_folders() -> list[str]:
    return [path for path in sys.path if str(path).endswith(("site-packages", "dist-packages"))]


def _is_imported_library(name: str) -> bool:
    """Whether Python's or an installed package's module is imported by this name. No file may displace it."""
    if not isinstance(module := sys.modules.get(name), ModuleType):
        return False
    attributes = object.__getattribute__(module, "__dict__")  # Asking a lazy module would load it.
    is_installed = str(attributes.get("__file__")).startswith(tuple(_library_folders()))
    is_standard = name.partition(".")[0] in sys.stdlib_module_names
    return (is_installed or is_standard) and not isinstance(attributes.get("__spec__"), OwnSpec)
