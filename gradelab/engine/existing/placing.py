"""Decides where each test runs. It runs inside unless it needs what only the grader's process has."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path

from msgspec import structs

from gradelab.course.layout import Course
from gradelab.course.submission import Submission
from gradelab.engine.check import Check, check_of, in_order, uncollected
from gradelab.engine.existing.files import TestFiles
from gradelab.engine.existing.sitting import Observed
from gradelab.engine.existing.suite import SOLUTION_ALLOWANCE, PytestSuite
from gradelab.engine.run import Record
from gradelab.sandbox.answer import Stopped
from gradelab.sandbox.inside.marks import Description
from gradelab.sandbox.inside.messages import Ending
from gradelab.sandbox.launch import Sandbox
from gradelab.sandbox.launch.setup import Role
from gradelab.support.errors import InputError

# A test that imports one of these stays outside, since neither may be in an answer's reach.
OUTSIDE_ONLY = {"gradelab", "solutions"}
# With these, the solution fails inside for want of a file, a module or a fixture that is only outside.
LACKING = ("FileNotFoundError", "PermissionError", "OSError", "ModuleNotFoundError", "LookupError")
CONFIRMING_ALLOWANCE = 10  # Calls are far slower across processes, and an honest pass should be confirmed.


class Placing:
    """`collected` are the checks that the grader's own pytest found, or failed to.

    `run_outside` runs some of those on a submission, with a seed.
    """

    def __init__(
        self,
        course: Course,
        sandbox: Sandbox,
        solutions: Submission,
        collected: Sequence[Check],
        run_outside: Callable[[Submission, int, Sequence[Check]], Record],
    ) -> None:
        self._course, self._sandbox, self._solutions = course, sandbox, solutions
        self._run_outside, self._files = run_outside, TestFiles(course)
        self._with_our_fixtures = {check.position[0] for check in collected if check.uses_our_fixtures}
        candidates = {check.position[0] for check in collected if not check.uses_our_fixtures}
        self._paths = [course.root / name for name in sorted(candidates) if self._belongs_inside(name)]
        # One set for all exercises, so that they share a launcher.
        self._packages = self._files.libraries(self._paths)

    def place(self, exercise: str, outside: Sequence[Check]) -> tuple[list[Check], PytestSuite | None]:
        """The exercise's checks, and the suite that runs those among them which are inside."""
        paths = [path for path in self._course.graders(exercise) if path in self._paths]
        if not paths:
            return in_order(outside), None
        files, starts_processes = self._files, "subprocess" in self._files.imports(paths)
        role = Role("tests", ("-q", *files.pytest_arguments()), starts_processes, files=files.large())
        suite = PytestSuite(self._course, exercise, self._sandbox, files, role, self._packages)
        tests, errors = self._collect(suite, exercise, paths)

        checks: list[Check] = []
        for path in self._course.graders(exercise):
            name, error = files.name(path), errors.get(path)
            collected = [check for check in outside if check.position[0] == name]
            if path not in paths or (error and _lacks(error)):
                checks += collected
            elif error:
                checks += self._without_list(exercise, name, error, collected)
            else:
                own = [test for test in tests if test.position[0] == name]
                checks += _paired(exercise, own, collected) or collected  # An empty file may be a fault.
        if exercise in self._solutions.answers:
            suite.adopt(checks := in_order(checks), tests)
            self._try_inside(suite)
            checks = self._by_trial(exercise, checks, suite.usual)
        else:  # Nothing shows that an honest answer can pass outside.
            checks = [replace(check, twin=None) for check in checks]
        checks = in_order(checks or [uncollected(exercise, files.name(paths[0]), "It holds no check.")])
        suite.adopt(checks, tests)
        return checks, suite

    def _belongs_inside(self, name: str) -> bool:
        imported = self._files.imports([self._course.root / name])
        imports_an_answer = not imported.isdisjoint({"exercises", *self._course.exercises})
        return imported.isdisjoint(OUTSIDE_ONLY) and (
            imports_an_answer or name not in self._with_our_fixtures
        )

    def _collect(
        self, suite: PytestSuite, exercise: str, paths: Sequence[Path]
    ) -> tuple[list[Description], dict[Path, Ending | None]]:
        """The tests as pytest finds them beside the solution or, in a handout, the student's own file."""
        model = self._solutions
        if exercise not in model.answers:
            model = Submission.of(self._course.read("exercises"))
        try:
            with suite.sitting(model, self._files.plan(exercise, paths), SOLUTION_ALLOWANCE) as sitting:
                return sitting.describe(), {path: sitting.error_of(self._files.name(path)) for path in paths}
        except (InputError, Stopped) as error:
            return [], dict.fromkeys(paths, Ending("failed", str(error)))

    def _try_inside(self, suite: PytestSuite) -> None:
        """Tests that the sandbox refused something may start processes from now on, if that helps them."""
        suite.learn_from(self._solutions)
        role, refusals = suite.role, sum(map(_was_refused, suite.usual.values()))
        if refusals and not role.starts_processes:
            suite.role = structs.replace(role, starts_processes=True)
            suite.learn_from(self._solutions)
            if sum(map(_was_refused, suite.usual.values())) == refusals:
                suite.role = role

    def _by_trial(self, exercise: str, checks: list[Check], usual: dict[str, Observed]) -> list[Check]:
        """Leaves out the tests that skip themselves, and moves outside those that the sandbox fails."""
        twins = [check.twin for check in checks if check.twin]
        solved = self._run_outside(self._solutions, 0, twins).results
        # A test that opens the answer's file finds the stub outside, and so passes even with no code.
        empty = self._run_outside(Submission.of({f"{exercise}.py": b"pass"}), 0, twins).results
        telling = {twin for twin in twins if solved[twin.id].is_pass and not empty[twin.id].is_pass}
        kept = []
        for check in checks:
            seen, twin = usual.get(check.id), check.twin if check.twin in telling else None
            if seen and twin and _needs_outside(seen, check.position[0] in self._with_our_fixtures):
                kept.append(twin)
            elif not (seen and seen.ending.outcome == "skipped"):
                kept.append(replace(check, twin=twin and self._patient(twin)))
        return kept

    def _patient(self, twin: Check) -> Check:
        seconds = twin.limits(self._course.settings.limits).cpu_seconds
        return replace(twin, own_limits=twin.own_limits | {"cpu_seconds": CONFIRMING_ALLOWANCE * seconds})

    def _without_list(self, exercise: str, name: str, error: Ending, collected: list[Check]) -> list[Check]:
        """The checks of a file that pytest could not collect inside."""
        is_solved = exercise in self._solutions.answers
        if not is_solved and any(check.item for check in collected):
            return collected
        reason = f"{error.raised.name}: {error.raised.message}" if error.raised else error.text
        check = uncollected(exercise, name, reason)
        is_unfinished = error.outcome == "missing" or (error.raised and error.raised.frames)
        return [
            replace(check, fault="", title="The tests load") if is_unfinished and not is_solved else check
        ]


def _paired(exercise: str, tests: Sequence[Description], outside: Sequence[Check]) -> list[Check]:
    """One file's checks, from its tests as they were collected inside and outside."""
    by_position = {check.position: check for check in outside if check.item}
    by_case = {(check.position[1], check.case): check for check in by_position.values()}
    cause = next((check.fault for check in outside if not check.item), "")
    checks = []
    for test in (test for test in tests if not test.is_left_out):
        twin = by_case.get((test.position[1], test.case)) or by_position.get(test.position)
        if test.uses_our_fixtures and not twin:
            test.fault = f"It uses gradelab's fixtures, so its file must load outside the sandbox. {cause}"
        checks.append(twin if twin and test.uses_our_fixtures else check_of(exercise, test, twin=twin))
    # A test may skip itself inside, or have no cases there, for want of hidden data.
    names = {check.name for check in checks}
    return checks + [check for check in by_position.values() if check.name not in names]


def _needs_outside(seen: Observed, may_build_on_outside_checks: bool) -> bool:
    """Whether the sandbox may be why the solution does not pass a test inside."""
    outcome, has_crashed = seen.ending.outcome, seen.stopped and seen.stopped.outcome == "crashed"
    causes = (outcome == "skipped", has_crashed, seen.was_refused, _lacks(seen.ending))
    return outcome != "passed" and (may_build_on_outside_checks or any(causes))


def _lacks(ending: Ending) -> bool:
    return bool(ending.raised and not ending.raised.frames and ending.raised.builtin in LACKING)


def _was_refused(seen: Observed) -> bool:
    return seen.was_refused and seen.ending.outcome != "passed"
