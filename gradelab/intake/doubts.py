"""What stays unclear once the answers are chosen. Where a score may be too low for it, the total is held."""

import re
from collections.abc import Iterable, Iterator, Mapping
from typing import NamedTuple

from gradelab.course.source import TOO_LARGE
from gradelab.intake.choosing import AnswerChoice
from gradelab.intake.code import Code
from gradelab.intake.finder import Finder
from gradelab.intake.names import is_other_archive
from gradelab.support.text import printable

_DOCUMENT = re.compile(r"\.(?:docx?|pdf|rtf|odt|pages|md|pyc|txt|html?)$|(?:^|/)[^./]+$", re.IGNORECASE)
_PLAIN_TEXT = re.compile(r"\.(?:txt|html?)$|(?:^|/)[^./]+$", re.IGNORECASE)
_BACKUP = re.compile(r"\.(?:py|ipynb)(?:~|[._-]\w+)$", re.IGNORECASE)
_WRITTEN_UP = re.compile(r"\.(?:docx?|pdf|rtf|odt|pages)$", re.IGNORECASE)
_NAMES_SHOWN = 5


class Doubt(NamedTuple):
    kind: str
    detail: str
    holds: bool = False
    exercises: tuple[str, ...] = ()  # Those whose score it may have lowered.
    paths: tuple[str, ...] = ()  # The files that could be their answers, as the student handed them in.


def listing(paths: Iterable[str]) -> str:
    shown = [printable(path, 300) for path in paths]
    more = len(shown) - _NAMES_SHOWN
    return ", ".join(shown[:_NAMES_SHOWN]) + (f" and {more} more" if more > 0 else "")


def unattempted(choice: AnswerChoice) -> tuple[str, ...]:
    """The exercises being graded that have no answer with any work in it, and no decision about one."""
    undecided = (name for name in choice.finder.exercises if name not in choice.decided)
    return tuple(name for name in undecided if not choice.is_attempted(name))


def doubts_about(choice: AnswerChoice, origins: Mapping[str, str]) -> list[Doubt]:
    """`origins` says what each file was called when it was handed in."""
    found = [doubt for name in choice.finder.exercises for doubt in _about_answer(choice, name, origins)]
    unused = [path for path in choice.files if path not in choice.considered and path not in choice.used]
    suspects = [path for path in unused if _may_hold_code(choice, path)]
    missing = unattempted(choice) if suspects else ()
    groups: dict[tuple[str, str, bool], list[str]] = {}
    for path in suspects if missing else ():
        if reason := _why_unused(choice, path, missing):
            groups.setdefault(reason, []).append(origins[path])
    for (kind, why, holds), paths in groups.items():
        detail = f"No work was found for {listing(missing)}. Not graded, as {why}: {listing(paths)}."
        found.append(Doubt(kind, detail, holds, missing, tuple(paths)))
    return found


def _about_answer(choice: AnswerChoice, exercise: str, origins: Mapping[str, str]) -> Iterator[Doubt]:
    path = choice.answers.get(exercise)
    if not path or exercise in choice.decided:
        return
    code, origin = choice.code[path], origins[path]
    if code.fault or not code.source.strip():
        kind = "too-large" if choice.files[path] == TOO_LARGE else "not-python"
        detail = code.fault.replace(path, origin, 1) or f"{origin} is empty."
        yield Doubt(kind, printable(detail), True, (exercise,), (origin,))
    if rivals := [origins[rival] for rival in choice.rivals.get(exercise, ())]:
        detail = f"Copies of {exercise} differ. Graded {listing([origin])}, not {listing(rivals)}."
        yield Doubt("ambiguous", detail, True, (exercise,), (origin, *rivals))
    if other := _written_for(choice, path, exercise):
        detail = f"{listing([origin])} lacks functions of {exercise}, and has all those of {other}."
        yield Doubt("unmatched", detail, True, (exercise, other), (origin,))
    if shared := _redefined(choice.finder, code, exercise):
        detail = (
            f"{listing([origin])} answers several exercises that define {listing(shared)}. "
            "Only the last definition counts, so each of them needs a file of its own."
        )
        yield Doubt("shared-file", detail, True, (exercise,), (origin,))


def _written_for(choice: AnswerChoice, path: str, exercise: str) -> str | None:
    """Another graded exercise that the file fits better, as when two answers swapped names."""
    stubs, defined = choice.finder.stubs, choice.code[path].likely_names
    if stubs[exercise].to_write <= defined:
        return None
    others = (name for name in choice.finder.exercises if choice.answers.get(name) != path)
    unlike = (name for name in others if stubs[name].to_write - stubs[exercise].functions)
    return next((name for name in unlike if stubs[name].to_write <= defined), None)


def _redefined(finder: Finder, code: Code, exercise: str) -> list[str]:
    """The exercise's functions that `code` defines once more, for another exercise."""
    own = finder.stubs[exercise].functions
    twice = {name for name in own if code.source.count(f"def {name}(") > 1}
    others = [stub for stub in finder.stubs.values() if twice & stub.functions and stub.exercise != exercise]
    present = [stub for stub in others if finder.identifies(code, stub.exercise)]
    return sorted({name for stub in present for name in twice & stub.functions})


def _may_hold_code(choice: AnswerChoice, path: str) -> bool:
    if path in choice.code:
        return path not in choice.named and path.rpartition("/")[2] not in choice.finder.course_files
    if _may_be_all_the_work(choice, path):
        return True
    is_named = bool((_DOCUMENT.search(path) or _BACKUP.search(path)) and choice.finder.names.mentioned(path))
    return is_named or _is_archive(path) or bool(_PLAIN_TEXT.search(path) and b"def " in choice.files[path])


def _may_be_all_the_work(choice: AnswerChoice, path: str) -> bool:
    """A document or a backup of any name, where every answer is an untouched stub."""
    if not (_WRITTEN_UP.search(path) or _BACKUP.search(path)) or choice.finder.names.mentioned(path):
        return False
    return any(choice.answers.values()) and not any(map(choice.is_attempted, choice.finder.exercises))


def _why_unused(choice: AnswerChoice, path: str, missing: tuple[str, ...]) -> tuple[str, str, bool] | None:
    """The kind of doubt about a file, its cause, and whether it holds the total. None if there is none."""
    finder = choice.finder
    mentioned = finder.names.mentioned(path)
    is_named = not mentioned.isdisjoint(missing)
    functions = {name for exercise in missing for name in finder.stubs[exercise].functions}
    if _is_archive(path):
        return "unsupported-archive", "only sound zip archives are opened", True
    if path not in choice.code:
        text = choice.files[path] if _PLAIN_TEXT.search(path) and not is_named else b""
        has_code = any(f"def {name}(".encode() in text for name in functions)
        might_answer = is_named or has_code or _may_be_all_the_work(choice, path)
        return ("not-python", "it is no .py file or notebook", True) if might_answer else None
    code = choice.code[path]
    if mentioned and not is_named:
        return None
    if code.fault:
        return "not-python", "it is damaged, too large or no Python", True
    if not code.source.strip() or any(
        finder.identifies(code, other) for other in finder.stubs if other not in missing
    ):
        return None
    has_functions = any(not name.startswith("test_") for name in code.definitions) or bool(
        functions & code.likely_names
    )
    might_answer = (
        is_named or has_functions or any(re.search(rf"\b{name} *=", code.source) for name in functions)
    )
    return "unmatched", "it does not show which exercise it answers", might_answer


def _is_archive(path: str) -> bool:
    return is_other_archive(path) or path.lower().endswith(".zip")
