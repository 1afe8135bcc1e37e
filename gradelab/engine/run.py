"""A run: one submission on its way through the checks, as they run outside the sandbox."""

from collections.abc import Container, Mapping, Sequence
from contextlib import ExitStack, chdir, closing, suppress
from dataclasses import dataclass, field
from time import monotonic
from typing import Any

import numpy as np
from msgspec.structs import replace

from gradelab.checks.failure import share_of
from gradelab.course.layout import Course
from gradelab.course.submission import Submission
from gradelab.engine.answers import note_failure, note_loading
from gradelab.engine.check import Check
from gradelab.engine.exercise import open_exercise
from gradelab.engine.failures import Failure, evidence, explain_failure
from gradelab.engine.hooks import ATTACHED, IMPORTS
from gradelab.engine.reference import Reference
from gradelab.engine.report import CheckResult, ExerciseResult
from gradelab.engine.results import failure_in_loading, result_of, with_award
from gradelab.findings import Finding, Kind
from gradelab.sandbox.answer import Answer, Conditions, Place, Stopped, open_answer, solution_for
from gradelab.sandbox.inside.marks import OUR_FIXTURES, take_reported
from gradelab.sandbox.inside.pytest_private import argument_names, tear_down_fixtures
from gradelab.sandbox.standin.solution import ConfinedSolution
from gradelab.sandbox.standin.student_imports import StudentImports
from gradelab.support.errors import GraderFault, InputError
from gradelab.support.text import printable

NOTE_LENGTH = 10_000
AFTER_SOLUTION = "It fails. Nothing more is shown, since your code was given a part of the solution to call."


def is_out_of_time(course: Course, began: float) -> bool:
    """Whether a submission whose grading began then has used up the course's `submission_seconds`."""
    return 0 < course.settings.limits.submission_seconds < monotonic() - began


@dataclass
class Record:
    """What a run found. Checks are named by their ids, so that it can leave the process that ran them."""

    results: dict[str, CheckResult] = field(default_factory=dict)  # Unsealed: they may show hidden inputs.
    exercises: dict[str, ExerciseResult] = field(default_factory=dict)  # As yet without checks and scores.
    failed: set[str] = field(default_factory=set)  # The checks that ran and did not pass.
    # By check: the operations in which it took the word of one of the answer's objects.
    trusted: dict[str, frozenset[str]] = field(default_factory=dict)


@dataclass
class Run:
    """Every check goes through `begin`, its test function and `conclude`. One answer is loaded at a time."""

    submission: Submission
    seed: int
    place: Place
    course: Course
    reference: Reference
    # By check: the operations that the solution's objects are trusted with, if that is known yet.
    trust: Mapping[str, frozenset[str]] = field(default_factory=dict)
    inside: Record = field(default_factory=Record)  # Of the checks that have run inside the sandbox.
    began: float = field(default_factory=monotonic)

    def __post_init__(self) -> None:
        exercises = {name: replace(each) for name, each in self.inside.exercises.items()}
        self.record = Record(exercises=exercises)
        self.is_reported = False  # Whether pytest's terminal and pytest-json-report follow this run.
        self._answer: Answer | None = None
        self._solution: ConfinedSolution | None = None
        self._workspaces = ExitStack()  # Of the solution, when it runs in this process.
        self._exercise = ""
        self._opened: Any = None
        self._unmet: dict[tuple[str, str], CheckResult] = {}  # By exercise and test name.
        self._notes: dict[str, str] = {}
        self._awarded: list[Any] = []
        self._imports: StudentImports | None = None

    def run_checks(self, checks: Sequence[Check], must_pass: Container[str] = ()) -> Record:
        """The run ends early if one of the checks named in `must_pass` does not."""
        with chdir(self.course.root), closing(self):  # Graders open "data/x.csv" as under plain pytest.
            for index, check in enumerate(checks):
                if check.item and check.needs_pytest:
                    self.attach(check)
                    # pytest keeps the fixtures that the next test shares with this one.
                    following = next((each.item for each in checks[index + 1 :] if each.needs_pytest), None)
                    check.item.config.hook.pytest_runtest_protocol(item=check.item, nextitem=following)
                elif self.begin(check):
                    self.conclude(check, self._call_directly(check))
                if check.id in must_pass and not self.record.results[check.id].is_pass:
                    break
        return self.record

    def attach(self, check: Check) -> None:
        """Have the hooks report to this run when pytest next runs the check."""
        assert check.item
        check.item.stash[ATTACHED] = self, check

    def result(self, check: Check) -> CheckResult | None:
        return self.record.results.get(check.id)

    def fixture(self, name: str, check: Check) -> Any:
        assert self._answer
        if name == "student":
            return self._answer.module
        if name == "exercise":
            self._opened = self._opened or open_exercise(
                self.course, self.reference, check.exercise, self._answer, self._solution, self.seed
            )
            return self._opened
        if name == "rng":
            return np.random.default_rng(check.seed(self.seed, "inputs"))
        if name == "solution":
            if self._solution:
                return self._solution.module
            return self.reference.among_its_files(check.exercise, self._workspaces)
        if name == "source":
            self._answer.was_used = True
            return next(iter(self.submission.sources(check.exercise).values()))
        if name == "award":
            return self._awarded.append
        return lambda label, text: self._notes.update({label: printable(str(text), NOTE_LENGTH)})

    def begin(self, check: Check) -> bool:
        """Get the answer ready. False if the check is not to run here, and then its result is recorded."""
        self._notes, self._awarded = {}, []
        self.record.exercises.setdefault(check.exercise, ExerciseResult(id=check.exercise))
        obstacle = self._obstacle(check)
        if check.is_inside and not obstacle:
            result = self._record(check, self.inside.results[check.id])
            if not result.is_pass and result.outcome != "grader_error":
                self.record.failed.add(check.id)
            return False
        if failure := obstacle or self._load(check):
            self._record(check, result_of(check, failure))
        return not failure

    def conclude(self, check: Check, error: BaseException | None) -> None:
        """Record the result of a check that ended with `error`, or with none."""
        answer, exercise = self._answer, self.record.exercises[check.exercise]
        assert answer and check.item
        output = answer.end()
        if self._solution:
            self._solution.end()
        exercise.stalled |= answer.stalled
        error = answer.stopped or error  # A check that caught a timeout has not passed.
        failure = None if error is None else explain_failure(error, answer, self.course.settings.limits)
        if answer.has_met_solution:  # Whatever it says or keeps from now on could be the solution's.
            output, self._notes = "", {}
            if failure and failure.outcome != "grader_error":
                failure = Failure("failed", AFTER_SOLUTION, failure.mistake)
        if self.course.settings.proportional_scores and (share := share_of(error)):
            self._awarded.insert(0, share * check.points)
        score = take_reported(check.item).get("__score__")
        failure, points = with_award(
            check, failure, [*self._awarded, score], is_from_decorator=score is not None
        )
        result = self._record(check, result_of(check, failure))
        result.notes, result.points = self._notes, points
        if asked := answer.conditions.trust.asked:
            self.record.trusted[check.id] = frozenset(asked)
        if failure:
            result.functions, result.output = answer.called[:], printable(output, 6 * len(output))
            if result.outcome not in ("blocked", "grader_error"):
                self.record.failed.add(check.id)
        if error is not None and check.hidden:
            result.notes |= evidence(error, answer, check.item.path)
        if isinstance(error, Stopped) and error.is_from_crossing:
            detail = f"A check of {check.exercise} reached a limit on what passes between two processes."
            finding = Finding(Kind.CROSSING_LIMIT, detail, (exercise.id,))
            exercise.findings = list(dict.fromkeys([*exercise.findings, finding]))
        if answer.has_met_solution:
            answer.close()
        elif error is not None and result.outcome != "blocked":  # The check that blocks it has the cause.
            note_failure(exercise, answer, error, check.hidden)

    def close(self) -> None:
        self._workspaces.close()
        if self._imports:
            self._imports.unbind()
        for process in (self._answer, self._solution):
            if process:
                process.close()
        self._answer, self._solution, self._exercise, self._opened = None, None, "", None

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
        if check.id not in self.inside.results and is_out_of_time(self.course, self.began):
            allowed = self.course.settings.limits.submission_seconds
            self.record.exercises[check.exercise].stalled = True
            return Failure("blocked", f"Earlier checks used up the {allowed:g} s that a submission has.")
        for name in check.requires:
            if unmet := self._unmet.get((check.exercise, name)):
                if unmet.outcome in ("not_started", "missing"):
                    return Failure(unmet.outcome, unmet.message)
                return Failure("blocked", f"This is checked once another passes: {unmet.title}")
        return None

    def _load(self, check: Check) -> Failure | None:
        exercise = self.record.exercises[check.exercise]
        conditions = Conditions(
            check.global_seed(self.seed),
            check.limits(self.course.settings.limits),
            check.hidden,
            check.has_lasting_fixture or check.imports_the_answer or not check.uses_our_fixtures,
            self.trust.get(check.id),
            reads_logs=check.item is not None and "caplog" in check.item.fixturenames,
            is_check_timed=True,
        )
        try:
            if not self._answer or check.exercise != self._exercise:
                self._open(check.exercise)
            assert self._answer
            if not self._answer.begin(conditions):
                self._start_afresh(check)
        except (InputError, GraderFault, Stopped) as error:
            return failure_in_loading(error, exercise)
        finally:
            if self._answer:
                note_loading(exercise, self._answer)
        return None

    def _open(self, exercise: str) -> None:
        self.close()
        self._answer = open_answer(self.course, exercise, self.submission, self.place)
        self._solution = solution_for(
            self._answer, self.course, exercise, self.reference.submission, self.place
        )
        self._exercise = exercise

    def _start_afresh(self, check: Check) -> None:
        """The objects that earlier checks got are gone, so fixtures and imports must be made again."""
        assert self._answer and check.item
        if check.has_lasting_fixture:
            tear_down_fixtures(check.item.session)
        self._imports = check.item.config.stash[IMPORTS]
        with suppress(Stopped):  # The answer remembers it, and the check fails.
            self._imports.bind(self._answer, check.exercise, vars(check.item.module))

    def _record(self, check: Check, result: CheckResult) -> CheckResult:
        self.record.results[check.id] = result
        if not result.is_pass:
            self._unmet.setdefault((check.exercise, check.name), result)
        return result
