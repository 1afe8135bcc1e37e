"""Remembers each exercise's last result, so that a student's next run grades only what has changed."""

import hashlib
import os
import re
import stat
import sys
from collections.abc import Iterator, Mapping
from contextlib import suppress
from pathlib import Path

import msgspec

from gradelab.course.layout import Course
from gradelab.course.marking import MARKING
from gradelab.course.submission import Submission
from gradelab.engine.report import Confinement, ExerciseResult, Report
from gradelab.sandbox.launch.process import ENGINE
from gradelab.support.files import write_atomically

CACHE = ".cache/results.json"
ALWAYS_READ = ("graders", "solutions", "data", "pyproject.toml", "conftest.py", MARKING)
# Another run could end otherwise, since these depend on the machine too.
UNSTABLE = ("timeout", "crashed", "grader_error")


class CachedResult(msgspec.Struct):
    key: str
    confinement: Confinement | None
    result: ExerciseResult


class ResultCache:
    """For the student's own answers. It holds results as the report has them, with hidden checks sealed."""

    def __init__(self, course: Course, submission: Submission, seed: int) -> None:
        self._path, self._course, self._submission = course.root / CACHE, course, submission
        self._surroundings = repr([seed, sys.version, sys.executable, *_surroundings(course.root)])
        try:
            self._stored = msgspec.json.decode(self._path.read_bytes(), type=dict[str, CachedResult])
        except (OSError, msgspec.DecodeError):
            self._stored = {}

    def get(self, exercise: str) -> CachedResult | None:
        stored = self._stored.get(exercise)
        return stored if stored and stored.key == self._key(exercise) else None

    def store(self, report: Report) -> None:
        for result in report.exercises:
            self._stored.pop(result.id, None)
            if _is_stable(result):
                self._stored[result.id] = CachedResult(self._key(result.id), report.confinement, result)
        with suppress(OSError):  # A folder that cannot be written to is only slower.
            write_atomically(self._path, msgspec.json.encode(self._stored))
            self._path.with_name(".gitignore").write_text("*\n")

    def _key(self, exercise: str) -> str:
        return hashlib.sha256(
            repr((self._surroundings, self._submission.for_exercise(self._course, exercise).files)).encode()
        ).hexdigest()


def _is_stable(result: ExerciseResult) -> bool:
    # A line may have been skipped for taking too long.
    is_doubtful = result.stalled or result.refused or any(line.cost_points for line in result.skipped_lines)
    return not is_doubtful and not any(check.outcome in UNSTABLE for check in result.checks)


def _surroundings(root: Path) -> Iterator[object]:
    """All but the answer that can change a result: the engine, the packages and what the graders read."""
    yield _states(ENGINE)
    packages = [folder for folder in sys.path if folder.endswith("-packages") and os.path.isdir(folder)]
    yield [(folder, os.stat(folder).st_mtime_ns) for folder in packages]  # Installing changes the time.
    names, code = list(ALWAYS_READ), ""
    others = sorted(set(os.listdir(root)) - {"exercises", "gradelab", "grade.py", ".cache"})
    for name in names:  # The list grows by each file or folder of the course that the graders' code names.
        yield (states := _states(str(root / name)))
        text = "".join(Path(path).read_text("utf-8", "replace") for path in states if path.endswith(".py"))
        names += [other for other in others if other not in names and _is_named(other, text)]
        code += text
    if "environ" in code or "getenv" in code:
        yield sorted(item for item in os.environ.items() if len(item[0]) > 1 and item[0] in code)


def _is_named(name: str, code: str) -> bool:
    """Whether `code` imports a file or folder, or has its name in a string."""
    stem = name.removesuffix(".py")
    return stem in code and bool(re.search(rf"""(["'/]|import |from |, ){re.escape(stem)}\b""", code))


def _states(top: str) -> Mapping[str, tuple[int, int, int]]:
    """The size and times of each file. Any write changes them, and they are quick to get."""
    states, pending, seen = {}, [top], set()
    for path in pending:
        with suppress(OSError):
            status = os.stat(path)
            if not stat.S_ISDIR(status.st_mode):
                states[path] = status.st_size, status.st_mtime_ns, status.st_ctime_ns
            elif (identity := (status.st_dev, status.st_ino)) not in seen:  # A link may lead back up.
                seen.add(identity)
                pending += [
                    os.path.join(path, name) for name in sorted(os.listdir(path)) if name != "__pycache__"
                ]
    return states
