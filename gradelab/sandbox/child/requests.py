"""The student's side of a connection: it serves the grader's requests.

Nothing here is trusted. An answer that tampers with it can only change what it is seen to return.
"""

import io
import os
import sys
import threading
from collections.abc import Callable
from types import FunctionType
from typing import Any, BinaryIO, NoReturn

import numpy as np
from msgspec.msgpack import encode

from gradelab.course.limits import MIB, Limits
from gradelab.sandbox.child.codec import ChildCodec
from gradelab.sandbox.child.operations import EXTENSIONS, error_reply, module_operations
from gradelab.sandbox.child.patches import Patches
from gradelab.sandbox.loading.in_child import LoadedAnswer, load_request
from gradelab.sandbox.loading.loader import seed_globals
from gradelab.sandbox.wire.codec import BYTES, FUNCTION, TUPLE
from gradelab.sandbox.wire.copying import flatten, freeze, unflatten
from gradelab.sandbox.wire.frames import HEADER, frame, signal, sizes
from gradelab.sandbox.wire.kinds import read_ahead
from gradelab.sandbox.wire.kinds.kind import PastLimit, Unsendable
from gradelab.sandbox.wire.operations import OPERATIONS, signature_from
from gradelab.sandbox.wire.proxies import while_decoding

PIPE_BUFFER = 1 << 16  # Most messages then take one system call.
LARGE_BLOB = 16 * MIB
REHEARSAL = """
def f(a, rng):
    b = a * (rng.random(a.shape) >= 0.5) / 2
    return (b.T @ a).sum(), b - a.mean()
"""


class Output(io.RawIOBase):
    """Sends printed bytes to the grader until the check's allowance is spent, then drops them."""

    def __init__(self, send: Callable[[bytes], None]) -> None:
        self._send = send
        self.allowance = 0

    def writable(self) -> bool:
        return True

    def fileno(self) -> int:
        return 1

    def write(self, data: Any) -> int:
        if self.allowance > 0:
            kept = bytes(data[: self.allowance])
            self.allowance -= len(kept)
            self._send(signal("print", kept.decode(errors="replace")))
        return len(data)


class Child:
    def __init__(self, requests: BinaryIO, replies: BinaryIO) -> None:
        self._requests, self._replies = requests, replies
        self._writing = threading.Lock()
        self._calling_back = threading.RLock()  # The answer's threads take turns to use the grader's objects.
        self._output = Output(self._send)
        self._patches = Patches()
        self._functions: dict[str, Any] = {}
        self._codec = ChildCodec(self, Limits(), {})
        self._operations = OPERATIONS | {"surround": self._patches.apply}
        self._answer: LoadedAnswer

    def run(self) -> NoReturn:
        sys.stdout = sys.stderr = io.TextIOWrapper(
            self._output, "utf-8", "backslashreplace", write_through=True
        )
        try:
            self._send(signal("ready"))
            self._serve()
        finally:
            os._exit(70)

    def operate(self, target: Any, operation: str, /, *args: Any, **keywords: Any) -> Any:
        """What the answer does to a proxy of one of the grader's objects."""
        if operation == "__code__":
            raise AttributeError(operation)
        if self._codec.is_decoding:
            return while_decoding(target, operation, args)
        if not self._codec.knows(target):
            raise RuntimeError("This object came from an earlier check, which has ended.")
        if operation == "__exit__":
            args = (*args[:2], None)  # A traceback cannot cross.
        with self._calling_back:
            self._reply("callback", [operation, target, *flatten(args, keywords)])
            result = self._serve()
        if operation == "getattr" and not result:
            raise AttributeError(f"{type(target).__name__!r} object has no public attribute {args[0]!r}")
        if operation == "__signature__":
            return signature_from(result)
        return result[0] if operation == "getattr" else result

    def _send(self, *pieces: bytes) -> None:
        with self._writing:
            self._replies.writelines(pieces)
            self._replies.flush()

    def _reply(self, kind: str, values: list[Any]) -> None:
        try:
            pieces = self._codec.pack(kind, values)
        except Unsendable as error:
            pieces = [signal("unsendable", str(error), isinstance(error, PastLimit))]
        except Exception as error:
            pieces = [signal("unsendable", f"could not be read ({type(error).__name__})", False)]
        self._send(*pieces)

    def _read_blob(self, size: int) -> bytes | bytearray:
        if size < LARGE_BLOB:
            return self._requests.read(size)
        self._requests.readinto(blob := bytearray(size))  # type: ignore[attr-defined]
        return blob

    def _serve(self) -> Any:
        """Serve requests until the grader answers a callback."""
        read = self._requests.read
        while True:
            try:
                kind, values = self._codec.unpack(read(sizes(read(HEADER.size))[0]), self._read_blob)
            except MemoryError:
                self._send(signal("out of memory"))
                os._exit(70)
            if kind == "return":
                return values[0]
            if kind == "raise":
                raise values[0]
            if kind == "begin":
                self._begin(*values)
                continue
            reply = self._load(*values) if kind == "load" else self._perform(kind, *values)
            del values  # So that the codec can see which arguments the answer has let go of.
            self._reply(*reply)

    def _load(self, *request: Any) -> tuple[str, list[Any]]:
        seed_globals(0)
        self._answer = LoadedAnswer(self._notify, *request)
        names = vars(self._answer.module)
        self._functions = {name: value for name, value in names.items() if type(value) is FunctionType}
        self._operations |= module_operations(self._answer)
        for extension in EXTENSIONS:
            self._operations |= extension(self._answer, self._notify)
        return "return", [self._answer.reply()]

    def _notify(self, *values: Any) -> None:
        self._send(signal("notice", *values))

    def _begin(self, seed: int | None, output_allowance: int, value_mib: int, keep_objects: bool) -> None:
        if not keep_objects:
            self._patches.apply()
            self._codec = ChildCodec(self, Limits(value_mib=value_mib), self._functions)
        self._output.allowance = output_allowance
        if seed is not None:
            seed_globals(seed)

    def _perform(self, operation: str, *arguments: Any) -> tuple[str, list[Any]]:
        args, keywords = unflatten(*arguments)
        try:
            return "return", [self._operations[operation](*args, **keywords)]
        except BaseException as error:
            return "raise", error_reply(self._answer, error)


def serve(requests: int, replies: int) -> NoReturn:
    with open(requests, "rb", PIPE_BUFFER) as inbox, open(replies, "wb", PIPE_BUFFER) as outbox:
        Child(inbox, outbox).run()


def rehearse() -> None:
    """Serve a made-up answer before forking, or every child would repeat Python's and NumPy's warming up."""
    read_ahead()
    frozen = freeze(flatten((np.ones((3, 3)), np.random.default_rng(0)), {})) or b""
    load = ChildCodec(None, Limits(), {}).pack("load", load_request("rehearsal", REHEARSAL))  # type: ignore[arg-type]
    nodes = [[TUPLE, []], [FUNCTION, "f"], [TUPLE, [[BYTES, len(frozen)]]], True]
    call = frame(encode(["call_each_frozen", [], nodes, []]), [frozen])
    script = [*load, *[signal("begin", 0, 0, 64, False), *call] * 10, signal("return", None)]
    child = Child(io.BytesIO(b"".join(script)), io.BytesIO())
    child._serve()
    child._answer.close()
