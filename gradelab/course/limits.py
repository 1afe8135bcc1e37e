"""What one answer may use."""

from typing import Annotated

from msgspec import Meta, Struct

MIB = 1 << 20

SOURCE_BYTES = 1 * MIB
OUTPUT_BYTES = 8 << 10
VALUE_DEPTH = 100
# Sending values does not count toward `cpu_seconds`. With it, a check may take this many times as long.
CROSSING_FACTOR = 8
FILE_BYTES = 8 * MIB
OPEN_FILES = 32
SCRATCH_BYTES = 32 * MIB
SCRATCH_FILES = 500
THREADS = 64
PROCESSES = 8  # That a test has started, at one time.
TIMEOUTS_PER_FUNCTION = 2
# Importing an installed package is slow where its bytecode is not compiled, which is no fault of the answer.
IMPORT_SECONDS = 20


class Limits(Struct, frozen=True, forbid_unknown_fields=True):
    """The limits that a course may set in `[tool.gradelab.limits]`."""

    cpu_seconds: Annotated[float, Meta(gt=0)] = 3
    wait_seconds: Annotated[float, Meta(gt=0)] = 5
    memory_mib: Annotated[int, Meta(ge=32)] = 512
    value_mib: Annotated[int, Meta(ge=1, le=2000)] = 64
    submission_seconds: Annotated[float, Meta(ge=0)] = 0  # On the wall clock, for all checks; 0 is no limit.

    @property
    def value_bytes(self) -> int:
        return self.value_mib * MIB

    @property
    def structure_bytes(self) -> int:
        """Lists and dicts grow about 60-fold when decoded, so they get a smaller share than arrays."""
        return self.value_bytes // 16
