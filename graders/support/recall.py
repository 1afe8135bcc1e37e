"""Reads the entries of recall, however they are spelled. Which letter is right is not known here."""

import re
import unicodedata
from difflib import get_close_matches
from typing import NamedTuple

from gradelab import Mistake, common, fail

THREE = Mistake("not-three-entries", "Give exactly three entries, each a name, a letter and a sentence.")
UNKNOWN = Mistake(
    "unknown-technique", "Name one technique from the lesson in each entry, as the lesson calls it."
)
REPEATED = Mistake("repeated-technique", "Two entries name the same technique, perhaps by different names.")
NOT_A_CHOICE = Mistake("not-a-choice", "Pick exactly one letter from the list for each technique.")
NO_SENTENCE = Mistake("no-sentence", "Say in your own words how each technique works.")

NAMES = {
    "L2": "l2 ridge weightdecay tikhonov gaussianprior",
    "L1": "l1 lasso laplaceprior",
    "elastic net": "elasticnet",
    "dropout": "dropout",
    "early stopping": "earlystopping earlystop stoppingearly stopearly earlytermination",
    "max-norm": "maxnorm maximumnorm normconstraint",
    "input jitter": "jitter jittering inputnoise noisyinputs noiseinjection addingnoise augmentation",
    "replay buffer": "replay replaybuffer experiencereplay",
    "target network": "targetnetwork targetnet targetqnetwork",
    "entropy bonus": "entropy entropybonus",
}
SPELLINGS = {spelling: technique for technique, names in NAMES.items() for spelling in names.split()}


class Entry(NamedTuple):
    technique: str | None
    letter: str | None
    sentence: str | None
    written: tuple


def technique_of(name):
    """The one technique that `name` mentions, or None."""
    words = re.findall(r"[^\W\d_]+|\d+", unicodedata.normalize("NFKC", name[:100]).casefold())
    phrases = {"".join(words[start : start + length]) for start in range(len(words)) for length in (1, 2, 3)}
    spellings = phrases & SPELLINGS.keys() or {
        match
        for phrase in phrases
        if len(phrase) > 3
        for match in get_close_matches(phrase, SPELLINGS, 1, 0.8)
    }
    found = {SPELLINGS[spelling] for spelling in spellings}
    if found & {"elastic net", "max-norm"}:  # These are often explained in terms of L1 and L2.
        found -= {"L1", "L2"}
    return found.pop() if len(found) == 1 else None


def read_entry(written):
    if not isinstance(written, list | tuple) or len(written) != 3:
        return Entry(None, None, None, ())
    name, letter, sentence = (part if isinstance(part, str) else "" for part in written)
    choice = re.fullmatch(r"\W*([A-N])\W*", letter.upper())
    has_words = any(map(str.isalpha, sentence))
    return Entry(technique_of(name), choice and choice[1], sentence if has_words else None, tuple(written))


def read_entries(student):
    """The student's entries, and at most one too many. A part that cannot be read is None."""
    entries = student.techniques()
    if not isinstance(entries, list | tuple):
        fail("techniques() should return a list.", common.RETURNS_NONE if entries is None else THREE)
    return [read_entry(written) for written in entries[:4]]
