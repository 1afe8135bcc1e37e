"""Canvas: loose files named `name_[LATE_]user_attachment_file`."""

import re
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from gradelab.classroom.platforms.downloads.attempts import Piece
from gradelab.classroom.platforms.downloads.pulled import MANIFEST, pulled
from gradelab.intake.contents import is_zip
from gradelab.intake.names import ExerciseNames, without_suffix
from gradelab.intake.tree import File, Node, renamed

_UPLOAD = r"(?:(?P<upload>[1-9][0-9]{0,19})_(?P<file>.+)|(?P<entry>(?:text|link)\.html))$"
_IDS = re.compile(rf"(?=_(?P<late>LATE_|late_)?(?P<user>[1-9][0-9]*)_{_UPLOAD})")
_ANONYMOUS = re.compile(rf"(?P<late>LATE_)?anon_(?P<user>[A-Za-z0-9]{{5}})_{_UPLOAD}")
# What follows real ids is the student's to choose, and must not pass for someone else's ids.
_HOLDS_IDS = re.compile(r"_[0-9]+_[0-9]{3}|_LATE$|_late$")


class _Split(NamedTuple):
    name: str
    user: str
    upload: str
    file: str
    late: bool


def canvas(nodes: Sequence[Node], exercises: ExerciseNames) -> tuple[list[Piece], list[Node]]:
    if manifest := next((node for node in nodes if node.name == MANIFEST and isinstance(node, File)), None):
        return pulled(manifest, nodes)
    options = [(node, _splits(node.name)) for node in nodes]
    certain = [splits[0] for _, splits in options if len(splits) == 1]
    known = {(split.name, split.user) for split in certain}
    widths = Counter(len(split.upload) for split in certain if split.upload)

    def likelihood(split: _Split) -> tuple[int, ...]:
        """Settles `team_1_4821_99107_a.py` and `park_4821_99107_2026_a.zip`. In a tie the first pair wins."""
        is_known, is_answer = (split.name, split.user) in known, exercises.match(split.file) is not None
        return split.late, is_known, len(split.user) > 2, is_answer, widths[len(split.upload)]

    chosen = [
        (node, max(splits, key=likelihood) if splits[1:] else splits[0]) for node, splits in options if splits
    ]
    if not _is_plausible(chosen):
        return [], list(nodes)
    pieces = [
        Piece(each.user, [renamed(node, each.file)], each.name, late=each.late) for node, each in chosen
    ]
    return pieces, [node for node, splits in options if not splits]


def _splits(name: str) -> list[_Split]:
    """Each way to read a name, since a student's name and a file's may both hold numbers."""
    anonymous = _ANONYMOUS.match(name)
    return [
        _Split(
            name[: ids.start()],
            ids["user"],
            ids["upload"] or "",
            ids["file"] or ids["entry"],
            bool(ids["late"]),
        )
        for ids in ([anonymous] if anonymous else _IDS.finditer(name))
        if not _HOLDS_IDS.search(name, 0, ids.start())
    ]


def _is_plausible(chosen: list[tuple[Node, _Split]]) -> bool:
    """False for per-student folders and zips with names like `ada_2026_1_hw.zip`."""
    files = [node for node, _ in chosen if isinstance(node, File)]
    if not all(is_zip(node) for node in files):
        return True
    # In Canvas a user has one name, and an attachment is one file (perhaps unzipped beside itself).
    names: dict[str, str] = {}
    uploads: dict[tuple[str, str], str] = {}
    for node, split in chosen:
        stem = without_suffix(split.file) if is_zip(node) else split.file
        if names.setdefault(split.user, split.name) != split.name:
            return False
        if uploads.setdefault((split.user, split.upload), stem) != stem:
            return False
    return bool(files)
