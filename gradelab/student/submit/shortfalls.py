"""Compares a new zip with all that the student has seen or handed in, and says where the two differ."""

from collections.abc import Iterator, Mapping
from difflib import SequenceMatcher
from functools import partial
from pathlib import Path
from typing import NamedTuple

from gradelab.course.source import place
from gradelab.course.submission import Submission
from gradelab.student.last_check import last_check
from gradelab.student.notebook.drafts import TOOLS, unsaved_work
from gradelab.student.scores import Score
from gradelab.student.screen import Screen
from gradelab.student.submit.packing import Packing, read_zip
from gradelab.support.errors import InputError
from gradelab.support.text import printable


class Version(NamedTuple):
    """An answer other than the one that is packed."""

    exercise: str
    score: Score
    words: str  # What it is, in words that lead up to its score.
    difference: str  # Where it differs from what is packed.


class Shortfalls:
    def __init__(self, packing: Packing, screen: Screen) -> None:
        """`screen` has the new zip and its results."""
        self._packing, self._course, self._session = packing, packing.course, packing.session
        self._screen, self._packed = screen, screen.submission
        self._drafts = list(unsaved_work(self._course.root))

    def unsaved_notebooks(self) -> list[str]:
        packed = self._packing.chosen.values()
        return list(
            dict.fromkeys(
                f"{self._session.name_of(Path(unsaved.path))} is packed as it was last saved. {draft.notice}"
                for unsaved, draft in self._drafts
                if Path(unsaved.path) in packed
            )
        )

    def losses(self, out: Path) -> list[str]:
        """For each exercise that the new zip does worse on, the best that it falls short of."""
        results = self._screen.report.exercises
        imperfect = [each.id for each in results if each.score is not None and not each.is_finished]
        earlier = [*self._in_drafts(imperfect), *self._last_checked(imperfect), *self._in_zip(imperfect, out)]
        losses = []
        for name, score in self._screen.scores.items():
            if better := [each for each in earlier if each.exercise == name and each.score > score]:
                best = max(better, key=lambda each: each.score)
                counts = f" It passed {best.score.passed} checks, and this passes {score.passed}."
                losses.append(
                    f"{name} would be handed in with {score}, but {best.words} {best.score}."
                    + counts * (best.score.points == score.points)
                    + f" {best.difference}"
                )
        return losses

    def _in_drafts(self, exercises: list[str]) -> Iterator[Version]:
        for unsaved, draft in self._drafts:
            name, file = unsaved.exercise, Path(unsaved.path)
            if name in exercises and self._session.is_answered_by(name, draft.notebook):
                score = self._packing.score(name, file, draft.notebook)
                advice = f"Save {printable(self._session.name_of(file))}. {draft.notice}"
                yield Version(name, score, "what you ran without saving scores", advice)

    def _last_checked(self, exercises: list[str]) -> Iterator[Version]:
        for name in exercises:
            seen = last_check(self._course, name)
            # The same code may score differently on another seed, which is nothing that a student can mend.
            if seen and not (seen.seed and seen.sources == self._packed.readable_sources(name)):
                yield Version(name, seen.score, "your last check gave", self._difference(name, seen.sources))

    def _in_zip(self, exercises: list[str], out: Path) -> Iterator[Version]:
        try:
            old, new = read_zip(self._course, out), self._packed
        except InputError:  # There is none yet, or it holds nothing that marking could use.
            return
        given = partial(Submission.for_exercise, course=self._course)
        if changed := [name for name in exercises if given(old, exercise=name) != given(new, exercise=name)]:
            for name, score in self._session.only(*changed).grade(old).scores.items():
                difference = self._difference(name, old.readable_sources(name))
                yield Version(name, score, f"the {out.name} that you have scores", difference)

    def _difference(self, exercise: str, before: Mapping[str, str]) -> str:
        """`before` has an answer's code by path, with the answer's own file first."""
        now = self._packed.readable_sources(exercise)
        if not (before and now):
            return f"{printable(next(iter(before), 'Its file'))} is no longer there."
        (was, *helpers), path = before, next(iter(now))
        origin = f"That was in {printable(was)}, and {printable(path)} is packed. " * (was != path)
        for old_path, new_path in [(was, path), *zip(helpers, helpers, strict=True)]:
            if new_path not in now:
                return f"{origin}It used {printable(old_path)}, which this does not."
            old, new = _code_lines(before[old_path]), _code_lines(now[new_path])
            matcher = SequenceMatcher(None, list(old.values()), list(new.values()))
            for change, old_start, old_end, start, end in matcher.get_opcodes():
                if change != "equal":
                    line = [*new, max(new, default=1)][start]
                    shown = [f"    was: {each}" for each in list(old.values())[old_start:old_end][:2]]
                    shown += [f"    now: {each}" for each in list(new.values())[start:end][:2]]
                    where = place(new_path, now[new_path], line)
                    return printable("\n".join([f"{origin}The first change is in {where}:", *shown]))
        return f"{origin}The code is the same, so look for a changed data file or a slow line."


def _code_lines(source: str) -> dict[int, str]:
    """By line number, without those that cannot change a score."""
    lines = enumerate(source.split("\n"), 1)
    return {n: text for n, text in lines if text.strip() and not text.lstrip().startswith(("#", *TOOLS))}
