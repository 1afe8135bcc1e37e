"""Starts a new exercise, or a new copy of the bundled course."""

import keyword
import re
import sys
from collections.abc import Iterable
from pathlib import Path

from gradelab.authoring.audit import update_examples
from gradelab.authoring.project import HOME, pyproject, rendered, require_vacant, write_new
from gradelab.course.layout import STUBS, Course
from gradelab.course.settings import Settings
from gradelab.course.stubs import original_file
from gradelab.support.errors import InputError

TEMPLATES = {
    "exercises/{}.py": "stub",
    "graders/test_{}.py": "practice",
    "graders/hidden/test_{}.py": "hidden",
    "solutions/{}.py": "solution",
    "solutions/variants/{}.py": "variants",
}
WINDOWS_DEVICE = re.compile(r"con|prn|aux|nul|(com|lpt)\d")
PACKAGES = ("conftest", "gradelab", "matplotlib", "numpy", "pytest")


def write_exercise(root: Path, exercise: str, commands: Iterable[str]) -> str:
    """Write a small working exercise to edit into a real one, and say what was written."""
    _check_id(exercise, commands)
    files = {name.format(exercise): rendered(template, id=exercise) for name, template in TEMPLATES.items()}
    if not (root / "pyproject.toml").exists():
        files["pyproject.toml"] = pyproject(Settings())
    write_new(root, files)
    update_examples(Course.load(root), [exercise])
    listing = "".join(f"  {name}\n" for name in [*files, f"graders/examples/{exercise}.json"])
    advice = f"Edit the Python files, then run `audit {exercise} --update` to prove the checks."
    return f"Wrote in {root.resolve()}:\n{listing}{advice}"


def write_course(folder: Path) -> str:
    require_vacant(folder)
    course = Course.load(HOME)
    files = course.files()
    for name in [name for name in files if re.fullmatch(r"exercises/\w+\.py", name)]:
        stub = name.removeprefix("exercises/")
        files[f"{STUBS}/{stub}"] = original_file(course, stub) or files[name]
    for path in [HOME / "grade.py", *HOME.glob("samples/**/*")]:
        if path.is_file() and path.suffix != ".pyc":
            files[path.relative_to(HOME).as_posix()] = path.read_bytes()
    write_new(folder, files | {"pyproject.toml": pyproject(course.settings)})
    return (
        f"Wrote {course.title} ({len(course.exercises)} exercises) to {folder}. Run `gradelab` there.\n"
        "It holds the solutions. For students, run `gradelab handout --out handout.zip` there."
    )


def _check_id(exercise: str, commands: Iterable[str]) -> None:
    if not re.fullmatch(r"[a-z][a-z0-9_]{0,59}", exercise):
        raise InputError(
            f"{exercise!r} cannot be an id. Use up to 60 lower-case letters, digits and underscores, "
            "starting with a letter, as in weight_decay."
        )
    taken = {*keyword.kwlist, *sys.stdlib_module_names, *PACKAGES, *commands}
    if exercise in taken or WINDOWS_DEVICE.fullmatch(exercise):
        raise InputError(f"{exercise} already names a command, module, keyword or device. Choose another id.")
