"""What passes between the stages of a batch: reading a download, matching it to a roster, grading."""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime

from gradelab.course.submission import Submission


@dataclass
class Submitter:
    """One student in a download. Files are read on demand, so a large class need not fit in memory."""

    id: str  # The platform's id, or else the name of the folder or zip.
    read: Callable[[], Submission]
    name: str = ""
    aliases: tuple[str, ...] = ()  # Other keys that a roster may know: email, username.
    submitted_at: datetime | None = None  # Naive where the platform gives no zone.
    marked_late: bool = False  # The platform says that the work was late, perhaps without its time.
    extended_to: datetime | None = None  # A later deadline that the platform granted.
    due: datetime | None = None  # The student's deadline on the platform, if the download says.
    uploads: tuple[str, ...] = ()  # The work's names in the download, under which feedback goes back.
    group: str = ""  # The team whose files these are.
    # Much cheaper than `read`. While it gives the same text, the work is the same, unless that is empty.
    stamp: Callable[[], str] = str
