"""One submission, graded by a pytest that the user started. pytest-json-report carries the score report."""

from collections.abc import Callable, Generator
from pathlib import Path
from typing import Any

import msgspec
import pytest

from gradelab.course.layout import Course
from gradelab.engine.answers import Place
from gradelab.engine.check import checks_of, grader_file
from gradelab.engine.grader import Grader, Grading
from gradelab.engine.hooks import ATTACHED
from gradelab.intake.folder import SubmissionFolder
from gradelab.support.errors import GraderFault, InputError


def _is_grader(item: pytest.Item) -> bool:
    """True also of a test that is no check, because a decorator skips it."""
    return grader_file(item.path) is not None


class PytestRun:
    """A pytest plugin. It also puts `items`, the selected tests, in the order in which checks must run."""

    def __init__(
        self,
        config: pytest.Config,
        collected: list[pytest.Function],
        items: list[pytest.Item],
        summarize: Callable[[Grading], str],
    ) -> None:
        option, file = config.option, grader_file(collected[0].path)
        assert file
        if not getattr(option, "json_report", False) or hasattr(config, "workerinput"):
            raise InputError("Grading needs the pytest-json-report plugin, and one pytest process.")
        course = Course.load(file.course_root)
        folder = SubmissionFolder(course, Path(option.submission) if option.submission else None)
        submission = folder.read()

        selected = set(items)
        checks = [check for check in checks_of(collected, is_selection=True) if check.item in selected]
        checks = [check for check in checks if check.exercise in course.exercises]
        checks.sort(key=lambda check: course.exercises.index(check.exercise))
        ours = dict.fromkeys(check.item for check in checks if check.item)
        items[:] = [*ours, *(item for item in items if item not in ours and not _is_grader(item))]

        place: Place = folder.path
        if not option.in_process:
            place = folder.sandbox(option.unconfined)
            config.add_cleanup(place.close)
        self._grader, self._summarize = Grader(course, checks, place), summarize
        self._run = self._grader.new_run(submission, option.seed, checks)
        self._run.is_reported = True
        for check in checks:
            self._run.attach(check)
        self._grading: Grading | None = None

    @pytest.hookimpl(wrapper=True)
    def pytest_runtestloop(self) -> Generator[None, object, object]:
        try:
            return (yield)
        finally:
            self._run.close()
            self._grading = self._grader.score(self._run, self._grader.checks)

    def pytest_json_runtest_metadata(self, item: pytest.Item) -> dict[str, Any]:
        result = self._run.results.get(item.stash[ATTACHED][1]) if ATTACHED in item.stash else None
        return {"gradelab": msgspec.to_builtins(result.sealed())} if result else {}

    def pytest_json_modifyreport(self, json_report: dict[str, Any]) -> None:
        if self._grading:
            json_report["gradelab"] = msgspec.to_builtins(self._grading.report)

    @pytest.hookimpl(trylast=True)
    def pytest_sessionfinish(self, session: pytest.Session) -> None:
        # With -x or Ctrl-C, checks are left unrun by the user's choice, and pytest's status says so.
        if self._grading and any(check.id in self._grading.faults for check in self._run.results):
            session.exitstatus = GraderFault.exit_status

    def pytest_terminal_summary(self, terminalreporter: pytest.TerminalReporter) -> None:
        if self._grading:
            terminalreporter.section("gradelab")
            terminalreporter.line(self._summarize(self._grading))
