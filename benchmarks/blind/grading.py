"""Grades answers twice: with the whole course, as in marking, and with a real handout, as in practice."""

import hashlib
import sys
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from unittest.mock import patch

from click import unstyle

from benchmarks.blind.answers import Answer
from benchmarks.measure import run, scratch
from gradelab.course.layout import Course
from gradelab.course.submission import Submission
from gradelab.engine import open_grader
from gradelab.engine.report import ExerciseResult
from gradelab.intake.folder import SubmissionFolder
from gradelab.student.details import failure_lines

ROOT = Path(__file__).parents[2]


@dataclass(frozen=True)
class GradedAnswer:
    answer: Answer
    practice: ExerciseResult
    marking: list[ExerciseResult]  # One for each seed.

    @property
    def points_lost(self) -> list[float]:
        return [result.max_score - result.score for result in self.marking]

    @property
    def fails_practice(self) -> bool:
        return not self.practice.is_finished

    @property
    def is_named_in_practice(self) -> bool:
        return any(check.mistake for check in self.practice.checks)

    @property
    def message(self) -> str:
        """What the student reads: the practice failures or, without any, the sealed hidden ones."""
        result = self.practice if self.fails_practice else self.marking[0]
        with patch.dict("os.environ", COLUMNS="100"):
            return unstyle("\n".join(failure_lines(result, in_full=(), how_to_see_all="")))

    @property
    def fingerprint(self) -> str:
        return hashlib.sha256(self.message.encode()).hexdigest()[:8]


def grade(answers: list[Answer], seeds: int) -> list[GradedAnswer]:
    with scratch() as folder:
        handout = folder / "handout"
        run(sys.executable, ROOT / "grade.py", "handout", "--out", handout)
        # Both courses have a package named `graders`, so each needs a process of its own.
        with ProcessPoolExecutor(max_workers=2, max_tasks_per_child=1) as pool:
            practice = pool.submit(_grade_in_course, handout, answers, 1)
            marking = pool.submit(_grade_in_course, ROOT, answers, seeds)
            results = zip(answers, practice.result(), marking.result(), strict=True)
    return [GradedAnswer(answer, practised, marked) for answer, (practised,), marked in results]


def _grade_in_course(root: Path, answers: list[Answer], seeds: int) -> list[list[ExerciseResult]]:
    """For each answer, its result on each seed."""
    course = Course.load(root)
    sandbox = SubmissionFolder(course, None).sandbox()
    results: list[list[ExerciseResult]] = [[] for _ in answers]
    with open_grader(course, sandbox, sorted({answer.exercise for answer in answers})) as grader:
        for seed in range(seeds):
            for answer, own in zip(answers, results, strict=True):
                grading = grader.grade(
                    Submission.of({f"{answer.exercise}.py": answer.source.encode()}), seed, [answer.exercise]
                )
                if grading.faults:
                    raise RuntimeError(f"A check is broken on seed {seed}: {grading.faults}")
                own += grading.report.exercises
    return results
