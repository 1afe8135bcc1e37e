"""In a grader, `import clock` means the current student's `clock`, and never the course's own file.

A grader file is imported once, before there is any student. What it imports from an exercise is therefore a
`Placeholder`, which each run replaces with the student's own object for as long as that answer is open.
"""

import ast
import operator
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import partial
from importlib.machinery import ModuleSpec, PathFinder
from pathlib import Path
from types import ModuleType
from typing import Any

from gradelab.course.imports import imports_in
from gradelab.course.layout import Course
from gradelab.course.source import python_text
from gradelab.course.statements import bound_names, parse
from gradelab.sandbox.answer import Answer
from gradelab.sandbox.standin.placeholders import TOO_EARLY, Binding, Placeholder, holds_placeholder, resolved
from gradelab.sandbox.standin.proxies import Names
from gradelab.sandbox.wire.proxies import is_subclass
from gradelab.support.errors import GraderFault

PACKAGE = "exercises"


class StudentImports(Binding):
    """An import finder for the students' modules. With `folder`, they are simply imported from there."""

    def __init__(self, course: Course, folder: Path | None = None) -> None:
        super().__init__()
        self.course, self._folder = course, folder
        beside_graders = {path.stem for path in course.root.glob("graders/*")}
        folders = [course.root / PACKAGE, course.root / "solutions"]
        helpers = {path.stem for folder in folders for path in folder.glob("*") if _is_module(path)}
        # A student's stray numpy.py must not become the grader's NumPy.
        helpers = {
            name for name in helpers - beside_graders if name not in sys.modules and not _is_installed(name)
        }
        self.names = {PACKAGE, *course.exercises, *helpers}
        self.names -= sys.stdlib_module_names  # Python's own modules need those. Their tests run inside.
        self._exercise = ""
        self._places: dict[int, list[tuple[Any, str, Any]]] = {}
        self._real: dict[str, ModuleType] = {}  # What graders have imported from `folder`.
        self._replaced: list[tuple[Any, str, Any]] = []

    @contextmanager
    def installed(self) -> Iterator["StudentImports"]:
        # As under plain pytest, a grader can import its neighbours.
        folders = (path.parent for name in self.course.exercises for path in self.course.graders(name))
        added = list(dict.fromkeys(map(str, [self.course.root / "graders", *folders])))
        sys.path[:0] = added
        sys.meta_path.insert(0, self)
        try:
            yield self
        finally:
            sys.meta_path.remove(self)
            for path in added:
                sys.path.remove(path)
            for name in [name for name, module in list(sys.modules.items()) if type(module) is StudentModule]:
                del sys.modules[name]

    def find_spec(self, name: str, path: object = None, target: object = None) -> ModuleSpec | None:
        top, _, rest = name.removeprefix(f"{PACKAGE}.").partition(".")
        if self._folder and name.partition(".")[0] in self.names:
            folders = [str(self._folder)]
            if found := PathFinder.find_spec(name, path if rest else folders):  # type: ignore[arg-type]
                return found
        # mock.patch("clock.random.randint") first tries to import clock.random, which must fail.
        if (
            top not in self.names
            or name.partition(".")[0] not in self.names
            or (rest and not self._has_file(top, rest))
        ):
            return None
        return ModuleSpec(name, self, is_package=True)  # type: ignore[arg-type]

    def _has_file(self, package: str, module: str) -> bool:
        paths = [
            self.course.root.joinpath(folder, package, *module.split("."))
            for folder in (PACKAGE, "solutions")
        ]
        return any(path.is_dir() or path.with_suffix(".py").is_file() for path in paths)

    def create_module(self, spec: ModuleSpec) -> ModuleType:
        return StudentModule(spec.name, self)

    def exec_module(self, module: ModuleType) -> None:
        """There is nothing to run: the module is in the student's process."""
        if hasattr(module, "__was_imported__"):
            raise GraderFault("It reloads the student's module, which cannot be done.")
        module.__was_imported__ = True  # type: ignore[attr-defined]

    def note_collected(self) -> None:
        root = str(self.course.root / "graders")
        for module in list(sys.modules.values()):
            variables = object.__getattribute__(module, "__dict__") if isinstance(module, ModuleType) else {}
            if str(variables.get("__file__")).startswith(root):  # A proxy class extends no library's class.
                variables.setdefault("issubclass", is_subclass)
        tops = {name: name.partition(".")[0] for name in sys.modules} if self._folder else {}
        self._real = {name: sys.modules[name] for name, top in tops.items() if top in self.names}

    def is_used_by(self, variables: dict[str, Any]) -> bool:
        """Whether a grader file, given by its variables, has imported anything of the student's."""
        return any(type(each) in (Placeholder, StudentModule) for each in variables.values())

    def bind(self, answer: Answer, exercise: str, grader: dict[str, Any]) -> None:
        """Give the graders' variables this answer's objects. `grader` holds those of the check's own file."""
        self.unbind()
        self.answer, self._exercise = answer, exercise
        sys.modules.update(self._real)  # Loading the answer made copies, which a test must not patch.
        for call in self.calls:
            if call._namespace is grader:
                with suppress(Exception):
                    call._resolve()
        for names in self.namespaces.values():
            for holder, key, value in self._places_in(names):
                is_ours = type(value) is Placeholder and value._module.partition(".")[0] == exercise
                if names is grader or is_ours:
                    with suppress(Exception):  # The placeholder stays, and raises in the checks that use it.
                        _assign(holder, key, resolved(value))
                        self._replaced.append((holder, key, value))
        answer.called.clear()

    def _places_in(self, names: dict[str, Any]) -> list[tuple[Any, str, Any]]:
        """The variables and class attributes of one module that are placeholders, or hold some."""
        if id(names) not in self._places:
            classes = [each for each in names.values() if issubclass(type(each), type)]
            holders = [
                (names, names),
                *((each, vars(each)) for each in classes if each.__module__ == names["__name__"]),
            ]
            self._places[id(names)] = [
                (holder, key, value)
                for holder, variables in holders
                for key, value in variables.items()
                if not key.startswith("__") and holds_placeholder(value)
            ]
        return self._places[id(names)]

    def unbind(self) -> None:
        for place in self._replaced:
            _assign(*place)
        self.answer, self._replaced, self.values = None, [], {}

    def module(self, name: str) -> Any:
        """The current student's module of this name."""
        if not self.answer:
            raise GraderFault(TOO_EARLY.format(name))
        return self.answer.module if name == self._exercise else self.answer.import_module(name)

    def read(self, module: str, name: str) -> Any:
        found = self.module(module)
        try:
            return getattr(found, name)
        except AttributeError:
            package, _, rest = f"{module}.{name}".partition(".")
            if self._has_file(package, rest):
                return self.module(f"{module}.{name}")
            raise


def _assign(holder: Any, key: str, value: Any) -> None:
    (operator.setitem if type(holder) is dict else setattr)(holder, key, value)


def _is_module(path: Path) -> bool:
    return path.stem.isidentifier() and (path.suffix == ".py" or (path / "__init__.py").is_file())


def _is_installed(name: str) -> bool:
    return PathFinder.find_spec(name, [path for path in sys.path if path.endswith("-packages")]) is not None


class StudentModule(ModuleType):
    """What `import clock` gives a grader."""

    def __init__(self, name: str, imports: StudentImports) -> None:
        super().__init__(name)
        self.__imports__ = imports
        self.__module_name__ = name.removeprefix(f"{PACKAGE}.")

    def __getattribute__(self, name: str) -> Any:
        if name == "__dict__" and self.__imports__.answer:  # mock.patch looks there for what to put back.
            return Names(self)
        return super().__getattribute__(name)

    def __getattr__(self, name: str) -> Any:
        imports, module = self.__imports__, self.__module_name__
        if name == "__all__":
            return sorted(each for each in _bindings(imports.course, module) if not each.startswith("_"))
        if name.startswith("__") or module == PACKAGE:  # `from exercises import clock` then imports it.
            raise AttributeError(name)
        if imports.answer:
            return imports.read(module, name)
        importer = sys._getframe(1).f_globals
        if importer.get("__name__", "").startswith("_pytest"):  # It is searching the module for fixtures.
            raise AttributeError(name)
        # After `from clock import *`, `np` must be the test's own, or the student would do the comparing.
        if (
            library := _library_import(imports, _bindings(imports.course, module).get(name))
        ) and name in library:
            return library[name]
        imports.namespaces[id(importer)] = importer
        return Placeholder(imports, module, name, partial(imports.read, module, name), importer)

    def __setattr__(self, name: str, value: Any) -> None:
        if name.startswith("__") or type(value) is StudentModule:
            return super().__setattr__(name, value)
        setattr(self.__imports__.module(self.__module_name__), name, value)

    def __delattr__(self, name: str) -> None:
        delattr(self.__imports__.module(self.__module_name__), name)

    def __dir__(self) -> list[str]:
        return dir(self.__imports__.module(self.__module_name__)) if self.__imports__.answer else []


def _bindings(course: Course, module: str) -> dict[str, ast.stmt]:
    """The statement that binds each top-level name of the stub or, rather, of the solution."""
    paths = [path for path in (course.stub(module), course.solution(module)) if path.is_file()]
    statements = [each for path in paths for each in parse(python_text(path.name, path.read_bytes()))]
    return {name: each for each in statements for name in bound_names(each) if name != "*"}


def _library_import(imports: StudentImports, statement: ast.stmt | None) -> dict[str, Any]:
    """The names that `statement` binds, if it imports a library."""
    found: dict[str, Any] = {}
    if isinstance(statement, ast.Import | ast.ImportFrom) and not getattr(statement, "level", 0):
        package = next(imports_in(statement))
        if package not in imports.names and (package in sys.stdlib_module_names or _is_installed(package)):
            exec(compile(ast.Module([statement], []), "<import>", "exec"), found)
    return found
