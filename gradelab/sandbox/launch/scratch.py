"""Measuring and removing what an answer wrote."""

import os
import shutil
import stat
import subprocess
from collections.abc import Callable, Container, Iterator

from gradelab.course.limits import SCRATCH_BYTES, SCRATCH_FILES


def overfull(paths: list[str]) -> bool:
    pending, size, count = list(paths), 0, 0
    while pending and size <= SCRATCH_BYTES and count <= SCRATCH_FILES:
        path = pending.pop()
        try:
            status = os.lstat(path)
            if stat.S_ISDIR(status.st_mode):
                pending += contents(path)
        except (FileNotFoundError, NotADirectoryError):
            continue
        except OSError:  # Made unreadable or too deep to measure.
            return True
        size, count = size + status.st_size, count + (not stat.S_ISLNK(status.st_mode))
    return size > SCRATCH_BYTES or count > SCRATCH_FILES


class Folder:
    """A scratch folder that each child finds as `lay_out` leaves it. Making it anew each time is slow."""

    def __init__(self, path: str, lay_out: Callable[[], None]) -> None:
        self._path, self._lay_out = path, lay_out
        self._made: dict[str, object] = {}
        self._make()

    def clear(self) -> None:
        """Remove what a child has written. If it changed anything that was there, begin again."""
        try:
            found = dict(self._entries(self._path, self._made))
        except OSError:
            found = {}
        if self._made.items() <= found.items():
            remove([path for path in found if path not in self._made])
        else:
            self._make()

    def _make(self) -> None:
        remove(contents(self._path))
        self._lay_out()
        self._made = dict(self._entries(self._path, None))

    def _entries(self, folder: str, entered: Container[str] | None) -> Iterator[tuple[str, object]]:
        """Each path with what identifies it. Only the folders in `entered` are looked into, or all."""
        for path in contents(folder):
            status = os.lstat(path)
            target = os.readlink(path) if stat.S_ISLNK(status.st_mode) else ""
            yield path, (status.st_mode, status.st_uid, target)
            if stat.S_ISDIR(status.st_mode) and (entered is None or path in entered):
                yield from self._entries(path, entered)


def contents(folder: str) -> list[str]:
    return [f"{folder}/{name}" for name in os.listdir(folder)]


def remove(paths: list[str]) -> None:
    for path in paths:
        if not stat.S_ISDIR(os.lstat(path).st_mode):
            os.unlink(path)
            continue
        try:
            shutil.rmtree(path)
        except (OSError, RecursionError):
            # These programs are slow to start, but cope with any depth and with folders made unreadable.
            for command in (["chmod", "-R", "u+rwx"], ["rm", "-rf"]):
                subprocess.run([*command, "--", path], check=True, env={"PATH": os.defpath})
