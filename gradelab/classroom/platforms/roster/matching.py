"""Who is who: joining a download's submitters to the roster. Where that is in doubt, the total is held."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace

from gradelab.classroom.batch.model import Submitter
from gradelab.classroom.platforms.roster.lookup import Lookup, Match
from gradelab.classroom.platforms.roster.names import By, Index
from gradelab.classroom.platforms.roster.reading import Entry, Roster
from gradelab.classroom.platforms.roster.worksheet import SubmissionStatus
from gradelab.findings import Finding, Kind
from gradelab.support.text import printable

_GROUPS = (
    "The download seems to hold one submission for each group: its files carry a student's id beside a name "
    "that is not theirs. The roster does not say who is in which group."
)
_ANONYMOUS = "The download is anonymous, so its submissions cannot be matched to the roster."
_NOBODY = (
    "None of the download's submitters is on the roster. "
    "The two may be of different assignments, or the submissions may be groups'."
)
_MOST_LISTED = 5


@dataclass(eq=False)
class Person:
    """A submitter, a student on the roster, or both."""

    id: str
    name: str
    submitter: Submitter | None = None
    entry: Entry | None = None
    attention: list[Finding] = field(default_factory=list)

    def has(self, kind: Kind) -> bool:
        return any(item.kind is kind for item in self.attention)

    def flag(self, kind: Kind, detail: str) -> None:
        self.attention.append(Finding(kind, printable(detail), student=self.id))


def gather(
    submitters: Sequence[Submitter],
    roster: Roster | None,
    platform: str,
    matches: Mapping[str, str] | None = None,
) -> list[Person]:
    """Everyone who submitted or is on the roster, once each. A group becomes a person for each member.

    `matches` are an instructor's decisions: the id of a roster row, by the id of its submitter.
    """
    ordered = sorted(submitters, key=lambda submitter: submitter.id)
    if roster is None:
        return [_person(submitter) for submitter in ordered]
    lookup = Lookup(roster, platform)
    found = _split_groups([(each, lookup.match(each)) for each in ordered])
    refused = _apply_decisions(found, roster, matches or {})
    unmatchable = _why_unmatchable(found, platform, len(roster.entries))

    people = []
    claims: defaultdict[Entry, list[tuple[By, Person]]] = defaultdict(list)
    possible: defaultdict[Entry, list[str]] = defaultdict(list)
    for submitter, match in found:
        people.append(person := _person(submitter))
        namesakes = [] if match.entries else lookup.namesakes(submitter)
        if submitter.id in refused:
            person.flag(Kind.AMBIGUOUS_MATCH, refused[submitter.id])
        elif unmatchable and not match.entries:
            person.flag(*unmatchable)
        else:
            _flag_doubts(person, match, namesakes)
        if len(match.entries) == 1:
            claims[match.entries[0]].append((match.way, person))
        for entry in dict.fromkeys([*match.entries, *match.other_names, *namesakes]):
            possible[entry].append(person.id)
    for entry, claimants in claims.items():
        _settle(entry, claimants, roster)
    return people + _absent(roster, people, possible, unmatchable)


def free_rows(people: Iterable[Person]) -> dict[str, Entry]:
    """By id, the rows that a submitter may be matched to: all but those that are surely someone's."""
    free = (each for each in people if not each.submitter or each.has(Kind.AMBIGUOUS_MATCH))
    return {each.entry.id: each.entry for each in free if each.entry}


def join(person: Person, absent: Person, roster: Roster) -> bool:
    """Give a submitter who fits no row the row of someone whom nobody fits, which concerns no one else.

    Returns False for any other pair, after whose match the whole class must be gathered again.
    """
    if not (absent.entry and absent.has(Kind.NO_SUBMISSION) and person.has(Kind.NOT_ON_ROSTER)):
        return False
    person.attention = [item for item in person.attention if item.kind is not Kind.NOT_ON_ROSTER]
    _settle(absent.entry, [(By.ID, person)], roster)
    return True


def _apply_decisions(
    found: list[tuple[Submitter, Match]], roster: Roster, matches: Mapping[str, str]
) -> dict[str, str]:
    """Changes the matches in `found`. Returns why, for each submitter whose decision cannot stand."""
    rows = {entry.id: entry for entry in roster.entries}
    claims: defaultdict[Entry, list[str]] = defaultdict(list)
    for submitter, match in found:
        if len(match.entries) == 1 and not match.other_names and submitter.id not in matches:
            claims[match.entries[0]].append(submitter.id)
    refused, settled = {}, {}
    for submitter, match in found:
        if entry := rows.get(matches.get(submitter.id, "")):
            if claims[entry] and entry not in match.entries:
                refused[submitter.id] = (
                    f"Was matched to {_described([entry])}, whose work is {claims[entry][0]}."
                )
            else:
                settled[submitter.id] = entry
    taken = set(settled.values())
    for submitter, match in found:
        if submitter.id in settled:
            match.entries, match.way, match.other_names = [settled[submitter.id]], By.ID, []
        else:
            match.entries = [entry for entry in match.entries if entry not in taken]
    return refused


def _person(submitter: Submitter) -> Person:
    return Person(printable(submitter.id), printable(submitter.name), submitter)


def _split_groups(found: list[tuple[Submitter, Match]]) -> list[tuple[Submitter, Match]]:
    split = [(submitter, match) for submitter, match in found if not match.group]
    taken = {submitter.id for submitter, _ in split}
    for team, match in found:
        for entry in match.entries if match.group else ():
            student = _unused(printable(entry.id), taken, " (group)")
            member = replace(team, id=student, name=entry.name, aliases=(), group=match.group)
            split.append((member, Match([entry])))
    return split


def _why_unmatchable(
    found: list[tuple[Submitter, Match]], platform: str, rows: int
) -> tuple[Kind, str] | None:
    """The kind and detail of a cause that concerns the whole download, rather than single students."""
    unmatched = [(submitter, match) for submitter, match in found if not match.entries]
    everyone = len(unmatched) == len(found)
    if platform == "canvas":
        if everyone and not any(submitter.name or submitter.id.isdigit() for submitter, _ in found):
            return Kind.ANONYMOUS, _ANONYMOUS
        renamed = sum(bool(match.other_names) for _, match in unmatched)
        # Groups are fewer than students. Those without a group submit under their own names.
        if renamed >= max(min(2, len(found)), len(found) / 3) and len(found) < rows:
            return Kind.GROUPS, _GROUPS
    return (Kind.OTHER_ROSTER, _NOBODY) if everyone and len(found) > 1 else None


def _flag_doubts(person: Person, match: Match, namesakes: list[Entry]) -> None:
    if match.other_names:
        rows = _described(match.other_names)
        detail = f"The download has the name {person.name} beside an id that the roster gives to {rows}."
        person.flag(Kind.AMBIGUOUS_MATCH, detail)
    elif len(match.entries) > 1:
        person.flag(Kind.AMBIGUOUS_MATCH, f"Fits several roster rows: {_described(match.entries)}.")
    elif namesakes:
        detail = f"Is not on the roster, which has that name under another id: {_described(namesakes)}."
        person.flag(Kind.AMBIGUOUS_MATCH, detail)
    elif not match.entries:
        person.flag(Kind.NOT_ON_ROSTER, "Is not on the roster, so is left out of upload.csv.")


def _settle(entry: Entry, claimants: list[tuple[By, Person]], roster: Roster) -> None:
    """A roster row goes to the one submitter with the best claim, or to nobody. Rivals are all held."""
    best = min(way for way, _ in claimants)
    alone = sum(way == best for way, _ in claimants) == 1
    for way, person in claimants:
        if alone and way == best:
            person.entry, person.name = entry, printable(entry.name) or person.name
            if roster.worksheet:
                _add_status(person, roster.worksheet.status_of(entry.cells))
        if others := [other.id for _, other in claimants[: _MOST_LISTED + 1] if other is not person]:
            detail = f"The roster row {_described([entry])} also fits the submitter {', '.join(others)}."
            person.flag(Kind.AMBIGUOUS_MATCH, detail)


def _add_status(person: Person, status: SubmissionStatus) -> None:
    """Moodle's download says nothing of times or drafts. Its worksheet does."""
    assert person.submitter
    person.submitter = replace(
        person.submitter,
        submitted_at=person.submitter.submitted_at or status.submitted_at,
        marked_late=person.submitter.marked_late or status.is_late,
        extended_to=status.extended_to,
    )
    if status.is_draft:
        person.flag(Kind.DRAFT, "Moodle has the files as a draft, which was not submitted.")
    if status.time_shown and not person.submitter.submitted_at:
        person.flag(Kind.LATE_UNKNOWN, f"The worksheet's time, {status.time_shown}, was not understood.")


def _absent(
    roster: Roster,
    people: list[Person],
    possible: dict[Entry, list[str]],
    unmatchable: tuple[Kind, str] | None,
) -> list[Person]:
    joined = {person.entry for person in people}
    taken = {person.id for person in people}
    absent = []
    for entry in roster.entries:
        if entry in joined:
            continue
        person = Person(_unused(printable(entry.id), taken, " (roster)"), printable(entry.name), entry=entry)
        if unmatchable:
            person.flag(*unmatchable)
        elif maybe := ", ".join(possible.get(entry, [])[:_MOST_LISTED]):
            person.flag(Kind.AMBIGUOUS_MATCH, f"Has no certain submission. It may be that of {maybe}.")
        else:
            person.flag(Kind.NO_SUBMISSION, "Is on the roster, and no submission is known to be theirs.")
        absent.append(person)
    return absent


def _unused(student: str, taken: set[str], suffix: str) -> str:
    while student in taken:
        student += suffix
    taken.add(student)
    return student


def _described(entries: list[Entry]) -> str:
    shown = entries[:_MOST_LISTED]
    return ", ".join(f"{each.name} ({each.id})" if each.name and each.keys else each.id for each in shown)


def index_of(people: list[Person]) -> Index[Person]:
    """People by every id and name that the download or the roster gives them."""
    index: Index[Person] = Index()
    for person in people:
        keys = [person.id, *(person.submitter.aliases if person.submitter else ())]
        for role, key in person.entry.keys if person.entry else ():
            keys.append(f"Participant {key}" if role == "participant" else key)
        index.add(person, keys, person.name or person.id)
    return index
