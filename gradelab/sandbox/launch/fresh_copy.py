"""Runs a function in a fork of this process, so that nothing which it changes is seen again."""

import ctypes
import os
import signal
import socket
import sys
from collections.abc import Callable
from contextlib import suppress
from importlib import import_module
from multiprocessing import Pipe
from multiprocessing.connection import Connection
from multiprocessing.reduction import recv_handle, send_handle
from typing import TypeVar

from gradelab.sandbox.launch import Sandbox
from gradelab.sandbox.launch.forked import ForkClient
from gradelab.sandbox.launch.process import PR_SET_PDEATHSIG
from gradelab.sandbox.launch.setup import Role
from gradelab.sandbox.wire.classes import is_in_library
from gradelab.support.errors import GraderFault, InputError

Result = TypeVar("Result")
_prctl = ctypes.CDLL(None).prctl


def in_fresh_copy(sandbox: Sandbox, work: Callable[[], Result]) -> Result:
    """`work` may start children from `sandbox`. Its result is pickled, which is safe: the fork is our own."""
    sandbox.settle()
    ours, theirs = Pipe()
    parent = os.getpid()
    if not (pid := os.fork()):
        try:
            _prctl(PR_SET_PDEATHSIG, signal.SIGKILL, 0, 0, 0)
            if os.getppid() == parent:
                _work_as_copy(sandbox, work, theirs)
        finally:
            os._exit(0)
    theirs.close()
    try:
        while (message := ours.recv())[0] == "launcher":
            # A launcher that the copy started would end with it, so this process starts it.
            server = sandbox.launcher(*message[1])
            assert isinstance(server, ForkClient)
            send_handle(ours, server.ready_socket().fileno(), pid)
    except BaseException as error:
        os.kill(pid, signal.SIGKILL)
        os.waitpid(pid, 0)
        sandbox.close()  # The copy may have been in the middle of an exchange with a launcher.
        if isinstance(error, EOFError | ConnectionError):
            raise GraderFault("The grading process died while it ran the checks.") from None
        raise
    finally:
        ours.close()
    with suppress(ChildProcessError):
        os.waitpid(pid, 0)
    if message[0] == "error":
        raise message[1]
    for name in message[2]:  # Or every copy would import it again.
        with suppress(Exception):
            import_module(name)
    return message[1]  # type: ignore[no-any-return]


def _is_installed(name: str) -> bool:
    return name.startswith("gradelab.") or is_in_library(name)


def _work_as_copy(sandbox: Sandbox, work: Callable[[], object], parent: Connection) -> None:
    def borrow(packages: set[str], role: Role) -> ForkClient:
        parent.send(("launcher", (packages, role)))
        return ForkClient(socket.socket(fileno=recv_handle(parent)), role)

    sandbox.borrow = borrow
    for stream in (1, 2):  # What a hidden test prints, or a process that it starts, is for nobody.
        os.dup2(os.open(os.devnull, os.O_WRONLY), stream)
    known = len(sys.modules)
    try:
        result = work()
        imported = list(sys.modules)[known:] if len(sys.modules) > known else []
        parent.send(("result", result, [name for name in imported if _is_installed(name)]))
    except (GraderFault, InputError, KeyboardInterrupt) as error:
        parent.send(("error", error))
    except BaseException as error:
        parent.send(("error", GraderFault(f"The grader failed: {error!r}")))
