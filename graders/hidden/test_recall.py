"""Hidden checks for recall. They count right choices, so the order of the entries is free."""

import pytest

from gradelab import Mistake, fail
from graders.support.recall import read_entries

MYTH = Mistake(
    "not-a-remedy", "One of your choices describes something that does not limit overfitting at all."
)
PENALTIES = Mistake("penalties-confused", "Think how hard each penalty pulls on a weight that is nearly 0.")
MISMATCHED = Mistake(
    "mechanism-mismatched", "One of your choices describes another technique than the one you named."
)

KEY = {
    "replay buffer": "A",
    "dropout": "C",
    "L1": "D",
    "early stopping": "F",
    "entropy bonus": "G",
    "max-norm": "H",
    "L2": "J",
    "target network": "K",
    "input jitter": "L",
    "elastic net": "N",
}
PENALTY_LETTERS = {KEY["L1"], KEY["L2"], KEY["elastic net"]}


def diagnose(technique, letter):
    if letter not in KEY.values():
        return MYTH
    return PENALTIES if {letter, KEY[technique]} <= PENALTY_LETTERS else MISMATCHED


def expect_right(student, count):
    # Only the first entry for a technique counts, so that trying several letters gains nothing.
    first = {entry.technique: entry for entry in reversed(read_entries(student)[:3])}
    chosen = {name: entry.letter for name, entry in first.items() if name and entry.letter and entry.sentence}
    wrong = [(technique, letter) for technique, letter in chosen.items() if letter != KEY[technique]]
    if len(chosen) - len(wrong) < count:
        fail(f"Too few choices are right: {chosen}.", diagnose(*wrong[0]) if wrong else None)


@pytest.mark.points(3)
def test_one(student):
    """Matching one technique with how it works"""
    expect_right(student, 1)


@pytest.mark.points(3)
def test_two(student):
    """Matching a second technique"""
    expect_right(student, 2)


@pytest.mark.points(4)
@pytest.mark.requires("test_entries")
def test_three(student):
    """Matching a third technique"""
    expect_right(student, 3)
