"""What an output folder keeps privately: the graded files, each exercise's result, and the class."""

import sqlite3
import threading
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from functools import lru_cache
from pathlib import Path
from typing import Any, TypeVar

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from gradelab.course.source import is_code
from gradelab.course.submission import Copy
from gradelab.engine.report import CheckResult, Confinement, ExerciseResult
from gradelab.findings import FORMER_KINDS, Finding, Kind
from gradelab.workers.result_key import of_graders
from gradelab.workers.versions import content_hash, fingerprint

Record = TypeVar("Record")

_SCHEMA = """
PRAGMA synchronous = OFF;
PRAGMA journal_mode = TRUNCATE;
CREATE TABLE IF NOT EXISTS records (kind TEXT, name BLOB, data BLOB, UNIQUE (kind, name));
"""


class AnswerResult(Struct, omit_defaults=True):
    """How one answer fared. Only `exercise` and `plot` are for the student: the rest shows hidden inputs."""

    exercise: ExerciseResult
    confinement: Confinement | None = None
    unsealed: dict[str, CheckResult] = {}  # By check id: each hidden check that did not pass, in full.
    fault: str = ""  # Why the exercise has no score.
    plot: bytes = b""  # A PNG picture.
    plot_fault: str = ""


class StoredAnswer(Struct, omit_defaults=True):
    """A student's answer to one exercise."""

    files: list[str]  # Its own file, then what it uses. Empty if the student has no answer.
    key: str  # Marks and comments are tied to it. It stays the same for as long as those files do.
    is_stub: bool = False
    given: str = ""  # The first half of its result's key. Empty if it is from release 0.2.0 or earlier.
    result: str = ""  # The hash of its AnswerResult.
    conditions: str = ""  # What it was graded under. Empty if it must be graded again in any case.
    fault: str = ""  # Why the grader failed this time, if `result` is from an earlier run.

    @property
    def is_begun(self) -> bool:
        return bool(self.files) and not self.is_stub


class FormerFinding(Struct):
    """A finding as release 0.2.0 stored it."""

    kind: str
    holds: bool = True
    exercises: tuple[str, ...] = ()
    paths: tuple[str, ...] = ()


class FormerWork(Struct):
    """What release 0.2.0 stored of a student, as far as the markers' decisions refer to it."""

    files: dict[str, str] = {}
    origins: dict[str, str] = {}
    attention: list[FormerFinding] = []
    answers: dict[str, StoredAnswer] = {}
    chosen: list[str] = []  # The exercises whose answer a marker may have chosen.


class StoredWork(Struct, omit_defaults=True):
    """A student's `Submission` with its results, and with the hash of each file in place of its bytes.

    No decision changes it, so undoing one restores everything. `choosing` applies the choices of files.
    """

    files: dict[str, str] = {}  # With those that were set aside.
    origins: dict[str, str] = {}
    attention: list[Finding] = []
    refused: bool = False
    answers: dict[str, StoredAnswer] = {}  # By exercise. Empty if the work was refused.
    stamp: str = ""  # While the download gives the same stamp, the work need not be read again.
    copies: dict[str, dict[str, StoredAnswer]] = {}  # By exercise and origin: each answer that was graded.
    paths: dict[str, str] = {}  # Of the answers, to every exercise of the course.
    set_aside: list[str] = []
    not_python: list[str] = []  # Modules and notebooks that cannot be read.
    former: FormerWork | None = None  # If these are the files that release 0.2.0 graded.

    @property
    def python(self) -> list[str]:
        return [path for path in self.origins if is_code(path) and path not in self.not_python]

    def is_graded_under(self, *conditions: Mapping[str, str]) -> bool:
        """Whether the graders, settings and packages were those of one of `conditions`, by exercise."""
        return all(
            of_graders(answer.conditions) in ("", *(of_graders(each.get(name, "")) for each in conditions))
            for name, answer in self.answers.items()
        )

    def choices(self, exercise: str) -> list[str]:
        """The origins that a marker may choose as the answer. Those not in `copies` are not graded yet."""
        return list(
            dict.fromkeys([*self.copies.get(exercise, ()), *map(self.origins.__getitem__, self.python)])
        )

    def ungraded(self, choices: Mapping[str, str]) -> list[tuple[str, Copy]]:
        """The chosen files that have no result yet, each with its exercise."""
        paths = {origin: path for path, origin in self.origins.items()}
        return [
            (name, Copy(paths[origin]))
            for name, origin in choices.items()
            if name in self.answers
            and origin in self.choices(name)
            and origin not in self.copies.get(name, ())
            if self.answers[name].files[:1] != [paths[origin]]  # Release 0.2.0 stored the chosen file alone.
        ]

    def choosing(self, choices: Mapping[str, str]) -> "StoredWork":
        """The work with these origins as its answers, and without the doubts that this settles."""
        chosen = {name: origin for name, origin in choices.items() if origin in self.copies.get(name, ())}
        if not chosen:
            return self

        def is_settled(item: Finding) -> bool:
            if len(item.exercises) > 1 and item.paths and set(item.paths) <= set(chosen.values()):
                return True  # A file that could have answered any of several exercises has found its place.
            return bool(item.exercises) and chosen.keys() >= set(item.exercises)

        answers = self.answers | {name: self.copies[name][origin] for name, origin in chosen.items()}
        return replace(
            self, answers=answers, attention=[each for each in self.attention if not is_settled(each)]
        )

    def tokens(self, item: Finding) -> list[str]:
        """Each names one finding on one set of files, so that accepting it accepts no later submission.

        The first is today's, and the others are what earlier releases may have called it.
        """
        kinds, paths = (item.kind, *FORMER_KINDS.get(item.kind, ())), sorted(item.paths)
        names = [(kind, item.exercises, paths) for kind in kinds]
        names += [(kinds[1], (), [])] if item.kind is Kind.ADJUSTMENT_UNMATCHED else []  # It named no row.
        tokens = [fingerprint(*name, sorted(self.files.values())) for name in names]
        if self.former:
            # A doubt about the same files or exercises may now be of another kind.
            is_on_files = replace(item, student="") in self.attention
            names += [
                (old.kind, old.exercises, sorted(old.paths))
                for old in (self.former.attention if is_on_files and item.exercises else ())
                if old.holds and (set(old.paths) & set(paths) or set(old.exercises) >= set(item.exercises))
            ]
            tokens += [fingerprint(*name, sorted(self.former.files.values())) for name in names]
        return [token[:16] for token in tokens]

    @property
    def is_former(self) -> bool:
        """Whether release 0.2.0 or an earlier one stored it."""
        return any(not answer.given for answer in self.answers.values())

    @property
    def key(self) -> str:
        """The same for as long as every answer is."""
        return content_hash(
            " ".join(sorted(each.key for each in self.answers.values() if each.files)).encode()
        )


class StoreDamaged(OSError):
    """The database cannot be read, as after a power cut."""


class Store:
    """Records by kind and name, in one SQLite file. Threads may share it."""

    def __init__(self, folder: Path) -> None:
        self.path = folder / "store.sqlite"
        self._lock = threading.RLock()
        self._database: sqlite3.Connection | None = None
        self.result = lru_cache(256)(self._result)  # A class has few different results.

    def get(self, kind: str, name: str, shape: type[Record]) -> Record | None:
        found = self._run("SELECT data FROM records WHERE kind = ? AND name = ?", kind, _encoded(name))
        return self._decode(found[0][0], shape) if found else None

    def put(self, kind: str, name: str, record: object) -> None:
        data = msgspec.msgpack.encode(record)
        self._run("REPLACE INTO records VALUES (?, ?, ?)", kind, _encoded(name), data)

    def delete(self, kind: str, name: str) -> None:
        self._run("DELETE FROM records WHERE kind = ? AND name = ?", kind, _encoded(name))

    def names(self, kind: str) -> list[str]:
        found = self._run("SELECT name FROM records WHERE kind = ?", kind)
        return [name.decode(errors="surrogatepass") for (name,) in found]

    def keep(self, data: bytes) -> str:
        """Store `data` once, however many students have it, and return its hash."""
        name = content_hash(data)
        self._run("INSERT OR IGNORE INTO records VALUES ('content', ?, ?)", name.encode(), data)
        return name

    def content(self, name: str) -> bytes | None:
        """None for the files of a folder from release 0.1.0, which kept only their hashes."""
        found = self._run("SELECT data FROM records WHERE kind = 'content' AND name = ?", name.encode())
        return found[0][0] if found else None

    def work(self, student: str) -> StoredWork | None:
        work = self.get("work", student, StoredWork)
        if work and work.attention and (old := self.get("work", student, FormerWork)):
            for index, item in enumerate(old.attention):  # A kind used to hold in some cases only.
                if work.attention[index].kind.holds and not item.holds:
                    work.attention[index] = Finding(Kind.OTHER, work.attention[index].detail)
        return work

    def keep_result(self, result: AnswerResult) -> str:
        return self.keep(msgspec.msgpack.encode(result))

    def load(self, name: str, shape: type[Record]) -> Record:
        """The record whose encoding was given to `keep`."""
        return self._decode(self.content(name) or b"", shape)

    @contextmanager
    def transaction(self) -> Iterator[None]:
        """All of the block's writes are kept, or none."""
        with self._lock:
            self._run("BEGIN IMMEDIATE")
            try:
                yield
                self._run("COMMIT")
            finally:
                assert self._database
                self._database.rollback()

    def close(self) -> None:
        with self._lock:
            if self._database:
                self._database.close()
            self._database = None

    def _result(self, name: str) -> AnswerResult:
        return self.load(name, AnswerResult)

    def _decode(self, data: bytes, shape: type[Record]) -> Record:
        try:
            return msgspec.msgpack.decode(data, type=shape)
        except (msgspec.DecodeError, TypeError, UnicodeDecodeError) as error:
            raise self._damaged(error) from error

    def _run(self, statement: str, *values: object) -> list[Any]:
        with self._lock:
            try:
                if not self._database:
                    self._database = sqlite3.connect(self.path, isolation_level=None, check_same_thread=False)
                    self._database.executescript(_SCHEMA)
                return self._database.execute(statement, values).fetchall()
            except sqlite3.OperationalError as error:
                raise OSError(f"Cannot use {self.path}: {error}. Check that the disk is not full") from error
            except sqlite3.DatabaseError as error:
                raise self._damaged(error) from error

    def _damaged(self, error: Exception) -> StoreDamaged:
        return StoreDamaged(
            f"{self.path} is damaged ({error}). Delete it, and run batch on the whole download: "
            "the seed, the adjustments and all decisions are kept elsewhere"
        )


def _encoded(name: str) -> bytes:
    """An id comes from a file's name, which need not be valid Unicode."""
    return name.encode(errors="surrogatepass")
