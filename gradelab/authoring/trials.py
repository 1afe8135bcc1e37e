"""The answers that an audit grades, and what each must score."""

from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Literal, NamedTuple

from gradelab import common
from gradelab.authoring.mutants import mutants
from gradelab.authoring.structure import is_existing_suite
from gradelab.checks.declared.edges import NAME_PREFIX
from gradelab.checks.variants import Variant, read_variants
from gradelab.course.layout import Course
from gradelab.course.submission import Submission
from gradelab.engine.report import CheckResult, total

if TYPE_CHECKING:
    from gradelab.engine.grader import Grader

# Variants are many, so each takes a share of the seeds; together they go through all of them.
SEEDS_PER_VARIANT = 20


class Verdict(NamedTuple):
    columns: list[str]  # Those of the audit's table in which the trial counts.
    problem: str = ""  # What is wrong with the course, and the fix.
    note: str = ""


@dataclass(frozen=True)
class Trial:
    kind: Literal["solution", "stub", "right", "wrong", "mutant"]
    exercise: str
    seed: int
    variant: Variant = field(default_factory=lambda: Variant("", True))  # A mutant is one too.
    line: int = 0  # Where a mutant differs from the solution.

    def __call__(self, grader: "Grader") -> Verdict:
        submission = grader.reference.submission
        if self.kind == "stub":
            submission = Submission.of(grader.course.read("exercises") | self._released(grader.course))
        elif self.variant.source:
            submission = submission.with_answer(
                self.exercise, f"{self.exercise}.py", self.variant.source.encode()
            )
        checks = [check for check in grader.checks if check.exercise == self.exercise]
        run = grader.run(submission, self.seed, checks, stop_at_failure=self.kind == "mutant")
        results, loading = list(run.results.values()), run.exercises[self.exercise]
        lost = [each for each in results if each.outcome not in ("passed", "unmarked")]
        skipped = next((f"{line.where}: {line.reason}" for line in loading.skipped_lines), "")
        failure = f"\n{lost[0].id}: {lost[0].message or loading.load_error or skipped}" if lost else ""
        if self.kind == "stub":
            return self._on_stub(results, failure, is_existing_suite(grader.course, self.exercise))
        if self.kind == "wrong":
            return self._on_wrong(lost, failure)
        return self._on_mutant(failure) if self.kind == "mutant" else self._on_right(results, failure)

    def _released(self, course: Course) -> dict[str, bytes]:
        return course.stub_files(self.exercise) if self.exercise in course.masters else {}

    def _on_stub(self, results: list[CheckResult], failure: str, is_lenient: bool) -> Verdict:
        """A suite that was written for another tool often has a test or two that a stub passes."""
        if is_lenient and not failure:
            return Verdict([], "The stub passes every test. Take the answer out of it.")
        if not (won := [each for each in results if each.points]):
            return Verdict([])
        if is_lenient:
            points = total(each.points for each in won)
            return Verdict(
                [], note=f"the stub of {self.exercise} earns {points:g} as it is. See {won[0].id}."
            )
        return Verdict([], f"The stub earns points (seed {self.seed}). Give {won[0].id} a prerequisite.")

    def _on_right(self, results: list[CheckResult], failure: str) -> Verdict:
        if failure:
            if self.kind == "solution":
                who, fix = "The solution", "Fix it or the check."
            else:
                who, fix = f"Right variant {self.variant.label!r}", "Test only what the stub states."
            return Verdict(["right rejected"], f"{who} loses points (seed {self.seed}). {fix}{failure}")
        inside = dict.fromkeys(each.id.partition("[")[0] for each in results if each.verdict_from == "inside")
        note = (
            f"these tests of {self.exercise} run only inside the answer's process, where a forged pass is "
            "watched for but cannot be ruled out:" + "".join(f"\n    {each}" for each in inside)
        )
        return Verdict(["right accepted"], note=note if inside and self.kind == "solution" else "")

    def _on_wrong(self, lost: list[CheckResult], failure: str) -> Verdict:
        variant, seed = self.variant, f"seed {self.seed}"
        if not any(each.max_points or each.outcome == "grader_error" for each in lost):
            problem = f"Wrong variant {variant.label!r} gets full marks ({seed}). Add a check that it fails."
            return Verdict(["wrong accepted"], problem)
        named = {each.mistake for each in lost if each.mistake}
        # A kind of input is a fact about the failure, and not a rival cause.
        rivals = named - common.ALL - {variant.mistake, *variant.also}
        if variant.mistake in named and all(name.startswith(NAME_PREFIX) for name in rivals):
            return Verdict(["wrong rejected", "mistakes named"])
        problem = (
            f"Wrong variant {variant.label!r} declares {variant.mistake}, and is named "
            f"{', '.join(sorted(named)) or 'nothing'} ({seed}). "
            f"Fix the recognizer or the declaration.{failure}"
        )
        return Verdict(["wrong rejected"], problem if variant.mistake else "")

    def _on_mutant(self, failure: str) -> Verdict:
        name, is_excused = self.variant.label, self.variant.is_right
        if failure:
            problem = (
                f"The mutant {name!r} is excused as equivalent, yet loses points. "
                f"Remove the excuse or fix the check.{failure}"
            )
            return Verdict(["mutants killed"], problem if is_excused else "")
        problem = (
            f"A mutant survives at solutions/{self.exercise}.py, line {self.line}. Add a check "
            f'that it fails or, if it is right too, excuse it:\nequivalent("{name}", "why")'
        )
        return Verdict(["mutants excused"]) if is_excused else Verdict(["mutants surviving"], problem)


def trials_of(course: Course, exercise: str, seeds: int, with_mutants: bool) -> tuple[list[Trial], list[str]]:
    """An exercise's trials, and the problems with its excuses. Raises InputError for broken variants."""
    if exercise in course.masters:  # It has no variants, and its tests draw no inputs from the seed.
        return [Trial("solution", exercise, 0), Trial("stub", exercise, 0)], []
    with course.importable():
        declared = read_variants(course.root, exercise)
    excuses = [excuse for excuse in declared.excuses if excuse.reason.strip()]
    is_open_ended = any(excuse.mutant == "*" for excuse in excuses)
    found = [] if is_open_ended else list(mutants(declared.solution))
    trials = [Trial(kind, exercise, seed) for seed in range(seeds) for kind in ("solution", "stub")]
    share = min(seeds, SEEDS_PER_VARIANT)
    for index, variant in enumerate(declared.variants):
        for turn in range(index * share, (index + 1) * share):
            trials.append(Trial("right" if variant.is_right else "wrong", exercise, turn % seeds, variant))
    for name, line, source in found if with_mutants else ():
        is_excused = any(excuse.covers(name) for excuse in excuses)
        trials.append(Trial("mutant", exercise, 0, Variant(name, is_excused, source=source), line))
    named = [] if is_open_ended else excuses
    stale = [each.mutant for each in named if not any(each.covers(name) for name, *_ in found)]
    problems = [f"There is no mutant {name!r} to excuse. Remove it or correct the name." for name in stale]
    # A grader keeps the hidden cases of its latest seed only, and drawing them costs more than a trial.
    return sorted(trials, key=lambda trial: trial.seed), problems
