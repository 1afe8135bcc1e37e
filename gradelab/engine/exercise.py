"""Makes the `exercise` fixture for one answer."""

import hashlib
from functools import lru_cache, partial
from pathlib import Path
from typing import Any

from gradelab.checks.declared.exercise import Exercise
from gradelab.checks.declared.key import AnswerKey
from gradelab.course.layout import Course
from gradelab.engine.reference import Reference


def open_exercise(course: Course, reference: Reference, exercise: str, student: Any, seed: int) -> Exercise:
    # A hash, so that inputs which a child has seen tell it nothing about the run's seed.
    digest = hashlib.sha256(f"{seed}:cases:{exercise}".encode()).digest()
    return Exercise(student, answer_key(course.root, reference, exercise), int.from_bytes(digest[:16]))


@lru_cache(256)
def answer_key(root: Path, reference: Reference, exercise: str) -> AnswerKey:
    """One for each grader and exercise, since each grader has a `Reference` of its own."""
    has_solution = exercise in reference.submission.answers
    return AnswerKey(root, exercise, partial(reference.module, exercise) if has_solution else None)
