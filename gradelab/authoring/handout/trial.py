"""Runs a course or its handout in a temporary folder, with the solutions as answers."""

import os
import subprocess
import sys
import tempfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

import msgspec

from gradelab.authoring.project import HOME, write_new
from gradelab.course.layout import Course
from gradelab.course.source import is_code
from gradelab.engine.report import Report
from gradelab.support.errors import GraderFault, InputError

OBSERVED = "observed.json"
ANSWERS = ("exercises/", "solutions/")


class Observed(msgspec.Struct):
    """Files are given by their paths from the course's root."""

    used: set[str] = set()  # The modules that ran, and the files that were opened during a check.
    loaded: set[str] = set()  # What an answer opened while it loaded, whichever check came first.
    marked: dict[str, set[str]] = {}  # By file outside graders/hidden: the tests that are marked hidden.


def solutions_as_answers(course: Course) -> dict[str, bytes]:
    answers = {f"exercises/{path}": data for path, data in course.read("solutions").items()}
    return {name: data for name, data in answers.items() if "/variants/" not in name}


def answered(files: Mapping[str, bytes], answers: Mapping[str, bytes]) -> dict[str, bytes]:
    """`files`, with `answers` in place of the stubs, even if one is a notebook and the other a module."""
    stubs = {name.rpartition(".")[0] + end for name in filter(is_code, answers) for end in (".py", ".ipynb")}
    return {name: data for name, data in files.items() if name not in stubs} | dict(answers)


def observe(files: Mapping[str, bytes], wanted: str, paths: list[str], *options: str) -> Observed:
    """What the "hidden" or "practice" checks in `paths` use, in the course that `files` make up."""
    if not paths:
        return Observed()
    arguments = ["-m", "gradelab.authoring.handout.observer", wanted, *paths, *options]
    with _run(files, arguments, sys.path) as (folder, run):
        if not (folder / OBSERVED).exists():
            raise GraderFault(
                f"No handout was written, since the checks stopped Python.\n{run.stdout[-1000:]}"
            )
        return msgspec.json.decode((folder / OBSERVED).read_bytes(), type=Observed)


def try_handout(root: Path, files: Mapping[str, bytes], answers: Mapping[str, bytes]) -> None:
    """Raise unless the handout, on its own, passes the solutions and holds no hidden check."""
    # An editable install puts a course on the path, where the handout would find what it lacks.
    installed = [path for path in sys.path if path and Path(path).resolve() not in (HOME, root)]
    with _run(answered(files, answers), ["-S", "grade.py"], installed) as (folder, run):
        solved = {name.split("/")[1].partition(".")[0] for name in answers}
        path = folder / "report.json"
        results = [] if run.returncode else msgspec.json.decode(path.read_bytes(), type=Report).exercises
    # An existing test may give even the solution only a part of its points.
    unmet = [check for each in results if each.id in solved for check in each.checks if not check.is_pass]
    if not results or any(check.verdict_from == "outside" or check.points <= 0 for check in unmet):
        raise InputError(
            "No handout was written, since it would not run by itself. It lacks graders/hidden and the "
            "solutions, and can import only the dependencies in pyproject.toml. If it lacks a data file, add "
            "that to `public` in [tool.gradelab]. With the solutions as answers, it says:\n"
            + run.stdout[max(run.stdout.find("Grader fault"), 0) :].rstrip()
        )
    for check in (check for each in results for check in each.checks if check.hidden):
        problem = "is hidden, and is not a function that can be taken out. Move it to graders/hidden."
        raise InputError(f"No handout was written. {check.id} {problem}")


@contextmanager
def _run(
    files: Mapping[str, bytes], arguments: list[str], import_path: list[str]
) -> Iterator[tuple[Path, subprocess.CompletedProcess[str]]]:
    environment = {key: value for key, value in os.environ.items() if not key.startswith("PYTEST_")}
    environment |= {"PYTHONPATH": os.pathsep.join(import_path), "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"}
    with tempfile.TemporaryDirectory(prefix="gradelab-") as name:
        write_new(folder := Path(name).resolve(), files)
        run = subprocess.run(
            [sys.executable, *arguments],
            cwd=folder,
            env=environment,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            errors="replace",
        )
        yield folder, run
