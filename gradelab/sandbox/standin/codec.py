"""The grader's end of the wire: what it sends of its own objects, and what it accepts from a child."""

import copyreg
import io
import os
import pickle
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from sys import getrefcount
from types import CodeType, FrameType, MethodType, ModuleType, SimpleNamespace, TracebackType
from typing import Any

from numpy import ndarray

from gradelab.course.limits import VALUE_DEPTH, Limits
from gradelab.sandbox.wire.classes import is_in_library, is_library_class
from gradelab.sandbox.wire.codec import FUNCTION, ONLY_OURS, PICKLED, TOO_DEEP, Codec, Shared, too_large
from gradelab.sandbox.wire.kinds.kind import PastLimit, Snapshot, Unsendable
from gradelab.sandbox.wire.kinds.objects import INSTANCE, METHOD, Scripted
from gradelab.sandbox.wire.proxies import Peer, is_proxy, link_of
from gradelab.support.errors import GraderFault

# Each of these leads to a module's variables, and so to seeds and solutions.
SECRET_TYPES = (ModuleType, FrameType, CodeType, TracebackType)
CONTAINERS = (list, tuple, set, frozenset, dict)


class Deferred:
    """Stands for another value, which is looked up when it is sent."""

    def _resolve(self) -> Any:
        raise NotImplementedError


class NamedFunction:
    """A function of the student's module, which both sides know by its name."""

    __name__: str


class GraderCodec(Codec):
    sign = 1

    def __init__(self, peer: Peer, limits: Limits, function_named: Callable[[str], Any]) -> None:
        super().__init__(peer)
        self.limits, self._function_named = limits, function_named
        self.on_foreign: Callable[[], object] = tuple  # Called when another child's object is sent.
        self._originals: dict[int, Shared] = {}
        self._repeated: list[Any] = []  # The known containers and arrays in the message being decoded.
        self._growable: list[Snapshot] = []

    def pack(self, kind: str, values: list[Any]) -> list[bytes]:
        try:
            return super().pack(kind, values)
        except Unsendable as error:
            raise GraderFault(f"It passes a value that {error}.") from None

    def undo(self) -> None:
        """Put back whatever the child changed, so that one answer cannot change another's inputs."""
        while self._originals:
            original = self._originals.popitem()[1]
            assert original.kind.restore
            original.kind.restore(original.target, original.snapshot)

    def _change(self, shared: Shared, snapshot: Snapshot) -> None:
        self._originals.setdefault(id(shared.target), Shared(shared.target, shared.kind, shared.snapshot))
        super()._change(shared, snapshot)

    def _let_go(self) -> list[int]:
        return [key for key, shared in self._shared.items() if getrefcount(shared.target) <= ONLY_OURS]

    def _other_side_let_go(self, key: int) -> None:
        self._forget(key)

    def _encode_object(self, value: Any, depth: int) -> Any:
        cls = type(value)
        if issubclass(cls, Deferred):
            return self._encode_all([value._resolve()], depth)[0]
        if issubclass(cls, NamedFunction) or is_proxy(value):
            owner = link_of(value).peer if is_proxy(value) else value._answer
            if owner is not self.peer:  # It passes between the answer's child and the solution's.
                self.on_foreign()
                return self._hold(value, depth)
            if not is_proxy(value):
                return [FUNCTION, value.__name__]
            raise GraderFault("It uses an object of the student's that an earlier check was given.")
        # Through pytest's tmpdir, for one, an answer could open any file here. A mock only poses as a path.
        if issubclass(cls, os.PathLike) and cls.__module__ != "unittest.mock":
            return self._encode_all([Path(value)], depth)[0]
        if issubclass(cls, SECRET_TYPES) or (
            cls.__module__.startswith("_pytest") and not isinstance(value, io.IOBase)
        ):
            raise GraderFault(f"It passes a {cls.__name__}, which would let an answer read the grader.")
        if _is_copied_by_attributes(value):
            return self._encode_data(value, INSTANCE, depth)
        if cls is MethodType and _is_copied_by_attributes(value.__self__):
            return self._encode_data(value, METHOD, depth)
        if pickled := _pickled(value):
            self._held[key := self._new_key(value)] = _Copied(value)
            return [*self._blob(PICKLED, pickled), key]
        return self._hold(value, depth)

    def holds(self, value: Any) -> bool:
        return super().holds(value) and self._held[self._keys[id(value)]] is value

    def _forget(self, key: int) -> None:
        if type(self._held.get(key)) is _Copied:
            self._held[key] = self._held[key].original
        super()._forget(key)

    def _known(self, key: int) -> Any:
        value = super()._known(key)
        if key in self._shared:
            self._repeated.append(value)
        return value.original if type(value) is _Copied else value

    def _decode_other(self, node: list[Any]) -> Any:
        if node[0] != FUNCTION:
            raise ValueError("unknown tag")
        return self._function_named(node[1])

    def _received(self, values: Snapshot, changed: list[int]) -> None:
        """Refuse a small message that describes a huge value, as `[row] * 10**6` does.

        The row may be empty now and filled by a later message, so such values are weighed again then.
        """
        repeated, self._repeated = self._repeated, []
        if repeated:
            _weigh(values, self.limits)
        if any(isinstance(each, CONTAINERS) for each in repeated):
            self._growable.append(values)
        if any(issubclass(type(self._shared[key].target), CONTAINERS) for key in changed):
            _weigh([*self._growable, *(shared.target for shared in self._shared.values())], self.limits)


class _Copied:
    """An object of which the child has a copy. The child may hand it back, but cannot reach the original."""

    def __init__(self, original: Any) -> None:
        self.original = original


def _is_copied_by_attributes(value: Any) -> bool:
    cls: Any = type(value)
    if cls is SimpleNamespace or issubclass(cls, Scripted):
        return True
    if not is_library_class(cls) or not hasattr(value, "__dict__") or isinstance(value, type | io.IOBase):
        return False
    try:
        create, arguments, state, *items = value.__reduce_ex__(2)
    except Exception:
        return False
    is_plain = create is copyreg.__newobj__ and arguments == (cls,) and not any(items)  # type: ignore[attr-defined]
    return is_plain and (state is None or type(state) is dict) and cls.__new__ is object.__new__


def _pickled(value: Any) -> bytes | None:
    """A library's function, class or object. None for the course's own, and for what must stay live."""
    is_stateful = callable(value) and not (isinstance(value, type) or hasattr(value, "__name__"))
    is_bound = not isinstance(getattr(value, "__self__", None), ModuleType | type | None)
    if is_stateful or is_bound or isinstance(value, Iterator | io.IOBase | BaseException):
        return None
    try:
        _LibraryPickler(file := io.BytesIO()).dump(value)
    except Exception:
        return None
    return file.getvalue()


class _LibraryPickler(pickle.Pickler):
    def reducer_override(self, value: Any) -> Any:
        owner = value if isinstance(value, type) or type(value).__name__ == "function" else type(value)
        if not is_in_library(owner.__module__):
            raise pickle.PicklingError
        return NotImplemented


def _weigh(values: Iterable[Any], limits: Limits) -> None:
    """Refuse values that are too large or too deep when every reference in them is followed."""
    budget = 2 * limits.value_bytes
    level, arrays = list(values), set()
    for _ in range(VALUE_DEPTH + 1):
        below: list[Any] = []
        for value in level:
            cls = type(value)
            if cls is ndarray:  # Its first use is free: it may be the check's own, of any size.
                budget -= value.nbytes if id(value) in arrays else 0
                arrays.add(id(value))
            elif cls in (str, bytes):
                budget -= len(value)
            elif issubclass(cls, CONTAINERS):
                base: Any = next(each for each in CONTAINERS if issubclass(cls, each))
                budget -= 32 * base.__len__(value)
                below += base.__iter__(value)
                below += dict.values(value) if base is dict else ()
            if budget < 0:
                raise too_large(limits)
        if not below:
            return
        level = below
    raise PastLimit(TOO_DEEP)
