"""The files that were not graded and could be an answer. Each holds an exercise that lacks full marks."""

import posixpath
import re
from collections.abc import Collection, Iterable, Iterator, Mapping

from gradelab.course.source import is_notebook
from gradelab.course.submission import Submission
from gradelab.findings import Finding, Kind
from gradelab.intake.finder import Finder
from gradelab.intake.names import is_other_archive, without_suffix
from gradelab.intake.stubs import DEFINITION
from gradelab.support.text import printable

_WRITTEN_UP = re.compile(r"\.(?:docx?|pdf|rtf|odt|pages)$", re.IGNORECASE)
_TEXT = re.compile(r"\.(?:md|txt|html?|(?:py|ipynb)[^/]+)$|(?:^|/)[^./]+$", re.IGNORECASE)
_NAMES_SHOWN = 5


def listing(paths: Iterable[str]) -> str:
    shown = [printable(path, 300) for path in paths]
    more = len(shown) - _NAMES_SHOWN
    return ", ".join(shown[:_NAMES_SHOWN]) + (f" and {more} more" if more > 0 else "")


def on_unread(finder: Finder, unread: Mapping[str, str]) -> Iterator[Finding]:
    """`unread` says, by origin, why a file could not be read. Its name may tell which exercise it is for."""
    for origin, reason in unread.items():
        named = finder.names.match(origin)
        if exercises := tuple(name for name in finder.exercises if named in (None, name)):
            yield Finding(Kind.UNREADABLE, printable(reason), exercises, (origin,))


def on_other_files(
    finder: Finder, submission: Submission, sources: Mapping[str, str], candidates: Collection[str]
) -> Iterator[Finding]:
    """Archives, documents, and code that is neither a candidate nor used by an answer."""
    answers = set(submission.answers.values())
    printouts = {
        f"{without_suffix(path)}.{kind}" for path in answers if is_notebook(path) for kind in ("pdf", "html")
    }
    for path, origin in submission.origins.items():
        name = posixpath.basename(path)
        if path in candidates or path in printouts or path not in submission.files:
            continue
        mentioned = finder.names.mentioned(path)
        kind, exercises = (
            Kind.UNREADABLE,
            [each for each in finder.exercises if each in (mentioned or [each])],
        )
        if is_other_archive(name):
            detail = f"{origin} was not opened, as only zip archives are."
        elif name in finder.known_names:
            continue
        elif path in sources:
            is_used = any(path in submission.readable_sources(each) for each in submission.answers)
            has_functions = any(
                not each.lower().startswith("test") for each in DEFINITION.findall(sources[path])
            )
            if is_used or not (mentioned or has_functions) or name.startswith(("test_", "conftest")):
                continue
            kind, detail = Kind.UNMATCHED, f"{origin} was not graded, as it defines no exercise's functions."
        elif _WRITTEN_UP.search(name) or (mentioned and _TEXT.search(name)):
            detail = f"{origin} was not read, as it is no .py file or notebook."
        else:
            continue
        begun = [each for each in finder.exercises if finder.has_begun(submission, each)]
        if path in sources:  # It was read, so it is no other version of an answer that is there.
            exercises = [each for each in exercises if each not in begun]
        elif begun and not (mentioned or is_other_archive(name)):  # A report beside the student's code.
            continue
        if exercises:
            yield Finding(kind, printable(detail), tuple(exercises), (origin,))


def on_shared_names(finder: Finder, submission: Submission, sources: Mapping[str, str]) -> Iterator[Finding]:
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
