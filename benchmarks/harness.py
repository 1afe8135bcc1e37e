"""What every benchmark shares: clean environments, timed commands, and tables of figures."""

import os
import platform
import re
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from importlib.metadata import version
from pathlib import Path
from typing import Any, NamedTuple

import click

ROOT = Path(__file__).resolve().parents[1]
GRADE = sys.executable, ROOT / "grade.py"  # This checkout, with the packages of this Python.
HOME = ROOT / ".benchmarks" / platform.python_version()
RELEASE = "51806f9"  # 0.2.0
CORES = sorted(os.sched_getaffinity(0))

# What a user would get from this checkout now: a wheel, not an editable install.
OURS = ["--reinstall-package=gradelab"]
REQUIREMENTS = {
    "gradelab": [*OURS, str(ROOT)],
    "gradelab-dask": [*OURS, f"{ROOT}[dask]"],
    "release": [f"gradelab @ git+{ROOT.as_uri()}@{RELEASE}"],
    "gradescope-utils": ["gradescope-utils"],
    "otter-grader": ["otter-grader", "ipykernel"],
    "nbgrader": ["nbgrader"],
    "compare50": ["compare50", "setuptools<80"],
}


@cache
def programs(name: str) -> Path:
    """The bin folder of an environment, which is installed on first use and kept."""
    folder = HOME / name
    if not folder.exists():
        _uv("venv", f"--python={sys.executable}", str(folder))
    numpy = f"numpy=={version('numpy')}"
    _uv("pip", "install", "--compile-bytecode", f"--python={folder}", numpy, *REQUIREMENTS[name])
    return folder / "bin"


def installed_version(package: str) -> str:
    [record] = (HOME / package).glob(f"lib/*/site-packages/{package.replace('-', '_')}-*.dist-info")
    return record.stem.rpartition("-")[2]


def _uv(*arguments: str) -> None:
    subprocess.run([sys.executable, "-m", "uv", "--quiet", *arguments], check=True)


class Cost(NamedTuple):
    seconds: float
    cpu_seconds: float
    peak_mb: float = 0  # Of the largest process in the command's tree.
    output: str = ""


def start(*command: object, env: dict[str, str] | None = None, **options: Any) -> subprocess.Popen[bytes]:
    """Start a command free of the caller's Python settings, such as PYTHONDONTWRITEBYTECODE."""
    kept = {name: value for name, value in os.environ.items() if not name.startswith(("PYTHON", "PYTEST"))}
    options = {
        "stdin": subprocess.DEVNULL,
        "stdout": subprocess.DEVNULL,
        "stderr": subprocess.STDOUT,
    } | options
    return subprocess.Popen(list(map(str, command)), env=kept | (env or {}), **options)


def run(*command: object, statuses: tuple[int, ...] = (0,), **options: Any) -> Cost:
    with tempfile.TemporaryFile("w+", errors="replace") as log:
        began = time.perf_counter()
        process = start(*command, stdout=log, **options)
        _, status, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - began
        process.returncode = os.waitstatus_to_exitcode(status)
        log.seek(0)
        output = log.read()
    if process.returncode not in statuses:
        raise click.ClickException(f"{process.args} ended with {process.returncode}:\n{output[-3000:]}")
    return Cost(seconds, usage.ru_utime + usage.ru_stime, usage.ru_maxrss * 1024 / 1e6, output)


@contextmanager
def running(*command: object, **options: Any) -> Iterator[subprocess.Popen[bytes]]:
    with start(*command, **options) as process:
        try:
            yield process
        finally:
            process.terminate()


@contextmanager
def one_core() -> Iterator[None]:
    """Processes started in this block share a single core."""
    os.sched_setaffinity(0, CORES[-1:])
    try:
        yield
    finally:
        os.sched_setaffinity(0, CORES)


@contextmanager
def scratch() -> Iterator[Path]:
    with tempfile.TemporaryDirectory(prefix="benchmark-") as folder:
        yield Path(folder)


class Table:
    """A Markdown table, printed a row at a time. The program exits with 1 if a row missed its target."""

    def __init__(self, *headings: str) -> None:
        self._missed = False
        processor = re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
        print(
            f"{processor[1] if processor else platform.machine()}, {len(CORES)} cores, "
            f"load {os.getloadavg()[0]:.1f}; Python {platform.python_version()}, NumPy {version('numpy')}\n"
        )
        print(f"| {' | '.join(headings)} | Target |\n{'|---' * (len(headings) + 1)}|", flush=True)

    def row(self, *cells: object, target: str = "", met: bool = True) -> None:
        self._missed |= not met
        print(f"| {' | '.join(map(str, cells))} | {target}{'' if met else ' MISSED'} |", flush=True)

    def finish(self) -> None:
        raise SystemExit(int(self._missed))
