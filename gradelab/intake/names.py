"""What a file is, going by its name."""

import posixpath
import re
from collections.abc import Sequence
from functools import lru_cache

LONGEST_NAME = 255
# Browsers and Windows may add a number or ".txt" after the real extension.
_CODE = re.compile(r"(.+)(\.py|\.ipynb)(?: ?\((\d+)\))?(?:\.txt|\.json)?", re.IGNORECASE)
# What Canvas, browsers and file managers add to the name of a second copy.
_COPY_MARK = re.compile(
    r"(?:-[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}|[- ]\d+|[ _+]?\(\d+\)|(?: -)? copy|-copy\d+"
    r"|-checkpoint|\.py|\.ipynb|\s)$",
    re.IGNORECASE,
)
_OTHER_ARCHIVE = re.compile(r"\.(?:rar|7z|tgz|tar|zipx|(?:tar\.)?(?:gz|bz2|xz|zst))$", re.IGNORECASE)
_MOST_MARKS = 6
_LONGEST_MARK = 37


def is_other_archive(name: str) -> bool:
    return bool(_OTHER_ARCHIVE.search(name))


def without_suffix(name: str) -> str:
    return _OTHER_ARCHIVE.sub("", name) if is_other_archive(name) else name.rpartition(".")[0] or name


@lru_cache(maxsize=4096)
def code_name(name: str) -> str | None:
    """The name of a module or notebook with its true extension last. None for any other file."""
    match = _CODE.fullmatch(name) if len(name) <= LONGEST_NAME else None
    return match and match[1] + (f" ({match[3]})" if match[3] else "") + match[2].lower()


@lru_cache(maxsize=4096)
def readings(stem: str) -> tuple[str, ...]:
    """What a file may first have been called: `a-2` is `a-2`, or else a copy of `a`."""
    found = [stem := stem.lstrip()]
    while len(found) <= _MOST_MARKS and (mark := _COPY_MARK.search(stem, len(stem) - _LONGEST_MARK)):
        found.append(stem := stem[: mark.start()])
    return tuple(found)


def unmarked(path: str) -> str:
    """`path` without the marks of a copy in its name."""
    folder, name = posixpath.split(path)
    stem, suffix = posixpath.splitext(name)
    return posixpath.join(folder, readings(stem)[-1] + suffix)


class ExerciseNames:
    """The exercises of a course, as students spell their files."""

    def __init__(self, ids: Sequence[str]) -> None:
        self._known = {exercise.casefold(): exercise for exercise in ids}
        # The longest goes first, so that `robust_ridge_final` is not taken to mention `ridge`.
        spellings = [re.escape(name).replace("_", "[-_ ]?") for name in sorted(self._known, key=len)[::-1]]
        self.pattern = re.compile(rf"(?<![^\W_])(?:{'|'.join(spellings)})(?![^\W_])", re.IGNORECASE)
        self.match = lru_cache(maxsize=4096)(self._match)

    def _match(self, path: str) -> str | None:
        """The exercise that a module, notebook or package is named after."""
        name = code_name(re.sub(r"/__init__(?=\.py$)", "", path).rpartition("/")[2])
        exact = [stem.casefold() for stem in readings(without_suffix(name))] if name else []
        # Exact spellings go first, so that `part_1-2.py` is a copy of `part_1` even if `part_1_2` exists.
        loose = [re.sub(r"[-\s]+", "_", stem) for stem in exact]
        return next((self._known[stem] for stem in exact + loose if stem in self._known), None)

    def mentioned(self, path: str) -> set[str]:
        """The exercises that are part of a file's name, as in `Copy of recall.ipynb`."""
        found = {
            re.sub("[-_ ]", "", each.casefold()) for each in self.pattern.findall(path.rpartition("/")[2])
        }
        return {exercise for name, exercise in self._known.items() if name.replace("_", "") in found}
