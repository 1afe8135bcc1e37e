"""From pytest-json-report's record of a run to the score report."""

import hashlib
from collections.abc import Mapping, Sequence
from itertools import groupby
from typing import Any

import msgspec

from gradelab.grading.attempt import Attempt, Loading
from gradelab.grading.check import Check
from gradelab.grading.verdict import SEALED
from gradelab.report import CheckResult, Confinement, ExerciseResult, Report, total, total_score


def score(
    json_report: Mapping[str, Any],
    checks: Sequence[Check],
    attempt: Attempt,
    faults: Mapping[Check, str],
    confinement: Confinement,
) -> Report:
    """The collected `checks` set the maximum, and only an explicit pass in `json_report` earns points."""
    tests = {test["nodeid"]: test for test in json_report["tests"]}
    exercises = []
    for exercise, own in groupby(checks, lambda check: check.exercise):
        results = [_result(check, tests.get(check.item and check.item.nodeid), faults) for check in own]
        loading = attempt.loading.get(exercise, Loading())
        scored = all(result.outcome != "grader_error" for result in results)
        exercises.append(
            ExerciseResult(
                id=exercise,
                score=total(result.points for result in results) if scored else None,
                max_score=total(result.max_points for result in results),
                load_error=loading.error,
                missing_packages=loading.missing_packages,
                checks=results,
            )
        )
    return Report(
        score=total_score(exercises),
        max_score=total(exercise.max_score for exercise in exercises),
        confinement=confinement,
        files={name: hashlib.sha256(data).hexdigest() for name, data in sorted(attempt.files.items())},
        stalled=attempt.stalled,
        exercises=exercises,
    )


def _result(check: Check, test: Mapping[str, Any] | None, faults: Mapping[Check, str]) -> CheckResult:
    if test and "gradelab" in test.get("metadata", {}) and check not in faults:
        result = msgspec.convert(test["metadata"]["gradelab"], CheckResult)
        # pytest-json-report also says "passed" of a test that was interrupted before its call ended.
        if result.outcome != "passed" or test["outcome"] == test.get("call", {}).get("outcome") == "passed":
            return result
    fault = faults.get(check, "It did not run to its end.")
    return check.result("grader_error", SEALED["grader_error"] if check.hidden else fault)
