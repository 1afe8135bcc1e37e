"""What the grader and a child tell each other about a pytest run."""

from typing import Literal

from msgspec import Struct

from gradelab.sandbox.inside.marks import Position
from gradelab.sandbox.wire.exceptions import Raised

DECOY = -1  # The number of a test that must fail.
LARGE = ".large"  # Where in the working folder a child finds the tests' large files linked.


class Plan(Struct):
    """Paths start from the course's root."""

    exercise: str
    paths: list[str]  # The files to collect.
    files: dict[str, bytes]  # Those, and all that they need.
    compiled: dict[str, bytes]
    large: list[str] = []  # Further files that they need, which are under LARGE.
    places: dict[str, str] = {}  # The student's name for each module, by its place in the working folder.
    seed: int = 0  # Of the global generators.
    is_loaded_first: bool = False  # Whether the answer was loaded line by line, before the tests import it.


class Ending(Struct, omit_defaults=True):
    """How a test ended, or the collection of a file. All of it comes from the child, and is untrusted."""

    outcome: Literal["passed", "failed", "raised", "skipped", "missing", "aborted"]
    text: str = ""  # Of the assertion or the skip, or the name that is missing.
    raised: Raised | None = None
    function: str = ""  # The student's function that the exception came through.
    line: int = 0  # The line of the test's file that it came through.
    setup_seconds: float = 0  # What its fixtures took.
    score: float | None = None
    leaderboard: list[dict[str, str | float]] = []
    changes: list[str] = []  # What is no longer itself among the things that tests rely on.


class Collected(Struct):
    positions: list[Position]
    errors: dict[str, Ending]  # By the file or folder that could not be collected.
