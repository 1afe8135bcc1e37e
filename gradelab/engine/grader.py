"""The grader: it runs a course's checks on any number of submissions, and builds each score report."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import groupby
from time import monotonic

from msgspec import structs

from gradelab.course.layout import Course
from gradelab.course.submission import Submission
from gradelab.engine.check import Check, in_order
from gradelab.engine.credit import withhold_points_for_examples
from gradelab.engine.existing.placing import Placing
from gradelab.engine.failures import Failure
from gradelab.engine.outside import Outside
from gradelab.engine.reference import Reference
from gradelab.engine.report import CheckResult, Confinement, ExerciseResult, Report, file_hashes
from gradelab.engine.results import result_of
from gradelab.engine.run import Record, is_out_of_time
from gradelab.engine.suite import Suite
from gradelab.findings import Finding, Kind
from gradelab.sandbox.answer import Place
from gradelab.sandbox.launch import Sandbox


@dataclass(frozen=True)
class GradedSubmission:
    """Only `report` is for the student. The rest may show hidden inputs."""

    report: Report
    unsealed: dict[str, CheckResult]  # By check id: each hidden check that did not pass, in full.
    faults: dict[str, str]  # By check id: why a check failed through no fault of the answer.


class Grader:
    """`collected` are the checks that the grader's pytest found. `suites` bring their own, by exercise."""

    def __init__(
        self, course: Course, collected: Sequence[Check], place: Place, suites: Mapping[str, Suite] = {}
    ) -> None:
        self.course, self.place, self.reference = course, place, Reference(course)
        # Asking the sandbox raises at once if this machine cannot confine and must.
        self.confinement: Confinement = place.confinement if isinstance(place, Sandbox) else "in-process"
        _ = course.beside_stubs, course.imported_by_checks  # Read once here, and not in every fork.
        self._outside, self._suites = Outside(course, place, self.reference), dict(suites)
        self._solution_faults: dict[tuple[int, Check], str] = {}  # By seed; empty where the solution passes.
        by_exercise = {name: list(own) for name, own in groupby(collected, lambda check: check.exercise)}
        if isinstance(place, Sandbox):
            solutions = self.reference.submission
            placing = Placing(course, place, solutions, collected, self._outside.run)
            for name, own in by_exercise.items():
                by_exercise[name], suite = placing.place(name, own)
                self._suites |= {name: suite} if suite else {}
        else:
            by_exercise = {name: in_order(own) for name, own in by_exercise.items()}
        by_exercise |= {name: list(suite.checks) for name, suite in suites.items()}
        self.checks = [check for name in course.exercises for check in by_exercise.get(name, ())]

    def grade(self, submission: Submission, seed: int, exercises: Sequence[str] = ()) -> GradedSubmission:
        """Grade a submission on the named exercises, or on all."""
        checks = [check for check in self.checks if not exercises or check.exercise in exercises]
        return self.score(submission, seed, self.run(submission, seed, checks), checks)

    def run(
        self, submission: Submission, seed: int, checks: Sequence[Check], stop_at_failure: bool = False
    ) -> Record:
        inside, began = Record(), monotonic()
        for name, own in groupby((check for check in checks if check.is_inside), lambda each: each.exercise):
            # The run outside records why a suite that is passed over here has no results.
            if name in submission.answers and not is_out_of_time(self.course, began):
                result = self._suites[name].run(submission, seed, ran := list(own))
                inside.results |= {each.id: each for each in result.checks}
                inside.exercises[name] = structs.replace(result, checks=[])
                self._confirm(submission, seed, ran, inside)
        must_pass = {check.id for check in checks} if stop_at_failure else ()
        return self._outside.run(submission, seed, checks, inside, must_pass, began)

    def score(
        self, submission: Submission, seed: int, record: Record, checks: Sequence[Check]
    ) -> GradedSubmission:
        """Score a finished run. `checks` set the maximum, and only a recorded pass earns points."""
        results = {
            check: record.results.get(check.id) or _faulty(check, "It did not run to its end.")
            for check in checks
        }
        failed = [check for check in checks if check.id in record.failed]
        for check, fault in self._try_solution(failed, seed).items():
            # A notebook's question may have other tests, whose points stand.
            results[check] = structs.replace(
                _faulty(check, fault), points=results[check].points * bool(check.number)
            )
        if self.course.settings.proportional_scores:
            withhold_points_for_examples(results)
        exercises = [
            record.exercises.get(name, ExerciseResult(id=name)).scored(
                [results[check].sealed() for check in own]
            )
            for name, own in groupby(checks, lambda check: check.exercise)
        ]
        return GradedSubmission(
            Report.of(exercises, self.confinement, file_hashes(submission.files)),
            {each.id: each for each in results.values() if each.hidden and each.outcome != "passed"},
            {each.id: each.message for each in results.values() if each.outcome == "grader_error"},
        )

    def _confirm(self, submission: Submission, seed: int, checks: Sequence[Check], inside: Record) -> None:
        """Repeat outside the tests of one exercise that earned points inside, where they cannot be forged.

        Tests that failed are repeated too, since later ones may build on them. No points change.
        """
        twins = {check.twin: inside.results[check.id] for check in checks if check.twin}
        twins = {twin: each for twin, each in twins.items() if each.outcome not in ("timeout", "crashed")}
        earning = {twin: each for twin, each in twins.items() if each.is_pass or each.points > 0}
        if not earning:
            return
        passes = {twin.id for twin, each in earning.items() if each.is_pass}
        outside = self._outside.run(submission, seed, list(twins), must_pass=passes)
        exercise = inside.exercises[checks[0].exercise]
        for twin, result in earning.items():
            if not (again := outside.results.get(twin.id)):
                continue
            if again.points < result.points or (result.is_pass and not again.is_pass):
                result.verdict_from = "unconfirmed"
            else:
                result.verdict_from = "confirmed"
        if titles := [each.title for each in earning.values() if each.verdict_from == "unconfirmed"]:
            detail = f"In {exercise.id}, this earned points only inside the answer's process: {titles[0]}"
            exercise.findings = [*exercise.findings, Finding(Kind.UNCONFIRMED, detail, (exercise.id,))]

    def _try_solution(self, failed: Sequence[Check], seed: int) -> dict[Check, str]:
        """Those of the `failed` checks that the solution fails too, and why. Those checks are broken."""
        solutions = self.reference.submission
        failed = [check for check in failed if check.exercise in solutions.answers]
        untried = [check for check in failed if (seed, check) not in self._solution_faults]
        found = {}
        if untried and isinstance(self.place, Sandbox):
            # A check may build on earlier ones, through an object that they share. Tests for other tools
            # often do, so those are never tried alone.
            trial = None if any(each.is_inside for each in untried) else self.run(solutions, seed, untried)
            if not (trial and all(result.is_pass for result in trial.results.values())):
                exercises = {check.exercise for check in untried}
                untried = [check for check in self.checks if check.exercise in exercises]
                trial = self.run(
                    solutions, seed, [replace(each, twin=None) if each.twin else each for each in untried]
                )
            for check in untried:
                result = trial.results[check.id]
                reason = result.message or trial.exercises[check.exercise].load_error
                # A test may score speed or accuracy, and give even the solution only a part of its points.
                is_sound = result.is_pass or (check.is_inside and result.points > 0)
                found[check] = "" if is_sound else f"The solution does not pass it. {reason}"
                if result.outcome != "grader_error":  # A fault of the machine may be gone next time.
                    self._solution_faults[seed, check] = found[check]
        faults = {check: found.get(check) or self._solution_faults.get((seed, check)) for check in failed}
        return {check: fault for check, fault in faults.items() if fault}


def _faulty(check: Check, fault: str) -> CheckResult:
    return result_of(check, Failure("grader_error", fault))
