"""What the grader needs of a child process, and how an interpreter is started for one."""

import gc
import json
import os
import signal
import sys
from importlib.util import find_spec
from typing import Any, Protocol

from gradelab.course.limits import MIB
from gradelab.support.errors import GraderFault

ENGINE = os.path.realpath(os.path.join(os.path.realpath(__file__), "../../.."))
PR_SET_PDEATHSIG = 1
KILLED, EXITED = "was killed", "ended Python"
OUT_OF_MEMORY = 72  # The exit status of a child that reached its memory limit while loading.
HUNG_UP = "closed its connection to the grader"
# The orders that a fork server takes. REAP ends a child that has hung up, and says how it ended.
START, END, REAP = b"s", b"x", b"h"
# How long a child that has hung up gets to end by itself, which shows how it ended.
ENDING_SECONDS = 2
ONE_THREAD = dict.fromkeys(
    ["OPENBLAS_NUM_THREADS", "OMP_NUM_THREADS", "MKL_NUM_THREADS", "VECLIB_MAXIMUM_THREADS"], "1"
)
# Has glibc keep some spare pages. If it gave them back, they would be faulted in again for every array.
ALLOCATOR = {"MALLOC_ARENA_MAX": "1", "MALLOC_TOP_PAD_": str(4 * MIB), "MALLOC_MMAP_THRESHOLD_": str(4 * MIB)}
ENVIRONMENT = ONE_THREAD | {"MPLBACKEND": "agg", "PYTHONHASHSEED": "0", "PYTHONUTF8": "1"}
# The engine's folder may be the course's too, so it is on the path only until the package is imported.
BOOTSTRAP = """
import gc, sys, json
gc.disable()  # Until the imports are done, which make no garbage.
module, engine, packages, arguments = json.loads(sys.argv.pop())
sys.path.insert(0, engine)
import gradelab
sys.path[:] = sys.path[1:] + packages
__import__(module, fromlist=["main"]).main(**arguments)
"""


class Process(Protocol):
    pid: int
    was_killed: bool  # By the machine, as when it is short of memory. Known once `ending` has been called.

    def write(self, data: memoryview, timeout: float) -> int:
        """Send what fits within `timeout`, and say how much that was."""

    def read(self, timeout: float) -> bytes | None:
        """What has arrived: None if nothing did in time, empty if the child is gone."""

    def cpu_seconds(self) -> float: ...

    def is_waiting(self) -> bool:
        """Whether it is idle by choice, rather than for want of a core."""

    def stop(self) -> None: ...

    def ending(self) -> str:
        """How a stopped child ended, in words that complete "your code ...". Raises GraderFault if killed."""


def killed_fault() -> GraderFault:
    """An answer cannot send a signal, not even to itself, so this is no fault of the answer."""
    return GraderFault("The machine killed the answer's process, perhaps for want of memory. Try again.")


def tune_for_grading() -> None:
    """Call this before NumPy and pytest load."""
    os.environ.update(ONE_THREAD)  # Checks use small arrays; BLAS threads would only fight the children.
    gc.set_threshold(50_000)  # Importing and collecting make many objects, and next to no garbage.


def command(module: str, **arguments: Any) -> list[str]:
    """Run `module.main(**arguments)` in an interpreter that sees installed packages and nothing else."""
    folders = [path for path in sys.path if os.path.basename(path) in ("site-packages", "dist-packages")]
    numpy = find_spec("numpy")
    if numpy and numpy.origin:
        folders.append(os.path.dirname(os.path.dirname(numpy.origin)))
    plan = [module, os.path.dirname(ENGINE), list(dict.fromkeys(folders)), arguments]
    # On Windows a virtual environment's python.exe is a launcher, whose process is not the one to watch.
    python = getattr(sys, "_base_executable", sys.executable)
    return [python, "-S", "-P", "-c", BOOTSTRAP, json.dumps(plan)]


def describe_exit(code: int) -> str:
    if code == -9:
        return KILLED
    if code == OUT_OF_MEMORY:
        return "needed more memory than an answer may use"
    if code < 0:
        return f"crashed Python ({signal.strsignal(-code)})"
    if code >= 0xC0000000:
        return f"crashed Python (Windows status {code:#x})"
    return f"{EXITED} (exit status {code})"
