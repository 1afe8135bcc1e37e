"""A batch's output folder: whose it is, who may write to it now, and what it remembers between runs."""

import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime
from pathlib import Path
from typing import Any

import msgspec
from filelock import FileLock, Timeout

from gradelab.course.assignment import Terms
from gradelab.support.errors import InputError
from gradelab.support.files import PARTIAL_SUFFIX, write_atomically
from gradelab.workers.versions import content_hash

FORMAT = 2
PRIVATE = ".gradelab"
# The state is written twice, because the seed in it exists nowhere else.
_STATE_FILES = ("state.json", "state.copy.json")


class InputFile(msgspec.Struct, frozen=True):
    """A roster or a file of adjustments."""

    original: str  # Where it was last found.
    copy: str  # From the private folder.


class State(msgspec.Struct, kw_only=True):
    """What was given to an earlier run holds until something else is given."""

    format: int = FORMAT
    seed: int
    terms: Terms
    exercises_named: bool = False  # False while the folder grades the whole course only by default.
    is_whole_course: bool = False  # Whether the exercises were all that the course had at the time.
    exercises_done: tuple[str, ...] = ()  # Those that the class evidently worked on.
    plots: bool = False
    roster: InputFile | None = None
    adjustments: list[InputFile] = []
    accepted: dict[str, list[str]] = {}  # By student: what --accept settled before it wrote decisions.
    first_seen: dict[str, datetime] = {}  # By attempt, for those without a time.
    timed: dict[str, str] = {}  # The attempt that each time or score in the adjustments was first applied to.
    slip_days: dict[str, tuple[int, int, int, str]] = {}  # By student: what `term` put in a SlipDaysSpent.
    course: str = ""  # Where the course was last found.
    run: str = ""  # Differs after every run, so that another program notices one.


class FolderBusy(InputError):
    """Another run is writing to the folder, or has done so since it was opened."""


class OutputFolder:
    """Nothing is written before `locked`, so a run with bad input leaves no folder behind."""

    def __init__(self, root: Path) -> None:
        self.root, self.private = root, root / PRIVATE
        if root.exists() and not root.is_dir():
            raise InputError(f"{root} is a file. Give --out a folder.")
        if root.exists() and any(root.iterdir()) and not self.private.is_dir():
            raise InputError(
                f"{root} holds other files, and no {PRIVATE} folder with the records of an earlier batch. "
                "They are left alone. Give --out a new or empty folder."
            )
        self.saved = self._read()  # The state as JSON, in whichever format. Empty for a new folder.

    def state(self) -> State:
        try:
            return msgspec.convert(self.saved, State)
        except msgspec.ValidationError as error:
            raise self.damaged(error) from error

    def has_changed(self) -> bool:
        """Whether a batch has run since the folder was opened."""
        return self._read() != self.saved

    @contextmanager
    def locked(self) -> Iterator[None]:
        """Make the folder if need be, and keep other runs out until the block ends."""
        for folder in (self.root, self.private):
            folder.mkdir(0o700, parents=True, exist_ok=True)  # Scores and the seed are private.
        busy = FolderBusy(f"Another run is writing to {self.root}. Wait for it to end.")
        try:
            lock = FileLock(self.private / "lock").acquire(blocking=False)
        except Timeout:
            raise busy from None
        with lock:
            if self.has_changed():
                raise busy
            for folder in (self.root, self.private):
                for partial in folder.glob(f".*{PARTIAL_SUFFIX}"):
                    partial.unlink()
            yield

    def current(self, file: InputFile) -> Path:
        """A remembered file as it is today or, if it is gone, as it was."""
        return Path(file.original) if Path(file.original).is_file() else self.copy_of(file)

    def copy_of(self, file: InputFile) -> Path:
        return self.private / file.copy

    def keep_copy(self, path: Path, known: list[InputFile]) -> InputFile:
        """Copy an input file into the folder, unless it is the copy of one of `known`."""
        if same := next((file for file in known if path == self.copy_of(file)), None):
            return same
        data = path.read_bytes()
        file = InputFile(str(path.resolve()), f"inputs/{content_hash(data)[:12]}/{path.name}")
        write_atomically(self.copy_of(file), data)
        return file

    def save(self, state: State) -> None:
        state.run = secrets.token_hex(8)
        data = msgspec.json.format(msgspec.json.encode(state))
        for name in _STATE_FILES:
            write_atomically(self.private / name, data)
        self.saved = msgspec.json.decode(data)

    def damaged(self, cause: object) -> InputError:
        return InputError(
            f"{self.private / _STATE_FILES[0]} is lost or damaged ({cause}). It held the seed, the terms and "
            "the list of adjustments. Restore it, or grade into a new --out with --roster and --adjustments."
        )

    def _read(self) -> dict[str, Any]:
        cause: object = "no such file"
        for name in _STATE_FILES:
            try:
                fields = msgspec.json.decode((self.private / name).read_bytes(), type=dict)
                number = msgspec.convert(fields.get("format"), int)
            except FileNotFoundError:
                continue
            except (msgspec.DecodeError, UnicodeDecodeError) as error:
                cause = error
                continue
            if number > FORMAT:
                raise InputError(
                    f"{self.root} was written by a newer gradelab. Upgrade, or choose another --out."
                )
            return fields
        if (self.root / "reports").exists() or (self.private / _STATE_FILES[0]).exists():
            raise self.damaged(cause)
        return {}
