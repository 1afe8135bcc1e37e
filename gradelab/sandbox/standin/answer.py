"""One exercise of one submission, kept loaded in a child that is replaced whenever it is lost."""

import gc
from collections import Counter
from collections.abc import Callable, Container, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property, partial
from threading import RLock
from typing import Any, NamedTuple

from numpy import ndarray

from gradelab.course.limits import MIB, TIMEOUTS_PER_FUNCTION, Limits
from gradelab.sandbox.loading.remote import RemoteLoading
from gradelab.sandbox.standin import honesty
from gradelab.sandbox.standin.codec import Deferred, GraderCodec
from gradelab.sandbox.standin.connection import Connection, Stopped, own_time_limited
from gradelab.sandbox.standin.inspection import code_from
from gradelab.sandbox.standin.proxies import Function, MissingName, Module
from gradelab.sandbox.standin.surroundings import Changes, Surroundings, sendable
from gradelab.sandbox.wire.classes import as_base
from gradelab.sandbox.wire.copying import flatten, thaw, unflatten
from gradelab.sandbox.wire.exceptions import Raised, RemoteError, raised_by_child
from gradelab.sandbox.wire.kinds.kind import same
from gradelab.sandbox.wire.operations import signature_from
from gradelab.sandbox.wire.proxies import INSPECTED, Proxy, is_proxy, link_of, while_decoding
from gradelab.support.errors import GraderFault

GARBAGE_BYTES = 8 * MIB
SHOWN_ITEMS = 200


@dataclass(frozen=True)
class Conditions:
    """What one check runs under."""

    seed: int | None  # For the global random number generators. None leaves them as they are.
    limits: Limits
    hidden: bool = False
    keeps_objects: bool = False  # Whether later checks may use what this one is given, through a fixture.
    trusted: Container[str] | None = None  # The operations in which its objects are believed. None is all.
    reads_logs: bool = False
    is_check_timed: bool = False  # Whether the check's own code, in this process, has a time limit too.

    @cached_property
    def trust(self) -> honesty.Trust:
        return honesty.Trust(self.trusted)


class Call(NamedTuple):
    label: str
    args: tuple[Any, ...]
    keywords: dict[str, Any]


def _as_it_is(value: Any) -> Any:
    """A copy of an argument that is small enough to be shown, since the call may change it."""
    is_small = (type(value) is ndarray and value.size <= SHOWN_ITEMS) or (
        type(value) is list and len(value) <= SHOWN_ITEMS
    )
    return value.copy() if is_small else value


def _no_call() -> None:
    return None


class RemoteAnswer:
    def __init__(self, loading: RemoteLoading) -> None:
        self.loading = loading
        self.module: Any = Module(self)
        self.stalled = self.was_used = False
        self.stopped: Stopped | None = None
        # The names of what this check called or found missing. The latest is last.
        self.called: list[str] = []
        self.used_names: set[str] = set()  # The names of the module that this check has used.
        self._last_call: Callable[[], Call | None] = _no_call
        self.keeps_objects = False  # Whether the objects of the latest check are still valid.
        self._connection: Connection | None = None
        self._conditions = Conditions(0, Limits())
        self._timeouts: Counter[str] = Counter()
        self._functions: dict[str, Function] = {}
        self._patched: set[str] = set()
        self._surroundings = Surroundings(None)
        self._sent_changes: Changes = ()
        self._is_discarded = False  # Its process was ended in the middle of a check.
        self.has_met_solution = False  # Whether this check has let it call the solution.
        # Wraps each request. The solution's child uses it to see on whose behalf it works.
        self.on_request: Callable[[Callable[[], Any]], Any] | None = None
        self._lock = RLock()  # A check may call the answer from several threads.

    def begin(self, conditions: Conditions) -> bool:
        """Start a check, and say whether earlier checks' objects are still valid.

        Raises Stopped if the answer cannot be loaded at all.
        """
        if self._conditions.hidden and not conditions.hidden:
            self.close()  # It has seen hidden inputs, and could print them now.
        self._conditions, self.has_met_solution, self._is_discarded = conditions, False, False
        self._surroundings = Surroundings(conditions.seed, conditions.reads_logs)
        self.called, self._last_call, self.was_used, self.stopped = [], _no_call, False, None
        if not (self._connection and self._connection.is_open):
            self.close()
            self._connection, self._patched, self._sent_changes = None, set(), ()
            self._connection = self.loading.connect(self._new_codec)
        continues, self.keeps_objects = self.keeps_objects, self.keeps_objects or conditions.keeps_objects
        self.was_used = continues  # The check may be using a value that an earlier one read.
        if not continues:
            self._collect_garbage()
            self._sent_changes, self.used_names = (), set()
        self._connection.begin(conditions.seed, conditions.limits, continues)
        self._time_check(conditions.limits)
        return continues

    def end(self) -> str:
        """Finish a check, and return what it printed."""
        self._time_check(None)
        if self._connection and not self.keeps_objects:
            self._connection.undo()
        return self._connection.output if self._connection else ""

    def close(self) -> None:
        self.keeps_objects, self.stopped, self._last_call = False, None, _no_call
        if self._connection:
            self._connection.close()
            self._connection.undo()
        self._collect_garbage()

    @contextmanager
    def set_aside(self) -> Iterator[None]:
        """Forget what the answer prints and calls in this block. If it met the solution, end its process."""
        assert self._connection
        output, refused = self._connection.output, set(self.loading.refused_in_checks)
        before = self.called[:], self._last_call, self.has_met_solution, self.stopped
        try:
            yield
        finally:
            if self.has_met_solution:
                self.close()
            self._is_discarded = not self._connection.is_open
            self.called, self._last_call, self.has_met_solution, self.stopped = before
            self._connection.output = output
            self.loading.refused_in_checks &= refused

    def cpu_seconds(self) -> float:
        """In this check."""
        return self._connection.cpu_seconds() if self._connection else 0

    def charge(self, seconds: float) -> None:
        """Count toward this check's limit the time that another process has spent for the answer."""
        assert self._connection
        self._connection.grace -= max(seconds, 0)

    @property
    def is_waiting_for_check(self) -> bool:
        """Whether the answer is in the middle of a call, and so is the caller of whatever runs here now."""
        return bool(self._connection and self._connection.is_busy)

    @property
    def conditions(self) -> Conditions:
        return self._conditions

    @property
    def limits(self) -> Limits:
        return self._conditions.limits

    @property
    def last_call(self) -> Call | None:
        return self._last_call()

    def note_frozen_call(self, name: str, frozen: bytes | None) -> None:
        self._last_call = (lambda: Call(name, *unflatten(*thaw(frozen)))) if frozen else _no_call

    def raised_by_student(self, error: BaseException) -> Raised | None:
        return raised_by_child(error)

    def import_module(self, name: str) -> Any:
        """Another of the student's modules."""
        return self.labelled(self.request("", "import", name), "")

    def read(self, name: str) -> Any:
        """A name of the answer's module."""
        self.used_names.add(name)
        if name in self.loading.functions and name not in self._patched:
            return self._function(name)
        return self._found(self.request("", "read", name), name, name)

    def patch(self, operation: str, name: str, *value: Any) -> None:
        self._patched.add(name)
        self.request("", "patch", operation, name, *value)

    def attribute(self, target: Any, label: str, name: str) -> Any:
        # The owner's name and the attribute's are enough to say what was called.
        label = ".".join(filter(None, (label.rpartition(".")[2], name)))
        return self._found(self.request("", "getattr", target, name), name, label)

    def call(
        self, label: str, operation: str, target: Any, args: tuple[Any, ...], keywords: dict[str, Any]
    ) -> Any:
        if operation == "__call__":
            self._last_call = partial(Call, label, tuple(map(_as_it_is, args)), keywords)
        return self.labelled(self.request(label, operation, target, *args, **keywords), label)

    def inspect(self, function: Any, name: str) -> Any:
        reply = self.request("", name, function)
        return signature_from(reply) if name == "__signature__" else code_from(reply, self.loading.sources)

    def labelled(self, value: Any, label: str) -> Any:
        if is_proxy(value):
            link_of(value).label = label
        return value

    def operate(self, target: Any, operation: str, /, *args: Any, **keywords: Any) -> Any:
        """What a check does to a proxy of one of the student's objects."""
        assert self._connection
        link, codec, trust = link_of(target), self._connection.codec, self._conditions.trust
        if codec.is_decoding:
            return while_decoding(target, operation, args)
        if operation == "__repr__":
            return self._repr(target, codec.knows(target) and self._connection.is_open)
        if operation == "getattr":
            if not (codec.knows(target) and self._connection.is_open) and args[0].startswith("_"):
                raise AttributeError(
                    args[0]
                )  # pytest and NumPy probe for these, even after a check has ended.
            if issubclass(type(target), str) and hasattr(str, args[0]) and args[0] not in trust:
                return getattr(as_base(target, str), args[0])  # Its own `startswith` could lie.
            found = self.attribute(target, link.label, *args)
            is_comparing = args[0] in honesty.COMPARING_METHODS and callable(found)
            return honesty.guarded(target, args[0], found, trust) if is_comparing else found
        if operation in INSPECTED:
            return self.inspect(target, operation)
        ask = partial(self._ask, target)
        if operation in honesty.OPERATORS and len(args) == 1:
            other = args[0]._resolve() if issubclass(type(args[0]), Deferred) else args[0]
            return honesty.apply_operator(target, operation, other, ask, trust)
        if operation == "__contains__":
            return honesty.contains(target, args[0], ask, trust)
        if operation == "__exit__":
            return self._exit(target, args[1])
        return self.call(link.label, operation, target, args, keywords)

    def request(self, label: str, operation: str, /, *args: Any, **keywords: Any) -> Any:
        """Have the child do something. `label` names the student's function that this runs, if any."""
        if self._is_discarded:
            self._begin_again()
        if self.on_request:
            return self.on_request(partial(self._request, label, operation, args, keywords))
        return self._request(label, operation, args, keywords)

    def _time_check(self, limits: Limits | None) -> None:
        if self._conditions.is_check_timed and not self.on_request:
            own_time_limited(limits)

    def _begin_again(self) -> None:
        """The check goes on with a new process."""
        assert self._connection
        called, output, surroundings = self.called, self._connection.output, self._surroundings
        self.begin(self._conditions)
        self.called, self._connection.output, self._surroundings = called, output, surroundings
        self.keeps_objects = False  # So the next check makes its fixtures again.

    def _request(self, label: str, operation: str, args: tuple[Any, ...], keywords: dict[str, Any]) -> Any:
        assert self._connection
        with self._lock:
            self.was_used = True
            self._note_call(label)
            if self._timeouts[label] >= TIMEOUTS_PER_FUNCTION:
                self.stopped = Stopped("blocked", f"ran out of time {TIMEOUTS_PER_FUNCTION} times already")
            if not self.stopped and not self._connection.is_open:
                self.stopped = Stopped("failed", "was cut short by an earlier failure in this check")
            if self.stopped:
                raise self.stopped
            try:
                if self._connection.is_busy:  # In a callback, which the same surroundings cover.
                    return self._connection.request(operation, *flatten(args, keywords))
                return self._request_in_surroundings(operation, flatten(args, keywords))
            except Stopped as stopped:
                self.stopped, self.stalled = stopped, self.stalled or stopped.stalled
                self._timeouts[label] += stopped.outcome == "timeout" and bool(label)
                raise
            except RemoteError as remote:
                error = remote.error
        raise error

    def _request_in_surroundings(self, operation: str, values: list[Any]) -> Any:
        assert self._connection
        changes = self._surroundings.changes()
        if not (changes or self._sent_changes):
            return self._connection.request(operation, *values)
        with self._surroundings.unpatched(changes):
            if not same(changes, self._sent_changes):
                self._sent_changes = changes
                self._connection.request("surround", (), sendable(changes))
            return self._connection.request(operation, *values)

    def _ask(self, target: Any, operation: str, *args: Any) -> Any:
        return self.call(link_of(target).label, operation, target, args, {})

    def _repr(self, target: Any, is_reachable: bool) -> Any:
        """pytest asks for it to explain a failure, which must neither fail nor count as a call."""
        if type(target).__name__ in ("method", "function", "builtin_function_or_method"):
            return f"<function {link_of(target).label}>"
        return self.request("", "__repr__", target) if is_reachable else Proxy.__repr__(target)

    def _exit(self, target: Any, error: BaseException | None) -> Any:
        """The student's context manager cannot read or swallow a verdict that is raised inside it."""
        if isinstance(error, Stopped | GraderFault):
            return False
        if error is None:
            return self._ask(target, "__exit__", None, None, None)
        is_verdict = isinstance(error, AssertionError) or not isinstance(error, Exception)
        if is_verdict and not raised_by_child(error):
            self._ask(target, "__exit__", AssertionError, AssertionError(), None)
            return False
        return self._ask(target, "__exit__", type(error), error, None)

    def _found(self, reply: Any, name: str, label: str) -> Any:
        if type(reply) is not tuple or not reply:
            if not name.startswith("_"):
                self._note_call(label)
            raise MissingName(name, name=name)
        return self.labelled(reply[0], label)

    def _note_call(self, label: str) -> None:
        if label and self.called[-1:] != [label]:
            self.called = [*(other for other in self.called if other != label), label]

    def _function(self, name: str) -> Function:
        if name not in self.loading.functions:
            raise ValueError("not a function of the answer")
        return self._functions.get(name) or self._functions.setdefault(name, Function(self, name))

    def _new_codec(self, limits: Limits) -> GraderCodec:
        codec = GraderCodec(self, limits, self._function)
        codec.on_foreign = partial(setattr, self, "has_met_solution", True)
        return codec

    def _collect_garbage(self) -> None:
        """A failure's traceback holds the check's values in a cycle, and Python counts objects, not bytes."""
        if self._connection and self._connection.received > GARBAGE_BYTES:
            self._connection.forget_objects()
            gc.collect()
