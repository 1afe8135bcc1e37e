"""Numbers and times as people type them. What could mean two things is refused with ValueError."""

import re
from contextlib import suppress
from datetime import datetime, time
from decimal import Decimal

from gradelab.classroom.platforms.roster.tables import narrow

END_OF_DAY = time(23, 59, 59)
CENT = Decimal("0.01")


def exact(value: float) -> Decimal:
    """The number as it is written, so that sums of tenths stay tenths."""
    return Decimal(repr(value))


def plain(number: Decimal | None) -> str:
    """A number without exponent or trailing zeros; blank for None."""
    return "" if number is None else f"{number.normalize() + 0:f}"


def signed(number: Decimal) -> str:
    return f"{'+' if number > 0 else ''}{plain(number)}"


def parse_number(text: str) -> Decimal:
    """A number with a decimal point or a decimal comma."""
    cleaned = narrow(text).lstrip("'").replace("\u2212", "-").replace("\u2013", "-")
    cleaned = re.sub(r"^([-+]) +", r"\1", cleaned)
    if re.fullmatch(r"[-+]?[1-9]\d{0,2},\d{3}", cleaned):
        raise ValueError(f"the comma in {text!r} could mark decimals or thousands. Use a decimal point")
    if re.fullmatch(r"\d{1,3}(,\d{3}\.|\.\d{3},)\d+", cleaned):
        cleaned = re.sub("[,.]", "", cleaned, count=1)
    if not re.fullmatch(r"[-+]?(\d{1,9}([.,]\d*)?|[.,]\d+)([Ee][-+]0?\d)?", cleaned):
        raise ValueError(f"{text!r} is not a number. Write one such as 2 or -1.5")
    return Decimal(cleaned.replace(",", "."))


def number_or_none(text: str) -> Decimal | None:
    with suppress(ValueError):
        return parse_number(text)
    return None


def parse_time(text: str) -> datetime:
    """A date with an optional time and offset. A date alone means the end of that day."""
    from dateutil import parser

    advice = "Write it like 2026-02-04 23:59"
    cleaned = narrow(text)
    cleaned = re.sub(r"(?i)(UTC|GMT)(?=[-+]\d)", "", cleaned)  # dateutil reads UTC+2 as west of Greenwich.
    day_first = not re.match(r"\d{4}", cleaned)

    def zone(name: str | None, offset: int | None) -> int | None:
        if name and offset is None:
            raise ValueError(name)
        return offset

    try:
        # Two readings with different defaults show what the text itself leaves open.
        first = parser.parse(cleaned, default=datetime(2000, 1, 1, 0), tzinfos=zone)
        second = parser.parse(cleaned, default=datetime(2004, 3, 3, 1), tzinfos=zone, dayfirst=day_first)
        first.utcoffset()
    except (ValueError, ArithmeticError) as error:
        raise ValueError(f"{text!r} is not a date. {advice}, with an offset such as -05:00 if any") from error
    if not 2000 <= first.year < 2200:
        raise ValueError(f"{text!r} is not a likely date. {advice}")
    if first.date() != second.date():
        raise ValueError(f"{text!r} could mean more than one day. {advice}")
    return first if first.hour == second.hour else datetime.combine(first, END_OF_DAY, first.tzinfo)
