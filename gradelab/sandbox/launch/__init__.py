"""Starts the children in which answers run, and confines them where the machine allows."""

import os
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Literal, Protocol, Self

from msgspec.structs import replace

from gradelab.course.limits import Limits
from gradelab.sandbox.launch.process import ENGINE, Process
from gradelab.sandbox.launch.setup import ANSWER, Role, SandboxSetup
from gradelab.support.errors import GraderFault, InputError

if TYPE_CHECKING:
    from gradelab.course.layout import Course

# "confined" refuses to run without confinement; "best" is for one's own code; "unconfined" does not try.
Mode = Literal["confined", "best", "unconfined"]


class Launcher(Protocol):
    def start(self) -> Process: ...

    def is_alive(self) -> bool: ...

    def close(self) -> None: ...


@contextmanager
def _as_fault() -> Iterator[None]:
    """A full disk, or too many processes, is the machine's fault and never the user's input."""
    try:
        yield
    except OSError as error:
        raise GraderFault(f"The sandbox did not start: {error}.") from error


class Sandbox:
    """A source of children, one at a time for each role. Create it early: it starts in the background."""

    def __init__(
        self, limits: Limits, secrets: Iterable[Path], mode: Mode, setup: SandboxSetup | None = None
    ) -> None:
        self.limits = limits
        self._mode = mode
        closed = [os.path.realpath(path) for path in (*secrets, Path(ENGINE, "bundled"))]
        self._setup = replace(setup or SandboxSetup(), limits=limits, secrets=closed)
        self._forking = sys.platform == "linux" and mode != "unconfined"
        # Answers that use other large packages share a second launcher, which has imported those too.
        # The launchers are keyed by their role and by whether they have such extras.
        self._launchers: dict[tuple[Role, bool], Launcher] = {}
        self._extras: dict[Role, set[str]] = {}
        # Set in a fork of the grader, which gets the launchers that it lacks from the original.
        self.borrow: Callable[[set[str], Role], Launcher] | None = None
        self.launcher()

    @classmethod
    def for_course(
        cls, course: "Course", mode: Mode, more_secrets: Iterable[Path] = (), submission: Path | None = None
    ) -> Self:
        """`submission` is the folder of the answers, if those beside it are other people's."""
        setup = SandboxSetup(
            data=str(course.data),
            packages=course.settings.packages,
            course=str(course.root),
            working_folder=os.getcwd(),
            submission=str(submission or ""),
        )
        return cls(course.settings.limits, [*course.secrets, *more_secrets], mode, setup)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        while self._launchers:
            self._launchers.popitem()[1].close()

    @cached_property
    def confinement(self) -> Literal["landlock", "user", "unconfined"]:
        reason = "only Linux can"
        if self._forking:
            greeting = self.launcher().greeting()  # type: ignore[attr-defined]
            if "confinement" in greeting:
                return greeting["confinement"]  # type: ignore[no-any-return]
            reason, self._forking = greeting["unavailable"], False
            self.close()
        if self._mode == "confined":
            raise InputError(
                f"This machine cannot confine other people's code: {reason}. "
                "If you trust that code with your files, add --unconfined."
            )
        return "unconfined"

    def start(self, packages: Iterable[str] = (), role: Role = ANSWER) -> Process:
        """A child in which these packages, and the course's, are imported already."""
        _ = self.confinement  # Settles which kind of launcher to use.
        if not self.borrow:
            self._drop_dead_launchers()
        with _as_fault():
            return self.launcher(packages, role).start()

    def launcher(self, packages: Iterable[str] = (), role: Role = ANSWER) -> Launcher:
        """Starts it in the background, if it is not running yet."""
        wanted = set(packages).difference(self._setup.packages)
        key, extras = (role, bool(wanted)), self._extras.setdefault(role, set())
        if key not in self._launchers or not wanted <= extras:
            extras |= wanted
            if self.borrow:
                self._launchers[key] = self.borrow(wanted, role)
            else:
                if key in self._launchers:
                    self._launchers.pop(key).close()
                self._launchers[key] = self._launch(sorted(extras) if wanted else [], role)
        return self._launchers[key]

    def settle(self) -> None:
        """Wait until every launcher is ready, so that a fork of this process can use them as they are."""
        self._drop_dead_launchers()
        for launcher in self._launchers.values():
            launcher.greeting()  # type: ignore[attr-defined]

    def _drop_dead_launchers(self) -> None:
        for key in [key for key, launcher in self._launchers.items() if not launcher.is_alive()]:
            self._launchers.pop(key).close()

    @_as_fault()
    def _launch(self, extras: list[str], role: Role) -> Launcher:
        setup = replace(self._setup, packages=[*self._setup.packages, *extras], role=role)
        if self._forking:
            from gradelab.sandbox.launch.forked import ForkServer

            return ForkServer(setup)
        from gradelab.sandbox.launch.spawned import Spawner

        return Spawner(setup)
