"""The Python text of a submitted file, and how a line of it is named in messages."""

import posixpath
import re
from collections.abc import Collection
from contextlib import suppress
from functools import lru_cache

from gradelab.course.limits import FILE_BYTES, MIB, SOURCE_BYTES
from gradelab.course.notebook import CELL_MARK, notebook_source
from gradelab.support.errors import InputError
from gradelab.support.text import decode

NOTEBOOK_BYTES = 64 * MIB
# Stands in for the content of a file or folder that is past a limit, and so was not read.
TOO_LARGE = b"\0too large to read\0"
CODING_LINE = re.compile(rb"(?:.*\n)?[ \t]*#.*coding[:=][ \t]*([-\w.]+)")


def is_notebook(path: str) -> bool:
    return path.lower().endswith(".ipynb")


def has_notebook_text(data: bytes) -> bool:
    """Whether a file is a notebook, whatever it is called."""
    return data.startswith(b"{") and b'"cell_type"' in data


def is_code(path: str) -> bool:
    return path.lower().endswith((".py", ".ipynb"))


def is_hidden(path: str) -> bool:
    """Whether its name, or that of a folder on the way to it, starts with a dot."""
    return any(part.startswith(".") and part != ".." for part in path.split("/"))


def path_parts(source: str) -> list[str]:
    """Whatever in `source` could be the name of a file or folder in a string."""
    return re.findall(r"""(?<=["'/\\])[^"'/\\\n]+(?=["'/\\])""", source)


def names_any(source: str, paths: Collection[str]) -> bool:
    """Whether it spells the name of one of these files. That is all that shows of what a C library opens."""
    return bool(paths) and not set(map(posixpath.basename, paths)).isdisjoint(path_parts(source))


def size_limit(path: str) -> int:
    return NOTEBOOK_BYTES if is_notebook(path) else SOURCE_BYTES if is_code(path) else FILE_BYTES


@lru_cache(32)
def python_text(path: str, data: bytes) -> str:
    """The Python text of a module or a notebook. Raises InputError if it is damaged or too large."""
    if data == TOO_LARGE or len(data) > size_limit(path):
        advice = " Clear its outputs and save it again." if is_notebook(path) else ""
        raise InputError(f"{path} is larger than the limit of {size_limit(path) // MIB} MiB.{advice}")
    # A notebook that was renamed to .py, where it should have been exported, is still a notebook.
    if is_notebook(path) or has_notebook_text(data):
        source = notebook_source(path, data)
        if len(source) > SOURCE_BYTES:
            raise InputError(f"The code in {path} is larger than the limit of {SOURCE_BYTES // MIB} MiB.")
        return source
    return _decode(path, data).replace("\r\n", "\n").replace("\r", "\n")


def _decode(path: str, data: bytes) -> str:
    with suppress(UnicodeDecodeError):
        if b"\0" not in data:
            return data.decode("utf-8-sig")
    if declared := CODING_LINE.match(data):
        with suppress(LookupError, ValueError):
            return data.decode(declared[1].decode())
    try:
        return decode(data, path)
    except InputError:
        if b"\0" in data:
            raise
        return data.decode("latin-1")  # Comments in some other code page must not cost the code its points.


def place(path: str, source: str, line: int) -> str:
    """Such as "recall.py, line 3" or "week3.ipynb, cell 4, line 2"."""
    lines = source.split("\n")[:line] if CELL_MARK.match(source) else []
    for distance, text in enumerate(reversed(lines)):
        if mark := CELL_MARK.match(text + "\n"):
            return f"{path}, cell {mark[1]}, line {distance}"
    return f"{path}, line {line}"
