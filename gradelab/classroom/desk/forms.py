"""From a submitted form to decisions. What cannot be one is refused with a message for the marker."""

from collections.abc import Callable
from datetime import datetime
from decimal import Decimal
from typing import TypeVar

from msgspec.structs import replace
from werkzeug.datastructures import MultiDict

from gradelab.classroom.batch.accepting import Acceptance
from gradelab.classroom.batch.decisions import kinds
from gradelab.classroom.batch.decisions.folding import Decisions, RubricItem
from gradelab.classroom.batch.decisions.kinds import Decision
from gradelab.classroom.batch.policy.adjustments import parse_extension, parse_submitted
from gradelab.classroom.batch.publish.listing import listings
from gradelab.classroom.batch.scorecard import Scorecard
from gradelab.classroom.desk.class_index import Pile
from gradelab.classroom.desk.desk import Desk
from gradelab.classroom.platforms.roster.cells import exact, parse_number, plain
from gradelab.classroom.term.similar.pairs import read_ranking
from gradelab.findings import Kind
from gradelab.support.errors import InputError
from gradelab.workers.versions import fingerprint

LONGEST_TEXT = 5000
OUT_OF_DATE = "This page is out of date, so nothing was saved. Copy what you wrote, and reload it."
Parsed = TypeVar("Parsed")


def rubric_of(desk: Desk, pile: Pile) -> dict[str, RubricItem]:
    changes = (desk.log.decision_on(subject) for subject in desk.log.on_class if subject[0] == "rubric")
    return Decisions([each for each in changes if each]).rubric(pile.check)


def acceptance_of(desk: Desk, kind: Kind) -> tuple[Acceptance, str]:
    """Accepting every finding of a kind, and a fingerprint of what that would do."""
    students, notes = list(desk.index.queue.get(kind, ())), desk.notes
    acceptance = Acceptance(desk.folder.publisher, students, notes, lambda item: item.kind is kind)
    return acceptance, fingerprint(acceptance.decisions, list(acceptance.effects(len(students))))


class DecisionForm:
    """A form of each kind is read by the method `_read_<kind>`."""

    def __init__(self, desk: Desk, fields: "MultiDict[str, str]") -> None:
        self._desk, self._fields = desk, fields

    def decisions(self) -> list[Decision]:
        if self._text("kind") == "accept-all":
            acceptance, effect = acceptance_of(self._desk, Kind(self._text("finding")))
            return [*_known(acceptance if effect == self._text("effect") else None).decisions]
        decision = _known(getattr(self, f"_read_{self._text('kind').replace('-', '_')}", None))()
        if self._text("team") or self._text("kind") == "mark":
            teammates = tuple(self._desk.folder.roll.teammates(decision.student))
            decision = replace(decision, for_team=True, teammates=teammates)
        return [decision]

    def _read_mark(self) -> Decision:
        pile, (card, exercise, answer) = self._pile(), self._answer()
        chosen = self._fields.getlist("item")
        # A browser changes line breaks in a value, so the form names items by their words alone.
        items = tuple(item for item in rubric_of(self._desk, pile) if item.split() in map(str.split, chosen))
        if len(items) != len(chosen) or exercise != pile.exercise:
            raise InputError(OUT_OF_DATE)
        if not (items or self._text("none") or self._text("points")):
            raise InputError("Choose the items that apply, give points, or press 0 for no points.")
        points = self._change_of_points(pile.check.max_points) if self._text("points") else Decimal(0)
        return kinds.MarkGiven(
            card.person.id, exercise, answer, pile.check.id, items, self._text("comment"), points
        )

    def _read_points(self) -> Decision:
        card, exercise, answer = self._answer()
        graded = card.results[exercise].exercise
        if graded.score is None:
            raise InputError("The grader failed on this exercise. Mend it, or set the student's total.")
        if given := card.decisions.last(kinds.ScoreGiven):
            raise InputError(
                f"The total is set to {plain(given.score)} by hand, so points would not count. "
                "Set another total, or undo that one first."
            )
        points, reason = self._change_of_points(graded.max_score), self._needed("reason", "a reason")
        # Changing the points again does not bring back a hold that they had settled.
        earlier = (each.settles or () for each in card.decisions.points if each.exercise == exercise)
        settles = tuple(sorted({*self._fields.getlist("settles")}.union(*earlier)))
        return kinds.PointsGiven(
            card.person.id, exercise, answer, points, reason, exact(graded.score), settles
        )

    def _read_comment(self) -> Decision:
        card, exercise, answer = self._answer()
        text, file, line = self._needed("text", "a comment"), self._text("file"), self._text("line")
        if not line:
            return kinds.CommentMade(card.person.id, exercise, answer, text)
        code = next(
            (each for each in listings(self._desk.folder.store, card, exercise) if each.file == file), None
        )
        if not (code and line.isdecimal() and len(line) < 9 and 0 < int(line) <= len(code.lines)):
            raise InputError("Give the number of a line, or leave it empty to comment on the whole answer.")
        return kinds.CommentMade(
            card.person.id, exercise, answer, text, file, int(line), code.place(int(line))
        )

    def _read_group(self) -> Decision:
        exercise = self._text("exercise")
        groups = self._desk.index.groups().get(exercise, [])
        group = _known(next((each for each in groups if each.id == self._text("group")), None))
        maximum = self._desk.card(next(iter(group.members))).results[exercise].exercise.max_score
        points = self._change_of_points(maximum) if self._text("points") else Decimal(0)
        text = self._needed("text", "a comment")
        members = self._former_members(("group", exercise, group.id)) | group.members
        return kinds.GroupAnswered(exercise, group.id, text, points, exact(group.score), members)

    def _former_members(self, subject: kinds.Subject) -> dict[str, str]:
        """Those whom a regrade moved out of the group keep what it got, unless their new group got some."""
        log = self._desk.log
        answered = {each: log.decision_on(each) for each in log.on_class if each[:2] == subject[:2]}
        members = {
            each: said.members for each, said in answered.items() if isinstance(said, kinds.GroupAnswered)
        }
        earlier = members.pop(subject, {})
        return {
            id: key for id, key in earlier.items() if all(each.get(id) != key for each in members.values())
        }

    def _read_leave(self) -> Decision:
        return kinds.GroupLeft(self._card().person.id, self._text("exercise"), self._text("group"))

    def _read_rubric(self) -> Decision:
        pile, wording = self._pile(), " ".join(self._needed("wording", "the item's wording").split())
        rubric = rubric_of(self._desk, pile)
        item = next((name for name in rubric if name.split() == self._text("item").split()), None)
        if any(wording in (name, each.wording) for name, each in rubric.items() if name != item):
            raise InputError("The rubric has that item already, or had it before it was reworded.")
        points, item = self._change_of_points(pile.check.max_points), item or wording
        is_graders = item in pile.check.rubric
        return kinds.RubricChanged(
            pile.check.id, item, points, is_graders, "" if wording == item else wording
        )

    def _read_time(self) -> Decision:
        card, moment = self._card(), self._parsed("time", "a time", parse_submitted)
        given = kinds.TimeGiven.at(card.person.id, self._needed("reason", "a reason"), moment)
        return replace(given, work=card.attempt)

    def _read_extension(self) -> Decision:
        student, given = self._card().person.id, self._parsed("extension", "an extension", parse_extension)
        policy = _known(self._desk.folder.roll.policy)
        if isinstance(given, datetime) and policy.local(given) < policy.local(policy.deadline):
            raise InputError("That is before the deadline, so it would extend nothing.")
        return kinds.ExtensionGiven.of(student, self._needed("reason", "a reason"), given)

    def _read_score(self) -> Decision:
        card, score = self._card(), self._parsed("score", "a total", parse_number)
        maximum = self._desk.folder.row(card).maximum
        if score < 0 or (maximum is not None and score > maximum):
            raise InputError(f"Give a total from 0 to {plain(maximum) or 'the maximum'}.")
        return kinds.ScoreGiven(card.person.id, self._needed("reason", "a reason"), score, card.attempt)

    def _read_accept(self) -> Decision:
        card, token = self._card(), self._text("token")
        finding = _known(next((item for item in card.findings if card.token(item) == token), None))
        return kinds.FindingAccepted(card.person.id, token, finding.detail)

    def _read_file(self) -> Decision:
        card, exercise, path = self._card(), self._text("exercise"), self._fields.get("path", "")
        if exercise not in card.work.answers or path not in card.work.choices(exercise):
            raise InputError(OUT_OF_DATE)
        return kinds.FileChosen(card.person.id, exercise, path)

    def _read_roster(self) -> Decision:
        person, name = self._card().person, self._needed("row", "a name or an id from the roster")
        rows, people = self._desk.index.roster.best(name), self._desk.folder.roll.people.values()
        if len(rows) != 1:
            raise InputError(f"{len(rows) or 'No'} rows of the roster match {name!r}. Give the student's id.")
        if rows[0].id not in self._desk.index.free_rows and rows[0].id != (person.entry and person.entry.id):
            owner = next(each.id for each in people if each.entry and each.entry.id == rows[0].id)
            raise InputError(
                f"That row has a submission already, from {owner}. Match {owner} to another row first."
            )
        return kinds.RosterMatched(person.id, rows[0].id)

    def _read_late_by(self) -> Decision:
        return kinds.LatePolicyAssigned("platform" if self._text("to") == "platform" else "gradelab")

    def _read_dismiss(self) -> Decision:
        pairs = {each.id: each for each in read_ranking(self._desk.folder.store).pairs}
        return replace(_known(pairs.get(self._text("pair"))).dismissal, reason=self._text("reason"))

    def _read_again(self) -> Decision:
        """An earlier decision once more: one side of a conflict, or one that was undone."""
        return _known(_known(self._desk.log.lines.get(self._text("line"))).decision)

    def _card(self) -> Scorecard:
        """The form's student, provided that their work is still what the page showed."""
        card = self._desk.card(_known(self._desk.index.by_handle.get(self._text("student"))))
        if card.work.key != self._text("work"):
            raise InputError(f"The answer has changed. {OUT_OF_DATE}")
        return card

    def _answer(self) -> tuple[Scorecard, str, str]:
        """The student, the exercise and the answer's key."""
        card, exercise = self._card(), self._text("exercise")
        return card, exercise, _known(card.work.answers.get(exercise)).key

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
