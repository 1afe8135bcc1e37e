"""Loads an answer into a new child, within a budget of time, and keeps what that showed."""

import os
import re
import tempfile
from collections.abc import Callable, Iterable
from contextlib import ExitStack, chdir
from pathlib import Path, PurePosixPath
from typing import Any

import msgspec
from msgspec import msgpack

from gradelab.course.limits import IMPORT_SECONDS
from gradelab.course.source import is_code
from gradelab.findings import Kind
from gradelab.sandbox.launch import Sandbox
from gradelab.sandbox.launch.disk import full_disk
from gradelab.sandbox.launch.process import Process, killed_fault
from gradelab.sandbox.launch.setup import ANSWER, Role
from gradelab.sandbox.loading import workspace
from gradelab.sandbox.loading.account import Loading
from gradelab.sandbox.loading.loader import Loader, seed_globals
from gradelab.sandbox.loading.mishaps import MISHAPS_KEPT
from gradelab.sandbox.loading.notebooks import IPYTHON_SYNTAX, SHELL_MODULE
from gradelab.sandbox.loading.program import Loaded, Need, Program
from gradelab.sandbox.loading.refusals import ADVICE, EXCESSES, OVER_LIMIT
from gradelab.sandbox.standin.connection import GARBLED, Connection, Stopped
from gradelab.sandbox.wire.exceptions import Raised, RemoteError
from gradelab.support.errors import GraderFault
from gradelab.support.text import printable

QUICK_LOAD_SECONDS = 0.2
# One statement gets the course's `cpu_seconds`. In those units, this is how long a whole load may have taken
# when statements of each need stop being run.
BUDGETS = {Need.SCRATCH: 3, Need.USED: 5, Need.DEFINITION: 6}
# What an attempt is charged at the least, so that lines which crash at once cannot go on for ever.
LEAST_CHARGE = 0.1
# These are slow to import, and some would not fit in an answer's memory limit. So they are imported before.
LARGE_PACKAGES = ("matplotlib", "pandas", "scipy", "sklearn", "torch")

_decode_loaded = msgpack.Decoder(Loaded).decode


class RemoteLoading(Loading):
    def __init__(
        self, sandbox: Sandbox, program: Program, role: Role = ANSWER, packages: Iterable[str] = ()
    ) -> None:
        """`packages` are to be imported before the child is forked, besides those that the answer needs."""
        super().__init__(program)
        self._sandbox, self._role = sandbox, role
        self._process: Process | None = None
        self._large_packages = _large_packages(program).union(packages)
        self._lost: Stopped | None = None
        self.is_quick = False  # Whether loading again would cost little.

    def machine_fault(self, raised: Raised | None) -> GraderFault | None:
        return killed_fault() if self._process and self._process.was_killed else full_disk([raised])

    def note_stop(self, reason: str) -> None:
        if reason.startswith(EXCESSES):
            self.refused_in_checks.add(OVER_LIMIT)

    def connect(self, make_handle: Callable[..., Any]) -> Connection:
        """A connection to a new child that holds the answer. Raises Stopped if it cannot be loaded at all.

        When a statement ends its child or runs too long, the load begins again without that statement.
        """
        limits, spent = self._sandbox.limits, 0.0
        while not self._lost:
            self._process = self._sandbox.start(self._large_packages, self._role)
            connection = Connection(self._process, limits, make_handle)
            budget = BUDGETS[self.program.least_need] * limits.cpu_seconds
            watch = ChildWatch(connection, self.refused_in_checks, limits.cpu_seconds, budget - spent)
            try:
                self._load(connection, watch)
                return connection
            except Stopped as stopped:
                charge = watch.cost(stopped) + (limits.wait_seconds if stopped.stalled else 0)
                spent += max(charge, LEAST_CHARGE * limits.cpu_seconds)
                self._recover(stopped, watch, spent / limits.cpu_seconds)
        raise self._lost.with_traceback(None)

    def _load(self, connection: Connection, watch: "ChildWatch") -> None:
        connection.on_notice = watch.hear
        try:
            loaded = _decode_loaded(connection.request("load", msgpack.encode(self.program)))
        except (RemoteError, msgspec.DecodeError, TypeError, ValueError):
            connection.close()
            raise Stopped("crashed", GARBLED) from None
        if fault := full_disk(mishap.raised for mishap in loaded.mishaps):
            connection.close()
            raise fault
        watch.is_loading = False
        del loaded.mishaps[MISHAPS_KEPT:]
        self.take_in(loaded)
        self.is_quick = connection.cpu_seconds() < QUICK_LOAD_SECONDS

    def _recover(self, stopped: Stopped, watch: "ChildWatch", spent: float) -> None:
        """Change the program so that the next attempt gets further, or give up."""
        if fault := full_disk([], is_suspected=not watch.statement):  # Unpacking its data may have failed.
            raise fault
        self.stalled |= stopped.stalled
        is_over_budget = stopped.outcome == "timeout" and not stopped.stalled and watch.is_cut_short
        if watch.statement and not is_over_budget:
            path, position = watch.statement
            self.program.banned.setdefault(path, {})[position] = f"It {stopped.reason}."
        least = self.program.least_need + is_over_budget
        affordable = [need for need in Need if need >= least and spent < BUDGETS[need]]
        if watch.statement and affordable:
            self.program.least_need = affordable[0]
        else:
            reason = "used up the time for loading" if watch.statement else stopped.reason
            self._lost, self.error = stopped, printable(f"{self.program.path} {reason}.", 600)
            self.find(Kind.LOAD_LIMIT, self.error)


def _large_packages(program: Program) -> set[str]:
    """Those that the answer appears to import. A wrong guess costs only time."""
    text = "\n".join(program.sources.values())
    own = {program.name, *(PurePosixPath(path).stem for path in program.sources)}
    imports = " ".join(re.findall(r"(?m)^[ \t]*(?:from \w+|import [\w., ]+)", text))
    imported = {*re.findall(r"\w+", imports), *["matplotlib"] * ("%pylab" in text)} - own
    packages = imported.intersection(LARGE_PACKAGES, program.modules or LARGE_PACKAGES)
    return packages | {SHELL_MODULE} if IPYTHON_SYNTAX.search(text) else packages


class ChildWatch:
    """Hears what one child says unasked, and moves its CPU limit to match. Nothing that it says is trusted.

    Each top-level statement gets its own allowance, within what is left of the load's. Importing installed
    packages is not charged, in the load or in a check, until that has taken IMPORT_SECONDS in all.
    """

    def __init__(self, connection: Connection, refused: set[str], allowance: float, left: float) -> None:
        self._connection, self._refused, self._allowance, self._left = connection, refused, allowance, left
        self.is_loading = True
        self.statement: tuple[str, int] | None = None
        self.is_cut_short = False  # Whether the statement has less than its allowance.
        self._began = self._excused = self._extension = 0.0
        self._import_began: float | None = None

    def cost(self, stopped: Stopped) -> float:
        """The CPU time of a load that was stopped. The child is gone, and its clock with it."""
        ran_out = stopped.outcome == "timeout" and not stopped.stalled
        return min(self._began + self._allowance, self._left) if ran_out else self._began

    def hear(self, kind: str, *values: Any) -> None:
        match kind, values:
            case "statement", (str(path), int(position)) if self.is_loading:
                self._begin_statement(path, position)
            case "importing", (bool(has_begun),):
                self._note_import(has_begun)
            case "refused", (str(what),) if what in ADVICE:
                self._refused.add(what)

    def _begin_statement(self, path: str, position: int) -> None:
        self.statement = path, position
        self._began = self._connection.cpu_seconds() - self._excused
        self.is_cut_short = self._began + self._allowance > self._left
        extension = min(self._began, self._left - self._allowance)
        self._connection.grace += extension - self._extension
        self._extension = extension

    def _note_import(self, has_begun: bool) -> None:
        unused = IMPORT_SECONDS - self._excused
        if has_begun and self._import_began is None:
            self._import_began = self._connection.cpu_seconds()
            self._connection.grace += unused
        elif not has_begun and self._import_began is not None:
            taken = min(max(self._connection.cpu_seconds() - self._import_began, 0), unused)
            self._import_began = None
            self._excused += taken
            # A thread's import may outlast its check, and the next check has no grace to take back.
            if self._connection.grace >= unused + min(self._extension, 0):
                self._connection.grace -= unused - taken


class InProcessLoading(Loading):
    """Loads an answer into this process, from the submission in `folder`. No line is timed or refused."""

    def __init__(self, folder: Path, program: Program, data: Path) -> None:
        super().__init__(program)
        with ExitStack() as undo:
            home = str(folder / program.folder)
            if not all(map(is_code, program.files)) or data.is_dir():
                home = temporary_workspace(program, data, undo)
                undo.enter_context(chdir(home))
            loader = Loader(program, home, str(folder))
            undo.enter_context(loader.modules.installed())
            seed_globals(0)
            self.module, loaded = loader.load()
            self.imports = undo.pop_all()
        self.filenames = loader.filenames
        self.take_in(loaded)


def temporary_workspace(program: Program, data: Path, undo: ExitStack) -> str:
    root = os.path.realpath(undo.enter_context(tempfile.TemporaryDirectory(prefix="gradelab-")))
    copy, scratch = os.path.join(root, "data"), os.path.join(root, "scratch")
    workspace.copy_data(str(data), copy)
    os.mkdir(scratch)
    workspace.link_data(copy, scratch)
    return workspace.unpack(program, scratch)
