"""Python's own containers and constants."""

import builtins
from collections import Counter, OrderedDict, defaultdict, deque
from collections.abc import Iterable, Sequence
from itertools import chain
from types import MappingProxyType
from typing import Any

from gradelab.sandbox.wire.kinds.kind import Kind, PastLimit, Snapshot

COLLISIONS = 256
CONSTANTS = (Ellipsis, NotImplemented)


def _distinct(keys: Sequence[Any]) -> Sequence[Any]:
    """Keys that were made to collide would take the grader quadratic time to store."""
    if len(keys) > COLLISIONS and len(set(map(hash, keys))) < len(keys) - COLLISIONS:
        raise PastLimit("has too many keys with equal hashes")
    return keys


def _flat(pairs: Iterable[tuple[Any, Any]]) -> Snapshot:
    return tuple(chain.from_iterable(pairs))


def _dict(*flat: Any) -> dict[Any, Any]:
    return dict(zip(_distinct(flat[::2]), flat[1::2], strict=True))


def _refill(cls: Any, target: Any, content: Any) -> None:
    """Through the methods of `cls`, which `target`'s class may override."""
    cls.clear(target)
    (cls.update if hasattr(cls, "update") else cls.extend)(target, content)


def _mapping(cls: Any) -> Kind:
    return Kind(
        f"containers.{cls.__name__}",
        lambda value: _flat(cls.items(value)),
        lambda *flat: cls(_dict(*flat)),
        lambda target, flat: _refill(cls, target, _dict(*flat)),
    )


def _constant(cls: Any, *parts: str) -> Kind:
    return Kind(
        f"containers.{cls.__name__}", lambda value: tuple(getattr(value, part) for part in parts), cls
    )


def _range(*bounds: int) -> range:
    """A huge range holds no data, yet a check that looped over it would never finish."""
    if (found := range(*bounds))[1 << 27 :]:
        raise PastLimit("is a range that is too long")
    return found


def _exception_parts(error: BaseException) -> Snapshot:
    return (type(error).__name__, error.__cause__, *exception_arguments(error))


def exception_arguments(error: BaseException) -> Snapshot:
    """An exception's arguments, with long text cut."""
    arguments = error.args
    if isinstance(error, OSError) and error.filename:
        arguments += (error.filename,)
    return tuple(each[:10_000] if type(each) in (str, bytes) else each for each in arguments[:20])


def _exception(name: str, cause: Any, *arguments: Any) -> BaseException:
    cls = getattr(builtins, name)
    if not issubclass(cls, Exception | SystemExit):  # A KeyboardInterrupt must not stop the grader.
        cls = Exception
    try:
        error: BaseException = cls(*arguments)
    except (TypeError, ValueError):  # Its arguments were changed after it was made.
        error = Exception(*arguments) if issubclass(cls, ExceptionGroup) else cls.__new__(cls, *arguments)
    error.__cause__ = cause if issubclass(type(cause), BaseException) else None
    return error


BY_CLASS: dict[type, Kind] = {
    list: Kind(
        "containers.list",
        lambda value: tuple(list.__iter__(value)),
        lambda *items: list(items),
        lambda target, items: _refill(list, target, items),
    ),
    set: Kind(
        "containers.set",
        lambda value: tuple(set.__iter__(value)),
        lambda *items: set(_distinct(items)),
        lambda target, items: _refill(set, target, _distinct(items)),
    ),
    deque: Kind(
        "containers.deque",
        lambda value: (value.maxlen, *value),
        lambda longest, *items: deque(items, longest),
        lambda target, snapshot: _refill(deque, target, snapshot[1:]),
    ),
    bytearray: Kind(
        "containers.bytearray",
        lambda value: (bytes(value),),
        lambda data: bytearray(memoryview(data)),
        lambda target, snapshot: _refill(bytearray, target, memoryview(snapshot[0])),
    ),
    defaultdict: Kind(
        "containers.defaultdict",
        lambda value: (value.default_factory, *_flat(value.items())),
        lambda factory, *flat: defaultdict(factory, _dict(*flat)),
        lambda target, snapshot: _refill(dict, target, _dict(*snapshot[1:])),
    ),
    **{cls: _mapping(cls) for cls in (dict, OrderedDict, Counter)},
    frozenset: Kind("containers.frozenset", tuple, lambda *items: frozenset(_distinct(items))),
    slice: _constant(slice, "start", "stop", "step"),
    complex: _constant(complex, "real", "imag"),
    range: Kind("containers.range", lambda value: (value.start, value.stop, value.step), _range),
    MappingProxyType: Kind(
        "containers.mappingproxy",
        lambda value: _flat(value.items()),
        lambda *flat: MappingProxyType(_dict(*flat)),
    ),
    **dict.fromkeys(
        map(type, CONSTANTS),
        Kind("containers.constant", lambda value: (CONSTANTS.index(value),), CONSTANTS.__getitem__),
    ),
}
VIEWS: dict[type, Kind] = {
    type({}.keys()): Kind("containers.keys", tuple, lambda *keys: dict.fromkeys(_distinct(keys)).keys()),
    type({}.values()): Kind("containers.values", tuple, lambda *values: dict(enumerate(values)).values()),
    type({}.items()): Kind("containers.items", _flat, lambda *flat: _dict(*flat).items()),
}
EXCEPTION = Kind("containers.exception", _exception_parts, _exception)
KINDS = [*BY_CLASS.values(), *VIEWS.values(), EXCEPTION]


def kind_for(cls: type) -> Kind | None:
    if issubclass(cls, BaseException):
        return EXCEPTION if getattr(builtins, cls.__name__, None) is cls else None
    return BY_CLASS.get(cls) or next((kind for view, kind in VIEWS.items() if issubclass(cls, view)), None)
