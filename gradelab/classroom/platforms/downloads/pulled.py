"""The folder that `canvas pull` writes: Canvas's download, with a manifest of what its names do not say."""

import re
from collections import defaultdict
from collections.abc import Sequence
from datetime import datetime
from pathlib import Path

import msgspec

from gradelab.classroom.platforms.downloads.attempts import Piece
from gradelab.findings import Kind
from gradelab.intake.tree import File, Hazard, Node, renamed
from gradelab.support.errors import InputError

MANIFEST = "canvas-pull.json"
ROSTER = "roster.csv"
UPLOAD = re.compile(r"[^_]*_(?P<owner>\d+)_(?P<attachment>\d+)_(?P<file>.+)")


class Pulled(msgspec.Struct):
    """A student who handed in work."""

    id: str
    name: str
    owner: str  # The id in their files' names. For a group, that of one member.
    submitted_at: datetime
    late: bool
    due: datetime | None  # The student's own.
    group: str


class Manifest(msgspec.Struct):
    url: str
    deducts_late: bool  # Whether the course has Canvas take points off late work.
    due: datetime | None  # The class's.
    students: list[Pulled]
    attachments: set[int]
    unfetched: list[str]  # Names of files.


def read_manifest(file: File | Path) -> Manifest:
    try:
        data = file.read_bytes() if isinstance(file, Path) else file.read(file.size)
        return msgspec.json.decode(data, type=Manifest)
    except (msgspec.DecodeError, UnicodeDecodeError) as error:
        raise InputError(f"{MANIFEST} is damaged ({error}). Run canvas pull into a new folder.") from error


def pulled(listing: File, nodes: Sequence[Node]) -> tuple[list[Piece], list[Node]]:
    manifest = read_manifest(listing)
    lacking = sorted(set(manifest.unfetched).difference(node.name for node in nodes))
    unfetched = [
        Hazard(name, name, "not fetched yet. Run canvas pull again", kind=Kind.UNREADABLE) for name in lacking
    ]
    owners = {student.owner for student in manifest.students}
    uploads: defaultdict[str, list[Node]] = defaultdict(list)
    others = []
    for node in (*nodes, *unfetched):
        if (name := UPLOAD.fullmatch(node.name)) and name["owner"] in owners:
            uploads[name["owner"]].append(renamed(node, name["file"]))
        elif node is not listing:
            others.append(node)
    pieces = [
        Piece(
            each.id,
            uploads[each.owner],
            each.name,
            when=each.submitted_at,
            late=each.late,
            extended_to=None if each.due == manifest.due else each.due,
            due=each.due,
            group=each.group,
        )
        for each in manifest.students
    ]
    return pieces, others
