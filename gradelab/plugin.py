"""Makes `pytest graders` grade by itself. A course turns it on with `-p gradelab.plugin`."""

from collections.abc import Generator
from contextlib import ExitStack
from pathlib import Path

import pytest

from gradelab.support.errors import GraderFault, InputError

pytest_plugins = ["gradelab.engine.hooks"]


def pytest_addoption(parser: pytest.Parser) -> None:
    group = parser.getgroup("gradelab")
    group.addoption("--submission", metavar="DIR", help="the folder of answers (default: exercises)")
    group.addoption("--seed", type=int, default=0, help="the seed of the checks' inputs (default: 0)")
    group.addoption("--in-process", action="store_true", help="import the answers unconfined, to debug them")
    group.addoption("--unconfined", action="store_true", help="run the answers in ordinary processes")


@pytest.hookimpl(tryfirst=True)
def pytest_load_initial_conftests(early_config: pytest.Config) -> None:
    """A conftest may import a student's module, so that has to be prepared for before it loads."""
    start, options = early_config.invocation_params.dir, early_config.known_args_namespace
    for argument in options.file_or_dir or early_config.getini("testpaths") or ["."]:
        path = start / argument.partition("::")[0]
        if graders := next(filter(_is_graders, (path / "graders", path, *path.parents)), None):
            early_config.pluginmanager.register(CourseHooks(early_config, graders.parent))
            return


def _is_graders(path: Path) -> bool:
    return path.name == "graders" and any([*path.glob("test_*"), *path.glob("hidden/test_*")])


@pytest.hookimpl(tryfirst=True)
def pytest_configure(config: pytest.Config) -> None:
    if not config.getoption("json_report", True):  # It carries the score report, saved or not.
        config.option.json_report, config.option.json_report_file = True, None


class CourseHooks:
    """The hooks for a run of pytest that was given a course's graders."""

    def __init__(self, config: pytest.Config, root: Path) -> None:
        from gradelab.course.layout import Course
        from gradelab.engine.hooks import IMPORTS
        from gradelab.sandbox.standin.student_imports import StudentImports
        from gradelab.sandbox.standin.surroundings import watch_libraries

        self._errors: dict[str, str] = {}
        options = config.known_args_namespace
        config.add_cleanup((stack := ExitStack()).close)
        try:
            self._course = Course.load(root)
        except InputError as error:
            raise pytest.UsageError(str(error)) from error
        folder = Path(options.submission or root / "exercises").resolve() if options.in_process else None
        config.stash[IMPORTS] = stack.enter_context(StudentImports(self._course, folder).installed())
        watch_libraries()

    @pytest.hookimpl(wrapper=True)
    def pytest_make_collect_report(
        self, collector: pytest.Collector
    ) -> Generator[None, pytest.CollectReport, pytest.CollectReport]:
        """A file that does not load here may still do so inside the sandbox."""
        from gradelab.engine.session import cause_of

        report = yield
        is_grader = collector.path.is_relative_to(self._course.root / "graders")
        if not (report.failed and is_grader and isinstance(collector, pytest.Module)):
            return report
        self._errors[collector.path.relative_to(self._course.root).as_posix()] = cause_of(report)
        return pytest.CollectReport(report.nodeid, "passed", None, [])

    @pytest.hookimpl(wrapper=True, tryfirst=True)
    def pytest_collection_modifyitems(
        self, session: pytest.Session, items: list[pytest.Item]
    ) -> Generator[None]:
        """Runs before -k deselects any test, so that a check's id does not depend on the selection."""
        from gradelab.engine.pytest_run import PytestRun
        from gradelab.student.screen import summary

        graders = self._course.root / "graders"
        has_checks = self._errors or any(item.path.is_relative_to(graders) for item in items)
        if has_checks and not session.config.option.collectonly:
            try:
                run = PytestRun(session, self._course, items, self._errors, summary)
            except InputError as error:
                raise pytest.UsageError(str(error)) from error
            except GraderFault as fault:
                pytest.exit(str(fault), fault.exit_status)
            session.config.pluginmanager.register(run)
        yield
