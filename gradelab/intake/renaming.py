"""Undoes what uploading did to a submission's paths: copy marks in names, and folders around everything."""

import posixpath
import re
from collections.abc import Collection, Iterable, Iterator, Mapping

from gradelab.course.imports import imported_among
from gradelab.course.source import is_code
from gradelab.course.submission import Files
from gradelab.intake.choosing import AnswerChoice
from gradelab.intake.doubts import Doubt, listing
from gradelab.intake.finder import Finder
from gradelab.intake.names import readings


class Renamed(Mapping[str, bytes]):
    """Some of `files` under other paths, still read on demand."""

    def __init__(self, files: Files, paths: dict[str, str]) -> None:
        self._files = files
        self.paths = paths  # The old path by the new.

    def __getitem__(self, path: str) -> bytes:
        return self._files[self.paths[path]]

    def __iter__(self) -> Iterator[str]:
        return iter(self.paths)

    def __len__(self) -> int:
        return len(self.paths)


def restore_names(
    finder: Finder, files: Files, origins: Mapping[str, str], decided: Collection[str]
) -> tuple[Renamed, dict[str, Doubt]]:
    """Gives `utils-1.py` or `points (2).csv` back the name by which the code asks for it.

    Also returns a doubt for each such file whose copies differ, by its new path.
    """
    # An instructor may choose any file as an answer.
    paths = {
        path + (".py" if origins[path] in decided and not is_code(path) else ""): path for path in origins
    }
    copies: dict[str, list[tuple[int, str]]] = {}
    for path in paths:
        folder, name = posixpath.split(path)
        stem, suffix = posixpath.splitext(name)
        first, number = readings(stem)[-1]
        if number and origins[paths[path]] not in decided and not finder.names.match(path):
            copies.setdefault(posixpath.join(folder, first + suffix), []).append((number, path))
    # Without its NULs, ASCII in UTF-16 can be searched too.
    text = b"\n".join(files[path] for path in origins if is_code(path)).replace(b"\0", b"") if copies else b""
    doubts = {}
    for original, numbered in copies.items():
        marked = [path for _, path in sorted(numbered, reverse=True)]
        if not _is_asked_for(original, text) or any(_is_asked_for(path, text) for path in marked):
            continue
        best, *rest = [paths.pop(path) for path in (*marked, original) if path in paths]
        paths[original] = best
        if rivals := [origins[path] for path in rest if files[path].splitlines() != files[best].splitlines()]:
            detail = (
                f"Copies of a helper file differ. Used {listing([origins[best]])}, not {listing(rivals)}."
            )
            doubts[original] = Doubt("ambiguous", detail, True, finder.exercises)
    return Renamed(files, paths), doubts


def graded_paths(choice: AnswerChoice) -> dict[str, str]:
    """The path under which each used file is graded, by its path in the submission.

    The same work then has the same paths however it was uploaded, and is not graded twice.
    """
    paths = {path: path for path in choice.used}
    for exercise, path in choice.answers.items():
        folder, name = posixpath.split(path)
        plain = posixpath.join(folder, exercise + posixpath.splitext(name)[1])
        if (
            path in paths
            and choice.named.get(path) == exercise
            and name != "__init__.py"
            and plain not in paths
        ):
            paths[path] = plain
    sources = [choice.code[path].source for path in paths if path in choice.code]
    while wrapper := _wrapper(paths.values(), sources):
        paths = {old: new.removeprefix(wrapper) for old, new in paths.items()}
    return paths


def _is_asked_for(path: str, text: bytes) -> bool:
    name = posixpath.basename(path)
    if not is_code(path):
        return name.encode() in text
    module = re.escape(posixpath.splitext(name)[0].encode())
    return bool(re.search(rb"(?:import|from)[ \t][^\n]{0,200}?\b" + module + rb"\b", text))


def _wrapper(paths: Iterable[str], sources: list[str]) -> str:
    """The folder that holds all of `paths`, unless the code knows it as a package."""
    parts = [path.partition("/") for path in paths]
    folder = parts[0][0] if parts else ""
    if not parts or any(first != folder or rest in ("", "__init__.py") for first, _, rest in parts):
        return ""
    is_imported = folder != "exercises" and any(imported_among([folder], source) for source in sources)
    return "" if is_imported else f"{folder}/"
