"""Operators on the student's objects, such that no object earns a point by lying about equality.

Two of the student's objects are compared by their own methods, where those are under test. So are an object
and a value, if the solution, too, gives an object in that place. Otherwise the object must first give
its own value, which is compared here: it is never believed about a value that it has just been shown.
"""

import math
import operator
import secrets
from collections.abc import Callable, Container
from numbers import Number
from typing import Any, NoReturn

import numpy as np

from gradelab.sandbox.wire.classes import ARITHMETIC, COMPARISONS, as_base, data_base
from gradelab.sandbox.wire.copying import UNCHANGING
from gradelab.sandbox.wire.exceptions import raised_by_child
from gradelab.sandbox.wire.kinds import kind_of
from gradelab.sandbox.wire.proxies import is_proxy
from gradelab.support.errors import GraderFault

Ask = Callable[..., Any]  # Runs one of the object's special methods in the child.
ORDERINGS = COMPARISONS[2:]
OPERATORS: dict[str, Callable[[Any, Any], Any]] = {name: getattr(operator, name) for name in COMPARISONS}
for _name in ARITHMETIC:
    _apply = divmod if _name == "divmod" else getattr(operator, f"__{_name}__")
    OPERATORS[f"__{_name}__"] = OPERATORS[f"__i{_name}__"] = _apply
    OPERATORS[f"__r{_name}__"] = lambda own, other, apply=_apply: apply(other, own)  # type: ignore[misc]
UNKNOWN = object()
# The methods of tables, tensors, text and sets through which a check shows a value the expected one.
COMPARING_METHODS = ("equals", "equal", "allclose", "eq", "startswith", "endswith", "issubset", "issuperset")


class Trust:
    """The operations in which one check takes an object's word: those that it applies to the solution's.

    If they are not known, every operation is trusted. `asked` then shows which they are.
    """

    def __init__(self, operations: Container[str] | None = None) -> None:
        self._operations = operations
        self.asked: set[str] = set()

    def __contains__(self, operation: object) -> bool:
        self.asked.add(str(operation))
        return self._operations is None or operation in self._operations


def apply_operator(target: Any, name: str, other: Any, ask: Ask, tested: Container[str]) -> Any:
    """`target.name(other)`. `tested` holds the operations in which the object is believed."""
    if is_proxy(other):
        is_believed = name not in COMPARISONS or _is_tested(name, tested)
        claim = _checked_claim(target, name, other, ask)
        if is_believed or claim is NotImplemented:
            return claim
        raise _untestable(target, name, other)
    if name == "__ne__":
        equal = target.__eq__(other)
        return equal if equal is NotImplemented else ~equal if np.ndim(equal) else not equal
    is_data = type(other) in UNCHANGING or type(other) is tuple or kind_of(other)
    if name == "__eq__" and not is_data and (reflected := other.__eq__(target)) is not NotImplemented:
        return reflected  # Such as pytest.approx and mock.ANY.
    if _is_tested(name, tested) or not (name in COMPARISONS or _is_numeric(other)):
        return _checked_claim(target, name, other, ask)

    if (own := _own_value(target, other, ask)) is not UNKNOWN:
        here = OPERATORS[name](own, other)
        if name != "__eq__" or np.ndim(here) or data_base(type(target)):
            return here
        if here:  # Having the same items does not make a dataclass equal to a tuple.
            return ask(name, other) is True
    claim = _checked_claim(target, name, other, ask)
    if claim is NotImplemented or (name == "__eq__" and not np.ndim(claim) and not claim):
        return claim
    raise _untestable(target, name, other)


def contains(target: Any, item: Any, ask: Ask, tested: Container[str]) -> bool:
    """`item in target`, by the same rule as ==."""
    is_tested = "__contains__" in tested or isinstance(target, type)
    if not is_tested and (base := data_base(type(target))):
        return item in as_base(target, base)
    if not is_tested and getattr(type(target), "__iter__", None) and item in iter(target):
        return ask("__contains__", item) is True
    if not is_tested and _claims(ask, "__contains__", secrets.token_hex()):
        _fail(target, "contain everything")
    if (found := ask("__contains__", item) is True) and not is_tested:
        raise _untestable(target, "__contains__", item)
    return found


def guarded(target: Any, name: str, method: Any, tested: Container[str]) -> Callable[..., Any]:
    """A check may call `equals` on what it takes for a DataFrame, and that is a claim of equality too."""

    def checked(*args: Any, **keywords: Any) -> Any:
        _refuse_stranger(target, "__eq__", secrets.token_hex(), lambda _, stranger: method(stranger))
        is_believed, claim = name in tested, method(*args, **keywords)
        if is_believed or not _is_true(claim):
            return claim
        raise _untestable(target, name, args[0] if args else None)

    return checked


def _untestable(target: Any, name: str, other: Any) -> GraderFault:
    return GraderFault(
        f"It applies {name} to the student's {type(target).__name__} and a {type(other).__name__}. Only the "
        "object could say what that gives, and it is not believed, as the solution gives no object there."
    )


def _is_tested(name: str, tested: Container[str]) -> bool:
    # functools.total_ordering makes the other orderings from one, and += falls back on +.
    relatives = ORDERINGS if name in ORDERINGS else (name, name.replace("__i", "__", 1))
    return any(each in tested for each in relatives)


def _is_numeric(value: Any) -> bool:
    return isinstance(value, Number) or hasattr(type(value), "__array__")


def _own_value(target: Any, like: Any, ask: Ask) -> Any:
    """The object as the sort of data that `like` is, if it can turn itself into that."""
    cls = type(target)
    if base := data_base(cls):
        return as_base(target, base)
    conversions: list[tuple[bool, str, Callable[[Any], Any]]] = [
        (_is_numeric(like), "__array__", np.asarray),
        (_is_numeric(like), "__float__", float),
        (isinstance(like, str), "__str__", str),
        (isinstance(like, dict), "__getitem__", dict),
        (isinstance(like, list | tuple | set | frozenset), "__iter__", type(like)),
    ]
    for fits, method, convert in conversions:
        if fits and getattr(cls, method, None) not in (None, getattr(object, method, None)):
            try:
                return convert(target)
            except (TypeError, ValueError, AttributeError, LookupError):
                continue
    return UNKNOWN


def _checked_claim(target: Any, name: str, other: Any, ask: Ask) -> Any:
    """What the object says, unless it says the same of a value of which that cannot be true."""
    if name == "__eq__" and not is_proxy(other):
        for _ in range(1 + secrets.randbelow(3)):  # So that it cannot tell the real value by its turn.
            _refuse_stranger(target, name, _stranger(other), ask)
    claim = ask(name, other)
    if claim is NotImplemented:
        return claim
    if name == "__eq__" and _is_true(claim):
        _refuse_stranger(target, name, object(), ask)
    # Only after a result of 0, since an honest subtraction may change its object.
    if name in ("__sub__", "__rsub__") and not (is_proxy(claim) or is_proxy(other) or _is_true(claim)):
        _refuse_stranger(target, name, _stranger(other), ask)
    if name == "__ne__" and not _is_true(claim) and _claims(ask, name, object(), truth=False):
        _fail(target, "equal everything")
    if name in ORDERINGS and isinstance(other, Number) and _is_true(claim):
        beyond = math.inf if name in ("__gt__", "__ge__") else -math.inf
        if _claims(ask, name, beyond) and _claims(ask, name, math.nan):
            _fail(target, "pass every comparison")
    return claim


def _refuse_stranger(target: Any, name: str, stranger: Any, ask: Ask) -> None:
    is_equal = name == "__eq__" and _claims(ask, name, stranger)
    # A difference of 0 from everything would pass `abs(x - expected) < tolerance`.
    is_difference = name in ("__sub__", "__rsub__") and isinstance(stranger, Number)
    if is_equal or (is_difference and _claims(ask, name, stranger, truth=False, of_data=True)):
        _fail(target, "equal everything")


def _stranger(value: Any) -> Any:
    """A value that nothing equal to `value` is likely to equal: of the same type, if that can be done."""
    cls, token = type(value), secrets.token_hex()
    if cls in (int, float, np.float64) and abs(value) < 1e300:
        return cls(2 * abs(value) + 1000 + secrets.randbelow(1 << 30))
    if cls in (str, list, tuple):
        return value + (token if cls is str else cls([token]))
    return value | {token: token} if cls is dict else token


def _is_true(claim: Any) -> bool:
    return bool(np.all(claim) if type(claim) is np.ndarray else claim)


def _claims(ask: Ask, name: str, value: Any, truth: bool = True, of_data: bool = False) -> bool:
    """Whether the operator `name` gives a result with this `truth` for `value`."""
    try:
        claim = ask(name, value)
        if of_data and is_proxy(claim):  # An object that is false need not stand for 0.
            return False
        return claim is not NotImplemented and claim is not None and _is_true(claim) == truth
    except Exception as error:
        if not raised_by_child(error):
            raise
        return False  # An honest method may well not expect such a value.


def _fail(target: Any, claim: str) -> NoReturn:
    raise AssertionError(
        f"A {type(target).__name__} from your code claims to {claim}, which counts as wrong."
    )
