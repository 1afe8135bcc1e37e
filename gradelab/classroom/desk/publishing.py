"""Keeps an output folder's gradebook, upload and pages up to date with its decision files.

That takes time in proportion to the class, so another process does it and the desk's pages never wait.
It starts from the files alone, as batch does, and finishes its work even if the desk is killed.
"""

import multiprocessing
import signal
import threading
import time
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from multiprocessing.connection import Connection
from pathlib import Path
from typing import NamedTuple

from gradelab.classroom.batch.folder import FolderBusy
from gradelab.classroom.batch.graded_folder import GradedFolder
from gradelab.classroom.term.slip_days import update_term_of
from gradelab.findings import Finding
from gradelab.support.errors import InputError

PAUSE_SECONDS = 0.2  # Between two rounds, so that a batch can get the folder's lock.


class Publication(NamedTuple):
    """How a round of publishing ended."""

    notes: Sequence[Finding] = ()  # The findings that are on no student's scorecard.
    error: str = ""
    was_busy: bool = False


class BackgroundPublisher:
    def __init__(self, root: Path) -> None:
        self.last = Publication()
        self.writing = threading.Lock()  # Held during a round. Take it to write to the folder yourself.
        self._wanted, self._closing = threading.Event(), False
        context = multiprocessing.get_context("spawn")
        self._connection, theirs = context.Pipe()
        self._process = context.Process(target=_publish_on_request, args=(root, theirs))
        with _ignoring_stops():
            self._process.start()
        theirs.close()
        self._thread = threading.Thread(target=self._ask_for_rounds, daemon=True)
        self._thread.start()

    @property
    def is_behind(self) -> bool:
        return self._wanted.is_set() or self.writing.locked()

    def request(self) -> None:
        self._wanted.set()

    def close(self) -> None:
        """Wait until every decision is in the folder's files."""
        self._closing = True
        self._wanted.set()
        self._thread.join()
        self._connection.close()
        self._process.join()

    def _ask_for_rounds(self) -> None:
        while self._wanted.wait():
            with self.writing:
                self._wanted.clear()
                is_last = self._closing
                try:
                    self._connection.send(is_last)
                    self.last = self._connection.recv()
                except (EOFError, OSError):
                    self.last = Publication(error="The process that writes them ended. Start review again.")
                if self.last.was_busy:
                    self._wanted.set()
            if is_last:
                return
            time.sleep(PAUSE_SECONDS)


@contextmanager
def _ignoring_stops() -> Iterator[None]:
    """Ctrl+C and a closed terminal reach the publisher too, which has to finish its work first."""
    stops = [each for each in signal.Signals if each.name in ("SIGINT", "SIGTERM", "SIGHUP")]
    handlers = {each: signal.signal(each, signal.SIG_IGN) for each in stops}
    try:
        yield
    finally:
        for each, handler in handlers.items():
            signal.signal(each, handler)


@_ignoring_stops()
def _publish_on_request(root: Path, desk: Connection) -> None:
    try:
        is_last = False
        while not is_last:
            is_last = desk.recv()
            desk.send(_publish(root))
    except (EOFError, OSError):  # The desk was killed, perhaps just after it saved a decision.
        _publish(root)


def _publish(root: Path) -> Publication:
    notes: Sequence[Finding] = ()
    try:
        with closing(GradedFolder(root)) as folder:
            notes = folder.publish_class().notes
        update_term_of(root)
    except (InputError, OSError) as error:
        return Publication(notes, str(error), was_busy=isinstance(error, FolderBusy))
    return Publication(notes)
