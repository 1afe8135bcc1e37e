"""Everything that one student handed in, with zips opened, clutter dropped and the limits enforced."""

import posixpath
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Literal

import msgspec

from gradelab.course.limits import MIB
from gradelab.course.source import TOO_LARGE, is_code, is_notebook, size_limit
from gradelab.course.submission import DATA_BYTES, Files, Submission, as_kept
from gradelab.findings import Finding, Kind
from gradelab.intake.names import code_name
from gradelab.intake.stubs import read_code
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

Links = Literal["refuse", "skip", "follow"]  # Someone else's link could lead to the solutions.

# What tools leave in a folder.
_CLUTTER = {"__macosx", "__pycache__", "thumbs.db", "desktop.ini"}
_INSTALLED = {"node_modules", "site-packages", "venv"}
_MAY_HIDE_WORK = {".ipynb_checkpoints", ".venv", "venv"}
_LIBRARIES = {"lib", "lib64", "library", "pkgs", "share", "tools"}  # In a virtual or conda environment.
_SUBMITTY_SETTINGS = "user_assignment_settings.json"
_ENTRY_SIGNATURE = b"PK\x01\x02"


def is_clutter(node: Node) -> bool:
    return (node.name.startswith(".") and node.name != "..") or node.name.lower() in _CLUTTER


def is_skipped(node: Node) -> bool:
    if isinstance(node, Folder) and node.name.lower() == "gradelab":
        # The package comes with each handout. A clone of the course has the same name, and holds the work.
        return any(child.name == "__init__.py" for child in node.children())
    return is_clutter(node) or node.name.lower() in _INSTALLED


def may_be_read(node: Node) -> bool:
    """Some of what is skipped is still searched for work, or for data that the code names."""
    is_hidden = node.name.startswith(".") and node.name != ".git"
    return is_hidden or node.name.lower() in _MAY_HIDE_WORK or not is_skipped(node)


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
        self._aside: tuple[str, ...] = ()  # The folders whose files are not the student's present work.
        self._hidden: list[tuple[Node, str]] = []  # What has a dot before its name, and the folder of each.
        self._handouts: list[str] = []
        self._findings: list[Finding] = []
        self._used: dict[str, int] = {}

    def add(self, nodes: Sequence[Node], prefix: str = "", depth: int = 0, zips: int = 0) -> None:
        self._spend(len(nodes), ENTRIES, f"{ENTRIES:,} files")
        if depth and _is_environment(nodes):
            return self._set_code_aside(nodes, prefix)
        for node in nodes:
            if isinstance(node, Folder) and node.name.lower() in _MAY_HIDE_WORK:
                self._set_code_aside(node.children(), f"{prefix}{node.name}/")
            elif is_clutter(node) and may_be_read(node):
                self._hidden.append((node, prefix))
        aside = self._to_set_aside(nodes, prefix) if depth else set()
        for node in (node for node in nodes if not is_skipped(node)):
            # An outermost folder or zip may be named after the student, and is no part of a file's path.
            inside = f"{prefix}{node.name}/" if depth else prefix
            if node.name in aside:
                self._aside += (inside,)
            if isinstance(node, Hazard) and node.is_link and self._links != "refuse":
                if not (self._links == "follow" and (target := node.followed())):
                    continue
                node = target
            if isinstance(node, Hazard):
                raise node.problem
            if isinstance(node, File) and not is_zip(node):
                self._keep(node, prefix)
            elif depth >= FOLDER_DEPTH:
                raise Problem(Kind.UNSAFE, f"{node.path} is more than {FOLDER_DEPTH} folders deep.")
            elif isinstance(node, Folder):
                self.add(node.children(), inside, depth + 1, zips)
            elif zips >= ZIP_DEPTH:
                raise Problem(Kind.UNSAFE, f"{node.path} is more than {ZIP_DEPTH} zips deep.")
            else:
                before = len(self._found)
                self.add(self.unzip(node), inside, depth + 1, zips + 1)
                if (depth or len(nodes) > 1) and node.path not in self.unread:
                    self._keep_data_zip(node, prefix, list(self._found)[before:])

    def _set_code_aside(self, nodes: Sequence[Node], prefix: str) -> None:
        """A tool's folder may hold the only copy of a student's work."""
        for file, folder in self._files_in([n for n in nodes if n.name.lower() not in _LIBRARIES], prefix):
            if is_code(file.name):
                self._keep(file, folder)
                self._aside += (folder + (code_name(file.name) or file.name),)

    def _files_in(self, nodes: Sequence[Node], prefix: str, depth: int = 3) -> Iterator[tuple[File, str]]:
        """Each plain file with its folder. Links and deeper folders are passed over, and refuse nobody."""
        for node in nodes:
            if isinstance(node, File):
                yield node, prefix
            elif isinstance(node, Folder) and depth:
                children = [child for child in node.children() if not is_skipped(child)]
                self._spend(len(children), ENTRIES, f"{ENTRIES:,} files")
                yield from self._files_in(children, f"{prefix}{node.name}/", depth - 1)

    def _paths(self, read: Files) -> Iterator[str]:
        """The order of reading. Hidden data comes last, and only if the code in `read` names it."""
        yield from sorted(
            self._found, key=lambda path: (path.startswith(self._aside), self._found[path].size)
        )
        code, known = "\n".join(read_code(read)[0].values()) if self._hidden else "", len(self._found)
        named = set(re.findall(r"""(?<=["'/\\])\.[^"'/\\\n]+(?=["'/\\])""", code))
        # A pattern for glob names files too, unless it would match any, as the regular expression ".*" does.
        patterns = [name for name in named if "*" in name and re.search(r"\w", name)]
        for node, prefix in self._hidden:
            is_named = node.name in named or any(fnmatchcase(node.name, each) for each in patterns)
            for file, folder in self._files_in([node] if is_named else [], prefix):
                if not is_code(file.name):
                    self._keep(file, folder)
        yield from list(self._found)[known:]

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

    def _keep(self, file: File, prefix: str) -> None:
        path = prefix + (code_name(file.name) or file.name)
        if path in self._found:  # Such as a.py.txt beside a.py, or a name that a zip holds twice.
            stem, suffix = posixpath.splitext(path)
            path = f"{stem} ({len(self._found)}){suffix}"
        self._found[path] = file

    def read(self) -> Submission:
        """The files, without answers. The smallest go first, so that a large one crowds nothing out."""
        files, aside = dict[str, bytes](), dict[str, bytes]()
        room = {False: DATA_BYTES, True: OUTPUT_BYTES}  # For data, and for notebooks.
        for path in self._paths(files):
            file, is_aside = self._found[path], path.startswith(self._aside)
            limit = size_limit(path) if is_code(path) else min(size_limit(path), room[False])
            try:
                data = file.read(limit + 1) if file.size <= limit else TOO_LARGE
            except Problem as problem:
                self.unread |= {} if is_aside else {file.path: str(problem)}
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
        origins = {path: self._found[path].path for path in (*files, *aside)}
        return Submission(files, {}, self._findings, origins, set_aside=aside)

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


def _is_environment(nodes: Sequence[Node]) -> bool:
    """A virtual environment, as opposed to a project that had one made in its own folder."""
    is_marked = any(node.name in ("pyvenv.cfg", "conda-meta") for node in nodes)
    return is_marked and not any(is_code(node.name) or node.name == "exercises" for node in nodes)
