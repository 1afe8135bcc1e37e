"""Moodle: folders or files named `Name_participant_assignsubmission_type[_file]`."""

import re
from collections.abc import Sequence

from gradelab.classroom.platforms.downloads.attempts import Piece
from gradelab.intake.names import ExerciseNames
from gradelab.intake.tree import Node, renamed

# The default team has no number.
_NAME = re.compile(r"(?P<name>.*?)_(?:(?P<id>[0-9]+)?_)?assignsubmission_[a-z]+(?:_(?P<file>.*)|\.zip)?")


def moodle(nodes: Sequence[Node], exercises: ExerciseNames) -> tuple[list[Piece], list[Node]]:
    pieces, others = [], []
    for node in nodes:
        match = _NAME.fullmatch(node.name) if "_assignsubmission_" in node.name else None
        if match and (student := match["id"] or match["name"]):
            pieces.append(Piece(student, [renamed(node, match["file"])], match["name"]))
        else:
            others.append(node)
    return pieces, others
