"""The `exercise` fixture: one answer with its answer key, and what has been found wrong in it so far."""

from collections import Counter
from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext
from typing import Any, Protocol

from gradelab import common
from gradelab.checks.calls import Function
from gradelab.checks.declared.cases import WithRightHelpers
from gradelab.checks.declared.edges import listed
from gradelab.checks.declared.key import AnswerKey
from gradelab.checks.failure import CheckFailure, share_of
from gradelab.common import Mistake
from gradelab.sandbox.standin.proxies import replacing
from gradelab.sandbox.wire.exceptions import raised_by_child
from gradelab.support.errors import GraderFault


class Solution(Protocol):
    """The solution in a confined process, where it may safely be given what an answer chose."""

    @property
    def module(self) -> Any: ...

    def variant(self, source: str, name: str) -> Function: ...


class Exercise:
    """`solution` is None in a handout, and when an answer is being debugged in this process.

    `set_aside()` gives a block of which the answer's output is forgotten, and perhaps its process.
    """

    def __init__(
        self,
        student: Any,
        key: AnswerKey,
        seed: int,
        solution: Solution | None = None,
        set_aside: Callable[[], AbstractContextManager[object]] = nullcontext,
    ) -> None:
        self.student, self.key, self.seed = student, key, seed
        self._solution, self._set_aside = solution, set_aside
        # For declared checks, by function and kind of input, and then by whether the check is hidden.
        self.passed: dict[tuple[str, str, bool], bool] = {}
        self.failures: dict[tuple[str, str, bool], CheckFailure] = {}  # Last: whether on the second try.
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
                self._try_again(name, helpers, verify, failure)
        except BaseException:
            self._has_failed[name] = True
            raise

    def mistakes(self, name: str) -> dict[Mistake, list[Function]]:
        """The wrong variants' versions of a function, as `agree` takes them. For hidden checks."""
        found: dict[Mistake, list[Function]] = {}
        for mistake, source, names in self.key.variants:
            if name in names:
                function = self._solution.variant(source, name) if self._solution else names[name]
                found.setdefault(mistake, []).append(function)
        return found

    def _try_again(
        self, name: str, helpers: list[str], verify: Callable[[Function], object], failure: Exception
    ) -> None:
        """Only pass or fail, the share of right parts and a mistake's fixed words leave the second try."""
        used: Counter[str] = Counter()
        own = {helper: getattr(self.student, helper, None) for helper in helpers}

        def substitute(helper: str) -> Function:
            def function(*args: Any, **keywords: Any) -> Any:
                used[helper] += 1
                if not self.key.has_solution:  # A handout can only find out which helpers are called.
                    return own[helper](*args, **keywords)  # type: ignore[misc]
                solution = self._solution.module if self._solution else self.key.solution
                return getattr(solution, helper)(*args, **keywords)

            return function

        helped = replacing(self.student, name, **{helper: substitute(helper) for helper in helpers})
        again: BaseException | None = None
        with self._set_aside():
            try:
                verify(WithRightHelpers(helped, used))
            except (GraderFault, KeyboardInterrupt):
                raise
            except BaseException as error:
                again = error
        if not used or (again is None and not self.key.has_solution):
            raise failure
        names = listed([helper for helper in helpers if helper in used])
        if not self.key.has_solution:
            verb = "fails its own checks" if len(used) == 1 else "fail their own checks"
            mistake = failure.mistake if type(failure) is CheckFailure else None
            note = f"{name} calls {names}, which {verb}. That may be why it fails too."
            raise _noted(failure, note, None if mistake and mistake.name in common.ALL else mistake)
        if again is not None:
            is_ours = type(again) is CheckFailure and not raised_by_child(again)
            stand_ins = "a right one in its place" if len(used) == 1 else "right ones in their place"
            note = f"This is with your own {names}. With {stand_ins}, {name} still fails."
            raise _noted(failure, note, vars(again)["mistake"] if is_ours else None, share_of(again))


def _noted(failure: Exception, note: str, mistake: Mistake | None, share: float | None = None) -> Exception:
    if type(failure) is CheckFailure:
        failure.args, failure.mistake = (f"{failure}\n{note}",), mistake
        failure.share = failure.share if share is None else max(share, failure.share)
    elif share:  # The exception came of the helper, and some parts of the result are right without that.
        return CheckFailure(f"It raises an exception.\n{note}", mistake, share)
    return failure
