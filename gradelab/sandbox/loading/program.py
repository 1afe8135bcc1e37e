"""What the grader and the child tell each other about a load."""

import posixpath
from enum import IntEnum

from msgspec import Struct

from gradelab.sandbox.wire.exceptions import Raised


class Need(IntEnum):
    """How much an answer needs a top-level statement. When time is short, the least needed go first."""

    SCRATCH = 0  # No function uses what it makes: a demonstration, a training run.
    USED = 1  # It makes something that a function uses.
    DEFINITION = 2  # A function, a class, an import or a constant.


class Program(Struct, array_like=True):
    """An answer, ready to be loaded."""

    name: str
    sources: dict[str, str]  # By path, the answer's own file first.
    answers: dict[str, str] = {}  # The path that an import of each exercise means.
    data: dict[str, bytes] = {}  # By path from the answer's folder.
    lacks_data: bool = False  # A data file that it may read was too large to be included.
    modules: frozenset[str] | None = None  # If set, no other installed module may be imported.
    banned: dict[str, dict[int, str]] = {}  # Why not to run a statement, by path and position in the file.
    least_need: Need = Need.SCRATCH  # Statements that are needed less than this are not run.

    @property
    def path(self) -> str:
        return next(iter(self.sources))

    @property
    def folder(self) -> str:
        """The folder of the submission that holds the answer's module or package."""
        return posixpath.dirname(self.path.removesuffix("/__init__.py"))

    def place_of(self, path: str) -> str:
        """A path of the submission, as seen from the answer's folder."""
        return posixpath.relpath(f"/{path}", f"/{self.folder}") if self.folder else path


class Mishap(Struct, array_like=True):
    """Something that went wrong at one top-level statement."""

    path: str
    line: int
    reason: str = ""  # Why the statement was skipped, unless `raised` says it. Both are empty if it ran.
    raised: Raised | None = None
    refused: tuple[str, ...] = ()  # What the sandbox refused it.
    replaced: str = ""  # The function whose name it gave to something that cannot be called.
    affects: frozenset[str] = frozenset()  # The top-level names that depend on it.
    is_masked: bool = False  # An older value stands in for what it would have made, so nothing need raise.

    @property
    def is_skipped(self) -> bool:
        return bool(self.reason or self.raised)


class Loaded(Struct, array_like=True):
    functions: frozenset[str] = frozenset()
    mishaps: list[Mishap] = []
