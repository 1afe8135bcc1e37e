"""Findings: what an instructor should know before trusting a score."""

from enum import Flag, StrEnum, auto
from typing import Self

from msgspec import Struct


class Remedy(Flag):
    """What settles a finding, besides mending its cause. The desk shows a control for each."""

    NONE = 0
    ACCEPT = auto()  # Accepting it, by the name of its student or its kind.
    ACCEPT_ALL = auto()  # Also `--accept all`. Never for work that nobody has read.
    POINTS = auto()  # Giving the points of each exercise in doubt, or the whole total.
    FILE = auto()  # Saying which of its paths is the answer.
    TIME = auto()  # Giving the time of submission, or an extension that covers it.
    MATCH = auto()  # Saying who the submitter is on the roster.
    MARK = auto()  # Marking the answer by hand.
    REDECIDE = auto()  # Keeping or undoing the decisions that it is about.
    LATE_BY = auto()  # Saying who applies the late policy.
    OPTIONAL = auto()  # Nothing has to: the finding is a note, and holds no total.

    ONE_BY_ONE = POINTS | ACCEPT
    ROUTINE = POINTS | ACCEPT | ACCEPT_ALL
    NOTE = OPTIONAL | POINTS | ACCEPT


class Kind(StrEnum):
    """The sort of a finding. Its value is stored in output folders, and `--accept` takes it.

    The advice is shown in the terminal and at the desk, so it names no command: each adds its own controls.
    """

    heading: str
    advice: str  # What the instructor can do about it.
    holds: bool  # Whether the total stays out of the upload. If it is nobody's finding, no upload is written.
    settled_by: Remedy

    def __new__(cls, value: str, heading: str = "", advice: str = "", remedy: Remedy = Remedy.NOTE) -> Self:
        kind = str.__new__(cls, value)
        kind._value_, kind.heading, kind.advice = value, heading, advice
        kind.holds, kind.settled_by = Remedy.OPTIONAL not in remedy, remedy
        return kind

    @classmethod
    def _missing_(cls, value: object) -> "Kind":
        """Output folders hold the kinds of earlier releases."""
        return next((cls(new) for new, old in FORMER_KINDS.items() if value in old), cls.OTHER)

    OTHER = "other", "Other notes", "Look at the submission."

    # From reading a submission.
    UNMATCHED = (
        "unmatched",
        "Files that may be answers",
        "Read the file, and have it graded if it is the answer.",
        Remedy.FILE | Remedy.ONE_BY_ONE,
    )
    AMBIGUOUS = (
        "ambiguous",
        "Another copy of an answer scores more",
        "Choose the copy that counts.",
        Remedy.FILE | Remedy.ROUTINE,
    )
    SET_ASIDE = (
        "set-aside",
        "Work that is only in an earlier attempt, or in a folder of the course or of a tool",
        "Read the file. If it is the student's own and should count, choose it.",
        Remedy.FILE | Remedy.ONE_BY_ONE,
    )
    SHARED_FILE = (
        "shared-file",
        "One file for exercises that share a function's name",
        "Ask the student for a file for each exercise, or read the code and give the points.",
        Remedy.ONE_BY_ONE,
    )
    WITHDRAWN = (
        "withdrawn",
        "Submissions that the student withdrew",
        "Accept the total if the work counts. If it does not, set the total to 0.",
        Remedy.ONE_BY_ONE,
    )
    UNREADABLE = (
        "unreadable",
        "Files that could not be read",
        "Open the files and give the points yourself, or have the student hand in .py files or notebooks.",
        Remedy.ONE_BY_ONE,
    )
    UNSAFE = (
        "unsafe",
        "Submissions that are unsafe to open",
        "Have the student hand in a plain zip of their files, or set their total.",
    )
    NO_FILES = "no-files", "Submissions without an answer", "Look at it on the platform, and set the total."

    # From running the checks.
    UNCONFIRMED = (
        "unconfirmed",
        "Passes that could not be confirmed",
        "A test passed beside the answer, and failed from outside its process. Read the code. "
        "If it is honest, accept the total. If not, set the points yourself.",
        Remedy.ONE_BY_ONE,
    )
    CROSSING_LIMIT = (
        "crossing-limit",
        "Answers that passed too much to their checks",
        "Read the code. If it is right, raise value_mib or cpu_seconds and grade again, or give its points.",
        Remedy.ONE_BY_ONE,
    )
    TAMPERED = (
        "tampered",
        "Answers that interfered with their tests",
        "Read the code. If it is honest, accept the total. If not, set the points yourself.",
        Remedy.ONE_BY_ONE,
    )
    REARRANGED = (
        "rearranged",
        "Notebooks whose cells were rearranged",
        "Read the notebook. If the work is there, give its points. If not, accept the total.",
        Remedy.ONE_BY_ONE,
    )
    CUT_SHORT = (
        "cut-short",
        "Notebook cells that met a limit of grading",
        "Read the cell. If it is right, give its points, or raise the limit or install the package and grade "
        "again. If it is wrong, accept the total.",
        Remedy.ONE_BY_ONE,
    )
    MISSING_PACKAGES = (
        "missing-packages",
        "Answers that need a package which is not installed",
        "Install the package and run batch again. If it is the student's own module, ask them for the file.",
        Remedy.ROUTINE,
    )
    SANDBOX_REFUSED = (
        "sandbox-refused",
        "Answers that tried something which the sandbox forbids",
        "Read the code, and give its points if it is right.",
        Remedy.ROUTINE,
    )
    STALLED = (
        "stalled",
        "Answers that waited too long",
        "A busy machine can cause this. Run batch again on a quiet one.",
        Remedy.ROUTINE,
    )
    TIMEOUT = (
        "timeout",
        "Answers that ran out of time",
        "If the limit is too tight, raise cpu_seconds and run batch again.",
    )
    OUT_OF_MEMORY = "memory", "Answers that ran out of memory", "If the limit is too tight, raise memory_mib."
    LOAD_ERROR = "load-error", "Answers that did not load whole", "Give points if the slip deserves them."
    UNMARKED = (
        "unmarked",
        "Answers to mark by hand",
        "Mark each against its rubric.",
        Remedy.MARK | Remedy.ACCEPT,
    )
    LOAD_LIMIT = (
        "load-limit",
        "Answers that passed a limit while loading",
        "Read the code. If the limit is too tight, raise it and run batch again.",
        Remedy.ROUTINE,
    )
    REUSED_NAME = (
        "reused-name",
        "Functions whose name was given to something else",
        "The function could not be checked. Read it, and give its points if it is right.",
        Remedy.ROUTINE,
    )
    RUN_ORDER = (
        "run-order",
        "Answers that may work as a script, or with their cells in another order",
        "Read the code. If it is right when run that way, give its points. If not, accept the total.",
        Remedy.ROUTINE,
    )
    OTHER_VERSION = (
        "other-version",
        "Answers that may be for another version of Python or of a package",
        "Read the line. If it is a slip, accept the total. If it is right elsewhere, give the points.",
        Remedy.ROUTINE,
    )
    MERGE_CONFLICT = (
        "merge-conflict",
        "Files with an unresolved merge conflict",
        "Where both sides define a function, the later one was graded. Accept that, or give the points.",
        Remedy.ROUTINE,
    )
    GRADER_ERROR = (
        "grader-error",
        "The grader failed",
        "Mend the grader or the machine, and run batch again.",
        Remedy.OPTIONAL | Remedy.ACCEPT,
    )
    PLOT = (
        "plot",
        "Plots that were not drawn",
        "No score is affected. Mend the script, and run batch again.",
        Remedy.OPTIONAL | Remedy.ACCEPT,
    )

    # From the download and the roster.
    COLLISION = (
        "collision",
        "Submissions that share an id",
        "Unzip the download, rename or delete one of them, and run batch on the folder.",
        Remedy.ACCEPT | Remedy.ACCEPT_ALL,
    )
    LAYOUT = (
        "layout",
        "Folders that may not be students",
        "If that is wrong, name each student's folder by their id, and run batch again.",
        Remedy.OPTIONAL | Remedy.ACCEPT,
    )
    STRAY_FILE = (
        "stray-file",
        "Files that belong to no student",
        "If one is a student's work, unzip the download, move the file into a folder named by their id, "
        "and run batch on the unzipped download.",
    )
    DRAFT = (
        "draft",
        "Drafts that were never submitted",
        "Accept the total if the draft counts. If it does not, set the total to 0.",
        Remedy.ROUTINE,
    )
    GROUPS = (
        "groups",
        "Group submissions",
        "Add a column named Group to the roster, with each student's group, and run batch again.",
        Remedy.MATCH | Remedy.ACCEPT,
    )
    ANONYMOUS = (
        "anonymous",
        "Anonymous submissions",
        "Turn off anonymous grading for the assignment, and download the submissions again.",
        Remedy.MATCH | Remedy.ACCEPT,
    )
    OTHER_ROSTER = (
        "other-roster",
        "The roster does not fit the download",
        "Give this assignment's roster. For groups, add a column named Group with each student's group.",
        Remedy.MATCH | Remedy.ACCEPT,
    )
    AMBIGUOUS_MATCH = (
        "ambiguous-match",
        "Submissions whose student is uncertain",
        "Say whose each is, or put the download's ids and names into the roster and run batch again.",
        Remedy.MATCH | Remedy.ACCEPT | Remedy.ACCEPT_ALL,
    )
    NOT_ON_ROSTER = (
        "not-on-roster",
        "Submitters who are not on the roster",
        "Add the student to the roster, or download a new one, and run batch again.",
        Remedy.OPTIONAL | Remedy.MATCH | Remedy.ACCEPT,
    )
    NO_SUBMISSION = "no-submission", "Students who submitted nothing", "To give a grade, set their total."

    # From the late policy, the adjustments and the desk.
    LATE_UNKNOWN = (
        "late-unknown",
        "Work that may be late, without a time",
        "Give the time at which it was handed in. "
        "An extension will do if it had not ended when batch first saw the work.",
        Remedy.TIME | Remedy.ROUTINE,
    )
    LATE_POLICY = (
        "late-policy",
        "Late work that might be penalized twice",
        "Say who applies the late policy: Canvas, if the course has one there, or else gradelab.",
        Remedy.LATE_BY,
    )
    SLIP_DAYS = (
        "slip-days",
        "Late work that waits for slip days",
        "Run `gradelab term` on the folder that holds the term's output folders.",
        Remedy.NONE,
    )
    EARLIER_ASSIGNMENT = (
        "earlier-assignment",
        "Late work whose slip days an earlier assignment may need",
        "Grade that assignment into a folder beside this one, and settle it. If it uses no days, accept.",
        Remedy.ACCEPT,
    )
    DUE_DATE = (
        "due-date",
        "Work that is more or less late by Canvas's due date",
        "If Canvas is right, mend the course's deadline and run batch with --update-terms, or give the "
        "student an extension or a total. If not, accept.",
        Remedy.TIME | Remedy.ONE_BY_ONE,
    )
    STALE_TIME = (
        "stale-time",
        "Times that were given for an earlier upload",
        "Give the time of the new upload, unless the earlier time still holds.",
        Remedy.TIME | Remedy.ONE_BY_ONE,
    )
    LATE_FREE = (
        "late-free",
        "Late work that cost nothing",
        "To take points off, set a late policy, and run batch with --update-terms.",
        Remedy.OPTIONAL | Remedy.ACCEPT,
    )
    UNTIMED = (
        "untimed",
        "Work without a time",
        "If any was late, give the time at which it was handed in.",
        Remedy.OPTIONAL | Remedy.TIME | Remedy.ACCEPT,
    )
    ADJUSTMENT_UNMATCHED = (
        "adjustment-unmatched",
        "Adjustments whose student is uncertain",
        "A total may lack this row. Mend the row and run batch again, or go without it.",
        Remedy.ROUTINE,
    )
    ADJUSTMENT_UNUSED = (
        "adjustment-unused",
        "Adjustments and decisions that are not applied",
        "If they should count, mend the cause and run batch again.",
    )
    ANSWER_CHANGED = (
        "answer-changed",
        "Decisions on answers that have since changed",
        "They no longer apply. Read the new answer, and then undo them or dismiss this.",
        Remedy.OPTIONAL | Remedy.REDECIDE | Remedy.ACCEPT,
    )
    DECISION_STALE = (
        "decision-stale",
        "Decisions that may be out of date",
        "Undo the decision, or take it out of the adjustments. If the total is still right, accept it.",
        Remedy.REDECIDE | Remedy.ACCEPT | Remedy.ACCEPT_ALL,
    )
    CONFLICT = (
        "conflict",
        "Markers who disagree",
        "Keep one of their decisions.",
        Remedy.REDECIDE | Remedy.ACCEPT | Remedy.ACCEPT_ALL,
    )

    # From a run as a whole, and from its upload.
    EXERCISES_NOT_DONE = (
        "exercises-not-done",
        "Exercises that may not have been set",
        "Run batch again, and say which exercises were set.",
        Remedy.NONE,
    )
    UNANSWERED = (
        "unanswered",
        "Exercises that nobody handed in",
        "They count toward the maximum. Check that this is the right download, and the right --exercise.",
        Remedy.ACCEPT | Remedy.ACCEPT_ALL,
    )
    TERMS_KEPT = (
        "terms-kept",
        "The course's terms differ from this folder's",
        "If the change is meant for this assignment, run batch again with --update-terms.",
    )
    OUTDATED = "outdated", "Submissions that this run left out", "Run batch without --student to grade them."
    GONE = (
        "gone",
        "Students who are no longer in the download",
        "If they should count, run batch on a download that holds everyone.",
    )
    NO_UPLOAD = (
        "no-upload",
        "Totals that the platform would misread",
        "Mend the cause, or enter the grades from gradebook.csv.",
        Remedy.NONE,
    )
    UPLOAD = "upload", "Before you upload", "Check the preview that the platform shows before you confirm."
    LOCKED = "locked", "Grades that are locked", "Unlock the grade in Moodle, and download a new worksheet."
    EXCUSED = "excused", "Excused students", "To grade them, remove the excuse and download a new roster."
    NOT_HANDED_BACK = (
        "not-handed-back",
        "Feedback that is not in feedback.zip",
        "Send them their page from the feedback folder yourself.",
    )


# What each kind was called in releases 0.1.0 and 0.2.0, whose folders and decisions are still read.
FORMER_KINDS = {
    "unmatched": ("notebook",),
    "set-aside": ("misplaced", "solutions", "earlier-attempt"),
    "unreadable": ("not-python", "too-large", "unsupported-archive", "damaged", "encrypted"),
    "unsafe": ("unsafe-path", "link", "over-limit"),
    "no-files": ("nothing-graded",),
    "load-error": ("skipped-lines", "undefined"),
    "grader-error": ("earlier-score-kept",),
    "ambiguous-match": ("name-mismatch", "not-on-roster"),
    "late-unknown": ("unknown-time",),
    "adjustment-unmatched": ("adjustment-unused",),
    "adjustment-unused": ("adjustments-replaced", "decisions-unused"),
    "decision-stale": ("score-changed", "work-changed"),
    "stale-time": ("work-changed",),
    "unanswered": ("nothing-begun",),
    "outdated": ("not-graded-yet",),
}


class Finding(Struct, frozen=True, omit_defaults=True):
    kind: Kind
    detail: str  # What was found, in a sentence or two.
    exercises: tuple[str, ...] = ()  # Those whose score is in doubt.
    paths: tuple[str, ...] = ()  # The files concerned, as the student handed them in.
    student: str = ""  # Set by a batch. Empty if it concerns nobody in particular.
