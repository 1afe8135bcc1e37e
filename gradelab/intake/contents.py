"""Everything that one student handed in, with zips opened, clutter dropped and the limits enforced."""

from collections.abc import Iterable, Iterator, Mapping, Sequence

from gradelab.course.limits import MIB
from gradelab.course.source import TOO_LARGE, is_code, size_limit
from gradelab.course.submission import DATA_BYTES, as_kept
from gradelab.intake.names import code_name
from gradelab.intake.tree import File, Folder, Hazard, Node, Problem, list_zip, open_zip

# Each limit is for one student. They leave room for a handout zipped with its virtual environment.
ZIP_BYTES = 128 * MIB
UNPACKED_BYTES = 512 * MIB
PYTHON_BYTES = 32 * MIB
NAME_BYTES = 8 * MIB
ENTRIES = 50_000
PYTHON_FILES = 1_000
FOLDER_DEPTH = 24
ZIP_DEPTH = 4

# Files in these folders may share the exercises' names, but are never answers.
TOOL_FOLDERS = {"backups", "gradelab", "graders", "node_modules", "site-packages", "venv"}
# Likewise in a handout or a clone of the course. Elsewhere, they are names that a student chose.
COURSE_FOLDERS = {
    "benchmark",
    "benchmarks",
    "docs",
    "hints",
    "plots",
    "questions",
    "samples",
    "solutions",
    "tests",
}
SUBMITTED_ZIP = "submission.zip"

_CLUTTER = {"__macosx", "__pycache__", "thumbs.db", "desktop.ini"}
_HANDOUT_SIGNS = ("grade.py", "gradelab", "graders")
_ENTRY_SIGNATURE = b"PK\x01\x02"


def is_clutter(node: Node) -> bool:
    return (node.name.startswith(".") and node.name != "..") or node.name.lower() in _CLUTTER


def is_zip(node: Node) -> bool:
    return isinstance(node, File) and node.name.lower().endswith(".zip")


def is_handout(nodes: Iterable[Node]) -> bool:
    return _passed_over(nodes) >= COURSE_FOLDERS


class Contents(Mapping[str, bytes]):
    """The files by their path within the submission, each read on first use.

    Raises `Problem` for anything that refuses the whole submission.
    """

    def __init__(self, *, skip_links: bool = False) -> None:
        self.found: dict[str, File] = {}
        self.uploads: dict[str, int] = {}  # Higher for a later upload, where the platform numbers them.
        self.passed_over: list[Node] = []
        self.unopened: dict[str, Problem] = {}  # Zips that could not even be listed, by `File.path`.
        self._inner_zips: list[tuple[File, str, int]] = []  # With the prefix and the upload of each.
        self._skip_links = skip_links
        self._read: dict[str, bytes] = {}
        self._used: dict[str, int] = {}
        self._data_room = DATA_BYTES

    def __getitem__(self, path: str) -> bytes:
        if path not in self._read:
            self._read[path] = self._load(path, self.found[path])
        return self._read[path]

    def __iter__(self) -> Iterator[str]:
        return iter(self.found)

    def __len__(self) -> int:
        return len(self.found)

    def add(
        self, nodes: Sequence[Node], upload: int = 0, prefix: str = "", depth: int = 0, zips: int = 0
    ) -> None:
        self._spend(len(nodes), ENTRIES, f"{ENTRIES:,} files")
        if (
            depth
            and any(node.name in ("pyvenv.cfg", "conda-meta") for node in nodes)
            and not _has_code(nodes)
        ):
            return
        unwanted = _passed_over(nodes)
        for node in nodes:
            if is_clutter(node):
                continue
            # The outermost folder or zip may be named after the student, and is no part of a file's path.
            inside = f"{prefix}{node.name}/" if depth else ""
            if node.name.lower() in unwanted:
                self.passed_over.append(node)
            elif isinstance(node, Hazard):
                if not (self._skip_links and node.kind == "link"):
                    raise node.problem
            elif isinstance(node, File) and not is_zip(node):
                self._keep(node, prefix, upload)
            elif depth >= FOLDER_DEPTH:
                raise Problem("over-limit", f"{node.path} is more than {FOLDER_DEPTH} folders deep.")
            elif isinstance(node, Folder):
                self.add(node.children(), upload, inside, depth + 1, zips)
            elif zips >= ZIP_DEPTH:
                raise Problem("over-limit", f"{node.path} is more than {ZIP_DEPTH} zips deep.")
            else:
                self.add(self.unzip(node), upload, inside, depth + 1, zips + 1)
                if node.path in self.unopened:
                    self._keep(node, prefix, upload)
                elif depth and node.name.lower() != SUBMITTED_ZIP:
                    self._inner_zips.append((node, prefix, upload))

    def keep_data_zips(self) -> None:
        """A zip that the code names is its data, so it is kept as a file besides being opened."""
        for file, prefix, upload in self._inner_zips:
            if any(file.name.encode(errors="replace") in self[path] for path in self.found if is_code(path)):
                self._keep(file, prefix, upload)

    def _keep(self, file: File, prefix: str, upload: int) -> None:
        path = prefix + (code_name(file.name) or file.name)
        if path in self.found:  # Such as a.py.txt beside a.py, or a name that a zip holds twice.
            stem, dot, suffix = path.rpartition(".")
            path = f"{stem} ({len(self.found)}){dot}{suffix}" if is_code(path) else path
        self.found[path], self.uploads[path] = file, upload

    def _load(self, path: str, file: File) -> bytes:
        limit = size_limit(path) if is_code(path) else min(size_limit(path), self._data_room)
        if file.size > limit:
            return TOO_LARGE
        data = file.read(limit + 1)
        self._spend(len(data), UNPACKED_BYTES, f"{UNPACKED_BYTES // MIB} MiB of code and data")
        data = as_kept(path, data)
        if is_code(path):
            self._spend(1, PYTHON_FILES, f"{PYTHON_FILES:,} Python files and notebooks")
            self._spend(len(data), PYTHON_BYTES, f"{PYTHON_BYTES // MIB} MiB of Python")
        else:
            self._data_room -= len(data)
        return data

    def unzip(self, file: File) -> list[Node]:
        try:
            data = file.read(ZIP_BYTES + 1)
            self._spend(len(data), ZIP_BYTES, f"{ZIP_BYTES // MIB} MiB of zips")
            # Counted before zipfile builds an object for each, and without trusting the zip's own count.
            self._spend(data.count(_ENTRY_SIGNATURE), ENTRIES, f"{ENTRIES:,} zipped files")
            archive = open_zip(data, file.path)
        except Problem as problem:
            if problem.kind == "over-limit":
                raise
            self.unopened[file.path] = problem
            return []
        unpacked = sum(info.file_size for info in archive.infolist())
        self._spend(unpacked, UNPACKED_BYTES, f"{UNPACKED_BYTES // MIB} MiB once unzipped")
        spelled = sum(len(info.filename) for info in archive.infolist())
        self._spend(spelled, NAME_BYTES, f"{NAME_BYTES // MIB} MiB of file names")
        return list_zip(archive, f"{file.path}/")

    def _spend(self, amount: int, limit: int, what: str) -> None:
        self._used[what] = self._used.get(what, 0) + amount
        if self._used[what] > limit:
            raise Problem("over-limit", f"The submission holds more than {what}.")


def _passed_over(nodes: Iterable[Node]) -> set[str]:
    """The lower-case names that hold no answers in a folder with these contents."""
    present = {node.name.lower() for node in nodes}
    if "exercises" in present:
        return TOOL_FOLDERS | COURSE_FOLDERS | {SUBMITTED_ZIP}  # The zip is an earlier copy of the answers.
    return TOOL_FOLDERS if present.isdisjoint(_HANDOUT_SIGNS) else TOOL_FOLDERS | COURSE_FOLDERS


def _has_code(nodes: Sequence[Node]) -> bool:
    """Tells a virtual environment from a project that had one made in its own folder."""
    return is_handout(nodes) or any(is_code(node.name) for node in nodes)
