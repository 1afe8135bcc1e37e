"""What a launcher needs to know of the course, and of the children that it starts."""

from msgspec import Struct

from gradelab.course.limits import Limits


class Role(Struct, frozen=True):
    """What a child is for. Each role has its own launcher and scratch folder, so roles run side by side."""

    name: str
    # If set, pytest is configured with these arguments once, before any child is forked.
    pytest_arguments: tuple[str, ...] = ()
    starts_processes: bool = False
    runs_cells: bool = False  # Those of a notebook whose tests come from a master.
    files: tuple[tuple[str, str], ...] = ()  # Large files to read from the working folder: name, and source.


ANSWER, SOLUTION = Role("answer"), Role("solution")


class SandboxSetup(Struct, frozen=True):
    limits: Limits = Limits()
    secrets: list[str] = []  # The paths that no answer may read.
    data: str = ""  # The course's data folder, which may not exist.
    packages: list[str] = []  # The modules to import once, for all answers.
    course: str = ""  # The course's root.
    submission: str = ""  # The folder that is graded, if it is someone else's and graded alone.
    working_folder: str = ""  # Where the command was given, and so where it writes its zips.
    role: Role = ANSWER
