"""Tells a full temporary disk, which is the machine's fault, from an answer's own errors."""

import shutil
import tempfile
from collections.abc import Iterable

from gradelab.course.limits import MIB, SCRATCH_BYTES
from gradelab.sandbox.loading.workspace import DISK_FULL
from gradelab.sandbox.wire.exceptions import Raised
from gradelab.support.errors import GraderFault


def full_disk(errors: Iterable[Raised | None], is_suspected: bool = False) -> GraderFault | None:
    """The fault, if the disk lacks the room that an answer is promised and the answer may have met that.

    An answer may catch the error, or raise one that is untrue. So the disk itself is tried.
    """
    folder = tempfile.gettempdir()
    is_suspected = is_suspected or any(error and error.builtin == "OSError" for error in errors)
    if is_suspected or shutil.disk_usage(folder).free < MIB:
        try:
            with tempfile.TemporaryFile(dir=folder) as probe:
                for _ in range(SCRATCH_BYTES // MIB):
                    probe.write(bytes(MIB))
        except OSError as error:
            if error.errno in DISK_FULL:
                return GraderFault(f"The disk that holds {folder} is full. Make room, or set TMPDIR.")
    return None
