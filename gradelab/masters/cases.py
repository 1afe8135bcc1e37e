"""One test of a question, and the verdict on what it did."""

import re
from typing import Literal, NamedTuple

from msgspec import Struct

# NumPy 2 spells out a scalar's type, so that `np.True_` would differ from a saved `True`.
NUMPY_SCALAR = re.compile(r"\bnp\.(?:(True|False)_|(?:u?int|float)\d+\(([^()]*)\)|str_\(('[^']*')\))")


class Case(Struct, frozen=True, omit_defaults=True):
    # An nbgrader test cell, an Otter test with a saved output, or an Otter test that is a function.
    form: Literal["cell", "doctest", "function"]
    code: str
    visible_code: str  # What students get of it. One nbgrader cell may have visible and hidden lines.
    points: float = 0
    expected: str = ""  # What a doctest prints.
    success_message: str = ""
    failure_message: str = ""
    is_excused: bool = False  # It is worth nothing and the master fails it, so its verdict is ignored.

    @property
    def is_hidden(self) -> bool:
        return self.code != self.visible_code

    @property
    def has_visible_code(self) -> bool:
        return bool(re.search(r"(?m)^\s*[^#\s]", self.visible_code))


class Effect(Struct):
    """What a cell or a test did. It comes from the student's process, so none of it is trusted."""

    error: str = ""  # It begins with the exception's name.
    stdout: str = ""
    stderr: str = ""  # Without Python's warnings.
    value: str = ""  # Of the last expression, as a notebook shows it.
    figures: list[bytes] = []
    was_refused: bool = False  # Whether it tried something that the sandbox does not allow.
    sought_left_out: bool = False  # Whether it looked for a file of the student's that was left out.
    replaced: list[str] = []  # What a test relies on and is no longer itself, such as "numpy.allclose".
    shadowed: list[str] = []  # The builtins whose names the notebook has given to something else.


class Verdict(NamedTuple):
    outcome: Literal["passed", "failed", "error", "not_started", "timeout", "crashed", "blocked"]
    points: float = 0
    message: str = ""


def judge(case: Case, effect: Effect) -> Verdict:
    """A doctest is compared here, so that its expected output never enters the student's process."""
    if effect.error:
        return Verdict("failed" if effect.error.startswith("AssertionError") else "error", 0, effect.error)
    if case.form == "doctest" and not _prints_alike(case.expected, effect.stdout):
        expected, got = (text.rstrip() or "nothing" for text in (case.expected, effect.stdout))
        return Verdict("failed", 0, f"{case.code}\nExpected: {expected}\nGot: {got}")
    if case.form == "cell" and effect.stderr:
        return Verdict("failed", 0, f"A test fails if it writes to stderr. This one wrote: {effect.stderr}")
    points = _partial_credit(effect.value) if case.form == "cell" and case.points else None
    if points is None or points == case.points:
        return Verdict("passed", case.points)
    if points > case.points:
        return Verdict("failed", 0, f"The test awards {points:g} points, and it is worth {case.points:g}.")
    return Verdict("failed", round(points, 6), f"This earns {points:g} of its {case.points:g} points.")


def _prints_alike(expected: str, printed: str) -> bool:
    """As in doctest, True may stand for 1 and False for 0."""
    wanted, got = (
        NUMPY_SCALAR.sub(lambda match: match[match.lastindex or 0], text).rstrip("\n")
        for text in (expected, printed)
    )
    return wanted == got or (wanted, got) in (("1", "True"), ("0", "False"))


def _partial_credit(value: str) -> float | None:
    """An nbgrader test cell that ends with a number, unless it is negative, earns that number."""
    try:
        return float(value) if float(value) >= 0 else None
    except ValueError:
        return None
