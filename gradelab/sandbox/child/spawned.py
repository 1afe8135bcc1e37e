"""Where an unconfined child starts."""

import os
import signal
import threading
from typing import Any, NoReturn

import psutil
from msgspec import convert

from gradelab.sandbox.child.environment import prepare
from gradelab.sandbox.child.guard import GUARD
from gradelab.sandbox.child.requests import serve
from gradelab.sandbox.launch.setup import Role


def main(packages: list[str], data: str, role: dict[str, Any]) -> NoReturn:
    """A spawned child: it talks over its standard streams, which the answer then finds empty."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is for the grader, which then ends this process.
    requests, replies, null = os.dup(0), os.dup(1), os.open(os.devnull, os.O_RDWR)
    prepare(packages, convert(role, Role), is_forked=False)
    for standard in range(3):
        os.dup2(null, standard)
    threading.Thread(target=_exit_with, args=[psutil.Process(os.getppid())], daemon=True).start()
    # Only now, since Matplotlib keeps its list of fonts in the real home folder and is slow to make another.
    os.environ.update(HOME=os.getcwd(), USERPROFILE=os.getcwd())
    GUARD.prepare(os.getcwd(), data)
    GUARD.install()
    serve(requests, replies)


def _exit_with(parent: psutil.Process) -> None:
    psutil.wait_procs([parent])
    os._exit(0)
