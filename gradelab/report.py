"""The score report. Its JSON form is described by docs/report.schema.json."""

from collections.abc import Iterable, Sequence
from decimal import Decimal
from typing import Literal

import msgspec
from msgspec import Struct

Outcome = Literal[
    "passed", "failed", "error", "timeout", "crashed", "blocked", "not_started", "missing", "grader_error"
]
Confinement = Literal["landlock", "user", "unconfined", "in-process"]


class CheckResult(Struct, kw_only=True):
    """One check. Of a hidden one, no field holds inputs, values, or text from the student's code."""

    id: str
    title: str
    hidden: bool
    points: float
    max_points: float
    outcome: Outcome
    mistake: str | None
    message: str
    hint: str = ""
    output: str = ""
    functions: list[str] = []
    notes: dict[str, str] = {}

    @property
    def hint_line(self) -> str:
        return f"Hint ({self.mistake}): {self.hint}" if self.mistake else ""


class ExerciseResult(Struct, kw_only=True):
    """One exercise. `score` is null after a fault of the grader."""

    id: str
    score: float | None
    max_score: float
    load_error: str | None = None
    missing_packages: list[str] = []
    checks: list[CheckResult]

    @property
    def is_finished(self) -> bool:
        """Not the same as full marks: a handout's checks may carry no points."""
        return all(check.outcome == "passed" for check in self.checks)


class Report(Struct, kw_only=True):
    """One submission. `score` is null after a fault of the grader."""

    format: Literal[1] = 1
    score: float | None
    max_score: float
    confinement: Confinement | None  # Null if no grader lived to say.
    files: dict[str, str] = {}  # The SHA-256 of each file graded, by name.
    # The wall clock or the machine ended a check, so another run may score differently.
    stalled: bool = False
    exercises: list[ExerciseResult]

    def to_json(self) -> bytes:
        return msgspec.json.format(msgspec.json.encode(self), indent=1) + b"\n"


def total(points: Iterable[float]) -> float:
    """The sum as written in decimals, so that 0.1 and 0.2 make 0.3."""
    return float(sum(Decimal(repr(value)) for value in points))


def total_score(exercises: Sequence[ExerciseResult]) -> float | None:
    """None unless every exercise has a score."""
    scores = [exercise.score for exercise in exercises if exercise.score is not None]
    return total(scores) if len(scores) == len(exercises) else None
