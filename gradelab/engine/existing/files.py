"""Finds the files that a test needs beside it in the sandbox, and what it imports."""

import re
import sys
import tomllib
from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from functools import cache, cached_property
from importlib.util import find_spec
from itertools import filterfalse
from pathlib import Path

from gradelab.course.concealed import without_tests
from gradelab.course.imports import imported_modules
from gradelab.course.layout import HIDDEN_DATA, Course
from gradelab.course.limits import MIB
from gradelab.sandbox.inside.messages import LARGE, Plan
from gradelab.sandbox.inside.pytest_private import compile_test
from gradelab.support.text import decode

# These settings of pytest's say what to run and how to show it, which is for gradelab to decide.
NOT_PASSED_ON = ("addopts", "testpaths", "pythonpath", "required_plugins", "minversion", "cache_dir")
DEFINED = re.compile(rb"(?m)^(?:def|class) (?!main\b)([A-Za-z]\w*)")


class TestFiles:
    """Serves one course. Paths are absolute."""

    __test__ = False

    def __init__(self, course: Course) -> None:
        self._course, self._graders = course, course.root / "graders"
        self._imports_of = cache(self._read_imports)

    def name(self, path: Path) -> str:
        return path.relative_to(self._course.root).as_posix()

    def large(self) -> tuple[tuple[str, str], ...]:
        """Public files too large to send to each child: where each finds them linked, and their source."""
        return tuple((f"{LARGE}/{self.name(each)}", str(each)) for each in filter(self._is_large, self._all))

    def imports(self, paths: Sequence[Path]) -> set[str]:
        """All that these tests import, with their conftests and helpers."""
        return {name for module in self._modules(paths) for name in self._imports_of(module)}

    def libraries(self, paths: Sequence[Path]) -> set[str]:
        """The installed modules among their imports, to be imported once for all answers."""
        own = {*self._course.exercises, "exercises", "graders", *(each.stem for each in self._modules(paths))}
        imported = self.imports(paths)
        tops = {name.partition(".")[0] for name in imported} - own
        installed = {top for top in tops if top in sys.stdlib_module_names or self._is_installed(top)}
        return {name for name in imported if name.partition(".")[0] in installed}

    def plan(self, exercise: str, paths: Sequence[Path], concealed: Collection[str] = ()) -> Plan:
        """What a child needs to collect `paths`. The tests named in `concealed` are blanked out."""
        files, needed = {}, dict.fromkeys([*self._modules(paths), *self._data(exercise, paths)])
        for path in filterfalse(self._is_large, needed):
            data = path.read_bytes()
            if concealed and path.suffix == ".py":
                data = without_tests(decode(data, str(path)), concealed).encode()
            files[self.name(path)] = data
        names, compiled = list(map(self.name, paths)), {}
        for name in (name for name in files if name in names or name.endswith("conftest.py")):
            with suppress(SyntaxError, ValueError):  # Collecting it will say what is wrong.
                compiled[name] = compile_test(name, files[name])
        return Plan(exercise, names, files, compiled, list(map(self.name, filter(self._is_large, needed))))

    def pytest_arguments(self) -> tuple[str, ...]:
        """The course's own settings for pytest, such as `asyncio_mode`."""
        path = self._course.root / "pyproject.toml"
        tables = tomllib.loads(decode(path.read_bytes(), str(path))) if path.is_file() else {}
        table = tables.get("tool", {}).get("pytest", {})
        return tuple(
            f"-o{name}=" + ("\n".join(map(str, value)) if isinstance(value, list) else str(value))
            for name, value in table.get("ini_options", table).items()
            if name not in NOT_PASSED_ON
        )

    def _modules(self, paths: Sequence[Path]) -> list[Path]:
        """The tests, the conftests above them, and the course's modules that those import."""
        root = self._course.root
        folders = {folder for path in paths for folder in path.parents if folder.is_relative_to(root)}
        above = [folder / name for folder in sorted(folders) for name in ("conftest.py", "__init__.py")]
        found = [*paths, *filter(Path.is_file, above)]
        for module in found:  # The list grows by each helper found.
            for name in self._imports_of(module):
                stems = [folder.joinpath(*name.split(".")) for folder in sorted(folders)]
                files = [each for stem in stems for each in (Path(f"{stem}.py"), stem / "__init__.py")]
                found += [each for each in files if each not in found and self._is_helper(each, paths)]
        return found

    def _is_helper(self, file: Path, paths: Sequence[Path]) -> bool:
        """Whether the process that runs `paths` may have this file. A link is judged by where it leads."""
        closed = [self._course.root / name for name in ("exercises", "solutions", "gradelab", HIDDEN_DATA)]
        if not any(path.is_relative_to(self._graders / "hidden") for path in paths):
            closed.append(self._graders / "hidden")
        is_closed = any(place.is_relative_to(each) for place in (file, file.resolve()) for each in closed)
        return file.is_file() and not (is_closed or self._is_like_a_solution(file))

    def _is_like_a_solution(self, file: Path) -> bool:
        """Tests often compare with a reference beside them. It defines most of what a solution does."""
        own = set(DEFINED.findall(file.read_bytes() if file.suffix == ".py" else b""))
        return any(2 * len(own & names) > len(names) for names in self._defined_by_solutions)

    @cached_property
    def _defined_by_solutions(self) -> list[set[bytes]]:
        files = self._course.read("solutions")
        ids = self._course.exercises
        return [set(DEFINED.findall(files[name])) for name in files if re.split("[./]", name)[0] in ids]

    def _is_large(self, file: Path) -> bool:
        return file.suffix != ".py" and file.stat().st_size > MIB and self._is_helper(file, ())

    @cached_property
    def _all(self) -> list[Path]:
        """All under graders/, less stored examples and what tools leave behind."""
        unwanted = re.compile(r"^graders/examples/|/\.|/__pycache__/|~$")
        found = (path for path in self._graders.rglob("*") if not unwanted.search(self.name(path)))
        return sorted(filter(Path.is_file, found))

    def _data(self, exercise: str, paths: Sequence[Path]) -> Iterator[Path]:
        """All of the exercise's own folder of tests, and the other data under graders/."""
        others = {f"test_{name}" for name in self._course.exercises if name != exercise}
        own, tests = f"test_{exercise}", self._course.graders(exercise)
        for file in self._all:
            parts = set(file.relative_to(self._graders).parts)
            is_wanted = (own in parts and file not in tests) or file.suffix != ".py"
            if is_wanted and parts.isdisjoint(others) and self._is_helper(file, paths):
                yield file

    def _read_imports(self, module: Path) -> list[str]:
        return imported_modules(module.read_bytes(), ".".join(self.name(module).split("/")[:-1]))

    def _is_installed(self, name: str) -> bool:
        with suppress(ImportError, ValueError):
            spec = find_spec(name)
            return bool(spec and spec.origin and "-packages" in spec.origin)
        return False
