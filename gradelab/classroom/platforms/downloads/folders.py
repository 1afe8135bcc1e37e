"""Downloads of no platform: a folder, a zip or a file for each student, named after them."""

import re
from collections import Counter
from collections.abc import Sequence

from gradelab.classroom.platforms.downloads.attempts import Piece
from gradelab.course.source import is_notebook
from gradelab.intake.contents import is_zip
from gradelab.intake.finder import Finder
from gradelab.intake.names import code_name, is_other_archive, readings, without_suffix
from gradelab.intake.reading import read_attempts
from gradelab.intake.tree import File, Folder, Node

PAPERWORK = re.compile(r"readme.*|index\.html|.*\.(?:csv|tsv|xlsx?)", re.IGNORECASE)
_FIRST_WORD = re.compile(r"^[^-_ ]+[-_ ]+(?=[^-_ ])")
_LAST_WORD = re.compile(r"(?<=[^-_ ])[-_ ]+[^-_ ]+$")
_MOST = 0.6  # Leaves room for a folder of starter code, or one that came by email.
_FILES_SAMPLED = 100
# What one student calls their own copies.
_NO_STUDENT = re.compile(r"(?:untitled|copy of|copy_of|final|new|old|draft|v|[\d_ -])*", re.IGNORECASE)


def is_unit(node: Node) -> bool:
    """Whether this could be one student's whole submission."""
    if isinstance(node, File):
        return is_zip(node) or is_other_archive(node.name) or is_notebook(code_name(node.name) or "")
    return isinstance(node, Folder) or (node.is_link and not PAPERWORK.fullmatch(node.name))


def answered(nodes: Sequence[Node], finder: Finder) -> set[str]:
    return set(read_attempts(finder, [nodes]).answers)


def student_of(node: Node) -> str:
    name = node.name if isinstance(node, Folder) else without_suffix(node.name)
    return name.strip() or node.name


def piece_of(node: Node) -> Piece:
    return Piece(student_of(node), [node], attempt=node.path)


def pieces_of(units: Sequence[Node]) -> list[Piece]:
    return _with_aliases([piece_of(node) for node in units])


def loose_files(nodes: Sequence[Node], finder: Finder) -> list[Piece]:
    """Files such as `ada.ipynb` and `ben_recall.py`, if several students in them answer one exercise."""
    if any(isinstance(node, Folder) or is_zip(node) for node in nodes):
        return []
    pieces = []
    for node in nodes:
        name = code_name(node.name)
        if name and not finder.names.match(name):
            stem = finder.names.pattern.sub("", without_suffix(name)).strip("-_ ")
            student = re.sub(r" ?\(\d+\)$", "", stem)
            if not _NO_STUDENT.fullmatch(readings(student)[-1]) or re.fullmatch(r"\d{4,}", student):
                pieces.append(Piece(student, [node]))
    sample = pieces[:_FILES_SAMPLED]
    answers = {(exercise, piece.student) for piece in sample for exercise in answered(piece.nodes, finder)}
    students = Counter(exercise for exercise, _ in answers)
    return _with_aliases(pieces) if max(students.values(), default=0) > 1 else []


def _with_aliases(pieces: list[Piece]) -> list[Piece]:
    """Adds each name without the words that most names start or end with, such as `hw1-` in `hw1-zpark`."""
    bare = {piece.student: piece.student for piece in pieces}
    for pattern in (_FIRST_WORD, _LAST_WORD):
        while True:
            ends = {student: match[0] for student, name in bare.items() if (match := pattern.search(name))}
            word, count = next(iter(Counter(ends.values()).most_common(1)), ("", 0))
            if count < max(2, _MOST * len(bare)):
                break
            bare |= {student: pattern.sub("", bare[student]) for student in ends if ends[student] == word}
    for piece in pieces:
        alias = bare[piece.student]
        # A short number is more likely a counter than a student's id.
        if alias != piece.student and not re.fullmatch(r"\d{0,4}", alias):
            piece.aliases = (alias,)
    return pieces
