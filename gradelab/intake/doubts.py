"""The files that were not graded and could be an answer. Each holds an exercise that lacks full marks."""

import posixpath
import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property

from gradelab.course.limits import SOURCE_BYTES
from gradelab.course.source import TOO_LARGE, is_hidden, is_notebook
from gradelab.course.submission import Submission
from gradelab.findings import Finding, Kind
from gradelab.intake.finder import Candidates, Finder
from gradelab.intake.names import is_other_archive, without_suffix
from gradelab.intake.stubs import DEFINITION, read_code
from gradelab.support.text import printable

_WRITTEN_UP = re.compile(r"\.(?:docx?|pdf|rtf|odt|pages)$", re.IGNORECASE)
_TEXT = re.compile(r"\.(?:[qr]?md|txt|html?|(?:py|ipynb)[^/]+)$|(?:^|/)[^./]+$", re.IGNORECASE)
_PICTURE_OR_LINK = re.compile(r"\.(?:png|jpe?g|heic|txt|url|webloc|html?)$", re.IGNORECASE)
# At any indentation and in any kind of text, such as Markdown or a web page with coloured code.
_LOOSE_DEFINITION = re.compile(r"\b(?:def|class)(?: |<[^<>]{1,80}>){1,9}(\w+)|\b(\w{1,80}) ?= ?lambda\b")
_TESTS = re.compile(r"^(?:test_.*|.*_test|conftest)\.py$")
_NAMES_SHOWN = 5

_ARCHIVE = Kind.UNREADABLE, "was not opened, as only zip archives are"
_LEFT_OUT = Kind.UNREADABLE, "was not read, as it is hidden and too large"
_NOT_CODE = Kind.UNREADABLE, "was not read, as it is no .py file or notebook"
_OTHER_FORM = Kind.UNREADABLE, "has an answer in a form that is not graded"
_OTHER_NAMES = Kind.UNMATCHED, "was not graded, as it defines no exercise's functions"


def listing(paths: Iterable[str]) -> str:
    shown = [printable(path, 300) for path in paths]
    more = len(shown) - _NAMES_SHOWN
    return ", ".join(shown[:_NAMES_SHOWN]) + (f" and {more} more" if more > 0 else "")


def doubts_about(
    finder: Finder, submission: Submission, candidates: Candidates, unread: Mapping[str, str]
) -> list[Finding]:
    """All of the submission's findings. `unread` says, by origin, why a file could not be read at all."""
    sources, faults = read_code(submission.files)
    for name, path in submission.answers.items():
        if path in sources and not sources[path].strip() and "" not in finder.stubs[name].sources:
            faults[path] = f"{path} is empty."
    reasons = {
        submission.origin(path): why.replace(path, submission.origin(path), 1) for path, why in faults.items()
    }
    findings = [
        *submission.findings,
        *_on_unread(finder, submission, {**unread, **reasons}),
        *_OtherFiles(finder, submission, sources).findings(set(faults).union(*candidates.values())),
        *_on_shared_names(finder, submission, sources),
    ]
    if findings or submission.answers.keys() & finder.exercises or any(submission.copies.values()):
        return findings
    held = listing(submission.origins.values())
    return [
        Finding(Kind.NO_FILES, f"No answer to grade, only {held}." if held else "The submission is empty.")
    ]


def _on_unread(finder: Finder, submission: Submission, unread: Mapping[str, str]) -> Iterator[Finding]:
    """A file's name may tell which exercise it is for. Otherwise it could be for any."""
    empty = {submission.origin(path) for path, data in submission.files.items() if not data}
    for origin, reason in unread.items():
        named = finder.names.match(origin)
        exercises = tuple(name for name in finder.exercises if named in (None, name))
        if origin in empty and not finder.names.mentioned(
            origin
        ):  # At most, a failed upload of what is absent.
            exercises = tuple(name for name in exercises if not finder.has_begun(submission, name))
        if exercises:
            yield Finding(Kind.UNREADABLE, printable(reason), exercises, (origin,))


@dataclass
class _OtherFiles:
    """Archives, documents, and code that is neither a candidate nor a part of an answer."""

    finder: Finder
    submission: Submission
    sources: Mapping[str, str]

    def findings(self, candidates: set[str]) -> Iterator[Finding]:
        answers = self.submission.answers
        notebooks = [without_suffix(path) for path in answers.values() if is_notebook(path)]
        printouts = {f"{stem}.{suffix}" for stem in notebooks for suffix in ("pdf", "html")}
        used = {path for name in answers for path in self.submission.readable_sources(name)}
        for path in sorted(self.submission.files.keys() - candidates - printouts - used):
            if not (doubt := self._doubt(path)):
                continue
            (kind, why), doubted = doubt
            if exercises := tuple(each for each in self.finder.exercises if each in doubted):
                origin = self.submission.origin(path)
                yield Finding(kind, printable(f"{origin} {why}."), exercises, (origin,))

    @cached_property
    def _begun(self) -> set[str]:
        return {name for name in self.finder.exercises if self.finder.has_begun(self.submission, name)}

    def _doubt(self, path: str) -> tuple[tuple[Kind, str], set[str]] | None:
        """Why a file was not graded, and the exercises that it could answer. None if it can answer none."""
        name, source = posixpath.basename(path), self.sources.get(path, "")
        mentioned = self.finder.names.mentioned(path)
        doubted = mentioned or set(self.finder.exercises)
        if is_hidden(path):  # If it is an editor's history, it may have the only copy of the work.
            return (_LEFT_OUT, doubted - self._begun) if self.submission.files[path] == TOO_LARGE else None
        if is_other_archive(name):
            return _ARCHIVE, doubted
        if name in self.finder.known_names or _TESTS.search(name):
            return None
        is_text = path in self.sources or _TEXT.search(name)
        text = (source or self.submission.files[path]) if is_text else ""
        written = _written_in(self.finder, text, mentioned)
        if written and (written := written - (self._begun - mentioned)):
            return _OTHER_FORM, written
        if not mentioned and self._begun:  # Beside answers, it is most likely a report or a script.
            unanswered = doubted - self.submission.answers.keys()
            return (_OTHER_NAMES, unanswered) if _is_other_work(self.finder, source) else None
        if is_text and mentioned and mentioned <= self._begun:
            return None  # It has none of the exercise's functions, so it is a script, a log or a note.
        if path in self.sources and (mentioned or DEFINITION.search(source)):
            return _OTHER_NAMES, doubted
        if _WRITTEN_UP.search(name) or (mentioned and is_text) or self._may_show_work(name):
            return _NOT_CODE, doubted
        return None

    def _may_show_work(self, name: str) -> bool:
        """Whoever hands in untouched stubs with a picture or a link may have put the work there."""
        if self._begun or not (self.submission.answers and _PICTURE_OR_LINK.search(name)):
            return False
        return name.encode() not in self._lessons

    @cached_property
    def _lessons(self) -> bytes:
        """A handout's lesson comes back with its pictures."""
        return b"".join(data for path, data in self.submission.files.items() if path.endswith("README.md"))


def _is_other_work(finder: Finder, source: str) -> bool:
    """Whether it has functions of its own and, unlike a script that tries an answer, uses no exercise's."""
    words = set(re.findall(r"\w+", source)) if DEFINITION.search(source) else set()
    return bool(words) and all(words.isdisjoint(stub.names) for stub in finder.stubs.values())


def _written_in(finder: Finder, text: str | bytes, mentioned: set[str]) -> set[str]:
    """The exercises whose functions a text defines: all of them, or any if it is named after the exercise."""
    if isinstance(text, bytes):  # UTF-16 has zeros between the letters.
        text = text[:SOURCE_BYTES].replace(b"\0", b"").decode(errors="replace")
    names = {function or assigned for function, assigned in _LOOSE_DEFINITION.findall(text)}
    due = {name: finder.stubs[name].due for name in finder.exercises} if names else {}
    return {name for name in due if due[name] & names and (name in mentioned or due[name] <= names)}


def _on_shared_names(finder: Finder, submission: Submission, sources: Mapping[str, str]) -> Iterator[Finding]:
    """One file that answers two exercises can keep only its last `loss`, though each may have one."""
    for exercise in finder.exercises:
        path = submission.answers.get(exercise, "")
        others = [name for name, other in submission.answers.items() if other == path and name != exercise]
        defined = DEFINITION.findall(sources.get(path, "")) if others else []
        shared = {
            name for other in others for name in finder.stubs[other].names & finder.stubs[exercise].names
        }
        if twice := sorted(name for name in shared if defined.count(name) > 1):
            detail = (
                f"{listing([submission.origin(path)])} answers several exercises "
                f"that define {listing(twice)}. Only the last definition counts."
            )
            yield Finding(Kind.SHARED_FILE, detail, (exercise,), (submission.origin(path),))
