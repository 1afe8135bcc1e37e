"""Checks that call the student's function themselves, each time on fresh copies of the arguments."""

from collections.abc import Callable
from contextlib import suppress
from typing import Any

import numpy as np

from gradelab import common
from gradelab.checks.compare import close
from gradelab.checks.failure import fail
from gradelab.checks.literals import call_source, source_of
from gradelab.sandbox.standin import proxies
from gradelab.sandbox.wire.copying import copied, flatten, freeze

Function = Callable[..., Any]


class call:
    """The arguments of one call."""

    def __init__(self, /, *args: Any, **keywords: Any) -> None:
        self.args, self.keywords = args, keywords

    def on(self, function: Function) -> Any:
        """Call `function` on a copy of the arguments."""
        if isinstance(function, proxies.Function) and (frozen := self.frozen()):
            return function.on_frozen(frozen)
        copy = self.copy()
        return function(*copy.args, **copy.keywords)

    def frozen(self) -> bytes | None:
        """The arguments ready to send. None unless they are plain data."""
        return freeze(flatten(self.args, self.keywords))

    def copy(self) -> "call":
        args, keywords = copied((self.args, self.keywords))
        return call(*args, **keywords)

    def named(self) -> dict[str, Any]:
        return {f"number {place}": value for place, value in enumerate(self.args, 1)} | self.keywords

    def show(self, function: Function) -> str:
        """The call as a student might type it, with large arguments abbreviated."""
        keywords = (f"{name}={source_of(value)}" for name, value in self.keywords.items())
        return call_source(getattr(function, "__name__", "function"), [*map(source_of, self.args), *keywords])


def expect_unchanged(function: Function, *calls: call) -> None:
    """Fail if `function` changes an argument in place. A generator may advance."""
    for original in calls:
        used = original.copy()
        function(*used.args, **used.keywords)
        after = used.named()
        for name, value in original.named().items():
            if not isinstance(value, np.random.Generator) and not close(after[name], value, 0):
                fail(
                    f"This call changed its argument {name}:\n    {original.show(function)}",
                    common.ARGUMENT_CHANGED,
                )


def expect_independent(function: Function, first: call, second: call) -> None:
    """Fail if making the `second` call affects the result of the `first`, before or after."""
    earlier = first.on(function)
    kept = copied(earlier)
    second.on(function)
    if not close(earlier, kept, 0):
        fail(f"A later call overwrote the result of this one:\n    {first.show(function)}", common.STATE_KEPT)
    if not close(first.on(function), kept):
        repeatable = close(on_fresh_copy(first, function), on_fresh_copy(first, function))
        mistake = common.STATE_KEPT if repeatable else common.NOT_REPEATABLE
        fail(f"This call gave another result when it was made again:\n    {first.show(function)}", mistake)


def expect_defaults(function: Function, arguments: call, /, **defaults: Any) -> None:
    """Fail unless leaving out each of `defaults` is the same as passing it."""
    explicit = call(*arguments.args, **arguments.keywords, **defaults)
    expected = explicit.on(function)
    for name, value in defaults.items():
        others = {other: given for other, given in explicit.keywords.items() if other != name}
        if not close(call(*arguments.args, **others).on(function), expected):
            mistake = common.DEFAULT_CHANGED if close(explicit.on(function), expected) else None
            fail(f"{function.__name__} without {name} differs from {name}={value!r}, its default.", mistake)


def on_fresh_copy(arguments: call, function: Function) -> Any:
    """The result from a newly loaded copy of the answer, which remembers no call. None if there is none."""
    with suppress(Exception):
        if isinstance(function, proxies.Function) and (fresh := function.reloaded()) is not None:
            return arguments.on(fresh)
    return None
