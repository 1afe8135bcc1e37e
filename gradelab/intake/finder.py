"""Finds the files that could answer each exercise: those that have its name, or define its functions."""

import posixpath
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from hashlib import sha256

from gradelab.course.imports import imported_among, module_parts
from gradelab.course.layout import STUBS, Course
from gradelab.course.source import is_notebook
from gradelab.course.submission import Files, Submission
from gradelab.intake.names import ExerciseNames, unmarked
from gradelab.intake.stubs import ASSIGNMENT, DEFINITION, Stub, read_code
from gradelab.masters.alignment import Alignment
from gradelab.masters.model import notebook_from
from gradelab.masters.reading import read_master
from gradelab.support.text import natural_order

# For each exercise, the files that could answer it, and whether each is evidently meant to.
Candidates = dict[str, dict[str, bool]]


class Finder:
    """Serves any number of submissions. `exercises` are those being graded, by default all."""

    def __init__(self, course: Course, exercises: Sequence[str] = (), *, is_own: bool = False) -> None:
        """`is_own` says that the submission is the course's own `exercises/`."""
        self.course, self.is_own = course, is_own
        self.exercises = tuple(exercises) or course.exercises
        self.names = ExerciseNames(course.exercises)

    @cached_property
    def stubs(self) -> dict[str, Stub]:
        # Someone who works in a course that has no copy of its stubs has written over them.
        are_original = not self.is_own or (self.course.root / STUBS).is_dir()
        stubs = {}
        for name in self.course.exercises:
            files, solution = self.course.stub_files(name), self.course.solution(name)
            solved = {solution.name: solution.read_bytes()} if not files and solution.is_file() else {}
            stubs[name] = Stub(files or solved, are_original and bool(files))
        return stubs

    @cached_property
    def known_names(self) -> set[str]:
        """Of the files beside the stubs and the solutions, and in the course's root."""
        paths = (path for folder in (".", "solutions") for path in (self.course.root / folder).glob("*"))
        return {path.name for path in paths} | set(map(posixpath.basename, self.course.beside_stubs))

    @cached_property
    def fingerprint(self) -> str:
        """Of all that finding answers takes from the course, apart from what a result depends on anyway."""
        stubs = {name: stub.sources or sorted(stub.names) for name, stub in self.stubs.items()}
        return sha256(ascii([self.exercises, stubs]).encode()).hexdigest()

    def has_begun(self, submission: Submission, exercise: str) -> bool:
        """Whether the answer, or a module that it imports, holds any work that the stub does not."""
        others = set(submission.answers.values()) - {submission.answers.get(exercise)}
        sources = submission.readable_sources(exercise)
        answer = next(iter(sources), "")
        if exercise in self.course.masters and is_notebook(answer) and sources[answer]:
            return self._aligned(exercise, answer, submission.files[answer]).is_begun()  # Text counts too.
        return any(self.stubs[exercise].work_in(sources[path]) for path in sources if path not in others)

    def _aligned(self, exercise: str, path: str, notebook: bytes) -> Alignment:
        return Alignment(read_master(self.course.masters[exercise]), notebook_from(path, notebook).cells)

    def candidates(self, files: Files) -> Candidates:
        found: Candidates = {name: {} for name in self.stubs}
        sources, _ = read_code(files)
        packages = tuple(path.removesuffix("__init__.py") for path in sources if self._is_package(path))
        for path, source in sources.items():
            named = self.names.match(path)
            if named:
                found[named][path] = True
            for name in self.course.masters.keys() - {named} if is_notebook(path) else ():
                if self._aligned(name, path, files[path]).share_found > 0.5:
                    found[name][path] = not named
            is_stub = named and source in self.stubs[named].sources
            if not is_stub and (named or not path.startswith(packages)):
                for name, is_evident in self._defined(source, named, self.names.mentioned(path)):
                    found[name].setdefault(path, is_evident)
        return found

    def _is_package(self, path: str) -> bool:
        return path.endswith("/__init__.py") and bool(self.names.match(path))

    def _defined(self, source: str, named: str | None, mentioned: set[str]) -> Iterator[tuple[str, bool]]:
        """The exercises whose functions a file defines. Several exercises may each have a `loss`."""
        defined = {pattern: set(pattern.findall(source)) for pattern in (DEFINITION, ASSIGNMENT)}
        has = {name: own for name, stub in self.stubs.items() if (own := stub.names & defined[stub.pattern])}
        fit = {name: (len(own), name == named, name in mentioned) for name, own in has.items()}
        for name in has.keys() - {named}:
            better = [other for other in has if fit[other] > fit[name] or other == named]
            explained_by = [other for other in better if has[name] <= has[other]]
            if named in explained_by:
                continue
            due = self.stubs[name].due
            is_whole, is_most = due <= has[name], 2 * len(due & has[name]) > len(due)
            # In another exercise's file, a few of the names are only helpers that happen to have them.
            if is_whole or (not explained_by and (is_most or named not in has)):
                yield name, not better or (is_whole and not explained_by)

    def plainest_first(self, exercise: str, paths: Sequence[str], sources: Mapping[str, str]) -> list[str]:
        """Of equally plain names, the one that sorts last goes first: v2 before v1, final before draft."""

        named = Counter(posixpath.dirname(path) for path in sources if self.names.match(path))

        def oddness(path: str) -> tuple[int, ...]:
            if self.names.match(path) != exercise:
                module = module_parts(path)[-1:]
                is_helper = any(imported_among(module, sources[other]) for other in paths if other != path)
                return 1, is_helper, exercise not in self.names.mentioned(path), path.count("/")
            work = self.stubs[exercise].work_in(sources[path])
            return 0, path.count("/"), -named[posixpath.dirname(path)], unmarked(path) != path, -work

        last_first = sorted(paths, key=natural_order, reverse=True)
        return sorted(last_first, key=oddness) if len(paths) > 1 else last_first
