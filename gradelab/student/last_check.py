"""What a student last saw of each exercise, so that `submit` can tell if it is about to hand in less."""

from contextlib import suppress
from pathlib import Path

import msgspec

from gradelab.course.layout import Course
from gradelab.student.scores import Score
from gradelab.support.files import write_atomically


class Seen(msgspec.Struct):
    score: Score
    sources: dict[str, str]  # The answer's code, then that of the modules it imports.
    file: str  # The answer's full path. A notebook may lie outside exercises/.
    seed: int = 0


def last_check(course: Course, exercise: str) -> Seen | None:
    with suppress(OSError, msgspec.DecodeError):
        return msgspec.json.decode(_record(course, exercise).read_bytes(), type=Seen)
    return None


def remember_check(course: Course, exercise: str, seen: Seen) -> None:
    with suppress(OSError):  # Grading works in a folder that cannot be written to.
        if seen != last_check(course, exercise):
            write_atomically(_record(course, exercise), msgspec.json.encode(seen))


def _record(course: Course, exercise: str) -> Path:
    return course.root / ".cache" / "checked" / f"{exercise}.json"
