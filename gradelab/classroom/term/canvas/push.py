"""`canvas push`: posts what upload.csv holds, with each student's page as a comment.

Nothing is recorded here. Each comment names its score and its page, so Canvas itself says what was posted.
"""

import csv
import re
from collections.abc import Iterator
from contextlib import closing
from dataclasses import dataclass
from decimal import Decimal
from hashlib import sha256
from pathlib import Path

import click

from gradelab.classroom.batch.graded_folder import GradedFolder
from gradelab.classroom.batch.model import Submitter
from gradelab.classroom.batch.publish.rows import Row
from gradelab.classroom.batch.publish.student_files import paths_of
from gradelab.classroom.batch.roll import Roll
from gradelab.classroom.platforms.downloads.pulled import UPLOAD
from gradelab.classroom.platforms.roster.cells import CENT, number_or_none, plain
from gradelab.classroom.term.canvas.api import Assignment, CanvasError, Submission
from gradelab.classroom.term.canvas.pull import ADDRESS_HEADING
from gradelab.classroom.term.slip_days import update_term_of
from gradelab.support.errors import InputError
from gradelab.support.progress import progress
from gradelab.support.text import printable

_COMMENT = "Automatic feedback: {score} points. The attached page has the details. (Page {digest})"
_OUR_COMMENT = re.compile(r"Automatic feedback: (\d+(?:\.\d+)?) points\. .*\(Page \w+\)")


@dataclass(frozen=True)
class Grade:
    """What gradelab has for one student."""

    name: str
    score: Decimal | None  # None if the upload leaves the student out.
    is_held: bool
    submitter: Submitter | None
    page: Path

    @property
    def comment(self) -> str:
        return _COMMENT.format(score=plain(self.score), digest=sha256(self.page.read_bytes()).hexdigest()[:8])


def push(out: Path, *, ask: bool) -> int:
    """Returns the exit status: 1 if Canvas ends up without some settled total."""
    update_term_of(out)
    with closing(GradedFolder(out)) as folder:
        canvas = _assignment_of(folder)
        published = folder.publish_class()
        if published.uploaded is None:
            raise InputError(f"{out} has no upload yet, so nothing is posted. Its class.html says why.")
        with folder.folder.locked():  # No batch may change the pages between the preview and the posting.
            return _Push(canvas, dict(_grades(out, folder.roll, published.rows))).run(ask)


def _grades(out: Path, roll: Roll, rows: dict[str, Row]) -> Iterator[tuple[int, Grade]]:
    with (out / "upload.csv").open(encoding="utf-8", newline="") as file:
        scores = {cells[1]: number_or_none(cells[-1]) for cells in csv.reader(file)}
    for person in (roll.people[student] for student in rows):
        if person.entry and (user := person.entry.id).isdecimal():
            row, name = rows[person.id], printable(f"{person.name} ({user})")
            page = Path(paths_of(out, row.stem)[1])
            yield int(user), Grade(name, scores.get(user), row.status == "held", person.submitter, page)


def _assignment_of(folder: GradedFolder) -> Assignment:
    upload = folder.roll.upload
    if not upload or ADDRESS_HEADING not in (header := upload.roster.table.header):
        raise InputError(
            f"{folder.folder.root} was not graded from a folder that canvas pull wrote, with its roster. "
            "Pull the assignment, and run batch on that folder."
        )
    canvas = Assignment(upload.roster.entries[0].cells[header.index(ADDRESS_HEADING)])
    if canvas.settings.moderated_grading or canvas.settings.grading_type in ("pass_fail", "not_graded"):
        raise InputError(f"{canvas.url} takes no points: it is moderated, complete/incomplete or ungraded.")
    graded_under = upload.points_possible, folder.roll.late_by == "platform"
    if graded_under != (canvas.settings.points_possible, canvas.deducts_late):
        raise InputError(f"The points or late policy of {canvas.url} have changed. Pull and grade it again.")
    return canvas


class _Push:
    def __init__(self, canvas: Assignment, grades: dict[int, Grade]) -> None:
        self._canvas, self._grades = canvas, grades
        self._now = canvas.submissions("submission_comments")
        self._teams = {user: team for team in canvas.teams() for user in team}

    def run(self, ask: bool) -> int:
        settled = [user for user, grade in self._grades.items() if grade.score is not None]
        problems = {user: why for user in settled if (why := self._obstacle(user))}
        due = [user for user in settled if user not in problems and not self._is_posted(user)]
        click.echo("\n".join(self._preview(due, problems)))
        if due and ask and not click.confirm("Post these?"):
            raise InputError("Nothing was posted.")
        is_complete = not due or self._post_all(due)
        return int(bool(problems) or not is_complete)

    def _post_all(self, due: list[int]) -> bool:
        """Returns whether Canvas then has them all."""
        failed = {}
        for user in progress(due, "Posting"):
            try:
                failed[user] = self._post(user)
            except CanvasError as error:
                failed[user] = str(error)
        self._now = self._canvas.submissions("submission_comments")
        differing = [user for user in due if user not in self._now or not self._is_posted(user)]
        click.echo(f"Posted, and read back from Canvas: {len(due) - len(differing)} of {len(due)}.")
        for user in differing:
            ours, theirs = plain(self._grades[user].score), self._shown_score(user)
            why = failed[user] or "It is safe to push again."
            click.echo(f"  {self._grades[user].name}: {ours} here, {theirs} in Canvas. {why}")
        return not differing

    def _preview(self, due: list[int], problems: dict[int, str]) -> Iterator[str]:
        yield printable(f"{self._canvas.settings.name}, at {self._canvas.url}")
        if held := [grade.name for grade in self._grades.values() if grade.is_held]:
            yield f"Held, so not posted: {'; '.join(held)}."
        for user, why in problems.items():
            yield f"Not posted: {self._grades[user].name}. {why}"
        yield f"To post, each with its feedback page: {len(due)}." if due else "There is nothing new to post."
        for user in due:
            is_cut = self._canvas.deducts_late and self._now[user].late
            note = ", less Canvas's late penalty" if is_cut else ""
            grade = self._grades[user]
            yield f"  {grade.name}: {self._shown_score(user)} -> {plain(grade.score)}{note}"
        if due:
            is_hidden = self._canvas.settings.post_manually
            yield f"Students will see them {'once you post grades in Canvas' if is_hidden else 'at once'}."

    def _post(self, user: int) -> str:
        """Returns why it did not, if Canvas has changed since the preview."""
        grade, changes = self._grades[user], dict[str, object]()
        if grade.comment not in self._last_comment(user):
            page = self._canvas.upload(user, "feedback.html", grade.page.read_bytes())
            changes["comment"] = {"text_comment": grade.comment, "file_ids": [page]}
        for member in self._teams.get(user, [user]) & self._now.keys():
            self._now[member] = self._canvas.submission(member)
        if not (why := self._obstacle(user)) and not self._is_posted(user):
            if not _same(self._now[user].entered_score, grade.score):
                changes["submission"] = {"posted_grade": plain(grade.score)}
            self._canvas.grade(user, **changes)
        return why

    def _obstacle(self, user: int) -> str:
        """A grade for one member of a team reaches all who are not excused, so it must suit them all."""
        if why := self._own_obstacle(user):
            return why
        for member in self._teams.get(user, []) & self._now.keys():
            suits = member in self._grades and self._grades[member].score == self._grades[user].score
            if not self._now[member].excused and (not suits or self._own_obstacle(member)):
                return "Canvas gives the whole group one grade, and a teammate cannot be given this one."
        return ""

    def _own_obstacle(self, user: int) -> str:
        grade, now = self._grades[user], self._now.get(user)
        if not now or now.excused:
            return "Canvas has them excused, or no longer has them on this assignment."
        if not _is_graded_attempt(now, grade.submitter):
            return "They have handed in again since the pull. Run canvas pull and batch again."
        ours = _OUR_COMMENT.search(self._last_comment(user))
        known = (None, grade.score, ours and Decimal(ours[1]))
        if not now.is_scored_as_missing and not any(_same(now.entered_score, each) for each in known):
            return f"Someone gave {self._shown_score(user)} in Canvas. To replace it, clear it there first."
        return ""

    def _is_posted(self, user: int) -> bool:
        grade = self._grades[user]
        return _same(self._now[user].entered_score, grade.score) and grade.comment in self._last_comment(user)

    def _last_comment(self, user: int) -> str:
        """The latest that `push` made. A student could write one like it, so theirs do not count."""
        texts = [
            each.comment or ""
            for each in self._now[user].submission_comments
            if each.author_id not in self._now
        ]
        return next(filter(_OUR_COMMENT.search, reversed(texts)), "")

    def _shown_score(self, user: int) -> str:
        return (user in self._now and plain(self._now[user].entered_score)) or "no grade"


def _is_graded_attempt(now: Submission, graded: Submitter | None) -> bool:
    if not graded:
        return now.submitted_at is None
    names = (UPLOAD.fullmatch(Path(path).name) for path in graded.uploads)
    attachments = {int(name["attachment"]) for name in names if name}
    has_files = not attachments or any(file.id in attachments for file in now.attachments)
    return now.submitted_at == graded.submitted_at and has_files


def _same(one: Decimal | None, other: Decimal | None) -> bool:
    """Canvas keeps scores as floats, and rounds them to two decimals in places."""
    return one is other if one is None or other is None else abs(one - other) <= CENT / 2
