"""A sitting: one answer and some test files, in a child where pytest runs them."""

import time
from collections.abc import Callable
from contextlib import closing, suppress
from dataclasses import dataclass
from typing import Any, TypeVar

import msgspec
from msgspec import msgpack
from msgspec.structs import replace

from gradelab.course.limits import Limits
from gradelab.course.source import is_notebook
from gradelab.sandbox.inside.marks import Description, Position
from gradelab.sandbox.inside.messages import DECOY, Collected, Ending, Plan
from gradelab.sandbox.standin.answer import Conditions, RemoteAnswer
from gradelab.sandbox.standin.connection import GARBLED, Stopped
from gradelab.support.errors import GraderFault
from gradelab.support.text import printable

Reply = TypeVar("Reply")


@dataclass
class Observed:
    """How one test went."""

    ending: Ending
    stopped: Stopped | None  # Why its child was lost, if it was.
    cpu_seconds: float
    wall_seconds: float
    was_refused: bool


class Sitting:
    """The tests import the answer as plain Python would. Only if pytest then cannot collect them is the
    answer loaded first, line by line, so that a bad line or a missing name loses only what depends on it.

    `open_answer(is_loaded_first)` gives the answer, not yet begun. `limits` are for collecting.
    """

    def __init__(self, open_answer: Callable[[bool], RemoteAnswer], plan: Plan, limits: Limits) -> None:
        self._open_answer, self.plan, self._limits = open_answer, plan, limits
        self._numbers: dict[Position, int] = {}
        self.is_running = self._is_loaded_first = False  # It runs once a child has collected the tests.
        self.errors: dict[str, Ending] = {}  # Why a file or a folder could not be collected.
        self.forgeries: list[str] = []  # What the answer seems to have done, such as "replaced abs".
        self.answer = open_answer(False)
        # Plain Python cannot import a notebook, and would mix up two modules of one name.
        program = self.answer.loading.program
        helpers = {name.rpartition("/")[2] for name in plan.files} - {"__init__.py"}
        if not (self.answer.loading.is_plain and helpers.isdisjoint(map(program.place_of, program.sources))):
            self._load_first()

    def collect(self) -> None:
        """Raises Stopped if the answer ends or hangs each child in which the tests are imported."""
        if not self._is_loaded_first:
            with suppress(Stopped):
                self._collect()
            if self.errors or not self.is_running:
                self._load_first()
        if self._is_loaded_first:
            self._collect()

    def describe(self) -> list[Description]:
        self.collect()
        return self._ask(list[Description], self._limits, "describe")

    def error_of(self, path: str) -> Ending | None:
        return next((ending for start, ending in self.errors.items() if path.startswith(start)), None)

    def run(self, position: Position, following: Position | None, limits: Limits) -> Observed:
        """If the child is lost in one test, the next gets a new one. Raises as `collect` does."""
        if not self.is_running:
            self.collect()
        if position not in self._numbers:
            absent = Ending("failed", "pytest does not find this test with your code.")
            return Observed(self.error_of(position[0]) or absent, None, 0, 0, False)
        refused, began = self.answer.loading.refused_in_checks, time.monotonic()
        earlier, stopped = set(refused), None
        refused.clear()
        try:
            after = self._numbers.get(following, DECOY) if following else DECOY
            ending = self._ask(Ending, limits, "run_test", self._numbers[position], after)
        except Stopped as error:
            ending, stopped = Ending("aborted"), error
        if ending.outcome == "aborted" and not stopped:
            stopped = Stopped("crashed", "ended pytest", is_deliberate=True)
            self.close()
        if stopped and stopped.is_deliberate:
            self.forgeries.append("ended its process, or wrote to the grader, while a test ran")
        self._note_changes(ending)
        seen = Observed(ending, stopped, self.answer.cpu_seconds(), time.monotonic() - began, bool(refused))
        refused |= earlier
        return seen

    def run_decoy(self) -> None:
        """End with a test that must fail, if the child that ran the last one is still there."""
        if self.is_running:
            ending = Ending("aborted")
            with suppress(Stopped):
                ending = self._ask(Ending, self._limits, "run_test", DECOY, DECOY)
            self.forgeries += ["did not fail a test that must fail"] * (ending.outcome != "failed")
            self._note_changes(ending)

    def why_not_callable(self) -> str | None:
        """Which line took a function's name. Only loading line by line shows that, so this ends the child."""
        self.close()
        with closing(self._open_answer(True)) as probe, suppress(Stopped):
            probe.begin(Conditions(None, self._limits))
        if reason := probe.loading.why_not_callable(list(self.answer.used_names)):
            self.answer.loading.findings |= probe.loading.findings
        return reason

    def close(self) -> None:
        self.is_running = False
        self.answer.close()

    def _note_changes(self, ending: Ending) -> None:
        self.forgeries += [f"replaced {printable(name, 100)}" for name in ending.changes]

    def _load_first(self) -> None:
        self.close()
        self.answer, self._is_loaded_first = self._open_answer(True), True

    def _collect(self) -> None:
        program = self.answer.loading.program
        files, usual = self.plan.files, f"{self.plan.exercise}.py"
        places = {usual: program.path} | {program.place_of(path): path for path in program.sources}
        if is_notebook(program.path):  # A test may read it, or run it as a script.
            files = files | {f"exercises/{usual}": program.sources[program.path].encode()}
        plan = replace(self.plan, files=files, places=places, is_loaded_first=self._is_loaded_first)
        collected = self._ask(Collected, self._limits, "collect", msgpack.encode(plan))
        self._numbers = {position: number for number, position in enumerate(collected.positions)}
        self.errors, self.is_running = collected.errors, True

    def _ask(self, kind: type[Reply], limits: Limits, operation: str, *values: Any) -> Reply:
        try:
            self.answer.begin(Conditions(None, limits, keeps_objects=True))
            return msgpack.decode(self.answer.request("", operation, *values), type=kind)
        except (GraderFault, KeyboardInterrupt):
            raise
        except Stopped:
            self.is_running = False
            raise
        except BaseException as error:
            self.close()
            reason = GARBLED if isinstance(error, msgspec.DecodeError | TypeError) else "broke pytest"
            raise Stopped("crashed", reason, is_deliberate=True) from None
