"""A check: one test of an exercise, with its title, points and prerequisites."""

import hashlib
import inspect
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cache, cached_property, wraps
from typing import Any
from unittest import TestCase, TestResult

import pytest
from msgspec import structs

from gradelab.course.limits import Limits
from gradelab.sandbox.inside.marks import HIDDEN_FOLDER, OUR_FIXTURES, OUR_MARKS, Description, Position
from gradelab.sandbox.inside.pytest_private import argument_names, fixture_modules, has_lasting_fixture
from gradelab.sandbox.standin.placeholders import resolved
from gradelab.support.errors import GraderFault

# The hooks through which a conftest or plugin can change how a test runs.
RUNNING_HOOKS = """
    runtest_protocol runtest_setup runtest_call runtest_teardown runtest_makereport runtest_logstart
    runtest_logreport runtest_logfinish pyfunc_call fixture_setup fixture_post_finalizer
"""


@dataclass(frozen=True, eq=False)
class Check:
    id: str
    exercise: str
    hidden: bool
    title: str
    points: float = 0
    name: str = ""  # Of the test function, as `requires` marks spell it.
    requires: tuple[str, ...] = ()
    fault: str = ""  # Why it cannot be run.
    rubric: dict[str, float] = field(default_factory=dict)  # If a person gives its points.
    own_limits: dict[str, float] = field(default_factory=dict)
    # These four come from gradescope-utils' decorators.
    number: str = ""
    visibility: str = ""
    tags: Sequence[str] = ()
    failure_text: str = ""

    position: Position = ("", "", 0)
    case: str | None = None
    uses_our_fixtures: bool = False
    item: pytest.Function | None = None  # Set if it runs outside the sandbox, in the grader's own pytest.
    imports_the_answer: bool = False  # Then it expects to share the student's objects with later checks.
    twin: "Check | None" = None  # Of a check that runs inside: the same test outside, which confirms a pass.

    def seed(self, run_seed: int, purpose: str) -> int:
        """A seed for this check alone. It is a hash, so a child that learns it cannot find the run's seed."""
        digest = hashlib.sha256(f"{run_seed}:{purpose}:{self.id}".encode()).digest()
        return int.from_bytes(digest[:16])

    def global_seed(self, run_seed: int) -> int:
        """The seed of the global generators. NumPy's takes only 32 bits."""
        return self.seed(run_seed, "globals") % (1 << 32)

    def limits(self, of_course: Limits) -> Limits:
        return structs.replace(of_course, **self.own_limits) if self.own_limits else of_course

    @property
    def is_inside(self) -> bool:
        """Whether its exercise's suite runs it, in the answer's process."""
        return not (self.item or self.fault)

    @property
    def parameters(self) -> Mapping[str, Any]:
        return self.item.callspec.params if self.item and hasattr(self.item, "callspec") else {}

    @cached_property
    def needs_pytest(self) -> bool:
        """False only if pytest would just call the function, or have unittest run the method."""
        item = self.item
        if item is None:
            return False
        fixtures = {*item.fixturenames} - OUR_FIXTURES - {*self.parameters, "request"}
        if item.cls and _is_plain_test_case(item.cls):
            fixtures = {name for name in fixtures if not name.startswith("_unittest_setUpClass")}
        return bool(
            (item.cls and not _is_plain_test_case(item.cls))
            or any(mark.name not in (*OUR_MARKS, "parametrize") for mark in item.iter_markers())
            or fixtures
            or "request" in argument_names(item)
            or not all(
                map(_is_pytests_or_ours, {*fixture_modules(item).values(), *_hook_modules(item.config)})
            )
        )

    @cached_property
    def has_lasting_fixture(self) -> bool:
        return self.item is not None and has_lasting_fixture(self.item)

    def call(self, values: Mapping[str, Any]) -> None:
        """Call the test function, taking its arguments from `values`."""
        assert self.item
        try:
            if self.item.cls and not self.needs_pytest:
                return _run_method(self.item.cls(self.item.name), self.item.name)
            arguments = {name: values[name] for name in argument_names(self.item)}
            arguments |= {name: resolved(arguments[name]) for name in self.parameters if name in arguments}
            _refuse_result(self.item.obj(**arguments))
        except pytest.exit.Exception:
            raise GraderFault("It calls pytest.exit(), which would leave other checks ungraded.") from None


@cache
def _is_plain_test_case(cls: type) -> bool:
    """Whether it is a unittest class with nothing to set up but each test, which takes no fixture of ours."""
    inherited = ("setUpClass", "tearDownClass", "run")
    return issubclass(cls, TestCase) and all(
        inspect.getattr_static(cls, name) is vars(TestCase)[name] for name in inherited
    )


def _run_method(case: TestCase, name: str) -> None:
    setattr(case, name, refusing_results(getattr(case, name)))
    case.run(result := FirstError())
    if result.error is not None:
        raise result.error


class FirstError(TestResult):
    error: BaseException | None = None

    def addError(self, test: TestCase, err: Any) -> None:
        self.error = err[1] if err and self.error is None else self.error

    addFailure = addError

    def addSubTest(self, test: TestCase, subtest: TestCase, err: Any) -> None:
        self.addError(test, err)

    def addSkip(self, test: TestCase, reason: str) -> None:
        self.addError(test, (None, pytest.skip.Exception(reason)))


def refusing_results(method: Any) -> Any:
    return wraps(method)(lambda: _refuse_result(method()))


def _refuse_result(returned: object) -> None:
    if returned is not None:
        raise GraderFault("It returns a value, which pytest ignores. Write `assert`, not `return`.")


@cache
def _hook_modules(config: pytest.Config) -> frozenset[str]:
    hooks = [getattr(config.hook, f"pytest_{name}") for name in RUNNING_HOOKS.split()]
    return frozenset(each.function.__module__ for hook in hooks for each in hook.get_hookimpls())


def _is_pytests_or_ours(module: str) -> bool:
    return module.startswith(("gradelab.engine.", "_pytest."))


def check_of(exercise: str, test: Description, item: pytest.Function | None = None, **more: Any) -> Check:
    """`item` is the test as the grader's own pytest collected it, if it is to run there."""
    path, name, number = test.position
    hidden = test.is_hidden
    case = "" if test.case is None else f"[{number if hidden else test.case}]"  # An id may show the inputs.
    fault = test.fault
    if item and (inspect.isgeneratorfunction(item.function) or inspect.iscoroutinefunction(item.function)):
        fault = "A generator or coroutine would pass without running. Write a plain function."
    return Check(
        id=f"{path}::{name}{case}",
        exercise=exercise,
        hidden=hidden,
        title=f"{test.title} {case}".strip(),
        points=test.points,
        name=name.rpartition("::")[2],
        requires=test.requires,
        fault=fault,
        rubric=test.rubric,
        own_limits=test.limits,
        number=test.number,
        visibility=test.visibility,
        tags=test.tags,
        failure_text=test.failure_text,
        position=test.position,
        case=test.case,
        uses_our_fixtures=test.uses_our_fixtures,
        item=item,
        **more,
    )


def uncollected(exercise: str, path: str, fault: str) -> Check:
    """Stands for the checks of a grader file that pytest could not collect."""
    hidden = path.startswith(HIDDEN_FOLDER)
    return Check(path, exercise, hidden, "The grader loads", fault=fault, position=(path, "", 0))


def in_order(checks: Sequence[Check]) -> list[Check]:
    """One exercise's checks, practice before hidden. One that requires no earlier check gets a fault."""
    ordered, earlier = sorted(checks, key=lambda check: check.hidden), set()
    for index, check in enumerate(ordered):
        if unknown := [name for name in check.requires if name not in earlier]:
            fault = f"It requires {unknown[0]}, which is not an earlier check of {check.exercise}."
            ordered[index] = replace(check, fault=fault)
        earlier.add(check.name)
    return ordered
