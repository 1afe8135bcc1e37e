"""Lets Python import the student's modules, which exist only as text."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cached_property
from importlib.machinery import ModuleSpec, PathFinder
from types import ModuleType, SimpleNamespace

from gradelab.course.imports import ROOT_PACKAGE, ModuleIndex, package_of
from gradelab.sandbox.loading.program import Program


class OwnSpec(ModuleSpec):
    """Under whatever name a module was imported, its relative imports start from its true folder."""

    path = ""

    @property
    def parent(self) -> str:
        return package_of(self.path) if self.path else self.name


class OwnModules:
    """An import finder. Each file is one module, by however many names it is imported."""

    def __init__(self, program: Program, run: Callable[[ModuleType, str], None]) -> None:
        self._program, self._run = program, run
        self.by_path: dict[str, ModuleType] = {}
        self.aliases: dict[str, str] = {}  # More names that may be imported, with their paths.

    @cached_property
    def _index(self) -> ModuleIndex:
        program = self._program
        return ModuleIndex(program.sources, program.path, program.answers | {program.name: program.path})

    def path_of(self, name: str) -> str | None:
        """The file that `import name` loads: empty for a plain folder, None if it is not the student's."""
        path = self._index.find(name)
        if path is None:
            return self.aliases.get(name)
        top = name.partition(".")[0]
        if top in (ROOT_PACKAGE, "exercises") or self._index.is_beside_answer(top):
            return None if _is_library(top, sys.modules.get(top)) else path
        return (
            None if top in sys.stdlib_module_names or PathFinder.find_spec(top, _library_folders()) else path
        )

    def spec(self, name: str, path: str) -> OwnSpec:
        is_package = not path or path.rpartition("/")[2].startswith("__init__.")
        spec = OwnSpec(name, self, is_package=is_package)  # type: ignore[arg-type]
        spec.path = path
        return spec

    def find_spec(self, name: str, path: object = None, target: object = None) -> ModuleSpec | None:
        found = self.path_of(name)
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
        endings = (ROOT_PACKAGE, "exercises", *self._index.last_names, *self.aliases)
        likely = [name for name in list(sys.modules) if name.endswith(endings)]
        ours = [name for name in likely if name in self.aliases or self._index.find(name) is not None]
        return [name for name in ours if not _is_library(name, sys.modules[name])]


def _attributes(module: object) -> dict[str, object]:
    """Without asking the module, which may be a lazy one."""
    return object.__getattribute__(module, "__dict__") if isinstance(module, ModuleType) else {}


def _is_own(module: object) -> bool:
    return isinstance(_attributes(module).get("__spec__"), OwnSpec)


def _library_folders() -> list[str]:
    return [path for path in sys.path if str(path).endswith(("site-packages", "dist-packages"))]


def _is_library(name: str, module: object) -> bool:
    """Whether an imported module is Python's or an installed package's, which no file may displace."""
    if module is None or _is_own(module):
        return False
    file = str(_attributes(module).get("__file__"))
    return name.partition(".")[0] in sys.stdlib_module_names or file.startswith(tuple(_library_folders()))
