"""A score as a student reads it: out of all that the exercise is worth, hidden checks included."""

import math
from collections.abc import Iterable, Sequence
from contextlib import suppress
from typing import NamedTuple

from gradelab.course.layout import Course
from gradelab.engine.report import CheckResult, ExerciseResult, total

ESTIMATE = "Estimated points"  # The note in which a practice check says what marking is likely to give.


class Score(NamedTuple):
    """Scores of one exercise compare as tuples: by points, and then by checks passed."""

    points: float
    passed: int
    worth: float
    is_estimate: bool = False
    is_known: bool = True

    def __str__(self) -> str:
        about = "about " * (self.is_estimate and self.points > 0)
        return f"{about}{self.points:g}/{self.worth:g}" if self.is_known else f"?/{self.worth:g}"


def score_of(course: Course, result: ExerciseResult, question: str = "") -> Score:
    checks = [check for check in result.checks if question in ("", check.number)]
    withheld = course.settings.withheld_points.get(f"{result.id}/{question}" if question else result.id, 0)
    worth = total([withheld, *(check.max_points for check in checks)])
    passed = sum(check.outcome == "passed" for check in checks)
    points = _estimate(checks, withheld) if withheld else total(check.points for check in checks)
    if withheld and not question and result.id in course.masters:
        points = _estimate_by_question(
            [score_of(course, result, each.name) for each in result.questions], worth
        )
    return Score(points or 0, passed, worth, bool(withheld), points is not None and result.score is not None)


def sum_of(scores: Iterable[Score]) -> Score:
    points, passed, worth, are_estimates, are_known = zip(*scores, strict=True)
    return Score(total(points), sum(passed), total(worth), any(are_estimates), all(are_known))


def _estimate(checks: Sequence[CheckResult], withheld: float) -> float | None:
    """The points, if the hidden checks go as well as these. None if nothing says how well that is."""
    for check in checks:
        with suppress(KeyError, ValueError):
            if math.isfinite(noted := float(check.notes[ESTIMATE])):
                return noted
    run = [check for check in checks if check.outcome != "unmarked"]
    earned, possible = total(check.points for check in run), total(check.max_points for check in run)
    if earned < possible:
        return _rounded_down((possible + withheld) * earned / possible)
    if all(check.outcome == "passed" for check in run) or possible:
        return total([earned, withheld])
    return None if any(check.outcome == "passed" for check in run) else 0


def _estimate_by_question(questions: list[Score], worth: float) -> float | None:
    """A visible test may be worth nothing itself. Questions without one are taken to go like the rest."""
    seen = total(each.worth for each in questions)
    return _rounded_down(total(each.points for each in questions) * worth / seen) if seen else None


def _rounded_down(points: float) -> float:
    """To a tenth, so that work with a failure never shows full marks."""
    return math.floor(10 * points + 1e-6) / 10
