"""The `exercise` fixture: one answer with its answer key, and what has been found wrong in it so far."""

from collections import Counter
from collections.abc import Callable
from typing import Any

from gradelab.checks.calls import Function
from gradelab.checks.declared.cases import WithRightHelpers
from gradelab.checks.declared.key import AnswerKey
from gradelab.checks.failure import CheckFailure
from gradelab.common import PARTLY_RIGHT, Mistake
from gradelab.sandbox.standin.proxies import replacing
from gradelab.support.errors import GraderFault


class Exercise:
    def __init__(self, student: Any, key: AnswerKey, seed: int) -> None:
        self.student, self.key, self.seed = student, key, seed
        # The failure of each function, by its name and whether the check is hidden.
        self.wrong_on_ordinary: dict[tuple[str, bool], BaseException] = {}
        self.right_on_edge_examples: set[str] = set()
        self._has_failed: dict[str, bool] = {}  # In the order in which functions were first checked.

    def check(self, name: str, verify: Callable[[Function], object]) -> None:
        """Run `verify` on the student's function `name`, and charge no slip twice.

        If it fails, it is tried again with the solution's version of each function that has failed already.
        Only functions that were checked before this one are replaced, or two could excuse each other.
        """
        self._has_failed.setdefault(name, False)
        earlier = list(self._has_failed)[: list(self._has_failed).index(name)]
        helpers = [helper for helper in earlier if self._has_failed[helper]]
        try:
            try:
                verify(getattr(self.student, name))
            except Exception as failure:
                if not helpers or isinstance(failure, GraderFault):
                    raise
                self._try_with_right_helpers(name, helpers, verify, failure)
        except BaseException:
            self._has_failed[name] = True
            raise

    def mistakes(self, name: str) -> dict[Mistake, list[Function]]:
        """The wrong variants' versions of a function, as `agree` takes them. For hidden checks."""
        found: dict[Mistake, list[Function]] = {}
        for mistake, function in self.key.mistaken(name):
            found.setdefault(mistake, []).append(function)
        return found

    def _try_with_right_helpers(
        self, name: str, helpers: list[str], verify: Callable[[Function], object], failure: Exception
    ) -> None:
        used: Counter[str] = Counter()

        def substitute(helper: str) -> Function:
            def function(*args: Any, **keywords: Any) -> Any:
                used[helper] += 1
                if not self.key.has_solution:  # A handout can only find out which helper is called.
                    raise NotImplementedError
                return getattr(self.key.solution, helper)(*args, **keywords)

            return function

        helped = replacing(self.student, name, **{helper: substitute(helper) for helper in helpers})
        try:
            verify(WithRightHelpers(helped, used))
        except Exception as again:
            names = " and ".join(used)
            if used and self.key.has_solution:
                raise _noted(
                    again, f"A right {names} stood in for yours, so this fault is in {name}."
                ) from None
            advice = f"{name} calls {names}: fix that first. In marking, a slip there costs points only once."
            if (
                used
                and getattr(failure, "mistake", None)
                and vars(failure)["mistake"].name == PARTLY_RIGHT.name
            ):
                vars(failure)["mistake"] = None  # That may be a fact about the helper.
            raise (_noted(failure, advice) if used else failure) from None
        if not (used and self.key.has_solution):
            raise failure


def _noted(error: Exception, note: str) -> Exception:
    if isinstance(error, CheckFailure):
        error.args = (f"{error}\n{note}",)
    return error
