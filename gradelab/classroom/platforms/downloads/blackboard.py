"""Blackboard: loose files named `title_username_attempt_time_file`, and a receipt for each attempt."""

import re
from collections.abc import Sequence
from contextlib import suppress
from datetime import datetime
from itertools import pairwise, takewhile

from gradelab.classroom.platforms.downloads.attempts import Piece
from gradelab.intake.names import ExerciseNames
from gradelab.intake.tree import File, Node, Problem, clean, renamed
from gradelab.support.errors import InputError
from gradelab.support.text import decode

# The word "attempt" and the receipt's labels are translated, so neither is relied on.
_ATTEMPT = re.compile(r"_[^\W\d_]+_(?P<time>[0-9]{4}(?:-[0-9]{2}){5})(?:\.txt$|_(?P<file>.+))")
_NAME_LINE = re.compile(r"[^:\n]*:(?P<name>.*)\((?P<username>[^()\n]+)\)")
_FILE_LINE = re.compile(r"^\t[^:\n]*: *(.*)", re.MULTILINE)
_RECEIPT_BYTES = 64 << 10


def blackboard(nodes: Sequence[Node], exercises: ExerciseNames) -> tuple[list[Piece], list[Node]]:
    found, others = [], []
    for node in nodes:
        match = _ATTEMPT.search(node.name)
        if match and "_" in (head := node.name[: match.start()]) and (when := _time(match["time"])):
            found.append((node, head, when, match["file"]))
        else:
            others.append(node)

    people: dict[str, tuple[str, str]] = {}
    originals: dict[tuple[str, str], str] = {}
    for node, head, _, file in found:
        if not file:
            receipt = _text(node)
            line = _NAME_LINE.match(receipt)
            if line and head.endswith("_" + (username := clean(line["username"]))):
                people[head] = username, clean(line["name"].strip())
            # Blackboard mangles some names. The receipt lists each as uploaded, then as stored.
            listed = [clean(name.strip()) for name in _FILE_LINE.findall(receipt)]
            originals |= {(head, stored): original for original, stored in pairwise(listed)}

    # A title and a username may both hold underscores. The title is the part that everyone shares.
    titles = {head.removesuffix(people[head][0]) for head in people} or {head for _, head, _, _ in found}
    words = zip(*(title.split("_")[:-1] for title in titles), strict=False)
    title = "".join(f"{column[0]}_" for column in takewhile(lambda column: len(set(column)) == 1, words))
    pieces = []
    for node, head, when, file in found:
        fallback = head.removeprefix(title) if title and head.startswith(title) else head.rpartition("_")[2]
        username, name = people.get(head, (fallback or head, ""))
        held = [renamed(node, originals.get((head, node.name), file))] if file else []
        pieces.append(Piece(username, held, name, attempt=f"{head} {when}", when=when))
    return pieces, others


def _time(text: str) -> datetime | None:
    with suppress(ValueError):
        return datetime.fromisoformat(text[:10] + "T" + text[11:].replace("-", ":"))
    return None


def _text(receipt: Node) -> str:
    """Empty for an unreadable receipt: the files' own names say enough."""
    with suppress(Problem, InputError):
        if isinstance(receipt, File):
            return decode(receipt.read(_RECEIPT_BYTES), receipt.path)
    return ""
