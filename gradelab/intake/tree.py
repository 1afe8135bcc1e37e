"""Folders and zips as one kind of tree, listed on demand. Nothing is extracted."""

import io
import os
import re
import stat
import struct
import unicodedata
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import IO, NamedTuple

from gradelab.findings import Kind
from gradelab.intake.names import LONGEST_NAME
from gradelab.support.text import printable

_ENCRYPTED_FLAG = 0x1
_UTF8_FLAG = 0x800
# zipfile inflates these a piece at a time. It would expand a bzip2 or LZMA bomb all at once.
_METHODS = (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED)
_ZIP_ERRORS = (
    zipfile.BadZipFile,
    zlib.error,
    struct.error,
    EOFError,
    OverflowError,
    RuntimeError,
    ValueError,
)
_ROOTED = re.compile(r"/|[A-Za-z]:/")


class Problem(Exception):
    """Why a file or folder cannot be used."""

    def __init__(self, kind: Kind, detail: str) -> None:
        super().__init__(detail)
        self.kind = kind


class ZipMember(NamedTuple):
    archive: zipfile.ZipFile
    info: zipfile.ZipInfo


@dataclass(slots=True)
class File:
    name: str
    path: str  # Where it is in the download, for people to read.
    source: str | ZipMember

    @property
    def size(self) -> int:
        if not isinstance(self.source, str):
            return self.source.info.file_size
        try:
            return os.stat(self.source).st_size
        except OSError as error:
            raise _unreadable(self.path, error) from error

    @property
    def version(self) -> tuple[int, ...]:
        """Numbers that change with the file's content, and are known without reading it."""
        if not isinstance(self.source, str):
            info = self.source.info
            return info.file_size, info.CRC, info.compress_size, info.flag_bits, *info.date_time
        status = os.stat(self.source)
        return status.st_size, status.st_ino, status.st_mtime_ns, status.st_ctime_ns

    def read(self, limit: int) -> bytes:
        """The file's bytes, or the first `limit` of them."""
        with self.open() as stream:
            if isinstance(self.source, str):
                return stream.read(min(limit, os.fstat(stream.fileno()).st_size))
            data = stream.read(limit)
            if len(data) != min(limit, self.source.info.file_size):
                raise zipfile.BadZipFile("its size is not what the zip says")
            return data

    @contextmanager
    def open(self) -> Iterator[IO[bytes]]:
        try:
            with (
                open(self.source, "rb")
                if isinstance(self.source, str)
                else self._inflate(self.source) as stream
            ):
                yield stream
        except (OSError, *_ZIP_ERRORS) as error:
            raise _unreadable(self.path, error) from error

    def _inflate(self, member: ZipMember) -> IO[bytes]:
        archive, info = member
        if info.flag_bits & _ENCRYPTED_FLAG:
            raise Problem(Kind.UNREADABLE, f"{self.path} is protected by a password.")
        if info.compress_type not in _METHODS:
            raise Problem(Kind.UNREADABLE, f"{self.path} is compressed by a method other than Deflate.")
        if info.compress_size > 2 * info.file_size + 1024:
            raise zipfile.BadZipFile("its size is not what the zip says")
        return archive.open(info)


@dataclass(slots=True)
class Folder:
    name: str
    path: str
    children: Callable[[], list["Node"]]


@dataclass(slots=True)
class Hazard:
    """A link, a pipe, a device or a path that climbs out."""

    name: str
    path: str
    what: str
    is_link: bool = False
    source: str = ""  # Where a link is on disk.
    kind: Kind = Kind.UNSAFE

    @property
    def problem(self) -> Problem:
        return Problem(self.kind, f"{self.path} is {self.what}.")

    def followed(self) -> File | Folder | None:
        """What a link on disk leads to, unless that is a folder above it."""
        link = Path(self.source)
        if link.is_dir() and not link.parent.resolve().is_relative_to(link.resolve()):
            return Folder(self.name, self.path, partial(list_folder, self.source, f"{self.path}/"))
        return File(self.name, self.path, self.source) if link.is_file() else None


Node = File | Folder | Hazard
_Entry = tuple[str, "ZipMember | os.DirEntry[str]"]


def renamed(node: Node, name: str) -> Node:
    """A file under the name that its student gave it, without what a platform put in front."""
    return File(name, node.path, node.source) if name and isinstance(node, File) else node


def clean(name: str) -> str:
    """One spelling of a name, whichever system wrote it, and safe to print."""
    if name.isascii() and name.isprintable():
        return name
    parts = re.sub("[\t\n]", " ", name).split("/")
    # Normalizing is quadratic in a run of accents.
    composed = (unicodedata.normalize("NFC", part) if len(part) <= LONGEST_NAME else part for part in parts)
    return printable("/".join(composed), len(name) * 10)


def list_folder(folder: str, prefix: str = "", skip: Path | None = None) -> list[Node]:
    """What a folder on disk holds, apart from `skip`."""
    try:
        with os.scandir(folder) as found:
            entries: list[_Entry] = [
                # Some unzip programs leave a Windows path as one name.
                (_tidy(entry.name), entry)
                for entry in found
                if not (skip and _only_leads_to(skip, entry.path))
            ]
    except OSError as error:
        raise _unreadable(prefix or folder, error) from error
    return _nest(entries, 0, prefix, skip)


def _only_leads_to(skip: Path, path: str) -> bool:
    if not f"{skip}{os.sep}".startswith(path + os.sep):
        return False
    return path == str(skip) or all(_only_leads_to(skip, str(child)) for child in Path(path).iterdir())


def open_zip(source: str | bytes, path: str) -> zipfile.ZipFile:
    try:
        return zipfile.ZipFile(source if isinstance(source, str) else io.BytesIO(source))
    except (OSError, *_ZIP_ERRORS) as error:
        raise _unreadable(path, error) from error


def list_zip(archive: zipfile.ZipFile, prefix: str = "") -> list[Node]:
    entries: list[_Entry] = []
    escapes: list[Node] = []
    for info in archive.infolist():
        name = _tidy(_spelling(info))
        if not _ROOTED.match(name):
            entries.append((name, ZipMember(archive, info)))
        elif name != "/":
            escapes.append(Hazard("..", prefix + name, "an absolute path"))
    return escapes + _nest(entries, 0, prefix, None)


def _spelling(info: zipfile.ZipInfo) -> str:
    if not info.flag_bits & _UTF8_FLAG and not info.filename.isascii():
        with suppress(UnicodeError):  # macOS writes UTF-8 without saying so.
            return info.filename.encode("cp437").decode()
    return info.filename


def _tidy(path: str) -> str:
    path = path.replace("\\", "/")
    if "./" in path or "//" in path:
        path = re.sub(r"/(?:\.?/)+", "/", re.sub(r"^(?:\./+)+", "", path))
    return clean(path)


def _nest(entries: list[_Entry], start: int, prefix: str, skip: Path | None) -> list[Node]:
    """One level of the tree that the entries' names spell from position `start` on."""
    nodes: list[Node] = []
    folders: dict[str, list[_Entry]] = {}
    for entry in entries:
        path, source = entry
        end = path.find("/", start)
        name = path[start:] if end < 0 else path[start:end]
        if name == "..":
            nodes.append(Hazard(name, prefix + path, "a path that climbs out of its folder"))
        elif end >= 0:
            folders.setdefault(name, []).append(entry)
        elif name:
            nodes.append(_leaf(name, prefix + path, source, skip))
    for name, inside in folders.items():
        end = start + len(name)
        nodes.append(Folder(name, prefix + inside[0][0][:end], partial(_nest, inside, end + 1, prefix, skip)))
    return sorted(nodes, key=lambda node: node.name)


def _leaf(name: str, path: str, source: "ZipMember | os.DirEntry[str]", skip: Path | None) -> Node:
    if isinstance(source, ZipMember):
        if not stat.S_ISLNK(source.info.external_attr >> 16):
            return File(name, path, source)
    elif source.is_file(follow_symlinks=False):
        return File(name, path, source.path)
    elif source.is_dir(follow_symlinks=False):
        return Folder(name, path, partial(list_folder, source.path, f"{path}/", skip))
    on_disk = "" if isinstance(source, ZipMember) else source.path
    return Hazard(name, path, "a link or a special file, which is never opened", True, on_disk)


def _unreadable(path: str, error: Exception) -> Problem:
    if isinstance(error, PermissionError | FileNotFoundError):
        return Problem(Kind.UNREADABLE, f"{path} cannot be read: {error.strerror}.")
    return Problem(Kind.UNREADABLE, f"{path} is damaged: {printable(str(error), 100) or 'it ends early'}.")
