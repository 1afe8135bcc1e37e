"""Reports the lines that were skipped in loading an answer, and what each of them cost."""

import re
from collections.abc import Mapping, Sequence

from gradelab.engine.report import SkippedLine
from gradelab.sandbox.loading.program import Mishap
from gradelab.sandbox.loading.tracebacks import line_place, line_text, summarize
from gradelab.support.text import printable


def skipped_line(mishap: Mishap, sources: Mapping[str, str]) -> SkippedLine:
    source, line = sources[mishap.path], mishap.line
    if mishap.raised and mishap.raised.builtin == "SyntaxError":  # Some are found only in compiling.
        line = next((number for _, number in mishap.raised.frames[-1:]), line)
    reason = summarize(mishap.raised) if mishap.raised else printable(mishap.reason, 600)
    return SkippedLine(
        where=line_place(mishap.path, source, line),
        text=line_text(source, line),
        reason=reason,
        cost_points=False,
    )


def affecting(mishaps: Sequence[Mishap], used: Sequence[str]) -> list[Mishap]:
    """The mishaps that the names in `used` depend on. With no names, those that anything depends on.

    This goes by what the load showed, not by what a check raised, which could tell of hidden inputs.
    """
    names = set(re.findall(r"\w+", " ".join(used)))
    return [mishap for mishap in mishaps if (names & mishap.affects if names else len(mishap.affects) > 1)]
