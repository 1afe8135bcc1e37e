"""What every answer finds in its process before it is loaded."""

import builtins
import gc
import os
import site
import sys
import threading
from collections.abc import Callable, Iterable
from importlib import import_module
from typing import NoReturn

import numpy as np

from gradelab.course.limits import MIB
from gradelab.sandbox.launch.setup import Role
from gradelab.sandbox.loading import libraries

# A thread's stack counts toward the memory limit, and the usual 8 MiB would leave room for few threads.
THREAD_STACK_BYTES = 2 * MIB


def _refuse(what: str) -> Callable[..., NoReturn]:
    def refuse(*_: object, **__: object) -> NoReturn:
        raise RuntimeError(f"{what} waits for the keyboard, and nobody is there during grading. Remove it.")

    return refuse


def prepare(packages: Iterable[str], role: Role, is_forked: bool = True) -> None:
    """Set up what every answer finds, before any is loaded."""
    for add_builtins in (site.setquit, site.sethelper, site.setcopyright):
        add_builtins()
    real_input, builtins.input = builtins.input, _refuse("input()")
    sys.breakpointhook = _refuse("breakpoint()")
    threading.stack_size(THREAD_STACK_BYTES)
    os.environ["JOBLIB_MULTIPROCESSING"] = "0"  # scikit-learn's n_jobs then needs no process.
    libraries.IMPORTS.install()
    libraries.preload(packages)
    if role.pytest_arguments:
        from gradelab.sandbox.inside import tests

        builtins.input = real_input  # A test may feed it through sys.stdin.
        tests.prepare(role, is_forked)
    if role.runs_cells:
        import_module("gradelab.sandbox.inside.cells")
    # BLAS maps its buffers on first use, which should not count against an answer's memory.
    np.linalg.inv(np.eye(200) @ np.eye(200))
    gc.freeze()
    gc.enable()
