"""The grader: it runs collected checks on any number of submissions, and builds each score report."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import groupby

from gradelab.course.layout import Course
from gradelab.course.submission import Submission
from gradelab.engine.answers import Place
from gradelab.engine.check import Check
from gradelab.engine.credit import withhold_points_for_examples
from gradelab.engine.failures import Failure
from gradelab.engine.module_state import ModuleState
from gradelab.engine.reference import Reference
from gradelab.engine.report import CheckResult, Confinement, ExerciseResult, Report, file_hashes
from gradelab.engine.run import Run, result_of
from gradelab.sandbox.launch import Sandbox


@dataclass(frozen=True)
class Grading:
    """Only `report` is for the student. The rest may show hidden inputs."""

    report: Report
    unsealed: dict[str, CheckResult]  # By check id: each hidden check that did not pass, in full.
    faults: dict[str, str]  # By check id: why a check failed through no fault of the answer.


class Grader:
    def __init__(self, course: Course, checks: Sequence[Check], place: Place) -> None:
        self.course, self.checks, self.place = course, checks, place
        self.reference = Reference(course)
        files = {id(check.variables): check for check in checks if check.item}.values()
        self._states = [(check.exercise, ModuleState(check.variables)) for check in files]
        # Asking the sandbox raises at once if this machine cannot confine and must.
        self.confinement: Confinement = place.confinement if isinstance(place, Sandbox) else "in-process"
        self._solution_faults: dict[tuple[int, Check], str] = {}  # By seed; empty where the solution passes.

    def grade(self, submission: Submission, seed: int, exercises: Sequence[str] = ()) -> Grading:
        """Grade a submission on the named exercises, or on all."""
        checks = [check for check in self.checks if not exercises or check.exercise in exercises]
        return self.score(self.run(submission, seed, checks), checks)

    def new_run(self, submission: Submission, seed: int, checks: Sequence[Check]) -> Run:
        exercises = {check.exercise for check in checks}
        for exercise, state in self._states:
            if exercise in exercises:
                state.restore()
        return Run(submission, seed, self.place, self.course, self.reference)

    def run(
        self, submission: Submission, seed: int, checks: Sequence[Check], stop_at_failure: bool = False
    ) -> Run:
        run = self.new_run(submission, seed, checks)
        run.run_checks(checks, stop_at_failure)
        return run

    def score(self, run: Run, checks: Sequence[Check]) -> Grading:
        """Score a finished run. `checks` set the maximum, and only a recorded pass earns points."""
        results = {
            check: run.results.get(check) or _faulty(check, "It did not run to its end.") for check in checks
        }
        results |= {check: _faulty(check, fault) for check, fault in self._try_solution(run).items()}
        if self.course.settings.proportional_scores:
            withhold_points_for_examples(results)
        exercises = [
            run.exercises.get(name, ExerciseResult(id=name)).scored(
                [results[check].sealed() for check in own]
            )
            for name, own in groupby(checks, lambda check: check.exercise)
        ]
        return Grading(
            Report.of(exercises, self.confinement, file_hashes(run.submission.files)),
            {each.id: each for each in results.values() if each.hidden and each.outcome != "passed"},
            {each.id: each.message for each in results.values() if each.outcome == "grader_error"},
        )

    def _try_solution(self, run: Run) -> dict[Check, str]:
        """The checks of `run` that the solution fails too, and why. Those checks are broken."""
        failed = [check for check in run.failed if check.exercise in self.reference.submission.answers]
        untried = [check for check in failed if (run.seed, check) not in self._solution_faults]
        found = {}
        if untried and not run.is_in_process:
            trial = self.run(self.reference.submission, run.seed, untried)
            if any(result.outcome != "passed" for result in trial.results.values()):
                # A check may build on earlier ones, through an object that they share.
                exercises = {check.exercise for check in untried}
                trial = self.run(
                    self.reference.submission,
                    run.seed,
                    [each for each in self.checks if each.exercise in exercises],
                )
            for check in untried:
                result = trial.results[check]
                reason = result.message or trial.exercises[check.exercise].load_error
                found[check] = (
                    ""
                    if result.outcome in ("passed", "unmarked")
                    else f"The solution does not pass it. {reason}"
                )
                if result.outcome != "grader_error":  # A fault of the machine may be gone next time.
                    self._solution_faults[run.seed, check] = found[check]
        faults = {check: found.get(check) or self._solution_faults.get((run.seed, check)) for check in failed}
        return {check: fault for check, fault in faults.items() if fault}


def _faulty(check: Check, fault: str) -> CheckResult:
    return result_of(check, Failure("grader_error", fault))
