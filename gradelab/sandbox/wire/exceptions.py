"""An exception from student code, as data."""

from collections.abc import Container
from contextlib import suppress
from traceback import walk_tb
from typing import Any

from msgspec import Struct

from gradelab.sandbox.loading.refusals import obstacle_behind

FRAMES_KEPT = 3


class Raised(Struct, frozen=True, array_like=True):
    name: str
    builtin: str  # Its nearest built-in class.
    message: str
    frames: tuple[tuple[str, int], ...]  # File and line, in the student's files only, innermost last.
    missing_module: str = ""
    obstacle: str = ""  # In the fixed words of loading/refusals.py, if the cause may lie outside the answer.


def text_of(error: BaseException) -> str:
    """str(), which can itself fail: on an integer of 5,000 digits, say."""
    try:
        return str(error)
    except Exception:
        return ""


def describe(error: BaseException, filenames: Container[str]) -> Raised:
    steps = [(frame.f_code.co_filename, line or 0) for frame, line in walk_tb(error.__traceback__)]
    message = text_of(error)
    if isinstance(error, SyntaxError) and error.filename in filenames:
        steps.append((str(error.filename), error.lineno or 0))
        message = error.msg
    frames = tuple(dict.fromkeys(step for step in steps if step[0] in filenames))[-FRAMES_KEPT:]
    classes = [cls.__name__ for cls in type(error).__mro__]
    return Raised(
        name=next(name for name in classes if not name.startswith("_")),
        builtin=next(cls.__name__ for cls in type(error).__mro__ if cls.__module__ == "builtins"),
        message=message[:600],
        frames=frames,
        missing_module=(error.name or "") if isinstance(error, ModuleNotFoundError) else "",
        obstacle=obstacle_behind(error, message),
    )


class RemoteError(Exception):
    """Carries an exception that the child raised: `error` is the same exception, rebuilt here."""

    def __init__(self, error: BaseException, raised: Raised) -> None:
        super().__init__(raised.message)
        self.error = revived(error, raised)


def revived(error: Any, raised: Raised) -> BaseException:
    """`error`, marked with what is known of where the student's code raised it."""
    if not issubclass(type(error), BaseException):
        raise ValueError("not an exception")
    error.raised = raised
    return error  # type: ignore[no-any-return]


def raised_by_child(error: BaseException) -> Raised | None:
    with suppress(AttributeError):
        return object.__getattribute__(error, "raised")  # type: ignore[no-any-return]
    return None
