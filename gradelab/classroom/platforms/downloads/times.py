"""Times as platforms write them for people, in any language."""

import re
from contextlib import suppress
from datetime import datetime
from functools import lru_cache

from gradelab.classroom.platforms.roster.cells import parse_time

# Brightspace leaves out the colon: "105 PM" is five past one.
_CLOCK = re.compile(
    r"(?P<day>.{6,60}?)[\sT](?P<hour>\d{1,2})[:_h.]?(?P<minute>[0-5]\d)(?::(?P<second>[0-5]\d))?"
    r"\s?(?P<half>[ap]\.?\s?m\.?)?",
    re.IGNORECASE,
)


def shown_time(text: str) -> datetime | None:
    """None if `text` is no time, or if its day and month could be either way round."""
    clock = _CLOCK.fullmatch(text)
    if not clock:
        return None
    half = f"{clock['half'][0]}m" if clock["half"] else ""
    hour = _hour(f"{clock['day']} {clock['hour']}:00 {half}")
    return hour and hour.replace(minute=int(clock["minute"]), second=int(clock["second"] or 0))


@lru_cache(maxsize=4096)
def _hour(text: str) -> datetime | None:
    """Parsing is slow, and a class hands in within a few hundred different hours."""
    with suppress(ValueError):
        return parse_time(text)
    if not re.search(r"[^\W\d_]{3}|[^\x00-\x7f]", text) or not re.search(r"20\d\d", text):
        return None  # Without a month's name, no other language can make it clearer.
    import dateparser

    return dateparser.parse(text, settings={"STRICT_PARSING": True, "PARSERS": ["absolute-time"]})
