"""What several test files need besides fixtures."""

import csv
import os
import shutil
import subprocess
import sys
import time
from functools import cache
from pathlib import Path

import psutil
import pytest

from tests.answers import RIGHT

ROOT = Path(__file__).resolve().parents[1]
NOBODY = 65534

# Runs a command on what looks to it like a kernel without Landlock.
WITHOUT_LANDLOCK = [
    sys.executable,
    "-c",
    "import errno, os, sys, pyseccomp as s; f = s.SyscallFilter(s.ALLOW); "
    "f.add_rule(s.ERRNO(errno.ENOSYS), 444); f.load(); os.execvp(sys.argv[1], sys.argv[1:])",
]


def need(condition, what):
    """Skip on a machine that lacks something, except in CI, which must have it."""
    if not condition:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"needs {what}")


@cache
def others_can_run_python():
    try:
        return not subprocess.run([sys.executable, "-c", "import numpy"], user=NOBODY, cwd="/").returncode
    except OSError:
        return False


def need_another_user():
    need(others_can_run_python(), "root, and a Python that other users can read")


def copy_engine(folder):
    """A grade.py that runs without the checkout, which other users may be unable to read."""
    shutil.copytree(ROOT / "gradelab", folder / "gradelab")
    return shutil.copy(ROOT / "grade.py", folder)


def checks(report, exercise=None):
    """A report's checks by function name."""
    found = [each for each in report["exercises"] if exercise in (None, each["id"])]
    return {check["id"].rpartition("::")[2]: check for each in found for check in each["checks"]}


def outcomes(report, exercise=None):
    return [check["outcome"] for check in checks(report, exercise).values()]


def gradebook(out):
    """The rows of a batch's gradebook, by student."""
    with (out / "gradebook.csv").open(encoding="utf-8-sig", newline="") as file:
        return {row["student"]: row for row in csv.DictReader(file)}


def slow_class(folder, write, size=16):
    """Writes a class that takes long enough to be interrupted, and returns each student's total."""
    for number in range(size):
        source = RIGHT.replace("3 * a", "a") if number % 2 else RIGHT
        write(folder, {f"s{number}/twice.py": f"{source}time.sleep(0.15)  # {number}"})
    return {f"s{number}": str(4 - number % 2) for number in range(size)}


def processes_using(folder):
    """Processes that name `folder` on their command line, as a sandbox names its temporary folder."""
    everyone = psutil.process_iter(["cmdline"])
    return [each for each in everyone if any(str(folder) in word for word in each.info["cmdline"] or ())]


def wait_until(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.02)
