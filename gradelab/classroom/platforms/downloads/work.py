"""A student's `Submission`: the answers in their latest attempt, and what is in doubt about them."""

from collections.abc import Mapping
from dataclasses import replace
from hashlib import sha256

from gradelab.course.submission import Submission
from gradelab.findings import Finding, Kind
from gradelab.intake.contents import TOOL_FOLDERS, is_clutter
from gradelab.intake.doubts import Doubt, listing
from gradelab.intake.finder import Finder
from gradelab.intake.reading import Found, Parcel, find_in_tree, find_in_uploads, note_earlier_work
from gradelab.intake.tree import File, Folder, Problem
from gradelab.support.text import printable

# What was handed in together, by a label that the instructor can recognize.
Attempts = dict[str, list[Parcel]]
_MOST_STAMPED = 5_000


def note(student: str, kind: Kind, detail: str) -> Finding:
    return Finding(kind, printable(detail), student=student)


def read_latest(
    finder: Finder,
    student: str,
    current: Attempts,
    earlier: Attempts,
    decided: Mapping[str, str] | None = None,
) -> Submission:
    """`current` holds several attempts only where nothing says which of them is the latest."""
    attempts = {label: find_in_uploads(finder, current[label], decided) for label in sorted(current)}
    label = max(attempts, key=lambda label: len(attempts[label].answers))
    found = attempts.pop(label)
    if not found.answers:
        found.doubts += [doubt for other in attempts.values() for doubt in other.doubts]
        found.refused = any(each.refused for each in (found, *attempts.values()))
    elif rivals := [name for name, other in attempts.items() if _may_differ(other, found)]:
        detail = f"Nothing says which attempt is the latest. Graded {label}, not {listing(rivals)}."
        found.doubts.append(Doubt("collision", detail, True, finder.exercises))
    if earlier:
        note_earlier_work(found, (find_in_uploads(finder, uploads) for uploads in earlier.values()))
    return found.submission()


def stamp(finder: Finder, current: Attempts, earlier: Attempts) -> str:
    """Changes whenever `read_latest` may give something else, and reads no file. Empty if it cannot tell."""
    nodes = [
        node for attempt in (*current.values(), *earlier.values()) for _, held in attempt for node in held
    ]
    facts: list[object] = [finder.fingerprint, list(current)]
    try:
        for node in nodes:  # The list grows by what each folder holds.
            if len(nodes) > _MOST_STAMPED:
                return ""
            facts += [node.name, node.path, node.version if isinstance(node, File) else type(node).__name__]
            if isinstance(node, Folder) and not is_clutter(node) and node.name.lower() not in TOOL_FOLDERS:
                nodes += node.children()
    except (Problem, OSError):
        return ""
    return sha256(ascii(facts).encode()).hexdigest()


def reread(finder: Finder, student: str, work: Submission, decided: Mapping[str, str]) -> Submission:
    """Stored work under an instructor's choices: for each exercise, one of the paths in `work.origins`.

    It needs no download, since work that is in doubt keeps every file that could be an answer.
    """
    again = find_in_tree(finder, work.files, work.origins, decided).submission()
    # Findings without paths came from parts of the download that were not kept.
    kept = [item for item in work.findings if not item.paths and item not in again.findings]
    return replace(again, findings=[*again.findings, *kept])


def _may_differ(other: Found, found: Found) -> bool:
    return other.files != found.files and (
        bool(other.answers) or other.refused or any(d.holds for d in other.doubts)
    )
