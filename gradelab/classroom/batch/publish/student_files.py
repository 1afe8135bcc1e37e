"""Each student's two files in an output folder: their names, and the report."""

import os
import unicodedata
from collections import Counter
from collections.abc import Iterable
from pathlib import Path
from urllib.parse import quote

import msgspec
from pathvalidate import FileNameSanitizer, FileNameValidator

from gradelab.classroom.batch.scorecard import Scorecard
from gradelab.support.files import PARTIAL_SUFFIX
from gradelab.support.text import printable
from gradelab.workers.versions import content_hash

_FOLDERS = (("reports", ".json"), ("feedback", ".html"))
_JSON = msgspec.json.Encoder(decimal_format="number")
_VALIDATOR = FileNameValidator(max_len=100, fs_encoding="utf-8", platform="universal")
_SANITIZER = FileNameSanitizer(max_len=64, fs_encoding="utf-8", platform="universal")


def page_url(stem: str) -> str:
    """From the output folder. A student's report and page both begin with it, which marks them as ours."""
    return f"feedback/{quote(stem, errors='replace')}.html"


def paths_of(out: Path, stem: str) -> list[str]:
    """The report and the page. As text, since a large class would spend seconds on making Paths."""
    return [f"{out}/{folder}/{stem}{suffix}" for folder, suffix in _FOLDERS]


def file_stems(ids: Iterable[str]) -> dict[str, str]:
    """A file name for each id: the id itself, unless some system would refuse it or mix it up."""
    folded = {id: unicodedata.normalize("NFKD", id.upper()).casefold() for id in ids}
    uses = Counter(folded.values())
    return {id: id if uses[folded[id]] == 1 and _is_safe(id) else _cleaned(id) for id in folded}


def _is_safe(id: str) -> bool:
    # A tilde marks cleaned names, a dot hides a file, and a hyphen makes it look like an option.
    return "~" not in id and not id.startswith((".", "-")) and id.isprintable() and _VALIDATOR.is_valid(id)


def _cleaned(id: str) -> str:
    name = str(_SANITIZER.sanitize(printable(id, 32).replace(".", "_").lstrip("-"), replacement_text="_"))
    return f"{name}~{content_hash(id.encode(errors='backslashreplace'))[:12]}"


def report_json(card: Scorecard, stem: str) -> bytes:
    """The score report, with a `student` object after its format number."""
    student = {
        "feedback": page_url(stem),
        "id": card.person.id,
        "name": card.person.name,
        "status": card.status,
        "files": {printable(name): printable(origin) for name, origin in sorted(card.work.origins.items())},
        "submitted_at": card.circumstances.submitted_at,
        "late": card.circumstances.late,
        "late_penalty": card.tally.late_penalty,
        "adjustments": card.circumstances.adjustments,
        "final_score": card.tally.total,
    }
    fields = msgspec.structs.asdict(card.report)
    if card.work_status != "graded":
        fields["score"] = None  # Missing is not zero.
    return msgspec.json.format(_JSON.encode({"format": 1, "student": student, **fields}), indent=1) + b"\n"


def remove_others(out: Path, stems: set[str]) -> None:
    """Delete the files of students who are no longer in the results."""
    for folder, suffix in _FOLDERS:
        (out / folder).mkdir(parents=True, exist_ok=True)
        for name in set(os.listdir(out / folder)).difference(stem + suffix for stem in stems):
            path = out / folder / name
            if path.suffix == PARTIAL_SUFFIX or (path.suffix == suffix and _is_ours(path)):
                path.unlink()


def _is_ours(path: Path) -> bool:
    """False for the instructor's own files, such as a renamed copy with remarks."""
    if not path.is_file():
        return False
    with path.open("rb") as file:
        return f'"{page_url(path.stem)}"'.encode() in file.read(500)
