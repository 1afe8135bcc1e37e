"""From what a student handed in to a `Submission`."""

import posixpath
import re
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path

from gradelab.course.imports import imported_among
from gradelab.course.layout import words_in_imports
from gradelab.course.source import has_notebook_text, is_code, is_hidden
from gradelab.course.submission import Submission
from gradelab.findings import Finding, Kind
from gradelab.intake.contents import Contents, Links
from gradelab.intake.copies import with_answers
from gradelab.intake.doubts import doubts_about
from gradelab.intake.finder import Finder
from gradelab.intake.names import unmarked
from gradelab.intake.stubs import DEFINITION, read_code
from gradelab.intake.tree import File, Folder, Node, Problem, clean, list_folder
from gradelab.support.errors import InputError
from gradelab.support.text import natural_order

_CAUSES_SHOWN = 5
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
    submission = _renamed(finder, submission)
    candidates = finder.candidates(submission.files)
    submission = with_answers(finder, submission, candidates)
    if contents.unread and not submission.answers:
        causes = [
            Finding(Kind.UNREADABLE, clean(why), paths=(path,)) for path, why in contents.unread.items()
        ]
        return replace(submission, findings=causes[:_CAUSES_SHOWN], refused=True)
    return replace(submission, findings=doubts_about(finder, submission, candidates, contents.unread))


def _renamed(finder: Finder, submission: Submission) -> Submission:
    """Undoes what uploading did to the paths: a folder around everything, and marks such as `utils-1.py`."""
    files = submission.files
    code = "\n".join(read_code(files)[0].values())
    imported = words_in_imports(code)
    functions = {name for stub in finder.stubs.values() for name in stub.names}
    paths = {path: path for path in files}  # The old path by the new.
    for path in sorted(files, key=natural_order, reverse=True):  # The last copy gets the plain name.
        plain = unmarked(path)
        name = posixpath.basename(plain)
        is_other = not (is_code(path) or is_hidden(path) or name in finder.known_names)
        if exercise := finder.names.match(path):
            plain = posixpath.join(posixpath.dirname(path), exercise + posixpath.splitext(path)[1])
            is_marked = (
                not finder.is_own and name != "__init__.py" and posixpath.basename(path)[:-3] not in imported
            )
        else:
            is_asked_for = name.removesuffix(".py") in code or name in finder.known_names
            is_marked = is_asked_for and posixpath.basename(path) not in code
        text = files[path].decode(errors="replace") if is_other and _PYTHON_AS_TEXT.search(path) else ""
        if is_other and has_notebook_text(files[path]) and b'"nbformat"' in files[path]:
            paths[f"{path}.ipynb"] = paths.pop(path)
        elif functions.intersection(DEFINITION.findall(text)):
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
