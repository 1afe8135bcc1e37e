"""Notices when an answer replaces what its tests rely on. This is detection, and not proof."""

import sys
from collections.abc import Callable, Collection, Iterator, Mapping
from contextlib import suppress
from functools import partial
from itertools import compress
from operator import call, is_not
from types import FunctionType
from typing import Any

# What tests compare with and are run by: a module, and the names in it. No names means all its functions.
WATCHED = {
    "builtins": "AssertionError abs all any bool dict float int isinstance issubclass len list max min "
    "print range repr round set sorted str sum tuple type zip",
    "math": "fabs isclose isfinite isnan",
    "doctest": "DocTestRunner OutputChecker testmod",
    "unittest": "TestCase",
    "unittest.case": "_AssertRaisesContext _Outcome",
    "numpy": "abs all allclose any array_equal array_equiv isclose max",
    "numpy.testing": "",
    "pandas": "DataFrame.equals Series.equals",
    "pandas.testing": "",
    "torch": "allclose equal isclose",
    "torch.testing": "",
    "pytest": "CallInfo Function.runtest TestReport approx fail raises warns",
    "_pytest.python": "pytest_pyfunc_call",
    "_pytest.python_api": "ApproxBase ApproxNumpy ApproxScalar ApproxSequenceLike",
    "_pytest.runner": "call_and_report pytest_runtest_call pytest_runtest_makereport runtestprotocol",
    "_pytest.unittest": "TestCaseFunction",
    "_pytest.assertion.rewrite": "rewrite_asserts",
    "pluggy._callers": "_multicall",
}
# The usual bases of a class that lies about equality, and how many subclasses of each are looked at.
COMPARED, NEWEST_CLASSES = (object, int, float, str, list), 20


class FrameworkWatch:
    """Make it before any answer is loaded, and best before the fork. It watches the modules imported so far.

    `more` are further modules to watch whole, such as the one that reports the results.
    """

    def __init__(self, *more: str) -> None:
        self._labels: list[str] = []
        self._readers: list[Callable[[], object]] = []
        self._values: list[object] = []
        self.add(WATCHED | dict.fromkeys(more, ""))

    def add(self, modules: Mapping[str, str]) -> None:
        """Watch these too. They are given as in WATCHED."""
        for module in filter(sys.modules.__contains__, modules):
            for label, holder, name in _places(module, modules[module].split()):
                readers = [partial(holder.get, name)]
                if type(function := holder.get(name)) is FunctionType:
                    readers.append(partial(getattr, function, "__code__"))
                self._labels += [label] * len(readers)
                self._readers += readers
                self._values += map(call, readers)

    def changes(self, tests: str = "\0") -> list[str]:
        """The names that are no longer what they were, such as "numpy.allclose".

        A builtin may be replaced by a function from the folder `tests`, which a failing test may not undo.
        """
        is_changed = map(is_not, map(call, self._readers), self._values)
        changed = [
            label
            for label, read in compress(zip(self._labels, self._readers, strict=True), is_changed)
            if not (label.startswith("builtins.") and _file_of(read()).startswith(tests))
        ]
        # A trace function can make a test jump over its assertions.
        return changed + ["sys.settrace"] * (sys.gettrace() is not None)


def has_lying_class(modules: Collection[str]) -> bool:
    """Whether one of these modules defines a class whose objects claim to equal anything, or takes mock's."""
    values = [each for name in modules for each in vars(sys.modules[name]).values()]
    if (mock := sys.modules.get("unittest.mock")) and any(each is mock.ANY for each in values):
        return True
    # The newest classes too, since it may be defined inside a function.
    classes = [cls for base in COMPARED for cls in type.__subclasses__(base)[-NEWEST_CLASSES:]]
    classes += [each for each in values if type(each) is type]
    return any(_equals_anything(cls) for cls in classes if vars(cls).get("__module__") in modules)


def _equals_anything(cls: Any) -> bool:
    with suppress(Exception):
        return "__eq__" in vars(cls) and cls.__eq__(cls.__new__(cls), object()) is True
    return False


def _file_of(value: object) -> str:
    return value.__code__.co_filename if type(value) is FunctionType else ""


def _places(module: str, names: list[str]) -> Iterator[tuple[str, Any, str]]:
    """Each watched name with the namespace that holds it. A class brings its methods along."""
    variables = vars(sys.modules[module])
    for dotted in names or [name for name, value in variables.items() if callable(value)]:
        name, _, method = dotted.partition(".")
        yield f"{module}.{name}", variables, name
        if issubclass(type(cls := variables.get(name)), type) and (names or cls.__module__ == module):
            members = vars(cls)
            methods = [each for each in members if isinstance(members[each], FunctionType | classmethod)]
            for each in [method] if method else methods:
                yield f"{module}.{name}.{each}", members, each
