"""What a new course, a handout and an autograder are made of."""

import re
import sys
from collections.abc import Mapping
from importlib.metadata import packages_distributions
from pathlib import Path
from string import Template
from typing import Any

import msgspec
import tomli_w

from gradelab.course.imports import imported_modules
from gradelab.course.layout import Course
from gradelab.course.marking import ALWAYS_THERE, declared_packages, describe_marking
from gradelab.course.settings import Settings
from gradelab.sandbox.launch.process import ENGINE
from gradelab.support.errors import InputError

# A wheel carries the checkout's course, grade.py and student's guide inside the package.
HOME = Path(ENGINE, "bundled") if Path(ENGINE, "bundled").is_dir() else Path(ENGINE).parent
NOT_ENGINE = re.compile(r"^bundled/|__pycache__|(^|/)\.")
PYTEST_OPTIONS = {
    "addopts": "-p gradelab.plugin --import-mode=importlib",
    "pythonpath": ["."],
    "testpaths": ["graders"],
}


def engine_files() -> dict[str, bytes]:
    """The engine by its paths from a course's root, without the bundled course or bytecode."""
    paths = {path.relative_to(ENGINE).as_posix(): path for path in sorted(Path(ENGINE).rglob("*"))}
    return {
        f"gradelab/{name}": path.read_bytes()
        for name, path in paths.items()
        if path.is_file() and not NOT_ENGINE.search(name)
    }


def requirements(course: Course, with_hidden: bool) -> tuple[list[str], list[str]]:
    """The packages that the engine needs, and those that the course declares or imports besides."""
    engine, declared = declared_packages(HOME), declared_packages(course.root)
    added = [each for each in declared if each not in engine and not re.match(r"gradelab\b", each)]
    folders = ("exercises", "solutions", "graders")
    skipped = () if with_hidden else ("variants", "hidden")  # Students need nothing that only these import.
    paths = [path.relative_to(course.root) for name in folders for path in (course.root / name).rglob("*.py")]
    sources = [(course.root / path).read_bytes() for path in paths if path.parts[1] not in skipped]
    imported = {name.partition(".")[0] for source in sources for name in imported_modules(source)}
    own = {part for path in paths for part in path.with_suffix("").parts}
    if others := imported - own - sys.stdlib_module_names - {"gradelab", "pytest", *ALWAYS_THERE}:
        providers = packages_distributions()  # Slow, so only if it is needed.
        others -= describe_marking([*engine, *added]).modules
        added += sorted({providers[module][0] for module in others if module in providers})
    return engine, added


def pyproject(settings: Settings, **tables: Any) -> bytes:
    """Its pytest table keeps `pytest graders` from adopting a configuration found in a submission."""
    tools = {"gradelab": msgspec.to_builtins(settings), "pytest": {"ini_options": PYTEST_OPTIONS}}
    return tomli_w.dumps(tables | {"tool": tools}).encode()


def rendered(template: str, **values: object) -> bytes:
    text = (Path(__file__).with_name("templates") / f"{template}.txt").read_text("utf-8")
    return Template(text).substitute(values).encode()


def require_vacant(path: Path) -> None:
    if path.exists() and (not path.is_dir() or any(path.iterdir())):
        raise InputError(f"{path} exists already, and nothing is overwritten. Choose a new name.")


def write_new(folder: Path, files: Mapping[str, bytes]) -> None:
    """Write all of `files`, or none if one of them exists."""
    if taken := [name for name in files if (folder / name).exists()]:
        raise InputError(f"{folder / taken[0]} exists already, and nothing is overwritten.")
    for name, data in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        with (folder / name).open("xb") as file:
            file.write(data)
