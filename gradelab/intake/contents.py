"""Everything that one student handed in, with zips opened, clutter dropped and the limits enforced."""

import posixpath
from collections.abc import Container, Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import islice
from pathlib import Path
from typing import Literal

import msgspec

from gradelab.course.limits import MIB
from gradelab.course.source import TOO_LARGE, is_code, is_hidden, is_notebook, size_limit
from gradelab.course.submission import DATA_BYTES, Submission, as_kept
from gradelab.findings import Finding, Kind
from gradelab.intake.clutter import LIBRARIES, PROGRAMS, is_cache, is_clutter, is_environment
from gradelab.intake.names import code_name
from gradelab.intake.tree import File, Folder, Hazard, Node, Problem, list_zip, open_zip

# Each limit is for one student. They leave room for a handout zipped with its virtual environment.
ZIP_BYTES = 128 * MIB
UNPACKED_BYTES = 512 * MIB
PYTHON_BYTES = 32 * MIB
OUTPUT_BYTES = 32 * MIB  # Of the notebooks that keep their outputs. Any others lose them.
NAME_BYTES = 8 * MIB
ENTRIES = 50_000
PYTHON_FILES = 1_000
FOLDER_DEPTH = 24
ZIP_DEPTH = 4
HIDDEN_FILES = 200  # A hidden folder with more is left out, and refuses nobody.

Links = Literal["refuse", "skip", "follow"]  # Someone else's link could lead to the solutions.

_SUBMITTY_SETTINGS = "user_assignment_settings.json"
_ENTRY_SIGNATURE = b"PK\x01\x02"


def is_zip(node: Node) -> bool:
    return isinstance(node, File) and node.name.lower().endswith(".zip")


def is_handout(nodes: Iterable[Node]) -> bool:
    """Whether these are the top of a handout, or of a clone of the course."""
    return any(node.name in ("exercises", "grade.py", "graders") for node in nodes)


class Contents:
    """Lists one student's files, and then reads them. Raises `Problem` if the whole must be refused."""

    def __init__(self, course: Path, links: Links = "refuse") -> None:
        self.unread: dict[str, str] = {}  # Why each damaged file could not be read, by its origin.
        self._course, self._links = course, links
        self._found: dict[str, File] = {}  # By path within the submission.
        self._aside: tuple[str, ...] = ()  # The folders and files that are not the student's present work.
        self._left_out: dict[str, str] = {}  # The origin of each hidden folder that did not fit, by path.
        self._environments: dict[str, str] = {}  # Likewise, of each environment. Only parts are read.
        self._handouts: list[str] = []
        self._findings: list[Finding] = []
        self._used: dict[str, int] = {}

    def add(self, nodes: Sequence[Node], prefix: str = "", depth: int = 0, zips: int = 0) -> None:
        self._spend(len(nodes), ENTRIES, f"{ENTRIES:,} files")
        aside = self._to_set_aside(nodes, prefix) if depth else set()
        for node in (node for node in nodes if not is_clutter(node)):
            # An outermost folder or zip may be named after the student, and is no part of a file's path.
            inside = f"{prefix}{node.name}/" if depth else prefix
            if node.name in aside:
                self._aside += (inside,)
            may_refuse = self._links == "refuse" and not is_hidden(node.name) and node.name != "venv"
            if isinstance(node, Hazard) and node.is_link and not may_refuse:
                if not (self._links == "follow" and (target := node.followed())):
                    continue
                node = target
            if isinstance(node, Hazard):
                raise node.problem
            if is_hidden(node.name):
                self._add_hidden(node, prefix)
            elif isinstance(node, File) and not is_zip(node):
                self._keep(node, prefix)
            elif depth >= FOLDER_DEPTH:
                raise Problem(Kind.UNSAFE, f"{node.path} is more than {FOLDER_DEPTH} folders deep.")
            elif isinstance(node, Folder):
                self._add_inside(node, node.children(), inside, depth + 1, zips)
            elif zips >= ZIP_DEPTH:
                raise Problem(Kind.UNSAFE, f"{node.path} is more than {ZIP_DEPTH} zips deep.")
            else:
                before = len(self._found)
                self._add_inside(node, self.unzip(node), inside, depth + 1, zips + 1)
                if (depth or len(nodes) > 1) and node.path not in self.unread:
                    self._keep_data_zip(node, prefix, list(self._found)[before:])

    def _add_inside(self, node: Node, children: Sequence[Node], prefix: str, depth: int, zips: int) -> None:
        if is_environment(node.name, children):
            self._add_environment(node, children, prefix)
        else:
            self.add(children, prefix, depth, zips)

    def _add_hidden(self, node: File | Folder, prefix: str) -> None:
        if isinstance(node, File):
            return self._keep_with_code_aside([(node, prefix)])
        most = ENTRIES if node.name == ".ipynb_checkpoints" else HIDDEN_FILES
        with suppress(Problem):
            children, inside = node.children(), f"{prefix}{node.name}/"
            if is_environment(node.name, children):
                return self._add_environment(node, children, inside)
            files = [] if is_cache(children) else list(islice(self._files_in(children, inside), most + 1))
            if len(files) <= most:
                return self._keep_with_code_aside(files)
        self._left_out[prefix + node.name] = node.path

    def _add_environment(self, folder: Node, children: Sequence[Node], prefix: str) -> None:
        """Its code outside the libraries, and data where it installs nothing. Conda installs everywhere."""
        is_conda = any(node.name == "conda-meta" for node in children)
        for node in children:
            has_data = not (is_conda or node.name.lower() in PROGRAMS)
            files = self._files_in([node], prefix, LIBRARIES)
            self._keep_with_code_aside(each for each in files if has_data or is_code(each[0].name))
        self._environments |= {prefix.removesuffix("/"): folder.path} if prefix else {}

    def _keep_with_code_aside(self, files: Iterable[tuple[File, str]]) -> None:
        """Code that a tool keeps is not the student's present work, but may be the only copy of it."""
        paths = [self._keep(file, prefix) for file, prefix in files]
        self._aside += tuple(filter(is_code, paths))

    def _files_in(
        self, nodes: Sequence[Node], prefix: str, skipped: Container[str] = ()
    ) -> Iterator[tuple[File, str]]:
        """Each plain file with its folder. Links are passed over, and refuse nobody."""
        self._spend(len(nodes), ENTRIES, f"{ENTRIES:,} files")
        for node in (node for node in nodes if not (node.name.lower() in skipped or is_clutter(node))):
            if isinstance(node, File):
                yield node, prefix
            elif isinstance(node, Folder) and prefix.count("/") < FOLDER_DEPTH:
                yield from self._files_in(node.children(), f"{prefix}{node.name}/", skipped)

    def _keep_data_zip(self, file: File, prefix: str, members: list[str]) -> None:
        """A zip without code may be data that an answer opens, so it is kept whole as well."""
        if not any(map(is_code, members)):
            for path in members:  # The zip itself needs the name that their folder has.
                self._found[path.replace(f"{file.name}/", f"{file.name} unzipped/")] = self._found.pop(path)
            self._keep(file, prefix)

    def _to_set_aside(self, nodes: Sequence[Node], prefix: str) -> set[str]:
        """The names, among `nodes`, of the course's own folders and of earlier attempts."""
        names = {node.name for node in nodes}
        aside = {name for name in names if name.lower() == "solutions"}
        if is_handout(nodes):
            self._handouts.append(prefix)
            is_clone = bool(aside) and {"exercises", "graders"} <= names
            aside |= {name for name in names if is_clone or (self._course / name).is_dir()}
            # These two are what `reset` and `submit` write: earlier copies of the answers.
            aside |= {"backups", "submission.zip"} if "exercises" in names else {"backups"}
            return aside - {"exercises", "data"}
        settings = next((node for node in nodes if node.name == _SUBMITTY_SETTINGS), None)
        if isinstance(settings, File) and (attempts := sorted(filter(str.isdecimal, names), key=int)):
            active = attempts[-1]
            with suppress(KeyError, TypeError, msgspec.DecodeError):
                active = str(msgspec.json.decode(settings.read(MIB))["active_version"])
            if active == "0":
                detail = (
                    f"The student cancelled the submission. Its last version, {attempts[-1]}, was graded."
                )
                self._findings.append(Finding(Kind.WITHDRAWN, detail))
            aside |= set(attempts) - {active if active in attempts else attempts[-1]}
        return aside

    def _keep(self, file: File, prefix: str) -> str:
        path = prefix + (code_name(file.name) or file.name)
        if path in self._found:  # Such as a.py.txt beside a.py, or a name that a zip holds twice.
            stem, suffix = posixpath.splitext(path)
            path = f"{stem} ({len(self._found)}){suffix}"
        self._found[path] = file
        return path

    def read(self) -> Submission:
        """The files, without answers. The smallest go first, so that a large one crowds nothing out."""
        files, aside = dict.fromkeys(self._left_out, TOO_LARGE), dict.fromkeys(self._environments, TOO_LARGE)
        room = {False: DATA_BYTES, True: OUTPUT_BYTES}  # For data, and for notebooks.
        for path in sorted(self._found, key=self._precedence):
            file, is_aside = self._found[path], path.startswith(self._aside)
            limit = size_limit(path) if is_code(path) else min(size_limit(path), room[False])
            try:
                data = file.read(limit + 1) if file.size <= limit else TOO_LARGE
            except Problem as problem:
                self.unread |= {} if is_aside or is_hidden(path) else {file.path: str(problem)}
                continue
            self._spend(len(data), UNPACKED_BYTES, f"{UNPACKED_BYTES // MIB} MiB of code and data")
            if self._is_the_courses(path, data):
                continue
            if is_code(path):
                self._spend(1, PYTHON_FILES, f"{PYTHON_FILES:,} Python files and notebooks")
            data = as_kept(path, data, room[True])
            if is_code(path) and not (is_notebook(path) and len(data) <= room[True]):
                self._spend(len(data), PYTHON_BYTES, f"{PYTHON_BYTES // MIB} MiB of Python")
            else:
                room[is_notebook(path)] -= len(data)
            (aside if is_aside else files)[path] = data
        folders = self._left_out | self._environments
        origins = {path: folders.get(path) or self._found[path].path for path in (*files, *aside)}
        return Submission(files, {}, self._findings, origins, set_aside=aside)

    def _precedence(self, path: str) -> tuple[bool, bool, int]:
        return path.startswith(self._aside), is_hidden(path), self._found[path].size

    def _is_the_courses(self, path: str, data: bytes) -> bool:
        """Whether it came with the handout as it is. A stub does not count, as it is graded."""
        for name in (path.removeprefix(top) for top in self._handouts if path.startswith(top)):
            with suppress(OSError, ValueError):
                original = self._course / name
                if not name.startswith(("exercises/", "solutions/")) and original.stat().st_size == len(data):
                    return original.read_bytes() == data
        return False

    def unzip(self, file: File) -> list[Node]:
        try:
            data = file.read(ZIP_BYTES + 1)
            self._spend(len(data), ZIP_BYTES, f"{ZIP_BYTES // MIB} MiB of zips")
            # Counted before zipfile builds an object for each, and without trusting the zip's own count.
            self._spend(data.count(_ENTRY_SIGNATURE), ENTRIES, f"{ENTRIES:,} zipped files")
            archive = open_zip(data, file.path)
        except Problem as problem:
            if problem.kind is Kind.UNSAFE:
                raise
            self.unread[file.path] = str(problem)
            return []
        unpacked = sum(info.file_size for info in archive.infolist())
        self._spend(unpacked, UNPACKED_BYTES, f"{UNPACKED_BYTES // MIB} MiB once unzipped")
        spelled = sum(len(info.filename) for info in archive.infolist())
        self._spend(spelled, NAME_BYTES, f"{NAME_BYTES // MIB} MiB of file names")
        return list_zip(archive, f"{file.path}/")

    def _spend(self, amount: int, limit: int, what: str) -> None:
        self._used[what] = self._used.get(what, 0) + amount
        if self._used[what] > limit:
            raise Problem(Kind.UNSAFE, f"The submission holds more than {what}.")
