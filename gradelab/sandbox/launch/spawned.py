"""Unconfined children, for where there is no fork or no way to confine. The protocol is the same."""

import ctypes
import os
import subprocess
import sys
import tempfile
import threading
import time
from contextlib import suppress
from functools import partial
from queue import Empty, Queue

import psutil
from msgspec import to_builtins

from gradelab.course.limits import MIB
from gradelab.sandbox.launch import family
from gradelab.sandbox.launch.process import (
    ENDING_SECONDS,
    ENVIRONMENT,
    HUNG_UP,
    KILLED,
    command,
    describe_exit,
    killed_fault,
)
from gradelab.sandbox.launch.setup import ANSWER, SandboxSetup
from gradelab.sandbox.loading.workspace import copy_data, link_data

NO_ERROR_DIALOGS = 0x8003
NOT_PASSED_ON = ("PYTHONPATH", "CANVAS_API_TOKEN")


class Spawner:
    """Keeps one child starting while another works, since an interpreter is slow to start."""

    def __init__(self, setup: SandboxSetup) -> None:
        if sys.platform == "win32":  # Children inherit this. A dialog would keep a crashed one alive.
            ctypes.windll.kernel32.SetErrorMode(NO_ERROR_DIALOGS)
        self._home = tempfile.TemporaryDirectory(prefix="gradelab-", ignore_cleanup_errors=True)
        data = os.path.join(os.path.realpath(self._home.name), "data")
        copy_data(setup.data, data, setup.role.files)
        self._spawn = partial(SpawnedProcess, setup, data)
        self._spare = self._spawn()

    def start(self) -> "SpawnedProcess":
        process, self._spare = self._spare, self._spawn()
        return process

    def is_alive(self) -> bool:
        return True

    def close(self) -> None:
        self._spare.stop()
        self._home.cleanup()


class SpawnedProcess:
    """Threads carry the pipes, because Windows cannot wait on one with a timeout."""

    def __init__(self, setup: SandboxSetup, data: str) -> None:
        self._limits = setup.limits
        self._scratch = tempfile.TemporaryDirectory(prefix="gradelab-", ignore_cleanup_errors=True)
        scratch = os.path.realpath(self._scratch.name)
        link_data(data, scratch)
        # Nothing is forked from this child, so only Matplotlib is worth it: its font list is kept in HOME.
        # Tests, though, are watched for changes to the packages that they use.
        packages = [name for name in setup.packages if name == "matplotlib" or setup.role != ANSWER]
        role, self._has_family = to_builtins(setup.role), setup.role.starts_processes
        inherited = {name: value for name, value in os.environ.items() if name not in NOT_PASSED_ON}
        self._child = subprocess.Popen(
            command("gradelab.sandbox.child.spawned", packages=packages, data=data, role=role),
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            cwd=scratch,
            env=inherited | ENVIRONMENT | dict.fromkeys(("TMPDIR", "TEMP", "TMP"), scratch),
        )
        self.pid, self._usage = self._child.pid, psutil.Process(self._child.pid)
        self._loaded_bytes = 0
        self._ending = ""  # If we ended it: why.
        self._has_hung_up = self.was_killed = False
        self._last_sample = (time.monotonic(), 0.0)
        self._outbox: Queue[bytes] = Queue()
        self._inbox: Queue[bytes] = Queue()
        self._room = threading.Semaphore(64)
        for pump in (self._pump_requests, self._pump_replies):
            threading.Thread(target=pump, daemon=True).start()

    def _pump_requests(self) -> None:
        assert self._child.stdin
        with suppress(OSError), self._child.stdin as pipe:
            while data := self._outbox.get():
                pipe.write(data)
                pipe.flush()

    def _pump_replies(self) -> None:
        assert self._child.stdout
        with suppress(OSError), self._child.stdout as pipe:
            while self._room.acquire() and (data := os.read(pipe.fileno(), 1 << 16)):
                self._inbox.put(data)
        self._inbox.put(b"")

    def write(self, data: memoryview, timeout: float) -> int:
        self._outbox.put(bytes(data))
        return len(data)

    def read(self, timeout: float) -> bytes | None:
        try:
            data = self._inbox.get(timeout=timeout)
        except Empty:
            self._enforce_memory()
            return None
        self._room.release()
        self._has_hung_up = not data
        self._loaded_bytes = self._loaded_bytes or self._memory()
        return data

    def _memory(self) -> int:
        with suppress(psutil.Error):
            return int(self._usage.memory_info().rss)
        return 0

    def _enforce_memory(self) -> None:
        if self._loaded_bytes and self._memory() > self._loaded_bytes + self._limits.memory_mib * MIB:
            self._ending = f"used more than {self._limits.memory_mib} MiB of memory"
            self._child.kill()

    def cpu_seconds(self) -> float:
        with suppress(psutil.Error):
            return sum(self._usage.cpu_times()[:2]) + (self._has_family and family.cpu_seconds(self.pid))
        return 0

    def is_waiting(self) -> bool:
        # No portable call tells asleep from waiting for a core, but a starved child still gets some time.
        (then, before), now, used = self._last_sample, time.monotonic(), self.cpu_seconds()
        if used > before:
            self._last_sample = (now, used)
        return used - before < 0.05 * (now - then) and now - then > 0.25

    def stop(self) -> None:
        for process in family.descendants(self.pid) if self._has_family else ():
            with suppress(psutil.Error):
                process.kill()
        with suppress(subprocess.TimeoutExpired):
            self._child.wait(ENDING_SECONDS if self._has_hung_up else 0)
        if self._child.returncode is None:
            self._ending = self._ending or HUNG_UP
            self._child.kill()
            self._child.wait()
        self._outbox.put(b"")
        self._room.release(1 << 10)
        self._scratch.cleanup()

    def ending(self) -> str:
        ending = self._ending or describe_exit(self._child.returncode)
        self.was_killed = ending == KILLED
        if self.was_killed:
            raise killed_fault()
        return ending
