"""Refuses to hand out what stands between nbgrader's or Otter's markers, in any kind of file."""

import json
import re
from collections.abc import Iterator, Mapping
from contextlib import suppress

from gradelab.support.errors import InputError
from gradelab.support.text import decode

REGION = r"(?:SOLUTION|HIDDEN TESTS?|MARK SCHEME|TESTS(?! +\w)|IGNORE)\b"
# nbgrader looks for capitals anywhere in a line. Otter takes any case, at the start of a comment.
BEGIN, END = (re.compile(rf"{word} {REGION}|(?i:# ?{word} {REGION})") for word in ("BEGIN", "END"))
MARKED_LINE = re.compile(r"\s*\S.*# ?(SOLUTION( NO PROMPT)?|IGNORE)\s*$")
PLACEHOLDER = re.compile(r"(?i)[\W_]*(pass|raise NotImplementedError.*|your (code|answer) here\W*)?\s*")


def refuse_marked_secrets(files: Mapping[str, bytes]) -> None:
    if places := [f"\n  {name}: {line}" for name in files for line in _markers(name, files[name])]:
        raise InputError(
            "No handout was written. These lines mark a solution, a hidden test or a mark scheme, and "
            f"students would get what they mark:{''.join(list(dict.fromkeys(places))[:10])}\n"
            "Move solutions to solutions/ and hidden tests to graders/hidden/. "
            "To use an nbgrader or Otter notebook as it is, see `init --from`."
        )


def _markers(name: str, data: bytes) -> Iterator[str]:
    """The marker of each region that holds more than a placeholder."""
    marker = ""
    for line in _text(name, data).splitlines():
        if BEGIN.search(line) and not END.search(line):  # A line with both only speaks of them.
            marker = line.strip()
        elif END.search(line):
            marker = ""
        elif MARKED_LINE.match(line) or (marker and not PLACEHOLDER.fullmatch(line)):
            yield marker or line.strip()
            marker = ""


def _text(name: str, data: bytes) -> str:
    """Empty unless it may hold a marker, since data files can be large."""
    if name.endswith(".ipynb"):
        return "\n".join("".join(cell.get("source", "")) for cell in json.loads(data)["cells"])
    lowered = data.replace(b"\0", b"").lower()  # UTF-16 has zeros between the letters.
    with suppress(InputError):
        if any(word in lowered for word in (b"begin ", b"solution", b"ignore")):
            return decode(data, name)
    return ""
