"""What the grader and the child tell each other about a load."""

import posixpath
import re
from enum import IntEnum

from msgspec import Struct

from gradelab.sandbox.wire.exceptions import Raised


def seen_from(folder: str, path: str) -> str:
    """Both count from the top of the submission."""
    return posixpath.relpath(f"/{path}", f"/{folder}") if folder else path


class Need(IntEnum):
    """How much an answer needs a top-level statement. When time is short, the least needed go first."""

    SCRATCH = 0  # No function uses what it makes: a demonstration, a training run.
    USED = 1  # It makes something that a function uses.
    DEFINITION = 2  # A function, a class, an import or a constant.


class Program(Struct, array_like=True):
    """An answer, ready to be loaded."""

    name: str
    sources: dict[str, str]  # The answer's Python text, then that of the modules it imports, by path.
    answers: dict[str, str] = {}  # The path that an import of each exercise means.
    files: dict[str, bytes] = {}  # What to write to disk, by path from the answer's folder.
    left_out: list[str] = []  # The data that was handed in and is not in `files`, by such paths too.
    stub: str = ""  # The exercise as it was handed out, if the answer comes from a notebook.
    modules: frozenset[str] | None = None  # If set, no other installed module may be imported.
    banned: dict[str, dict[int, str]] = {}  # Why not to run a statement, by path and position in the file.
    least_need: Need = Need.SCRATCH  # Statements that are needed less than this are not run.
    runs_on_load: bool = True  # If not, the child only writes the files, for a test to import by itself.
    writes_sources: bool = True  # Not for a solution, whose text no file in its child may give away.

    @property
    def path(self) -> str:
        return next(iter(self.sources))

    @property
    def writes_own_module(self) -> bool:
        """Whether it is a notebook with a cell that begins `%%writefile EXERCISE.py`."""
        magic = rf"%%(?:writefile|file) +(?:-a +)?(?:\./)?{re.escape(self.name)}\.py"
        return not self.path.endswith(".py") and bool(re.search(magic, self.sources[self.path]))

    @property
    def folder(self) -> str:
        """The folder of the submission that holds the answer's module or package."""
        return posixpath.dirname(self.path.removesuffix("/__init__.py"))

    def place_of(self, path: str) -> str:
        """A path of the submission, as seen from the answer's folder."""
        return seen_from(self.folder, path)

    def path_at(self, place: str) -> str:
        """The reverse of `place_of`."""
        return posixpath.normpath(posixpath.join(self.folder, place))


class Mishap(Struct, array_like=True):
    """Something that went wrong at one top-level statement."""

    path: str
    line: int
    reason: str = ""  # Why the statement was skipped, unless `raised` says it. Both are empty if it ran.
    raised: Raised | None = None
    refused: tuple[str, ...] = ()  # What the sandbox refused it.
    is_over_limit: bool = False  # It was left out for the time or the memory that loading took.
    reused: str = ""  # The function or module whose name it gave to a plain value.
    lost: frozenset[str] = frozenset()  # The top-level names that are missing or wrong because of it.
    is_masked: bool = False  # An older value stands in for one of those, so nothing need raise.
    is_main_block: bool = False  # It is `if __name__ == "__main__":`, which an import passes over.
    is_early: bool = False  # It raised, and reads something that is made further down.

    @property
    def is_skipped(self) -> bool:
        return bool(self.reason or self.raised)


class Loaded(Struct, array_like=True):
    functions: frozenset[str] = frozenset()
    mishaps: list[Mishap] = []
    needs: dict[str, set[str]] = {}  # If there are mishaps: the names that each top-level name reads.
