"""An exercise's tests that were written for plain pytest. Real pytest runs them beside the answer."""

from collections.abc import Iterator, Sequence
from contextlib import closing, suppress
from functools import partial

from msgspec.structs import replace

from gradelab.course.layout import Course
from gradelab.course.limits import TIMEOUTS_PER_FUNCTION, Limits
from gradelab.course.submission import Submission
from gradelab.engine.answers import note_failure, note_loading
from gradelab.engine.check import Check
from gradelab.engine.existing.explaining import explain
from gradelab.engine.existing.files import TestFiles
from gradelab.engine.existing.sitting import Observed, Sitting
from gradelab.engine.failures import Failure
from gradelab.engine.report import CheckResult, ExerciseResult
from gradelab.engine.results import failure_in_loading, result_of, with_award
from gradelab.findings import Finding, Kind
from gradelab.sandbox.answer import Stopped, open_remote_answer
from gradelab.sandbox.inside.marks import Description, Position
from gradelab.sandbox.inside.messages import Plan
from gradelab.sandbox.launch import Sandbox
from gradelab.sandbox.launch.setup import Role
from gradelab.support.errors import GraderFault, InputError
from gradelab.support.text import printable

SOLUTION_ALLOWANCE = 40  # The solution may take this many times the course's limits.
MARGIN = 5  # An answer may take this many times as long as the solution, if that is more than those limits.
# Once an answer has hung twice, its tests get a tenth of the limits, and a wider margin in return.
AFTER_HANGS = (0.1, 20)
CANNOT_LOAD = (InputError, GraderFault, Stopped)


class PytestSuite:
    """`packages` are imported once, for all answers."""

    def __init__(
        self,
        course: Course,
        exercise: str,
        sandbox: Sandbox,
        files: TestFiles,
        role: Role,
        packages: set[str],
    ) -> None:
        self._course, self._exercise, self._sandbox, self._files = course, exercise, sandbox, files
        self.role, self._packages = role, packages
        self.checks: Sequence[Check] = ()
        self.usual: dict[str, Observed] = {}  # How each check goes on the solution.
        self._usual_forgeries: set[str] = set()  # What the tests themselves do.
        self._plans: dict[bool, Plan] = {}  # By whether it is for the hidden checks.
        self._scored: set[Position] = set()

    def sitting(self, submission: Submission, plan: Plan, allowance: float) -> closing[Sitting]:
        opener = partial(open_remote_answer, self._course, self._exercise, submission, self._sandbox)
        limits = _scaled(self._course.settings.limits, allowance)
        return closing(Sitting(partial(opener, self.role, self._packages), plan, limits))

    def adopt(self, checks: Sequence[Check], tests: Sequence[Description]) -> None:
        """Take on those of `checks` that run inside. `tests` are all that their files hold."""
        self.checks = [check for check in checks if check.is_inside]
        self._scored = {test.position for test in tests if test.sets_score}
        concealed = [test.defined_as for test in tests if test.is_concealed]
        for hidden, own in _by_process(self.checks):
            paths = list(dict.fromkeys(self._course.root / check.position[0] for check in own))
            self._plans[hidden] = self._files.plan(self._exercise, paths, () if hidden else concealed)

    def learn_from(self, solution: Submission) -> None:
        """Run the solution, to see how long each test takes and what the tests themselves patch."""
        for hidden, own in _by_process(self.checks):
            plan = self._plans[hidden]
            with suppress(*CANNOT_LOAD), self.sitting(solution, plan, SOLUTION_ALLOWANCE) as sitting:
                for check, following in _with_following(own):
                    limits = _scaled(check.limits(self._course.settings.limits), SOLUTION_ALLOWANCE)
                    self.usual[check.id] = sitting.run(check.position, following, limits)
                sitting.run_decoy()
                self._usual_forgeries.update(sitting.forgeries)

    def run(self, submission: Submission, seed: int, checks: Sequence[Check]) -> ExerciseResult:
        result = ExerciseResult(id=self._exercise)
        for hidden, own in _by_process(checks):
            plan = replace(self._plans[hidden], seed=self.checks[0].global_seed(seed))
            done, sitting = len(result.checks), None
            try:
                with self.sitting(submission, plan, MARGIN) as sitting:
                    self._sit(sitting, own, result)
            except CANNOT_LOAD as error:
                failure = failure_in_loading(error, result)
                if isinstance(error, Stopped) and sitting and not sitting.answer.loading.error:
                    failure = Failure(
                        error.outcome, f"Your code {error.reason} while the tests were imported."
                    )
                result.checks += [result_of(check, failure) for check in own[len(result.checks) - done :]]
            if sitting:
                self._note_doubts(sitting, result, hidden)
        for each in result.checks:
            each.verdict_from = "inside"
        return result

    def _sit(self, sitting: Sitting, checks: Sequence[Check], exercise: ExerciseResult) -> None:
        uncallable, hangs = [], sum(each.outcome == "timeout" for each in exercise.checks)
        for check, following in _with_following(checks):
            limits = self._limits(check, hangs, is_first=not sitting.is_running)
            seen = sitting.run(check.position, following, limits)
            exercise.checks.append(self._result(check, seen, sitting, limits, exercise))
            hangs += exercise.checks[-1].outcome == "timeout"
            if seen.ending.raised and seen.ending.raised.message.endswith("is not callable"):
                uncallable.append(exercise.checks[-1])
        sitting.run_decoy()
        if uncallable:  # A line such as `loss = loss(X, y)` may have taken a function's name.
            reason = sitting.why_not_callable()
            for result in uncallable:
                result.message = reason or result.message

    def _limits(self, check: Check, hangs: int, is_first: bool) -> Limits:
        """The first test in a child also sets up fixtures that an earlier test set up for the solution."""
        limits = check.limits(self._course.settings.limits)
        if not (usual := self.usual.get(check.id)):
            return limits
        share, margin = AFTER_HANGS if hangs >= TIMEOUTS_PER_FUNCTION else (1, MARGIN)
        setup = max(each.ending.setup_seconds for each in self.usual.values()) if is_first else 0
        return replace(
            limits,
            cpu_seconds=max(share * limits.cpu_seconds, round(margin * (usual.cpu_seconds + setup), 1)),
            wait_seconds=max(share * limits.wait_seconds, round(margin * (usual.wall_seconds + setup), 1)),
        )

    def _result(
        self, check: Check, seen: Observed, sitting: Sitting, limits: Limits, exercise: ExerciseResult
    ) -> CheckResult:
        answer, ending, failure = sitting.answer, seen.ending, None
        exercise.stalled |= answer.stalled
        if ending.outcome != "passed":
            error, failure = explain(seen, sitting, check.position[0], check.hidden, limits)
            note_failure(exercise, answer, error, check.hidden)
        if not (check.position[2] or sitting.errors):  # It stands for a file that the stub could not load.
            failure = Failure("grader_error", "Its tests cannot be counted, since there is no solution.")
        failure, points = with_award(check, failure, [self._score(check, seen)], is_from_decorator=True)
        result = result_of(check, failure)
        result.points = points
        if failure:
            result.output = printable(output := answer.end(), 6 * len(output))
        if not check.hidden:
            result.functions, result.leaderboard = answer.called[:], ending.leaderboard[:1]
        return result

    def _score(self, check: Check, seen: Observed) -> float | None:
        """What `set_score` was given. The child says so, so a bonus is no larger than the solution's."""
        if seen.ending.score is None or check.position not in self._scored:
            return None
        usual = self.usual.get(check.id)
        return min(seen.ending.score, max(check.points, (usual and usual.ending.score) or 0))

    def _note_doubts(self, sitting: Sitting, result: ExerciseResult, hidden: bool) -> None:
        note_loading(result, sitting.answer)
        forgeries = [each for each in sitting.forgeries if each not in self._usual_forgeries]
        if forgeries and not any(finding.kind is Kind.TAMPERED for finding in result.findings):
            what = "interfered with a hidden test" if hidden else forgeries[0]
            result.findings.append(Finding(Kind.TAMPERED, f"The answer to {result.id} {what}.", (result.id,)))


def _by_process(checks: Sequence[Check]) -> Iterator[tuple[bool, list[Check]]]:
    """The practice checks, then the hidden ones, which get a process of their own."""
    for hidden in sorted({check.hidden for check in checks}):
        yield hidden, [check for check in checks if check.hidden == hidden]


def _with_following(checks: Sequence[Check]) -> Iterator[tuple[Check, Position | None]]:
    """pytest keeps the fixtures that a test shares with the one that follows."""
    return zip(checks, [*(check.position for check in checks[1:]), None], strict=True)


def _scaled(limits: Limits, factor: float) -> Limits:
    return replace(limits, cpu_seconds=factor * limits.cpu_seconds, wait_seconds=factor * limits.wait_seconds)
