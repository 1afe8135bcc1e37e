"""Finds private files near the course and the submission, which must be closed to an unprivileged user.

Landlock needs none of this, since it allows only what it names.
"""

import os
import re
import zipfile
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from pathlib import Path

from gradelab.course.source import is_code
from gradelab.sandbox.launch.setup import SandboxSetup

FOLDERS_SEARCHED = 20  # In each neighbour of the submission.
SCRATCH = re.compile(r"/gradelab-\w+/scratch(/|$)")  # Another launcher's, which is closed already.


def private_neighbours(setup: SandboxSetup) -> Iterator[str]:
    """Zips of solutions or of students' work, and the submissions that lie beside the one being graded."""
    own = Path(setup.submission) if setup.submission else None
    course = Path(setup.course or "/")
    # In d/ada/exercises, the classmates are beside ada.
    own = own.parent if own and own.name == "exercises" else own
    folders = {Path(secret).parent for secret in setup.secrets} | {Path(setup.working_folder or "/")}
    for folder in sorted(folders | ({own.parent} if own else set())):
        yield from (
            str(path)
            for path in sorted(folder.glob("*.[zZ][iI][pP]"))
            if path != own and _is_private_zip(path)
        )
    if own and own != course:
        public = {course / name for name in ("exercises", "plots", "data", "gradelab", "tests")}
        for path in sorted(own.parent.iterdir()):
            if (
                path != own
                and path not in public
                and not course.is_relative_to(path)
                and (_holds_code(path) or (own.is_file() and is_code(path.name)))
            ):
                yield str(path)


def _is_private_zip(path: Path) -> bool:
    with suppress(OSError, zipfile.BadZipFile), zipfile.ZipFile(path) as archive:
        names = [f"/{name}" for name in archive.namelist()]
        is_handout = any("/.stubs/" in name for name in names)
        has_secrets = any("/solutions/" in name or "/hidden/" in name for name in names)
        return has_secrets or (
            not is_handout and any(is_code(name) or name.endswith(".zip") for name in names)
        )
    return False


def _holds_code(folder: Path) -> bool:
    if folder.name.startswith(".") or (folder / "pyvenv.cfg").exists():
        return False
    found = islice(os.walk(folder), FOLDERS_SEARCHED)
    return any(is_code(name) for place, _, names in found if not SCRATCH.search(place) for name in names)
