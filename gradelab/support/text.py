"""Other people's text: reading it, and showing it without letting it act."""

import re
from codecs import BOM_UTF16_BE, BOM_UTF16_LE
from contextlib import suppress

from gradelab.support.errors import InputError

# Control characters (bar tab and newline), direction overrides and lone surrogates.
_ACTIVE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


def decode(data: bytes, name: str) -> str:
    """The text of a file saved as UTF-8, UTF-16 or cp1252."""
    with suppress(UnicodeDecodeError):  # These two leave nothing to guess, and a guess can be wrong.
        if data.startswith((BOM_UTF16_LE, BOM_UTF16_BE)):
            return data.decode("utf-16")
        if b"\0" not in data:
            return data.decode("utf-8-sig")
    from charset_normalizer import from_bytes

    encodings = ["utf_8", "utf_16", "utf_16_le", "utf_16_be", "cp1252"]
    match = from_bytes(data, cp_isolation=encodings, preemptive_behaviour=False).best()
    if match is None:
        raise InputError(f"{name} is not a text file. Save it as plain UTF-8 text.")
    return str(match)


def printable(text: str, limit: int = 2000) -> str:
    """`text`, cut to `limit`, with anything a terminal would obey spelled out as an escape."""
    shown = _ACTIVE.sub(lambda match: ascii(match[0])[1:-1], text[: limit + 1])
    return shown if len(shown) <= limit else shown[:limit] + "..."


def natural_order(text: str) -> tuple[str, str]:
    """Sorts s2 before s10."""
    return re.sub(r"\d+", lambda digits: digits[0].zfill(20), text.casefold()), text
