"""The answers that an audit grades, and what each must score."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Literal

from gradelab import common
from gradelab.authoring.mutants import mutants
from gradelab.authoring.structure import is_existing_suite
from gradelab.checks.declared.edges import NAME_PREFIX
from gradelab.checks.variants import read_variants
from gradelab.course.layout import Course
from gradelab.course.submission import Submission
from gradelab.engine.report import total

if TYPE_CHECKING:
    from gradelab.engine.grader import Grader

# Variants are many, so each takes a share of the seeds; together they go through all of them.
SEEDS_PER_VARIANT = 20


@dataclass(frozen=True)
class Result:
    points: float
    passed_all: bool
    mistakes: frozenset[str]
    first_pass: str
    first_failure: str


@dataclass(frozen=True)
class Trial:
    kind: Literal["solution", "stub", "right", "wrong", "mutant"]
    exercise: str
    label: str
    submission: Submission = field(repr=False)
    seed: int
    mistake: str | None = None
    also: tuple[str, ...] = ()
    line: int = 0
    is_excused: bool = False  # A mutant that is right, or a stub that may pass some tests.

    def __call__(self, grader: "Grader") -> Result:
        checks = [check for check in grader.checks if check.exercise == self.exercise]
        run = grader.run(self.submission, self.seed, checks, stop_at_failure=self.kind == "mutant")
        results = run.results
        lost = [check for check, result in results.items() if result.outcome not in ("passed", "unmarked")]
        won = [check for check, result in results.items() if result.points]
        loading = run.exercises[self.exercise]
        skipped = (f"{line.where}: {line.reason}" for line in loading.skipped_lines)
        reason = lost and (results[lost[0]].message or loading.load_error or next(skipped, ""))
        return Result(
            points=total(result.points for result in results.values()),
            passed_all=not any(check.points or check.fault for check in lost)
            if self.kind == "wrong"
            else not lost,
            mistakes=frozenset(result.mistake for result in results.values() if result.mistake),
            first_pass=won[0].id if won else "",
            first_failure=f"{lost[0].id}: {reason}" if lost else "",
        )

    def is_named(self, result: Result) -> bool:
        """Whether it got its declared name, and no other cause. A kind of input is a fact, not a cause."""
        others = result.mistakes - common.ALL - {self.mistake, *self.also}
        return self.mistake in result.mistakes and all(name.startswith(NAME_PREFIX) for name in others)

    def problem(self, result: Result) -> str:
        """What is wrong with the course if this trial ended so, and the fix; empty if nothing is."""
        seed = f"seed {self.seed}"
        match self.kind:
            case "solution" if not result.passed_all:
                return f"The solution loses points ({seed}). Fix it or the check.\n{result.first_failure}"
            case "stub" if self.is_excused:
                return "The stub passes every test. Take the answer out of it." * result.passed_all
            case "stub" if result.points:
                return f"The stub earns points ({seed}). Give {result.first_pass} a prerequisite."
            case "right" if not result.passed_all:
                advice = "Test only what the stub states."
                return f"Right variant {self.label!r} loses points ({seed}). {advice}\n{result.first_failure}"
            case "wrong" if result.passed_all:
                return f"Wrong variant {self.label!r} gets full marks ({seed}). Add a check that it fails."
            case "wrong" if self.mistake and not self.is_named(result):
                names = ", ".join(sorted(result.mistakes)) or "nothing"
                return (
                    f"Wrong variant {self.label!r} declares {self.mistake}, and is named {names} ({seed}). "
                    f"Fix the recognizer or the declaration.\n{result.first_failure}"
                )
            case "mutant" if result.passed_all and not self.is_excused:
                return (
                    f"A mutant survives at solutions/{self.exercise}.py, line {self.line}. Add a check "
                    f'that it fails or, if it is right too, excuse it:\nequivalent("{self.label}", "why")'
                )
            case "mutant" if self.is_excused and not result.passed_all:
                return (
                    f"The mutant {self.label!r} is excused as equivalent, yet loses points. "
                    f"Remove the excuse or fix the check.\n{result.first_failure}"
                )
        return ""


class Plan:
    """The trials of one exercise."""

    def __init__(self, course: Course, exercise: str) -> None:
        self._exercise, self._is_existing_suite = exercise, is_existing_suite(course, exercise)
        self._stubs = Submission.of(course.read("exercises"))
        self._solutions = Submission.of(course.read("solutions"))
        with course.importable():
            declared = read_variants(course.root, exercise)
        self._variants = declared.variants
        self._mutants = list(mutants(declared.solution))
        self._excuses = [excuse for excuse in declared.excuses if excuse.reason.strip()]
        if any(excuse.mutant == "*" for excuse in self._excuses):  # An open-ended exercise.
            self._mutants, self._excuses = [], []

    def stale_excuses(self) -> Iterator[str]:
        for excuse in self._excuses:
            if not any(excuse.covers(mutant.name) for mutant in self._mutants):
                yield f"There is no mutant {excuse.mutant!r} to excuse. Remove it or correct the name."

    def trials(self, seeds: int, with_mutants: bool) -> Iterator[Trial]:
        exercise = self._exercise
        for seed in range(seeds):
            yield Trial("solution", exercise, "", self._solutions, seed)
            yield Trial("stub", exercise, "", self._stubs, seed, is_excused=self._is_existing_suite)
        share = min(seeds, SEEDS_PER_VARIANT)
        for index, variant in enumerate(self._variants):
            submission = self._replacing_solution(variant.source)
            for seed in range(index * share, (index + 1) * share):
                kind: Literal["right", "wrong"] = "right" if variant.is_right else "wrong"
                yield Trial(
                    kind, exercise, variant.label, submission, seed % seeds, variant.mistake, variant.also
                )
        for name, line, source in self._mutants if with_mutants else ():
            submission = self._replacing_solution(source)
            is_excused = any(excuse.covers(name) for excuse in self._excuses)
            yield Trial("mutant", exercise, name, submission, 0, line=line, is_excused=is_excused)

    def _replacing_solution(self, source: str) -> Submission:
        return self._solutions.with_answer(self._exercise, f"{self._exercise}.py", source.encode())
