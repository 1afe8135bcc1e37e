"""The pytest session in which the grader collects a course's checks, once for all submissions."""

import os
import sys
import warnings
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, chdir, contextmanager
from functools import cache
from pathlib import Path

import pytest

from gradelab.course.layout import Course
from gradelab.engine.check import Check, check_of, uncollected
from gradelab.engine.hooks import IMPORTS
from gradelab.sandbox.inside.marks import describe
from gradelab.sandbox.inside.pytest_private import open_session
from gradelab.sandbox.standin.student_imports import StudentImports, StudentModule
from gradelab.sandbox.standin.surroundings import watch_libraries
from gradelab.support.errors import GraderFault


@contextmanager
def collected_checks(
    course: Course, exercises: Sequence[str], folder: Path | None = None
) -> Iterator[list[Check]]:
    """The checks of these exercises, in file order. They can be run until the block ends.

    With `folder`, the answers there are imported into this process, for debugging.
    """
    paths = [path for exercise in exercises for path in course.graders(exercise)]
    if not paths:
        raise GraderFault(f"{course.root / 'graders'} holds no test_<exercise>.py.")
    os.environ["PYTEST_DISABLE_PLUGIN_AUTOLOAD"] = "1"
    collection = Collection(paths)
    _forget_modules(course)
    plugins = ["-pgradelab.engine.hooks", "-pno:debugging"]
    with ExitStack() as stack:
        stack.enter_context(course.importable())
        stack.enter_context(warnings.catch_warnings(action="ignore"))  # Wrong answers cause NumPy warnings.
        imports = stack.enter_context(StudentImports(course, folder).installed())
        session = stack.enter_context(open_session(str(course.root), plugins, collection))
        session.config.stash[IMPORTS] = imports
        vars(session.config.option).update(trace=False, usepdb=False)  # Other plugins read the debugger's.
        watch_libraries()
        with chdir(course.root):
            # Not each file: pytest would list the whole folder again for every one.
            session.perform_collect([str(course.root / "graders")])
        yield checks_from(course, exercises, session.items, collection.errors, imports)


def _forget_modules(course: Course) -> None:
    """Have the course's modules imported afresh, if an earlier session in this process imported them."""
    for name in sys.modules.keys() - _modules_at_first():
        variables, top = object.__getattribute__(sys.modules[name], "__dict__"), name.partition(".")[0]
        file = str(variables.get("__file__"))
        is_own = file.startswith(str(course.root)) and top != "gradelab" and "-packages" not in file
        if is_own or top == "graders" or type(sys.modules[name]) is StudentModule:
            del sys.modules[name]


@cache
def _modules_at_first() -> set[str]:
    return set(sys.modules)


class Collection:
    """A pytest plugin that collects only the wanted grader files, and notes why any failed to load."""

    def __init__(self, wanted: list[Path]) -> None:
        self._wanted = wanted
        self.errors: dict[str, str] = {}

    def pytest_ignore_collect(self, collection_path: Path) -> bool:
        return not any(path.is_relative_to(collection_path) for path in self._wanted)

    def pytest_collectreport(self, report: pytest.CollectReport) -> None:
        if report.failed:
            self.errors[report.fspath.strip(".")] = cause_of(report)


def cause_of(report: pytest.CollectReport) -> str:
    lines = report.longreprtext.strip().splitlines()
    return "\n".join(line[1:].strip() for line in lines if line.startswith("E ")) or lines[-1]


def checks_from(
    course: Course,
    exercises: Sequence[str],
    collected: Sequence[pytest.Item],
    errors: Mapping[str, str],
    imports: StudentImports,
) -> list[Check]:
    """`errors` say why a file or folder was not collected, by its path from the course's root."""
    items = [item for item in collected if isinstance(item, pytest.Function)]
    imports.note_collected()
    by_file: dict[Path, list[Check]] = {}
    exercise_of = {path: exercise for exercise in exercises for path in course.graders(exercise)}
    items = [item for item in items if item.path in exercise_of]
    importers = {item.module for item in items}
    importers = {module for module in importers if imports.is_used_by(vars(module))}
    for item, test in zip(items, describe(items, course.root), strict=True):
        found = by_file.setdefault(item.path, [])
        if not test.is_left_out:
            found.append(
                check_of(exercise_of[item.path], test, item, imports_the_answer=item.module in importers)
            )
    checks = []
    for path, exercise in exercise_of.items():
        name = path.relative_to(course.root).as_posix()
        error = next((text for broken, text in errors.items() if name.startswith(broken)), "")
        # In a folder of tests, a file such as test_utils.py may well hold none.
        is_needed = path.stem == f"test_{exercise}" and path.parent.name in ("graders", "hidden")
        if error or (is_needed and not by_file.get(path)):
            if not error and path.with_suffix("").is_dir():
                error = f"Python cannot import it beside a folder of its name. Move it into {name[:-3]}/."
            checks.append(uncollected(exercise, name, error or "It holds no check."))
        else:
            checks += by_file.get(path, [])
    return checks
