"""The score report. Its JSON form is described by docs/report.schema.json."""

import hashlib
from collections.abc import Iterable
from decimal import Decimal
from typing import Literal, Self

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from gradelab.course.submission import Files
from gradelab.findings import Finding
from gradelab.sandbox.loading.tracebacks import SkippedLine as SkippedLine

Outcome = Literal[
    "passed",
    "failed",
    "error",
    "timeout",
    "crashed",
    "blocked",
    "not_started",
    "missing",
    "grader_error",
    "unmarked",
]
Confinement = Literal["landlock", "user", "unconfined", "in-process"]

# All that a student is told of why a hidden check failed.
SEALED: dict[Outcome, str] = {
    "failed": "Your answer is wrong in a case that is not shown.",
    "error": "Your code raised an error, or returned something unusable, on inputs that are not shown.",
    "timeout": "Your code ran out of time on inputs that are not shown.",
    "crashed": "Your code ended Python on inputs that are not shown.",
    "grader_error": "This check is broken. That is no fault of the answer.",
}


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
    number: str = ""  # This and the next four are set by gradescope-utils' decorators.
    visibility: str = ""
    tags: list[str] = []
    failure_text: str = ""  # What `hide_errors` shows in place of the message.
    leaderboard: list[dict[str, str | float]] = []  # Each has a name, a value and an order.
    rubric: dict[str, float] = {}  # For points that a person gives: what each item of the rubric is worth.
    sheet: dict[str, str] = {}  # For the marker of a notebook's question: small notebooks, by heading.
    # Where it ran. "confirmed" passed inside the answer's process and again outside it. See docs/report.md.
    verdict_from: Literal["outside", "inside", "confirmed", "unconfirmed"] = "outside"

    @property
    def hint_line(self) -> str:
        return f"Hint: {self.hint}" if self.mistake else ""

    @property
    def is_pass(self) -> bool:
        return self.outcome in ("passed", "unmarked")

    @property
    def summary(self) -> str:
        return f"{self.outcome}: {self.message}\n{self.hint_line}".strip()

    def sealed(self) -> Self:
        """This result as a student may see it."""
        if not self.hidden:
            return self
        fixed = self.outcome != "grader_error" and self.failure_text
        message = self.message and (fixed or SEALED.get(self.outcome, self.message))
        return replace(self, message=message, output="", notes={}, sheet={})


class QuestionResult(Struct):
    """The checks that share a `number`, such as a notebook question's visible and hidden tests."""

    name: str
    points: float
    max_points: float
    is_unmarked: bool  # Some of its points are still to be given by hand.

    @classmethod
    def each_of(cls, checks: list[CheckResult]) -> list[Self]:
        groups = {
            name: [each for each in checks if each.number == name]
            for name in (c.number for c in checks)
            if name
        }
        return [
            cls(
                name,
                round(total(each.points for each in own), 6),
                round(total(each.max_points for each in own), 6),
                any(each.outcome == "unmarked" for each in own),
            )
            for name, own in groups.items()
        ]


class ExerciseResult(Struct, kw_only=True):
    """One exercise. `score` is null after a fault of the grader."""

    id: str
    score: float | None = None
    max_score: float = 0
    load_error: str | None = None
    missing_packages: list[str] = []
    skipped_lines: list[SkippedLine] = []
    refused: list[str] = []  # What the answer tried and the sandbox does not allow, in fixed words.
    stalled: bool = False  # The wall clock ended a check, so another run may score differently.
    findings: list[Finding] = []  # Reasons to doubt the score. They show nothing of a hidden check's inputs.
    questions: list[QuestionResult] = []
    checks: list[CheckResult] = []

    def scored(self, checks: list[CheckResult]) -> Self:
        is_faulty = any(check.outcome == "grader_error" for check in checks)
        score = None if is_faulty else total(check.points for check in checks)
        return replace(
            self,
            checks=checks,
            questions=QuestionResult.each_of(checks),
            score=score,
            max_score=total(each.max_points for each in checks),
        )

    @property
    def is_finished(self) -> bool:
        """Not the same as full marks: a handout's checks may carry no points."""
        return all(check.is_pass for check in self.checks)


class Report(Struct, kw_only=True):
    """One submission. `score` is null after a fault of the grader."""

    format: Literal[1] = 1
    score: float | None
    max_score: float
    confinement: Confinement | None  # Null if the grading process died.
    files: dict[str, str] = {}  # The SHA-256 of each file graded, by name.
    stalled: bool = False  # True if any exercise is.
    exercises: list[ExerciseResult]

    @classmethod
    def of(
        cls, exercises: list[ExerciseResult], confinement: Confinement | None, files: dict[str, str]
    ) -> Self:
        scores = [exercise.score for exercise in exercises if exercise.score is not None]
        return cls(
            score=total(scores) if len(scores) == len(exercises) else None,
            max_score=total(exercise.max_score for exercise in exercises),
            confinement=confinement,
            files=files,
            stalled=any(exercise.stalled for exercise in exercises),
            exercises=exercises,
        )

    def to_json(self) -> bytes:
        return msgspec.json.format(msgspec.json.encode(self), indent=1) + b"\n"


def total(points: Iterable[float]) -> float:
    """The sum as written in decimals, so that 0.1 and 0.2 make 0.3."""
    return float(sum(Decimal(repr(value)) for value in points))


def file_hashes(files: Files) -> dict[str, str]:
    """What a report records of each submitted file."""
    return {path: hashlib.sha256(data).hexdigest() for path, data in sorted(files.items())}
