"""A pytest session that collects a course once, then grades any number of submissions."""

import gc
import os
import sys
import warnings
from collections.abc import Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import Self

import pytest
from _pytest.config import ConftestImportFailure, _prepareconfig

from gradelab.course import Course
from gradelab.errors import GraderFault
from gradelab.grading.check import Check, broken_file, from_items
from gradelab.grading.fixtures import JUDGE
from gradelab.grading.judge import Judge, metadata, test_report
from gradelab.grading.scoring import score
from gradelab.report import Report
from gradelab.sandbox import Sandbox
from gradelab.submission import Files

UNUSED_PLUGINS = """
    cacheprovider capture debugging doctest faulthandler junitxml logging pastebin setuponly setupplan
    stepwise terminal terminalprogress threadexception unraisableexception warnings
"""


class Grader:
    def __init__(self, course: Course, place: Sandbox | Path, exercises: Sequence[str] = ()) -> None:
        self._course, self._place = course, place
        self._exercises = exercises or course.exercises
        self._broken: dict[Path, str] = {}
        self.faults: dict[Check, str] = {}  # Of the latest submission, unsealed.

    def __enter__(self) -> Self:
        with ExitStack() as stack:
            sys.path.insert(0, str(self._course.root))
            stack.callback(sys.path.remove, str(self._course.root))
            stack.enter_context(warnings.catch_warnings(action="ignore"))  # A check that meets NaN has many.
            config = self._configure()
            stack.callback(config._ensure_unconfigure)
            config._do_configure()
            self._session = pytest.Session.from_config(config)
            self._session.exitstatus = pytest.ExitCode.OK
            config.hook.pytest_sessionstart(session=self._session)
            self.checks = self._collect()
            self.judge = config.stash[JUDGE] = Judge(self._course, self.checks, self._place)
            config.pluginmanager.register(self.judge)
            self.confinement = self.judge.confinement  # Refuses now, if it must.
            gc.freeze()  # What exists by now lives on, and is slow to search for garbage.
            self._close = stack.pop_all().close
        return self

    def __exit__(self, *_: object) -> None:
        self._close()

    def grade(self, files: Files, seed: int, exercises: Sequence[str] = ()) -> Report:
        checks = [check for check in self.checks if not exercises or check.exercise in exercises]
        attempt = self.judge.run(files, seed, checks)
        self.faults = self.judge.faults(attempt)

        recorder = self._session.config._json_report  # type: ignore[attr-defined]
        recorder.__init__(self._session.config)
        recorder.pytest_sessionstart(self._session)
        for check, result in attempt.results.items():
            if check.item:
                report = test_report(check.item, result)
                report._json_report_extra = {"metadata": metadata(result)}  # type: ignore[attr-defined]
                recorder.pytest_runtest_logreport(report)
        recorder.pytest_sessionfinish(self._session)
        return score(recorder.report, checks, attempt, self.faults, self.confinement)

    def _configure(self) -> pytest.Config:
        """No file or variable from outside the course's graders may configure this session."""
        for variable in ("PYTEST_ADDOPTS", "PYTEST_PLUGINS"):
            os.environ.pop(variable, None)
        os.environ["PYTEST_DISABLE_PLUGIN_AUTOLOAD"] = "1"
        root = self._course.root
        options = [f"--config-file={Path(__file__).with_name('pytest.ini')}", f"--rootdir={root}"]
        options += [f"--confcutdir={root}", "-pgradelab.grading.fixtures", "-ppytest_jsonreport.plugin"]
        options += [f"-pno:{name}" for name in UNUSED_PLUGINS.split()]
        try:
            config = _prepareconfig([*options, str(root / "graders")], [self])
        except ConftestImportFailure as error:
            raise GraderFault(f"The course's conftest does not load: {error}") from error
        # What the terminal plugin would have set.
        vars(config.option).update(tbstyle="short", verbose=0, fulltrace=False, showlocals=False)
        return config

    def _collect(self) -> list[Check]:
        paths = [path for exercise in self._exercises for path in self._course.graders(exercise)]
        if not paths:
            raise GraderFault(f"{self._course.root / 'graders'} holds no test_<exercise>.py.")
        # A folder, not a list of files: pytest lists the whole folder again for each file that is named.
        self._wanted = set(paths)
        self._session.perform_collect()
        items = [item for item in self._session.items if isinstance(item, pytest.Function)]
        checks = from_items(items)
        collected = {item.path for item in items}
        for path in paths:
            reasons = [text for broken, text in self._broken.items() if path.is_relative_to(broken)]
            if reasons or path not in collected:
                checks.append(broken_file(path, next(iter(reasons), "It holds no check.")))
        return sorted(checks, key=lambda check: (self._exercises.index(check.exercise), check.hidden))

    def pytest_ignore_collect(self, collection_path: Path) -> bool:
        return not any(path.is_relative_to(collection_path) for path in self._wanted)

    def pytest_report_teststatus(self, report: pytest.TestReport) -> tuple[str, str, str]:
        """The recorder asks this of the terminal plugin, which is off."""
        return report.outcome, "", ""

    def pytest_collectreport(self, report: pytest.CollectReport) -> None:
        if report.failed:
            lines = [line[1:].strip() for line in report.longreprtext.splitlines() if line.startswith("E ")]
            self._broken[self._course.root / report.fspath] = "\n".join(lines) or report.longreprtext
