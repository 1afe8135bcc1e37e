"""Everything that happens to a forked child before it sees an answer."""

import ctypes
import os
import resource
import signal
import struct
from contextlib import suppress

from gradelab.course.limits import FILE_BYTES, MIB, OPEN_FILES
from gradelab.sandbox.launch import file_access
from gradelab.sandbox.launch.process import PR_SET_PDEATHSIG
from gradelab.sandbox.launch.setup import SandboxSetup

PR_SET_SECCOMP, PR_SET_CHILD_SUBREAPER, PR_SET_NO_NEW_PRIVS = 22, 36, 38
SECCOMP_MODE_FILTER = 2
BPF_INSTRUCTION_BYTES = 8
REQUESTS, REPLIES = 3, 4
NO_SECCOMP = "the kernel does not let a process restrict itself with seccomp"


def reserve_pipe_numbers() -> None:
    """Call this before importing any library that could keep a file open under one of those numbers."""
    while os.open(os.devnull, os.O_RDONLY) < REPLIES:
        pass


def _open_files() -> dict[int, tuple[str, int]]:
    """The path and position of each file that an imported library keeps open, such as a database."""
    links = {int(name): f"/proc/self/fd/{name}" for name in os.listdir("/proc/self/fd")}
    return {
        number: (os.readlink(link), os.lseek(number, 0, os.SEEK_CUR))
        for number, link in links.items()
        if number > REPLIES and os.path.isfile(link)
    }


class Confiner:
    def __init__(self, scratch: str, data: str, setup: SandboxSetup) -> None:
        try:
            from gradelab.sandbox.launch.syscalls import compile_filter
        except RuntimeError as error:
            raise file_access.Unavailable("libseccomp is not installed") from error
        try:
            program = compile_filter(setup.role)
        except OSError as error:
            raise file_access.Unavailable(NO_SECCOMP) from error
        self._program = ctypes.create_string_buffer(program)
        self._filter = ctypes.create_string_buffer(
            struct.pack("HP", len(program) // BPF_INSTRUCTION_BYTES, ctypes.addressof(self._program))
        )
        self._libc_prctl = ctypes.CDLL(None).prctl
        self._libc_prctl.argtypes = [ctypes.c_int, *[ctypes.c_ulong] * 4]
        self._scratch = scratch
        self._server = os.getpid()
        self._starts_processes = setup.role.starts_processes
        if self._starts_processes:
            self._prctl(PR_SET_CHILD_SUBREAPER, 1)
        self._library_files = _open_files()
        self.file_rules = file_access.build(scratch, data, setup)
        with open("/proc/self/statm") as usage:
            mapped = int(usage.read().split()[0]) * resource.getpagesize()
        self._limits = {
            resource.RLIMIT_AS: mapped + setup.limits.memory_mib * MIB,
            resource.RLIMIT_FSIZE: FILE_BYTES,
            resource.RLIMIT_NOFILE: OPEN_FILES,
            resource.RLIMIT_CORE: 0,
        }

    def enter(self, requests: int, replies: int) -> None:
        """Confine this process for good. The two pipes become REQUESTS and REPLIES; all else is closed."""
        null = os.open(os.devnull, os.O_RDWR)
        os.chdir(self._scratch)
        self.file_rules.enter()
        for source, target in ((null, 0), (null, 1), (null, 2), (requests, REQUESTS), (replies, REPLIES)):
            os.dup2(source, target)
        os.closerange(REPLIES + 1, 256)
        for number, (path, position) in self._library_files.items():
            with suppress(OSError):  # Opened anew, so that the rules apply and no position is shared.
                if (opened := os.open(path, os.O_RDONLY)) != number:
                    os.dup2(opened, number)
                    os.close(opened)
                os.lseek(number, position, os.SEEK_SET)
        for limit, value in self._limits.items():
            resource.setrlimit(limit, (value, value))
        self._prctl(PR_SET_PDEATHSIG, signal.SIGKILL)  # Not earlier: a change of user clears it.
        if os.getppid() != self._server:
            os._exit(0)
        if self._starts_processes:  # They stay in its group and below it, where they are counted and ended.
            os.setpgid(0, 0)
            self._prctl(PR_SET_CHILD_SUBREAPER, 1)
        self._prctl(PR_SET_NO_NEW_PRIVS, 1)
        self._prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, ctypes.addressof(self._filter))

    def _prctl(self, option: int, first: int, second: int = 0) -> None:
        if self._libc_prctl(option, first, second, 0, 0):
            raise OSError(f"prctl({option}) failed")
