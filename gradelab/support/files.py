"""Writing files and zips."""

import io
import os
import stat
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

PARTIAL_SUFFIX = ".partial"


def write_atomically(path: Path, data: bytes, *, private: bool = False) -> None:
    with atomic_writer(path, private=private) as file:
        file.write(data)


@contextmanager
def atomic_writer(path: Path, *, private: bool = False) -> Iterator[BinaryIO]:
    """A file that replaces `path` when the block ends, so that an interruption never leaves half of one.

    Other users cannot read a `private` file, even while it is being written.
    """
    if not os.path.isdir(os.path.dirname(path)):
        path.parent.mkdir(parents=True, exist_ok=True)
    if os.path.islink(path) and path.is_file():
        path = path.resolve()
    if os.path.exists(path) and not path.is_file():  # Such as /dev/null, which must not be replaced.
        with path.open("wb") as device:
            yield device
        return
    partial = path.with_name(f".{path.name}.{os.getpid()}{PARTIAL_SUFFIX}")
    try:
        mode = 0o600 if private else 0o666
        with open(partial, "wb", opener=lambda name, flags: os.open(name, flags, mode)) as file:
            yield file
        partial.replace(path)
    except BaseException:
        partial.unlink(missing_ok=True)
        raise


def zipped(files: Mapping[str, bytes]) -> bytes:
    from zipfile import ZIP_DEFLATED, ZipFile, ZipInfo

    buffer = io.BytesIO()
    with ZipFile(buffer, "w") as archive:
        for name, data in files.items():
            entry = ZipInfo(name, time.localtime()[:6])
            entry.external_attr = (stat.S_IFREG | (0o755 if data.startswith(b"#!") else 0o644)) << 16
            archive.writestr(entry, data, ZIP_DEFLATED)
    return buffer.getvalue()
