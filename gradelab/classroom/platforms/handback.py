"""feedback.zip: each student's feedback, laid out for the platform that the download came from."""

import io
import posixpath
import re
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZipFile, ZipInfo

import msgspec
from pathvalidate import sanitize_filename

from gradelab.classroom.platforms.downloads.brightspace import attempt_name
from gradelab.classroom.platforms.roster.matching import Person
from gradelab.classroom.platforms.roster.names import compare_names
from gradelab.course.source import is_notebook, python_text
from gradelab.intake.names import code_name
from gradelab.support.errors import InputError
from gradelab.support.files import atomic_writer
from gradelab.support.text import printable

PAGE = "feedback.html"
WHY_LEFT_OUT = {
    "moodle": "Moodle delivers by a number, which is certain only with the worksheet as --roster, and never "
    "for teams. The worksheet's upload carries the feedback as text.",
    "canvas": "Canvas takes feedback under the name of a student's own zip, module or notebook, unless that "
    'name\'s last part starts with "link". They have no such upload.',
}
_CANVAS_FILE = re.compile(r"(?:_[0-9]+|anon_\w{5})_[0-9]+_.")
_LINK = re.compile(r"_link[^_]*$")  # Canvas ignores these, taking them for submitted web addresses.
_LONGEST_TEXT = 200_000


@dataclass(frozen=True)
class Feedback:
    """For a Canvas group, every member gets one member's `page` and `text`: leave out what is personal."""

    person: Person
    stem: str  # Names the student's files in the output folder.
    page: bytes  # HTML.
    text: str
    sources: Mapping[str, bytes]  # The graded files, by their path in the download. Only Canvas needs them.

    @property
    def uploads(self) -> list[str]:
        return list(self.person.submitter.uploads) if self.person.submitter else []


class _Notebook(msgspec.Struct):
    cells: list[object]
    metadata: dict[str, object] = {}
    nbformat: int = 4
    nbformat_minor: int = 4  # From 5 on, each cell has an id.


Packed = tuple[str, bytes]  # A name in the zip, and its content.


def write_feedback_zip(path: Path, platform: str, feedback: Iterable[Feedback]) -> list[str]:
    """Returns the ids of the students to whom the platform could not deliver theirs. They are left out."""
    pack = _LAYOUTS.get(platform, _in_folders)
    left_out, written = [], set()
    with atomic_writer(path) as file, ZipFile(file, "w") as archive:
        for each in feedback:
            packed = pack(each)
            if packed is None:
                left_out.append(each.person.id)
            elif packed[0] not in written:  # A group's members may share one file.
                written.add(packed[0])
                _add(archive, *packed)
    return left_out


def _add(archive: ZipFile, name: str, data: bytes) -> None:
    entry = ZipInfo(name)  # With a fixed date, the same feedback makes the same zip.
    entry.external_attr = 0o644 << 16
    archive.writestr(entry, data, ZIP_DEFLATED, compresslevel=1)


def _in_folders(feedback: Feedback) -> Packed:
    return f"{feedback.stem}/{PAGE}", feedback.page


def _for_moodle(feedback: Feedback) -> Packed | None:
    """Moodle goes by the number alone. For teams, some versions take it for a group's id and others do not.

    No number is then safe, since one team's id can be the participant number of a student in another.
    """
    person, submitter, entry = feedback.person, feedback.person.submitter, feedback.person.entry
    if not entry:  # Only a roster tells a student from a team.
        return None
    is_alone = (
        submitter and not submitter.group and any("_assignsubmission_" in path for path in feedback.uploads)
    )
    own = submitter.id if submitter and is_alone and submitter.id.isdigit() else None
    number = dict(entry.keys).get("participant")
    if not number and submitter and compare_names(submitter.name, entry.name) == "same":
        number = own
    if entry.groups and number != own:
        return None
    name = sanitize_filename(person.name.replace("_", " "), max_len=120) or "Participant"
    return (f"{name}_{number}_assignsubmission_file/{PAGE}", feedback.page) if number else None


def _for_brightspace(feedback: Feedback) -> Packed | None:
    folders = (attempt_name(posixpath.basename(path)) for path in feedback.uploads)
    return next(((f"{folder}/{PAGE}", feedback.page) for folder in folders if folder), None)


def _for_canvas(feedback: Feedback) -> Packed | None:
    """Canvas gives the student the file under the name of their own upload, so it must be of that type."""
    named = {posixpath.basename(path): path for path in feedback.uploads}
    uploads = {name: named[name] for name in named if _CANVAS_FILE.search(name) and not _LINK.search(name)}
    if zips := [name for name in uploads if name.lower().endswith(".zip")]:
        with ZipFile(buffer := io.BytesIO(), "w") as archive:
            _add(archive, PAGE, feedback.page)
        return zips[0], buffer.getvalue()
    code = [name for name in uploads if code_name(name[-200:])]
    if not code:
        return None
    name = max(code, key=lambda name: uploads[name] in feedback.sources)
    text, source = printable(feedback.text, _LONGEST_TEXT), feedback.sources.get(uploads[name], b"")
    return name, (_as_notebook if is_notebook(code_name(name[-200:]) or "") else _as_module)(text, source)


def _as_module(text: str, source: bytes) -> bytes:
    """The feedback as comments below the student's code, so that its line numbers stay true."""
    code = ""
    with suppress(InputError):
        code = python_text("answer.py", source).rstrip("\n")
    comments = [f"# {line}".rstrip() for line in ("=" * 30 + " FEEDBACK " + "=" * 30, *text.splitlines())]
    return "\n".join([code, "", "", *comments, ""]).encode(errors="replace")


def _as_notebook(text: str, source: bytes) -> bytes:
    """The student's cells, and then the feedback in a raw cell, which is neither run nor rendered."""
    try:
        notebook = msgspec.json.decode(source, type=_Notebook)
    except (msgspec.DecodeError, UnicodeDecodeError):
        notebook = _Notebook([])
    cell = {"cell_type": "raw", "metadata": {}, "source": f"FEEDBACK\n\n{text}"}
    notebook.cells.append(cell | {"id": "gradelab-feedback"} if notebook.nbformat_minor >= 5 else cell)
    return msgspec.json.encode(notebook)


_LAYOUTS: dict[str, Callable[[Feedback], Packed | None]] = {
    "canvas": _for_canvas,
    "moodle": _for_moodle,
    "brightspace": _for_brightspace,
}
