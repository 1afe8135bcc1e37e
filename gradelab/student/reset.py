"""Puts a stub back as it came, and keeps what was there."""

from collections.abc import Mapping
from contextlib import suppress
from itertools import count
from pathlib import Path, PurePosixPath

from gradelab.course.layout import STUBS, Course
from gradelab.course.source import is_notebook
from gradelab.course.stubs import original_answer
from gradelab.intake.folder import SubmissionFolder
from gradelab.support.errors import InputError
from gradelab.support.files import write_atomically
from gradelab.support.text import printable


def reset_exercise(course: Course, exercise: str) -> str:
    folder, has_originals = course.root / "exercises", (course.root / STUBS).is_dir()
    originals = original_answer(course, exercise)
    if not originals:
        raise InputError(f"There is no original of {exercise} in {STUBS} or in git, so it was left as it is.")
    if not has_originals and not _changed(folder, originals):  # The answer may have been committed.
        originals = original_answer(course, exercise, "origin/HEAD") or originals
    lines = []
    for path in _changed(folder, originals):
        kept = f" Your version is in {back_up(course, path)}." if (folder / path).exists() else ""
        write_atomically(folder / path, originals[path])
        reopen = " If it is open, close it without saving and open it again." * is_notebook(path)
        lines.append(f"Restored {Path('exercises', path)}.{kept}{reopen}")
    for path in (f"{exercise}.py", f"{exercise}.ipynb"):
        if path not in originals and (folder / path).is_file():  # It would be graded instead of the stub.
            lines.append(f"Moved {Path('exercises', path)} to {back_up(course, path)}.")
            (folder / path).unlink()
    origin = "the original" if has_originals else "git"
    lines = lines or [f"{exercise} is the same as in {origin}. Nothing was changed."]
    graded = SubmissionFolder(course, None).read().answers.get(exercise)
    if graded and graded not in originals:
        lines.append(f"{printable(graded)} answers it too, and is graded until you move it out of exercises.")
    return "\n".join(lines)


def _changed(folder: Path, originals: Mapping[str, bytes]) -> list[str]:
    return [
        path
        for path, data in originals.items()
        if not (folder / path).exists() or (folder / path).read_bytes().splitlines() != data.splitlines()
    ]


def back_up(course: Course, path: str) -> Path:
    """Copy a file to a name that is still free, and return that name."""
    name, data = PurePosixPath(path), (course.root / "exercises" / path).read_bytes()
    (course.root / "backups" / name.parent).mkdir(parents=True, exist_ok=True)
    for number in count(1):
        backup = Path("backups", name.with_stem(f"{name.stem}_{number}"))
        with suppress(FileExistsError), (course.root / backup).open("xb") as file:
            file.write(data)
            break
    return backup
