"""Accepting findings in bulk, with `--accept` or at the desk, and saying first what that does to totals."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence

from gradelab.classroom.batch.decisions.kinds import FindingAccepted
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
    rows = {
        path.casefold() for item in roll.general for path in item.paths
    }  # Of adjustments that fit nobody.
    others = words & {"all", *Kind, *rows}
    students = {person.id for person in roll.find([name for name in names if name.casefold() not in others])}

    def is_named(item: Finding) -> bool:
        if item.student in students or item.kind in others:
            return True
        if not item.student and others.intersection(map(str.casefold, item.paths)):
            return True
        return "all" in others and item.kind.holds and Remedy.ACCEPT_ALL in item.kind.settled_by

    return is_named


class Acceptance:
    """`general` are the findings that concern no student in particular."""

    def __init__(
        self, roll: Roll, cards: Iterable[Scorecard], general: Iterable[Finding], choice: Choice
    ) -> None:
        def chosen(findings: Iterable[Finding]) -> list[Finding]:
            return [item for item in findings if Remedy.ACCEPT in item.kind.settled_by and choice(item)]

        self._roll, self._general = roll, chosen(general)
        self.students = [(card, found) for card in cards if (found := chosen(card.findings))]

    def decisions(self) -> list[FindingAccepted]:
        return [
            *(FindingAccepted("", class_token(item), item.detail) for item in self._general),
            *(
                FindingAccepted(card.person.id, card.token(item), item.detail)
                for card, found in self.students
                for item in found
            ),
        ]

    def outcome(self, card: Scorecard, accepted: list[Finding]) -> str:
        """What becomes of one student's total."""
        if card.tally.total is None:
            return "stays blank"
        if card.status != "held":
            return "is not held"
        if any(item.kind.holds and item not in accepted for item in card.findings):
            return "stays held for another reason"
        if self._roll.upload and not card.person.entry:
            return "is left out of the upload, having no row on the roster"
        warnings = dict.fromkeys(_WARNINGS[item.kind] for item in accepted if item.kind in _WARNINGS)
        return " ".join(
            ["is released", *(["at 0"] if not card.tally.total else []), " and ".join(warnings)]
        ).strip()

    def effects(self, named: int) -> Iterator[str]:
        """A line for each outcome, with the first `named` students."""
        yield from (f"No longer stands in the way: {item.detail}" for item in self._general)
        outcomes = [(self.outcome(*each), each[0]) for each in self.students]
        for outcome, count in Counter(outcome for outcome, _ in outcomes).most_common():
            cards = [card for each, card in outcomes if each == outcome][:named]
            who = ", ".join(f"{card.person.id} ({plain(card.tally.total) or 'none'})" for card in cards)
            more = f" and {count - named:,} more" if count > named else ""
            yield f"{'1 total' if count == 1 else f'Each of {count:,} totals'} {outcome}: {who}{more}."
