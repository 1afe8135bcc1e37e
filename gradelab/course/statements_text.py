"""Cuts text that Python rejects as a whole into top-level statements, which can be parsed one by one.

Python's own tokenizer stops at the first fault. This scanner knows only strings, comments and brackets.
"""

import re
from collections.abc import Iterator
from typing import NamedTuple

# Pasted from slides and web pages. Outside strings, these are spaces, and the invisible ones are nothing.
ODD_SPACES = str.maketrans(
    dict.fromkeys([0xA0, 0x1680, *range(0x2000, 0x200B), 0x202F, 0x205F, 0x3000], " ")
    | dict.fromkeys([0x200B, 0x200C, 0x200D, 0x200E, 0x200F, 0x2060, 0xFEFF], "")
)
TOKEN = re.compile(
    r"""(?P<string>"{3}(?:[^\\]|\\.)*?"{3}|'{3}(?:[^\\]|\\.)*?'{3}
        |(?P<endless>(?:"{3}|'{3}).*)|"(?:[^"\\\n]|\\.)*"?|'(?:[^'\\\n]|\\.)*'?)
    |(?P<comment>\#[^\n]*)|(?P<open>[(\[{])|(?P<close>[)\]}])|(?P<newline>\n)|\\\n|[^"'\#()\[\]{}\n\\]+|.""",
    re.VERBOSE | re.DOTALL,
)
INDENT = re.compile(r"(?:[^\S\n]|[\u200b-\u200f\u2060\ufeff])*")
# `!ls`, `%magic`, `files = !ls`, `?name` and `name?`, up to the end of the line.
COMMAND = re.compile(r"(?:(?:[\w., ]+= *)?[!%](?!=)|\?|[\w.*]+\?+ *(?=\n|$))(?:.*\\\n)*.*")
CLAUSE = re.compile(r"(else|elif|except|finally)\b")
BLOCK = re.compile(r"(@|(async|def|class|if|for|while|try|with|match)\b)")
# A bracket that is still open when such a line begins was never closed.
DEFINITION = re.compile(r"(def|class|import) ")
MAX_RESCANS = 100


class Line(NamedTuple):
    """One logical line: it may span several lines of the file."""

    start: int
    end: int
    indent: int
    code: str  # Without its indentation. Empty for a blank line or a comment.
    text: str  # All of it, without comments, and with odd spaces made plain.


def statement_texts(text: str) -> Iterator[tuple[int, str]]:
    """The top-level statements of `text`, each after the number of lines that precede it."""
    group: list[Line] = []
    number = 0
    for line in _logical_lines(text):
        if line.code and not _continues(group, line):
            yield number, "".join(each.text for each in group)
            number += sum(each.text.count("\n") for each in group)
            group = []
        group.append(line)
    yield number, "".join(each.text for each in group)


def _continues(group: list[Line], line: Line) -> bool:
    last = next((each for each in reversed(group) if each.code), None)
    if not last or not BLOCK.match(group[0].code):
        return False
    if not line.indent:
        is_clause = CLAUSE.match(line.code) and not group[0].code.startswith(("@", "def ", "class "))
        return bool(is_clause) or (last.code.startswith("@") and not last.indent)
    # After a function's last `return`, a line with a stray space in front is no part of the function.
    body = next((each.indent for each in group if each.code and each.indent), 0)
    return not (line.indent < body == last.indent and last.code.startswith("return"))


def _logical_lines(text: str) -> Iterator[Line]:
    position = rescans = 0
    # With one triple quote too many, every later string would be read as code, and code as a string.
    unpaired = [quote for quote in ('"""', "'''") if text.count(quote) % 2]
    while position < len(text):
        line, is_closed = _scan(text, position, len(text))
        stray = next((quote for quote in unpaired if _swallows_code(line.text, quote)), None)
        if (stray or not is_closed) and (rescans := rescans + 1) <= MAX_RESCANS:
            unpaired = [quote for quote in unpaired if quote != stray]
            following = re.compile(r"\n(?=[\w@!%])").search(text, line.start, line.end)
            line, _ = _scan(text, position, following.end() if following else line.end)
        position = line.end
        yield line


def _swallows_code(text: str, quote: str) -> bool:
    return bool(re.search(r"\n(def|class|import|from) ", text.partition(quote)[2]))


def _scan(text: str, start: int, stop: int) -> tuple[Line, bool]:
    """The logical line that begins at `start`, and whether its brackets and strings are closed."""
    blank = INDENT.match(text, start, stop)
    assert blank
    indent, position = blank[0].translate(ODD_SPACES), blank.end()
    parts, depth = [], 0
    if command := COMMAND.match(text, position, stop):  # Its quotes and brackets need not be closed.
        parts, position = [command[0]], command.end()
    for token in TOKEN.finditer(text, position, stop):
        position = token.end()
        depth += bool(token["endless"])
        if token.lastgroup == "comment":
            continue
        parts.append(token[0] if token.lastgroup == "string" else token[0].translate(ODD_SPACES))
        depth = max(depth + (token.lastgroup == "open") - (token.lastgroup == "close"), 0)
        if token.lastgroup == "newline" and (not depth or DEFINITION.match(text, position)):
            break
    code = "".join(parts)
    return Line(start, position, len(indent.expandtabs()), code.strip(), indent + code), not depth
