"""Compares a new zip with all that the student has seen or handed in, and says where the two differ."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from difflib import SequenceMatcher
from pathlib import Path

from gradelab.course.source import place
from gradelab.course.submission import Submission
from gradelab.intake.folder import SubmissionFolder
from gradelab.student.last_check import last_check
from gradelab.student.notebook.drafts import TOOLS, unsaved_work
from gradelab.student.scores import Score, score_of
from gradelab.student.screen import Screen
from gradelab.student.submit.packing import Packing
from gradelab.support.errors import InputError
from gradelab.support.text import printable


class Shortfalls:
    def __init__(self, packing: Packing, screen: Screen) -> None:
        """`screen` has the new zip and its results."""
        self._packing, self._course, self._session = packing, packing.course, packing.session
        self._packed, self._results = screen.submission, screen.report.exercises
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
        old, losses = Submission(), []
        with suppress(InputError):  # Then it holds nothing that marking could use.
            old = SubmissionFolder(self._course, out).read() if out.is_file() else old
        for result in (each for each in self._results if each.score is not None):
            score = score_of(self._course, result)
            if better := [each for each in self._earlier(result.id, old, out.name) if each[0] > score]:
                best, what, sources = max(better, key=lambda each: each[0])
                counts = f" It passed {best.passed} checks, and this passes {score.passed}."
                losses.append(
                    f"{result.id} would be handed in with {score}, but {what} {best}."
                    + counts * (best.points == score.points)
                    + f" {_difference(sources, self._packed.readable_sources(result.id))}"
                )
        return losses

    def _earlier(
        self, exercise: str, old: Submission, name: str
    ) -> Iterator[tuple[Score, str, dict[str, str]]]:
        """Each other version of the answer: its score, the words that lead up to that, and its code."""
        packing, sources = self._packing, self._packed.readable_sources(exercise)
        for unsaved, draft in self._drafts:
            if unsaved.exercise == exercise and self._session.is_answered_by(exercise, draft.notebook):
                drafted = self._session.with_file(packing.saved, exercise, Path(unsaved.path), draft.notebook)
                what = "what you ran without saving scores"
                yield packing.score(exercise, drafted), what, drafted.readable_sources(exercise)
        if (seen := last_check(self._course, exercise)) and not (seen.seed and seen.sources == sources):
            yield seen.score, "your last check gave", seen.sources
        given = [each.for_exercise(self._course, exercise).files for each in (old, self._packed)]
        if exercise in old.answers and given[0] != given[1]:
            yield (
                packing.score(exercise, old),
                f"the {name} that you have scores",
                old.readable_sources(exercise),
            )


def _difference(before: Mapping[str, str], now: Mapping[str, str]) -> str:
    """Both hold an answer's code by path, with the answer's own file first."""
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
                shown = [f"    before: {each}" for each in list(old.values())[old_start:old_end][:2]]
                shown += [f"    now:    {each}" for each in list(new.values())[start:end][:2]]
                where = place(new_path, now[new_path], line)
                return printable("\n".join([f"{origin}The first change is in {where}:", *shown]))
    return f"{origin}The code is the same, so look for a data file that has changed, or a line that is slow."


def _code_lines(source: str) -> dict[int, str]:
    """By line number, without those that cannot change a score."""
    lines = enumerate(source.split("\n"), 1)
    return {n: text for n, text in lines if text.strip() and not text.lstrip().startswith(("#", *TOOLS))}
