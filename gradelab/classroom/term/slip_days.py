"""`term`: spends each student's slip days across the output folders of a term, and writes term.csv."""

from collections import Counter, defaultdict
from contextlib import ExitStack, closing, suppress
from decimal import Decimal
from pathlib import Path

import click

from gradelab.classroom.batch.folder import PRIVATE
from gradelab.classroom.batch.graded_folder import GradedFolder
from gradelab.classroom.batch.policy.late import read_policy
from gradelab.classroom.batch.publish.rows import Row
from gradelab.classroom.platforms.roster.cells import plain
from gradelab.classroom.platforms.roster.tables import defused, to_csv
from gradelab.classroom.term.students import students_of
from gradelab.course.assignment import Terms, resolve_assignment
from gradelab.course.layout import Course
from gradelab.support.errors import InputError
from gradelab.support.files import write_atomically
from gradelab.support.text import natural_order, printable

TERM_FILE = "term.csv"


def run_term(directory: Path) -> str:
    """Starts from the full allowance each time, so that no earlier run or order of grading matters.

    Returns a summary.
    """
    with ExitStack() as stack:
        roots = sorted(path for path in directory.iterdir() if (path / PRIVATE).is_dir())
        folders = [stack.enter_context(closing(GradedFolder(root))) for root in roots]
        if not folders:
            raise InputError(f"{directory} holds no folders that batch wrote. Give the folder above them.")
        folders.sort(key=lambda each: (_due(each.roll.terms), natural_order(each.folder.root.name)))
        _require_distinct(folders)
        allowance, used, updated = _allowance(folders), Counter[str](), []
        totals: defaultdict[str, dict[str, Decimal | str]] = defaultdict(dict)
        unsettled: dict[str, str] = {}  # By student: the first assignment that may yet use slip days.
        for folder, students in zip(folders, students_of(folders), strict=True):
            roll, name = folder.roll, folder.folder.root.name
            if allowance and roll.terms.name and (ungraded := _ungraded_before(folder, folders)):
                unsettled = dict.fromkeys(students.values(), ungraded) | unsettled
            if _spend(folder, students, allowance, used, unsettled):
                updated.append(name)
            for id, row in folder.publish_class().rows.items():
                totals[students[id]][name] = total = "EX" if roll.is_excused(roll.people[id]) else _total(row)
                if total == "held" and roll.has_penalty:
                    unsettled.setdefault(students[id], name)
    names = [folder.folder.root.name for folder in folders]
    write_atomically(directory / TERM_FILE, _table(names, totals, used))
    if updated:
        click.echo(
            printable(f"Slip days changed totals or feedback in {', '.join(updated)}. Upload those anew.")
        )
    spent = f"{len(+used)} of {len(totals)} students have used slip days."
    unset = "No folder has slip days. To have them, set slip_days and run batch with --update-terms."
    return printable(
        f"Wrote {directory / TERM_FILE}, for {', '.join(names)}. {spent if allowance else unset}"
    )


def update_term_of(out: Path) -> None:
    """A change in one folder can free slip days in another, so `term` runs again if it has run before."""
    directory = out.resolve().parent
    try:
        if (directory / TERM_FILE).is_file():
            run_term(directory)
    except InputError as error:
        raise type(error)(f"The term in {directory} is out of date until term has run. {error}") from error


def _due(terms: Terms) -> float:
    """The class's deadline, which an extension does not reorder."""
    policy = read_policy(terms.late)
    return policy.local(policy.deadline).timestamp() if policy else 0


def _ungraded_before(folder: GradedFolder, folders: list[GradedFolder]) -> str:
    """An assignment of the course that is due earlier, has a late penalty, and is in none of the folders."""
    graded = {each.roll.terms.name for each in folders}
    with suppress(InputError):  # A folder may outlive its course.
        course = Course.load(Path(folder.roll.state.course))
        for name in sorted(course.settings.assignments.keys() - graded):
            terms = resolve_assignment(course, name)
            if terms.late.get("percent_per_day") and 0 < _due(terms) < _due(folder.roll.terms):
                return name
    return ""


def _require_distinct(folders: list[GradedFolder]) -> None:
    seen: dict[object, Path] = {}
    for folder in folders:
        root, state = folder.folder.root, folder.roll.state
        assignment = state.terms.name or (state.seed, folder.roll.deadline, state.terms.exercises)
        if (first := seen.setdefault(assignment, root)) != root:
            raise InputError(
                f"{first} and {root} hold one assignment, which would count twice. Move one away."
            )


def _allowance(folders: list[GradedFolder]) -> int:
    days = {each.folder.root.name: each.roll.slip_days for each in folders if each.roll.deadline}
    if len(set(days.values())) > 1:
        found = ", ".join(f"{name} has {number}" for name, number in days.items())
        raise InputError(f"The folders differ in slip_days: {found}. Run batch on them with --update-terms.")
    return max(days.values(), default=0)


def _spend(
    folder: GradedFolder,
    students: dict[str, str],
    allowance: int,
    used: Counter[str],
    unsettled: dict[str, str],
) -> bool:
    """Adds to `used`, and records the spending in the folder. Returns whether that has changed."""
    state, spending = folder.roll.state, {}
    for id, student in students.items() if allowance else ():
        late = folder.scorecard(id).days_late
        spent = min(late, allowance - used[student])
        used[student] += spent
        spending[id] = late, spent, allowance - used[student], unsettled.get(student, "") if late else ""
    if has_changed := spending != state.slip_days:
        state.slip_days = spending
        with folder.folder.locked():
            (folder.folder.root / "upload.csv").unlink(missing_ok=True)  # In case this run is cut short.
            folder.folder.save(state)
    return has_changed


def _total(row: Row) -> Decimal | str:
    if row.final is None:
        return "" if row.status == "missing" else "held"
    return row.final


def _table(names: list[str], totals: dict[str, dict[str, Decimal | str]], used: Counter[str]) -> bytes:
    rows = [["student", *map(defused, names), "total", "slip_days_used"]]
    for student in sorted(totals, key=natural_order):
        cells = [totals[student].get(name, "") for name in names]
        points = sum((cell for cell in cells if isinstance(cell, Decimal)), Decimal(0))
        shown = [cell if isinstance(cell, str) else plain(cell) for cell in cells]
        rows.append([defused(student), *shown, "" if "held" in cells else plain(points), str(used[student])])
    return to_csv(rows, encoding="utf-8-sig")
