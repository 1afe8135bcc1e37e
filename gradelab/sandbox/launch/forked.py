"""The grader's side of the fork server."""

import fcntl
import os
import select
import socket
import subprocess
import tempfile
import time
from contextlib import suppress
from pathlib import Path
from typing import Any

import msgspec

from gradelab.course.limits import MIB
from gradelab.sandbox.launch.process import (
    ALLOCATOR,
    END,
    ENVIRONMENT,
    HUNG_UP,
    KILLED,
    REAP,
    START,
    command,
    killed_fault,
)
from gradelab.sandbox.launch.setup import Role, SandboxSetup
from gradelab.support.errors import GraderFault


class ForkClient:
    """Asks a fork server for children. It keeps no state between two, so forks of the grader can share it."""

    def __init__(self, connection: socket.socket, role: Role) -> None:
        self._socket, self._role = connection, role

    def ready_socket(self) -> socket.socket:
        return self._socket

    def start(self) -> "ForkedProcess":
        news, pipes = self._ask(START)
        return (ParentProcess if self._role.starts_processes else ForkedProcess)(self, news["pid"], *pipes)

    def end_child(self, has_hung_up: bool) -> str:
        """How the child ended, if it did so by itself."""
        with suppress(OSError, GraderFault):
            if has_hung_up:
                return str(self._ask(REAP)[0]["ending"])
            self._socket.send(END)
            return HUNG_UP
        return KILLED  # The server is gone, and took the child with it.

    def is_alive(self) -> bool:
        return True

    def close(self) -> None:
        with suppress(OSError):
            self._socket.shutdown(socket.SHUT_RDWR)  # A fork of the grader may still have it open.
        self._socket.close()

    def _ask(self, order: bytes) -> tuple[dict[str, Any], list[int]]:
        with suppress(ConnectionError):  # The missing reply will show that the server is gone.
            self.ready_socket().send(order)
        return self._receive()

    def _receive(self) -> tuple[dict[str, Any], list[int]]:
        with suppress(ConnectionError):
            message, pipes, _, _ = socket.recv_fds(self._socket, 1 << 16, 2)
            if message:
                for pipe in pipes:
                    os.set_inheritable(pipe, False)
                return msgspec.json.decode(message), pipes
        raise GraderFault(f"The sandbox stopped: {self._last_words() or 'its server was killed'}.")

    def _last_words(self) -> str:
        return ""


class ForkServer(ForkClient):
    def __init__(self, setup: SandboxSetup) -> None:
        ours, theirs = socket.socketpair(socket.AF_UNIX, socket.SOCK_SEQPACKET)
        super().__init__(ours, setup.role)
        self._temporary = tempfile.gettempdir()
        arguments = {"setup": msgspec.to_builtins(setup), "temporary": self._temporary}
        libraries = {name: os.environ[name] for name in ["LD_LIBRARY_PATH"] if name in os.environ}
        with theirs:
            self._server = subprocess.Popen(
                command("gradelab.sandbox.launch.fork_server", **arguments),
                stdin=theirs.fileno(),
                stdout=subprocess.DEVNULL,
                stderr=subprocess.PIPE,
                cwd="/",
                env=ENVIRONMENT | ALLOCATOR | libraries,
                start_new_session=True,  # It must outlive a killed grader, to clean up.
            )
        self._greeting: dict[str, str] = {}

    def greeting(self) -> dict[str, str]:
        """Waits for the server to start. Holds "confinement", or else "unavailable" with the reason."""
        self._greeting = self._greeting or self._receive()[0]
        return self._greeting

    def ready_socket(self) -> socket.socket:
        if "unavailable" in self.greeting():
            raise GraderFault(f"The sandbox did not start: {self._greeting['unavailable']}.")
        return self._socket

    def is_alive(self) -> bool:
        return self._server.poll() is None

    def close(self) -> None:
        super().close()
        with self._server:  # Waits for it.
            pass
        if self._server.returncode and "home" in self._greeting:
            from gradelab.sandbox.launch.scratch import remove

            remove(list(filter(os.path.exists, [os.path.join(self._temporary, self._greeting["home"])])))

    def _last_words(self) -> str:
        assert self._server.stderr
        return self._server.stderr.read().decode(errors="replace").strip().rpartition("\n")[2]


class ForkedProcess:
    def __init__(self, server: ForkClient, pid: int, requests: int, replies: int) -> None:
        self._server, self.pid, self._ending = server, pid, HUNG_UP
        self._requests, self._replies = requests, replies
        self._has_hung_up = self.was_killed = False
        self._cpu_clock = (~pid << 3) | 2  # What clock_getcpuclockid() would return.
        os.set_blocking(requests, False)
        with suppress(PermissionError):  # Fewer wake-ups for large arrays, if the user's quota allows.
            for pipe in (requests, replies):
                fcntl.fcntl(pipe, fcntl.F_SETPIPE_SZ, MIB)

    def write(self, data: memoryview, timeout: float) -> int:
        try:
            return os.write(self._requests, data)
        except BlockingIOError:
            return self.write(data, 0) if select.select([], [self._requests], [], timeout)[1] else 0
        except BrokenPipeError:
            return len(data)  # The next read finds the child gone.

    def read(self, timeout: float) -> bytes | None:
        if not select.select([self._replies], [], [], timeout)[0]:
            return None
        data = os.read(self._replies, 1 << 16)
        self._has_hung_up = not data
        return data

    def cpu_seconds(self) -> float:
        try:
            return time.clock_gettime(self._cpu_clock)
        except OSError:  # Only the server's death lets the child be reaped; the next read will say so.
            return 0

    def is_waiting(self) -> bool:
        try:
            threads = os.listdir(f"/proc/{self.pid}/task")
        except OSError:  # gVisor drops this folder as soon as the child ends. The next read will say so.
            return False
        for thread in threads:
            with suppress(OSError):
                if (
                    Path(f"/proc/{self.pid}/task/{thread}/stat").read_bytes().rpartition(b") ")[2][:1]
                    in b"RD"
                ):
                    return False
        return True

    def stop(self) -> None:
        self._ending = self._server.end_child(self._has_hung_up)
        os.close(self._requests)
        os.close(self._replies)

    def ending(self) -> str:
        self.was_killed = self._ending == KILLED
        if self.was_killed:
            raise killed_fault()
        return self._ending


class ParentProcess(ForkedProcess):
    """A child whose tests may start processes."""

    def cpu_seconds(self) -> float:
        from gradelab.sandbox.launch import family

        return super().cpu_seconds() + family.cpu_seconds(self.pid)

    def is_waiting(self) -> bool:
        from gradelab.sandbox.launch import family

        return super().is_waiting() and not family.is_running(self.pid)
