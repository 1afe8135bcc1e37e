"""Starts grade.py on a machine that may have only Python, so it uses the standard library alone."""

import os
import sys
from importlib.util import find_spec
from pathlib import Path

NEEDED = ("click", "msgspec", "numpy", "pytest", "pytest_jsonreport")


def run(course: Path) -> None:
    """Run the command line here if its packages are installed, or else in the course's `.venv`."""
    if sys.version_info < (3, 11):  # noqa: UP036
        _stop(f"This needs Python 3.11 or newer, and you ran Python {sys.version.split()[0]}.")
    environment = course / ".venv"
    python = environment / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
    if sys.argv[1:] == ["setup"]:
        _set_up(course, environment, python)
    elif all(map(find_spec, NEEDED)):
        from gradelab.cli import main

        main(course)
    elif python.exists() and Path(sys.prefix).resolve() != environment.resolve():
        _hand_over([str(python), *sys.argv])
    else:
        _stop("Some packages are not installed yet. Run this once: python grade.py setup")


def _set_up(course: Path, environment: Path, python: Path) -> None:
    import subprocess
    import tomllib

    project = tomllib.loads((course / "pyproject.toml").read_text("utf-8"))["project"]
    print(f"Installing the packages into {environment.name}. This takes a minute.", flush=True)
    for command in (
        [sys.executable, "-m", "venv", str(environment)],
        [
            str(python),
            "-m",
            "pip",
            "install",
            "--quiet",
            "--disable-pip-version-check",
            *project["dependencies"],
        ],
    ):
        if subprocess.call(command):
            _stop("The set-up did not finish: see the message above. It is safe to run it again.")
    print("Ready. Now run: python grade.py")


def _hand_over(command: list[str]) -> None:
    if os.name != "nt":
        os.execv(command[0], command)
    import signal
    import subprocess

    signal.signal(signal.SIGINT, lambda *_: None)  # Windows has no exec; Ctrl-C is for the other process.
    sys.exit(subprocess.call(command))


def _stop(message: str) -> None:
    print(message, file=sys.stderr)
    sys.exit(2)
