"""A course: a folder of stubs, graders and solutions, with optional settings."""

import difflib
import os
import re
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path, PureWindowsPath

from gradelab.course.imports import imported_among
from gradelab.course.marking import MARKING
from gradelab.course.settings import Settings, read_settings
from gradelab.course.source import is_code, is_hidden
from gradelab.masters.model import notebook_bytes
from gradelab.masters.reading import read_master
from gradelab.support.errors import InputError

MASTERS = "masters"  # Its folders hold nbgrader's and Otter's notebooks, each of which is a whole exercise.
FOLDERS = ("exercises", "graders", "solutions", "plots", MASTERS)
# These teach, and change no score.
TEACHING_FOLDERS = ("hints", "questions")
HIDDEN_DATA = "data/hidden"
STUBS = ".stubs"  # A copy of exercises/ as it was handed out.


@dataclass(frozen=True)
class Course:
    root: Path
    settings: Settings
    exercises: tuple[str, ...]

    @classmethod
    def load(cls, root: Path) -> "Course":
        root = root.resolve()
        if not any((root / name).is_dir() for name in ("graders", MASTERS)):
            raise InputError(
                f"{root} is not a course: it has no graders folder. "
                "Name one with --course DIR, or write one with `gradelab init DIR`."
            )
        settings = read_settings(root / "pyproject.toml")
        graders = [*root.glob("graders/test_*.py"), *root.glob("graders/hidden/test_*.py")]
        found = {path.stem.removeprefix("test_") for path in graders if not _is_helper(path, graders, root)}
        folders = [*root.glob("graders/test_*/"), *root.glob("graders/hidden/test_*/")]
        found |= {folder.name.removeprefix("test_") for folder in folders if _test_files(folder)}
        found |= {path.stem for path in root.glob(f"{MASTERS}/*/[!.]*.ipynb")}
        listed = [name for name in dict.fromkeys(settings.order) if name in found]
        return cls(root, settings, (*listed, *sorted(found.difference(listed))))

    @property
    def title(self) -> str:
        return self.settings.title or self.root.name

    @property
    def secrets(self) -> list[Path]:
        """What student code must not read. The history holds the solutions too."""
        return [self.root / name for name in ("graders", "solutions", MASTERS, HIDDEN_DATA, ".git")]

    @property
    def data(self) -> Path:
        """The files that every answer may read, but for the folder `hidden` in it."""
        return self.root / "data"

    def public_data(self) -> dict[str, bytes]:
        """The files of `data` that students get, by their path from the root."""
        entries = sorted(self.data.glob("[!.]*"))
        public = [path for path in entries if path != self.root / HIDDEN_DATA]
        return {name: data for path in public for name, data in _read_tree(path, f"data/{path.name}")}

    @contextmanager
    def importable(self) -> Iterator[None]:
        """Lets the course's files import each other, as in `from graders import support`."""
        sys.path.insert(0, str(self.root))
        try:
            yield
        finally:
            sys.path.remove(str(self.root))

    @cached_property
    def masters(self) -> dict[str, Path]:
        """The exercises that are master notebooks."""
        return {path.stem: path for path in sorted(self.root.glob(f"{MASTERS}/*/[!.]*.ipynb"))}

    def stub(self, exercise: str) -> Path:
        if exercise in self.masters:
            return self.root / "exercises" / f"{exercise}.ipynb"
        return _answer_in(self.root / "exercises", exercise)

    def stub_files(self, exercise: str) -> dict[str, bytes]:
        """The exercise as it was handed out, by path from `exercises/`. A package has several files."""
        if exercise in self.masters:
            return {f"{exercise}.ipynb": notebook_bytes(read_master(self.masters[exercise]).released)}
        for folder in (self.root / STUBS, self.root / "exercises"):
            if (path := _answer_in(folder, exercise)).is_file():
                top = path.parent if path.name == "__init__.py" else path
                return dict(_read_tree(top, top.name))
        return {}

    @cached_property
    def beside_stubs(self) -> dict[str, bytes]:
        """The lesson, data and helper modules that lie beside the stubs, by path from `exercises/`."""
        is_handout = (self.root / MARKING).is_file()  # Then exercises/ holds a student's work.
        files = ({} if is_handout else self.read("exercises")) | self.read(STUBS)
        names = {path: path.partition("/")[0].rsplit(".", 1)[0] for path in files if is_code(path)}
        stubs = [path for path, name in names.items() if self.graders(name) or name in self.masters]
        return {path: data for path, data in files.items() if path not in stubs}

    @cached_property
    def imported_by_checks(self) -> dict[str, set[str]]:
        """By exercise, every word in the imports of its grader files and of those that graders share."""

        def words(paths: Iterable[Path]) -> set[str]:
            return words_in_imports("\n".join(path.read_text("utf-8", "replace") for path in paths))

        shared = words(
            path for path in self.root.glob("graders/**/*.py") if not path.name.startswith("test_")
        )
        return {exercise: shared | words(self.graders(exercise)) for exercise in self.exercises}

    def read(self, folder: str) -> dict[str, bytes]:
        """The files in one of the course's folders, by their path from it."""
        return {path.removeprefix("/"): data for path, data in _read_tree(self.root / folder, "")}

    def solution_files(self) -> dict[str, bytes]:
        """The files of solutions/, and each master with its own answers as a student would hand it in."""
        solved = {name: read_master(path).solution for name, path in self.masters.items()}
        return self.read("solutions") | {
            f"{name}.ipynb": notebook_bytes(cells) for name, cells in solved.items() if cells
        }

    def solution(self, exercise: str) -> Path:
        return _answer_in(self.root / "solutions", exercise)

    def plot(self, exercise: str) -> Path:
        return self.root / "plots" / f"{exercise}.py"

    def graders(self, exercise: str) -> list[Path]:
        """The exercise's grader files, practice before hidden. `test_<id>` may also be a folder of them."""
        stems = [self.root / folder / f"test_{exercise}" for folder in ("graders", "graders/hidden")]
        return [path for stem in stems for path in (Path(f"{stem}.py"), *_test_files(stem)) if path.is_file()]

    def files(self) -> dict[str, bytes]:
        """Everything that makes up the course, by its path from the root."""
        paths = [self.root / "pyproject.toml", *sorted(self.root.glob("*.py"))]
        files = {path.name: path.read_bytes() for path in paths if path.is_file()}
        declared = {pattern.partition("/")[0] for pattern in self.settings.public} - set(files)
        folders = [*FOLDERS, *TEACHING_FOLDERS, "data"]
        folders += sorted(declared.intersection(os.listdir(self.root)).difference(folders))
        unscanned = list(files)
        for folder in folders:  # The list grows by each package in the root that the course imports.
            found = dict(_read_tree(self.root / folder, folder))
            files, unscanned = files | found, [*unscanned, *found]
            others = {path.name for path in self.root.iterdir() if path.is_dir()} - {"gradelab", *folders}
            sources = [files[name] for name in unscanned if name.endswith(".py")]
            folders += sorted({name for source in sources for name in imported_among(others, source)})
            unscanned = []
        return files

    def grading_files(self) -> dict[str, bytes]:
        """The files that can change a result, settings aside."""
        inert: tuple[str, ...] = ("exercises/", "pyproject.toml", "grade.py")
        inert += tuple(f"{folder}/" for folder in TEACHING_FOLDERS)
        return {name: data for name, data in self.files().items() if not name.startswith(inert)}

    def select(self, names: tuple[str, ...]) -> tuple[str, ...]:
        """The exercises that `names` mean, in course order; all of them if there are no names."""
        chosen = {self.find(name) for name in names}
        return tuple(name for name in self.exercises if name in chosen or not chosen)

    def find(self, name: str) -> str:
        """The exercise that a user means by its id or by the path of its stub."""
        known = {exercise.casefold(): exercise for exercise in self.exercises}
        # A master's name may have a dot in it. PureWindowsPath understands both kinds of slash.
        stem = (name if name.casefold() in known else PureWindowsPath(name).stem).casefold()
        if stem in known:
            return known[stem]
        close = difflib.get_close_matches(stem, known, n=1) or [
            key for key in known if len(stem) > 1 and stem in key
        ]
        listing = f"Choose from: {', '.join(self.exercises)}. For commands and options, see --help."
        advice = f"Did you mean {known[close[0]]}?" if close else listing
        raise InputError(f"There is no exercise named {name!r}. {advice}")


def words_in_imports(code: str) -> set[str]:
    """A quick superset of the modules that `code` imports."""
    lines = re.sub(r"([(,\\])\n", r"\1", code).split("\n")  # A long import becomes one line.
    return set(re.findall(r"\w+", " ".join(line for line in lines if "import" in line)))


def usual_paths(exercise: str) -> tuple[str, ...]:
    """Where an exercise's answer is looked for, in this order: a module, a notebook, a package."""
    return f"{exercise}.py", f"{exercise}.ipynb", f"{exercise}/__init__.py"


def _answer_in(folder: Path, exercise: str) -> Path:
    paths = [folder / path for path in usual_paths(exercise)]
    return next(filter(Path.is_file, paths), paths[0])


def _test_files(folder: Path) -> list[Path]:
    """The files under `folder` that pytest would collect."""
    paths = {*folder.rglob("test_*.py"), *folder.rglob("*_test.py")}
    return sorted(path for path in paths if not is_hidden(path.relative_to(folder).as_posix()))


def _is_helper(grader: Path, graders: list[Path], root: Path) -> bool:
    """A file such as test_utils.py, which other graders import and which no stub or solution is named for."""
    name = grader.stem.removeprefix("test_")
    if any(_answer_in(root / folder, name).is_file() for folder in ("exercises", "solutions")):
        return False
    return any(imported_among([grader.stem], other.read_bytes()) for other in graders if other != grader)


def _read_tree(path: Path, name: str) -> Iterator[tuple[str, bytes]]:
    """Links are followed, unless they lead back up. Hidden files, bytecode and venvs are left out."""
    if path.is_file():
        yield name, path.read_bytes()
    elif path.is_dir() and not path.parent.resolve().is_relative_to(path.resolve()):
        if (path / "pyvenv.cfg").exists():
            return
        for entry in sorted(path.iterdir()):
            if not entry.name.startswith((".", "__pycache__")):
                yield from _read_tree(entry, f"{name}/{entry.name}")
