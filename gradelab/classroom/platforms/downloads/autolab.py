"""Autolab: loose files named `email_version_file`."""

import re
from collections.abc import Sequence

from gradelab.classroom.platforms.downloads.attempts import Piece
from gradelab.intake.names import ExerciseNames
from gradelab.intake.tree import Node, renamed

_NAME = re.compile(r"(?P<email>[^@\s]+@[^@\s_]+)_(?P<version>[0-9]{1,3})_(?P<file>.+)")


def autolab(nodes: Sequence[Node], exercises: ExerciseNames) -> tuple[list[Piece], list[Node]]:
    pieces, others = [], []
    for node in nodes:
        if match := _NAME.fullmatch(node.name):
            held, version = [renamed(node, match["file"])], int(match["version"])
            pieces.append(Piece(match["email"], held, attempt=f"version {version}", version=version))
        else:
            others.append(node)
    return pieces, others
