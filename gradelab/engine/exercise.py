"""Makes the `exercise` fixture for one answer."""

import hashlib
from contextlib import chdir, suppress
from functools import lru_cache, partial
from pathlib import Path

from gradelab.checks.declared.exercise import Exercise
from gradelab.checks.declared.key import AnswerKey
from gradelab.course.layout import Course
from gradelab.engine.check import Check
from gradelab.engine.reference import Reference
from gradelab.sandbox.answer import Answer
from gradelab.sandbox.standin.solution import ConfinedSolution


def open_exercise(
    course: Course,
    reference: Reference,
    exercise: str,
    answer: Answer,
    solution: ConfinedSolution | None,
    seed: int,
) -> Exercise:
    key = answer_key(course.root, reference, exercise)
    return Exercise(answer.module, key, _seed_of(exercise, seed), solution, answer.set_aside)


def prepare_inputs(course: Course, reference: Reference, check: Check, seed: int) -> None:
    """Have a declared check draw its inputs and work out their results now, once for all submissions."""
    assert check.item
    if suite_of := vars(check.item.function).get("suite_of"):
        key = answer_key(course.root, reference, check.exercise)
        with chdir(course.root), suppress(Exception):  # The check will meet the same fault, and report it.
            for case in suite_of(Exercise(None, key, _seed_of(check.exercise, seed))).cases:
                _ = case.frozen


@lru_cache(256)
def answer_key(root: Path, reference: Reference, exercise: str) -> AnswerKey:
    """One for each grader and exercise, since each grader has a `Reference` of its own."""
    has_solution = exercise in reference.submission.answers
    return AnswerKey(root, exercise, partial(reference.module, exercise) if has_solution else None)


def _seed_of(exercise: str, seed: int) -> int:
    """A hash, so that inputs which a child has seen tell it nothing about the run's seed."""
    return int.from_bytes(hashlib.sha256(f"{seed}:cases:{exercise}".encode()).digest()[:16])
