"""What an answer may do with an object that a check passed: use it, and reach its public attributes."""

import inspect
import io
import re
import sys
import threading
from collections.abc import Callable
from functools import partial
from typing import Any

from gradelab.sandbox.standin.codec import SECRET_TYPES, NamedFunction
from gradelab.sandbox.wire.classes import TEST_PACKAGES, is_library_class
from gradelab.sandbox.wire.operations import OPERATIONS
from gradelab.sandbox.wire.proxies import is_proxy

NAMED_TUPLE_API = ("_asdict", "_fields", "_make", "_replace")
SAFE_LIBRARY_CLASSES = (io.IOBase, BaseException, re.Match, type(threading.Lock()), type(threading.RLock()))
PLAIN_USES = ("__bool__", "__call__", "__eq__", "__hash__", "__iter__", "__len__", "__next__")
GENERATOR_API = ("close", "send", "throw")
FUNCTION_TEXTS = ("__name__", "__qualname__", "__doc__")
ATTRIBUTE_OPERATIONS = ("getattr", "setattr", "delattr")
# Python's other classes open files, start processes and the like, and so would a class that extends one.
HARMLESS_MODULES = ("abc", "builtins", "collections", "enum", "typing")


class Access:
    def __init__(self) -> None:
        self._undo: dict[int, Callable[[], None]] = {}

    def perform(self, operation: str, target: Any, args: tuple[Any, ...], keywords: dict[str, Any]) -> Any:
        is_function = inspect.isroutine(target) or isinstance(target, partial)
        if operation in ("__repr__", "__str__") and not _is_allowed(operation, target, args, is_function):
            return f"<{type(target).__name__}>"  # The real text could show a partial's arguments.
        if operation == "__signature__" and callable(target):  # Without the defaults, which could be secrets.
            return tuple((*each[:2], *[...] * len(each[2:])) for each in OPERATIONS[operation](target))
        if operation == "getattr" and args[0] == "__dict__" and _is_allowed("dir", target, (), is_function):
            return (
                {
                    name: value
                    for name, value in getattr(target, "__dict__", {}).items()
                    if _may_read(target, name, value)
                },
            )
        if not _is_allowed(operation, target, args, is_function):
            if operation == "getattr":
                return ()  # As if there were no such attribute.
            error = AttributeError if operation in ATTRIBUTE_OPERATIONS else TypeError
            raise error("An answer may use only the public side of an object that the check passes.")
        if not is_function:
            self._remember(target)
        result = OPERATIONS[operation](target, *args, **keywords)
        if operation == "dir":
            return [name for name in result if _is_public(target, name)]
        return () if operation == "getattr" and result and isinstance(result[0], SECRET_TYPES) else result

    def undo(self) -> None:
        """An object may be passed to every answer, so each must find its attributes as the first did."""
        while self._undo:
            self._undo.popitem()[1]()

    def _remember(self, target: Any) -> None:
        if (
            id(target) in self._undo
            or is_proxy(target)
            or isinstance(target, type)
            or not hasattr(target, "__dict__")
        ):
            return
        attributes = vars(target)
        holders = [attributes, *(each for each in attributes.values() if type(each) in (list, dict, set))]
        saved = [(holder, holder.copy()) for holder in holders]

        def restore() -> None:
            for holder, content in saved:
                holder.clear()
                (holder.extend if type(holder) is list else holder.update)(content)

        self._undo[id(target)] = restore


def _is_allowed(operation: str, target: Any, args: tuple[Any, ...], is_function: bool) -> bool:
    if operation == "__code__" or (isinstance(target, type) and not _is_harmless_class(target)):
        return False
    if is_function:  # Anything else could show its closure.
        return operation in ("__call__", "__hash__") or (operation == "getattr" and args[0] in FUNCTION_TEXTS)
    cls: type = type(target)
    is_here = not is_proxy(target)  # Otherwise it is passed on between the answer and the solution.
    if is_here and is_library_class(cls) and not isinstance(target, (type, *SAFE_LIBRARY_CLASSES)):
        # Its methods would run with the grader's rights, and those of a zip file or a database open files.
        return operation in PLAIN_USES or (operation == "getattr" and args[0] in GENERATOR_API)
    if operation not in ATTRIBUTE_OPERATIONS:
        return True
    if not _is_public(target, args[0]):
        return False
    if operation == "getattr":
        return True
    # The check may go on to ask a method or a mock how the answer did, so neither may be replaced.
    is_method = callable(getattr(type(target), args[0], None))
    is_code = any(is_proxy(value) or issubclass(type(value), NamedFunction) for value in args[1:])
    return not (isinstance(target, type) or is_method or (is_code and _is_mock(target)))


def _is_harmless_class(cls: type) -> bool:
    """An answer gets to know the class of every object, and could call it."""
    packages = {each.__module__.partition(".")[0] for each in cls.__mro__ if is_library_class(each)}
    is_test_tool = any(each.__module__.partition(".")[0] in TEST_PACKAGES for each in cls.__mro__)
    extends_python = packages.intersection(sys.stdlib_module_names).difference(HARMLESS_MODULES)
    return not (is_library_class(cls) or is_test_tool or extends_python)


def _may_read(target: Any, name: str, value: Any) -> bool:
    return _is_public(target, name) and not isinstance(value, SECRET_TYPES)


def _is_public(target: Any, name: str) -> bool:
    if type(name) is not str:
        return False
    if isinstance(target, str) and name in ("format", "format_map"):  # "{0.__globals__}" reads anything.
        return False
    if _is_mock(target) and (
        name in dir(sys.modules["unittest.mock"].NonCallableMock) or name == "method_calls"
    ):
        return False  # Through its own API, an answer could rewrite what a mock has recorded.
    return not name.startswith("_") or (isinstance(target, tuple) and name in NAMED_TUPLE_API)


def _is_mock(target: Any) -> bool:
    mock = sys.modules.get("unittest.mock")
    return mock is not None and issubclass(type(target), mock.NonCallableMock)
