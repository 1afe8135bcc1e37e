"""Picks each exercise's answer from a tree of files, by the files' names and by what they define."""

import ast
import re
from collections.abc import Iterable, Mapping
from functools import cached_property

from gradelab.course.imports import imported_among, module_parts
from gradelab.course.source import is_code, is_notebook
from gradelab.course.source_data import data_files
from gradelab.course.statements import used_names
from gradelab.course.submission import Files, Submission
from gradelab.intake.code import Code
from gradelab.intake.finder import Finder

# Copies that their owner has put away. A course's solutions/ keeps its variants beside the answers.
_SET_ASIDE = re.compile(
    r"(?:^|[-_ /.])(?:old|backup|bak|archived?|variants)\d*(?:/|\.\w+$)|(?:^|/)old[-_ ]", re.I
)


class AnswerChoice:
    """The answers in one submission. Of `files`, only modules and notebooks are read.

    `decided` are an instructor's choices: a path by exercise. `uploads` numbers the files in the order in
    which they were uploaded, where a platform says so.
    """

    def __init__(
        self,
        finder: Finder,
        files: Files,
        decided: Mapping[str, str] | None = None,
        uploads: Mapping[str, int] | None = None,
    ) -> None:
        self.finder, self.files, self.decided = finder, files, decided or {}
        self._uploads = uploads or {}
        self.code = {path: Code(path, files[path]) for path in files if is_code(path)}
        self.named = {path: match[0] for path in self.code if (match := finder.names.match(path))}
        self.answers: dict[str, str] = {}
        self.rivals: dict[str, list[str]] = {}  # Files that differ from the answer, and may be the real one.
        self.considered: set[str] = set()  # Every file that was taken for a copy of some answer.
        self._work: dict[tuple[str, str], dict[str, ast.stmt]] = {}
        pending = list(finder.exercises)
        for exercise in pending:  # The list grows by each other exercise that an answer may import.
            if path := self.decided.get(exercise) or self._choose(exercise):
                self.answers[exercise] = path
                source = self.code[path].source
                pending += [
                    name for name in finder.course.exercises if name not in pending and name in source
                ]

    def is_attempted(self, exercise: str) -> bool:
        """False if the answer is absent, untouched or unreadable."""
        return exercise in self.answers and bool(self._worked_on(self.answers[exercise], exercise))

    @cached_property
    def used(self) -> list[str]:
        """The answers, the modules that they import and the data that they may read."""
        graded = [exercise for exercise in self.finder.exercises if exercise in self.answers]
        if len({self.answers[exercise] for exercise in graded}) == len(self.files):
            return list(self.files)
        tree = Submission(self.files, self.answers)
        used = [path for exercise in graded for path in tree.readable_sources(exercise)]
        return list(
            dict.fromkeys([*used, *data_files((self.code[path].source for path in used), list(self.files))])
        )

    def _choose(self, exercise: str) -> str | None:
        named = [path for path, name in self.named.items() if name == exercise]
        functions = self.finder.stubs[exercise].functions
        others = [
            path
            for path, code in self.code.items()
            if not functions.isdisjoint(code.likely_names)
            and path not in named
            and self._answers(path, exercise)
        ]
        self.considered.update(named, others)
        stub = self.finder.stubs[exercise].code.source
        changed = [path for path in named if self.code[path].source != stub]
        if not others and len(changed) < 2:
            return next(iter(changed or sorted(named)), None)

        return self._best_of(exercise, named, others) or max(
            # None has any work. One that cannot be read goes first, so that the student is told why.
            changed or named or others,
            key=lambda path: bool(self.code[path].fault),
        )

    def _best_of(self, exercise: str, named: list[str], others: list[str]) -> str | None:
        """The likeliest of the files that have work on the exercise. Also records its rivals."""
        worked = [path for path in named if self._worked_on(path, exercise)]
        worked += [
            path
            for path in others
            if self._worked_on(path, exercise) and (not worked or self._is_copy(path, exercise, worked))
        ]
        worked = [path for path in worked if path in named or not self._is_helper(path, worked)] or worked
        worked = [path for path in worked if not _SET_ASIDE.search(path)] or worked
        if not worked:
            return None
        best, *rest = sorted(worked, key=lambda path: self._rank(path, exercise), reverse=True)
        unread = [path for path in named if self.code[path].fault]
        if rivals := [path for path in rest if not self._is_part_of(path, best, exercise)] + unread:
            self.rivals[exercise] = rivals
        return best

    def _is_part_of(self, path: str, other: str, exercise: str) -> bool:
        """Whether `other` has all the work of `path`, unchanged."""
        theirs = self._worked_on(other, exercise)
        return all(
            name in theirs and self.code[path].meaning(statement) == self.code[other].meaning(theirs[name])
            for name, statement in self._worked_on(path, exercise).items()
        )

    def _answers(self, path: str, exercise: str) -> bool:
        """Whether a file that is not named after `exercise` answers it."""
        finder, code, stub = self.finder, self.code[path], self.finder.stubs[exercise]
        if self._belongs_to_another(path):
            added = stub.to_write - finder.stubs[self.named[path]].functions
            if added.isdisjoint(code.likely_names):
                return False
            # A few functions that the other answer calls were only borrowed.
            callers = (each for name, each in code.definitions.items() if name not in stub.functions)
            is_borrowed = not added <= code.likely_names and any(added & used_names(each) for each in callers)
            return not is_borrowed and finder.identifies(code, exercise)
        fitting = finder.fitting(code, exercise)
        is_most = 2 * len(fitting & stub.to_write) > len(stub.to_write)
        if not is_most and self._is_helper(path, self._likely_answers):
            return False
        mentioned = finder.names.mentioned(path)
        if exercise in mentioned:
            return not stub.functions.isdisjoint(code.definitions)
        if not fitting.intersection(code.definitions):
            return False
        if finder.identifies(code, exercise):
            return True
        # It has only functions that several exercises share, so it is this one's if it is no other's.
        sharing = [
            name for name in finder.stubs if name != exercise and fitting <= finder.fitting(code, name)
        ]
        return not any(
            name in mentioned
            or finder.identifies(code, name)
            or (name in finder.exercises and self._lacks(name))
            for name in sharing
        )

    def _is_copy(self, path: str, exercise: str, named: list[str]) -> bool:
        """Whether a file is another version of an answer that exists under its proper name."""
        if self._belongs_to_another(path) or self._is_helper(path, self._likely_answers):
            return False
        to_write = self.finder.stubs[exercise].to_write
        is_most = 2 * len(to_write & self.code[path].definitions.keys()) > len(to_write)
        done = {name for other in named for name in self._worked_on(other, exercise)}
        goes_further = bool(to_write.intersection(self._worked_on(path, exercise)) - done)
        return is_most or goes_further or exercise in self.finder.names.mentioned(path)

    def _belongs_to_another(self, path: str) -> bool:
        stub = self.finder.stubs.get(self.named.get(path, ""))
        return bool(stub and not stub.functions.isdisjoint(self.code[path].likely_names))

    def _is_helper(self, path: str, importers: Iterable[str]) -> bool:
        module = module_parts(path)[-1:]
        return any(other != path and imported_among(module, self.code[other].source) for other in importers)

    @cached_property
    def _likely_answers(self) -> list[str]:
        functions = {name for stub in self.finder.stubs.values() for name in stub.functions}
        return [
            path for path, code in self.code.items() if path in self.named or functions & code.likely_names
        ]

    @cached_property
    def _modules(self) -> set[str]:
        return {name for path in self.code for name in module_parts(path)[-1:]}

    def _lacks(self, exercise: str) -> bool:
        return not any(name == exercise and self._worked_on(path, name) for path, name in self.named.items())

    def _worked_on(self, path: str, exercise: str) -> dict[str, ast.stmt]:
        if (path, exercise) not in self._work:
            self._work[path, exercise] = self.finder.stubs[exercise].worked_on(self.code[path], self._modules)
        return self._work[path, exercise]

    def _rank(self, path: str, exercise: str) -> tuple[int, ...]:
        """Higher for the likelier of several copies."""
        *folders, _ = path.lower().split("/")
        match = self.finder.names.match(path)
        return (
            "solutions" not in folders,
            len(self._worked_on(path, exercise)),
            self._uploads.get(path, 0),
            self.named.get(path) == exercise,
            folders[-1:] == ["exercises"],
            -len(folders),
            not is_notebook(path),
            match[1] if match else 0,
        )
