"""With `proportional_scores`, the practice examples earn only as much as the function does on new inputs."""

from collections.abc import Mapping

from gradelab.engine.check import Check
from gradelab.engine.report import CheckResult


def withhold_points_for_examples(results: Mapping[Check, CheckResult]) -> None:
    """Cap each function's practice points at the share that its ordinary hidden check earned.

    Students have the examples with their results, so a table of them would otherwise earn those points.
    """
    tests = {check: vars(check.item.function) for check in results if check.item and check.points}
    shares = {
        (check.exercise, test["contract"].function): results[check].points / check.points
        for check, test in reversed(tests.items())
        if "contract" in test
    }
    for check, test in tests.items():
        function, result = test.get("examples_of") or test.get("edge_examples_of"), results[check]
        limit = round(check.points * shares.get((check.exercise, function), 1), 9)
        if result.points > limit:
            result.points = limit
            if result.outcome == "passed":
                result.outcome = "blocked"
                result.message = (
                    f"These points count once {function} is right on inputs that it has not seen."
                )
