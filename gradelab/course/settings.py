"""A course's settings: `[tool.gradelab]` in its pyproject.toml."""

import tomllib
from pathlib import Path
from typing import Any

import msgspec

from gradelab.course.limits import Limits
from gradelab.support.errors import InputError
from gradelab.support.text import decode


class Assignment(msgspec.Struct, frozen=True, forbid_unknown_fields=True, omit_defaults=True):
    """`[tool.gradelab.assignments.NAME]`. A late setting left out comes from `[tool.gradelab.late]`."""

    exercises: list[str]
    title: str = ""
    column: str = ""
    deadline: Any = None  # Text, or a TOML date with or without a time.
    timezone: str | None = None
    percent_per_day: float | None = None
    grace_minutes: float | None = None
    max_percent: float | None = None


class Settings(msgspec.Struct, frozen=True, forbid_unknown_fields=True, omit_defaults=True):
    title: str = ""
    order: list[str] = []
    limits: Limits = Limits()
    packages: list[str] = []  # Imported once for all answers, rather than once by each.
    public: list[str] = []  # Patterns of the files that students may get although hidden checks use them.
    proportional_scores: bool = False  # Credit for each right part, and none for examples alone.
    late: dict[str, Any] = {}
    assignments: dict[str, Assignment] = {}
    # Written into a handout: the points of the hidden checks that it leaves out.
    withheld_points: dict[str, float] = {}


def read_settings(path: Path) -> Settings:
    if not path.is_file():
        return Settings()
    try:
        project = tomllib.loads(decode(path.read_bytes(), str(path)))
        return msgspec.convert(project.get("tool", {}).get("gradelab", {}), Settings)
    except tomllib.TOMLDecodeError as error:
        raise InputError(f"{path} is not valid TOML: {error}") from error
    except msgspec.ValidationError as error:
        raise InputError(f"[tool.gradelab] in {path}: {error}") from error
