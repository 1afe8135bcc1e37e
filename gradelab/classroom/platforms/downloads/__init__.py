"""Reading a class's submissions from a folder, a zip or a platform's download. See docs/platforms.md."""

import os
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path

from gradelab.classroom.batch.model import Submitter
from gradelab.classroom.platforms.downloads.attempts import submitters_of
from gradelab.classroom.platforms.downloads.layout import find_layout
from gradelab.classroom.platforms.downloads.pulled import MANIFEST, ROSTER, read_manifest
from gradelab.course.layout import Course
from gradelab.findings import Finding
from gradelab.intake.finder import Finder
from gradelab.intake.names import is_other_archive
from gradelab.intake.tree import Node, Problem, clean, list_folder, list_zip, open_zip
from gradelab.support.errors import InputError


@dataclass
class Download:
    platform: str  # The name of the module that read it, such as canvas or folders.
    submitters: list[Submitter]  # In order of id. No two ids differ only in case.
    attention: list[Finding]  # About the download itself, and collisions.
    # Only a folder from `canvas pull` has these two.
    roster: Path | None = None
    deducts_late: bool | None = None  # Whether the platform takes points off late work.


@contextmanager
def open_download(
    source: Path,
    course: Course,
    exercises: Sequence[str] = (),
    *,
    skip: Path | None = None,
    students: Sequence[str] = (),
) -> Iterator[Download]:
    """The submitters in `source`, who can be read until the block ends. The folder `skip` is passed over."""
    finder = Finder(course, exercises)
    with ExitStack() as stack:
        nodes = _top(source, skip, stack)
        title = clean(source.resolve().name if source.is_dir() else source.stem) or "submission"
        layout = find_layout(title, nodes, finder, stack, students)
        if not layout.pieces:
            found = "".join(f" {item.detail}" for item in layout.attention)
            raise InputError(
                f"{source} holds no submissions. Give a platform's download, "
                f"or a folder or zip with a folder or zip for each student.{found}"
            )
        submitters, collisions = submitters_of(layout.pieces, finder)
        download = Download(layout.platform, submitters, layout.attention + collisions)
        if (manifest := source / MANIFEST).is_file():
            download.roster = source / ROSTER
            download.deducts_late = read_manifest(manifest).deducts_late
        yield download


def _top(source: Path, skip: Path | None, stack: ExitStack) -> list[Node]:
    if not os.path.exists(source):
        raise InputError(f"{source} does not exist.")
    try:
        if source.is_dir():
            return list_folder(str(source.resolve()), skip=skip.resolve() if skip else None)
        if is_other_archive(source.name):
            raise InputError(f"Only zip archives are opened. Unpack {source} and give the folder.")
        if source.is_file():
            return list_zip(stack.enter_context(open_zip(str(source), str(source))))
    except Problem as problem:
        raise InputError(
            f"{problem} Give a folder or a complete zip file. A roster goes after --roster."
        ) from problem
    raise InputError(f"{source} is neither a folder nor a zip file.")
