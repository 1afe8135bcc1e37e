"""The fork server: a clean interpreter with NumPy loaded, from which confined children are forked.

It never sees a seed, a grader or an answer. It takes orders from the socket on its standard input, and
hands out one child at a time. When the grader goes, however it goes, so does all of this.
"""

import ctypes
import gc
import os
import select
import signal
import socket
import tempfile
import threading
import time
from contextlib import suppress
from typing import Any, NamedTuple

from msgspec import convert, json

from gradelab.course.limits import MIB, SCRATCH_BYTES, SCRATCH_FILES, THREADS
from gradelab.sandbox.child import environment
from gradelab.sandbox.child import requests as child
from gradelab.sandbox.child.guard import GUARD
from gradelab.sandbox.launch import scratch
from gradelab.sandbox.launch.confine import NO_SECCOMP, REPLIES, REQUESTS, Confiner, reserve_pipe_numbers
from gradelab.sandbox.launch.file_access import Unavailable
from gradelab.sandbox.launch.process import ENDING_SECONDS, HUNG_UP, REAP, START, describe_exit
from gradelab.sandbox.launch.setup import SandboxSetup
from gradelab.sandbox.loading import workspace
from gradelab.support.text import printable

WATCH_SECONDS = 0.02
REHEARSALS = 3  # Python rewrites code that has run a few times, and should do so before the forks.
CANNOT_CONFINE = 71  # The exit status of a child whose confinement the kernel refused.

_libc_fork = ctypes.PyDLL(None).fork


class Forked(NamedTuple):
    pid: int
    pipes: list[int]


def main(setup: dict[str, Any], temporary: str) -> None:
    home = os.path.realpath(tempfile.mkdtemp(prefix="gradelab-", dir=temporary))
    try:
        with suppress(ConnectionError):
            _run(socket.socket(fileno=0), convert(setup, SandboxSetup), home)
    finally:
        scratch.remove([home])
    os._exit(0)


def _run(grader: socket.socket, setup: SandboxSetup, home: str) -> None:
    folder, data = os.path.join(home, "scratch"), os.path.join(home, "data")
    os.chmod(home, 0o711)
    os.mkdir(folder, 0o700)
    os.chdir(folder)
    workspace.copy_data(setup.data, data, setup.role.files)
    os.umask(0o077)
    os.environ.update(HOME=folder, TMPDIR=folder, MPLCONFIGDIR=folder)
    reserve_pipe_numbers()
    environment.prepare(setup.packages, setup.role)
    for _ in range(REHEARSALS):
        child.rehearse()
    scratch.remove(scratch.contents(folder))
    try:
        confiner = Confiner(folder, data, setup)
        GUARD.prepare(folder, data)
        gc.freeze()  # Keeps the collector in a child from copying every page.
        first = _fork(confiner)
        _require_confined(first)
    except Unavailable as reason:
        grader.send(json.encode({"unavailable": printable(str(reason))}))
        return
    grader.send(json.encode({"confinement": confiner.file_rules.name, "home": os.path.basename(home)}))
    _serve(grader, confiner, first, folder, data, setup)


def _require_confined(first: Forked) -> None:
    """Some machines have libseccomp and refuse its filters: WSL 1, and containers that emulate a CPU."""
    poll = select.poll()
    poll.register(first.pipes[1], select.POLLIN)
    if not poll.poll()[0][1] & select.POLLIN:  # It ended without saying that it is ready.
        ended = os.waitid(os.P_PID, first.pid, os.WEXITED | os.WNOWAIT)
        if ended and ended.si_status in (CANNOT_CONFINE, signal.SIGSYS):
            raise Unavailable(NO_SECCOMP)


def _serve(
    grader: socket.socket, confiner: Confiner, spare: Forked, folder: str, data: str, setup: SandboxSetup
) -> None:
    def written() -> list[str]:
        return scratch.contents(folder) + confiner.file_rules.strays()

    def lay_out() -> None:
        os.mkdir(working := os.path.join(folder, workspace.WORKING_FOLDER))
        os.chmod(working, 0o777)  # The answer may run as another user.
        workspace.link_data(data, folder)

    shared = scratch.Folder(folder, lay_out)
    has_family = setup.role.starts_processes
    try:
        while grader.recv(1) == START:
            current, spare, order, excess = spare, _fork_after_handing(grader, spare, confiner), b"", ""
            try:
                while not select.select([grader], [], [], WATCH_SECONDS)[0]:
                    if excess := excess or _excess(current.pid, written(), setup):
                        (os.killpg if has_family else os.kill)(current.pid, signal.SIGKILL)
                order = grader.recv(1)
            finally:
                ending = _end(current.pid, ENDING_SECONDS if order == REAP else 0)
                if has_family:
                    _end_group(current.pid)
                shared.clear()
                scratch.remove(confiner.file_rules.strays())
            if order == REAP:
                grader.send(json.encode({"ending": excess or ending}))
    finally:
        _end(spare.pid)


def _fork_after_handing(grader: socket.socket, ready: Forked, confiner: Confiner) -> Forked:
    """Hands a child to the grader, and forks the next while that one works."""
    socket.send_fds(grader, [json.encode({"pid": ready.pid})], ready.pipes)
    for pipe in ready.pipes:
        os.close(pipe)
    return _fork(confiner)


def _fork(confiner: Confiner) -> Forked:
    requests, to_child = os.pipe()
    from_child, replies = os.pipe()
    if pid := _fork_quickly():
        os.close(requests)
        os.close(replies)
        return Forked(pid, [to_child, from_child])
    try:
        try:
            confiner.enter(requests, replies)
        except Exception:
            os._exit(CANNOT_CONFINE)
        GUARD.install()
        child.serve(REQUESTS, REPLIES)
    finally:
        os._exit(70)


def _fork_quickly() -> int:
    """os.fork() tidies up after other threads, which touches many pages that the child must then copy."""
    pid: int = _libc_fork() if threading.active_count() == 1 else -1
    return pid if pid >= 0 else os.fork()


def _excess(pid: int, written: list[str], setup: SandboxSetup) -> str:
    """The limit that the child has passed, among those that the kernel does not enforce."""
    if scratch.overfull(written):
        return f"wrote more than {SCRATCH_BYTES // MIB} MiB or {SCRATCH_FILES} files"
    with suppress(FileNotFoundError, ProcessLookupError):  # gVisor drops the folder when the child ends.
        if len(os.listdir(f"/proc/{pid}/task")) > THREADS:
            return f"started more than {THREADS} threads"
    if setup.role.starts_processes:
        from gradelab.sandbox.launch import family

        return family.excess(pid, setup.limits)
    return ""


def _end_group(leader: int) -> None:
    """Ends the processes that a child started. They cannot leave its group, and are now ours to wait for."""
    with suppress(ProcessLookupError, ChildProcessError):
        os.killpg(leader, signal.SIGKILL)
        while True:
            os.waitpid(-leader, 0)


def _end(pid: int, patience: float = 0) -> str:
    """Ends a child. If it ends by itself within `patience` seconds, this says how."""
    deadline = time.monotonic() + patience
    while time.monotonic() < deadline:
        if (ended := os.waitpid(pid, os.WNOHANG))[0]:
            return describe_exit(os.waitstatus_to_exitcode(ended[1]))
        time.sleep(0.001)
    os.kill(pid, signal.SIGKILL)
    os.waitpid(pid, 0)
    return HUNG_UP
