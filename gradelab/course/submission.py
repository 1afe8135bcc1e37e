"""A submission is a tree of files, as bytes by path. An answer is one of them, with those that it uses."""

import os
import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from gradelab.course.imports import ModuleIndex, imported_modules, module_parts, package_of
from gradelab.course.layout import Course, usual_paths
from gradelab.course.limits import MIB
from gradelab.course.notebook import without_outputs
from gradelab.course.source import TOO_LARGE, is_code, is_notebook, size_limit, source_of
from gradelab.course.source_data import data_files
from gradelab.support.errors import InputError

if TYPE_CHECKING:
    from gradelab.intake.finder import Finder
    from gradelab.intake.reading import Found

Files = Mapping[str, bytes]
MAX_FILES = 2000  # Of modules and notebooks in a course's exercises/ or solutions/.
MAX_ENTRIES = 20_000
DATA_BYTES = 24 * MIB  # Of all other files together.
# The entry `.answers/recall` holds the path of the file that answers `recall`. Folders yield no such entry.
POINTERS = ".answers/"
IGNORED = re.compile(r"(^|/)(\.[^/]*|__pycache__|__MACOSX|venv|site-packages|node_modules|gradelab)(/|$)")
COMPUTED_IMPORT = re.compile(r"""(import_module|__import__) *\((?! *(["'])\w[\w.]*\2 *\))""")


class SubmissionFolder:
    """A folder of answers: the course's own `exercises/`, which are the user's, or someone else's."""

    def __init__(self, course: Course, folder: Path | None, exercises: Sequence[str] = ()) -> None:
        """`folder` may also be a zip or a single file. `exercises` are those to find answers to, or all."""
        self.course, self.exercises = course, tuple(exercises)
        self.path = (folder or course.root / "exercises").resolve()
        self.is_own = self.path == course.root / "exercises"
        self.found: Found | None = None  # By the latest `read`.

    @cached_property
    def _finder(self) -> "Finder":
        from gradelab.intake.finder import Finder

        return Finder(self.course, self.exercises)

    def read(self) -> dict[str, bytes]:
        # Imported here, since finding is built on this module.
        from gradelab.intake.reading import find_in_folder, find_in_own

        if self.is_own:
            self.found = find_in_own(self.course, read_folder(self.path, follow_links=True))
        else:
            self.found = find_in_folder(self._finder, self.path, skip_links=True)
        if self.found.refused:
            raise InputError(self.found.doubts[0].detail)
        return self.found.files


def is_ignored(path: str) -> bool:
    """Whether a path is of the kind that tools leave behind: hidden files, bytecode, installed packages."""
    return bool(IGNORED.search(path))


def as_kept(path: str, data: bytes) -> bytes:
    """What a submission keeps of a file. A notebook loses its outputs."""
    if len(data) > size_limit(path):
        return TOO_LARGE
    if is_notebook(path):
        with suppress(InputError):  # Grading says what is wrong with it.
            return without_outputs(path, data)
    return data


def read_folder(folder: Path, *, follow_links: bool = False) -> dict[str, bytes]:
    """The tree in `folder`. Someone else's link could lead to the solutions, so links are opt-in."""
    if not folder.is_dir():
        raise InputError(f"{folder} is not a folder. A submission is a folder of .py or .ipynb files.")
    sizes = dict(_walk(folder, follow_links))
    if (count := sum(map(is_code, sizes))) > MAX_FILES:
        raise InputError(f"{folder} holds {count} Python files and notebooks, and the limit is {MAX_FILES}.")
    files, room = dict.fromkeys(sorted(sizes), TOO_LARGE), DATA_BYTES
    for path in sorted(files, key=sizes.__getitem__):
        room -= 0 if is_code(path) else sizes[path]
        if sizes[path] <= size_limit(path) and (room >= 0 or is_code(path)):
            with suppress(FileNotFoundError):  # An editor's temporary file may be gone by now.
                files[path] = as_kept(path, (folder / path).read_bytes())
    return files


def _walk(root: Path, follow_links: bool) -> Iterator[tuple[str, int]]:
    """Each regular file's path and size."""
    folders, seen, count = [""], {root.resolve()}, 0
    for folder in folders:  # The list grows by each folder found.
        entries = list(os.scandir(root / folder))
        if folder and any(entry.name in ("pyvenv.cfg", "conda-meta") for entry in entries):
            continue
        if (count := count + len(entries)) > MAX_ENTRIES:
            raise InputError(f"{root} holds more than {MAX_ENTRIES:,} files, which is the limit.")
        for entry in (entry for entry in entries if not is_ignored(entry.name)):
            if entry.is_file(follow_symlinks=follow_links):
                with suppress(FileNotFoundError):
                    yield folder + entry.name, entry.stat().st_size
            elif entry.is_dir(follow_symlinks=follow_links) and (real := Path(entry).resolve()) not in seen:
                seen.add(real)
                folders.append(f"{folder}{entry.name}/")


def with_answers(files: Files, answers: Mapping[str, str | None]) -> dict[str, bytes]:
    """`files`, with a record of which file answers each of these exercises. None means that none does."""
    return {**files, **{POINTERS + name: os.fsencode(path or "") for name, path in answers.items()}}


def real_files(files: Files) -> dict[str, bytes]:
    """`files`, without the entries that `with_answers` adds."""
    return {path: data for path, data in files.items() if not path.startswith(POINTERS)}


def named_answers(files: Files) -> dict[str, str]:
    """What `with_answers` recorded: the path of each answer, by exercise."""
    named = {path: os.fsdecode(data) for path, data in files.items() if path.startswith(POINTERS)}
    return {pointer.removeprefix(POINTERS): path for pointer, path in named.items() if path in files}


def answer_path(exercise: str, files: Files) -> str | None:
    """The file that answers an exercise."""
    pointer = files.get(POINTERS + exercise)
    paths = usual_paths(exercise) if pointer is None else [os.fsdecode(pointer)]
    return next((path for path in paths if path in files), None)


def answer_sources(exercise: str, files: Files) -> dict[str, str]:
    """The Python text of an answer, then of the student's modules that it imports, by path.

    Raises InputError if there is no answer or it cannot be read.
    """
    answer = answer_path(exercise, files)
    if not answer:
        raise InputError(f"There is no file named {exercise}.py.")
    code = {path for path in files if is_code(path)}
    answers = named_answers(files) | {exercise: answer}
    sources = {answer: source_of(answer, files[answer])}
    pending = [answer]
    for importer in pending:  # The list grows by each module found.
        for path in _imported(importer, sources[importer], code - {*sources}, code, answer, answers):
            pending.append(path)
            try:
                sources[path] = source_of(path, files[path])
            except InputError as error:
                sources[path] = f"raise ImportError({str(error)!r})"
    return sources


def _imported(
    importer: str, source: str, unseen: set[str], code: set[str], answer: str, answers: dict[str, str]
) -> list[str]:
    """Those of the `unseen` files that `source` imports."""
    # A package's modules belong together, and a check may import one that its __init__.py does not.
    if importer == answer and importer.endswith("/__init__.py"):
        package = importer.removesuffix("__init__.py")
        members = {path for path in unseen if path.startswith(package)}
    else:
        members = set()
    if ("import_module" in source or "__import__" in source) and COMPUTED_IMPORT.search(source):
        return sorted(unseen)
    names = {name for name, path in answers.items() if path in unseen}
    names.update(name for path in unseen for name in module_parts(path)[-1:])
    # Parsing is slow, and most answers mention no other module.
    if "from ." in source or any(name in source for name in names):
        index = ModuleIndex(code, answer, answers)
        imported = imported_modules(source, package_of(importer))
        # `from package import *` loads whichever modules the package lists in its __all__.
        listed = re.findall(r"""["'](\w+)["']""", source) if "__all__" in source else ()
        imported += [f"{package_of(importer)}.{name}" for name in listed]
        members.update(path for name in imported if (path := index.find(name)) and path in unseen)
    return sorted(members)


def files_of(exercise: str, files: Files) -> dict[str, bytes]:
    """All that an answer depends on. Grading these files gives the same result as grading `files`."""
    paths = modules_of(exercise, files)
    pointers = [POINTERS + name for name, path in named_answers(files).items() if path in paths]
    return {path: files[path] for path in (*paths, *sorted(pointers))}


def modules_of(exercise: str, files: Files) -> list[str]:
    """The paths that make up an answer: its own, the modules that it imports, and data that it may read."""
    if not (answer := answer_path(exercise, files)):
        return []
    try:
        sources = answer_sources(exercise, files)
    except InputError:  # Grading tells the student why it cannot be read.
        return [answer]
    return list(dict.fromkeys([*sources, *sorted(data_files(sources.values(), real_files(files)))]))
