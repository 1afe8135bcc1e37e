"""Decides where each test runs. It runs inside unless it needs what only the grader's process has."""

from collections.abc import Callable, Sequence
from contextlib import closing
from dataclasses import replace
from pathlib import Path

from msgspec import structs

from gradelab.course.layout import Course
from gradelab.course.submission import Submission
from gradelab.engine.check import Check, check_of, in_order, uncollected
from gradelab.engine.existing.files import TestFiles
from gradelab.engine.existing.suite import SOLUTION_ALLOWANCE, Observed, PytestSuite
from gradelab.engine.run import Record
from gradelab.sandbox.inside.marks import Description
from gradelab.sandbox.inside.messages import Ending
from gradelab.sandbox.launch import Sandbox
from gradelab.sandbox.launch.setup import Role
from gradelab.sandbox.standin.connection import Stopped
from gradelab.support.errors import InputError

# A test that imports one of these stays outside, since neither may be in an answer's reach.
OUTSIDE_ONLY = {"gradelab", "solutions"}
# With these, the solution fails inside for want of a file, a module or a fixture that is only outside.
LACKING = ("FileNotFoundError", "PermissionError", "OSError", "ModuleNotFoundError", "LookupError")


CONFIRMING_ALLOWANCE = 10  # Calls are far slower across processes, and an honest pass should be confirmed.


class Placing:
    """`collected` are the checks that the grader's own pytest found, or failed to.

    `try_outside` runs some of those on the solutions.
    """

    def __init__(
        self,
        course: Course,
        sandbox: Sandbox,
        solutions: Submission,
        collected: Sequence[Check],
        try_outside: Callable[[Sequence[Check]], Record],
    ) -> None:
        self._course, self._sandbox, self._solutions = course, sandbox, solutions
        self._try_outside = try_outside
        self._files = TestFiles(course)
        candidates = {course.root / check.position[0] for check in collected if not check.uses_our_fixtures}
        self._mixed = {course.root / check.position[0] for check in collected if check.uses_our_fixtures}
        self._paths = sorted(filter(self._belongs_inside, candidates))
        # One set for all exercises, so that they share a launcher.
        self._packages = self._files.libraries(self._paths)

    def place(self, exercise: str, outside: Sequence[Check]) -> tuple[list[Check], PytestSuite | None]:
        """The exercise's checks, and the suite that runs those among them which are inside."""
        paths = [path for path in self._course.graders(exercise) if path in self._paths]
        if not paths:
            return in_order(outside), None
        starts_processes = "subprocess" in self._files.imports(paths)
        role = Role("tests", ("-q", *self._files.pytest_arguments()), starts_processes)
        suite = PytestSuite(self._course, exercise, self._sandbox, self._files, role)
        suite.packages = self._packages
        tests, errors = self._collect(suite, exercise, paths)

        checks: list[Check] = []
        for path in self._course.graders(exercise):
            name = path.relative_to(self._course.root).as_posix()
            collected = [check for check in outside if check.position[0] == name]
            error = next((ending for start, ending in errors.items() if name.startswith(start)), None)
            if path not in paths or (error and _lacks(error)):
                checks += collected
            elif error:
                checks += self._without_list(exercise, name, error, collected)
            else:
                checks += _paired(exercise, [test for test in tests if test.position[0] == name], collected)
        concealed = [test.defined_as for test in tests if test.is_concealed]
        if exercise in self._solutions.answers:
            checks = self._by_trial(suite, in_order(checks), concealed)
        else:  # Nothing shows that an honest answer can pass outside.
            checks = [replace(check, twin=None) for check in checks]
        checks = in_order(checks or [uncollected(exercise, self._name(paths[0]), "It holds no check.")])
        suite.adopt([check for check in checks if check.is_inside], concealed)
        return checks, suite

    def _belongs_inside(self, path: Path) -> bool:
        imported = self._files.imports([path])
        imports_an_answer = not imported.isdisjoint({"exercises", *self._course.exercises})
        return imported.isdisjoint(OUTSIDE_ONLY) and (imports_an_answer or path not in self._mixed)

    def _collect(
        self, suite: PytestSuite, exercise: str, paths: Sequence[Path]
    ) -> tuple[list[Description], dict[str, Ending]]:
        """The tests as pytest finds them beside the solution or, in a handout, the student's own file."""
        models = (self._solutions, Submission.of(self._course.read("exercises")))
        model = next((each for each in models if each.readable_sources(exercise)), Submission())
        plan = self._files.plan(exercise, paths)
        try:
            with closing(suite.sitting(model, plan, SOLUTION_ALLOWANCE)) as sitting:
                sitting.collect()
                return sitting.describe(), sitting.errors
        except (InputError, Stopped) as error:
            return [], {"": Ending("failed", str(error))}

    def _by_trial(self, suite: PytestSuite, checks: list[Check], concealed: list[str]) -> list[Check]:
        """Leaves out the tests that skip themselves, and moves outside those that the sandbox fails."""
        suite.adopt([check for check in checks if check.is_inside], concealed)
        suite.learn_from(self._solutions)
        if not suite.role.starts_processes and any(map(_is_refused, suite.usual.values())):
            plain, suite.role = suite.role, structs.replace(suite.role, starts_processes=True)
            failures = sum(map(_is_refused, suite.usual.values()))
            suite.learn_from(self._solutions)
            if sum(map(_is_refused, suite.usual.values())) == failures:
                suite.role = plain
        outside = self._try_outside([check.twin for check in checks if check.twin]).results
        kept = []
        for check in checks:
            seen = suite.usual.get(check.id)
            twin = check.twin if check.twin and outside[check.twin.id].is_pass else None
            is_skipped = seen and seen.ending.outcome == "skipped"
            # In a file that has checks outside, a test may build on what those left behind.
            may_build = self._course.root / check.position[0] in self._mixed
            has_failed = seen and seen.ending.outcome != "passed"
            if (
                seen
                and twin
                and has_failed
                and (may_build or is_skipped or seen.was_refused or _lacks(seen.ending))
            ):
                kept.append(twin)
            elif not is_skipped:
                kept.append(replace(check, twin=twin and self._patient(twin)))
        return kept

    def _patient(self, twin: Check) -> Check:
        seconds = twin.own_limits.get("cpu_seconds", self._course.settings.limits.cpu_seconds)
        return replace(twin, own_limits=twin.own_limits | {"cpu_seconds": CONFIRMING_ALLOWANCE * seconds})

    def _without_list(self, exercise: str, name: str, error: Ending, collected: list[Check]) -> list[Check]:
        """The checks of a file that pytest could not collect inside."""
        if exercise not in self._solutions.answers and any(check.item for check in collected):
            return collected
        reason = f"{error.raised.name}: {error.raised.message}" if error.raised else error.text
        check = uncollected(exercise, name, reason)
        if exercise in self._solutions.answers or not (error.raised and error.raised.frames):
            return [check]
        return [replace(check, fault="", title="The tests load")]  # The student's unfinished code stops them.

    def _name(self, path: Path) -> str:
        return path.relative_to(self._course.root).as_posix()


def _paired(exercise: str, tests: Sequence[Description], outside: Sequence[Check]) -> list[Check]:
    """One file's checks, from its tests as they were collected inside and outside."""
    by_position = {check.position: check for check in outside if check.item}
    by_case = {(check.position[1], check.case): check for check in by_position.values()}
    checks = []
    for test in (test for test in tests if not test.is_left_out):
        twin = by_case.get((test.position[1], test.case)) or by_position.get(test.position)
        if test.uses_our_fixtures:
            checks.append(twin or _not_outside(exercise, test, outside))
        else:
            checks.append(check_of(exercise, test, twin=twin))
    # A test may skip itself inside, or have no cases there, for want of hidden data.
    names = {check.name for check in checks}
    return checks + [check for check in by_position.values() if check.name not in names]


def _lacks(ending: Ending | Stopped) -> bool:
    if isinstance(ending, Stopped):
        return ending.outcome == "crashed"
    return bool(ending.raised and not ending.raised.frames and ending.raised.builtin in LACKING)


def _is_refused(seen: Observed) -> bool:
    return seen.was_refused and seen.ending.outcome != "passed"


def _not_outside(exercise: str, test: Description, collected: Sequence[Check]) -> Check:
    cause = next((check.fault for check in collected if not check.item), "")
    test.fault = f"It uses gradelab's fixtures, so its file must load outside the sandbox too. {cause}"
    return check_of(exercise, test)
