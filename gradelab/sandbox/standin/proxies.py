"""The objects that a check holds in place of the student's module and its functions."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from types import FunctionType
from typing import Any, NamedTuple

from msgspec import convert

from gradelab.sandbox.child.operations import invoke_replacing
from gradelab.sandbox.standin.codec import NamedFunction
from gradelab.sandbox.wire.codec import too_large
from gradelab.sandbox.wire.exceptions import Raised, revived
from gradelab.sandbox.wire.proxies import INSPECTED, READABLE_DUNDERS
from gradelab.sandbox.wire.results import unpacked


class MissingName(AttributeError):
    """The student's code does not define a name that the check asked for."""


class Ending(NamedTuple):
    """How one call of many ended."""

    result: Any
    error: BaseException | None = None
    changed: tuple[int | str, ...] = ()  # The positions and keywords of the arguments that it changed.


class Module:
    """Stands in for the module that answers the exercise. Setting a name patches it there.

    `answer`, here and in `Function`, is the RemoteAnswer that made it.
    """

    def __init__(self, answer: Any) -> None:
        object.__setattr__(self, "_answer", answer)

    def __getattr__(self, name: str) -> Any:
        if name.startswith("__") and name not in ("__name__", "__file__"):
            raise AttributeError(name)
        return self._answer.read(name)

    def __setattr__(self, name: str, value: Any) -> None:
        self._answer.patch("setattr", name, value)

    def __delattr__(self, name: str) -> None:
        self._answer.patch("delattr", name)

    def __dir__(self) -> list[str]:
        return list(map(str, self._answer.request("", "names")))

    @property
    def __dict__(self) -> "Names":  # type: ignore[override]
        return Names(self)


class Names(Mapping[str, Any]):
    """A module's `__dict__`, read one name at a time."""

    def __init__(self, module: Any) -> None:
        self._module = module

    def __getitem__(self, name: str) -> Any:
        if name not in dir(self._module):
            raise KeyError(name)
        return getattr(self._module, name)

    def __iter__(self) -> Iterator[str]:
        return iter(dir(self._module))

    def __len__(self) -> int:
        return len(dir(self._module))


class Function(NamedFunction):
    """Called by name, so that it outlives the child in which it was found."""

    def __init__(self, answer: Any, name: str) -> None:
        self._answer, self.__name__ = answer, name

    def __call__(self, /, *args: Any, **keywords: Any) -> Any:
        return self._answer.call(self.__name__, "__call__", self, args, keywords)

    def __repr__(self) -> str:
        return f"<function {self.__name__}>"

    def __getattr__(self, name: str) -> Any:
        if name in INSPECTED:
            return self._answer.inspect(self, name)
        if name.startswith("_") and name not in READABLE_DUNDERS:
            raise AttributeError(name)
        return self._answer.attribute(self, self.__name__, name)

    @property
    def __doc__(self) -> Any:  # type: ignore[override]
        return self._answer.attribute(self, self.__name__, "__doc__")

    @property  # type: ignore[misc]
    def __class__(self) -> type:
        """For inspect.isfunction(). `isinstance(f, Function)` holds all the same."""
        return FunctionType

    def __deepcopy__(self, memo: object) -> "Function":
        return self

    def on_frozen(self, arguments: bytes) -> Any:
        """A call whose arguments the check never looks at again, so that nothing is written back."""
        self._answer.note_frozen_call(self.__name__, arguments)
        return self._answer.request(self.__name__, "call_frozen", self, arguments)

    def on_each_frozen(self, calls: Sequence[bytes], watch: bool = False) -> list[Ending]:
        """Many such calls in one message. With `watch`, each says which arguments it changed."""
        self._answer.note_frozen_call(self.__name__, None)
        reply = self._answer.request(self.__name__, "call_each_frozen", self, tuple(calls), watch)
        structure, blobs, others, errors, changes = reply
        if len(structure) > self._answer.limits.structure_bytes:
            raise AssertionError(f"{self.__name__} gave a value that {too_large(self._answer.limits)}.")
        endings = [Ending(result) for _, result in zip(calls, unpacked(structure, blobs), strict=True)]
        for number, result in others:
            endings[number] = Ending(result)
        for number, error, raised in errors:
            endings[number] = Ending(None, revived(error, convert(raised, Raised)))
        for number, *changed in changes:
            endings[number] = endings[number]._replace(changed=tuple(changed))
        return endings

    def reloaded(self) -> Any:
        """This function from a fresh copy of its module, which remembers no earlier call; None if slow."""
        if not self._answer.loading.is_quick:
            return None
        return self._answer.labelled(
            self._answer.request(self.__name__, "reload", self.__name__), self.__name__
        )


def replacing(module: Any, name: str, /, **replacements: Any) -> Callable[..., Any]:
    """The function `name`, run with some of its module's names bound to `replacements`."""

    def function(*args: Any, **keywords: Any) -> Any:
        request = (name, replacements, args, keywords)
        if isinstance(module, Module):
            return module._answer.request(name, "call_replacing", *request)
        return invoke_replacing(module, *request)

    function.__name__ = name
    return function


def type_name(value: object) -> str:
    """The name of a value's type, as the student knows it."""
    return "function" if type(value) is Function else type(value).__name__
