"""From what a student handed in to the files that are graded."""

import posixpath
import re
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from itertools import permutations
from pathlib import Path

import msgspec

from gradelab.course.layout import Course
from gradelab.course.source import is_code
from gradelab.course.source_data import data_files
from gradelab.course.submission import Files, Submission
from gradelab.findings import Finding, Kind
from gradelab.intake.choosing import AnswerChoice
from gradelab.intake.contents import COURSE_FOLDERS, Contents
from gradelab.intake.doubts import Doubt, doubts_about, listing, unattempted
from gradelab.intake.finder import Finder
from gradelab.intake.names import code_name
from gradelab.intake.renaming import graded_paths, restore_names
from gradelab.intake.tree import File, Folder, Node, Problem, clean, list_folder
from gradelab.support.errors import InputError
from gradelab.support.text import printable

Parcel = tuple[int, Sequence[Node]]  # The platform's number for it (or 0), and what it holds.

_ATTEMPT = re.compile(r"(?:(?:attempt|submission|version|try|v)[-_ ]?)?(\d{1,4})(?:\.zip)?/", re.IGNORECASE)
_DEFINITION = re.compile(rb'(?:^|"|\\n)(?:def|class) (\w+)', re.MULTILINE)  # In a module or a notebook.
_SUBMITTY_SETTINGS = "user_assignment_settings.json"


@dataclass
class Found:
    """An origin is a file's path as it was handed in, for people to read."""

    files: dict[str, bytes] = field(default_factory=dict)  # What the grader takes.
    origins: dict[str, str] = field(default_factory=dict)  # Of `files`.
    answers: dict[str, str] = field(default_factory=dict)  # The origin of each exercise's answer.
    doubts: list[Doubt] = field(default_factory=list)
    refused: bool = False  # Unsafe or unreadable, so it gets no score.
    choice: AnswerChoice | None = None
    paths: dict[str, str] = field(default_factory=dict)  # Of the answers in `files`.

    def submission(self) -> Submission:
        findings = []
        for doubt in self.doubts:
            kind = Kind(doubt.kind)
            if not self.refused and kind.holds != doubt.holds:
                kind = Kind.UNREADABLE if doubt.holds else Kind.OTHER
            findings.append(Finding(kind, printable(doubt.detail), doubt.exercises, doubt.paths))
        return Submission(self.files, self.paths, findings, self.origins, self.refused)


def find_in_folder(finder: Finder, path: Path, *, skip_links: bool = False) -> Found:
    """The answers in one student's folder, zip or single file."""
    if path.is_dir():
        top: Node = Folder("submission", "", partial(list_folder, str(path)))
    elif path.is_file() and (is_code(path.name) or path.suffix.lower() == ".zip"):
        top = File(clean(path.name), clean(path.name), str(path))
    else:
        raise InputError(f"{path} is not a folder, a zip, a .py file or a notebook.")
    return find_in_uploads(finder, [(0, [top])], skip_links=skip_links)


def find_in_uploads(
    finder: Finder,
    uploads: Iterable[Parcel],
    decided: Mapping[str, str] | None = None,
    *,
    skip_links: bool = False,
) -> Found:
    """The answers in one attempt. `decided` are an instructor's choices: an origin by exercise."""
    contents = Contents(skip_links=skip_links)
    try:
        for number, nodes in uploads:
            contents.add(nodes, number)
        contents.keep_data_zips()
        origins = {path: file.path for path, file in contents.found.items()}
        found = _find_in_latest(finder, contents, origins, decided)
        _add_causes(found, contents)
    except Problem as problem:
        return Found(doubts=[Doubt(problem.kind, clean(f"{problem} Nothing was graded."))], refused=True)
    return found


def find_in_tree(
    finder: Finder,
    files: Files,
    origins: Mapping[str, str],
    decided: Mapping[str, str] | None = None,
    uploads: Mapping[str, int] | None = None,
) -> Found:
    """The answers among those of `files` that have an origin."""
    tree, helper_doubts = restore_names(finder, files, origins, (decided or {}).values())
    by_origin = {origins[path]: name for name, path in tree.paths.items()}
    chosen = {
        exercise: by_origin[origin] for exercise, origin in (decided or {}).items() if origin in by_origin
    }
    origins = {name: origins[path] for name, path in tree.paths.items()}
    choice = AnswerChoice(finder, tree, chosen, uploads)
    doubts = doubts_about(choice, origins) + [
        helper_doubts[path] for path in choice.used if path in helper_doubts
    ]
    # Where someone may decide on another answer, all that it could be is kept.
    paths = (
        {path: path for path in _candidates(choice, doubts, origins)}
        if chosen or doubts
        else graded_paths(choice)
    )
    answers = {exercise: paths[path] for exercise, path in choice.answers.items() if path in paths}
    return Found(
        files={new: tree[old] for old, new in paths.items()},
        paths=answers,
        origins={new: origins[old] for old, new in paths.items()},
        answers={name: origins[path] for name, path in choice.answers.items() if name in finder.exercises},
        doubts=doubts,
        choice=choice,
    )


def find_in_own(course: Course, files: Files) -> Found:
    """The answers in a student's own `exercises/`. Every file stays, and its origin is its path there."""
    origins = {_as_code(path, files): path for path in files}
    files = {path: files[origin] for path, origin in origins.items()}
    usual = {f"{exercise}{suffix}": exercise for exercise in course.exercises for suffix in (".py", ".ipynb")}
    code = [path for path in files if is_code(path) and path != "grade.py"]
    answers = {usual.get(path, ""): origins[path] for path in code}
    # Most folders leave nothing to decide, which saves reading the stubs.
    if "" not in answers and len(answers) == len(code) and not _has_copies([files[path] for path in code]):
        return Found(dict(files), origins, answers, paths={usual[path]: path for path in code})
    choice = AnswerChoice(Finder(course, is_own=True), files)
    answers = {exercise: origins[path] for exercise, path in choice.answers.items()}
    return Found(dict(files), origins, answers, doubts_about(choice, origins), paths=choice.answers)


def _as_code(path: str, files: Files) -> str:
    """`path`, without what a browser or Windows added after .py or .ipynb."""
    folder, name = posixpath.split(path)
    restored = posixpath.join(folder, code_name(name) or name)
    if restored == path or restored not in files:
        return restored
    stem, suffix = posixpath.splitext(restored)
    return path if f"{stem} (1){suffix}" in files else f"{stem} (1){suffix}"


def _has_copies(sources: list[bytes]) -> bool:
    """Whether a file defines all that another does, as when an answer was saved over the wrong stub."""
    defined = [set(_DEFINITION.findall(source)) for source in sources]
    return any(one and one <= other for one, other in permutations(defined, 2))


def _candidates(choice: AnswerChoice, doubts: list[Doubt], origins: Mapping[str, str]) -> list[str]:
    """Every module and notebook, the data that they may read, and the other files that are in doubt."""
    data = data_files((code.source for code in choice.code.values()), list(choice.files))
    doubted = {origin for doubt in doubts for origin in doubt.paths}
    return [path for path in choice.files if path in choice.code or path in data or origins[path] in doubted]


def note_earlier_work(latest: Found, earlier: Iterable[Found]) -> None:
    """Adds a doubt if only earlier attempts have work on some exercise. They are read only if need be."""
    missing = unattempted(latest.choice) if latest.choice else ()
    dropped = {
        exercise: found.answers[exercise]
        for found in (earlier if missing else ())
        for exercise in missing
        if found.choice and found.choice.is_attempted(exercise)
    }
    if dropped:
        detail = (
            f"Not graded, as only the latest attempt counts and it lacks them: {listing(dropped.values())}."
        )
        latest.doubts.append(Doubt("earlier-attempt", detail, True, tuple(dropped)))


def _find_in_latest(
    finder: Finder, contents: Contents, origins: dict[str, str], decided: Mapping[str, str] | None
) -> Found:
    """Numbered folders that answer the same exercises are attempts, of which the last counts."""
    code = [path for path in origins if is_code(path)]
    start = posixpath.commonprefix(code).rfind("/") + 1
    numbers = [_ATTEMPT.match(path, start) for path in code]
    folders = {int(match[1]): match.string[: match.end()] for match in numbers if match}
    if len(folders) > 1 and all(numbers):
        attempts = {
            number: find_in_tree(finder, contents, _within(origins, folders[number]), decided)
            for number in sorted(folders)
        }
        answered = [exercise for found in attempts.values() for exercise in found.answers]
        if len(set(answered)) < len(answered):
            latest = attempts.pop(_active_attempt(contents, code[0][:start], list(attempts)))
            note_earlier_work(latest, attempts.values())
            return latest
    return find_in_tree(finder, contents, origins, decided, contents.uploads)


def _within(origins: dict[str, str], folder: str) -> dict[str, str]:
    return {path: origin for path, origin in origins.items() if path.startswith(folder)}


def _active_attempt(files: Files, folder: str, numbers: list[int]) -> int:
    """Submitty lets a student go back to an earlier attempt, and records which one counts."""
    with suppress(KeyError, TypeError, msgspec.DecodeError):
        if (active := msgspec.json.decode(files[folder + _SUBMITTY_SETTINGS])["active_version"]) in numbers:
            return int(active)
    return max(numbers)


def _add_causes(found: Found, contents: Contents) -> None:
    """Adds what only the listing knows: why a zip did not open, and what was passed over."""
    assert found.choice
    if solutions := [node.path for node in contents.passed_over if node.name.lower() == "solutions"]:
        missing = unattempted(found.choice)
        detail = f"Not graded, as it may be the course's own: {listing(solutions)}."
        found.doubts.append(Doubt("solutions", detail, bool(missing), missing))
    found.doubts += _in_course_folders(found.choice, contents)
    for index, doubt in enumerate(found.doubts):
        if problems := [contents.unopened[path] for path in doubt.paths if path in contents.unopened]:
            detail = f"{doubt.detail} {clean(str(problems[0]))}"
            found.doubts[index] = doubt._replace(kind=problems[0].kind, detail=detail)
    found.refused = bool(contents.unopened) and not found.answers
    if not found.answers and not found.doubts:
        held = listing(node.path for node in (*contents.found.values(), *contents.passed_over))
        detail = f"No answer to grade, only {held}." if held else "The submission is empty."
        found.doubts.append(Doubt("no-files", detail))


def _in_course_folders(choice: AnswerChoice, contents: Contents) -> list[Doubt]:
    """A doubt for each exercise without work whose name a file has in a folder such as `docs/`."""
    # These three have such names in every clone of the course.
    wanted = COURSE_FOLDERS - {"solutions", "samples", "plots"}
    folders = [
        node for node in contents.passed_over if isinstance(node, Folder) and node.name.lower() in wanted
    ]
    missing = unattempted(choice) if folders else ()
    doubts = []
    for node in (node for folder in (folders if missing else ()) for node in folder.children()):
        match = choice.finder.names.match(node.name) if isinstance(node, File) else None
        if match and match[0] in missing:
            detail = f"Not graded, as it is in one of the course's own folders: {listing([node.path])}."
            doubts.append(Doubt("misplaced", detail, True, (match[0],)))
    return doubts
