"""An assignment: some of a course's exercises, set together."""

from collections.abc import Sequence
from datetime import date
from typing import Any

from msgspec import Struct

from gradelab.course.layout import Course
from gradelab.support.errors import InputError

LATE_SETTINGS = ("deadline", "timezone", "percent_per_day", "grace_minutes", "max_percent")


class Terms(Struct, frozen=True):
    """What a class is set and graded on, with every default filled in."""

    name: str  # Empty if no assignment was named.
    title: str
    exercises: tuple[str, ...]  # In course order.
    column: str  # The roster's column to fill in. Empty if none was named.
    late: dict[str, Any]


def resolve_assignment(course: Course, name: str | None, exercises: Sequence[str] = ()) -> Terms:
    """The terms of the named assignment. Without a name: those of `exercises`, or of the whole course."""
    if name is None:
        return Terms("", course.title, course.select(tuple(exercises)), "", _as_text(course.settings.late))
    if exercises:
        raise InputError("--assignment already says which exercises are set. Give it or exercises, not both.")
    name = _find(course, name)
    assignment, where = course.settings.assignments[name], f"[tool.gradelab.assignments.{name}]"
    if not assignment.exercises:
        raise InputError(f"{where} in pyproject.toml lists no exercises.")
    try:
        chosen = course.select(tuple(assignment.exercises))
    except InputError as error:
        raise InputError(f"{where} in pyproject.toml: {error}") from error
    own = {key: value for key in LATE_SETTINGS if (value := getattr(assignment, key)) is not None}
    title = assignment.title or f"{course.title}: {name}"
    return Terms(name, title, chosen, assignment.column, _as_text(course.settings.late | own))


def _find(course: Course, name: str) -> str:
    known = course.settings.assignments
    if name in known:
        return name
    alike = [each for each in known if each.casefold() == name.casefold()]
    if len(alike) == 1:
        return alike[0]
    advice = (
        f"Choose from: {', '.join(known)}."
        if known
        else f'Add [tool.gradelab.assignments.{name}] to pyproject.toml, with exercises = ["..."].'
    )
    raise InputError(f"There is no assignment named {name!r}. {advice}")


def _as_text(late: dict[str, Any]) -> dict[str, Any]:
    """The settings with TOML's dates as text, so that they are the same after being saved as JSON."""
    return {key: value.isoformat() if isinstance(value, date) else value for key, value in late.items()}
