"""Objects that the grader copies into the child. A child can change their attributes, but cannot send one."""

import marshal
import pickle
from functools import cache, lru_cache
from itertools import chain
from types import FunctionType
from typing import Any

import numpy as np

from gradelab.sandbox.wire.kinds.kind import Kind, PastLimit, Snapshot


class Scripted:
    """A check's helper whose methods run in the student's process, so that calling one needs no message.

    Its attributes cross like any argument. Its methods may use `self`, built-ins and `np`, and nothing else.
    The answer can read and change those attributes, so they must not hold the expected result.
    """


@cache
def _recipe(cls: type) -> bytes:
    """How the child finds a library's class, or rebuilds a Scripted one from its methods' code."""
    if not issubclass(cls, Scripted):
        return pickle.dumps(cls)
    methods = {
        name: (method.__code__, method.__defaults__, method.__kwdefaults__)
        for ancestor in reversed(cls.__mro__)
        for name, method in vars(ancestor).items()
        if type(method) is FunctionType and name != "__init__"
    }
    return pickle.dumps((cls.__name__, marshal.dumps(methods)))


@lru_cache(64)
def _class_from(recipe: bytes) -> Any:
    found = pickle.loads(recipe)
    if isinstance(found, type):
        return found
    methods = {}
    for name, (code, defaults, keyword_defaults) in marshal.loads(found[1]).items():
        methods[name] = FunctionType(code, {"np": np}, name, defaults)
        methods[name].__kwdefaults__ = keyword_defaults
    return type(found[0], (), methods)


def _snapshot(instance: Any) -> Snapshot:
    return tuple(chain.from_iterable(vars(instance).items()))


def _create(recipe: bytes, *attributes: Any) -> Any:
    cls = _class_from(recipe)
    _restore(instance := cls.__new__(cls), (recipe, *attributes))
    return instance


def _restore(instance: Any, snapshot: Snapshot) -> None:
    attributes = dict(zip(map(str.__str__, snapshot[1::2]), snapshot[2::2], strict=True))
    added = attributes.keys() - vars(instance).keys() if vars(instance) else ()
    if any(callable(getattr(type(instance), name, None)) for name in added):
        raise PastLimit("replaces a method of the check's object")
    vars(instance).clear()
    vars(instance).update(attributes)


def _recipe_of(instance: Any) -> bytes:
    """Empty in the child for a rebuilt class, which has no recipe there and needs none."""
    cls: type = type(instance)
    return _recipe(cls) if cls.__module__ != __name__ else b""


# An object whose state is its attributes, such as an estimator.
INSTANCE = Kind(
    "objects.instance",
    lambda instance: (_recipe_of(instance), *_snapshot(instance)),
    _create,
    _restore,
    grader_only=True,
)
METHOD = Kind("objects.method", lambda method: (method.__self__, method.__name__), getattr, grader_only=True)
KINDS = [INSTANCE, METHOD]
