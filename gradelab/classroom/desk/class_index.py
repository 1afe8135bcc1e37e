"""What the desk knows of the whole class, kept so that no page has to go through every student."""

from bisect import bisect_left
from collections import defaultdict
from dataclasses import dataclass, field
from decimal import Decimal
from functools import cache, cached_property

from gradelab.classroom.batch.graded_folder import GradedFolder
from gradelab.classroom.batch.publish.pages import other_names
from gradelab.classroom.batch.scorecard import Scorecard
from gradelab.classroom.desk.groups import find_groups
from gradelab.classroom.platforms.roster.matching import free_rows
from gradelab.classroom.platforms.roster.names import Index, squashed, words
from gradelab.classroom.platforms.roster.reading import Entry
from gradelab.engine.report import CheckResult
from gradelab.findings import Kind
from gradelab.support.text import natural_order
from gradelab.workers.versions import fingerprint


@dataclass
class Pile:
    """The answers to one check that is marked by hand."""

    exercise: str
    check: CheckResult
    students: list[str] = field(default_factory=list)  # One of each team. By handle, which hides their names.
    unmarked: set[str] = field(default_factory=set)

    def place(self, student: str, has_answer: bool, is_unmarked: bool) -> None:
        at = bisect_left(self.students, handle_of(student), key=handle_of)
        was_here = self.students[at : at + 1] == [student]
        self.students[at : at + was_here] = [student] if has_answer else []
        (self.unmarked.add if has_answer and is_unmarked else self.unmarked.discard)(student)

    def next_unmarked(self, start: int, end: int) -> int | None:
        """A position in `students`."""
        return next((at for at in range(start, end) if self.students[at] in self.unmarked), None)


@cache
def handle_of(student: str) -> str:
    """Stands for a student in addresses and forms, where their id would give a hidden name away."""
    return fingerprint(student)[:16]


class ClassIndex:
    def __init__(self, folder: GradedFolder) -> None:
        self.piles: dict[str, Pile] = {}  # By check id.
        self.queue: defaultdict[Kind, dict[str, None]] = defaultdict(dict)
        self.held: set[str] = set()
        self._totals: dict[str, Decimal] = {}
        self.groups = cache(lambda: find_groups(folder))  # By exercise.
        self._folder, self._people = folder, folder.roll.people
        self.students = sorted(self._people, key=natural_order)
        self.by_handle = {handle_of(student): student for student in self.students}
        self.free_rows = free_rows(self._people.values())
        # By id: all that a search may match.
        self._names = {
            id: squashed(f"{id} {each.name} {other_names(each)}") for id, each in self._people.items()
        }
        for student in self.students:
            self.update(folder.scorecard(student))

    def merge(self, absent: str, into: str) -> None:
        """A row of the roster has become a submitter's, and is no longer a person of its own."""
        self.students.remove(absent)
        del self.by_handle[handle_of(absent)], self.free_rows[absent]
        self._place(absent, set(), is_held=False)
        self._names[into] += self._names[absent]

    def update(self, card: Scorecard) -> None:
        student = card.person.id
        self._totals[student] = Decimal(-1) if card.tally.total is None else card.tally.total
        # Answers to mark have a page of their own.
        trays: set[Kind] = {item.kind for item in card.findings if item.kind is not Kind.UNMARKED}
        self._place(student, trays, card.status == "held")
        by_hand = {}  # Whether each such check is still unmarked.
        for exercise in card.answered if student == self._folder.roll.team(student)[0] else ():
            for check, now in zip(card.results[exercise.id].exercise.checks, exercise.checks, strict=True):
                if check.outcome == "unmarked":
                    self.piles.setdefault(check.id, Pile(exercise.id, check))
                    by_hand[check.id] = now.outcome == "unmarked"
        for id, pile in self.piles.items():
            pile.place(student, id in by_hand, by_hand.get(id, False))
        self.piles = {id: pile for id, pile in self.piles.items() if pile.students}

    @property
    def trays(self) -> dict[Kind, dict[str, None]]:
        """Those with anyone in them: first the question that may settle others, and then the holds."""
        in_order = sorted(
            self.queue, key=lambda kind: (kind is not Kind.LATE_POLICY, not kind.holds, kind.heading)
        )
        return {kind: self.queue[kind] for kind in in_order if self.queue[kind]}

    def search(self, text: str, order: str) -> list[str]:
        """The students whose names and ids contain every word of `text`, whatever the accents and case.

        `order` is id, name or total, after a minus if it is reversed.
        """
        found = self.students
        for word in words(text):
            found = [student for student in found if word in self._names[student]]
        if order.endswith("total"):
            found = sorted(found, key=self._totals.__getitem__)
        elif order.endswith("name"):
            found = sorted(found, key=lambda student: words(self._people[student].name or student))
        return found[::-1] if order.startswith("-") else found

    @cached_property
    def roster(self) -> Index[Entry]:
        index: Index[Entry] = Index()
        upload = self._folder.roll.upload
        for entry in upload.roster.entries if upload else ():
            index.add(entry, [key for _, key in entry.keys], entry.name)
        return index

    def _place(self, student: str, trays: set[Kind], is_held: bool) -> None:
        (self.held.add if is_held else self.held.discard)(student)
        for tray in {*self.queue, *trays}:
            if tray in trays:
                self.queue[tray][student] = None
            else:
                self.queue[tray].pop(student, None)
