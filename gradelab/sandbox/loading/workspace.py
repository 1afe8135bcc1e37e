"""The folders in which an answer runs. They are laid out like a handout, so that the same paths work.

scratch/              All that the answer may write. It stands for the course's root.
  data/               A link to each entry of the course's data.
  exercises/          The working folder, which stands for the folder that the answer is in.
    data/             The same links, for paths that count from the course's root.
"""

import errno
import os
import shutil
from collections.abc import Iterable

from gradelab.course.source import is_code
from gradelab.sandbox.loading.program import Program

WORKING_FOLDER = "exercises"
ROLE_FILES = ".role"  # Where the copy of the data keeps the files that belong in the working folder.
DISK_FULL = (errno.ENOSPC, errno.EDQUOT)


def copy_data(data: str, target: str, files: Iterable[tuple[str, str]] = ()) -> None:
    """Copies the course's public data to where answers may read it, whoever they run as."""
    os.mkdir(target)
    if os.path.isdir(data):
        shutil.copytree(
            data,
            target,
            ignore=lambda folder, names: [
                name for name in names if name.startswith(".") or (folder, name) == (data, "hidden")
            ],
            copy_function=shutil.copyfile,
            ignore_dangling_symlinks=True,
            dirs_exist_ok=True,
        )
    for name, source in files:
        os.makedirs(os.path.dirname(copy := os.path.join(target, ROLE_FILES, name)), exist_ok=True)
        shutil.copyfile(source, copy)
    for folder, _, names in os.walk(target):
        os.chmod(folder, 0o755)
        for name in names:
            os.chmod(os.path.join(folder, name), 0o644)


def link_data(data: str, scratch: str) -> None:
    """Makes the copy at `data` appear in an empty scratch folder."""
    if not (names := os.listdir(data)):
        return
    for folder in ("data", WORKING_FOLDER, f"{WORKING_FOLDER}/data"):
        os.makedirs(os.path.join(scratch, folder), exist_ok=True)
        os.chmod(os.path.join(scratch, folder), 0o777)  # The answer may run as another user.
    for folder in ("data", f"{WORKING_FOLDER}/data"):
        for name in set(names) - {ROLE_FILES}:
            _link(os.path.join(data, name), os.path.join(scratch, folder, name))
    for folder, _, files in os.walk(top := os.path.join(data, ROLE_FILES)):
        place = os.path.join(scratch, WORKING_FOLDER, os.path.relpath(folder, top))
        os.makedirs(place, exist_ok=True)
        os.chmod(place, 0o755 if os.path.realpath(place).startswith(data) else 0o777)
        for name in set(files) - set(os.listdir(place)):
            _link(os.path.join(folder, name), os.path.join(place, name))


def _link(source: str, target: str) -> None:
    try:
        os.symlink(source, target)
    except OSError:  # Windows lets few users make links.
        (shutil.copytree if os.path.isdir(source) else shutil.copyfile)(source, target)


def unpack(program: Program, scratch: str) -> str:
    """Writes the student's files, and returns its working folder."""
    home = scratch + os.sep + WORKING_FOLDER
    if not os.access(home, os.F_OK):
        os.mkdir(home)
    for place, data in program.files.items():
        if is_code(place) and not program.writes_sources:
            continue
        try:
            _write(home, place, data, scratch)
        except OSError as error:  # Two places may clash, or this platform may not allow the name.
            if error.errno in DISK_FULL:
                raise
    return home


def _write(home: str, place: str, data: bytes, scratch: str) -> None:
    path = f"{home}/{place}"
    if "/" in place:
        if not (os.path.realpath(os.path.dirname(path)) + os.sep).startswith(scratch + os.sep):
            return  # The folder is a link to the course's data.
        os.makedirs(os.path.dirname(path), exist_ok=True)
    if os.path.islink(path):
        os.remove(path)  # The student's own file comes before the course's, as it did at home.
    with open(path, "wb") as file:
        file.write(data)
