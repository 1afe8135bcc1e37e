"""Puts a stub back as it came, and keeps what was there."""

import subprocess
from contextlib import suppress
from itertools import count
from pathlib import Path

from gradelab.course import Course
from gradelab.errors import InputError
from gradelab.files import write_atomically

STUBS = ".stubs"


def reset_exercise(course: Course, exercise: str) -> str:
    path, stub = course.stub(exercise), original_stub(course, exercise)
    name = path.relative_to(course.root)
    if stub is None:
        raise InputError(f"There is no original of {name} in {STUBS} or in git, so it was left as it is.")
    if not path.exists():
        write_atomically(path, stub)
        return f"Restored {name}."
    current = path.read_bytes()
    has_originals = (course.root / STUBS).is_dir()
    if current.splitlines() == stub.splitlines() and not has_originals:  # The answer may have been committed.
        stub = _from_git(course, exercise, "origin/HEAD") or stub
    if current.splitlines() == stub.splitlines():
        origin = "the original" if has_originals else "git"
        return f"{name} is the same as in {origin}. Nothing was changed."
    backup = _back_up(course.root / "backups", exercise, current)
    write_atomically(path, stub)
    return f"Restored {name}. Your version is in {backup.relative_to(course.root)}."


def original_stub(course: Course, module: str) -> bytes | None:
    """The copy in `.stubs` comes first, since a student may have committed their answers."""
    with suppress(FileNotFoundError):
        return (course.root / STUBS / f"{module}.py").read_bytes()
    return _from_git(course, module, "HEAD")


def _from_git(course: Course, module: str, revision: str) -> bytes | None:
    with suppress(OSError, subprocess.CalledProcessError):
        show = ["git", "show", f"{revision}:./exercises/{module}.py"]
        return subprocess.check_output(show, cwd=course.root, stderr=subprocess.DEVNULL)
    return None


def _back_up(folder: Path, exercise: str, data: bytes) -> Path:
    folder.mkdir(exist_ok=True)
    for number in count(1):
        path = folder / f"{exercise}_{number}.py"
        with suppress(FileExistsError), path.open("xb") as file:
            file.write(data)
            break
    return path
