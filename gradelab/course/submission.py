"""A submission: a student's files, which of them answers each exercise, and what is in doubt about that."""

import posixpath
import re
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import NamedTuple, Self

from gradelab.course.imports import ModuleIndex, imported_modules, module_parts, package_of
from gradelab.course.layout import Course, usual_paths, words_in_imports
from gradelab.course.limits import FILE_BYTES, MIB
from gradelab.course.notebook import as_last_run, without_outputs
from gradelab.course.source import TOO_LARGE, is_code, is_hidden, is_notebook, python_text, size_limit
from gradelab.findings import Finding
from gradelab.support.errors import InputError

Files = Mapping[str, bytes]
DATA_BYTES = 24 * MIB  # Of all of a submission's files together that are not code.
COMPUTED_IMPORT = re.compile(r"""(import_module|__import__) *\((?! *(["'])\w[\w.]*\2 *\))""")


class Copy(NamedTuple):
    """One way to answer an exercise from a submission's files."""

    path: str
    swaps: tuple[tuple[str, str], ...] = ()  # Each helper or data file, and the copy used in its place.
    is_as_run: bool = False  # A notebook's cells end in the order in which Jupyter last ran them.


@dataclass(frozen=True)
class Submission:
    files: Files = field(default_factory=dict, repr=False)
    answers: Mapping[str, str] = field(default_factory=dict)  # The path of each exercise's answer.
    # One that names exercises stands only while one of them has less than full marks.
    findings: Sequence[Finding] = ()
    origins: Mapping[str, str] = field(default_factory=dict)  # Where each file is in the download.
    refused: bool = False  # It is unsafe or unreadable, so it gets no score.
    copies: Mapping[str, Sequence[Copy]] = field(default_factory=dict)  # What else could be each answer.
    set_aside: Files = field(default_factory=dict, repr=False)  # Earlier attempts and misplaced files.

    @classmethod
    def of(cls, files: Files) -> Self:
        """Files whose answers have their usual names, such as a course's solutions."""
        names = {path.partition("/")[0].removesuffix(".py").removesuffix(".ipynb") for path in files}
        usual = ((name, path) for name in sorted(names) for path in reversed(usual_paths(name)))
        return cls(files, {name: path for name, path in usual if path in files})

    def with_answer(self, exercise: str, path: str, data: bytes) -> Self:
        """The same submission, but that this new or changed file is the only answer to `exercise`."""
        return replace(
            self,
            files={**self.files, path: as_kept(path, data)},
            answers={**self.answers, exercise: path},
            copies={**self.copies, exercise: ()},
        )

    def trying(self, exercise: str, copy: Copy) -> Self:
        """The same submission, with `copy` as the answer to `exercise`."""
        files = {**self.files, **(self.set_aside if copy.path in self.set_aside else {})}
        files |= {path: files[other] for path, other in copy.swaps}
        if copy.is_as_run:
            files[copy.path] = as_last_run(copy.path, files[copy.path]) or files[copy.path]
        return replace(self, files=files, answers={**self.answers, exercise: copy.path})

    def origin(self, path: str) -> str:
        return self.origins.get(path, path)

    def label(self, copy: Copy) -> str:
        """How a copy is named to people, and in a marker's choice of it."""
        used = " and ".join(self.origin(other) for _, other in copy.swaps)
        return self.origin(copy.path) + (used and f" with {used}") + " as last run" * copy.is_as_run

    def sources(self, exercise: str) -> dict[str, str]:
        """The Python text of an answer, then of the student's modules that it imports, by path.

        Raises InputError if there is no answer or it cannot be read.
        """
        if not (answer := self.answers.get(exercise)):
            raise InputError(f"There is no file named {exercise}.py.")
        sources = {answer: python_text(answer, self.files[answer])}
        pending = [answer]
        for importer in pending:  # The list grows by each module found.
            for path in sorted(self._imported(importer, sources[importer], answer).difference(sources)):
                pending.append(path)
                try:
                    sources[path] = python_text(path, self.files[path])
                except InputError as error:
                    sources[path] = f"raise ImportError({str(error)!r})"
        return sources

    def _imported(self, importer: str, source: str, answer: str) -> set[str]:
        """The student's files that `source` imports."""
        if ("import_module" in source or "__import__" in source) and COMPUTED_IMPORT.search(source):
            return set(self._code)
        # A package's modules belong together, and a check may import one that its __init__.py does not.
        is_package = importer == answer and answer.endswith("/__init__.py")
        found = (
            {path for path in self._code if path.startswith(answer.removesuffix("__init__.py"))}
            if is_package
            else set()
        )
        # Parsing is slow, and most answers import no other module of the student's.
        if (
            "from ." in source
            or "__all__" in source
            or not words_in_imports(source).isdisjoint(self._module_names)
        ):
            index, package = ModuleIndex(self._code, answer, self.answers), package_of(importer)
            # `from package import *` loads whichever modules the package lists in its __all__.
            listed = re.findall(r"""["'](\w+)["']""", source) if "__all__" in source else ()
            names = [*imported_modules(source, package), *(f"{package}.{name}" for name in listed)]
            found.update(filter(None, map(index.find, names)))
        return found.intersection(self._code)

    @cached_property
    def _code(self) -> set[str]:
        return set(filter(is_code, self.files))

    @cached_property
    def _module_names(self) -> set[str]:
        return {name for path in self._code for name in module_parts(path)[-1:]}.union(self.answers)

    def readable_sources(self, exercise: str) -> dict[str, str]:
        """Like `sources`, but an answer that cannot be read is empty. Grading tells the student why."""
        try:
            return self.sources(exercise)
        except InputError:
            return {self.answers[exercise]: ""} if exercise in self.answers else {}

    def lacking(self, given: Iterable[str] = ()) -> dict[str, bytes]:
        """The data and dot files that were set aside, and have no namesake here or among those `given`.

        No answer gets them, so each has the content that stands for a file which was not read.
        """
        names = {path: posixpath.basename(path) for path in self.set_aside}
        there = set(map(posixpath.basename, (*self.files, *given) if names else ()))
        absent = (path for path, name in names.items() if name not in there)
        return {path: TOO_LARGE for path in absent if not is_code(path) or is_hidden(names[path])}

    def for_exercise(self, course: Course, exercise: str) -> "Submission":
        """What one answer is given, and so all that its result can depend on.

        That is every file of the student's, and those that the handout put beside the stub. Only the answers
        to other exercises are left out, where neither this answer nor its checks name them.
        """
        if exercise not in self.answers:
            return Submission()
        names = [exercise, *course.imported_by_checks.get(exercise, set()).intersection(self.answers)]
        sources = {path: text for name in names for path, text in self.readable_sources(name).items()}
        code, others = "".join(sources.values()), set(self.answers.values()).difference(sources)
        unneeded = {path for path in others if posixpath.basename(path) not in code}
        files = {path: data for path, data in self.files.items() if path not in unneeded}
        folder = posixpath.dirname(self.answers[exercise].removesuffix("/__init__.py"))
        own_modules = set(map(posixpath.basename, self._code if course.beside_stubs else ()))
        given = {
            posixpath.join(folder, path): data
            for path, data in course.beside_stubs.items()
            if path not in own_modules  # It would hide the student's version in another folder.
        }
        answers = {name: path for name, path in self.answers.items() if path in files}
        return Submission(self.lacking(given) | given | files, answers)


def as_kept(path: str, data: bytes, room: int = FILE_BYTES) -> bytes:
    """What a submission keeps of a file. A large notebook loses its outputs."""
    if len(data) > size_limit(path):
        return TOO_LARGE
    if is_notebook(path) and len(data) > min(room, FILE_BYTES):
        with suppress(InputError):  # Grading says what is wrong with it.
            return without_outputs(path, data, keeps_counts=True)
    return data
