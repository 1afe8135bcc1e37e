"""Ready-made pytest functions that check one function against its declared inputs."""

from collections.abc import Callable
from functools import partial

import numpy as np
import pytest

from gradelab.checks.calls import Function
from gradelab.checks.compare import TOLERANCE
from gradelab.checks.declared.cases import Comparison, Suite, WithRightHelpers, seen_through
from gradelab.checks.declared.contract import Contract
from gradelab.checks.declared.exercise import Exercise
from gradelab.checks.declared.inputs import Inputs
from gradelab.checks.declared.verifying import verify_edges, verify_ordinary
from gradelab.checks.failure import CheckFailure
from gradelab.sandbox.standin.connection import Stopped
from gradelab.sandbox.wire.exceptions import raised_by_child

TestFunction = Callable[[Exercise], None]


def random_checks(
    function: str,
    inputs: Inputs,
    points: tuple[float, float] = (1, 1),
    *,
    returns: str = "",
    tolerance: float = TOLERANCE,
    exact_zeros: bool = False,
    exact_type: bool = False,
    extra_keys: bool = False,
    through: Function | None = None,
    requires: str = "",
) -> tuple[TestFunction, TestFunction]:
    """Two hidden checks that compare `function` with the solution: on ordinary inputs, and at the edges."""
    may_change = "changes" in inputs.skipped_kinds
    comparison = Comparison(
        tuple(returns.split()), tolerance, exact_zeros, exact_type, extra_keys, may_change
    )
    contract = Contract(function, inputs, comparison, through)
    titles = f"{function} on random inputs", f"{function} on random edge cases"
    checks = _checks(
        function, lambda it: it.key.hidden_suite(contract, it.seed), True, through, titles, points, requires
    )
    vars(checks[0])["contract"] = contract  # For `audit`, which writes the examples from it.
    return checks


def example_checks(
    function: str,
    points: tuple[float, float] = (1, 1),
    *,
    through: Function | None = None,
    requires: str = "",
) -> tuple[TestFunction, TestFunction]:
    """The same two checks for practice, on the examples that `audit --update` writes."""
    titles = f"{function} on ordinary examples", f"{function} on edge cases"
    checks = _checks(
        function, lambda it: it.key.practice_suite(function), False, through, titles, points, requires
    )
    vars(checks[0])["examples_of"] = vars(checks[1])["edge_examples_of"] = function
    return checks


def _checks(
    name: str,
    suite_of: Callable[[Exercise], Suite],
    hidden: bool,
    through: Function | None,
    titles: tuple[str, str],
    points: tuple[float, float],
    requires: str,
) -> tuple[TestFunction, TestFunction]:
    if np.shape(points) != (2,):
        raise ValueError("points takes two numbers, for ordinary inputs and for edges, as in (2, 0.5).")

    def run(exercise: Exercise, kind: str, verify: Callable[..., None]) -> None:
        suite = suite_of(exercise)

        def attempt(function: Function) -> None:
            """A hidden check takes its hint from the same failure in practice, which saves working it out."""
            key = name, kind, isinstance(function, WithRightHelpers)
            try:
                verify(suite, seen_through(through, function), exercise.failures.get(key) if hidden else None)
            except CheckFailure as failure:
                if not (hidden or raised_by_child(failure)):
                    exercise.failures[key] = failure
                raise

        try:
            exercise.check(name, attempt)
        except BaseException as error:
            # An absent or unwritten function is reported as that by the second check too.
            if not isinstance(error, NotImplementedError) and getattr(error, "name", None) != name:
                exercise.passed[name, kind, hidden] = False
            raise
        exercise.passed[name, kind, hidden] = True

    def ordinary(exercise: Exercise) -> None:
        run(exercise, "ordinary", verify_ordinary)

    def edges(exercise: Exercise) -> None:
        if exercise.passed.get((name, "ordinary", hidden)) is False:
            raise Stopped("blocked", "is tried on edge cases once it is right on ordinary inputs")
        # After the practice examples have passed, a hidden check is there to catch special-casing of them.
        is_repeat = hidden and exercise.passed.get((name, "edges", False))
        run(exercise, "edges", partial(verify_edges, sample_seed=exercise.seed if is_repeat else None))

    for check, title, worth in zip((ordinary, edges), titles, points, strict=True):
        check.__doc__ = title
        vars(check)["suite_of"] = suite_of  # The engine has it drawn once, for all submissions.
        pytest.mark.points(worth)(pytest.mark.requires(*requires.split())(check))
    return ordinary, edges
