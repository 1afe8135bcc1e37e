"""The per-student files of an output folder, and the record of what they were made from."""

import hashlib
import re
import unicodedata
from collections import Counter
from collections.abc import Iterable
from pathlib import Path

import msgspec

from gradelab.batch.output.rows import Check, Row
from gradelab.files import PARTIAL_SUFFIX, write_atomically

_UNSAFE = re.compile(r"[^\w .,'()@+\u0300-\u036f-]|^[ .-]|[ .]$")
_DEVICE = re.compile(r"(?i)(con|prn|aux|nul|(com|lpt)[\d¹²³]) *(\.|$)")
_LONGEST = 100  # Bytes.
# Each folder, its files' suffix, and something that is near the top of every file that we write there.
_FOLDERS = (("reports", ".json", b'"format": 1'), ("feedback", ".html", b'content="gradelab"'))


def digest(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()[:32]


def file_stems(ids: Iterable[str]) -> dict[str, str]:
    """A file name for each id: the id itself, unless some system would refuse it or mix it up."""
    folded = {id: unicodedata.normalize("NFKD", id.upper()).casefold() for id in ids}
    uses = Counter(folded.values())
    stems = {}
    for id in folded:
        data = id.encode(errors="backslashreplace")
        if (
            0 < len(data) <= _LONGEST
            and uses[folded[id]] == 1
            and not (_UNSAFE.search(id) or _DEVICE.match(id))
        ):
            stems[id] = id
        else:  # No id that is kept as it is has a tilde.
            stems[id] = f"{_UNSAFE.sub('_', id[:32]).replace('.', '_')}~{digest(data)[:12]}"
    return stems


class _Record(msgspec.Struct):
    rows: dict[str, Row] = {}
    layouts: dict[str, tuple[Check, ...]] = {}


class Shelf:
    """The record exists only while it is true of the files: it goes before the first of them changes."""

    def __init__(self, out: Path) -> None:
        self._out = out
        self._path = out / ".gradelab" / "published.msgpack"
        self._earlier: _Record | None = None
        self._changed = False
        self._layout_names: dict[tuple[Check, ...], str] = {}
        self.layouts: dict[str, tuple[Check, ...]] = {}

    def _record(self) -> _Record:
        if self._earlier is None:
            try:
                self._earlier = msgspec.msgpack.decode(self._path.read_bytes(), type=_Record)
            except (OSError, ValueError, msgspec.DecodeError):
                self._earlier = _Record()
        return self._earlier

    def _files(self, stem: str) -> list[Path]:
        return [self._out / f"{folder}/{stem}{suffix}" for folder, suffix, _ in _FOLDERS]

    def find(self, stem: str, fingerprint: str) -> Row | None:
        """The row of an earlier run, if its files were made from the same things and are still there."""
        record = self._record()
        row = record.rows.get(stem)
        if row is None or row.fingerprint != fingerprint or not all(map(Path.is_file, self._files(stem))):
            return None
        if row.layout:
            self.layouts[row.layout] = record.layouts[row.layout]
        return row

    def name_layout(self, checks: tuple[Check, ...]) -> str:
        """A short name for a list of checks, which most students share."""
        name = self._layout_names.get(checks)
        if name is None:
            name = self._layout_names[checks] = digest(msgspec.msgpack.encode(checks))
            self.layouts[name] = checks
        return name

    def put(self, stem: str, report: bytes, page: bytes) -> None:
        self._record().rows.pop(stem, None)
        if not self._changed:
            self._path.unlink(missing_ok=True)
            self._changed = True
        for path, data in zip(self._files(stem), (report, page), strict=True):
            write_atomically(path, data)

    def close(self, rows: list[Row]) -> None:
        """Record `rows`, and remove the files of everyone else."""
        kept = {row.stem: row for row in rows if row.stem}
        if self._changed or kept.keys() != self._record().rows.keys():
            record = _Record(kept, dict(sorted(self.layouts.items())))
            write_atomically(self._path, msgspec.msgpack.encode(record))
        for folder, suffix, signature in _FOLDERS:
            wanted = {f"{stem}{suffix}".casefold(): f"{stem}{suffix}" for stem in kept}
            for path in (self._out / folder).glob("*"):
                twin = wanted.get(path.name.casefold())
                # Where case is ignored, a file can keep the spelling that it had before.
                if twin and (twin == path.name or path.samefile(path.with_name(twin))):
                    continue
                if path.suffix == PARTIAL_SUFFIX or (path.suffix == suffix and _starts_with(path, signature)):
                    path.unlink()


def _starts_with(path: Path, signature: bytes) -> bool:
    if not path.is_file():
        return False
    with path.open("rb") as file:
        return signature in file.read(200)
