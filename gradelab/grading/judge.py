"""The pytest plugin that turns checks into verdicts, whether pytest or the command line drives it."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import closing
from functools import partial
from pathlib import Path
from typing import Any, Literal

import msgspec
import numpy as np
import pytest
from _pytest.runner import runtestprotocol

from gradelab.course import Course
from gradelab.grading.attempt import Attempt
from gradelab.grading.check import Check
from gradelab.grading.reference import Reference
from gradelab.grading.verdict import Answer
from gradelab.report import CheckResult, Confinement
from gradelab.sandbox import Sandbox
from gradelab.sandbox.answer import RemoteAnswer
from gradelab.sandbox.local import LocalAnswer
from gradelab.submission import Files


class Judge:
    """`place` is a sandbox, or the folder of one's own answers to run them in this process."""

    def __init__(self, course: Course, checks: Sequence[Check], place: Sandbox | Path) -> None:
        self.course, self.place = course, place
        self.reference = Reference(course)
        self.attempt: Attempt
        self._checks = {check.item: check for check in checks}
        self._solution_faults: dict[tuple[int, Check], str] = {}

    @property
    def confinement(self) -> Confinement:
        return self.place.confinement if isinstance(self.place, Sandbox) else "in-process"

    def new_attempt(self, files: Files, seed: int) -> Attempt:
        load: Callable[[str, Mapping[str, str]], Answer] = (
            partial(RemoteAnswer, self.place)
            if isinstance(self.place, Sandbox)
            else partial(LocalAnswer, self.place)
        )
        self.attempt = Attempt(files, seed, self.course.settings.limits, load)
        return self.attempt

    def fixture(self, name: str, check: Check) -> Any:
        if name == "student":
            return self.attempt.module
        if name == "rng":
            return np.random.default_rng(check.seed(self.attempt.seed, "inputs"))
        if name == "solution":
            return self.reference.module(check.exercise)
        return self.attempt.note

    def check_of(self, item: pytest.Item) -> Check | None:
        return self._checks.get(item)  # type: ignore[call-overload,no-any-return]

    def run(self, files: Files, seed: int, checks: Sequence[Check], stop_early: bool = False) -> Attempt:
        """Run `checks` on a submission, without telling pytest's reporters."""
        with closing(self.new_attempt(files, seed)) as attempt:
            for index, check in enumerate(checks):
                if check.is_plain or not check.item:
                    self._run_directly(check)
                else:
                    upcoming = (later.item for later in checks[index + 1 :] if not later.is_plain)
                    self._run_through_pytest(check, None if stop_early else next(upcoming, None))
                if stop_early and attempt.results[check].outcome != "passed":
                    break
        return attempt

    def faults(self, attempt: Attempt) -> dict[Check, str]:
        """The checks that failed through no fault of the answer, and why: the solution must pass each."""
        suspects = [check for check in attempt.failed if f"{check.exercise}.py" in self.reference.files]
        untried = [check for check in suspects if (attempt.seed, check) not in self._solution_faults]
        if untried and isinstance(self.place, Sandbox):
            trial = self.run(self.reference.files, attempt.seed, untried)
            for check, result in trial.results.items():
                reason = trial.details[check] or trial.loading[check.exercise].error
                fault = "" if result.outcome == "passed" else f"The solution does not pass it. {reason}"
                self._solution_faults[attempt.seed, check] = fault
        found = {check: self._solution_faults.get((attempt.seed, check), "") for check in suspects}
        for check, result in attempt.results.items():
            if result.outcome == "grader_error":
                found[check] = attempt.details[check]
        return {check: fault for check, fault in found.items() if fault}

    def _run_directly(self, check: Check) -> None:
        """pytest's protocol takes longer than most checks do, and a plain one needs none of it."""
        if not self.attempt.begin(check):
            return
        item = check.item
        assert item
        given = item.callspec.params if hasattr(item, "callspec") else {}
        try:
            names = item._fixtureinfo.argnames
            item.obj(**{name: given[name] if name in given else self.fixture(name, check) for name in names})
        except KeyboardInterrupt:
            raise
        except BaseException as error:
            self.attempt.conclude(check, error)
        else:
            self.attempt.conclude(check, None)

    def _run_through_pytest(self, check: Check, following: pytest.Item | None) -> None:
        assert check.item
        check.item._json_report_extra = {}  # type: ignore[attr-defined]
        runtestprotocol(check.item, log=False, nextitem=following)

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtest_setup(self, item: pytest.Item) -> None:
        if (check := self.check_of(item)) and not self.attempt.begin(check):
            pytest.skip()

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtest_makereport(
        self, item: pytest.Item, call: pytest.CallInfo[None]
    ) -> pytest.TestReport | None:
        check = self.check_of(item)
        if not check or call.when == "teardown" or (call.when == "setup" and not call.excinfo):
            return None
        if check not in self.attempt.results:
            self.attempt.conclude(check, call.excinfo.value if call.excinfo else None)
        result = self.attempt.results[check]
        if isinstance(self.place, Path) and result.outcome in ("failed", "error") and call.when == "call":
            return None  # Someone is debugging: let pytest show its traceback.
        return test_report(item, result, call.duration)

    def pytest_json_runtest_metadata(self, item: pytest.Item) -> dict[str, Any]:
        check = self.check_of(item)
        return metadata(self.attempt.results[check]) if check in self.attempt.results else {}


def metadata(result: CheckResult) -> dict[str, Any]:
    return {"gradelab": msgspec.to_builtins(result)}


def test_report(item: pytest.Item, result: CheckResult, duration: float = 0) -> pytest.TestReport:
    """A report that says what the student may read, and renders no traceback."""
    outcome: Literal["passed", "failed"] = "passed" if result.outcome == "passed" else "failed"
    text = None
    if outcome == "failed":
        hint = f"\n{result.hint_line}" if result.mistake else ""
        text = f"{result.outcome}: {result.message}{hint}"
    sections = [("Captured stdout call", result.output)] if result.output else []
    return pytest.TestReport(item.nodeid, item.location, {}, outcome, text, "call", sections, duration)
