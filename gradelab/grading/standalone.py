"""One submission graded by a pytest that the user started."""

from collections.abc import Generator
from pathlib import Path
from typing import Any

import msgspec
import pytest

from gradelab.course import Course
from gradelab.errors import GraderFault, InputError
from gradelab.grading.check import Check, from_items, locate
from gradelab.grading.fixtures import JUDGE
from gradelab.grading.judge import Judge
from gradelab.grading.scoring import score
from gradelab.report import Report
from gradelab.sandbox import Sandbox
from gradelab.submission import Answers


class StandaloneRun:
    def __init__(
        self, config: pytest.Config, collected: list[pytest.Function], items: list[pytest.Item]
    ) -> None:
        """Also puts `items` in the order in which checks must run."""
        option = config.option
        location = locate(collected[0].path)
        assert location
        if not hasattr(config, "_json_report") or hasattr(config, "workerinput"):
            raise InputError("Grading needs the pytest-json-report plugin, and one pytest process.")
        course = Course.load(location[0])
        answers = Answers(course, Path(option.submission) if option.submission else None)
        files = answers.read()

        selected = set(items)
        checks = [check for check in from_items(collected, partial=True) if check.item in selected]
        self._checks = sorted(checks, key=lambda check: course.exercises.index(check.exercise))
        ours = [check.item for check in self._checks if check.item]
        items[:] = [*ours, *(item for item in items if item not in set(ours))]

        place: Sandbox | Path = answers.folder
        if not option.in_process:
            place = answers.sandbox(option.unconfined)
            config.add_cleanup(place.close)
        self._judge = config.stash[JUDGE] = Judge(course, self._checks, place)
        self._confinement = self._judge.confinement
        self._attempt = self._judge.new_attempt(files, option.seed)
        self._faults: dict[Check, str] = {}
        self._report: Report | None = None
        config.pluginmanager.register(self._judge)

    @pytest.hookimpl(wrapper=True)
    def pytest_runtestloop(self) -> Generator[None, object, object]:
        try:
            finished = yield
        finally:
            self._attempt.close()
        self._faults = self._judge.faults(self._attempt)
        return finished

    def pytest_json_modifyreport(self, json_report: dict[str, Any]) -> None:
        if "tests" in json_report:
            self._report = score(json_report, self._checks, self._attempt, self._faults, self._confinement)
            json_report["gradelab"] = msgspec.to_builtins(self._report)

    @pytest.hookimpl(trylast=True)
    def pytest_sessionfinish(self, session: pytest.Session) -> None:
        if self._faults:
            session.exitstatus = GraderFault.exit_status

    def pytest_terminal_summary(self, terminalreporter: pytest.TerminalReporter) -> None:
        from gradelab.views.terminal import summary

        if self._report:
            terminalreporter.section("gradelab")
            terminalreporter.line(summary(self._report, self._faults))
