"""Refuses processes, the network and outside files in the same way on every platform, and reports it.

This is not the confinement: an answer can get round an audit hook, and then meets the kernel's rules.
It lets a student see at home what marking will refuse, and tells the grader even if the error is caught.
"""

import errno
import os
import sys
from collections.abc import Callable
from traceback import walk_stack
from typing import Any, NoReturn

from gradelab.sandbox.loading import libraries
from gradelab.sandbox.loading.refusals import ADVICE, FORBIDDEN, NETWORK, OUTSIDE_FILE, PROCESS

PROCESS_EVENTS = """subprocess.Popen os.fork os.forkpty os.exec os.posix_spawn os.spawn os.system os.startfile
    _winapi.CreateProcess _posixsubprocess.fork_exec"""
NETWORK_EVENTS = "socket.__new__ socket.getaddrinfo socket.gethostbyname socket.gethostbyaddr"
REFUSED_EVENTS = (
    dict.fromkeys(PROCESS_EVENTS.split(), PROCESS)
    | dict.fromkeys(NETWORK_EVENTS.split(), NETWORK)
    | dict.fromkeys(["os.kill", "os.killpg", "os.link", "os.symlink"], FORBIDDEN)
)
READING_EVENTS = ("os.listdir", "os.scandir")
# By event: how many of its first arguments are paths that it changes.
WRITING_EVENTS = {"os.rename": 2} | dict.fromkeys(
    ["os.mkdir", "os.remove", "os.rmdir", "os.truncate", "os.chmod", "os.chown", "os.utime"], 1
)
EVENTS = frozenset(["open", *REFUSED_EVENTS, *READING_EVENTS, *WRITING_EVENTS])
WRITING_FLAGS = os.O_WRONLY | os.O_RDWR | os.O_CREAT | os.O_TRUNC
# Libraries look here to learn about the machine, and carry on if they may not.
SYSTEM_FOLDERS = "/proc /sys /etc /dev /usr /lib /lib64 /System /Library /private/etc"
# These modules, too, only ask about the machine.
PROBING_MODULES = (
    *("platform", "uuid", "ctypes.util", "psutil", "threadpoolctl", "matplotlib.font_manager"),
    *("joblib.externals.loky.backend.context", "numpy.testing._private.utils"),
)
COMMAND_NOT_FOUND = 127 << 8


class Guard:
    def __init__(self) -> None:
        self.on_refusal: Callable[[str], None] = lambda what: None
        # Says whether a test, and not the answer, is making a link or (if given True) starting a process.
        self.excuses: Callable[[bool], bool] = lambda is_process: False
        self._real_system = os.system
        self._writable = self._readable = tuple[str, ...]()

    def prepare(self, scratch: str, data: str) -> None:
        """Answers may write in `scratch`, and read `data` and the Python installation."""
        installation = [*sys.path, sys.prefix, sys.base_prefix, libraries.ENGINE]
        system = [*SYSTEM_FOLDERS.split(), os.environ.get("SYSTEMROOT", "/usr")]
        self._writable = (_as_folder(scratch), _as_folder(os.devnull), _as_folder("/dev/stdout"))
        self._readable = (*self._writable, *map(_as_folder, [data, *installation, *system]))
        os.system = self._system
        libraries.patch("multiprocessing.process", self._patch_processes)

    def install(self) -> None:
        """Guard this process for good."""
        check = self._check

        def hook(event: str, arguments: tuple[Any, ...]) -> None:
            if event in EVENTS:  # Python has many more, such as one for each call of id().
                check(event, arguments)

        sys.addaudithook(hook)

    def refuse(self, what: str, path: str | None = None) -> NoReturn:
        self.on_refusal(what)
        message = f"An answer may not {what} when it is graded. {ADVICE[what]}"
        raise PermissionError(errno.EACCES, message, path) if path else PermissionError(message)

    def _check(self, event: str, arguments: tuple[Any, ...]) -> None:
        if libraries.is_importing():
            return
        if event in REFUSED_EVENTS:
            is_process = REFUSED_EVENTS[event] == PROCESS
            if not (_is_harmless() or ((is_process or event == "os.symlink") and self.excuses(is_process))):
                self.refuse(REFUSED_EVENTS[event])
            return
        is_writing = event in WRITING_EVENTS or (event == "open" and bool(arguments[2] & WRITING_FLAGS))
        for path in arguments[: WRITING_EVENTS.get(event, 1)]:
            if isinstance(path, str | bytes | os.PathLike):
                name = os.fsdecode(path)
                if self._is_outside(event, name, is_writing) and not _is_harmless():
                    self.refuse(OUTSIDE_FILE, name)

    def _is_outside(self, event: str, path: str, is_writing: bool) -> bool:
        """False also where the call is bound to fail by itself, with an error that the answer may expect."""
        path = os.path.abspath(path)
        if not is_writing:
            return not _as_folder(path).startswith(self._readable) and _may_exist(path)
        if event == "os.mkdir" and os.path.exists(path):
            return False
        # The course's data is linked into the scratch folder. Only removing a link leaves its file alone.
        folder, name = os.path.split(path)
        if event in ("os.remove", "os.rename"):
            path = os.path.join(os.path.realpath(folder), name)
        elif folder != "/dev":
            path = os.path.realpath(path)
        return not _as_folder(path).startswith(self._writable) and _may_exist(folder)

    def _system(self, command: object) -> int:
        """`os.system("clear")` is common and harmless, and its callers expect a status, not an exception."""
        if self.excuses(True):
            return self._real_system(command)  # type: ignore[arg-type]
        if str(command).strip() not in ("clear", "cls"):
            self.on_refusal(PROCESS)
        return COMMAND_NOT_FOUND

    def _patch_processes(self, module: Any) -> None:
        """Some of multiprocessing's ways to start a process raise no audit event."""
        module.BaseProcess.start = lambda _: self.refuse(PROCESS)


def _as_folder(path: str) -> str:
    return os.path.join(os.path.normcase(os.path.abspath(path)), "")


def _may_exist(path: str) -> bool:
    try:
        os.stat(path)
    except (OSError, ValueError) as error:
        return isinstance(error, PermissionError)
    return True


def _is_harmless() -> bool:
    """Whether the caller only asks about the machine, or makes the pair of sockets that asyncio needs."""
    return any(
        (module := frame.f_globals.get("__name__")) in PROBING_MODULES
        or (module == "socket" and frame.f_code.co_name.endswith("socketpair"))
        for frame, _ in walk_stack(sys._getframe())
    )


GUARD = Guard()
