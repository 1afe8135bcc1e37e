"""The decision files: one line of JSON for each decision, and one file for each sitting at the desk.

Lines are only ever added, and a file has one writer. Merging is therefore copying files into one folder.
"""

import os
import re
import secrets
from collections import defaultdict
from collections.abc import Iterable
from datetime import datetime
from pathlib import Path

import msgspec
from anyascii import anyascii
from msgspec.structs import replace

from gradelab.classroom.batch.decisions.kinds import (
    Decision,
    GroupAnswered,
    MarkGiven,
    RubricChanged,
    Subject,
)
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


class DecisionLog:
    """Every marker's lines, merged. The order in which files arrive makes no difference."""

    def __init__(self, out: Path, marker: str = "") -> None:
        self.folder, self.marker = out / FOLDER, marker
        self.lines: dict[str, LogLine] = {}  # By id, oldest first.
        self.undone: dict[str, LogLine] = {}  # By the id of a line: the line that undid it.
        self.on_student: defaultdict[str, dict[Subject, None]] = defaultdict(dict)
        self.on_groups: dict[Subject, None] = {}
        self.on_rubrics: defaultdict[str, dict[Subject, None]] = defaultdict(dict)  # By check id.
        self._on_subject: defaultdict[Subject, list[LogLine]] = defaultdict(list)
        self._own_file = self._new_file()
        self._stamps: dict[Path, tuple[int, int]] = {}
        self.read_new()

    def read_new(self) -> list[LogLine]:
        """Take in the lines that others have added to the folder since the last call."""
        stamps = {path: _stamp(path) for path in self.folder.rglob("[!.]*.jsonl")}
        changed = [path for path, stamp in stamps.items() if stamp != self._stamps.get(path)]
        found = {line.id: line for path in changed for line in _read(path) if line.id not in self.lines}
        new = sorted(found.values(), key=_order)
        for line in new:
            self._index(line)
        self._stamps = stamps
        return new

    def has_lost_files(self) -> bool:
        """Whether lines that were read may be gone, in which case only a new log agrees with the folder."""
        return any(not path.exists() or _stamp(path)[0] < size for path, (size, _) in self._stamps.items())

    def add(self, decision: Decision, replaces: Iterable[str] = ()) -> LogLine:
        return self._append(decision, tuple(replaces), "")

    def undo(self, line: LogLine) -> LogLine:
        """Whatever `line` replaced is in force again."""
        return self._append(None, (), line.id)

    def on_subject(self, subject: Subject) -> list[LogLine]:
        return self._on_subject.get(subject, [])

    def in_force(self, subject: Subject) -> list[LogLine]:
        """The lines on `subject` that are neither undone nor replaced, oldest first."""
        lines = {line.id: line for line in self.on_subject(subject)}
        standing = [line for line in lines.values() if line.id not in self.undone]
        replaced: set[str] = set()
        waiting = [id for line in standing for id in line.replaces]
        while waiting:  # Follow the chain, so that undoing its middle does not revive its start.
            if (id := waiting.pop()) not in replaced and id in lines:
                replaced.add(id)
                waiting += lines[id].replaces
        return sorted((line for line in standing if line.id not in replaced), key=_order)

    def decision_on(self, subject: Subject) -> Decision | None:
        """In a conflict, the latest."""
        lines = self.in_force(subject)
        return lines[-1].decision if lines else None

    def decision_in(self, line: LogLine) -> Decision | None:
        """What `line` decides or undoes. None if it undoes a line whose file has not arrived."""
        return self.lines.get(line.undoes, line).decision

    def _append(self, decision: Decision | None, replaces: tuple[str, ...], undoes: str) -> LogLine:
        now = datetime.now().astimezone()
        line = LogLine(FORMAT, secrets.token_hex(8), self.marker, now, decision, replaces, undoes)
        self.folder.mkdir(exist_ok=True)
        try:
            with self._own_file.open("ab") as file:
                file.write(msgspec.json.encode(line) + b"\n")
                file.flush()
                os.fsync(file.fileno())
        except OSError:
            self._own_file = self._new_file()  # This one may end in half a line, which must stay last.
            raise
        self._stamps[self._own_file] = _stamp(self._own_file)
        self._index(line)
        return line

    def _new_file(self) -> Path:
        """Its name is random in part, since two markers may have the same login on different machines."""
        name = re.sub(r"\W+", "-", anyascii(self.marker)).strip("-")[:40] or "marker"
        return self.folder / f"{name}-{datetime.now():%Y%m%d-%H%M}-{secrets.token_hex(3)}.jsonl"

    def _index(self, line: LogLine) -> None:
        self.lines[line.id] = line
        if not (decision := line.decision):
            self.undone[line.undoes] = line
            return
        self._on_subject[decision.subject].append(line)
        if isinstance(decision, GroupAnswered):
            self.on_groups[decision.subject] = None
        elif isinstance(decision, RubricChanged):
            self.on_rubrics[decision.check][decision.subject] = None
        else:
            self.on_student[decision.student][decision.subject] = None


def disagree(lines: list[LogLine]) -> bool:
    """Whether these lines, all in force on one subject, are a conflict."""
    decided = [line.decision for line in lines]
    # Two marks with the same items agree, whatever their comments say.
    decided = [replace(each, comment="") if isinstance(each, MarkGiven) else each for each in decided]
    return any(each != decided[0] for each in decided[1:])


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
