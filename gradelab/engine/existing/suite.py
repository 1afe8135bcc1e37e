"""An exercise's tests that were written for plain pytest. Real pytest runs them beside the answer."""

import linecache
import textwrap
import time
from collections.abc import Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from msgspec.structs import replace

from gradelab.course.layout import Course
from gradelab.course.limits import TIMEOUTS_PER_FUNCTION, Limits
from gradelab.course.submission import Submission
from gradelab.engine.answers import note_failure, note_loading
from gradelab.engine.check import Check
from gradelab.engine.existing.files import TestFiles
from gradelab.engine.existing.sitting import Sitting
from gradelab.engine.failures import Failure, statement_at
from gradelab.engine.report import CheckResult, ExerciseResult
from gradelab.engine.results import failure_in_loading, result_of, with_award
from gradelab.findings import Finding, Kind
from gradelab.sandbox.answer import open_remote_answer
from gradelab.sandbox.inside.messages import Ending, Plan
from gradelab.sandbox.launch import Sandbox
from gradelab.sandbox.launch.setup import Role
from gradelab.sandbox.standin.connection import Stopped
from gradelab.support.errors import GraderFault, InputError
from gradelab.support.text import printable

SOLUTION_ALLOWANCE = 40  # The solution may take this many times the course's limits.
LINES_SHOWN = 6
MARGIN = 5  # An answer may take this many times as long as the solution, if that is more than those limits.
# Once an answer has hung twice, its tests get a tenth of the limits, and a wider margin in return.
AFTER_HANGS = (0.1, 20)
# A process that has seen a hidden test could have chosen any word in a message.
FIXED_WORDS = {"not_started": "Something that it needs is not written yet.", "missing": "A name is missing."}


@dataclass
class Observed:
    """How one test went. The solution's run sets what is usual."""

    ending: Ending | Stopped
    cpu_seconds: float
    wall_seconds: float
    was_refused: bool


class PytestSuite:
    def __init__(self, course: Course, exercise: str, sandbox: Sandbox, files: TestFiles, role: Role) -> None:
        self._course, self._exercise, self._sandbox, self._files = course, exercise, sandbox, files
        self.role, self.packages = role, set[str]()
        self.checks: Sequence[Check] = ()
        self.usual: dict[str, Observed] = {}  # By check.
        self._plans: dict[bool, Plan] = {}
        self._usual_changes: set[str] = set()

    def sitting(self, submission: Submission, plan: Plan, allowance: float = MARGIN) -> Sitting:
        opener = partial(open_remote_answer, self._course, self._exercise, submission, self._sandbox)
        return Sitting(
            lambda is_loaded_first: opener(self.role, self.packages, runs_on_load=is_loaded_first),
            plan,
            _scaled(self._course.settings.limits, allowance),
        )

    def adopt(self, checks: Sequence[Check], concealed: Sequence[str]) -> None:
        """Hidden checks get a process of their own. `concealed` tests are kept from the practice one."""
        self.checks, root = checks, self._course.root
        for hidden in {check.hidden for check in checks}:
            paths = dict.fromkeys(root / check.position[0] for check in checks if check.hidden == hidden)
            self._plans[hidden] = self._files.plan(
                self._exercise, list[Path](paths), () if hidden else concealed
            )

    def learn_from(self, solution: Submission) -> None:
        """Run the solution, to see how long each test takes and what the tests themselves patch."""
        self.usual, self._usual_changes, usual = {}, set(), {}
        for check, _, observed in self._observe(solution, 0, self.checks, ExerciseResult(id=""), True):
            usual[check.id] = observed
            self._usual_changes.update(getattr(observed.ending, "changes", ()))
        self.usual = usual

    def run(self, submission: Submission, seed: int, checks: Sequence[Check]) -> ExerciseResult:
        result = ExerciseResult(id=self._exercise)
        result.checks = [each for _, each, _ in self._observe(submission, seed, checks, result, False)]
        return result

    def _observe(
        self,
        submission: Submission,
        seed: int,
        checks: Sequence[Check],
        result: ExerciseResult,
        is_trial: bool,
    ) -> Iterator[tuple[Check, CheckResult, Observed]]:
        hangs = 0
        for hidden in sorted({check.hidden for check in checks}):
            own = [check for check in checks if check.hidden == hidden]
            plan = replace(self._plans[hidden], seed=self.checks[0].seed(seed, "globals") % (1 << 32))
            sitting, obstacle = None, None
            for check, following in zip(own, [*own[1:], None], strict=True):
                try:
                    if not obstacle:
                        sitting = sitting or self.sitting(
                            submission, plan, SOLUTION_ALLOWANCE if is_trial else MARGIN
                        )
                        sitting.collect()
                except (InputError, GraderFault, Stopped) as error:
                    obstacle = error
                if obstacle or not sitting:
                    failure = self._uncollectable(obstacle, sitting, result, hidden)
                    yield check, _inside(result_of(check, failure)), Observed(Ending("aborted"), 0, 0, False)
                    continue
                limits = self._limits(check, is_trial, hangs)
                observed = _time(sitting, check, following, limits)
                hangs += isinstance(observed.ending, Stopped) and observed.ending.outcome == "timeout"
                yield check, self._result(check, observed.ending, sitting, limits, result), observed
            if sitting:
                with closing(sitting):
                    note_loading(result, sitting.answer)
                    self._run_decoy(sitting, result, hidden)

    def _limits(self, check: Check, is_trial: bool, hangs: int) -> Limits:
        limits = replace(self._course.settings.limits, **check.own_limits)
        if is_trial:
            return _scaled(limits, SOLUTION_ALLOWANCE)
        if not (usual := self.usual.get(check.id)):
            return limits
        share, margin = AFTER_HANGS if hangs >= TIMEOUTS_PER_FUNCTION else (1, MARGIN)
        return replace(
            limits,
            cpu_seconds=round(max(share * limits.cpu_seconds, margin * usual.cpu_seconds), 1),
            wait_seconds=round(max(share * limits.wait_seconds, margin * usual.wall_seconds), 1),
        )

    def _result(
        self,
        check: Check,
        ending: Ending | Stopped,
        sitting: Sitting,
        limits: Limits,
        exercise: ExerciseResult,
    ) -> CheckResult:
        output = sitting.answer.end()
        error, failure = sitting.explain(ending, limits) or (None, None)
        reported = ending if isinstance(ending, Ending) else Ending("aborted")
        if failure and check.hidden:
            failure = Failure(failure.outcome, FIXED_WORDS.get(failure.outcome, failure.message))
        if not (check.position[2] or sitting.errors):
            failure = Failure("grader_error", "Its tests cannot be counted, since there is no solution.")
        if failure and failure.outcome in ("failed", "error") and reported.place[0] == check.position[0]:
            lines = _test_up_to(self._course.root / check.position[0], reported.place[1])
            failure = failure._replace(message=f"{failure.message}\nThe test, up to there:\n{lines}")
        failure, points = with_award(
            check, failure, [self._capped(check, reported.score)], is_from_decorator=True
        )
        result = _inside(result_of(check, failure))
        result.points, result.leaderboard = points, [] if check.hidden else reported.leaderboard[:1]
        exercise.stalled |= sitting.answer.stalled
        if error is not None:
            result.functions = [] if check.hidden else sitting.answer.called[:]
            result.output = printable(output, 6 * len(output))
            note_loading(exercise, sitting.answer)
            note_failure(exercise, sitting.answer, error, check.hidden)
        if isinstance(error, Stopped) and error.is_deliberate:
            self._suspect(exercise, "ended its process, or wrote to the grader, while a test ran")
        self._check_changes(reported, exercise, check.hidden)
        return result

    def _capped(self, check: Check, score: float | None) -> float | None:
        """The score comes from the answer's process, so a bonus is no larger than the solution's."""
        usual = self.usual.get(check.id)
        return score and min(score, max(check.points, getattr(usual and usual.ending, "score", None) or 0))

    def _uncollectable(
        self, error: BaseException | None, sitting: Sitting | None, result: ExerciseResult, hidden: bool
    ) -> Failure:
        if isinstance(error, Stopped) and sitting and not sitting.answer.loading.error:
            return Failure(error.outcome, f"Your code {error.reason} while the tests were being imported.")
        assert error
        return failure_in_loading(error, result)

    def _run_decoy(self, sitting: Sitting, result: ExerciseResult, hidden: bool) -> None:
        try:
            ending = sitting.run_decoy()
        except Stopped:
            ending = Ending("aborted")
        if ending and ending.outcome != "failed":
            self._suspect(result, "did not fail a test that must fail")
        if ending:
            self._check_changes(ending, result, hidden)

    def _check_changes(self, ending: Ending, result: ExerciseResult, hidden: bool) -> None:
        if changed := [name for name in ending.changes if name not in self._usual_changes]:
            what = "something that the tests rely on" if hidden else printable(changed[0], 100)
            self._suspect(result, f"replaced {what}")

    def _suspect(self, result: ExerciseResult, what: str) -> None:
        if not any(finding.kind is Kind.TAMPERED for finding in result.findings):
            finding = Finding(Kind.TAMPERED, f"The answer to {result.id} {what}.", (result.id,))
            result.findings = [*result.findings, finding]


def _time(sitting: Sitting, check: Check, following: Check | None, limits: Limits) -> Observed:
    refused, began = sitting.answer.loading.refused_in_checks, time.monotonic()
    before = set(refused)
    refused.clear()
    ending: Ending | Stopped
    try:
        ending = sitting.run(check.position, following.position if following else None, limits)
    except Stopped as stopped:
        ending = stopped
    observed = Observed(ending, sitting.answer.cpu_seconds(), time.monotonic() - began, bool(refused))
    refused |= before
    return observed


def _test_up_to(path: Path, line: int) -> str:
    """The last few lines of a test up to the one that failed. They come from the course's own file."""
    lines = linecache.getlines(str(path))[max(line - LINES_SHOWN, 0) : max(line, 0)]
    start = max((number for number, text in enumerate(lines) if "def test" in text), default=-1) + 1
    shown = "".join(lines[min(start, len(lines) - 1) : -1])
    last = lines[-1].removesuffix(lines[-1].lstrip()) + statement_at(path, line) if lines else ""
    return textwrap.indent(textwrap.dedent(shown + last), "    ")


def _inside(result: CheckResult) -> CheckResult:
    result.verdict_from = "inside"
    return result


def _scaled(limits: Limits, factor: float) -> Limits:
    return replace(limits, cpu_seconds=factor * limits.cpu_seconds, wait_seconds=factor * limits.wait_seconds)
