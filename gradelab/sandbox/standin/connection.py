"""The grader's side of a connection to one child: requests, callbacks, and the clocks."""

import signal as signals
from collections.abc import Callable
from io import BytesIO
from random import Random
from threading import current_thread, main_thread
from time import monotonic, thread_time  # Bound now, in case a check patches the time module.
from typing import Any, Literal

import msgspec

from gradelab.course.limits import CROSSING_FACTOR, MIB, OUTPUT_BYTES, Limits
from gradelab.sandbox.launch.process import EXITED, HUNG_UP, Process
from gradelab.sandbox.standin.access import Access
from gradelab.sandbox.standin.codec import GraderCodec
from gradelab.sandbox.wire.codec import too_large
from gradelab.sandbox.wire.copying import unflatten
from gradelab.sandbox.wire.exceptions import Raised, RemoteError
from gradelab.sandbox.wire.frames import HEADER, signal, sizes
from gradelab.sandbox.wire.kinds.kind import PastLimit, Unsendable
from gradelab.support.errors import GraderFault

SAMPLE_SECONDS = 0.05
READING_SECONDS = 0.01  # Between looks at the CPU clock, which cost as much as a small call does.
START_SECONDS = 120
# The child's share of a crossing cannot be measured in trust. It is taken to be this multiple of our own.
CHILD_SHARE = 1.5
GARBLED = "wrote over its connection to the grader"
# Samples come at uneven intervals, so that an answer cannot be awake for each and asleep between them.
_jitter = Random().uniform

Stop = Literal["timeout", "crashed", "failed", "blocked", "grader_error"]


class Stopped(BaseException):
    """The child is gone. Not an Exception, so that a check cannot catch it by accident."""

    def __init__(
        self,
        outcome: Stop,
        reason: str,
        stalled: bool = False,
        is_deliberate: bool = False,
        is_from_crossing: bool = False,
    ) -> None:
        super().__init__(reason)
        self.outcome, self.reason, self.stalled = outcome, reason, stalled
        self.is_deliberate = is_deliberate  # The answer ended its process, or wrote to the grader.
        self.is_from_crossing = is_from_crossing  # It might have passed, had it shared the check's process.


def own_time_limited(limits: Limits | None) -> None:
    """Stop the check that begins now if its own code never ends, as on a huge number from the answer."""
    if hasattr(signals, "setitimer") and current_thread() is main_thread():
        if limits and signals.getsignal(signals.SIGPROF) is not _stop_check:
            signals.signal(signals.SIGPROF, _stop_check)
        signals.setitimer(signals.ITIMER_PROF, 2 * CROSSING_FACTOR * limits.cpu_seconds if limits else 0)


def _stop_check(*_: object) -> None:
    raise Stopped("timeout", "gave a value that kept the check busy for too long")


class Connection:
    def __init__(self, process: Process, limits: Limits, new_codec: Callable[[Limits], GraderCodec]) -> None:
        self._process, self._limits, self._new_codec = process, limits, new_codec
        self._buffer = bytearray()
        self._access = Access()
        self._preface = b""  # Goes out with the next request, to save a message.
        self._depth = 0  # Of requests, which nest when a callback calls the answer.
        self._must_forget = True
        self.is_open = True
        # Gets what the child says unasked, such as the line that it is loading. The values are untrusted.
        self.on_notice: Callable[..., None] | None = None
        self.forget_objects()
        # No student code has run yet, so whatever goes wrong here is our fault.
        if process.read(START_SECONDS) != signal("ready"):
            self.close()
            raise GraderFault(f"The sandbox did not start: its process {process.ending()}.")
        self._reset_clocks()

    def forget_objects(self) -> None:
        self.codec = self._new_codec(self._limits)
        self.received = 0
        self._memory_before: int | None = None

    def begin(self, seed: int | None, limits: Limits, keep_objects: bool) -> None:
        """Start a check, with new clocks."""
        self._limits = limits
        if not keep_objects:
            self.forget_objects()
        self._reset_clocks()
        # A preface that is still here was never sent, so the child has yet to hear what it said.
        self._must_forget = not keep_objects or (self._must_forget and bool(self._preface))
        self._preface = signal("begin", seed, OUTPUT_BYTES, limits.value_mib, not self._must_forget)

    @property
    def is_busy(self) -> bool:
        return self._depth > 0

    def undo(self) -> None:
        self.codec.undo()
        self._access.undo()

    def close(self) -> None:
        if self.is_open:
            self.is_open = False
            self._buffer = bytearray()
            self._process.stop()

    def cpu_seconds(self) -> float:
        """The child's CPU time in this check."""
        return self._process.cpu_seconds() - self._started if self.is_open else 0

    def request(self, operation: str, *values: Any) -> Any:
        """Send a request, serve the callbacks that it makes, and return its result or raise RemoteError."""
        self._depth += 1
        if self._depth == 1:
            self._own_seconds -= thread_time()
        try:
            self._send(self.codec.pack(operation, list(values)))
            while (reply := self._receive())[0] == "callback":
                self._send(self._call_back(*reply[1]))
        except BaseException:
            self.close()  # The child is in the middle of a call that will never be finished.
            raise
        finally:
            self._depth -= 1
            if not self._depth:
                self._own_seconds += thread_time()
        if reply[0] == "raise":
            raise reply[1]
        return reply[1]

    def _reset_clocks(self) -> None:
        self._started = self._process.cpu_seconds()
        self._own_seconds = self._waited = self._next_reading = 0.0
        self.grace = 0.0  # CPU time that the child may use beyond its limit.
        self._until_sample = SAMPLE_SECONDS
        self.output = ""

    def _call_back(
        self, operation: str, target: Any, args: tuple[Any, ...], keywords: dict[str, Any]
    ) -> list[bytes]:
        try:
            result = self._access.perform(operation, target, args, keywords)
        except (AssertionError, GraderFault):
            raise  # A verdict, which the answer must not get to catch.
        except Exception as error:
            error.__cause__ = None
            return self.codec.pack("raise", [error])
        return self.codec.pack("return", [result])

    def _send(self, pieces: list[bytes]) -> None:
        pieces[0], self._preface = self._preface + pieces[0], b""
        for piece in pieces:
            rest = memoryview(piece)
            while rest:
                rest = rest[self._wait(lambda timeout: self._process.write(rest, timeout) or None) :]  # noqa: B023

    def _receive(self) -> tuple[str, Any]:
        """The next reply or callback, validated. Everything in it is untrusted."""
        while True:
            try:
                kind, values = self.codec.unpack(*self._read_frame())
                if kind == "return":
                    return kind, values[0]
                if kind == "raise":
                    return kind, RemoteError(values[0], msgspec.convert(values[1], Raised))
                if kind == "callback" and self.codec.holds(values[1]):
                    return kind, (values[0] + "", values[1], *unflatten(*values[2:]))
                self._hear(kind, *values)
            except PastLimit as error:
                raise Stopped("failed", f"gave a value that {error}", is_from_crossing=True) from None
            except Unsendable as error:
                reason = f"gave a value that gradelab cannot take from its process: it {error}"
                raise Stopped("grader_error", reason) from None
            except GraderFault:
                raise
            except Exception:
                raise Stopped("crashed", GARBLED, is_deliberate=True) from None

    def _hear(self, kind: str, *values: Any) -> None:
        if kind == "print":
            self.output += values[0][: OUTPUT_BYTES - len(self.output)]
        elif kind == "notice" and values[0] == "signal":
            from gradelab.sandbox.launch.family import send_signal

            send_signal(self._process.pid, *values[1:])
        elif kind == "notice" and self.on_notice:
            self.on_notice(*values)
        elif kind == "unsendable":
            raise (PastLimit if values[1] else Unsendable)(values[0][:200] + "")
        elif kind == "out of memory":
            limit = f"the {self._limits.memory_mib} MiB that the memory_mib setting allows"
            raise Stopped("failed", f"could not be given its arguments within {limit}", is_from_crossing=True)
        else:
            raise ValueError("unknown message")

    def _read_frame(self) -> tuple[bytes, Callable[[int], bytes]]:
        self._fill(HEADER.size)
        structure, blobs = sizes(self._buffer)
        if structure > self._limits.structure_bytes or blobs > self._limits.value_bytes:
            raise too_large(self._limits)
        self._count(32 * structure + blobs)
        middle, end = HEADER.size + structure, HEADER.size + structure + blobs
        self._fill(end)
        with memoryview(self._buffer) as view:
            parts = bytes(view[HEADER.size : middle]), BytesIO(view[middle:end]).read
        del self._buffer[:end]
        return parts

    def _count(self, size: int) -> None:
        """A check may be sent any amount, as long as it does not pile up in the grader's memory."""
        step = self._limits.value_bytes // 4
        before, self.received = self.received, self.received + size
        if self.received // step > before // step:
            import psutil

            memory = psutil.Process().memory_info().rss
            self._memory_before = self._memory_before or memory
            if memory - self._memory_before > 6 * self._limits.value_bytes:
                most = 6 * self._limits.value_bytes // MIB
                raise PastLimit(f"took one check past {most} MiB in all (six times the value_mib setting)")

    def _fill(self, size: int) -> None:
        while len(self._buffer) < size:
            data = self._wait(self._process.read)
            if not data:
                self.close()
                ending = self._process.ending()
                raise Stopped("crashed", ending, is_deliberate=ending.startswith((EXITED, HUNG_UP)))
            self._buffer += data

    def _wait(self, attempt: Callable[[float], Any]) -> Any:
        """Repeat `attempt` until it gives something, or the child runs out of time.

        Only time in which the child chose to be idle counts as waiting, so a busy machine fails nobody.
        """
        while True:
            before = monotonic()
            result = attempt(max(self._until_sample, 0))
            now = monotonic()
            self._until_sample -= now - before
            if now > self._next_reading:
                self._next_reading = now + READING_SECONDS
                self._check_cpu()
            if result is not None:
                return result
            self._until_sample = SAMPLE_SECONDS * _jitter(0.5, 1.5)
            self._waited += SAMPLE_SECONDS * self._process.is_waiting()
            if self._waited > self._limits.wait_seconds:
                raise Stopped("timeout", f"slept or waited for {self._limits.wait_seconds:g} s", stalled=True)

    def _check_cpu(self) -> None:
        """Time spent crossing is not the answer's doing. It has its own limit, for an endless exchange."""
        limit, child = self._limits.cpu_seconds, self.cpu_seconds() - self.grace
        own = self._own_seconds + thread_time()
        if child - CHILD_SHARE * own > limit or child + own > CROSSING_FACTOR * limit:
            raise Stopped("timeout", f"was still running after {limit:g} s", is_from_crossing=own > limit / 2)
