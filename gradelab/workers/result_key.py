"""The key under which a result is stored, by `batch` and by a student's cache. It holds while the key does.

The key has two halves: the files that the answer is given, and the conditions that it is graded under.
"""

import os
import re
import tomllib
from collections.abc import Collection, Iterator, Sequence
from functools import cache, lru_cache
from pathlib import Path, PurePosixPath

from gradelab.course.layout import MASTERS, TEACHING_FOLDERS, Course, words_in_imports
from gradelab.course.source import is_code, path_parts
from gradelab.course.submission import Submission
from gradelab.intake.clutter import CLUTTER
from gradelab.sandbox.launch.process import ENGINE
from gradelab.support.text import decode
from gradelab.workers.versions import content_hash, fingerprint

_GRADING_FOLDERS = ("graders", "solutions", "data", MASTERS)
_TERMS = ("title", "order", "late", "assignments")  # The settings that change no check's result.
# Entries of the course's root that count only if the graders name them: lessons, and what commands write.
_INERT = re.compile(rf"({'|'.join(TEACHING_FOLDERS)}|plots|backups|__pycache__|\..*)/|.*\.zip")
_READS_FILES = re.compile(
    r"__file__|open|Path|glob|load|read|txt|fromfile|listdir|walk|scandir|subprocess|connect"
)


class ResultKeys:
    def __init__(
        self, course: Course, options: object, *, plots: bool = False, ignored: Collection[Path] = ()
    ) -> None:
        """`options` are the seed, the versions and the like. `ignored` are what the run reads and writes."""
        self._course, self._ignored = course, {str(path.resolve()) for path in ignored} | {ENGINE}
        folders = [*_GRADING_FOLDERS, *(["plots"] if plots else [])]
        files = {f"{folder}/{path}": data for folder in folders for path, data in course.read(folder).items()}
        files |= {
            path.name: path.read_bytes() for path in course.root.glob("*.py") if path.name != "grade.py"
        }
        others = {entry.name + "/" * entry.is_dir() for entry in os.scandir(course.root)}
        others -= {*files, "exercises/", "pyproject.toml", *(f"{folder}/" for folder in folders)}
        while True:  # What the graders name may name more.
            code = "\n".join(files[path].decode(errors="replace") for path in files if path.endswith(".py"))
            names = words_in_imports(code).union(path_parts(code))
            if not (named := {name for name in others if name.rstrip("/") in names}):
                break
            files |= {name + path: data for name in sorted(named) for path, data in self._read(name)}
            others -= named
        self._files, self._hashes = files, {path: content_hash(data) for path, data in files.items()}
        variables = ascii([(name, os.environ[name]) for name in sorted(names & os.environ.keys() - {"_"})])
        self._shared = fingerprint(options, plots, self._settings(), course.beside_stubs, variables)
        # A check that reads files may find one without naming it, so then every other file counts too.
        unnamed = []
        if _READS_FILES.search(code):
            unnamed = [name for name in sorted(others) if not _INERT.fullmatch(name)]
            unnamed += _hidden_entries(course.root, folders)
        states = [each for name in unnamed for each in self._states(name)]
        self._rest = fingerprint(ascii(states))
        self._hash = lru_cache(64)(content_hash)  # A student's files come again for each exercise.
        self.conditions = cache(self._conditions)
        self._imports = cache(lambda path: words_in_imports(files[path].decode(errors="replace")))

    def given(self, submission: Submission, exercise: str) -> str:
        """Equal for all answers to `exercise` that are given the same files."""
        seen = submission.for_exercise(self._course, exercise)
        return fingerprint(
            exercise, seen.answers, {path: self._hash(data) for path, data in seen.files.items()}
        )

    def _conditions(self, exercise: str) -> str:
        """A module named after another exercise counts only if this one's files import it or name it."""
        owners = {path: owner for path in self._files if (owner := self._owner(path))}
        stems = {path: PurePosixPath(path).stem for path in self._files if is_code(path)}
        reached = [
            path
            for path in self._files
            if owners.get(path) == exercise or stems.get(path) in ("conftest", "__init__")
        ]
        for path in reached:  # The list grows by what each module imports.
            words, text = (self._imports(path), self._files[path]) if path in stems else ((), b"")
            used = (other for other, stem in stems.items() if stem in words or f"{stem}.py".encode() in text)
            reached += [other for other in used if other not in reached]
        counted = {
            path: digest for path, digest in self._hashes.items() if path in reached or path not in owners
        }
        return f"{fingerprint(self._shared, counted, self._course.stub_files(exercise))} {self._rest}"

    def _owner(self, path: str) -> str | None:
        """The exercise that a module, or its folder of tests, is named after. Any check may read any data."""
        file = PurePosixPath(path)
        names = [*(folder for folder in file.parts[:-1] if folder.startswith("test_")), file.stem]
        ids = (name.removeprefix("test_") for name in names if is_code(path))
        return next((name for name in ids if name in self._course.exercises), None)

    def _settings(self) -> str:
        path = self._course.root / "pyproject.toml"
        tables = tomllib.loads(decode(path.read_bytes(), path.name)) if path.is_file() else {}
        tools = tables.pop("tool", {})
        ours = {name: value for name, value in tools.pop("gradelab", {}).items() if name not in _TERMS}
        return repr([ours, tools, tables])

    def _read(self, name: str) -> Iterator[tuple[str, bytes]]:
        for path, *_ in self._states(name):
            yield path.removeprefix(name), (self._course.root / path).read_bytes()

    def _states(self, name: str) -> Iterator[tuple[str, int, int]]:
        """The size and time of each file under an entry of the root. Other output folders are left out."""
        pending, seen = [name], set()
        for path in pending:  # The list grows by what each folder holds.
            whole = os.path.join(self._course.root, path.rstrip("/"))
            whole = os.path.realpath(whole) if os.path.islink(whole) else whole
            # A link may lead back up.
            if whole in self._ignored or whole in seen:
                continue
            if os.path.isfile(whole):
                status = os.stat(whole)
                yield path, status.st_size, status.st_mtime_ns
            elif os.access(whole, os.R_OK | os.X_OK) and os.path.isdir(whole):
                seen.add(whole)
                if {".gradelab", "pyvenv.cfg", "conda-meta"}.isdisjoint(entries := sorted(os.listdir(whole))):
                    pending += [f"{path.rstrip('/')}/{each}" for each in entries if each != "__pycache__"]


def _hidden_entries(root: Path, folders: Sequence[str]) -> list[str]:
    """What `Course.read` passes over in these folders, though a check can open it."""
    found = (path for folder in folders for path in (root / folder).rglob(".*"))
    return sorted(path.relative_to(root).as_posix() for path in found if not CLUTTER.fullmatch(path.name))


def of_graders(conditions: str) -> str:
    """The conditions without the files that no grader names, such as next week's roster."""
    return conditions.partition(" ")[0]
