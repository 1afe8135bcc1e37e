"""What a grader file gets when it imports a student's name, before there is any student."""

import operator
import sys
from collections.abc import Callable
from typing import Any

from gradelab.sandbox.standin.codec import Deferred
from gradelab.sandbox.standin.honesty import OPERATORS
from gradelab.support.errors import GraderFault

CONTAINERS = (list, tuple, dict, set, frozenset)
TOO_EARLY = (
    "It uses {} while the grader file is being imported, when there is no student yet. "
    "Move that into a test or a fixture."
)


class Binding:
    """The answer that placeholders stand for at the moment, and the placeholders that have been made."""

    def __init__(self) -> None:
        self.answer: Any = None
        self.namespaces: dict[int, dict[str, Any]] = {}  # The variables of each module that imported some.
        self.calls: list[Placeholder] = []  # Made while grader files were imported, in order.
        self.values: dict[int, Any] = {}  # Of placeholders, by id(), for the current answer.


class Placeholder(Deferred):
    """A student's object, named before there was a student. If not replaced, it passes on each use."""

    def __init__(
        self, imports: Binding, module: str, name: str, find: Callable[[], Any], namespace: dict[str, Any]
    ) -> None:
        self._imports, self._module, self._name = imports, module, name
        self._find, self._namespace = find, namespace

    def _resolve(self) -> Any:
        if not self._imports.answer:
            raise GraderFault(TOO_EARLY.format(f"the value of {self._name}"))
        if id(self) not in self._imports.values:
            self._imports.values[id(self)] = self._find()
        return self._imports.values[id(self)]

    def _later(self, name: str, find: Callable[[], Any]) -> "Placeholder":
        caller = sys._getframe(2).f_globals
        self._imports.namespaces[id(caller)] = caller
        return Placeholder(self._imports, self._module, name, find, caller)

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):
            raise AttributeError(name)
        if self._imports.answer:
            return getattr(self._resolve(), name)
        if sys._getframe(1).f_globals.get("__name__", "").startswith("_pytest"):
            raise AttributeError(name)
        return self._later(f"{self._name}.{name}", lambda: getattr(self._resolve(), name))

    def __call__(self, /, *args: Any, **keywords: Any) -> Any:
        def call() -> Any:
            return self._resolve()(*resolved(args), **resolved(keywords))

        if self._imports.answer:
            return call()
        self._imports.calls.append(later := self._later(f"{self._name}(...)", call))
        return later

    def __repr__(self) -> str:
        return repr(self._resolve()) if self._imports.answer else f"<{self._name}>"

    def __mro_entries__(self, bases: object) -> Any:
        raise GraderFault(f"It extends the student's class {self._name}, which is in another process.")

    def __instancecheck__(self, value: object) -> bool:
        return isinstance(value, self._resolve())

    def __hash__(self) -> int:
        return id(self)


def _passing_on(apply: Callable[..., Any]) -> Callable[..., Any]:
    return lambda self, *args: apply(self._resolve(), *resolved(args))


_USES: dict[str, Any] = {
    "bool": bool,
    "len": len,
    "iter": iter,
    "int": int,
    "float": float,
    "str": str,
    "abs": abs,
}
_USES |= {name: getattr(operator, name) for name in ("index", "neg", "getitem", "contains")}
for _name, _apply in (OPERATORS | {f"__{name}__": use for name, use in _USES.items()}).items():
    setattr(Placeholder, _name, _passing_on(_apply))


def resolved(value: Any) -> Any:
    """`value` with the student's objects for any placeholders in it. The same object if it holds none."""
    cls = type(value)
    if cls is Placeholder:
        return value._resolve()
    if cls not in CONTAINERS:
        return value
    items = list(value.items() if cls is dict else value)
    found = list(map(resolved, items))
    return value if all(map(operator.is_, items, found)) else cls(found)


def holds_placeholder(value: Any, depth: int = 6) -> bool:
    if type(value) in CONTAINERS and depth:
        items = [*value, *value.values()] if type(value) is dict else value
        return any(holds_placeholder(item, depth - 1) for item in items)
    return type(value) is Placeholder
