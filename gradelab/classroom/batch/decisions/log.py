"""The decision files: one line of JSON for each decision, and one file for each sitting.

Merging is copying files into one folder, and no copy may lose a line. So lines are only ever added, a file
is renamed whenever it grows, and the output folder keeps a private copy of every line that it has seen.
"""

import getpass
import os
import re
import secrets
from collections import defaultdict
from collections.abc import Collection, Iterable
from contextlib import suppress
from datetime import datetime
from pathlib import Path

import msgspec
from anyascii import anyascii

from gradelab.classroom.batch.decisions.kinds import Decision, GroupAnswered, OnStudent, Subject, is_for_team
from gradelab.classroom.batch.folder import PRIVATE
from gradelab.support.errors import InputError
from gradelab.support.text import decode

FOLDER = "decisions"
FORMAT = 1
_NOT_ASCII = bytes(range(128, 256))


class LogLine(msgspec.Struct, frozen=True, omit_defaults=True):
    """Either a decision, or the undoing of one."""

    format: int
    id: str
    by: str
    at: datetime
    decision: Decision | None = None
    replaces: tuple[str, ...] = ()  # The lines on the same subject that the person saw when deciding.
    undoes: str = ""

    def __post_init__(self) -> None:
        if self.format > FORMAT:
            raise ValueError("a newer gradelab wrote it, so upgrade this one")
        if not self.at.tzinfo or bool(self.decision) == bool(self.undoes):
            raise ValueError("it needs a time with a zone, and either a decision or an id to undo")


_DECODER = msgspec.json.Decoder(LogLine)


class _Files:
    """The decision files of one folder."""

    def __init__(self, folder: Path, marker: str) -> None:
        self._folder = folder
        self._marker = re.sub(r"\W+", "-", anyascii(marker)).strip("-")[:40]
        self._known: dict[Path, tuple[tuple[int, int], list[LogLine]]] = {}  # Each file's stamp and lines.
        self._own: Path | None = None

    @property
    def lines(self) -> dict[str, LogLine]:
        return {line.id: line for _, lines in self._known.values() for line in lines}

    def refresh(self) -> bool:
        """Returns whether any file has changed."""
        before, found = self._known, {}
        for path in self._folder.rglob("[!.]*.jsonl"):
            with suppress(FileNotFoundError):  # Another desk has just renamed it.
                stamp = _stamp(path)
                found[path] = (
                    before[path] if path in before and before[path][0] == stamp else (stamp, _read(path))
                )
        self._known = found
        return found != before

    def append(self, lines: list[LogLine]) -> None:
        # Random in part, since two markers may have the same login on different machines.
        fresh = self._folder / f"{self._marker}-{datetime.now():%Y%m%d-%H%M}-{secrets.token_hex(3)}-0.jsonl"
        path = self._own if self._own and self._own in self._known else fresh
        self._own = None  # After a failure it may end in half a line, which must stay last.
        self._folder.mkdir(parents=True, exist_ok=True)
        with path.open("ab") as file:
            file.write(b"".join(msgspec.json.encode(line) + b"\n" for line in lines))
            file.flush()
            os.fsync(file.fileno())
        held = [*self._known.pop(path)[1], *lines] if path in self._known else lines
        self._own = path.replace(path.with_stem(f"{path.stem.rpartition('-')[0]}-{len(held)}"))
        self._known[self._own] = _stamp(self._own), held


class DecisionLog:
    """Every marker's lines, merged. The order in which files arrive makes no difference.

    Without a `marker` it writes nothing.
    """

    def __init__(self, out: Path, marker: str = "") -> None:
        self.marker = marker
        self.lines: dict[str, LogLine] = {}  # By id, oldest first.
        self.undone: set[str] = set()
        self.on_student: defaultdict[str, list[LogLine]] = defaultdict(list)  # With those on their groups.
        self.on_class: defaultdict[Subject, list[LogLine]] = defaultdict(list)  # Those that name no student.
        self._replaced_by: defaultdict[str, list[str]] = defaultdict(list)
        self._public, self._private = (_Files(parent / FOLDER, marker) for parent in (out, out / PRIVATE))
        self.read_new()

    def read_new(self) -> list[LogLine]:
        """Take in the lines that others have added since the last call, and restore any that were lost."""
        if not (self._public.refresh() | self._private.refresh()):
            return []
        found = self._private.lines | self._public.lines
        new = sorted((line for id, line in found.items() if id not in self.lines), key=_order)
        for line in new:
            self._index(line)
        for files in (self._private, self._public) if self.marker else ():
            held = files.lines
            if lacking := [line for id, line in self.lines.items() if id not in held]:
                files.append(lacking)
        return new

    def add(self, decisions: Iterable[Decision], seen: Collection[str] = ()) -> list[LogLine]:
        """Each replaces those on its subject among the lines `seen`. Any others become a conflict."""
        shown = [(id, old) for id in seen if id in self.lines and (old := self.lines[id].decision)]
        return self._append(
            (new, tuple(id for id, old in shown if _replaces(new, old)), "") for new in decisions
        )

    def undo(self, ids: Iterable[str]) -> list[LogLine]:
        """Whatever those lines replaced is in force again."""
        return self._append((None, (), id) for id in ids if id not in self.undone)

    def standing(self, lines: Iterable[LogLine]) -> list[LogLine]:
        """Those of `lines` that are neither undone nor replaced, oldest first."""
        found = (line for line in lines if line.id not in self.undone and not self._is_replaced(line.id))
        return sorted(found, key=_order)

    def in_force(self, subject: Subject) -> list[LogLine]:
        """For a subject that names no student."""
        return self.standing(self.on_class.get(subject, ()))

    def decision_on(self, subject: Subject) -> Decision | None:
        """In a conflict, the latest."""
        lines = self.in_force(subject)
        return lines[-1].decision if lines else None

    def decision_in(self, line: LogLine) -> Decision | None:
        """What `line` decides or undoes. None if it undoes a line whose file has not arrived."""
        return self.lines.get(line.undoes, line).decision

    def _is_replaced(self, id: str) -> bool:
        """Follows the chain, so that undoing its middle does not revive its start."""
        return any(new not in self.undone or self._is_replaced(new) for new in self._replaced_by.get(id, ()))

    def _append(self, contents: Iterable[tuple[Decision | None, tuple[str, ...], str]]) -> list[LogLine]:
        now = datetime.now().astimezone()
        lines = [LogLine(FORMAT, secrets.token_hex(8), self.marker, now, *each) for each in contents]
        for files in (self._private, self._public) if lines else ():
            files.append(lines)
        for line in lines:
            self._index(line)
        return lines

    def _index(self, line: LogLine) -> None:
        self.lines[line.id] = line
        for id in line.replaces:
            self._replaced_by[id].append(line.id)
        if not (decision := line.decision):
            self.undone.add(line.undoes)
        elif isinstance(decision, OnStudent):
            self.on_student[decision.student].append(line)
        else:
            self.on_class[decision.subject].append(line)
            for member in decision.members if isinstance(decision, GroupAnswered) else ():
                self.on_student[member].append(line)


def login() -> str:
    """Who is deciding, unless they say."""
    try:
        return getpass.getuser()
    except (KeyError, OSError):  # As in a container that runs under a bare user id.
        return "marker"


def disagree(lines: list[LogLine]) -> bool:
    """Whether these lines, all in force on one subject, are a conflict."""
    decided = (line.decision for line in lines if line.decision and line.decision.about)
    # Two marks with the same items agree, whatever their comments say and whichever teammate they name.
    ignored = dict.fromkeys(["student", "comment", "for_team", "teammates"])
    fields = [msgspec.structs.asdict(each) | ignored for each in decided]
    return any(each != fields[0] for each in fields[1:])


def _replaces(new: Decision, old: Decision) -> bool:
    """What one member of a team is given leaves what the whole team was given."""
    return new.subject == old.subject and (is_for_team(new) or not is_for_team(old))


def _read(path: Path) -> list[LogLine]:
    # A kill can leave half a line at the end, even half a character. That decision was never confirmed.
    texts = re.split("\r\n?|\n", decode(path.read_bytes().rstrip(_NOT_ASCII), str(path)))
    lines = []
    for number, text in enumerate(texts, 1):
        try:
            lines += [_DECODER.decode(text)] if text.strip() else []
        except msgspec.DecodeError as error:
            if number < len(texts) or "truncated" not in str(error):
                raise InputError(
                    f"{path}, line {number}, cannot be read as a decision: {error}. "
                    "Mend the line or delete it."
                ) from error
    return lines


def _stamp(path: Path) -> tuple[int, int]:
    status = path.stat()
    return status.st_size, status.st_mtime_ns


def _order(line: LogLine) -> tuple[datetime, str]:
    return line.at, line.id
