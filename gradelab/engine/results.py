"""Turns how a check ended into its result."""

import math
from numbers import Real
from typing import Any

from gradelab.engine.check import Check
from gradelab.engine.failures import Failure
from gradelab.engine.report import CheckResult, ExerciseResult
from gradelab.sandbox.answer import Stopped
from gradelab.support.errors import InputError
from gradelab.support.text import printable


def result_of(check: Check, failure: Failure | None) -> CheckResult:
    """A result that has no points yet."""
    outcome, message, mistake = failure or Failure("unmarked" if check.rubric else "passed")
    return CheckResult(
        id=check.id,
        title=check.title,
        hidden=check.hidden,
        points=0,
        max_points=check.points,
        outcome=outcome,
        mistake=mistake.name if mistake else None,
        message=printable(message),
        hint=mistake.hint if mistake else "",
        number=check.number,
        visibility=check.visibility,
        tags=list(check.tags),
        failure_text=check.failure_text,
        rubric=check.rubric,
    )


def failure_in_loading(error: BaseException, exercise: ExerciseResult) -> Failure:
    """It has no message if the exercise's `load_error` explains it."""
    if isinstance(error, InputError):
        exercise.load_error = str(error)
        return Failure("error")
    if isinstance(error, Stopped):
        return Failure("timeout" if error.outcome == "timeout" else "crashed")
    return Failure("grader_error", str(error))


def with_award(
    check: Check, failure: Failure | None, awards: list[Any], is_from_decorator: bool = False
) -> tuple[Failure | None, float]:
    """How a check ended and what it earned, given its awards of points. The last award counts.

    gradescope-utils' `set_score` may give a penalty or a bonus, as it does under its own runner.
    """
    award = next((each for each in reversed(awards) if each is not None), None)
    if award is None or check.rubric or (failure and failure.outcome == "grader_error"):
        return failure, 0 if failure or check.rubric else check.points
    if not (issubclass(type(award), Real) and math.isfinite(award)):
        return Failure("grader_error", "It awards something that is not a number of points."), 0
    points = round(float(award) if is_from_decorator else min(max(float(award), 0), check.points), 9)
    if points < check.points and not failure:
        failure = Failure("failed", f"This earns {points:g} of its {check.points:g} points.")
    return failure, points
