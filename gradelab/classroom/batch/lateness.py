"""Doubts about when work was handed in, and what an output folder remembers to settle them."""

from collections.abc import Iterator
from dataclasses import replace
from datetime import UTC, datetime, timedelta

from gradelab.classroom.batch.decisions.folding import Decisions
from gradelab.classroom.batch.decisions.kinds import ExtensionGiven, TimeGiven
from gradelab.classroom.batch.model import Submitter
from gradelab.classroom.batch.policy.late import LatePolicy
from gradelab.classroom.batch.roll import PLATFORM, Roll, name_of
from gradelab.classroom.batch.store import Store, StoredWork
from gradelab.classroom.platforms.roster.matching import Person
from gradelab.findings import Finding, Kind
from gradelab.workers.versions import fingerprint

_LATEST_ZONE = timedelta(hours=14)  # No clock is further ahead of UTC.


def attempt_key(person: Person, work: StoredWork) -> str:
    """Differs once the student has handed in again. `work` is as stored, before any choice of files."""
    return fingerprint(person.submitter and person.submitter.uploads, work.key)


def remember_attempts(roll: Roll, store: Store) -> None:
    """Note the attempt that each time or score in the adjustments is for, and when batch first saw it."""
    for person in roll.people.values():
        given = [
            name for each in roll.decisions_on(person.id).made if each.source and (name := name_of(each))
        ]
        if not (given or _unknown_time(person)):
            continue
        if work := store.work(person.id) if person.submitter else StoredWork():
            attempt = attempt_key(person, work)
            roll.state.first_seen.setdefault(attempt, datetime.now(UTC))
            roll.state.timed = dict.fromkeys(given, attempt) | roll.state.timed


def findings_on_time(
    roll: Roll, person: Person, decisions: Decisions, attempt: str, work: str
) -> Iterator[Finding]:
    """A time that is not known holds the total if it could cost points. `attempt` and `work` are keys."""
    given, extensions = decisions.last(TimeGiven), decisions.of(ExtensionGiven)
    if not roll.has_penalty:
        if person.submitter and person.submitter.marked_late and not given and roll.late_by != "platform":
            detail = "The platform marks the work as late. The assignment has no late penalty."
            yield Finding(Kind.LATE_FREE, detail)
        return
    if given:  # Release 0.2.0 tied a time to the work alone.
        detail = "A time was given by hand, and the student has handed in again."
        doubt = None if given.work in (None, attempt, work) else Finding(Kind.STALE_TIME, detail)
    elif (doubt := _unknown_time(person)) and extensions:
        doubt = Finding(doubt.kind, "There is an extension, but the work may have come after it ended.")
    elif roll.policy and person.submitter and all(each.source == PLATFORM for each in extensions):
        yield from _on_due_date(roll.policy, person.submitter, extensions)
    if doubt and not (extensions and _is_within(extensions, roll, attempt)):
        yield doubt


def _on_due_date(policy: LatePolicy, work: Submitter, extensions: list[ExtensionGiven]) -> Iterator[Finding]:
    """As when the date was moved in Canvas alone, or a section's is earlier than the class's."""
    if work.due and work.submitted_at:
        here = policy.judge(work.submitted_at, [each.to for each in extensions]).days
        there = replace(policy, deadline=work.due).judge(work.submitted_at, []).days
        if here != there:
            yield Finding(
                Kind.DUE_DATE, f"Days late: {there} in Canvas, and {here} by the course's deadline."
            )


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
