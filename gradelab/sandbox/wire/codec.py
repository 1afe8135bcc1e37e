"""Turns values into messages and back, and keeps the objects that both processes hold in step.

Each end of a connection has a codec. Data crosses as its `Kind` says. Mutable data gets a key when it is
first sent, and every later message carries what has changed in it. Any other object stays where it is, also
under a key, and the other side gets a proxy. What a child sends is never unpickled or evaluated.
"""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from itertools import count
from sys import getrefcount
from typing import Any

import numpy as np
from msgspec.msgpack import decode, encode

from gradelab.course.limits import MIB, VALUE_DEPTH, Limits
from gradelab.sandbox.wire.classes import (
    DATA_BASES,
    MUTABLE_BASES,
    Description,
    as_base,
    data_base,
    describe_class,
)
from gradelab.sandbox.wire.exceptions import text_of
from gradelab.sandbox.wire.frames import frame
from gradelab.sandbox.wire.kinds import kind_named, kind_of
from gradelab.sandbox.wire.kinds.arrays import ARRAY, checksummed
from gradelab.sandbox.wire.kinds.containers import BY_CLASS, exception_arguments
from gradelab.sandbox.wire.kinds.kind import Kind, PastLimit, Snapshot, Unsendable
from gradelab.sandbox.wire.proxies import Link, Peer, is_proxy, new_proxy, proxy_class

# A node of a message is a bare scalar, or a list that starts with one of these tags.
TUPLE, BYTES, TEXT, INTEGER, VALUE, SHARED, KNOWN, TYPE, CLASS, OBJECT, FUNCTION, PICKLED = range(12)

BARE = frozenset({type(None), bool, float})
DECODED_BARE = BARE | {int, str}
# The only classes that arrive as themselves. Any other could do harm if a check called it.
TYPES = (
    *(*DATA_BASES, bool, complex, type(None)),
    *(each for each in vars(np).values() if isinstance(each, type) and issubclass(each, np.generic)),
    *(each for each in __builtins__.values() if isinstance(each, type) and issubclass(each, Exception)),  # type: ignore[attr-defined]
)
TYPES_BY_NAME = {f"{each.__module__}.{each.__name__}": each for each in TYPES}
TYPE_NAMES = {id(each): name for name, each in TYPES_BY_NAME.items()}
TOO_DEEP = f"contains itself, or is nested more than {VALUE_DEPTH} deep"
ONLY_OURS = 2  # What getrefcount() says of an object that only a codec refers to.


def too_large(limits: Limits) -> Unsendable:
    sizes = f"{limits.value_mib} MiB of arrays, or {limits.structure_bytes / MIB:g} MiB of lists"
    return PastLimit(f"is too large (the value_mib setting allows {sizes})")


@dataclass(slots=True)
class Shared:
    target: Any
    kind: Kind
    snapshot: Snapshot  # As the other side last knew it.


class Codec:
    """GraderCodec and ChildCodec add what differs between the two ends."""

    sign: int  # Each side numbers its own objects, the grader's above 0 and the child's below.

    def __init__(self, peer: Peer) -> None:
        self.peer = peer
        self.is_decoding = False
        self._next_key = count(self.sign, self.sign).__next__
        self._shared: dict[int, Shared] = {}
        self._held: dict[int, Any] = {}  # Our objects that the other side has proxies of.
        self._proxies: dict[int, Any] = {}
        self._keys: dict[int, int] = {}  # By id().
        self._proxies_at_next_sweep = 8
        self._blobs: list[bytes] = []
        self._read: Callable[[int], Any] = bytes

    def pack(self, kind: str, values: list[Any]) -> list[bytes]:
        """A message of `values`, of the shared objects that changed, and of those no longer used here."""
        self._blobs = []
        changes = []
        for key, shared in list(self._shared.items()):
            if not shared.kind.is_unchanged(shared.target, shared.snapshot):
                shared.snapshot = shared.kind.snapshot(shared.target)
                changes.append([key, self._encode_snapshot(shared.kind, shared.snapshot, 0)])
        encoded = self._encode_all(values, 0)
        values.clear()
        structure = encode([kind, changes, encoded, self._let_go() + self._sweep_proxies()])
        blobs, self._blobs = self._blobs, []
        return frame(structure, blobs)

    def unpack(self, structure: bytes, read: Callable[[int], Any]) -> tuple[str, Snapshot]:
        """The kind and values of a message, once its changes are applied. `read` gives its blobs in turn."""
        kind, changes, encoded, unused = decode(structure)
        self._read, self.is_decoding = read, True
        try:
            for key, content in changes:
                self._change(self._shared[key], self._decode_all(content, 0))
            values = self._decode_all(encoded, 0)
        finally:
            self._read, self.is_decoding = bytes, False
        self._received(values, [key for key, _ in changes])
        for key in unused:
            if key in self._held:
                self._forget(key)
            else:
                self._other_side_let_go(key)
        return kind, values

    def holds(self, value: Any) -> bool:
        """Whether `value` is an object of this side that the other has been given a proxy of."""
        return self._keys.get(id(value)) in self._held

    def knows(self, proxy: Any) -> bool:
        return id(proxy) in self._keys

    def _let_go(self) -> list[int]:
        """The keys of the shared objects that this side has no more use for."""
        raise NotImplementedError

    def _other_side_let_go(self, key: int) -> None:
        raise NotImplementedError

    def _received(self, values: Snapshot, changed: list[int]) -> None:
        """A chance to refuse a message that has been decoded."""

    def _encode_object(self, value: Any, depth: int) -> Any:
        """The node for something that is not data, or is data that this side may not send."""
        raise NotImplementedError

    def _decode_other(self, node: list[Any]) -> Any:
        raise NotImplementedError

    def _forget(self, key: int) -> None:
        shared = self._shared.pop(key, None)
        del self._keys[id(shared.target if shared else self._held.get(key, self._proxies.get(key)))]
        self._held.pop(key, None)
        self._proxies.pop(key, None)

    def _sweep_proxies(self) -> list[int]:
        """Drop the proxies that nothing uses, so that the other side can free their objects."""
        if len(self._proxies) < self._proxies_at_next_sweep:
            return []
        unused = [key for key in self._proxies if getrefcount(self._proxies[key]) <= ONLY_OURS]
        for key in unused:
            self._forget(key)
        self._proxies_at_next_sweep = 2 * len(self._proxies) + 8
        return unused

    def _change(self, shared: Shared, snapshot: Snapshot) -> None:
        assert shared.kind.restore
        shared.kind.restore(shared.target, snapshot)
        shared.snapshot = shared.kind.snapshot(shared.target)

    def _encode_snapshot(self, kind: Kind, snapshot: Snapshot, depth: int) -> list[Any]:
        if kind is ARRAY:  # By far the commonest, and all but its bytes can go as they are.
            return [self._blob(BYTES, snapshot[0]), *snapshot[1:]]
        return self._encode_all(snapshot, depth)

    def _encode_all(self, values: Iterable[Any], depth: int) -> list[Any]:
        if depth > VALUE_DEPTH:
            raise PastLimit(TOO_DEEP)
        return [value if type(value) in BARE else self._encode(value, depth + 1) for value in values]

    def _encode(self, value: Any, depth: int) -> Any:
        cls = type(value)
        if cls is int:
            is_small = -(1 << 63) <= value < 1 << 63
            return (
                value
                if is_small
                else self._blob(INTEGER, value.to_bytes(value.bit_length() // 8 + 1, signed=True))
            )
        if cls is str:
            is_small = len(value) < 4096 and value.isascii()
            return value if is_small else self._blob(TEXT, value.encode(errors="surrogatepass"))
        if cls is bytes:
            return self._blob(BYTES, value)
        if cls is tuple:
            return [TUPLE, self._encode_all(value, depth)]
        if (key := self._keys.get(id(value))) is not None:
            return [KNOWN, key]
        kind = None if is_proxy(value) else kind_of(value)  # A proxy can pass for a library's class.
        if kind and not (kind.grader_only and self.sign < 0):
            return self._encode_data(value, kind, depth)
        return [TYPE, TYPE_NAMES[id(value)]] if id(value) in TYPE_NAMES else self._encode_object(value, depth)

    def _encode_data(self, value: Any, kind: Kind, depth: int) -> list[Any]:
        snapshot = kind.snapshot(value)
        content = self._encode_snapshot(kind, snapshot, depth)
        if not kind.restore:
            return [VALUE, kind.name, content]
        key = self._new_key(value)
        self._shared[key] = Shared(value, kind, snapshot)
        return [SHARED, kind.name, content, key]

    def _hold(self, value: Any, depth: int) -> list[Any]:
        """Keep `value` here, and describe it for a proxy."""
        cls = type(value)
        if issubclass(cls, type):
            description = self._encode_all(describe_class(value), depth) if value is not object else []
            self._held[key := self._new_key(value)] = value
            return [CLASS, key, description]
        known = self._keys.get(id(cls))
        class_node = [KNOWN, known] if known in self._held else self._hold(cls, depth)
        base, data = data_base(cls), None
        if issubclass(cls, BaseException):
            data = (text_of(value)[:10_000], value.__cause__, *exception_arguments(value))
        elif base in MUTABLE_BASES:
            data = BY_CLASS[base].snapshot(value)
        elif base:
            data = as_base(value, base)
        content = self._encode_all([data, _own_hash(value)], depth)
        self._held[key := self._new_key(value)] = value
        if base in MUTABLE_BASES:
            self._shared[key] = Shared(value, BY_CLASS[base], data)  # type: ignore[arg-type]
        return [OBJECT, key, class_node, content]

    def _new_key(self, value: Any) -> int:
        key = self._keys[id(value)] = self._next_key()
        return key

    def _blob(self, tag: int, data: bytes) -> list[int]:
        self._blobs.append(data)
        return [tag, len(data)]

    def _decode_all(self, nodes: list[Any], depth: int) -> Snapshot:
        if depth > VALUE_DEPTH:
            raise PastLimit(TOO_DEEP)
        return tuple(
            [node if type(node) in DECODED_BARE else self._decode(node, depth + 1) for node in nodes]
        )

    def _decode(self, node: list[Any], depth: int) -> Any:
        tag = node[0]
        if tag == SHARED or tag == VALUE:  # noqa: SIM109
            return self._decode_data(kind_named(node[1]), node, depth)
        if tag == BYTES:
            return bytes(self._read(node[1]))
        if tag == TUPLE:
            return self._decode_all(node[1], depth)
        if tag == KNOWN:
            return self._known(node[1])
        if tag == TEXT:
            return self._read(node[1]).decode(errors="surrogatepass")
        if tag == INTEGER:
            return int.from_bytes(self._read(node[1]), signed=True)
        if tag == TYPE:
            return TYPES_BY_NAME[node[1]]
        if tag == CLASS:
            description = Description(*self._decode_all(node[2], depth) or ("object", (), (), (), (), None))
            return self._adopt(node[1], proxy_class(self.peer, description), self._proxies)
        return self._decode_object(node, depth) if tag == OBJECT else self._decode_other(node)

    def _known(self, key: int) -> Any:
        if key in self._shared:
            return self._shared[key].target
        return self._held[key] if key in self._held else self._proxies[key]

    def _decode_data(self, kind: Kind, node: list[Any], depth: int) -> Any:
        if (kind.grader_only and self.sign > 0) or (node[0] == SHARED) != bool(kind.restore):
            raise ValueError("not a value that the other side may send")
        if kind is ARRAY:
            snapshot = (self._read(node[2][0][1]), *node[2][1:])
        else:
            snapshot = self._decode_all(node[2], depth)
        try:
            value = kind.create(*snapshot)
        except (Unsendable, MemoryError):
            raise
        except Exception as error:
            raise Unsendable(f"could not be rebuilt ({kind.name}, {type(error).__name__})") from None
        if kind.restore:
            if kind is not ARRAY:  # A set, for one, may iterate in another order here.
                snapshot = kind.snapshot(value)
            elif type(snapshot[0]) is bytearray:
                snapshot = checksummed(snapshot)
            self._adopt(node[3], value, {})
            self._shared[node[3]] = Shared(value, kind, snapshot)
        return value

    def _decode_object(self, node: list[Any], depth: int) -> Any:
        (cls,), (data, hashed) = self._decode_all([node[2]], depth), self._decode_all(node[3], depth)
        base = data_base(cls)
        kind = BY_CLASS[base] if base in MUTABLE_BASES else None
        link = Link(self.peer, hash=hashed if type(hashed) is int else None)
        proxy = self._adopt(node[1], new_proxy(cls, link, base() if kind else data), self._proxies)
        if kind:
            self._shared[node[1]] = shared = Shared(proxy, kind, ())
            Codec._change(self, shared, data)
        return proxy

    def _adopt(self, key: int, value: Any, table: dict[int, Any]) -> Any:
        if type(key) is not int or key * self.sign >= 0 or key in self._shared or key in self._proxies:
            raise ValueError("not a new key of the other side")
        self._keys[id(value)], table[key] = key, value
        return value


def _own_hash(value: Any) -> int | None:
    """Sent along, since the other side cannot ask for it while it builds a set that holds the object."""
    cls: type = type(value)
    is_mock = cls.__module__ == "unittest.mock"  # It would record the call.
    if is_mock or "__hash__" not in describe_class(cls).methods:
        return None
    try:
        return hash(value)
    except Exception:
        return None
