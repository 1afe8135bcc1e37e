"""Comparing people's names and ids, however a platform or a spreadsheet has spelled them."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable
from difflib import get_close_matches
from enum import IntEnum
from itertools import permutations
from typing import Generic, Literal, TypeVar

from anyascii import anyascii

from gradelab.classroom.platforms.roster.tables import narrow

T = TypeVar("T")

_ACCENTS = re.compile("[\u0300-\u036f]")
_LATIN = re.compile("[\u00c0-\u024f]")  # Also letters such as ł and ø, whose stroke is no accent to Unicode.
_WRITTEN_OUT = str.maketrans({"ä": "ae", "ö": "oe", "ü": "ue", "ø": "oe", "å": "aa"})
_LONGEST_NAME = 200


class By(IntEnum):
    """How something was found, from the surest way to the least sure."""

    ID = 0
    LOOSE_ID = 1  # Without leading zeros, or without an address's domain.
    NAME = 2


class Index(Generic[T]):
    """Finds things by id or by name."""

    def __init__(self) -> None:
        self._things: dict[By, defaultdict[str, dict[T, None]]] = {way: defaultdict(dict) for way in By}

    def add(self, thing: T, keys: Iterable[str], name: str) -> None:
        for key in keys:
            self._things[By.ID][_folded(key)][thing] = None
            self._things[By.LOOSE_ID][loose(key.partition("@")[0])][thing] = None
        for spelling in _spellings(name):
            self._things[By.NAME][spelling][thing] = None

    def find(self, way: By, text: str) -> list[T]:
        key = (_folded, loose, squashed)[way](text)
        return list(self._things[way].get(key, ())) if key else []

    def best(self, text: str) -> list[T]:
        return self.find(By.ID, text) or self.find(By.LOOSE_ID, text) or self.find(By.NAME, text)

    def nearest(self, text: str) -> list[T]:
        """What `text` may be a typing slip for. Not for a wrong digit, as all numbered ids are alike."""
        for way, key in ((By.ID, _folded(text)), (By.NAME, squashed(text))):
            for close in get_close_matches(key, self._things[way], n=1, cutoff=0.8):
                if re.findall(r"\d", close) == re.findall(r"\d", key):
                    return list(self._things[way][close])
        return []


def compare_names(given: str, listed: str) -> Literal["same", "similar", "different"]:
    """A middle name may be absent from the same name. Similar names share a word, like Bob and Robert Li."""
    if given == listed or squashed(given) in _spellings(listed):
        return "same"
    ours, theirs = words(anyascii(given)), words(anyascii(listed))
    shared = set(ours) & set(theirs)
    # Canvas joins a name's words, and its older versions drop accented letters.
    joined = _spellings(listed) | _spellings(listed.encode("ascii", "ignore").decode())
    joined |= set(map("".join, permutations(theirs[:8], 2)))
    if "".join(ours) in joined or 2 <= len(shared) == min(len(ours), len(theirs)):
        return "same"
    return "similar" if shared else "different"


def loose(key: str) -> str:
    return re.sub(r"^0*(\d+?)(?:[.,]0+)?$", r"\1", _folded(key))


def words(name: str) -> list[str]:
    """A name's words, without case, accents or punctuation. Every comparison of names starts here."""
    bare = name[:_LONGEST_NAME].casefold()
    if bare.isascii():
        return re.findall("[a-z0-9]+", bare)
    bare = _LATIN.sub(
        lambda letter: anyascii(letter[0]), _ACCENTS.sub("", unicodedata.normalize("NFKD", bare))
    )
    return "".join(c if unicodedata.category(c)[0] in "LMN" else " " for c in bare).split()


def squashed(name: str) -> str:
    return "".join(words(name))


def _folded(key: str) -> str:
    return narrow(key).casefold().strip()


def _spellings(name: str) -> set[str]:
    """A name without spaces, with the family name first or last, as written and as typed in ASCII."""
    forms = [name] if name.isascii() else [name, anyascii(name), _folded(name).translate(_WRITTEN_OUT)]
    return {
        "".join(parts[start:] + parts[:start]) for parts in map(words, forms) for start in range(len(parts))
    }
