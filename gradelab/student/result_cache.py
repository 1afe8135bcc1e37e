"""Remembers each exercise's last result, so that a student's next run grades only what has changed."""

from contextlib import suppress
from pathlib import Path

import msgspec

from gradelab.course.layout import Course
from gradelab.course.submission import Submission
from gradelab.engine.report import Confinement, ExerciseResult, Report
from gradelab.student.hint_files import PROGRESS
from gradelab.support.files import write_atomically
from gradelab.workers.result_key import ResultKeys
from gradelab.workers.versions import versions

CACHE = ".cache/results.json"
CACHE_SIGNATURE = "Signature: 8a477f597d28d172789f06886806bc55\n"  # The standard mark of a cache's folder.
# Another run could end otherwise, since these depend on the machine too.
UNSTABLE = ("timeout", "crashed", "grader_error")


class CachedResult(msgspec.Struct):
    key: str
    confinement: Confinement | None
    result: ExerciseResult


class ResultCache:
    """For the student's own answers. It holds results as the report has them, with hidden checks sealed."""

    def __init__(self, course: Course, submission: Submission, seed: int, report: Path) -> None:
        self._path, self._submission = course.root / CACHE, submission
        written = [PROGRESS, *(f"{name}.png" for name in course.exercises)]  # By `hint`, `why` and `plot`.
        ignored = [report, *(course.root / name for name in written)]
        self._keys = ResultKeys(course, (str(seed), versions()), ignored=ignored)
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
            self._path.with_name("CACHEDIR.TAG").write_text(CACHE_SIGNATURE)

    def _key(self, exercise: str) -> str:
        return self._keys.given(self._submission, exercise) + self._keys.conditions(exercise)


def _is_stable(result: ExerciseResult) -> bool:
    # A line may have been skipped for taking too long.
    is_doubtful = result.stalled or result.refused or any(line.cost_points for line in result.skipped_lines)
    return not is_doubtful and not any(check.outcome in UNSTABLE for check in result.checks)
