"""Shows an exception, or a skipped statement, with the student's own lines."""

import re
from collections.abc import Mapping

from msgspec import Struct

from gradelab.course.source import place
from gradelab.sandbox.wire.exceptions import FRAMES_KEPT, Raised
from gradelab.support.text import printable

# These two would differ from run to run.
ADDRESS = re.compile(" at 0x[0-9a-fA-F]+")
WORKING_FOLDER = re.compile(r"""[^\s'"]*gradelab-\w+[/\\]+(scratch[/\\]+)?(exercises[/\\]+)?""")


class SkippedLine(Struct, kw_only=True):
    """A top-level statement that was left out when the answer was loaded."""

    where: str  # Such as "recall.py, line 3".
    text: str
    reason: str
    cost_points: bool  # Whether a check failed for want of it.


def summarize(raised: Raised) -> str:
    message = WORKING_FOLDER.sub("", ADDRESS.sub("", raised.message[:1000].strip()))
    return printable(": ".join(filter(None, (raised.name, message))), 600)


def where(raised: Raised, sources: Mapping[str, str]) -> str:
    places = ""
    for filename, number in raised.frames[-FRAMES_KEPT:]:
        # In the grader's own process, a filename is the whole path.
        paths = [path for path in sources if f"/{filename}".replace("\\", "/").endswith(f"/{path}")]
        if paths and (text := line_text(sources[path := max(paths, key=len)], number)):
            places += f"\n{line_place(path, sources[path], number)}: {text}"
    return places


def line_place(path: str, source: str, number: int) -> str:
    return printable(place(path, source, number), 300)


def line_text(source: str, number: int) -> str:
    lines = source.split("\n")
    return printable(lines[number - 1].strip(), 160) if 0 < number <= len(lines) else ""
