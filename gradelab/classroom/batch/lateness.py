"""Doubts about when work was handed in, and what an output folder remembers to settle them."""

from collections.abc import Iterator
from datetime import UTC, datetime, timedelta

from gradelab.classroom.batch.decisions.folding import Decisions
from gradelab.classroom.batch.decisions.kinds import ExtensionGiven, TimeGiven
from gradelab.classroom.batch.policy.totals import Circumstances, Tally
from gradelab.classroom.batch.roll import Roll
from gradelab.classroom.batch.store import Store, StoredWork
from gradelab.classroom.platforms.roster.matching import Person
from gradelab.findings import Finding, Kind
from gradelab.workers.versions import fingerprint

_LATEST_ZONE = timedelta(hours=14)  # No clock is further ahead of UTC.


def attempt_key(person: Person, work: StoredWork) -> str:
    """Differs once the student has handed in again. `work` is as stored, before any choice of files."""
    return fingerprint(person.submitter and person.submitter.uploads, work.key)


def remember_attempts(roll: Roll, store: Store) -> None:
    """Note which attempt each time in the adjustments is for, and when work without a time was first seen."""
    for person in roll.people.values():
        given = roll.decisions_on(person.id).last(TimeGiven)
        if (given or _unknown_time(person)) and (work := store.work(person.id)):
            roll.state.first_seen.setdefault(attempt_key(person, work), datetime.now(UTC))
            if given and given.source:
                roll.state.timed.setdefault(_name_of(given), attempt_key(person, work))


def findings_on_time(
    roll: Roll, person: Person, decisions: Decisions, attempt: str, work: str
) -> Iterator[Finding]:
    """A time that is not known holds the total if it could cost points. `attempt` and `work` are keys."""
    given = decisions.last(TimeGiven)
    if not roll.has_penalty:
        if person.submitter and person.submitter.marked_late and not given and roll.late_by != "platform":
            detail = "The platform marks the work as late. The assignment has no late penalty."
            yield Finding(Kind.LATE_FREE, detail)
        return
    extensions = decisions.of(ExtensionGiven)
    if given:  # Release 0.2.0 tied a time to the work alone.
        is_stale = (given.work or roll.state.timed.get(_name_of(given))) not in (None, attempt, work)
        detail = "A time was given by hand, and the student has handed in again."
        doubt = Finding(Kind.STALE_TIME, detail) if is_stale else None
    elif (doubt := _unknown_time(person)) and extensions:
        doubt = Finding(doubt.kind, "There is an extension, but the work may have come after it ended.")
    if doubt and not (extensions and _is_within(extensions, roll, attempt)):
        yield doubt


def days_to_pay_for(roll: Roll, person: Person, circumstances: Circumstances, tally: Tally) -> int:
    """The days late that cost either slip days or points."""
    counts = tally.earned is not None and circumstances.given_score is None and not roll.is_excused(person)
    return circumstances.late.days if circumstances.late and roll.has_penalty and counts else 0


def _unknown_time(person: Person) -> Finding | None:
    if not person.submitter or person.submitter.submitted_at:
        return None
    if person.submitter.marked_late:
        return Finding(
            Kind.LATE_UNKNOWN, "The platform marks the work as late, but does not say by how much."
        )
    return next((item for item in person.attention if item.kind is Kind.LATE_UNKNOWN), None)


def _is_within(extensions: list[ExtensionGiven], roll: Roll, attempt: str) -> bool:
    """The work cannot have been handed in later than batch first saw it."""
    assert roll.policy
    seen = roll.state.first_seen.get(attempt) or datetime.now(UTC)
    latest = seen if roll.policy.zone else (seen + _LATEST_ZONE).replace(tzinfo=None)
    return not roll.policy.judge(latest, [each.to for each in extensions]).days


def _name_of(given: TimeGiven) -> str:
    return f"{given.student} {given.moment}"
