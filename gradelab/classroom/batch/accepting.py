"""Accepting findings in bulk, with `--accept` or at the desk, and saying first what that does to totals."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence

from msgspec.structs import replace

from gradelab.classroom.batch.decisions.kinds import FindingAccepted
from gradelab.classroom.batch.publish.publisher import Publisher
from gradelab.classroom.batch.roll import Roll, class_token
from gradelab.classroom.batch.scorecard import Scorecard
from gradelab.classroom.platforms.roster.cells import plain
from gradelab.findings import Finding, Kind, Remedy

Choice = Callable[[Finding], bool]
_WARNINGS = {
    Kind.LATE_UNKNOWN: "with no late penalty",
    Kind.STALE_TIME: "with the time of an earlier upload",
    Kind.UNMARKED: "with no points for what is not marked",
}


def choice_of(roll: Roll, names: Sequence[str]) -> Choice:
    """The findings that `--accept` names. Raises InputError for a name that means nothing."""
    words = {name.casefold() for name in names if name not in roll.people}
    unmatched_rows = {path.casefold() for item in roll.general for path in item.paths}
    others = words & {"all", *Kind, *unmatched_rows}
    students = {person.id for person in roll.find([name for name in names if name.casefold() not in others])}

    def is_named(item: Finding) -> bool:
        if item.student in students or item.kind in others:
            return True
        if not item.student and others.intersection(map(str.casefold, item.paths)):
            return True
        return "all" in others and item.kind.holds and Remedy.ACCEPT_ALL in item.kind.settled_by

    return is_named


class Acceptance:
    """What accepting the chosen findings would do. Nothing is written."""

    def __init__(
        self, publisher: Publisher, students: Iterable[str], notes: Iterable[Finding], choice: Choice
    ) -> None:
        def chosen(findings: Iterable[Finding]) -> list[Finding]:
            return [item for item in findings if Remedy.ACCEPT in item.kind.settled_by and choice(item)]

        general = (item for item in notes if not item.student)
        self.decisions = [FindingAccepted("", class_token(item), item.detail) for item in chosen(general)]
        self._cleared = [each.detail for each in self.decisions]
        self._totals: defaultdict[str, list[str]] = defaultdict(list)  # By what becomes of them.
        for card in map(publisher.scorecard, students):
            if found := chosen(card.findings):
                self._try(publisher, card, found)

    def _try(self, publisher: Publisher, before: Scorecard, found: list[Finding]) -> None:
        student = before.person.id
        new = [FindingAccepted(student, before.token(item), item.detail) for item in found]
        after = publisher.scorecard(student, replace(before.decisions, made=[*before.decisions.made, *new]))
        warnings = dict.fromkeys(_WARNINGS[item.kind] for item in found if item.kind in _WARNINGS)
        outcome = ", ".join([_outcome(before, after, has_roster=bool(publisher.roll.upload)), *warnings])
        self._totals[outcome].append(f"{student} ({plain(after.tally.total) or 'blank'})")
        self.decisions += new

    def effects(self, named: int) -> Iterator[str]:
        """A line for each outcome, with the first `named` students and their totals."""
        yield from (f"Accepted for the class: {detail}" for detail in self._cleared)
        for outcome, totals in self._totals.items():
            more = f" and {len(totals) - named:,} more" if totals[named:] else ""
            yield f"{len(totals):,} {outcome}: {', '.join(totals[:named])}{more}."


def _outcome(before: Scorecard, after: Scorecard, has_roster: bool) -> str:
    if after.status == "held":
        return "still held for another reason"
    if before.status != "held" or after.tally.total is None:
        return "unchanged"
    if has_roster and not after.person.entry:
        return "left out of the upload, for lack of a row on the roster"
    return "released" if after.tally.total else "released at 0"
