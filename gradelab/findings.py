"""Findings: what an instructor should know before trusting a score."""

from enum import Enum
from typing import Self

from msgspec import Struct


class Kind(Enum):
    """The sort of a finding. Its value is stored in output folders, and `--accept` takes it."""

    heading: str
    advice: str  # What the instructor can do about it.
    holds: bool  # Whether the total stays out of the upload until the finding is settled.

    def __new__(cls, value: str, heading: str = "", advice: str = "", holds: bool = False) -> Self:
        kind = object.__new__(cls)
        kind._value_, kind.heading, kind.advice, kind.holds = value, heading, advice, holds
        return kind

    # From running the checks.
    UNCONFIRMED = (
        "unconfirmed",
        "Passes that could not be confirmed",
        "A test passed beside the answer, and failed from outside its process. Read the code. "
        "If it is honest, accept the total.",
        True,
    )
    TAMPERED = (
        "tampered",
        "Answers that interfered with their tests",
        "Read the code. If it is honest, accept the total. If not, set the points yourself.",
        True,
    )


class Finding(Struct, frozen=True, omit_defaults=True):
    kind: Kind
    detail: str  # What was found, in a sentence or two.
    exercises: tuple[str, ...] = ()  # Those whose score is in doubt.
    paths: tuple[str, ...] = ()  # The files concerned, as the student handed them in.
    student: str = ""  # Set by a batch. Empty if it concerns nobody in particular.
