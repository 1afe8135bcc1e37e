"""The marks and fixtures that checks use."""

from typing import TYPE_CHECKING, Any

import pytest

if TYPE_CHECKING:
    from gradelab.grading.judge import Judge

JUDGE: "pytest.StashKey[Judge]" = pytest.StashKey()


def pytest_configure(config: pytest.Config) -> None:
    config.addinivalue_line("markers", "points(n): what the check is worth; 1 if unmarked")
    config.addinivalue_line("markers", "requires(*names): earlier checks that must pass first")


def _provide(request: pytest.FixtureRequest, name: str) -> Any:
    judge = request.config.stash.get(JUDGE, None)
    check = judge and judge.check_of(request.node)
    if not (judge and check):
        raise pytest.UsageError(f"The {name} fixture is for checks in graders/test_<exercise>.py.")
    return judge.fixture(name, check)


@pytest.fixture
def student(request: pytest.FixtureRequest) -> Any:
    """Stands in for the student's module."""
    return _provide(request, "student")


@pytest.fixture
def rng(request: pytest.FixtureRequest) -> Any:
    """A generator seeded from the run's seed and this check's id."""
    return _provide(request, "rng")


@pytest.fixture
def solution(request: pytest.FixtureRequest) -> Any:
    """The reference module. For hidden checks only, since a handout has none."""
    return _provide(request, "solution")


@pytest.fixture
def note(request: pytest.FixtureRequest) -> Any:
    """`note(label, text)` puts the student's own words in the report, unscored."""
    return _provide(request, "note")
