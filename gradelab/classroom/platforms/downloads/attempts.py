"""From who handed in what to one submitter for each student, whose latest attempt counts."""

import itertools
import unicodedata
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import datetime
from functools import partial

from gradelab.classroom.batch.model import Submitter
from gradelab.classroom.platforms.downloads.stamp import stamp
from gradelab.findings import Finding, Kind
from gradelab.intake.doubts import listing
from gradelab.intake.finder import Finder
from gradelab.intake.reading import read_attempts
from gradelab.intake.tree import Node


@dataclass(slots=True)
class Piece:
    """Something at the top of a download, and what its name says about it."""

    student: str
    nodes: Sequence[Node]
    name: str = ""
    attempt: str = ""  # Equal for a student's pieces that came in together.
    when: datetime | None = None
    version: int = 0  # Where attempts are numbered rather than dated.
    late: bool = False
    aliases: tuple[str, ...] = ()
    extended_to: datetime | None = None
    due: datetime | None = None
    group: str = ""


def submitters_of(pieces: Iterable[Piece], finder: Finder) -> tuple[list[Submitter], list[Finding]]:
    """The submitters in order of id, and a note for each whose id was also someone else's."""
    people: dict[tuple[str, str, tuple[str, ...]], list[Piece]] = {}
    for piece in pieces:
        people.setdefault((piece.student, piece.name, piece.aliases), []).append(piece)
    claims: dict[str, list[list[Piece]]] = {}
    for person in sorted(people):
        claims.setdefault(_fold(person[0]), []).append(people[person])

    submitters, attention = [], []
    taken = set(claims)
    for rivals in claims.values():
        ids = [rivals[0][0].student] + [_free_id(own[0].student, taken) for own in rivals[1:]]
        submitters += [_submitter(student, own, finder) for student, own in zip(ids, rivals, strict=True)]
        if len(rivals) > 1:
            who = listing(
                f"{own[0].name or own[0].student} as {id_}" for id_, own in zip(ids, rivals, strict=True)
            )
            detail = f"Submitters share an id and were graded apart: {who}. Check whose score is whose."
            attention += [Finding(Kind.COLLISION, detail, student=student) for student in ids]
    return sorted(submitters, key=lambda submitter: submitter.id), attention


def _fold(student: str) -> str:
    """Ids name files, and some file systems ignore case and the way an accent is composed."""
    return unicodedata.normalize("NFKC", unicodedata.normalize("NFKC", student).casefold())


def _free_id(student: str, taken: set[str]) -> str:
    free = next(id_ for number in itertools.count(2) if _fold(id_ := f"{student}~{number}") not in taken)
    taken.add(_fold(free))
    return free


def _submitter(student: str, pieces: list[Piece], finder: Finder) -> Submitter:
    times = [piece.when for piece in pieces if piece.when]
    latest = max(times) if len(times) == len(pieces) else None
    highest = max(piece.version for piece in pieces)
    current: dict[str, list[Node]] = {}
    earlier: dict[str, list[Node]] = {}
    for piece in pieces:
        attempts = earlier if (latest and piece.when != latest) or piece.version < highest else current
        attempts.setdefault(piece.attempt, []).extend(piece.nodes)
    newest, older = ([each[label] for label in sorted(each)] for each in (current, earlier))
    return Submitter(
        student,
        partial(read_attempts, finder, newest, older),
        stamp=partial(stamp, finder, newest, older),
        name=pieces[0].name,
        aliases=pieces[0].aliases,
        submitted_at=latest,
        extended_to=pieces[0].extended_to,
        due=pieces[0].due,
        group=pieces[0].group,
        marked_late=any(piece.late for piece in pieces),
        uploads=tuple(node.path for nodes in current.values() for node in nodes),
    )
