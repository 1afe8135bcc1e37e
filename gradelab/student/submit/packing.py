"""Which files go into the zip: what is saved in exercises/, with the best of each exercise's copies."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import replace
from pathlib import Path
from zlib import crc32

from gradelab.course.layout import Course
from gradelab.course.marking import read_marking
from gradelab.course.source import TOO_LARGE, is_code, is_hidden
from gradelab.course.submission import Submission
from gradelab.intake.folder import SubmissionFolder
from gradelab.student.last_check import last_check
from gradelab.student.scores import Score
from gradelab.student.session import Session
from gradelab.support.errors import InputError
from gradelab.support.files import zipped


def read_zip(course: Course, path: Path) -> Submission:
    """As marking reads it. That takes marks such as "-Copy1" off an answer's name, which this restores."""
    found = SubmissionFolder(course, path).read()
    origins = {each: found.origin(each).removeprefix(f"{path.name}/") for each in found.answers.values()}
    names = {each: origin.removeprefix("exercises/") for each, origin in origins.items()}
    files = {names.get(each, each): data for each, data in found.files.items()}
    answers = {exercise: names[each] for exercise, each in found.answers.items()}
    return replace(found, files=files, answers=answers, origins={})


class Packing:
    def __init__(self, session: Session, notebooks: Mapping[str, Path]) -> None:
        self.session, self.course = session, session.course
        self.saved = session.answers.read()
        self.chosen: dict[str, Path] = {}  # The file that is packed as each exercise's answer.
        self.warnings: list[str] = []
        self._passed_over: set[Path] = set()
        for exercise in self.course.exercises:
            if files := list(dict.fromkeys(self._candidates(exercise, notebooks.get(exercise)))):
                self.chosen[exercise] = self._best(exercise, files) if len(files) > 1 else files[0]
        if not self.chosen:
            raise InputError(
                f"{session.answers.path} holds none of the exercises, so there is nothing to hand in."
            )

    def score(self, exercise: str, file: Path, data: bytes | None = None) -> Score:
        return self.session.only(exercise).grade(self._with(exercise, file, data)).scores[exercise]

    def zipped(self) -> bytes:
        session, packed = self.session, {}
        used = {
            path
            for name, file in self.chosen.items()
            for path in self._with(name, file).readable_sources(name)
        }
        private = self._private()
        for path, data in self.saved.files.items():
            file = session.answers.path / path
            if data == TOO_LARGE and not is_code(path):
                self.warnings.append(f"{path} is left out: it is too large for marking to read.")
            elif path in used or not (file in self._passed_over or path in private or path == "grade.py"):
                packed[path] = self._read(file)
        packed |= {session.path_of(name, file): self._read(file) for name, file in self.chosen.items()}
        own_data = self._own_data()
        folder = "exercises/" if own_data else ""  # So that data/ lies beside it, as in the handout.
        return zipped({folder + path: data for path, data in packed.items()} | own_data)

    def _own_data(self) -> dict[str, bytes]:
        """What the student added to the handout's data/, or changed there."""
        if not (marking := read_marking(self.course.root)):
            return {}
        files = self.course.public_data()
        return {path: data for path, data in files.items() if marking.data.get(path) != crc32(data)}

    def _private(self) -> set[str]:
        """A hidden file may hold a password. So it stays at home, unless the score falls without it."""
        groups = defaultdict[str, set[str]](set)  # By the hidden name on their way.
        for path in sorted(filter(is_hidden, self.saved.files)):
            if self.saved.files[path] != TOO_LARGE:
                groups[next(filter(is_hidden, path.split("/")))].add(path)
        private, whole = set[str](), self._scores_without(set()) if groups else {}
        for name, paths in groups.items():
            if any(whole[each] > score for each, score in self._scores_without(private | paths).items()):
                self.warnings.append(f"{name} is packed: it is hidden, but your code needs it.")
            else:
                private |= paths
                self.warnings.append(f"{name} is left out: it is hidden. If your code needs it, rename it.")
        return private

    def _scores_without(self, paths: set[str]) -> dict[str, Score]:
        files = {path: data for path, data in self.saved.files.items() if path not in paths}
        tried = replace(self.saved, files=files)
        for name, file in self.chosen.items():
            tried = tried.with_answer(name, self.session.path_of(name, file), self._read(file))
        return self.session.grade(tried).scores

    def _candidates(self, exercise: str, notebook: Path | None) -> Iterator[Path]:
        """Of those that score the same, the first is packed."""
        paths = [
            self.saved.answers.get(exercise, ""),
            *(each.path for each in self.saved.copies.get(exercise, ())),
        ]
        inside = [self.session.answers.path / path for path in paths if path in self.saved.files]
        checked = Path(seen.file) if (seen := last_check(self.course, exercise)) else None
        if checked and checked.is_file() and (checked in inside or self.session.is_outside(checked)):
            yield checked
        yield from filter(None, [notebook, *inside])

    def _best(self, exercise: str, files: list[Path]) -> Path:
        has_begun, name_of = self.session.answers.finder.has_begun, self.session.name_of
        begun = [file for file in files if has_begun(self._with(exercise, file), exercise)] or files[:1]
        scores = {file: self.score(exercise, file) for file in begun if len(begun) > 1}
        best = max(scores, key=scores.__getitem__, default=begun[0])
        self._passed_over.update(file for file in files if file != best)
        self.warnings += [
            f"{name_of(file)} also answers {exercise}, and is left out. It scores {score}, and "
            f"{name_of(best)}, which is packed, scores {scores[best]}."
            for file, score in scores.items()
            if file != best
        ]
        return best

    def _with(self, exercise: str, file: Path, data: bytes | None = None) -> Submission:
        return self.saved.with_answer(
            exercise, self.session.path_of(exercise, file), data or self._read(file)
        )

    def _read(self, file: Path) -> bytes:
        """From the disk, since grading may drop a notebook's outputs. A file may also be in an archive."""
        return file.read_bytes() if file.is_file() else self.saved.files[self.session.name_of(file)]
