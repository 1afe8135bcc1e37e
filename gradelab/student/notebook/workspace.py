"""Finds the handout from inside a kernel, and gets the kernel ready to work in it."""

from __future__ import annotations

import os
import subprocess
import sys
from contextlib import suppress
from importlib import invalidate_caches, metadata
from pathlib import Path
from typing import Any
from zipfile import BadZipFile, ZipFile

PACKAGE_PARENT = Path(__file__).resolve().parents[3]
NOT_FOUND = (
    "The handout is not here. Open this notebook from the handout's exercises folder. In Colab or a hosted "
    "Jupyter, upload the handout's zip file and run the first cell."
)


def prepare(shell: Any, exercise: str) -> str:
    """What to tell the student."""
    if sys.version_info < (3, 11):  # noqa: UP036
        return f"This needs a kernel with Python 3.11 or newer, and yours has {sys.version.split()[0]}."
    root = find_course(exercise)
    if root is None or not has_exercise(root, exercise) or root not in _near():
        root = _unpack(exercise) or root
    if root is None or not has_exercise(root, exercise):
        return NOT_FOUND
    answers = root / "exercises"
    os.chdir(answers)
    if str(answers) not in sys.path:
        sys.path.append(str(answers))
    shell.user_ns["__file__"] = str(answers / f"{exercise}.ipynb")  # As it is in marking.
    moved = (
        "" if answers == Path(shell.starting_dir).resolve() else f" Put any files of your own in {answers}"
    )
    return _install(_missing_packages(root)) or f"Ready.{moved}"


def find_course(exercise: str) -> Path | None:
    """The nearest course, preferring one that has this exercise."""
    courses = [folder for folder in (*_near(), PACKAGE_PARENT) if _is_course(folder)]
    return max(courses, key=lambda course: has_exercise(course, exercise), default=None)


def grade_command(root: Path) -> list[str]:
    if (root / "grade.py").is_file():
        return [sys.executable, str(root / "grade.py")]
    start = f"import sys; sys.path.append({str(PACKAGE_PARENT)!r}); import gradelab.bootstrap as start"
    return [sys.executable, "-c", f"{start}; start.run_installed()"]


def _near() -> list[Path]:
    here = Path.cwd()
    return [here, *here.parents, *sorted(here.glob("*"))]


def has_exercise(root: Path, exercise: str) -> bool:
    return any(os.path.isfile(root / name) for name in _signs_of(exercise))


def _is_course(folder: Path) -> bool:
    return os.path.isdir(folder / "graders") or os.path.isdir(folder / "masters")


def _signs_of(exercise: str) -> set[str]:
    """A handout that has the exercise has one of these files."""
    return {f"graders/test_{exercise}.py", f"masters/{exercise}/{exercise}.ipynb"}


def _unpack(exercise: str) -> Path | None:
    """Unpack the uploaded handout that has this exercise. A file that exists already is left as it is."""
    for upload in sorted(Path.cwd().glob("*.zip")):
        with suppress(BadZipFile, IsADirectoryError), ZipFile(upload) as archive:
            if _signs_of(exercise).intersection(archive.namelist()):
                root = upload.with_suffix("")
                archive.extractall(root, [name for name in archive.namelist() if not (root / name).exists()])
                return root
    return None


def _missing_packages(root: Path) -> list[str]:
    import tomllib

    from packaging.requirements import Requirement  # ipykernel depends on it.

    path = root / "pyproject.toml"
    settings = tomllib.loads(path.read_text("utf-8-sig")) if path.is_file() else {}
    missing = []
    for need in map(Requirement, settings.get("project", {}).get("dependencies", [])):
        if need.marker is None or need.marker.evaluate():
            with suppress(metadata.PackageNotFoundError):
                if need.specifier.contains(metadata.version(need.name), prereleases=True):
                    continue
            missing.append(str(need))
    return missing


def _install(packages: list[str]) -> str:
    """Install into the kernel's Python, as `%pip` does. Returns what went wrong, if anything."""
    if not packages:
        return ""
    print("Installing the packages that the handout needs. This takes up to a minute.", flush=True)
    command = [sys.executable, "-m", "pip", "install", "--quiet", "--disable-pip-version-check", *packages]
    run = subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True)
    invalidate_caches()
    if not run.returncode:
        return ""
    advice = "To check your work without them, run `python grade.py setup` in the handout's folder."
    return f"{run.stderr.decode(errors='replace').strip()}\n\nThe packages could not be installed. {advice}"
