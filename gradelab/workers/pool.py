"""Processes that each keep a warm grader, and run tasks on it.

This is not a library's pool because, when the parent is killed, those of loky and Pebble leave their workers
running and their semaphores in /dev/shm. A worker here ends as soon as its pipe closes.
"""

import json
import os
import pickle
import signal
import subprocess
import sys
import tempfile
import threading
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from queue import Empty, SimpleQueue
from typing import TYPE_CHECKING, Any, BinaryIO, Protocol, TypeVar

from gradelab.course.layout import Course
from gradelab.sandbox.launch import Mode, Sandbox
from gradelab.sandbox.launch.process import ALLOCATOR, ENGINE, tune_for_grading
from gradelab.support.errors import GraderFault, InputError
from gradelab.workers.opening import open_grader
from gradelab.workers.versions import course_fingerprint, versions

if TYPE_CHECKING:
    from gradelab.engine.grader import Grader

Label = TypeVar("Label")
Task = Callable[["Grader"], Any]

TRIES = 3
BOOTSTRAP = (
    "import sys, json; sys.path[:] = json.loads(sys.argv[1]); import gradelab.workers.pool as w; w.serve()"
)


@dataclass(frozen=True)
class Setup:
    course: Course
    exercises: Sequence[str]
    mode: Mode
    secrets: Sequence[Path] = ()  # Besides the course's own.
    graders: str = ""  # The course's fingerprint, if results will be stored under it.


class WorkerLost(GraderFault):
    """Every worker that tried one task died of it."""


class Workers(Protocol):
    capacity: int
    versions: dict[str, str]

    def submit(self, task: Task) -> Future[Any]: ...

    def check_health(self) -> None:
        """Raise if the tasks in hand will never finish."""

    def close(self) -> None: ...


def stream(workers: Workers, tasks: Iterable[tuple[Label, Task]]) -> Iterator[tuple[Label, Future[Any]]]:
    """Each task's label and future, as it finishes. Only a few tasks are drawn ahead of the workers."""
    finished: SimpleQueue[Future[Any]] = SimpleQueue()
    running: dict[Future[Any], Label] = {}

    def drain(down_to: int) -> Iterator[tuple[Label, Future[Any]]]:
        while len(running) > down_to or not finished.empty():
            try:
                future = finished.get(timeout=1)
            except Empty:
                workers.check_health()
            else:
                yield running.pop(future), future

    for label, task in tasks:
        running[future := workers.submit(task)] = label
        future.add_done_callback(finished.put)
        yield from drain(3 * workers.capacity)
    yield from drain(0)


class LocalWorkers:
    """Worker processes on this machine. Each starts when it is first needed, and again if it dies."""

    def __init__(self, setup: Setup, jobs: int | None) -> None:
        cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
        self.capacity = jobs or cores or 1
        self.versions = versions()
        self._setup = setup
        self._threads = ThreadPoolExecutor(self.capacity)
        self._processes: dict[int, subprocess.Popen[bytes]] = {}  # By the thread that feeds each.
        self._lock = threading.Lock()
        self.is_closed = False

    def submit(self, task: Task) -> Future[Any]:
        return self._threads.submit(self._run, task)

    def check_health(self) -> None:
        """A dead worker is replaced, so there is nothing to look for."""

    def close(self) -> None:
        with self._lock:
            self.is_closed = True
        for process in list(self._processes.values()):
            _dismiss(process)
        self._threads.shutdown(cancel_futures=True)
        for process in self._processes.values():
            _reap(process)

    def _run(self, task: Task) -> Any:
        for _ in range(TRIES):
            try:
                process = self._process()
                assert process.stdout
                _send(process.stdin, task)
                result, error = pickle.load(process.stdout)  # From our own worker, never from a child.
            except (BrokenPipeError, EOFError, ValueError, pickle.UnpicklingError):
                if not self.is_closed:
                    _reap(self._processes.pop(threading.get_ident()))
                continue
            if error:
                raise error
            return result
        raise WorkerLost(f"The grading process died {TRIES} times on these files.")

    def _process(self) -> subprocess.Popen[bytes]:
        with self._lock:
            if self.is_closed:
                raise GraderFault("Grading was stopped.")
            if threading.get_ident() not in self._processes:
                path = json.dumps([os.path.dirname(ENGINE), *sys.path])
                process = self._processes[threading.get_ident()] = subprocess.Popen(
                    [sys.executable, "-P", "-c", BOOTSTRAP, path],
                    stdin=subprocess.PIPE,
                    stdout=subprocess.PIPE,
                    env=ALLOCATOR | os.environ,
                    start_new_session=True,  # Ctrl-C reaches us, and we dismiss it.
                )
                _send(process.stdin, self._setup)
            return self._processes[threading.get_ident()]


def _send(pipe: Any, value: object) -> None:
    pipe.write(pickle.dumps(value))
    pipe.flush()


def _dismiss(process: subprocess.Popen[bytes]) -> None:
    assert process.stdin
    with suppress(OSError):
        process.stdin.close()


def _reap(process: subprocess.Popen[bytes]) -> None:
    assert process.stdout
    _dismiss(process)
    process.wait()
    process.stdout.close()


def serve() -> None:
    """Run as a worker, until standard input closes. That ends even a task in progress."""
    tune_for_grading()
    requests, replies = open(os.dup(0), "rb"), open(os.dup(1), "wb")  # noqa: SIM115
    for standard in (0, 1):
        os.dup2(os.open(os.devnull, os.O_RDWR), standard)
    signal.signal(signal.SIGINT, signal.default_int_handler)
    tempfile.gettempdir()  # The first call writes a test file, which an interrupt would leave behind.
    inbox: SimpleQueue[Any] = SimpleQueue()
    with suppress(KeyboardInterrupt, BrokenPipeError):
        threading.Thread(target=_listen, args=[requests, inbox], daemon=True).start()
        try:
            _work(inbox.get(), inbox, replies)
        except (InputError, GraderFault) as error:
            while inbox.get():
                _send(replies, (None, error))
    os._exit(0)


def _work(setup: Setup, inbox: SimpleQueue[Any], replies: BinaryIO) -> None:
    course = setup.course
    sandbox = Sandbox.for_course(course, setup.mode, setup.secrets)
    with open_grader(course, sandbox, setup.exercises) as grader:
        if setup.graders and setup.graders != course_fingerprint(course):
            raise InputError("The course changed during this run. Run the same command again.")
        while task := inbox.get():
            _send(replies, (task(grader), None))


def _listen(requests: BinaryIO, inbox: SimpleQueue[Any]) -> None:
    try:
        while True:
            inbox.put(pickle.load(requests))
    except (EOFError, pickle.UnpicklingError):
        pass
    finally:
        signal.raise_signal(signal.SIGINT)
        inbox.put(None)
