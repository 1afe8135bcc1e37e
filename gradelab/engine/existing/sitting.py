"""A sitting: one answer and some test files, in a child where pytest runs them."""

import re
from collections.abc import Callable
from typing import Any, TypeVar

import msgspec
from msgspec import msgpack
from msgspec.structs import replace

from gradelab.course.limits import Limits
from gradelab.course.source import is_notebook
from gradelab.engine.failures import Failure, explain_failure
from gradelab.sandbox.inside.marks import Description, Position
from gradelab.sandbox.inside.messages import DECOY, Collected, Ending, Plan
from gradelab.sandbox.standin.answer import Conditions, RemoteAnswer
from gradelab.sandbox.standin.connection import GARBLED, Stopped
from gradelab.sandbox.standin.proxies import MissingName
from gradelab.sandbox.wire.exceptions import revived
from gradelab.support.errors import GraderFault
from gradelab.support.text import printable

Reply = TypeVar("Reply")
# The exceptions that are explained in words of their own.
TOLD_APART = {cls.__name__: cls for cls in (NotImplementedError, TypeError, AttributeError)}


class Sitting:
    """The tests import the answer as plain Python would. Only if pytest then cannot collect them is the
    answer loaded first, line by line, so that a bad line or a missing name loses only what depends on it.

    `open_answer(is_loaded_first)` gives the answer, not yet begun. `limits` are for collecting.
    """

    def __init__(self, open_answer: Callable[[bool], RemoteAnswer], plan: Plan, limits: Limits) -> None:
        self._open_answer, self._plan, self._limits = open_answer, plan, limits
        self._numbers: dict[Position, int] = {}
        self._is_collected = False
        self.errors: dict[str, Ending] = {}  # Why a file or a folder could not be collected.
        self.answer = open_answer(False)
        program = self.answer.loading.program
        # Plain Python cannot import a notebook, and would mix up two modules of one name.
        helpers = {name.rpartition("/")[2] for name in plan.files} - {"__init__.py"}
        self._is_loaded_first = False
        if not self.answer.loading.is_plain or any(
            program.place_of(path) in helpers for path in program.sources
        ):
            self._load_first()

    def collect(self) -> None:
        """Raises Stopped if the answer ends or hangs each child in which the tests are imported."""
        if self._is_collected:
            return
        try:
            self._collect()
        except Stopped:
            if self._is_loaded_first:
                raise
            self.errors = {"": Ending("aborted")}
        if self.errors and not self._is_loaded_first:
            self._load_first()
            self._collect()
        self._is_collected = True

    def describe(self) -> list[Description]:
        return self._ask(list[Description], self._limits, "describe")

    def run(self, position: Position, following: Position | None, limits: Limits) -> Ending:
        """Raises Stopped if the child is lost. The next test then gets a new one."""
        if position not in self._numbers:
            causes = (ending for path, ending in self.errors.items() if position[0].startswith(path))
            return next(causes, Ending("failed", "pytest does not find this test with your code."))
        after = self._numbers.get(following, DECOY) if following else DECOY
        ending = self._ask(Ending, limits, "run_test", self._numbers[position], after)
        if ending.outcome == "aborted":
            self.close()
        return ending

    def run_decoy(self) -> Ending | None:
        """None if the child that ran the last test is gone."""
        return self._ask(Ending, self._limits, "run_test", DECOY, DECOY) if self._is_collected else None

    def explain(self, ending: Ending | Stopped, limits: Limits) -> tuple[BaseException, Failure] | None:
        """The error that ended a test, rebuilt here, and its words. None for a pass."""
        error = ending if isinstance(ending, Stopped) else _error_of(ending)
        if error is None:
            return None
        is_named = isinstance(ending, Ending) and ending.function.isidentifier()
        self.answer.called = [ending.function[:100]] if is_named else []  # type: ignore[union-attr]
        self.answer.used_names = self._names_in_tests()
        failure = explain_failure(error, self.answer, limits)
        if isinstance(ending, Ending) and ending.raised and not ending.raised.frames:
            text = failure.message.replace("Your code raised", "With your code, the test raised", 1)
            failure = failure._replace(message=text)
        return error, failure

    def close(self) -> None:
        self._is_collected = False
        self.answer.close()

    def _names_in_tests(self) -> set[str]:
        """What the tests may use of the answer: the names that they import, or write after a dot."""
        text = b"\n".join(self._plan.files.get(path, b"") for path in self._plan.paths).decode(
            errors="replace"
        )
        uses = [text] if "import *" in text else re.findall(r"import +\([^)]*|import .*|\.\w+", text)
        return set(re.findall(r"\w+", " ".join(uses)))

    def _load_first(self) -> None:
        self.close()
        self.answer, self._is_loaded_first = self._open_answer(True), True

    def _collect(self) -> None:
        program = self.answer.loading.program
        places = {program.place_of(path): path for path in program.sources}
        files, usual = self._plan.files, f"{self._plan.exercise}.py"
        if is_notebook(program.path):  # A test may read it, or run it as a script.
            files = files | {f"exercises/{usual}": program.sources[program.path].encode()}
        places.setdefault(usual, program.path)
        plan = replace(self._plan, files=files, places=places, is_loaded_first=self._is_loaded_first)
        collected = self._ask(Collected, self._limits, "collect", msgpack.encode(plan))
        self._numbers = {position: number for number, position in enumerate(collected.positions)}
        self.errors = collected.errors

    def _ask(self, kind: type[Reply], limits: Limits, operation: str, *values: Any) -> Reply:
        try:
            self.answer.begin(Conditions(None, limits, keeps_objects=True))
            return msgpack.decode(self.answer.request("", operation, *values), type=kind)
        except (GraderFault, KeyboardInterrupt):
            raise
        except BaseException as error:
            self._is_collected = False
            if isinstance(error, Stopped):
                raise
            self.answer.close()
            is_unreadable = isinstance(error, msgspec.DecodeError | TypeError)
            raise Stopped(
                "crashed", GARBLED if is_unreadable else "broke pytest", is_deliberate=True
            ) from None


def _error_of(ending: Ending) -> BaseException | None:
    text = printable(ending.text)
    match ending.outcome:
        case "passed":
            return None
        case "raised" if ending.raised:
            cls = TOLD_APART.get(ending.raised.builtin, Exception)
            return revived(cls(ending.raised.message), ending.raised)
        case "missing":
            return MissingName(text, name=text[:100])
        case "skipped":
            return AssertionError(f"The test was skipped, and only a pass earns points. {text}")
        case "aborted":
            return Stopped("crashed", "ended pytest", is_deliberate=True)
    return AssertionError(text)
