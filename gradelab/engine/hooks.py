"""The pytest plugin with gradelab's marks and fixtures, and the hooks that tell a run how each test ended.

`pytest graders` and the command line both load it. A test is a check once `Run.attach` has claimed it.
"""

from collections.abc import Generator
from typing import Any, Protocol
from unittest import TestCase

import pytest

from gradelab.engine.check import Check, refusing_results
from gradelab.engine.report import CheckResult
from gradelab.sandbox.inside import marks, pytest_private
from gradelab.sandbox.standin.student_imports import StudentImports


class Running(Protocol):
    """What the hooks need of a run."""

    is_reported: bool

    def fixture(self, name: str, check: Check) -> Any: ...

    def begin(self, check: Check) -> bool: ...

    def conclude(self, check: Check, error: BaseException | None) -> None: ...

    def result(self, check: Check) -> CheckResult | None: ...


# On a test: the run that it is part of, and the check that it is.
ATTACHED: pytest.StashKey[tuple[Running, Check]] = pytest.StashKey()
# On a test, while it runs: the errors of its subtests.
SUBTEST_ERRORS: pytest.StashKey[list[BaseException]] = pytest.StashKey()
IN_CALL: pytest.StashKey[bool] = pytest.StashKey()
IMPORTS: pytest.StashKey[StudentImports] = pytest.StashKey()


def pytest_configure(config: pytest.Config) -> None:
    marks.register_marks(config)


def _provide(request: pytest.FixtureRequest, name: str) -> Any:
    if ATTACHED not in request.node.stash:
        raise pytest.UsageError(f"The {name} fixture is for checks in graders/test_<exercise>.py.")
    run, check = request.node.stash[ATTACHED]
    return run.fixture(name, check)


@pytest.fixture
def student(request: pytest.FixtureRequest) -> Any:
    """Stands in for the student's module."""
    return _provide(request, "student")


@pytest.fixture
def exercise(request: pytest.FixtureRequest) -> Any:
    """The answer, with what it is judged against."""
    return _provide(request, "exercise")


@pytest.fixture
def rng(request: pytest.FixtureRequest) -> Any:
    """A generator seeded from the run's seed and this check's id."""
    return _provide(request, "rng")


@pytest.fixture
def solution(request: pytest.FixtureRequest) -> Any:
    """The reference module. For hidden checks only, since a handout has none."""
    return _provide(request, "solution")


@pytest.fixture
def source(request: pytest.FixtureRequest) -> Any:
    """The text of the student's answer."""
    return _provide(request, "source")


@pytest.fixture
def award(request: pytest.FixtureRequest) -> Any:
    """`award(points)` gives that many of the check's points, whether or not it then passes."""
    return _provide(request, "award")


@pytest.fixture
def note(request: pytest.FixtureRequest) -> Any:
    """`note(label, text)` puts the student's own words in the report, unscored."""
    return _provide(request, "note")


@pytest.hookimpl(tryfirst=True)
def pytest_runtest_protocol(item: pytest.Item, nextitem: pytest.Item | None) -> bool | None:
    if ATTACHED not in item.stash or item.stash[ATTACHED][0].is_reported:
        return None
    pytest_private.run_unreported(item, nextitem)
    return True


@pytest.hookimpl(wrapper=True, trylast=True)
def pytest_runtest_setup(item: pytest.Item) -> Generator[None]:
    if ATTACHED in item.stash:
        run, check = item.stash[ATTACHED]
        item.stash[SUBTEST_ERRORS] = []
        if not run.begin(check):
            pytest.skip()
    return (yield)


@pytest.hookimpl(tryfirst=True)
def pytest_pyfunc_call(pyfuncitem: pytest.Function) -> bool | None:
    if ATTACHED not in pyfuncitem.stash:
        return None
    pyfuncitem.stash[ATTACHED][1].call(pyfuncitem.funcargs)
    return True


@pytest.hookimpl(wrapper=True, trylast=True)
def pytest_runtest_call(item: pytest.Function) -> Generator[None]:
    if ATTACHED not in item.stash:
        return (yield)
    if isinstance(item.instance, TestCase):  # unittest calls its tests itself.
        item.obj = refusing_results(item.obj)
    item.stash[IN_CALL] = True
    try:
        return (yield)
    finally:
        del item.stash[IN_CALL]


@pytest.hookimpl(tryfirst=True)
def pytest_runtest_makereport(item: pytest.Item, call: pytest.CallInfo[None]) -> pytest.TestReport | None:
    """Tells the run how a test ended. The report says what a student may read, in place of a traceback."""
    if ATTACHED not in item.stash:
        return None
    raised = call.excinfo.value if call.excinfo else None
    if IN_CALL in item.stash:  # A subtest has ended. The test's own report will say if any failed.
        item.stash[SUBTEST_ERRORS] += [raised] if raised else []
        return pytest.TestReport(item.nodeid, item.location, {}, "passed", None, "call")
    subtests, item.stash[SUBTEST_ERRORS] = item.stash.get(SUBTEST_ERRORS, []), []
    errors = (*subtests, pytest_private.take_unittest_error(item), raised)
    error = next((each for each in errors if each is not None), None)
    if error is None and call.when != "call":
        return None
    run, check = item.stash[ATTACHED]
    # An error in teardown fails a check that had passed, as it does under plain pytest.
    if (earlier := run.result(check)) is None or earlier.outcome == "passed":
        run.conclude(check, error)
    unsealed = run.result(check)
    assert unsealed
    result = unsealed.sealed()
    if result.is_pass:
        return None
    if run.is_reported and raised is not None and result.outcome in ("failed", "error"):
        return None  # Someone is debugging, and wants pytest's traceback.
    when = "teardown" if call.when == "teardown" else "call"
    return pytest.TestReport(item.nodeid, item.location, {}, "failed", result.summary, when)  # type: ignore[arg-type]
