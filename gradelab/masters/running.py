"""Runs a plan of cells and tests in the sandbox, from the grader's side."""

import random
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass, field
from functools import partial
from itertools import compress
from pathlib import Path
from typing import Any

import msgspec
from msgspec import msgpack

from gradelab.course.limits import MIB, Limits
from gradelab.masters.alignment import Plan, Step
from gradelab.masters.cases import Case, Effect, Verdict, judge
from gradelab.masters.model import Question
from gradelab.sandbox.launch import Sandbox
from gradelab.sandbox.launch.setup import Role
from gradelab.sandbox.standin.codec import GraderCodec
from gradelab.sandbox.standin.connection import GARBLED, Connection, Stopped
from gradelab.sandbox.wire.copying import flatten
from gradelab.sandbox.wire.exceptions import RemoteError
from gradelab.support.errors import GraderFault

MOST_STOPS = 4  # After this many cells or tests have ended the process, the rest of the notebook is given up.
SLOW_CELLS = 10  # How many cells may each take all the time that a cell has.
GIVEN_UP = Verdict("blocked", 0, "Too many cells before this one ran out of time or ended Python.")
# Each child gets its own copy of the smallest files, which it may change. It reads the others through links.
COPIED_FILES, COPIED_BYTES = 100, 4 * MIB
Test = tuple[str, int]  # A question's name, and the number of one of its cases.


@dataclass
class Trace:
    """What one run of a plan showed."""

    verdicts: dict[Test, Verdict] = field(default_factory=dict)
    effects: dict[Step | Test, Effect] = field(default_factory=dict)
    stops: dict[Step | Test, Stopped] = field(default_factory=dict)
    # What ran before the process was shown anything hidden. Only this may be quoted to the student.
    public: set[Step | Test] = field(default_factory=set)
    replaced: set[str] = field(default_factory=set)  # What a test that passed relied on, and was not itself.
    seconds: list[float] = field(default_factory=list)

    def only(self, kept: set[Step | Test]) -> "Trace":
        verdicts = {test: verdict for test, verdict in self.verdicts.items() if test in kept}
        return Trace(
            verdicts, {step: self.effects[step] for step in self.effects if step in kept}, self.stops
        )

    def verdict(self, question: Question, number: int) -> Verdict:
        is_excused = question.cases[number].is_excused
        return Verdict("passed") if is_excused else self.verdicts.get((question.name, number), GIVEN_UP)

    def earned(self, question: Question, hidden: bool | None = None) -> float:
        """The points of its hidden tests, of its visible ones, or of both."""
        verdicts = [self.verdict(question, number) for number in range(len(question.cases))]
        if question.all_or_nothing and any(verdict.outcome != "passed" for verdict in verdicts):
            return 0
        counted = [hidden in (None, question.counts_as_hidden(case)) for case in question.cases]
        return round(sum(verdict.points for verdict in compress(verdicts, counted)), 9)


class Kernel:
    def __init__(self, connection: Connection, seeding: str, limits: Limits) -> None:
        self._connection, self._seeding = connection, seeding
        self._budget = SLOW_CELLS * limits.cpu_seconds + limits.wait_seconds

    def run(self, form: str, code: str, is_seeded: bool = False, is_for_marker: bool = False) -> Effect:
        """Raises Stopped if it runs out of time or ends the process."""
        # Each cell has the whole limit, until the notebook as a whole has used up its budget.
        self._connection.grace = min(self._connection.cpu_seconds(), self._budget)
        request = flatten((form, code, self._seeding if is_seeded else "", is_for_marker), {})
        try:
            reply = self._connection.request("run_cell", *request)
            return msgpack.decode(reply, type=Effect)
        except (RemoteError, msgspec.DecodeError, TypeError):
            raise Stopped("crashed", GARBLED) from None


@dataclass
class Runner:
    sandbox: Sandbox
    packages: list[str]
    seeding: str
    limits: Limits
    trusted: list[str] = field(default_factory=list)  # Names that tests rely on, which no answer need define.
    builtins: list[str] = field(default_factory=list)  # Names for which tests get Python's own builtin.
    left_out: list[str] = field(default_factory=list)  # The student's files that the notebook does not get.

    @contextmanager
    def kernel(self, given: Mapping[str, Path], own: Mapping[str, bytes]) -> Iterator[Kernel]:
        """The course's files are `given`, and replace any of the student's `own` with the same name."""
        files, linked, size = dict(own), [], 0
        for count, name in enumerate(sorted(given, key=lambda name: given[name].stat().st_size)):
            size += given[name].stat().st_size
            if size <= COPIED_BYTES and count < COPIED_FILES:
                files[name] = given[name].read_bytes()
            else:
                linked.append((name, str(given[name])))
        process = self.sandbox.start(self.packages, Role("cells", runs_cells=True, files=tuple(linked)))
        no_peer: Any = None  # Only plain values cross.
        with closing(
            Connection(process, self.limits, partial(GraderCodec, no_peer, function_named=no_peer))
        ) as connection:
            connection.begin(0, self.limits, False)
            try:
                request = flatten((msgpack.encode(files), self.trusted, self.builtins, self.left_out), {})
                connection.request("open_notebook", *request)
            except Stopped as stopped:  # None of the student's code has run.
                raise GraderFault(f"The sandbox did not take the notebook: it {stopped.reason}.") from None
            yield Kernel(connection, self.seeding, self.limits)

    def run(
        self,
        plan: Plan,
        given: Mapping[str, Path],
        own: Mapping[str, bytes],
        for_marker: Sequence[int] = (),
        stops: Mapping[Step | Test, Stopped] | None = None,
    ) -> Trace:
        """When a cell or test ends its process, the run begins again without it, so it loses only itself.

        `for_marker` numbers the cells whose output is wanted. `stops` are known from an earlier run.
        """
        stops = dict(stops or {})
        while True:
            trace = Trace(stops=stops)
            with self.kernel(given, own) as kernel:
                if self._follow(plan, kernel, trace, for_marker) or len(stops) >= MOST_STOPS:
                    return trace

    def _follow(self, plan: Plan, kernel: Kernel, trace: Trace, for_marker: Sequence[int]) -> bool:
        is_public = True
        for key, case in _flattened(plan):
            is_public &= not (case and case.is_hidden)
            trace.public.update([key] * is_public)
            was_known, began = key in trace.stops, time.monotonic()
            try:
                if isinstance(key, Step) and not was_known:
                    trace.effects[key] = kernel.run("", key.code, True, key.number in for_marker)
                elif case and not isinstance(key, Step) and not was_known:
                    self._test(key, case, kernel, trace)
            except Stopped as stopped:
                trace.stops[key] = stopped
            trace.seconds.append(time.monotonic() - began)
            if (stop := trace.stops.get(key)) and not isinstance(key, Step):
                trace.verdicts[key] = verdict_on(stop)
            if stop and not was_known:
                return False
            if 0 < self.limits.submission_seconds < sum(trace.seconds):
                trace.stops[key] = Stopped("timeout", "used up the time for a submission", stalled=True)
                break
        return True

    def _test(self, test: Test, case: Case, kernel: Kernel, trace: Trace) -> None:
        effect = trace.effects[test] = kernel.run(case.form, case.code, is_seeded=not test[1])
        verdict = trace.verdicts[test] = judge(case, effect)
        if verdict.points or verdict.outcome == "passed":
            trace.replaced.update(effect.replaced)
            # A process in which this decoy passes is not running its tests honestly.
            decoy = "assert {} == {}".format(*random.SystemRandom().sample(range(1000), 2))
            if not kernel.run(case.form, f"def test(): {decoy}" if case.form == "function" else decoy).error:
                trace.replaced.add("assert")


def verdict_on(stop: Stopped) -> Verdict:
    """In fixed words, since a process that has seen a hidden test can choose how it ends."""
    if stop.outcome == "timeout":
        return Verdict("timeout", 0, f"Your code {stop.reason}.")
    return Verdict("crashed", 0, "Your code ended Python, or used more memory or disk than it may.")


def _flattened(plan: Plan) -> Iterator[tuple[Step | Test, Case | None]]:
    for step in plan:
        if isinstance(step, Step):
            yield step, None
        else:
            yield from (((step.name, number), case) for number, case in enumerate(step.cases))
