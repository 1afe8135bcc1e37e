"""The solution, wherever it could meet a value that an answer chose. It then runs in a child of its own."""

from collections.abc import Callable
from contextlib import suppress
from typing import Any

from gradelab.sandbox.standin.answer import Conditions, RemoteAnswer
from gradelab.sandbox.standin.proxies import Module


class ConfinedSolution:
    """Serves one answer to one exercise. Its child starts when a check first uses it."""

    def __init__(self, answer: RemoteAnswer, open_solution: Callable[[], RemoteAnswer]) -> None:
        self._answer, self._open = answer, open_solution
        self._solution: RemoteAnswer | None = None
        self._conditions: Conditions | None = None  # Those under which the child last began a check.

    @property
    def module(self) -> Module:
        return self._begun().module  # type: ignore[no-any-return]

    def variant(self, source: str, name: str) -> Callable[..., Any]:
        """The function `name` of a variant, which is the solution with `source` run after it."""

        def function(*args: Any, **keywords: Any) -> Any:
            return self._begun().request(name, "call_variant", source, name, args, keywords)

        return function

    def end(self) -> None:
        if self._solution:
            self._solution.end()

    def close(self) -> None:
        if self._solution:
            self._solution.close()

    def _begun(self) -> RemoteAnswer:
        if not self._solution:
            self._solution = self._open()
            self._solution.on_request = self._on_request
        if self._conditions is not self._answer.conditions:
            self._conditions = self._answer.conditions
            self._solution.begin(self._conditions)
        return self._solution

    def _on_request(self, make: Callable[[], Any]) -> Any:
        """While the answer waits for the solution, the answer is the caller, and it pays for the time."""
        solution = self._begun()
        is_for_answer, before = self._answer.is_waiting_for_check, solution.cpu_seconds()
        self._answer.has_met_solution |= is_for_answer
        try:
            return make()
        except Exception as error:
            with suppress(AttributeError):
                object.__delattr__(error, "raised")  # Its lines are the solution's, and not the student's.
            raise
        finally:
            if is_for_answer:
                self._answer.charge(solution.cpu_seconds() - before)
