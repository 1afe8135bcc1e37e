"""From a submitted form to a decision. What cannot be one is refused with a message for the marker."""

from collections.abc import Callable
from datetime import datetime, timedelta
from decimal import Decimal
from typing import TypeVar

from werkzeug.datastructures import MultiDict

from gradelab.classroom.batch.decisions import kinds
from gradelab.classroom.batch.decisions.folding import is_outdated, rubric_changes
from gradelab.classroom.batch.decisions.kinds import Decision
from gradelab.classroom.batch.policy.adjustments import parse_extension, parse_submitted
from gradelab.classroom.batch.publish.listing import listings
from gradelab.classroom.batch.scorecard import Scorecard
from gradelab.classroom.batch.store import StoredWork
from gradelab.classroom.desk.class_index import Pile
from gradelab.classroom.desk.desk import Desk
from gradelab.classroom.platforms.roster.cells import exact, parse_number, plain
from gradelab.support.errors import InputError

LONGEST_TEXT = 5000
OUT_OF_DATE = "This page is out of date, so nothing was saved. Copy what you wrote, and reload it."
Parsed = TypeVar("Parsed")


def rubric_of(desk: Desk, pile: Pile) -> dict[str, Decimal]:
    """The grader's rubric, with the changes made at the desk."""
    declared = {item: exact(points) for item, points in pile.check.rubric.items()}
    changes = rubric_changes(desk.log, pile.check.id)
    return declared | {
        item: each.points for item, each in changes.items() if item in declared or not each.is_graders
    }


class DecisionForm:
    def __init__(self, desk: Desk, fields: "MultiDict[str, str]") -> None:
        self._desk, self._fields = desk, fields

    def decision(self) -> Decision:
        readers: dict[str, Callable[[], Decision]] = {
            "mark": self._mark,
            "points": self._points,
            "comment": self._comment,
            "group": self._group,
            "rubric": self._rubric,
            "time": self._time,
            "extension": self._extension,
            "score": self._score,
            "accept": self._accept,
            "file": self._file,
            "roster": self._roster,
            "again": self._again,
        }
        return _known(readers.get(self._text("kind")))()

    def _mark(self) -> Decision:
        pile = self._pile()
        card, exercise, answer = self._answer()
        chosen, rubric = self._fields.getlist("item"), list(rubric_of(self._desk, pile))
        # A browser changes line breaks in a value, so the form names items by their words alone.
        items = tuple(item for item in rubric if item.split() in map(str.split, chosen))
        if len(items) != len(chosen) or exercise != pile.exercise:
            raise InputError(OUT_OF_DATE)
        if not items and not self._text("none"):
            raise InputError("Choose the items that apply, or press 0 if none does.")
        return kinds.MarkGiven(card.person.id, exercise, answer, pile.check.id, items, self._text("comment"))

    def _points(self) -> Decision:
        card, exercise, answer = self._answer()
        graded = card.results[exercise].exercise
        if graded.score is None:
            raise InputError("The grader failed on this exercise. Mend it, or set the student's total.")
        points, reason = self._change_of_points(graded.max_score), self._needed("reason", "a reason")
        return kinds.PointsGiven(card.person.id, exercise, answer, points, reason, exact(graded.score))

    def _comment(self) -> Decision:
        card, exercise, answer = self._answer()
        text, file, line = self._needed("text", "a comment"), self._text("file"), self._text("line")
        if not line:
            return kinds.CommentMade(card.person.id, exercise, answer, text)
        lengths = {each.file: len(each.lines) for each in listings(self._desk.folder.store, card, exercise)}
        if not (line.isdecimal() and len(line) < 9 and 0 < int(line) <= lengths.get(file, 0)):
            raise InputError("Give the number of a line, or leave it empty to comment on the whole answer.")
        return kinds.CommentMade(card.person.id, exercise, answer, text, file, int(line))

    def _group(self) -> Decision:
        exercise = self._text("exercise")
        groups = self._desk.index.groups.get(exercise, [])
        group = _known(next((each for each in groups if each.id == self._text("group")), None))
        maximum = self._desk.card(next(iter(group.members))).results[exercise].exercise.max_score
        points = self._change_of_points(maximum) if self._text("points") else Decimal(0)
        text = self._needed("text", "a comment")
        members = self._former_members(exercise, group.id, group.members) | group.members
        return kinds.GroupAnswered(exercise, group.id, text, points, exact(group.score), members)

    def _former_members(self, exercise: str, group: str, present: dict[str, str]) -> dict[str, str]:
        """Those who left the group with their answer unchanged, and whose new group got nothing."""
        log, subject = self._desk.log, ("group", exercise, group)
        earlier = log.decision_on(subject)
        if not isinstance(earlier, kinds.GroupAnswered):
            return {}
        others = [log.decision_on(each) for each in log.on_groups if each != subject]
        covered = [each.members for each in others if isinstance(each, kinds.GroupAnswered)]
        return {
            student: key
            for student, key in earlier.members.items()
            if student not in present
            and not any(members.get(student) == key for members in covered)
            and not is_outdated(earlier, student, self._desk.folder.store.work(student) or StoredWork())
        }

    def _rubric(self) -> Decision:
        pile, name = self._pile(), self._needed("item", "the item's wording").split()
        existing = (item for item in rubric_of(self._desk, pile) if item.split() == name)
        item = next(existing, " ".join(name))
        if item in rubric_of(self._desk, pile) and self._text("new"):
            raise InputError("The rubric has that item already.")
        points = self._change_of_points(pile.check.max_points)
        return kinds.RubricChanged(pile.check.id, item, points, is_graders=item in pile.check.rubric)

    def _time(self) -> Decision:
        card, moment = self._card(), self._parsed("time", "a time", parse_submitted)
        reason = self._needed("reason", "a reason")
        if isinstance(moment, datetime):
            return kinds.TimeGiven(card.person.id, reason, time=moment, work=card.work.key)
        return kinds.TimeGiven(card.person.id, reason, day=moment, work=card.work.key)

    def _extension(self) -> Decision:
        student, given = self._card().person.id, self._parsed("extension", "an extension", parse_extension)
        reason = self._needed("reason", "a reason")
        if isinstance(given, datetime):
            policy = self._desk.folder.roll.policy
            if policy and policy.local(given) < policy.local(policy.deadline):
                raise InputError("That is before the deadline, so it would extend nothing.")
            return kinds.ExtensionGiven(student, reason, until=given)
        return kinds.ExtensionGiven(student, reason, hours=given / timedelta(hours=1))

    def _score(self) -> Decision:
        card, score = self._card(), self._parsed("score", "a total", parse_number)
        maximum = self._desk.folder.row(card).maximum
        if score < 0 or (maximum is not None and score > maximum):
            raise InputError(f"Give a total from 0 to {plain(maximum) or 'the maximum'}.")
        return kinds.ScoreGiven(card.person.id, self._needed("reason", "a reason"), score, card.work.key)

    def _accept(self) -> Decision:
        card, token = self._card(), self._text("token")
        finding = _known(next((item for item in card.findings if card.token(item) == token), None))
        return kinds.FindingAccepted(card.person.id, token, finding.detail)

    def _file(self) -> Decision:
        card, exercise, path = self._card(), self._text("exercise"), self._fields.get("path", "")
        if exercise not in card.work.answers or path not in card.work.origins.values():
            raise InputError(OUT_OF_DATE)
        return kinds.FileChosen(card.person.id, exercise, path)

    def _roster(self) -> Decision:
        student, name = self._card().person.id, self._needed("row", "a name or an id from the roster")
        rows = self._desk.index.roster.best(name)
        if len(rows) != 1:
            raise InputError(f"{len(rows) or 'No'} rows of the roster match {name!r}. Give the student's id.")
        return kinds.RosterMatched(student, rows[0].id)

    def _again(self) -> Decision:
        """An earlier decision once more: one side of a conflict, or one that was undone."""
        return _known(_known(self._desk.log.lines.get(self._text("line"))).decision)

    def _card(self) -> Scorecard:
        return self._desk.card(_known(self._desk.index.by_handle.get(self._text("student"))))

    def _answer(self) -> tuple[Scorecard, str, str]:
        """The student, the exercise and the answer's key, provided that it is the answer on the page."""
        card, exercise = self._card(), self._text("exercise")
        key = _known(card.work.answers.get(exercise)).key
        if key != self._text("answer"):
            raise InputError(f"The answer has changed. {OUT_OF_DATE}")
        return card, exercise, key

    def _pile(self) -> Pile:
        return _known(self._desk.index.piles.get(self._text("check")))

    def _change_of_points(self, maximum: float) -> Decimal:
        points = self._parsed("points", "the points", parse_number)
        if abs(points) > exact(maximum):
            raise InputError(f"That is more than the {plain(exact(maximum))} points that there are.")
        return points

    def _parsed(self, name: str, what: str, parse: Callable[[str], Parsed]) -> Parsed:
        try:
            return parse(self._needed(name, what))
        except ValueError as error:
            raise InputError(f"{str(error)[0].upper()}{str(error)[1:]}.") from error

    def _needed(self, name: str, what: str) -> str:
        if not (text := self._text(name)):
            raise InputError(f"Give {what}.")
        return text

    def _text(self, name: str) -> str:
        text = self._fields.get(name, "").replace("\r\n", "\n").strip()
        if len(text) > LONGEST_TEXT:
            raise InputError(f"A text can have at most {LONGEST_TEXT:,} characters.")
        return text


def _known(found: Parsed | None) -> Parsed:
    if found is None:
        raise InputError(OUT_OF_DATE)
    return found
