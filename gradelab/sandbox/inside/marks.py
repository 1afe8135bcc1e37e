"""Describes collected tests from their marks and decorators, gradescope-utils' included.

The grader does this for the tests that it collects, and a child for those that are collected inside.
"""

import inspect
import math
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

import msgspec
import pytest

from gradelab.course.limits import Limits
from gradelab.sandbox.inside.pytest_private import fixture_modules, is_skipped_by_mark
from gradelab.support.errors import GraderFault

OUR_MARKS = {
    "points": "points(n): what the check is worth; 1 if unmarked",
    "requires": "requires(*names): earlier checks that must pass first",
    "limits": "limits(cpu_seconds, wait_seconds): this check's own time limits",
    "by_hand": "by_hand(rubric): a person gives the points, for the items of this dict",
}
OUR_FIXTURES = frozenset({"student", "rng", "solution", "note", "exercise", "source", "award"})
HIDDEN_FOLDER = "graders/hidden/"

# A test's file from the course's root, its name with any classes before it, and which of its cases it is.
Position = tuple[str, str, int]


class Description(msgspec.Struct):
    position: Position
    case: str | None  # pytest's id for its parameters.
    defined_as: str  # The qualified name of its function.
    title: str
    uses_our_fixtures: bool
    is_left_out: bool  # A decorator skips it, or expects it to fail.
    is_concealed: bool  # A decorator keeps its failures from students, wherever its file is.
    sets_score: bool  # It has gradescope-utils' `partial_credit`.
    number: str
    visibility: str
    tags: list[str]
    failure_text: str
    points: float = 0
    requires: tuple[str, ...] = ()
    rubric: dict[str, float] = {}
    limits: dict[str, float] = {}
    fault: str = ""  # Why it cannot be a check.

    @property
    def is_hidden(self) -> bool:
        return self.is_concealed or self.position[0].startswith(HIDDEN_FOLDER)


def register_marks(config: pytest.Config) -> None:
    for description in OUR_MARKS.values():
        config.addinivalue_line("markers", description)


def positions(items: Sequence[pytest.Function], root: Path) -> list[Position]:
    """Cases are counted, since their ids may depend on the answer and would show hidden inputs."""
    paths = {path: path.relative_to(root).as_posix() for path in {item.path for item in items}}
    cases: Counter[tuple[str, str]] = Counter()
    found = []
    for item in items:
        classes = [node.name for node in item.listchain() if isinstance(node, pytest.Class)]
        cases[test := (paths[item.path], "::".join([*classes, item.originalname]))] += 1
        found.append((*test, cases[test]))
    return found


def describe(items: Sequence[pytest.Function], root: Path) -> list[Description]:
    weighted = {item.path for item in items if hasattr(item.function, "__weight__")}
    placed = zip(items, positions(items, root), strict=True)
    return [_describe(item, position, item.path in weighted) for item, position in placed]


def _describe(item: pytest.Function, position: Position, is_weighted: bool) -> Description:
    function, fixtures = item.function, fixture_modules(item)
    visibility = str(getattr(function, "__visibility__", ""))
    unittest_flags = ("__unittest_skip__", "__unittest_expecting_failure__")
    test = Description(
        position,
        item.callspec.id if hasattr(item, "callspec") else None,
        getattr(function, "__qualname__", item.originalname),
        (inspect.getdoc(function) or item.originalname).splitlines()[0],
        # A course may have fixtures of its own with these names. Inside, ours are not defined at all.
        uses_our_fixtures=any(
            fixtures.get(name, "gradelab.").startswith("gradelab.")
            for name in OUR_FIXTURES.intersection(item.fixturenames)
        ),
        is_left_out=is_skipped_by_mark(item)
        or any(getattr(each, flag, False) for each in (function, item.cls) for flag in unittest_flags),
        is_concealed=is_concealed(item),
        sets_score=hasattr(function, "__weight__") and hasattr(function, "__wrapped__"),
        number=str(getattr(function, "__number__", "")),
        visibility=visibility,
        tags=list(map(str, getattr(function, "__tags__", ()))),
        failure_text=str(getattr(function, "__hide_errors__", "")),
    )
    try:
        if item.get_closest_marker("hidden") and not test.is_hidden:
            raise GraderFault("A mark cannot hide a check. Move the check to graders/hidden/.")
        if "/hidden/" in position[0].lower() and not test.is_hidden:
            raise GraderFault("This folder does not hide a check. Move the check to graders/hidden/.")
        test.rubric, test.limits = _rubric(item), _limits(item)
        test.points = _points(item, test.rubric, is_weighted)
        test.requires = tuple(str(name) for mark in item.iter_markers("requires") for name in mark.args)
    except GraderFault as fault:
        test.fault = str(fault)
    return test


def is_concealed(item: pytest.Function) -> bool:
    """Gradescope ignores these decorators on a class, but whoever put one there meant to hide its tests."""
    return any(
        getattr(each, "__visibility__", "visible") != "visible" or hasattr(each, "__hide_errors__")
        for each in (item.function, item.cls)
    )


def _points(item: pytest.Function, rubric: dict[str, float], is_weighted: bool) -> float:
    """`is_weighted`: its file uses gradescope-utils' weights, where a test without one is worth nothing."""
    if mark := item.get_closest_marker("points"):
        points = next(iter(mark.args), None)
    elif hasattr(item.function, "__weight__"):
        points = item.function.__weight__
    elif rubric:
        points = sum(max(each, 0) for each in rubric.values())
    else:
        points = 0 if is_weighted or hasattr(item.function, "__leaderboard_column__") else 1
    if not (isinstance(points, int | float) and 0 <= points < math.inf):
        raise GraderFault("Its points mark needs one number, 0 or more.")
    return float(points)


def _rubric(item: pytest.Function) -> dict[str, float]:
    if not (mark := item.get_closest_marker("by_hand")):
        return {}
    with suppress(msgspec.ValidationError):
        (rubric,) = msgspec.convert([*mark.args, *mark.kwargs.values()], tuple[dict[str, float]])
        if rubric and all(map(math.isfinite, rubric.values())):
            return rubric
    raise GraderFault("Its by_hand mark needs a dict that gives the points of each item of the rubric.")


def _limits(item: pytest.Function) -> dict[str, float]:
    mark = item.get_closest_marker("limits")
    given = dict(mark.kwargs) if mark else {}
    with suppress(msgspec.ValidationError):
        if given.keys() <= {"cpu_seconds", "wait_seconds"} and not (mark and mark.args):
            msgspec.convert(given, Limits)
            return given
    raise GraderFault("Its limits mark takes cpu_seconds= and wait_seconds=, each above 0.")


def take_reported(item: pytest.Function) -> dict[str, Any]:
    """What a test gave to gradescope-utils' `set_score` and `set_leaderboard_value`, by attribute."""
    function: Any = getattr(item.cls or item.module, item.originalname, None)
    found: dict[str, Any] = {}
    while hasattr(function, "__wrapped__"):  # Other decorators may wrap the function that holds it.
        held = vars(function)
        found |= {name: held.pop(name) for name in ("__score__", "__leaderboard_value__") if name in held}
        function = function.__wrapped__
    return found
