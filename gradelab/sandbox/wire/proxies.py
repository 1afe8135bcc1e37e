"""A proxy stands in for an object that stays in the other process, and passes on what is done to it.

Each class there gets a proxy class here, so that `type`, `isinstance` and `except` work as usual.
"""

import dataclasses
import sys
from collections.abc import Callable
from functools import cache
from types import FunctionType, MethodType
from typing import Any, Protocol

from gradelab.sandbox.wire.classes import (
    DATA_BASES,
    SPECIALS,
    Description,
    data_base,
    library_class,
    reference_to,
)
from gradelab.support.errors import GraderFault

# No others are passed on: NumPy would take `__array_interface__` for an address in this process.
READABLE_DUNDERS = frozenset(
    {"__annotations__", "__dataclass_params__", "__defaults__", "__dict__", "__doc__", "__init__"}
    | {"__members__", "__module__", "__name__", "__qualname__", "__slots__", "__func__", "__self__"}
    | {"__file__", "__match_args__", "__wrapped__"}
    | {"__sklearn_clone__", "__sklearn_is_fitted__", "__sklearn_tags__"}
)
# These cannot cross, so the peer builds a likeness of each.
INSPECTED = ("__code__", "__signature__")


class Peer(Protocol):
    """The other process, as a proxy reaches it."""

    def operate(self, target: Any, operation: str, /, *args: Any, **keywords: Any) -> Any:
        """Apply a special method, or one of wire/operations.py, to the object that `target` stands for."""


@dataclasses.dataclass(slots=True)
class Link:
    peer: Peer
    label: str = "Your code"  # For messages. It is made of names from the check, never from the child.
    hash: int | None = None  # As it was when the object was sent.
    text: str = ""  # Of an exception.


def link_of(proxy: Any) -> Link:
    if issubclass(type(proxy), type):
        return type.__getattribute__(proxy, "_gradelab_class")  # type: ignore[no-any-return]
    return object.__getattribute__(proxy, "_gradelab_link")  # type: ignore[no-any-return]


def is_proxy(value: Any) -> bool:
    return issubclass(type(value), Proxy | ProxyClass)


def while_decoding(proxy: Any, operation: str, args: tuple[Any, ...]) -> Any:
    """A set or dict of proxies is being built in the middle of a message, when the peer cannot be asked."""
    if operation == "__hash__":
        return id(proxy) if link_of(proxy).hash is None else link_of(proxy).hash
    return operation == "__eq__" and proxy is args[0]


@cache
def _forwarder(operation: str) -> Callable[..., Any]:
    def forward(self: Any, /, *args: Any, **keywords: Any) -> Any:
        return link_of(self).peer.operate(self, operation, *args, **keywords)

    return forward


def _attribute(proxy: Any, name: str) -> Any:
    if name.startswith("_gradelab") or (
        name.startswith("__") and name.endswith("__") and name not in READABLE_DUNDERS
    ):
        if name in INSPECTED and callable(proxy):
            return link_of(proxy).peer.operate(proxy, name)
        raise AttributeError(name)
    return link_of(proxy).peer.operate(proxy, "getattr", name)


class ProxyClass(type):
    """The type of proxy classes. Calling one makes an object in the other process."""

    def __new__(cls, name: str, bases: tuple[type, ...], namespace: dict[str, Any]) -> "ProxyClass":
        if "_gradelab_class" not in namespace:
            raise GraderFault(f"{name} extends a class that is in the other process, which cannot be done.")
        return super().__new__(cls, name, bases, namespace)

    def __getattribute__(cls, name: str) -> Any:
        # Python's own modules look into classes at any time, and must see the proxy class itself.
        if name in _OF_THE_REAL_CLASS and _is_asked_by_user():
            return link_of(cls).peer.operate(cls, "getattr", name)
        if name == "__mro__" and _is_asked_by_user():
            own = [each for each in super().__getattribute__(name) if type(each) is ProxyClass]
            return (*own, *filter(None, map(library_class, cls._gradelab_libraries)), object)
        if name in SPECIALS and _is_asked_by_user():  # Those of Proxy and ProxyClass are not the student's.
            owners = [each for each in cls.__mro__ if each is not Proxy and name in vars(each)]
            if not owners:
                raise AttributeError(name)
            return vars(owners[0])[name]
        return super().__getattribute__(name)

    def __eq__(cls, other: object) -> bool:
        return cls is other or (isinstance(other, type) and cls._gradelab_itself == reference_to(other))

    def __bool__(cls) -> bool:
        return True

    def __deepcopy__(cls, memo: object) -> "ProxyClass":
        return cls

    def __hash__(cls) -> int:
        return type.__hash__(library_class(cls._gradelab_itself) or cls)

    def __repr__(cls) -> str:
        return f"<class {cls.__name__!r}>"

    __getattr__ = _attribute
    __setattr__, __delattr__, __dir__ = map(_forwarder, ("setattr", "delattr", "dir"))
    __call__, __iter__, __len__ = map(_forwarder, ("__call__", "__iter__", "__len__"))
    __getitem__, __contains__ = map(_forwarder, ("__getitem__", "__contains__"))


_OF_THE_REAL_CLASS = frozenset({"__annotations__", "__dict__", "__doc__", "__init__", "__module__"})
_NOT_USERS = frozenset({*sys.stdlib_module_names, "_pytest", "gradelab"})


def _is_asked_by_user() -> bool:
    """Whether an attribute is being read by a check or an answer, rather than by Python, pytest or us."""
    module = str(sys._getframe(2).f_globals.get("__name__"))
    return module == "unittest.mock" or module.partition(".")[0] not in _NOT_USERS


class Proxy:
    """The base of every proxy class."""

    __getattr__ = _attribute
    __setattr__, __delattr__, __dir__ = map(_forwarder, ("setattr", "delattr", "dir"))
    __copy__ = _forwarder("copy")

    def __repr__(self) -> str:
        return f"<{type(self).__name__} object>"

    def __deepcopy__(self, memo: object) -> Any:
        return link_of(self).peer.operate(self, "deepcopy")

    @property  # type: ignore[misc]
    def __class__(self) -> Any:
        """`isinstance` tries this after the real class, and so learns of a base such as nn.Module.

        Code that writes `x.__class__` itself wants the student's class. Its names tell the two apart.
        """
        cls: Any = type(self)
        is_spelled_out = "__class__" in sys._getframe(1).f_code.co_names
        return cls if is_spelled_out else next(filter(None, map(library_class, cls._gradelab_libraries)), cls)


def proxy_class(peer: Peer, description: Description) -> ProxyClass:
    """The description may be forged, so only known special methods and harmless bases are taken from it."""
    name, own_bases, libraries, methods, disabled, fields = description
    if not all(type(base) is ProxyClass for base in own_bases):
        raise ValueError("not a proxy class")
    bases: list[type] = list(own_bases) or [Proxy]
    native = next(filter(_may_extend, map(library_class, libraries)), None)
    if native is BaseException:  # Only an ordinary exception is sure to end the check and nothing else.
        native = Exception
    if native and not any(issubclass(base, native) for base in bases):
        bases.append(native)

    namespace: dict[str, Any] = {each: None for each in disabled if each in SPECIALS}
    for method in methods:
        if method in SPECIALS:
            namespace[method] = _forwarder(method)
        elif not method.startswith("_"):
            namespace[method] = _attribute_property(method)
    namespace.setdefault("__hash__", (native or object).__hash__)
    if native:
        namespace.setdefault("__repr__", native.__repr__)
    namespace |= {each: _attribute_property(each) for each in ("__dict__", "__doc__")}
    if native and issubclass(native, BaseException):
        namespace |= _EXCEPTION_METHODS
    if libraries[:1] == (reference_to(FunctionType),):  # So that it can be patched in as a method.
        namespace["__get__"] = lambda self, owner, _=None: self if owner is None else MethodType(self, owner)
    if fields is not None:
        namespace["__dataclass_fields__"] = {str(field): _dataclass_field(str(field)) for field in fields}
    is_library = bool(libraries) and libraries[0].endswith(f":{name}")
    namespace |= {
        "__module__": "",
        "_gradelab_class": Link(peer),
        "_gradelab_libraries": tuple(libraries),
        "_gradelab_itself": libraries[0] if is_library else "",
    }
    return ProxyClass(name[:100] if name.isidentifier() else "object", tuple(bases), namespace)


def new_proxy(cls: Any, link: Link, data: Any) -> Any:
    """An instance of a proxy class. `data` is its value as the built-in class that it extends, if any."""
    if not issubclass(cls, Proxy):
        raise ValueError("not a proxy class")
    base = data_base(cls)
    if issubclass(cls, BaseException):
        proxy: Any = next(each for each in cls.__mro__ if each.__module__ == "builtins").__new__(cls)
        link.text, cause, *arguments = data
        if issubclass(cls, OSError):
            OSError.__init__(proxy, *arguments)  # Sets errno.
        BaseException.args.__set__(proxy, arguments)  # type: ignore[attr-defined]
        BaseException.__cause__.__set__(proxy, cause if issubclass(type(cause), BaseException) else None)  # type: ignore[union-attr]
    elif base and type(data) is not base:
        raise ValueError("not the data of this class")
    else:
        proxy = base.__new__(cls, data) if base else object.__new__(cls)
    object.__setattr__(proxy, "_gradelab_link", link)
    return proxy


def is_subclass(cls: Any, bases: Any) -> bool:
    """`issubclass`, which also knows of the libraries' classes that a proxy class stands under."""
    libraries = cls._gradelab_libraries if type(cls) is ProxyClass else ()
    return any(issubclass(each, bases) for each in (cls, *filter(None, map(library_class, libraries))))


def _may_extend(cls: Any) -> bool:
    if cls is None or cls.__name__.startswith("_") or issubclass(cls, BaseExceptionGroup):
        return False
    return cls in DATA_BASES or cls is BaseException or issubclass(cls, Exception)


@cache
def _attribute_property(name: str) -> property:
    return property(lambda self: _attribute(self, name))


def _dataclass_field(name: str) -> Any:
    field: Any = dataclasses.field()
    field.name, field._field_type = name, dataclasses._FIELD  # type: ignore[attr-defined]
    return field


# An exception is still shown, and gets notes, after the process that raised it has gone.
_EXCEPTION_METHODS = {
    "__str__": lambda self: str(link_of(self).text),
    "__repr__": BaseException.__repr__,
    "__setattr__": object.__setattr__,
}
