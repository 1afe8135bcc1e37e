"""Brightspace: a folder for each attempt, named `user-assignment - Name - date`, or files named likewise."""

import re
from collections.abc import Sequence

from gradelab.classroom.platforms.downloads.attempts import Piece
from gradelab.classroom.platforms.downloads.times import shown_time
from gradelab.intake.names import ExerciseNames
from gradelab.intake.tree import Node, renamed

# Some sites leave out the space before a dash.
_NAME = re.compile(
    r"(?P<first>[0-9]+)-(?P<second>[0-9]+) ?- (?P<who>.+?) ?- "
    r"(?P<date>(?:(?!- ).){0,30}?(?<![0-9])20[0-9]{2}(?![0-9]).{0,30}?)(?: ?- (?P<file>.+)|\.zip)?"
)


def brightspace(nodes: Sequence[Node], exercises: ExerciseNames) -> tuple[list[Piece], list[Node]]:
    matches = [(node, _NAME.fullmatch(node.name)) for node in nodes]
    found = [(node, match) for node, match in matches if match]
    # One number is the assignment's, so the one that varies is the student's.
    column = max(("first", "second"), key=lambda group: len({match[group] for _, match in found}))
    pieces = []
    for node, match in found:
        # Beside the name there may be a username, a student number or a group.
        *aliases, name = sorted(re.split(" ?- ", match["who"]), key=lambda part: not re.search(r"\d", part))
        held, date = [renamed(node, match["file"])], match["date"]
        pieces.append(Piece(match[column], held, name, date, shown_time(date), aliases=tuple(aliases)))
    return pieces, [node for node, match in matches if not match]


def attempt_name(name: str) -> str:
    """The part of a name that Brightspace gave, up to the date. Empty if it gave none."""
    match = _NAME.fullmatch(name)
    return name[: match.end("date")] if match else ""
