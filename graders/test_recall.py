"""Practice checks for recall. They see only that the entries are well-formed, so they carry no points."""

import pytest

from gradelab import fail
from graders.support import recall as known
from graders.support.recall import read_entries

pytestmark = pytest.mark.points(0)


def test_entries(student, note):
    """The number and form of the entries"""
    entries = read_entries(student)
    notes = {}  # By the technique's usual name, so that a class's sentences can be read topic by topic.
    for entry in entries:
        if entry.sentence:
            name, letter, sentence = entry.written
            text = f"{name!s:.100} ({letter!s:.20}): {sentence}"
            notes.setdefault(entry.technique or "another technique", []).append(text)
    for technique, texts in notes.items():
        note(technique, " / ".join(texts))
    if len(entries) != 3 or not all(entry.written for entry in entries):
        fail("techniques() should return three entries, each (name, letter, sentence).", known.THREE)


@pytest.mark.requires("test_entries")
def test_names(student):
    """The names of the techniques"""
    seen = set()
    for entry in read_entries(student):
        if not entry.technique:
            fail(
                f"{entry.written[0]!r:.100} does not name exactly one of the lesson's techniques.",
                known.UNKNOWN,
            )
        if entry.technique in seen:
            fail(f"{entry.written[0]!r:.100} is {entry.technique} again.", known.REPEATED)
        seen.add(entry.technique)


@pytest.mark.requires("test_entries")
def test_letters_and_sentences(student):
    """Each entry's letter and sentence"""
    for number, entry in enumerate(read_entries(student), 1):
        if not entry.letter:
            fail(f"Entry {number} has {entry.written[1]!r:.100} for its letter.", known.NOT_A_CHOICE)
        if not entry.sentence:
            fail(f"Entry {number} has {entry.written[2]!r:.100} for its sentence.", known.NO_SENTENCE)
