"""Notices when an answer replaces what its tests rely on. This is detection, and not proof."""

import sys
from collections.abc import Iterator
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


class FrameworkWatch:
    """Make it before any answer is loaded, and best before the fork. It watches the modules imported so far.

    `more` are further modules to watch whole, such as the one that reports the results.
    """

    def __init__(self, *more: str) -> None:
        self._seen = [
            (label, holder, name, value := holder.get(name), getattr(value, "__code__", None))
            for module, names in (WATCHED | dict.fromkeys(more, "")).items()
            if module in sys.modules
            for label, holder, name in _places(module, names.split())
        ]

    def changes(self) -> list[str]:
        """The names that are no longer what they were, such as "numpy.allclose"."""
        changed = [
            label
            for label, holder, name, value, code in self._seen
            if holder.get(name) is not value or (code is not None and value.__code__ is not code)
        ]
        # A trace function can make a test jump over its assertions.
        return changed + ["sys.settrace"] * (sys.gettrace() is not None)


def _places(module: str, names: list[str]) -> Iterator[tuple[str, Any, str]]:
    """Each watched name with the namespace that holds it. A class brings its methods along."""
    variables = vars(sys.modules[module])
    for dotted in names or [name for name, value in variables.items() if callable(value)]:
        name, _, method = dotted.partition(".")
        yield f"{module}.{name}", variables, name
        if isinstance(cls := variables.get(name), type) and (names or cls.__module__ == module):
            members = vars(cls)
            methods = [each for each in members if isinstance(members[each], FunctionType | classmethod)]
            for each in [method] if method else methods:
                yield f"{module}.{name}.{each}", members, each
