"""Gradescope: a `submission_<id>` folder each, and `submission_metadata.yml` to say whose it is."""

import re
from collections.abc import Sequence
from contextlib import suppress
from datetime import UTC, datetime

import msgspec

from gradelab.classroom.platforms.downloads.attempts import Piece
from gradelab.intake.names import ExerciseNames
from gradelab.intake.tree import File, Node, Problem, clean
from gradelab.support.errors import InputError
from gradelab.support.text import decode

_METADATA = "submission_metadata.yml"
_KEY = re.compile(rb"\w|  :\w+:")


class _Person(msgspec.Struct, rename=":{}".format):
    name: str = ""
    sid: str = ""
    email: str = ""


class _Submission(msgspec.Struct, rename=":{}".format):
    submitters: list[_Person] | str = ""  # Text if the list was left blank.
    created_at: str = ""


def gradescope(nodes: Sequence[Node], exercises: ExerciseNames) -> tuple[list[Piece], list[Node]]:
    metadata = next((node for node in nodes if node.name == _METADATA and isinstance(node, File)), None)
    if not metadata:
        return [], list(nodes)
    submissions = _load(metadata)
    by_name = {node.name: node for node in nodes}
    pieces = []
    for folder, submission in submissions.items():
        held = [by_name[folder]] if folder in by_name else []
        when = _time(submission.created_at)
        people = [] if isinstance(submission.submitters, str) else submission.submitters
        for person in people or [_Person()]:  # Each member of a group is graded on its files.
            keys = [
                clean(key.strip())
                for key in (person.sid, person.email)
                if key.strip() not in ("", "~", "null")
            ]
            student, *aliases = keys or [clean(folder) or "unnamed"]
            pieces.append(Piece(student, held, clean(person.name), folder, when, aliases=tuple(aliases)))
    return pieces, [node for node in nodes if node is not metadata and node.name not in submissions]


def _load(metadata: File) -> dict[str, _Submission]:
    import yaml

    # The base loader leaves every value as text, so an id keeps its leading zeros.
    loader = yaml.CBaseLoader if yaml.__with_libyaml__ else yaml.BaseLoader
    try:
        text = decode(_without_results(metadata), metadata.path)
        return msgspec.convert(yaml.load(text, loader), dict[str, _Submission])
    except (Problem, yaml.YAMLError, msgspec.ValidationError) as error:
        raise InputError(
            f"{metadata.path} does not say who submitted what ({clean(str(error))}). "
            "Export the submissions again."
        ) from error


def _without_results(metadata: File) -> bytes:
    """Earlier autograder output is most of the file, and would take minutes to parse for a large class."""
    lines, wanted = [], True
    with metadata.open() as stream:
        for line in stream:
            if _KEY.match(line):
                wanted = not line.startswith((b"  :results:", b"  :history:"))
            if wanted:
                lines.append(line)
    return b"".join(lines)


def _time(text: str) -> datetime | None:
    from dateutil.parser import parse

    with suppress(ValueError, OverflowError):
        when = parse(text)
        return when if when.utcoffset() is not None else when.replace(tzinfo=UTC)
    return None
