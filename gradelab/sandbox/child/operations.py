"""What the grader can ask of the answer's module, beyond what it can do to any object."""

import ast
from collections.abc import Callable
from contextlib import suppress
from functools import cache, partial
from importlib import import_module
from typing import TYPE_CHECKING, Any

from msgspec.structs import astuple
from numpy import ndarray
from numpy.random import Generator

from gradelab.sandbox.wire.copying import UNCHANGING, copied, freeze, thaw, unflatten
from gradelab.sandbox.wire.exceptions import describe
from gradelab.sandbox.wire.operations import OPERATIONS, look_up
from gradelab.sandbox.wire.results import Results

if TYPE_CHECKING:
    from gradelab.sandbox.loading.in_child import LoadedAnswer

# Each is called with the answer and a function that notifies the grader, and gives further operations.
EXTENSIONS: list[Callable[..., dict[str, Callable[..., Any]]]] = []


def module_operations(answer: "LoadedAnswer") -> dict[str, Callable[..., Any]]:
    module = answer.module
    variant = cache(partial(variant_of, module))
    return {
        "call_each_frozen": partial(_call_each_frozen, answer),
        "call_frozen": _call_frozen,
        "call_replacing": lambda *request: invoke_replacing(module, *request),
        "call_variant": lambda source, name, args, keywords: variant(source)[name](*args, **keywords),
        "import": import_module,
        "names": lambda: tuple(vars(module)),
        "patch": lambda operation, *args: OPERATIONS[operation](module, *args),
        "read": lambda name: look_up(module, name),
        "reload": lambda name: getattr(answer.fresh_module(), name),
    }


def error_reply(answer: "LoadedAnswer", error: BaseException) -> list[Any]:
    """An exception, and where the answer raised it."""
    raised = astuple(describe(error, answer.filenames))
    return [error.with_traceback(None), raised]  # The traceback would keep the call's variables in memory.


def variant_of(solution: Any, source: str) -> dict[str, Any]:
    """The names that a variant defines."""
    names = dict(vars(solution))
    try:
        exec(source, names)
    except ImportError:  # Of a module beside the solution, whose names the solution has given us already.
        body = [each for each in ast.parse(source).body if not isinstance(each, ast.Import | ast.ImportFrom)]
        exec(compile(ast.Module(body, []), "<variant>", "exec"), names)
    return names


def invoke_replacing(module: Any, name: str, replacements: dict[str, Any], args: Any, keywords: Any) -> Any:
    names = vars(module)
    originals = {replaced: names[replaced] for replaced in replacements if replaced in names}
    names.update({replaced: replacements[replaced] for replaced in originals})
    try:
        return getattr(module, name)(*args, **keywords)
    finally:
        names.update(originals)


def _call_frozen(function: Any, frozen: bytes) -> Any:
    args, keywords = unflatten(*thaw(frozen))
    return function(*args, **keywords)


def _call_each_frozen(answer: "LoadedAnswer", function: Any, calls: tuple[bytes, ...], watch: bool) -> Any:
    """The usual results, packed. Then, by call: other results, exceptions, and changed arguments."""
    results = Results()
    others, errors, changes = [], [], []
    for number, frozen in enumerate(calls):
        names, *values = thaw(frozen)
        args, keywords = unflatten(names, *values) if names else (values, {})
        before = [_state(value) for value in values] if watch else None
        result = None
        try:
            result = function(*args, **keywords)
        except BaseException as error:
            errors.append((number, *error_reply(answer, error)))
        if not results.add(result):
            with suppress(RecursionError):  # It contains itself, which the codec will report.
                result = copied(result)  # The next call may write over it.
            others.append((number, result))
        if before is not None and (after := [_state(value) for value in values]) != before:
            keys = [*names, *range(len(args))]
            changes.append(
                (number, *(key for key, old, new in zip(keys, before, after, strict=True) if old != new))
            )
    return *results.packed(), tuple(others), tuple(errors), tuple(changes)


def _state(value: Any) -> object:
    """Equal before and after a call unless the call changed `value`. A generator may advance."""
    cls = type(value)
    if cls is ndarray and value.dtype.kind != "O":
        return value.tobytes(), value.shape, value.dtype
    if cls in UNCHANGING:
        return value  # Lists compare by identity first, so even a NaN is equal to itself.
    if cls is list or cls is tuple:
        return list(value) if UNCHANGING.issuperset(map(type, value)) else [_state(item) for item in value]
    if cls is dict:
        return [(key, _state(item)) for key, item in value.items()]
    return None if cls is Generator else freeze([value])
