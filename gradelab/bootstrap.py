"""Starts grade.py on a machine that may have only Python, so it uses the standard library alone."""

from __future__ import annotations  # So that an old Python gets as far as being told it is old.

import os
import signal
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from importlib.util import find_spec
from pathlib import Path

NEEDED = ("click", "msgspec", "numpy", "psutil", "pytest", "pytest_jsonreport")
READY = "gradelab-ready"  # Left in `.venv` by a set-up that finished.
# Grading uses neither of these, and without them a handout with notebooks fits in 250 MB.
TAB_COMPLETION = ("jedi", "parso")  # They come with IPython, which runs without them.
UNUSED_BYTECODE = ("**/tests/**/*.pyc", "**/pip/**/*.pyc", "**/setuptools/**/*.pyc")


def run(course: Path) -> None:
    """Run the command line in the `.venv` that `setup` made, or else wherever its packages are installed."""
    if "IPython" in sys.modules and sys.modules["IPython"].get_ipython():
        return run_in_subprocess(str(course / "grade.py"), folder=".")
    with _quiet_interrupts():
        _choose_python(course)
        _run_command_line(course)


def run_installed() -> None:
    """The `gradelab` command."""
    with _quiet_interrupts():
        _run_command_line(Path())


def _run_command_line(course: Path) -> None:
    # No picture opens a window here, and a notebook's `!` passes on a backend that only its kernel has.
    os.environ["MPLBACKEND"] = "agg"
    from gradelab.cli import main

    main(course)


def run_in_subprocess(script: str, folder: str) -> None:
    """For `%run grade.py`. Grading in the kernel's own process would replace it or change its state."""
    import subprocess

    command = [sys.executable, "-u", script, *sys.argv[1:]]
    with subprocess.Popen(
        command,
        cwd=folder,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        env=os.environ | {"PYTHONIOENCODING": "utf-8"},
        encoding="utf-8",
    ) as process:
        try:
            for line in process.stdout or ():
                print(line, end="", flush=True)
        except KeyboardInterrupt:
            process.terminate()


@contextmanager
def _quiet_interrupts() -> Iterator[None]:
    """Ctrl-C prints no traceback, even where Python ignores it or a library turns it into another error."""
    interrupts: list[int] = []

    def interrupt(number: int, _frame: object) -> None:
        interrupts.append(number)
        raise KeyboardInterrupt

    def report_ignored(error: sys.UnraisableHookArgs) -> None:
        if not interrupts:
            sys.__unraisablehook__(error)

    if signal.getsignal(signal.SIGINT) is signal.default_int_handler:
        signal.signal(signal.SIGINT, interrupt)
    sys.unraisablehook = report_ignored
    try:
        yield
    except (KeyboardInterrupt, Exception):
        if not interrupts:
            raise
        signal.signal(signal.SIGINT, signal.SIG_IGN)
        print("Error: Interrupted.", file=sys.stderr)
        sys.exit(130)
    finally:
        signal.signal(signal.SIGINT, signal.SIG_IGN)  # Only tidying up is left.


def _choose_python(course: Path) -> None:
    if sys.version_info < (3, 11):  # noqa: UP036
        _stop(f"This needs Python 3.11 or newer, and you ran Python {sys.version.split()[0]}.")
    environment = course / ".venv"
    python = environment / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
    if sys.argv[1:] == ["setup"]:
        _set_up(course, environment, python)
        sys.exit()
    installed = all(map(find_spec, NEEDED))
    is_outside = python.exists() and Path(sys.prefix).resolve() != environment.resolve()
    if is_outside and (not installed or (environment / READY).exists()):
        _hand_over([str(python), *sys.argv])
    if not installed:
        _stop("Some packages are not installed yet. Run this once: python grade.py setup")


def _set_up(course: Path, environment: Path, python: Path) -> None:
    import subprocess
    import tomllib

    path = course / "pyproject.toml"
    settings = tomllib.loads(path.read_text("utf-8-sig")) if path.is_file() else {}
    packages = settings.get("project", {}).get("dependencies")
    if not packages:
        return print("There is nothing to set up: pyproject.toml lists no packages.")
    print(f"Installing the packages into {environment.name}. This takes a minute.", flush=True)
    pip = [str(python), "-m", "pip", "--quiet", "--disable-pip-version-check"]
    steps = [[sys.executable, "-m", "venv", str(environment)], [*pip, "install", *packages]]
    if any(each.startswith("ipython") for each in packages):
        steps.append([*pip, "uninstall", "--yes", *TAB_COMPLETION])
    if python.is_symlink() and not python.exists():
        steps[0].append("--clear")  # The Python that it was made from is gone.
    elif Path(sys.prefix).resolve() == environment.resolve():
        del steps[0]  # Windows could not overwrite the running python.exe.
    try:
        failed = any(map(subprocess.call, steps))
    except KeyboardInterrupt:
        failed = True
    if failed:
        _stop("The set-up did not finish: see the message above. It is safe to run it again.")
    for pattern in UNUSED_BYTECODE:
        for file in environment.glob(pattern):
            file.unlink()
    (environment / READY).touch()
    print("Ready. Now run: python grade.py")


def _hand_over(command: list[str]) -> None:
    if os.name != "nt":
        os.execv(command[0], command)
    import subprocess

    signal.signal(signal.SIGINT, lambda *_: None)  # Windows has no exec; Ctrl-C is for the other process.
    sys.exit(subprocess.call(command))


def _stop(message: str) -> None:
    print(message, file=sys.stderr)
    sys.exit(2)
