"""What an output folder keeps privately: the graded files, each exercise's result, and the class."""

import hashlib
import sqlite3
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from functools import lru_cache
from pathlib import Path
from typing import Any, TypeVar

import msgspec
from msgspec import Struct

from gradelab.engine.report import CheckResult, Confinement, ExerciseResult
from gradelab.findings import Finding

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
    key: str  # The same for everyone with these files, in every release.
    is_stub: bool = False
    result: str = ""  # The hash of its AnswerResult.
    conditions: str = ""  # What it was graded under. Empty if it must be graded again in any case.
    fault: str = ""  # Why the grader failed this time, if `result` is from an earlier run.

    @property
    def is_begun(self) -> bool:
        return bool(self.files) and not self.is_stub


class StoredWork(Struct, omit_defaults=True):
    """A student's `Submission`, with the hash of each file in place of its bytes."""

    files: dict[str, str] = {}
    origins: dict[str, str] = {}
    attention: list[Finding] = []
    refused: bool = False
    answers: dict[str, StoredAnswer] = {}  # By exercise. Empty if the work was refused.
    stamp: str = ""  # While the download gives the same stamp, the work need not be read again.

    @property
    def key(self) -> str:
        """The same for as long as every answer is."""
        return content_hash(
            " ".join(sorted(each.key for each in self.answers.values() if each.files)).encode()
        )


class StoreDamaged(OSError):
    """The database cannot be read, as after a power cut."""


def content_hash(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()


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
        return self.get("work", student, StoredWork)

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
