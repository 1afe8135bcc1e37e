"""Puts into words why a check did not pass."""

import inspect
import linecache
import math
import re
import reprlib
from contextlib import suppress
from pathlib import Path
from traceback import walk_tb
from typing import Any, NamedTuple

import numpy as np
import pytest

from gradelab import common
from gradelab.checks.failure import CheckFailure
from gradelab.checks.literals import literal
from gradelab.common import Mistake
from gradelab.course.limits import Limits
from gradelab.engine.answers import explain_absence, explain_circumstances
from gradelab.engine.report import Outcome
from gradelab.sandbox.answer import Answer, Stopped
from gradelab.sandbox.loading.tracebacks import ADDRESS
from gradelab.sandbox.standin.answer import SHOWN_ITEMS
from gradelab.sandbox.standin.proxies import MissingName
from gradelab.sandbox.wire.exceptions import Raised, text_of
from gradelab.support.errors import GraderFault
from gradelab.support.text import printable

SHAPE_ERROR = re.compile(
    "could not be broadcast|broadcastable|core dimension|not aligned|could not broadcast"
)
CASTING_ERROR = re.compile(r"Cannot cast ufunc .* from dtype\('float\d+'\) to dtype\('u?int")
FUNCTION = re.compile(r"<(?:built-in )?function ([\w.]+)>")
ASIDE = re.compile(r" \+ +(where|and) +(<[^=]*> = |[\w.]+ = <[^=]*>\.\w+$)")
NOT_RAISED = re.compile(r"^DID NOT RAISE (?:<class ')?(\w+).*")
NOT_IMPORTED = re.compile(r"cannot import name '(\w+)'")
SIGNATURE_ERROR = re.compile(r"\(\) (takes|missing|got)")


def _style(items: int) -> reprlib.Repr:
    style = reprlib.Repr()
    vars(style).update(dict.fromkeys(("maxlist", "maxtuple", "maxdict", "maxset"), items))
    style.maxstring = style.maxother = 20 * items
    return style


_BRIEF, _FULL = _style(20), _style(SHOWN_ITEMS)


class Failure(NamedTuple):
    outcome: Outcome
    message: str = ""
    mistake: Mistake | None = None


def explain_failure(error: BaseException, answer: Answer, limits: Limits) -> Failure:
    """Why a check that ended with `error` did not pass."""
    if found := explain_circumstances(answer, error):
        return Failure(*found)
    subject = answer.called[-1] if answer.called else "Your code"
    if isinstance(error, Stopped):
        return Failure(error.outcome, f"{subject} {error.reason}.")
    if isinstance(error, CheckFailure):
        return Failure("failed", str(error), error.mistake)
    if isinstance(error, NotImplementedError):
        return Failure("not_started", f"{subject} is not written yet.")
    if raised := answer.raised_by_student(error):
        if raised.builtin == "MemoryError":
            excess = f"{subject} needed more than {limits.memory_mib} MiB of memory (the memory_mib setting)."
            return Failure("error", excess + answer.loading.where(raised))
        message = f"{subject} raised {answer.loading.narrate(raised)}"
        call, mistake = _attached(error, "failed_call") or _last_call(answer), _attached(error, "mistake")
        return Failure(
            "error", message + f"\nThe call:\n    {call}" * bool(call), mistake or _recognize(raised)
        )
    if name := _absent_name(error, answer):
        return Failure(*explain_absence(answer, name))
    if isinstance(error, AssertionError | pytest.fail.Exception) and not isinstance(
        error, pytest.xfail.Exception
    ):
        message = _plainly(error, subject) or "An assertion of the check does not hold."
        call = "" if f"{subject}(" in message else _last_call(answer)
        return Failure("failed", message + f"\nThe last call:\n    {call}" * bool(call))
    summary = f"{type(error).__name__}: {text_of(error)}"
    if isinstance(error, pytest.skip.Exception) and answer.called:
        return Failure("failed", f"The check stopped after calling {subject} ({summary}).")
    if isinstance(error, GraderFault):
        return Failure("grader_error", str(error))
    if not answer.was_used or not isinstance(error, Exception):
        return Failure("grader_error", summary)
    what = f"what {subject} returned" if len(answer.called) == 1 else "a value from your code"
    return Failure("error", f"The check could not use {what} ({summary}).")


def _attached(error: BaseException, name: str) -> Any:
    """What a check attached to an exception. The student's own class must not get to answer."""
    with suppress(AttributeError):
        return object.__getattribute__(error, name)
    return None


def _absent_name(error: BaseException, answer: Answer) -> str:
    if isinstance(error, MissingName) or (isinstance(error, AttributeError) and error.obj is answer.module):
        return str(error.name)
    imported = NOT_IMPORTED.match(text_of(error)) if isinstance(error, ImportError) else None
    return imported[1] if imported and imported[1] in answer.called else ""


def evidence(error: BaseException, answer: Answer, grader_file: Path) -> dict[str, str]:
    """For an instructor who looks into a hidden check: the call in full, and the line of the check."""
    lines = [
        line for frame, line in walk_tb(error.__traceback__) if frame.f_code.co_filename == str(grader_file)
    ]
    found = {
        "The call": ""
        if "call:\n" in text_of(error) or _attached(error, "failed_call")
        else _last_call(answer, _FULL),
        "The check": _statement(grader_file, lines[-1]) if lines else "",
    }
    return {label: printable(text, 4000) for label, text in found.items() if text}


def _statement(path: Path, line: int) -> str:
    """The statement that begins on this line, on one line."""
    text = ""
    for following in linecache.getlines(str(path))[line - 1 : line + 20]:
        text += f"{following.strip()} "
        if sum(map(text.count, "([{")) <= sum(map(text.count, ")]}")):
            break
    return text.strip()


def _last_call(answer: Answer, style: reprlib.Repr = _BRIEF) -> str:
    """The latest call with its arguments, if it is of the function that the message is about."""
    if (
        not answer.last_call
        or answer.called[-1:] != [answer.last_call.label]
        or " " in answer.last_call.label
    ):
        return ""
    label, args, keywords = answer.last_call
    named = (f"{name}={_shown(value, style)}" for name, value in keywords.items())
    return f"{label}({', '.join([*(_shown(value, style) for value in args), *named])})"


def _shown(value: Any, style: reprlib.Repr) -> str:
    with suppress(Exception, Stopped):
        if inspect.ismethod(value) or inspect.isfunction(value):
            return str(value.__name__)
        is_table = hasattr(type(value), "iloc")
        if type(value) is np.ndarray and value.size <= style.maxlist:
            return literal(value)
        if hasattr(type(value), "shape") and (is_table or math.prod(value.shape) > style.maxlist):
            return f"<{type(value).__name__} of shape {tuple(value.shape)}>"
        return " ".join(FUNCTION.sub(r"\1", ADDRESS.sub("", style.repr(value))).split())
    return f"<{type(value).__name__}>"


def _plainly(error: BaseException, subject: str) -> str:
    """pytest's account of a failed assertion, without its asides on functions and their addresses."""
    lines = [line for line in text_of(error).strip().split("\n") if not ASIDE.match(line)]
    text = FUNCTION.sub(r"\1", ADDRESS.sub("", "\n".join(lines)))
    return NOT_RAISED.sub(rf"{subject} should have raised \1.", text)


def _recognize(raised: Raised) -> Mistake | None:
    if raised.builtin == "TypeError" and not raised.frames and SIGNATURE_ERROR.search(raised.message[:600]):
        return common.WRONG_SIGNATURE
    if raised.builtin == "TypeError" and CASTING_ERROR.match(raised.message[:600]):
        return common.INTEGER_INPUT
    if raised.builtin == "ValueError" and SHAPE_ERROR.search(raised.message[:600]):
        return common.SHAPE_MISMATCH
    if raised.builtin in ("NameError", "UnboundLocalError"):
        return common.UNDEFINED_NAME
    return None
