"""Writing files so that an interruption never leaves half of one."""

import os
from pathlib import Path

PARTIAL_SUFFIX = ".partial"


def write_atomically(path: Path, data: bytes) -> None:
    """Replace `path` with `data` in one step, making its folder if need be."""
    if path.is_char_device() or path.is_fifo():  # Such as /dev/null, which must not be replaced.
        path.write_bytes(data)
        return
    if path.is_symlink():
        path = path.resolve()
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f".{path.name}.{os.getpid()}{PARTIAL_SUFFIX}")
    try:
        partial.write_bytes(data)
        partial.replace(path)
    except BaseException:
        partial.unlink(missing_ok=True)
        raise
