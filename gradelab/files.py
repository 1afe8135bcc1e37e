"""Writing files so that an interruption never leaves half of one."""

import os
from pathlib import Path

PARTIAL_SUFFIX = ".partial"


def write_atomically(path: Path, data: bytes) -> None:
    """Replace `path` with `data` in one step, making its folder if need be."""
    if not os.path.isdir(os.path.dirname(path)):
        path.parent.mkdir(parents=True, exist_ok=True)
    if os.path.islink(path) and path.is_file():
        path = path.resolve()
    if os.path.exists(path) and not path.is_file():  # Such as /dev/null, which must not be replaced.
        path.write_bytes(data)
        return
    partial = path.with_name(f".{path.name}.{os.getpid()}{PARTIAL_SUFFIX}")
    try:
        partial.write_bytes(data)
        partial.replace(path)
    except BaseException:
        partial.unlink(missing_ok=True)
        raise
