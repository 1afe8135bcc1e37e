"""The engine's view of loading: what went wrong in it, and which of that a failed check ran into.

A student sees all of this. So it rests on the load and on the names that a check used, and takes nothing but
fixed words from what a hidden check raised, which could tell of its inputs.
"""

import re
import sys
from collections.abc import Iterator, Sequence
from importlib.util import find_spec

from gradelab.course.imports import ModuleIndex, imported_modules
from gradelab.course.marking import looks_newer
from gradelab.course.source import names_any
from gradelab.findings import Finding, Kind
from gradelab.sandbox.loading import refusals, tracebacks
from gradelab.sandbox.loading.notebooks import FROM_A_NOTEBOOK, SHELL_COMMAND
from gradelab.sandbox.loading.program import Loaded, Mishap, Program
from gradelab.sandbox.loading.steps import with_all_they_need
from gradelab.sandbox.loading.tracebacks import SkippedLine
from gradelab.sandbox.wire.exceptions import Raised
from gradelab.support.errors import GraderFault
from gradelab.support.text import printable

CONFLICT_MARK = re.compile(r"(?m)^(<{7}|>{7}) ")
# A fixed part of a path in a string, such as "fold" and ".csv" in f"fold{k}.csv".
PATH_PIECE = re.compile(r"""(?<=["'/\\}])[^"'/\\{}%\n,:()\[\]]{2,}(?=["'/\\{%])""")
PACKAGES_LISTED = 5


class Loading:
    def __init__(self, program: Program) -> None:
        self.program, self.sources = program, program.sources
        self.functions: frozenset[str] = frozenset()  # The names of the answer's plain functions.
        self.error = ""  # Why nothing could be loaded.
        self.stalled = False  # Whether the wall clock ended a statement.
        self.skipped_lines: dict[str, SkippedLine] = {}  # By place.
        self.missing_packages: list[str] = []  # This and `refused` hold only what a failed check ran into.
        self.refused: list[str] = []
        self.findings: dict[Kind, Finding] = {}
        self.refused_in_checks: set[str] = set()
        self._mishaps: list[Mishap] = []
        self._needs: dict[str, set[str]] = {}

    @property
    def is_plain(self) -> bool:
        """Whether Python's own import would do, which it does not for what comes from a notebook."""
        return self.program.path.endswith(".py") and not FROM_A_NOTEBOOK.search(
            self.sources[self.program.path]
        )

    def take_in(self, loaded: Loaded) -> None:
        """Called after each load. A child that is lost is replaced, and loads the answer again."""
        self.functions, self._needs = loaded.functions, loaded.needs
        self._mishaps = [mishap for mishap in loaded.mishaps if mishap.path in self.sources]
        for line in (self._line(mishap) for mishap in self._mishaps if mishap.is_skipped):
            self.skipped_lines.setdefault(line.where, line)
        for path in {mishap.path for mishap in self._mishaps}:
            if len(set(CONFLICT_MARK.findall(self.sources[path]))) == 2:
                self.find(Kind.MERGE_CONFLICT, f"{path} holds both sides of a merge conflict.")

    def require_whole(self) -> None:
        """For a solution, of which nothing but shell commands may be skipped."""
        for line in self.skipped_lines.values():
            if line.reason != SHELL_COMMAND:
                raise GraderFault(f"The solution does not load: {line.reason}\n{line.where}: {line.text}")

    def find(self, kind: Kind, detail: str) -> None:
        self.findings.setdefault(kind, Finding(kind, printable(detail, 400), (self.program.name,)))

    def machine_fault(self, raised: Raised | None) -> GraderFault | None:
        """What went wrong with the machine, if a check may have failed for that."""
        return None

    def note_stop(self, reason: str) -> None:
        """Its process was ended in a check, for this reason."""

    def narrate(self, raised: Raised) -> str:
        """An exception with the student's own lines, and none of ours."""
        return tracebacks.summarize(raised) + self.where(raised)

    def where(self, raised: Raised) -> str:
        return tracebacks.where(raised, self.sources)

    def why_absent(self, name: str) -> str | None:
        """Which skipped line would have defined a name that the answer lacks. None if it never did."""
        for mishap in reversed(self._mishaps):
            if mishap.is_skipped and not mishap.lost.isdisjoint([name, "*"]):
                return f"{name} is not defined, because {self._line(mishap).where} was skipped."
        return None

    def why_not_callable(self, used: Sequence[str]) -> str | None:
        """Which line, such as `loss = loss(X, y)`, took the name of something that these names need."""
        for mishap in (mishap for mishap in self._behind(used) if mishap.reused):
            line, name = self._line(mishap), printable(mishap.reused, 60)
            self.find(Kind.REUSED_NAME, f"{line.where} gives the name `{name}` to something else.")
            return (
                f"{name} can no longer be used, because this line gave its name to something else. "
                f"Use another name there.\n{line.where}: {line.text}"
            )
        return None

    def note_failure(self, used: Sequence[str], raised: Raised | None, is_wrong: bool, hidden: bool) -> None:
        """A check that used these names has failed. `is_wrong` means on a result, not on an exception."""
        # A name that is missing makes a function raise. So a wrong result can come only of an older value.
        costly = [each for each in self._behind(used) if not each.reused and (each.is_masked or not is_wrong)]
        errors = [each for each in (raised, *(mishap.raised for mishap in costly)) if each]
        self._note_missing_packages(costly, raised, hidden)
        self._note_refusals(costly, errors)
        if any(error.obstacle == refusals.OTHER_VERSION for error in errors):
            self.find(Kind.OTHER_VERSION, f"{self.program.path} uses something that its library lacks here.")
        if raised and raised.builtin == "MemoryError":
            self.find(Kind.OUT_OF_MEMORY, f"{self.program.path} used up its memory.")
        may_lack_a_name = not raised or any(error.builtin == "NameError" for error in errors)
        for mishap in costly:
            if mishap.is_main_block and (may_lack_a_name or mishap.is_masked):
                detail = (
                    "sets something that a failed check needs, but only when the file is run as a script."
                )
                self.find(Kind.RUN_ORDER, f"{self._line(mishap).where} {detail}")
        for mishap in (mishap for mishap in costly if mishap.is_skipped):
            line = self.skipped_lines[self._line(mishap).where]
            line.cost_points, detail = True, f"{line.where} was skipped, which cost points. {line.reason}"
            if mishap.is_over_limit:
                self.find(Kind.LOAD_LIMIT, detail)
            elif "SyntaxError" in line.reason and looks_newer(line.text, sys.version_info[:2]):
                self.find(Kind.OTHER_VERSION, detail)
            elif mishap.is_early and FROM_A_NOTEBOOK.search(self.sources[mishap.path]):
                self.find(
                    Kind.RUN_ORDER, f"{line.where} failed, and uses something that is made further down."
                )

    def _behind(self, used: Sequence[str]) -> list[Mishap]:
        """The mishaps that lost something which these names need. With no names, which any name needs."""
        names = re.findall(r"\w+", " ".join(used)) or set[str]().union(*self._needs.values())
        needed = with_all_they_need(names, self._needs)
        if used and not self._needs.keys() >= set(names):
            needed.add("*")
        return [mishap for mishap in self._mishaps if not needed.isdisjoint(mishap.lost)]

    def _line(self, mishap: Mishap) -> SkippedLine:
        source, number = self.sources[mishap.path], mishap.line
        if mishap.raised and mishap.raised.builtin == "SyntaxError":  # Some are found only in compiling.
            number = next((number for _, number in mishap.raised.frames[-1:]), number)
        return SkippedLine(
            where=tracebacks.line_place(mishap.path, source, number),
            text=tracebacks.line_text(source, number),
            reason=tracebacks.summarize(mishap.raised) if mishap.raised else printable(mishap.reason, 600),
            cost_points=False,
        )

    def _note_missing_packages(self, costly: list[Mishap], raised: Raised | None, hidden: bool) -> None:
        # Without IPython, there is no telling what a notebook's commands would have done.
        missing = [
            mishap.raised.missing_module
            for mishap in self._mishaps
            if mishap.raised and (mishap in costly or mishap.raised.missing_module == "IPython")
        ]
        if raised and raised.missing_module:
            missing += [*self._absent_imports()][:PACKAGES_LISTED] if hidden else [raised.missing_module]
        packages = (printable(name.partition(".")[0], 60) for name in missing if name)
        packages = (name for name in packages if name != self.program.name)  # An unwritten part of its own.
        self.missing_packages = list(dict.fromkeys([*self.missing_packages, *packages]))

    def _absent_imports(self) -> Iterator[str]:
        """The packages that the answer's text imports and that marking lacks."""
        own = ModuleIndex(self.sources, self.program.path, self.program.answers)
        available = self.program.modules
        for name in (name for source in self.sources.values() for name in imported_modules(source)):
            if not name.isidentifier() or own.find(name) is not None:
                continue
            if not (name in available if available else name in sys.modules or find_spec(name)):
                yield name

    def _note_refusals(self, costly: list[Mishap], errors: list[Raised]) -> None:
        lacking = [each.message.rpartition(": ")[2] for each in errors if each.builtin == "FileNotFoundError"]
        # One line may fail for want of what another was refused: a download, then reading the file.
        suspects = self._mishaps if lacking else costly
        refused = self.refused_in_checks.union(*(mishap.refused for mishap in suspects))
        obstacles = {error.obstacle for error in errors}
        refused |= obstacles - {refusals.FORBIDDEN} if refused else obstacles  # The guard's words say more.
        code = "\n".join(self.sources.values()) if lacking or self.program.left_out else ""
        if names_any(code, self.program.left_out):
            refused.add(refusals.LEFT_OUT)
        # A path of which the answer spells no part came from the check, which may expect it to be missing.
        is_own_path = any(piece in path for piece in set(PATH_PIECE.findall(code)) for path in lacking)
        if is_own_path and refused.isdisjoint(refusals.ADVICE):
            refused.add(refusals.MISSING_FILE)
        self.refused = [what for what in refusals.ADVICE if what in refused or what in self.refused]
