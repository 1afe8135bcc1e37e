"""Puts into words why a test that ran inside did not pass."""

import re
import textwrap
from functools import cache

from gradelab.course.limits import Limits
from gradelab.engine.existing.sitting import Observed, Sitting
from gradelab.engine.failures import Failure, explain_failure
from gradelab.sandbox.inside.messages import Ending
from gradelab.sandbox.standin.proxies import MissingName
from gradelab.sandbox.wire.exceptions import revived
from gradelab.support.text import printable

LINES_SHOWN = 6
# The exceptions that are explained in words of their own.
TOLD_APART = {cls.__name__: cls for cls in (NotImplementedError, TypeError, AttributeError)}
# A process that has seen a hidden test could have chosen any word in a message.
FIXED_WORDS = {"not_started": "Something that it needs is not written yet.", "missing": "A name is missing."}


def explain(
    seen: Observed, sitting: Sitting, path: str, hidden: bool, limits: Limits
) -> tuple[BaseException, Failure]:
    """The error that ended a test of the file `path`, rebuilt here, and its words."""
    ending, answer = seen.ending, sitting.answer
    # From the plan, where concealed tests are blanked out, since it is the child that names the line.
    source = sitting.plan.files[path].decode(errors="replace")
    error = seen.stopped or _error_of(ending)
    answer.called = [ending.function[:100]] if ending.function.isidentifier() else []
    answer.used_names = names_used(source)
    outcome, message, mistake = explain_failure(error, answer, limits)
    if ending.raised and not ending.raised.frames:
        message = message.replace("Your code raised", "With your code, the test raised", 1)
    if outcome in ("failed", "error") and (lines := _test_up_to(source, ending.line)):
        message += f"\nThe test, up to there:\n{lines}"
    if hidden:  # The other outcomes' messages are for the instructor, and sealed for the student.
        message, mistake = FIXED_WORDS.get(outcome, message), None
    return error, Failure(outcome, message, mistake)


@cache
def names_used(source: str) -> set[str]:
    """What a test file may use of the answer: the names that it imports, or writes after a dot."""
    uses = [source] if "import *" in source else re.findall(r"import +\([^)]*|import .*|\.\w+", source)
    return set(re.findall(r"\w+", " ".join(uses)))


def _error_of(ending: Ending) -> BaseException:
    text = printable(ending.text)
    if ending.raised:
        cls = TOLD_APART.get(ending.raised.builtin, Exception)
        return revived(cls(ending.raised.message), ending.raised)
    if ending.outcome == "missing":
        return MissingName(text, name=text[:100])
    if ending.outcome == "skipped":
        return AssertionError(f"The test was skipped, and only a pass earns points. {text}")
    return AssertionError(text)


def _test_up_to(source: str, line: int) -> str:
    """The last few lines of a test, to the end of the statement that begins on `line`."""
    lines = source.split("\n")
    if not 0 < line <= len(lines):
        return ""
    start, end, first = line - 1, line, max(line - LINES_SHOWN, 0)
    while start > first and "def " not in lines[start - 1] and lines[start - 1][:1].strip() == "":
        start -= 1
    while end < line + LINES_SHOWN and _is_open("".join(lines[line - 1 : end])):
        end += 1
    return textwrap.indent(textwrap.dedent("\n".join(lines[start:end])), "    ").strip("\r\n")


def _is_open(code: str) -> bool:
    return sum(map(code.count, "([{")) > sum(map(code.count, ")]}"))
