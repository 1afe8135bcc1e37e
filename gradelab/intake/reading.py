"""From what a student handed in to a `Submission`."""

import posixpath
import re
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from itertools import islice
from pathlib import Path

from gradelab.course.imports import imported_among
from gradelab.course.source import is_code
from gradelab.course.submission import Copy, Submission
from gradelab.findings import Finding, Kind
from gradelab.intake import doubts
from gradelab.intake.contents import Contents, Links
from gradelab.intake.doubts import listing
from gradelab.intake.finder import Finder, copies_of
from gradelab.intake.names import unmarked
from gradelab.intake.stubs import DEFINITION, read_code
from gradelab.intake.tree import File, Folder, Node, Problem, clean, list_folder
from gradelab.support.errors import InputError
from gradelab.support.text import natural_order

MOST_COPIES = 8  # Graded for one exercise, with the answer itself.
_MOST_COMPARED = 200  # Equal copies are not graded, but have to be told from the others.
_PYTHON_AS_TEXT = re.compile(r"\.(?:txt|py[^/]+)$|(?:^|/)[^./]+$", re.IGNORECASE)


def read_path(finder: Finder, path: Path, links: Links = "refuse") -> Submission:
    """One student's folder, zip or single file."""
    if path.is_dir():
        top: Node = Folder("submission", "", partial(list_folder, str(path)))
    elif path.is_file() and (is_code(path.name) or path.suffix.lower() == ".zip"):
        top = File(clean(path.name), clean(path.name), str(path))
    else:
        raise InputError(f"{path} is not a folder, a zip, a .py file or a notebook.")
    return read_attempts(finder, [[top]], links=links)


def read_attempts(
    finder: Finder,
    latest: Sequence[Sequence[Node]],
    earlier: Sequence[Sequence[Node]] = (),
    links: Links = "refuse",
) -> Submission:
    """`latest` holds several attempts only if nothing says which is the last. They then count as copies."""
    contents = Contents(finder.course.root, links)
    try:
        for number, nodes in enumerate(latest, 1):
            contents.add(nodes, f"attempt {number}/" if len(latest) > 1 else "")
        submission = contents.read()
    except Problem as problem:
        return Submission(
            findings=[Finding(problem.kind, clean(f"{problem} Nothing was graded."))], refused=True
        )
    before = Contents(finder.course.root, links)
    with suppress(Problem):  # Only the latest attempt can get a student refused.
        for number, nodes in enumerate(earlier, 1):
            before.add(nodes, f"earlier attempt {number}/")
        kept = before.read()
        aside, origins = {**kept.files, **submission.set_aside}, {**kept.origins, **submission.origins}
        submission = replace(
            submission, set_aside=aside, origins={path: origins[path] for path in (*submission.files, *aside)}
        )
    return _with_answers(finder, _renamed(finder, submission), contents.unread)


def _renamed(finder: Finder, submission: Submission) -> Submission:
    """Undoes what uploading did to the paths: a folder around everything, and marks such as `utils-1.py`."""
    files = submission.files
    code = "\n".join(read_code(files)[0].values())
    functions = {name for stub in finder.stubs.values() for name in stub.names}
    paths = {path: path for path in files}  # The old path by the new.
    for path in sorted(files, key=natural_order, reverse=True):  # The last copy gets the plain name.
        plain = unmarked(path)
        name = posixpath.basename(plain)
        is_text = _PYTHON_AS_TEXT.search(path) and not is_code(path) and name not in finder.known_names
        if exercise := finder.names.match(path):
            is_marked = exercise == finder.names.match(plain) and not finder.is_own
        else:
            is_asked_for = name.removesuffix(".py") in code or name in finder.known_names
            is_marked = is_asked_for and posixpath.basename(path) not in code
        if is_text and functions.intersection(DEFINITION.findall(files[path].decode(errors="replace"))):
            paths[f"{path}.py"] = paths.pop(path)
        elif is_marked and plain not in paths:
            paths[plain] = paths.pop(path)
    while not finder.is_own and (wrapper := _wrapper(paths, code)):
        paths = {new.removeprefix(wrapper): old for new, old in paths.items()}
    aside = {(f"set aside/{old}" if old in paths else old): old for old in submission.set_aside}
    return replace(
        submission,
        files={new: files[paths[new]] for new in sorted(paths)},
        set_aside={new: submission.set_aside[old] for new, old in aside.items()},
        origins={new: submission.origins[old] for new, old in (paths | aside).items()},
    )


def _wrapper(paths: Iterable[str], code: str) -> str:
    """The folder that holds all of `paths`, unless the code knows it as a package."""
    parts = [path.partition("/") for path in paths]
    folder = parts[0][0] if parts else ""
    if not parts or any(first != folder or rest in ("", "__init__.py") for first, _, rest in parts):
        return ""
    return "" if folder != "exercises" and imported_among([folder], code) else f"{folder}/"


def _with_answers(finder: Finder, submission: Submission, unread: Mapping[str, str]) -> Submission:
    sources, faults = read_code(submission.files)
    candidates = finder.candidates(submission.files)
    answers, others = {}, {}
    for name, found in candidates.items():
        answer, others[name] = _pick(finder, submission, name, found, sources)
        # A file that cannot be read is graded for want of another, so that the student is told why.
        if answer := answer or next((path for path in faults if finder.names.match(path) == name), None):
            answers[name] = answer
    submission = replace(submission, answers=answers)

    findings, copies = list(submission.findings), {}
    aside = finder.candidates(submission.set_aside)
    for name in finder.exercises:
        # What was set aside matters only where the student's own files have no work on the exercise.
        if aside[name] and not finder.has_begun(submission, name):
            others[name] += [
                path for path in aside[name] if finder.has_begun(submission.trying(name, Copy(path)), name)
            ]
        paths = [*([answers[name]] if name in answers else []), *others[name]]
        distinct = [
            copy for copy in _distinct(submission, name, paths) if copy != Copy(answers.get(name, ""))
        ]
        copies[name], excess = distinct[: MOST_COPIES - 1], distinct[MOST_COPIES - 1 :]
        if labels := tuple(map(submission.label, excess)):
            detail = f"Only {MOST_COPIES} copies of {name} were graded, and not {listing(labels)}."
            findings.append(Finding(Kind.UNMATCHED, detail, (name,), labels))
        if (
            not sources.get(path := answers.get(name, ""), "?").strip()
            and "" not in finder.stubs[name].sources
        ):
            faults[path] = f"{path} is empty."

    reasons = {
        submission.origin(path): why.replace(path, submission.origin(path), 1) for path, why in faults.items()
    }
    findings += doubts.on_unread(finder, {**unread, **reasons})
    findings += doubts.on_other_files(
        finder, submission, sources, {path for found in candidates.values() for path in found} | faults.keys()
    )
    findings += doubts.on_shared_names(finder, submission, sources)
    if not (answers.keys() & finder.exercises or findings or any(copies.values())):
        held = listing(submission.origins.values())
        findings.append(
            Finding(
                Kind.NO_FILES, f"No answer to grade, only {held}." if held else "The submission is empty."
            )
        )
    return replace(submission, findings=findings, copies=copies, refused=bool(unread) and not answers)


def _pick(
    finder: Finder,
    submission: Submission,
    exercise: str,
    found: Mapping[str, bool],
    sources: Mapping[str, str],
) -> tuple[str | None, list[str]]:
    """The candidate to take as the answer, and the others that are worth grading."""
    named = [path for path in found if finder.names.match(path) == exercise]
    if len(found) == len(named) == 1:
        return named[0], []
    stub = finder.stubs[exercise]
    begun = [path for path in found if finder.has_begun(submission.trying(exercise, Copy(path)), exercise)]
    evident = [path for path in begun if found[path]] or named or [path for path in found if found[path]]
    answer = next(iter(finder.plainest_first(exercise, evident, sources)), None)
    # Should a named file hold work that was not seen as such, its score will show it.
    changed = [path for path in named if sources[path] not in stub.sources or not stub.to_write]
    parts = submission.trying(exercise, Copy(answer)).readable_sources(exercise) if answer else {}
    others = [path for path in found if path not in parts and (path in begun or path in changed)]
    return answer, finder.plainest_first(exercise, others, sources)


def _distinct(submission: Submission, exercise: str, paths: list[str]) -> list[Copy]:
    """The ways to answer with `paths`, without those that have an earlier one's code and neighbours."""
    copies = list(islice(copies_of(submission, exercise, paths), _MOST_COMPARED))
    distinct: dict[object, Copy] = {}
    for copy in copies if len(copies) > 1 else ():
        tried, folder = submission.trying(exercise, copy), copy.path[: copy.path.rfind("/") + 1]
        files = ((path, data) for path, data in tried.files.items() if path.startswith(folder))
        data = frozenset((path.removeprefix(folder), data) for path, data in files if not is_code(path))
        distinct.setdefault((*map(tried.files.get, tried.readable_sources(exercise)), data), copy)
    return list(distinct.values()) or copies
