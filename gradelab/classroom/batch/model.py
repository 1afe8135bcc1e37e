"""What passes between the stages of a batch: reading a download, matching it to a roster, grading."""

from collections.abc import Callable
from dataclasses import dataclass, field
from datetime import datetime
from typing import NamedTuple


@dataclass(frozen=True)
class Attention:
    """Something that an instructor should look at before trusting a score."""

    student: str  # Empty if it concerns nobody in particular.
    kind: str  # A short fixed name, such as "draft". See TOPICS.
    detail: str  # What was found. Students with the same kind and detail share one finding.
    holds: bool = False  # The total stays out of the upload until the cause is mended or accepted.
    exercises: tuple[str, ...] = ()  # The exercises whose answer is in doubt.
    paths: tuple[str, ...] = ()  # The files in the download that could be those answers.


class Topic(NamedTuple):
    """How one kind of finding is presented."""

    heading: str
    advice: str  # What the instructor can do about it.


_MEND = "Unzip the download, {}, and run batch on the folder."
_UNREADABLE = Topic("Files that could not be read", "Ask the student for a plain zip of their files.")
_UNSAFE = Topic("Submissions that are unsafe to open", "Ask the student for a plain zip of their files.")

# The kinds of finding that come from a download, a roster or the upload.
TOPICS = {
    "unmatched": Topic(
        "Files that may be answers", _MEND.format("name the file after the exercise that it answers")
    ),
    "misplaced": Topic("Answers in a folder of the course", _MEND.format("move the file to exercises/")),
    "ambiguous": Topic("Copies of an answer differ", _MEND.format("delete the copies that do not count")),
    "shared-file": Topic(
        "One file for exercises that share a function's name", _MEND.format("split the file by exercise")
    ),
    "not-python": Topic("Answers that are not Python", "Ask the student for a .py file or a notebook."),
    "too-large": Topic("Files that are too large", "Ask the student for a smaller file."),
    "solutions": Topic(
        "Submissions with a solutions folder",
        "Look at the folder. If it is the student's own work, move the files to exercises/.",
    ),
    "earlier-attempt": Topic(
        "Answers that only an earlier attempt has",
        _MEND.format("copy the files into the latest attempt if they should count"),
    ),
    "no-files": Topic("Submissions without an answer", "Look at the submission on the platform."),
    "unsupported-archive": _UNREADABLE,
    "damaged": _UNREADABLE,
    "encrypted": _UNREADABLE,
    "unreadable": _UNREADABLE,
    "unsafe-path": _UNSAFE,
    "link": _UNSAFE,
    "over-limit": _UNSAFE,
    "collision": Topic("Submissions that share an id", _MEND.format("rename or delete one of them")),
    "layout": Topic("Folders that may not be students", _MEND.format("give each student one folder")),
    "stray-file": Topic("Files that belong to no student", _MEND.format("move them to a student's folder")),
    "unknown-time": Topic(
        "Times that were not understood", "Give each time in the submitted column of the adjustments."
    ),
    "draft": Topic(
        "Drafts that were never submitted", "If it should not count, give a score in the adjustments."
    ),
    "locked": Topic(
        "Grades that are locked", "Unlock the grade in Moodle's gradebook, and download a new worksheet."
    ),
    "groups": Topic(
        "Group submissions",
        "Add a column named Group to the roster, with each student's group, and run batch again.",
    ),
    "anonymous": Topic(
        "Anonymous submissions",
        "Turn off anonymous grading for the assignment, and download the submissions again.",
    ),
    "other-roster": Topic(
        "The roster does not fit the download",
        "Give this assignment's roster. For groups, add a column named Group with each student's group.",
    ),
    "not-on-roster": Topic(
        "Submitters who are not on the roster", "Download a new roster, or add the student to this one."
    ),
    "ambiguous-match": Topic(
        "Submissions whose student is uncertain", "Add each student's id from the download to the roster."
    ),
    "name-mismatch": Topic(
        "Ids and names that disagree",
        "Check that the roster belongs to this download, and correct the name or id in it.",
    ),
    "no-submission": Topic(
        "Students who submitted nothing", "To give them a grade, use the score column of the adjustments."
    ),
    "excused": Topic("Excused students", "To grade them, remove the excuse and download a new roster."),
    "upload": Topic("Before you upload", "Check the preview that the platform shows before you confirm."),
    "no-upload": Topic("No upload was written", "Mend the cause, or enter the grades from gradebook.csv."),
}


@dataclass
class Work:
    """The files of the attempt that counts."""

    files: dict[str, bytes] = field(default_factory=dict)  # The tree that the grader takes.
    origins: dict[str, str] = field(default_factory=dict)  # Each file's path in the download.
    attention: list[Attention] = field(default_factory=list)
    refused: bool = False  # Unsafe or unreadable: it gets no score.


@dataclass
class Submitter:
    """One student in a download. Files are read on demand, so a large class need not fit in memory."""

    id: str  # The platform's id, or else the name of the folder or zip.
    read: Callable[..., Work]  # Optionally takes an instructor's choices: a path for each exercise.
    name: str = ""
    aliases: tuple[str, ...] = ()  # Other keys that a roster may know: email, username.
    submitted_at: datetime | None = None  # Naive where the platform gives no zone.
    marked_late: bool = False  # The platform says that the work was late, perhaps without its time.
    extended_to: datetime | None = None  # A later deadline that the platform granted.
    uploads: tuple[str, ...] = ()  # The work's names in the download, under which feedback goes back.
    group: str = ""  # The team whose files these are.

    def stamp(self) -> str:
        """Much cheaper than `read`. While it stays the same, so does the work, unless it is empty."""
        return ""
