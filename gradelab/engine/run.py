"""A run: one submission on its way through the checks."""

import math
import time
from collections.abc import Sequence
from contextlib import chdir, closing, suppress
from numbers import Real
from pathlib import Path
from typing import Any

import numpy as np

from gradelab.checks.failure import share_of
from gradelab.course.layout import Course
from gradelab.course.submission import Submission
from gradelab.engine.answers import (
    Answer,
    Place,
    answer_source,
    note_failure,
    note_loading,
    note_unreadable,
    open_answer,
)
from gradelab.engine.check import OUR_FIXTURES, Check
from gradelab.engine.conditions import conditions_of
from gradelab.engine.exercise import open_exercise
from gradelab.engine.failures import Failure, evidence, explain_failure
from gradelab.engine.hooks import ATTACHED, IMPORTS
from gradelab.engine.marks import take_score
from gradelab.engine.pytest_private import argument_names, tear_down_fixtures
from gradelab.engine.reference import Reference
from gradelab.engine.report import CheckResult, ExerciseResult
from gradelab.engine.student_imports import StudentImports
from gradelab.sandbox.standin.connection import Stopped
from gradelab.support.errors import GraderFault, InputError
from gradelab.support.text import printable

NOTE_LENGTH = 10_000


class Run:
    """Every check goes through `begin`, its test function and `conclude`. One answer is loaded at a time."""

    def __init__(
        self, submission: Submission, seed: int, place: Place, course: Course, reference: Reference
    ) -> None:
        self.submission, self.seed = submission, seed
        self._place, self._course, self._reference = place, course, reference
        self._limits = course.settings.limits
        self.is_in_process = isinstance(place, Path)
        self.is_reported = False  # Whether pytest's terminal and pytest-json-report follow this run.
        self.results: dict[Check, CheckResult] = {}  # Unsealed: they may show hidden inputs.
        self.exercises: dict[str, ExerciseResult] = {}  # Without checks and scores until the report is built.
        self.failed: list[Check] = []  # Those that ran and did not pass.
        self.last_error: BaseException | None = None
        self._answer: Answer | None = None
        self._exercise = ""
        self._opened: Any = None
        self._unmet: dict[tuple[str, str], CheckResult] = {}  # By exercise and test name.
        self._notes: dict[str, str] = {}
        self._awarded: list[Any] = []
        self._imports: StudentImports | None = None
        self._began = time.monotonic()

    def run_checks(self, checks: Sequence[Check], stop_at_failure: bool = False) -> None:
        with chdir(self._course.root), closing(self):  # Graders open "data/x.csv" as under plain pytest.
            for index, check in enumerate(checks):
                if check.item and check.needs_pytest:
                    self.attach(check)
                    # pytest keeps the fixtures that the next test shares with this one.
                    later = (each.item for each in checks[index + 1 :] if each.needs_pytest)
                    following = None if stop_at_failure else next(later, None)
                    check.item.config.hook.pytest_runtest_protocol(item=check.item, nextitem=following)
                elif self.begin(check):
                    self.conclude(check, self._call_directly(check))
                if stop_at_failure and self.results[check].outcome not in ("passed", "unmarked"):
                    break

    def attach(self, check: Check) -> None:
        """Have the hooks report to this run when pytest next runs the check."""
        assert check.item
        check.item.stash[ATTACHED] = self, check

    def fixture(self, name: str, check: Check) -> Any:
        assert self._answer
        if name == "student":
            return self._answer.module
        if name == "exercise":
            self._opened = self._opened or open_exercise(
                self._course, self._reference, check.exercise, self._answer.module, self.seed
            )
            return self._opened
        if name == "rng":
            return np.random.default_rng(check.seed(self.seed, "inputs"))
        if name == "solution":
            return self._reference.module(check.exercise)
        if name == "source":
            self._answer.was_used = True
            return answer_source(check.exercise, self.submission)
        if name == "award":
            return self._awarded.append
        return lambda label, text: self._notes.update({label: printable(str(text), NOTE_LENGTH)})

    def begin(self, check: Check) -> bool:
        """Get the answer ready. False if the check cannot run, in which case its result is recorded."""
        self._notes, self._awarded, self.last_error = {}, [], None
        self.exercises.setdefault(check.exercise, ExerciseResult(id=check.exercise))
        if failure := self._obstacle(check) or self._load(check):
            self._record(check, failure)
        return not failure

    def conclude(self, check: Check, error: BaseException | None) -> None:
        """Record the result of a check that ended with `error`, or with none."""
        answer = self._answer
        assert answer and check.item
        output = answer.end()
        self.exercises[check.exercise].stalled |= answer.stalled
        error = self.last_error = answer.stopped or error  # A check that caught a timeout has not passed.
        failure = None if error is None else explain_failure(error, answer, self._limits)
        if self._course.settings.proportional_scores and (share := share_of(error)):
            self._awarded.insert(0, share * check.points)
        failure, points = _with_award(
            check, failure, [*self._awarded, take_score(check.item) if check.may_set_score else None]
        )
        result = self._record(check, failure)
        result.notes, result.points = self._notes, points
        if failure:
            result.functions, result.output = answer.called[:], printable(output, 6 * len(output))
            if result.outcome not in ("blocked", "grader_error"):
                self.failed.append(check)
        if error is not None and check.hidden:
            result.notes |= evidence(error, answer, check.item.path)
        if error is not None:
            note_failure(self.exercises[check.exercise], answer, error, check.hidden)

    def close(self) -> None:
        if self._imports:
            self._imports.unbind()
        if self._answer:
            self._answer.close()
        self._answer, self._exercise, self._opened = None, "", None

    def _call_directly(self, check: Check) -> BaseException | None:
        """Skips pytest's set-up and teardown, which take longer than most checks do."""
        assert check.item
        try:
            ours = OUR_FIXTURES.intersection(argument_names(check.item)).difference(check.parameters)
            check.call({name: self.fixture(name, check) for name in ours} | dict(check.parameters))
        except KeyboardInterrupt:
            raise
        except BaseException as error:
            return error
        return None

    def _obstacle(self, check: Check) -> Failure | None:
        if check.fault:
            return Failure("grader_error", check.fault)
        if check.exercise not in self.submission.answers:
            return Failure("missing", f"There is no file named {check.exercise}.py.")
        if 0 < (allowed := self._limits.submission_seconds) < time.monotonic() - self._began:
            self.exercises[check.exercise].stalled = True
            return Failure("blocked", f"Earlier checks used up the {allowed:g} s that a submission has.")
        for name in check.requires:
            if unmet := self._unmet.get((check.exercise, name)):
                if unmet.outcome in ("not_started", "missing"):
                    return Failure(unmet.outcome, unmet.message)
                return Failure("blocked", f"This is checked once another passes: {unmet.title}")
        return None

    def _load(self, check: Check) -> Failure | None:
        """A failure from here has no message if the exercise's `load_error` explains it."""
        exercise = self.exercises[check.exercise]
        try:
            if not self._answer or check.exercise != self._exercise:
                self.close()
                self._answer = open_answer(self._course, check.exercise, self.submission, self._place)
                self._exercise = check.exercise
            if not self._answer.begin(conditions_of(check, self._course, self.seed)):
                self._start_afresh(check)
        except InputError as error:
            note_unreadable(exercise, error)
            return Failure("error")
        except GraderFault as fault:
            return Failure("grader_error", str(fault))
        except Stopped as stopped:
            return Failure("timeout" if stopped.outcome == "timeout" else "crashed")
        finally:
            if self._answer:
                note_loading(exercise, self._answer)
        return None

    def _start_afresh(self, check: Check) -> None:
        """The objects that earlier checks got are gone, so fixtures and imports must be made again."""
        assert self._answer and check.item
        if check.has_lasting_fixture:
            tear_down_fixtures(check.item.session)
        self._imports = check.item.config.stash[IMPORTS]
        with suppress(Stopped):  # The answer remembers it, and the check fails.
            self._imports.bind(self._answer, check.exercise, check.variables)

    def _record(self, check: Check, failure: Failure | None) -> CheckResult:
        result = self.results[check] = result_of(check, failure)
        if failure:
            self._unmet.setdefault((check.exercise, check.name), result)
        return result


def _with_award(check: Check, failure: Failure | None, awards: list[Any]) -> tuple[Failure | None, float]:
    """How a check ended and what it earned, given its awards of points. The last award counts."""
    award = next((each for each in reversed(awards) if each is not None), None)
    if award is None or check.rubric or (failure and failure.outcome == "grader_error"):
        return failure, 0 if failure or check.rubric else check.points
    if not (issubclass(type(award), Real) and math.isfinite(award)):
        return Failure("grader_error", "It awards something that is not a number of points."), 0
    points = round(min(max(float(award), 0), check.points), 9)
    if points < check.points and not failure:
        failure = Failure("failed", f"This earns {points:g} of its {check.points:g} points.")
    return failure, points


def result_of(check: Check, failure: Failure | None) -> CheckResult:
    """A result that has no points yet."""
    outcome, message, mistake = failure or Failure("unmarked" if check.rubric else "passed")
    return CheckResult(
        id=check.id,
        title=check.title,
        hidden=check.hidden,
        points=0,
        max_points=check.points,
        outcome=outcome,
        mistake=mistake.name if mistake else None,
        message=printable(message),
        hint=mistake.hint if mistake else "",
        number=check.number,
        visibility=check.visibility,
        rubric=check.rubric,
    )
