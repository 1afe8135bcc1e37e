"""A collected pytest item, as a check of an exercise."""

import hashlib
import inspect
import math
import unittest
from collections import Counter
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import pytest

from gradelab.report import CheckResult, Outcome

OUR_FIXTURES = frozenset({"student", "rng", "solution", "note"})
OUR_MARKS = frozenset({"points", "requires", "parametrize"})


@dataclass(frozen=True, eq=False)
class Check:
    id: str
    exercise: str
    hidden: bool
    title: str
    points: float = 0
    name: str = ""
    requires: tuple[str, ...] = ()
    item: pytest.Function | None = None
    fault: str = ""  # Why it cannot be run.
    is_plain: bool = False  # It needs nothing from pytest but its parameters.

    def seed(self, run_seed: int, purpose: str) -> int:
        """A child may learn this number, and the hash keeps it from learning the run's seed."""
        digest = hashlib.sha256(f"{run_seed}:{purpose}:{self.id}".encode()).digest()
        return int.from_bytes(digest[:16])

    def result(self, outcome: Outcome, message: str = "") -> CheckResult:
        return CheckResult(
            id=self.id,
            title=self.title,
            hidden=self.hidden,
            points=self.points if outcome == "passed" else 0,
            max_points=self.points,
            outcome=outcome,
            mistake=None,
            message=message,
        )


@cache
def locate(path: Path) -> tuple[Path, str, bool] | None:
    """The course root, exercise and hiddenness of a grader file; None for any other file."""
    hidden = path.parent.name == "hidden"
    graders = path.parents[1] if hidden else path.parent
    if graders.name != "graders" or not path.name.startswith("test_"):
        return None
    return graders.parent, path.stem.removeprefix("test_"), hidden


def _file_id(path: Path, hidden: bool) -> str:
    return f"graders/{'hidden/' * hidden}{path.name}"


def broken_file(path: Path, fault: str) -> Check:
    """Stands for the checks of a grader file that could not be collected."""
    location = locate(path)
    assert location
    _, exercise, hidden = location
    return Check(_file_id(path, hidden), exercise, hidden, "The grader loads", fault=fault)


def from_items(items: list[pytest.Function], partial: bool = False) -> list[Check]:
    """The checks for these items, practice before hidden. `partial`: prerequisites may be left out."""
    checks: list[Check] = []
    cases: Counter[str] = Counter()
    for item in sorted(items, key=lambda item: item.path.parent.name == "hidden"):
        checks.append(_from_item(item, cases, None if partial else checks))
    return checks


def _from_item(item: pytest.Function, cases: Counter[str], earlier: list[Check] | None) -> Check:
    location = locate(item.path)
    assert location
    _, exercise, hidden = location
    classes = [node.name for node in item.listchain() if isinstance(node, pytest.Class)]
    check_id = "::".join([_file_id(item.path, hidden), *classes, item.originalname])
    title = (inspect.getdoc(item.function) or item.originalname).splitlines()[0]
    parameters = {}
    if hasattr(item, "callspec"):
        cases[check_id] += 1
        case = cases[check_id] if hidden else item.callspec.id  # Parameters are inputs.
        check_id, title, parameters = f"{check_id}[{case}]", f"{title} [{case}]", item.callspec.params
    mark = item.get_closest_marker("points")
    points = next(iter(mark.args), None) if mark else 1
    requires = tuple(name for mark in item.iter_markers("requires") for name in mark.args)
    unknown = set(requires) - {check.name for check in earlier or () if check.exercise == exercise}

    fault = ""
    if not (isinstance(points, int | float) and 0 <= points < math.inf):
        points, fault = 0, "Its points mark needs one number, 0 or more."
    elif earlier is not None and unknown:
        fault = f"It requires {min(map(str, unknown))}, which is not an earlier check of {exercise}."
    elif (item.cls and issubclass(item.cls, unittest.TestCase)) or "subtests" in item.fixturenames:
        fault = "unittest classes and subtests can hide a failure. Write plain functions."
    elif inspect.isgeneratorfunction(item.function) or inspect.iscoroutinefunction(item.function):
        fault = "A generator or coroutine would pass without running. Write a plain function."
    is_plain = not item.cls and _needs_only_our_fixtures(item, set(parameters))
    return Check(
        check_id, exercise, hidden, title, points, item.originalname, requires, item, fault, is_plain
    )


def _needs_only_our_fixtures(item: pytest.Function, parameters: set[str]) -> bool:
    """False too where a course overrides one of ours, or feeds a parameter through a fixture."""
    definitions = item._fixtureinfo.name2fixturedefs
    return (
        all(mark.name in OUR_MARKS for mark in item.iter_markers())
        and set(item.fixturenames) - {"request"} <= OUR_FIXTURES | parameters
        and "request" not in item._fixtureinfo.argnames
        and all(
            found[-1].func.__module__.startswith(("gradelab.", "_pytest.")) for found in definitions.values()
        )
    )
