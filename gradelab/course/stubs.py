"""Finds a stub as it was handed out, before anyone worked on it. Paths start from `exercises/`."""

import ast
import subprocess
from contextlib import suppress

from gradelab.course.layout import STUBS, Course


def original_file(course: Course, path: str) -> bytes | None:
    """The copy in `.stubs` comes first, since a student may have committed their answers."""
    with suppress(FileNotFoundError):
        return (course.root / STUBS / path).read_bytes()
    return _git(course, "show", f"HEAD:./exercises/{path}")


def original_answer(course: Course, exercise: str, revision: str = "HEAD") -> dict[str, bytes]:
    """The notebook, module or package that an exercise came as. Only a course without `.stubs` asks git."""
    folder = course.root / STUBS
    if folder.is_dir():
        paths = [path.relative_to(folder).as_posix() for path in sorted(folder.rglob("*")) if path.is_file()]
        return {path: (folder / path).read_bytes() for path in _of_exercise(exercise, paths)}
    listing = _git(course, "ls-tree", "-rz", "--name-only", revision, "exercises/") or b""
    paths = [path.removeprefix("exercises/") for path in listing.decode(errors="replace").split("\0")]
    shown = {
        path: _git(course, "show", f"{revision}:./exercises/{path}") for path in _of_exercise(exercise, paths)
    }
    return {path: data for path, data in shown.items() if data is not None}


def is_main_block(statement: ast.stmt) -> bool:
    """Whether it is where a stub or an answer tries its functions out, which grading does not run."""
    return isinstance(statement, ast.If) and ast.unparse(statement.test) == "__name__ == '__main__'"


def _of_exercise(exercise: str, paths: list[str]) -> list[str]:
    single = [path for path in (f"{exercise}.ipynb", f"{exercise}.py") if path in paths]
    return single[:1] or [path for path in paths if path.startswith(f"{exercise}/")]


def _git(course: Course, *arguments: str) -> bytes | None:
    with suppress(OSError, subprocess.CalledProcessError):
        return subprocess.check_output(["git", *arguments], cwd=course.root, stderr=subprocess.DEVNULL)
    return None
