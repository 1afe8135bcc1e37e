"""Gathers the feedback that goes back to the platform in feedback.zip."""

from dataclasses import replace
from pathlib import Path

import msgspec

from gradelab.classroom.batch.decisions.folding import Decisions
from gradelab.classroom.batch.decisions.kinds import Decision, OnAnswer, OnStudent
from gradelab.classroom.batch.publish.pages import feedback_page
from gradelab.classroom.batch.publish.plain_text import feedback_text
from gradelab.classroom.batch.publish.rows import Row, summarize
from gradelab.classroom.batch.publish.student_files import paths_of
from gradelab.classroom.batch.roll import Roll
from gradelab.classroom.batch.scorecard import scorecard
from gradelab.classroom.batch.store import Store, StoredWork
from gradelab.classroom.platforms.handback import WHY_LEFT_OUT, Feedback, write_feedback_zip
from gradelab.classroom.platforms.roster.matching import Person
from gradelab.findings import Finding, Kind
from gradelab.workers.versions import fingerprint

_PERSONAL = (
    "Their team's file in feedback.zip leaves out the points, comments or lateness that are theirs alone."
)


def publish_feedback_zip(out: Path, store: Store, roll: Roll, rows: list[Row]) -> list[Finding]:
    """Write the zip, unless it is up to date. Students whose total is held are left out."""
    path, platform = out / "feedback.zip", roll.download.platform
    people = [(row, roll.people[row.id]) for row in rows if row.stem]
    made_from = fingerprint(
        platform, [(row.made_from, each.entry and each.entry.keys) for row, each in people]
    )
    last = store.get("class", "handed back", tuple[str, list[Finding]])
    if last and last[0] == made_from and path.is_file():
        return last[1]
    store.delete("class", "handed back")
    notes: list[Finding] = []
    feedback = (_feedback(out, store, roll, row, each, notes) for row, each in people if row.status != "held")
    left_out = write_feedback_zip(path, platform, feedback)
    why = WHY_LEFT_OUT.get(platform, "The platform has no upload of theirs that feedback.zip could answer.")
    notes += [Finding(Kind.NOT_HANDED_BACK, why, student=student) for student in left_out]
    store.put("class", "handed back", (made_from, notes))
    return notes


def _feedback(
    out: Path, store: Store, roll: Roll, row: Row, person: Person, notes: list[Finding]
) -> Feedback:
    _, page_path = paths_of(out, row.stem)
    page, text, sources = Path(page_path).read_bytes(), row.text, {}
    if roll.download.platform == "canvas" and person.submitter:
        work = store.work(person.id) or StoredWork()
        answers = work.choosing(roll.decisions_on(person.id).files).answers.values()
        paths = [answer.files[0] for answer in answers if answer.files]
        sources = {work.origins.get(path, path): store.content(work.files[path]) or b"" for path in paths}
        if person.submitter.group:
            page, text = _for_whole_team(store, roll, person, person.submitter.group)
            notes += [] if text == row.text else [Finding(Kind.NOT_HANDED_BACK, _PERSONAL, student=person.id)]
    return Feedback(person, row.stem, page, text, sources)


def _for_whole_team(store: Store, roll: Roll, member: Person, group: str) -> tuple[bytes, str]:
    """Canvas shows one file to all members, so it leaves out all that concerns only some of them."""
    team = {roll.people[id]: roll.decisions_on(id) for id in roll.team(member.id)}
    first, *others = (list(map(_impersonal, decisions.made)) for decisions in team.values())
    card = scorecard(
        roll, store, member, Decisions([each for each in first if all(each in o for o in others)])
    )
    circumstances = card.circumstances
    if any(roll.circumstances(*each).late != circumstances.late for each in team.items()):
        circumstances = msgspec.structs.replace(circumstances, late=None)
    tally = circumstances.tally(card.tally.earned)
    card = replace(card, person=Person(group, ""), circumstances=circumstances, tally=tally, findings=[])
    row = summarize(card)
    return feedback_page(roll, store, card, row), feedback_text(roll, card, row)


def _impersonal(decision: Decision) -> Decision:
    """Without whose it is. Members who each got the same extension must not learn each other's reason."""
    if not isinstance(decision, OnStudent):
        return decision
    is_private = hasattr(decision, "reason") and not (decision.for_team or isinstance(decision, OnAnswer))
    blank = {"reason": ""} if is_private else {}
    return msgspec.structs.replace(decision, student="", source="", for_team=False, **blank)
