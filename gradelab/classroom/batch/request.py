"""What the batch command was asked to do."""

from dataclasses import dataclass
from pathlib import Path

from gradelab.classroom.batch.decisions.kinds import LateBy
from gradelab.course.layout import Course


@dataclass(frozen=True)
class Request:
    course: Course
    source: Path
    out: Path
    assignment: str | None
    exercises: tuple[str, ...]
    update_terms: bool
    roster: Path | None
    column: str | None
    adjustments: tuple[Path, ...]
    accept: tuple[str, ...]
    late_by: LateBy | None
    students: tuple[str, ...]
    plots: bool | None
    seed: int | None
    jobs: int | None
    scheduler: str | None
    unconfined: bool
