"""One submission, graded by a pytest that the user started. pytest-json-report carries the score report."""

from collections.abc import Callable, Generator, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

import msgspec
import pytest

from gradelab.course.layout import Course
from gradelab.engine.check import Check
from gradelab.engine.grader import GradedSubmission, Grader
from gradelab.engine.hooks import IMPORTS
from gradelab.engine.report import CheckResult
from gradelab.engine.run import Run
from gradelab.engine.session import checks_from
from gradelab.intake.folder import SubmissionFolder
from gradelab.sandbox.answer import Place
from gradelab.support.errors import GraderFault, InputError


class CheckItem(pytest.Item):
    """Shows pytest the result of a check, which the grader has run by then."""

    result: CheckResult

    def runtest(self) -> None:
        if self.result.output:
            self.add_report_section("call", "stdout", self.result.output)
        if not self.result.is_pass:
            pytest.fail(self.result.summary, pytrace=False)

    def reportinfo(self) -> tuple[Path, int, str]:
        return self.path, 0, self.name


class PytestRun:
    """A pytest plugin. It replaces the graders' tests in `items` by the checks, in the order that they run.

    `errors` say why files were not collected. With --in-process, pytest runs the tests itself.
    """

    def __init__(
        self,
        session: pytest.Session,
        course: Course,
        items: list[pytest.Item],
        errors: Mapping[str, str],
        summarize: Callable[[GradedSubmission], str],
    ) -> None:
        config, self._summarize = session.config, summarize
        option = self._option = config.option
        if not getattr(option, "json_report", False) or hasattr(config, "workerinput"):
            raise InputError("Grading needs the pytest-json-report plugin, and one pytest process.")
        folder = SubmissionFolder(course, Path(option.submission) if option.submission else None)
        self._submission = folder.read()
        place: Place = folder.path
        if not option.in_process:
            place = folder.sandbox(option.unconfined)
            config.add_cleanup(place.close)

        # The user may have named some files or tests only.
        paths = {item.path for item in items} | {course.root / name for name in errors}
        wanted = {name: [each for each in course.graders(name) if each in paths] for name in course.exercises}
        exercises = [name for name in wanted if wanted[name]]
        collected = checks_from(course, exercises, items, errors, config.stash[IMPORTS])
        self._grader = Grader(course, collected, place)
        originals = {check.position: check.item for check in collected if check.item}
        is_whole = not any("::" in argument for argument in config.args)
        self._items: dict[pytest.Item, Check] = {}
        for check in (each for each in self._grader.checks if course.root / each.position[0] in paths):
            original = originals.get(check.position)
            if option.in_process and original:
                self._items[original] = check
            elif original or is_whole:
                self._items[_item_for(check, original, session, course)] = check
        graders = {path for name in course.exercises for path in course.graders(name)}
        items[:] = [*self._items, *(item for item in items if item.path not in graders)]
        self._grading: GradedSubmission | None = None

    @pytest.hookimpl(wrapper=True)
    def pytest_runtestloop(self, session: pytest.Session) -> Generator[None, object, object]:
        grader, submission, seed = self._grader, self._submission, self._option.seed
        selected = {item: self._items[item] for item in session.items if item in self._items}
        # A selection may lack a check's prerequisites.
        checks = [
            replace(each, fault="") if "It requires" in each.fault else each for each in selected.values()
        ]
        if not self._option.in_process:
            self._grading = grader.score(submission, seed, grader.run(submission, seed, checks), checks)
            results = {
                each.id: each for exercise in self._grading.report.exercises for each in exercise.checks
            }
            for item, check in selected.items():
                vars(item)["result"] = results[check.id]
            return (yield)
        run = Run(submission, seed, grader.place, grader.course, grader.reference)
        run.is_reported = True
        for item, check in zip(selected, checks, strict=True):
            if check.item:
                run.attach(check)
            else:
                run.begin(check)
                vars(item)["result"] = run.record.results[check.id]
        try:
            return (yield)
        finally:
            run.close()
            self._grading = grader.score(submission, seed, run.record, checks)

    def pytest_json_runtest_metadata(self, item: pytest.Item) -> dict[str, Any]:
        return {"gradelab": msgspec.to_builtins(item.result)} if isinstance(item, CheckItem) else {}

    def pytest_json_modifyreport(self, json_report: dict[str, Any]) -> None:
        if self._grading:
            json_report["gradelab"] = msgspec.to_builtins(self._grading.report)

    @pytest.hookimpl(trylast=True)
    def pytest_sessionfinish(self, session: pytest.Session) -> None:
        # With -x or Ctrl-C, checks are left unrun by the user's choice, and pytest's status says so.
        if self._grading and self._grading.faults and not (session.shouldfail or session.shouldstop):
            session.exitstatus = GraderFault.exit_status

    def pytest_terminal_summary(self, terminalreporter: pytest.TerminalReporter) -> None:
        if self._grading:
            terminalreporter.section("gradelab")
            terminalreporter.line(self._summarize(self._grading))


def _item_for(
    check: Check, original: pytest.Item | None, session: pytest.Session, course: Course
) -> CheckItem:
    """It has the original's name and marks, so that -k and -m select it."""
    name, path = check.id.rpartition("::")[2], course.root / check.position[0]
    item = CheckItem.from_parent(session, name=name, nodeid=check.id, path=path)
    item.extra_keyword_matches.update([*check.position[0].split("/"), *check.position[1].split("::")])
    item.own_markers += [
        mark for mark in (original.iter_markers() if original else ()) if "skip" not in mark.name
    ]
    return item
