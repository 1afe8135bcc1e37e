"""The files that were not graded and could be an answer. Each holds an exercise that lacks full marks."""

import posixpath
import re
from collections.abc import Iterable, Iterator, Mapping
from functools import cache

from gradelab.course.limits import SOURCE_BYTES
from gradelab.course.source import is_notebook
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
        *_on_other_files(finder, submission, sources, set(faults).union(*candidates.values())),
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


def _on_other_files(
    finder: Finder, submission: Submission, sources: Mapping[str, str], candidates: set[str]
) -> Iterator[Finding]:
    """Archives, documents, and code that is neither a candidate nor a part of an answer."""
    notebooks = [without_suffix(path) for path in submission.answers.values() if is_notebook(path)]
    printouts = {f"{stem}.{suffix}" for stem in notebooks for suffix in ("pdf", "html")}
    # A handout's lesson comes back with its pictures.
    lessons = b"".join(data for path, data in submission.files.items() if path.endswith("README.md"))
    begun = cache(lambda: {name for name in finder.exercises if finder.has_begun(submission, name)})
    used = {path for name in submission.answers for path in submission.readable_sources(name)}
    for path in sorted(submission.files.keys() - candidates - printouts - used):
        name, origin = posixpath.basename(path), submission.origin(path)
        mentioned = finder.names.mentioned(path)
        is_text = path in sources or _TEXT.search(name)
        text = (sources.get(path) or submission.files[path]) if is_text else ""
        written = _written_in(finder, text, mentioned)
        # Whoever hands in untouched stubs with a picture or a link may have put the work there.
        may_show_work = submission.answers and _PICTURE_OR_LINK.search(name) and name.encode() not in lessons
        doubted = mentioned or set(finder.exercises)
        if is_other_archive(name):
            kind, why = Kind.UNREADABLE, "was not opened, as only zip archives are"
        elif name in finder.known_names or _TESTS.search(name):
            continue
        elif written and (written := written - (begun() - mentioned)):
            kind, why, doubted = Kind.UNREADABLE, "has an answer in a form that is not graded", written
        elif not mentioned and begun() and _is_other_work(finder, sources.get(path, "")):
            kind, why = Kind.UNMATCHED, "was not graded, as it defines no exercise's functions"
            doubted -= submission.answers.keys()
        elif not mentioned and begun():
            continue  # Beside a student's answers, a file that names no exercise is a report or a script.
        elif is_text and mentioned and mentioned <= begun():
            continue  # It has none of the exercise's functions, so it is a script, a log or a note.
        elif path in sources and (mentioned or DEFINITION.search(sources[path])):
            kind, why = Kind.UNMATCHED, "was not graded, as it defines no exercise's functions"
        elif _WRITTEN_UP.search(name) or (mentioned and is_text) or (may_show_work and not begun()):
            kind, why = Kind.UNREADABLE, "was not read, as it is no .py file or notebook"
        else:
            continue
        if exercises := tuple(each for each in finder.exercises if each in doubted):
            yield Finding(kind, printable(f"{origin} {why}."), exercises, (origin,))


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
