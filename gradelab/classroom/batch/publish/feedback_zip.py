"""Gathers the feedback that goes back to the platform in feedback.zip."""

from dataclasses import replace
from pathlib import Path

import msgspec

from gradelab.classroom.batch.decisions import kinds
from gradelab.classroom.batch.decisions.folding import Decisions
from gradelab.classroom.batch.policy.totals import Circumstances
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


def publish_feedback_zip(out: Path, store: Store, roll: Roll, rows: list[Row]) -> list[Finding]:
    """Write the zip, unless it is up to date. Students whose total is held are left out."""
    path, platform = out / "feedback.zip", roll.download.platform
    final = [(row, roll.people[row.id]) for row in rows if row.stem and row.status != "held"]
    contents = [
        (row.made_from, person.entry and person.entry.keys, person.submitter and person.submitter.uploads)
        for row, person in final
    ]
    made_from = fingerprint(platform, contents)
    last = store.get("class", "feedback.zip", tuple[str, list[str]])
    if last and last[0] == made_from and path.is_file():
        left_out = last[1]
    else:
        store.delete("class", "feedback.zip")
        left_out = write_feedback_zip(path, platform, (_feedback(out, store, roll, *each) for each in final))
        store.put("class", "feedback.zip", (made_from, left_out))
    detail = WHY_LEFT_OUT.get(
        platform, "The platform has no upload of theirs that feedback.zip could answer."
    )
    personal = "Their team's file in feedback.zip leaves out the points and comments that are theirs alone."
    in_teams = (person.id for _, person in final if platform == "canvas" and roll.teammates(person.id))
    return [
        *(Finding(Kind.NOT_HANDED_BACK, detail, student=student) for student in left_out),
        *(
            Finding(Kind.NOT_HANDED_BACK, personal, student=student)
            for student in in_teams
            if _has_own(roll, student)
        ),
    ]


def _remarks(roll: Roll, student: str) -> list[kinds.Decision]:
    """The points and comments that a student was given, whoever's page they were given on."""
    decisions = roll.decisions_on(student)
    remarks: list[kinds.Decision] = [*decisions.points, *decisions.comments]
    return [msgspec.structs.replace(each, student="") for each in remarks]


def _shared_decisions(roll: Roll, student: str) -> Decisions:
    """Those made for the whole team, and the points and comments that each member was given alike."""
    others = [_remarks(roll, each) for each in roll.teammates(student)]
    alike = [each for each in _remarks(roll, student) if all(each in theirs for theirs in others)]
    made = roll.decisions_on(student).made
    team = [
        each for each in made if isinstance(each, kinds.MarkGiven | kinds.RubricChanged | kinds.FileChosen)
    ]
    return Decisions(
        [*team, *alike, *(each for each in made if isinstance(each, kinds.ScoreGiven) and each.for_team)]
    )


def _has_own(roll: Roll, student: str) -> bool:
    return any(each not in _shared_decisions(roll, student).made for each in _remarks(roll, student))


def _feedback(out: Path, store: Store, roll: Roll, row: Row, person: Person) -> Feedback:
    _, page_path = paths_of(out, row.stem)
    page, text, sources = Path(page_path).read_bytes(), row.text, {}
    if roll.download.platform == "canvas" and person.submitter:
        work = store.work(person.id) or StoredWork()
        answers = work.choosing(roll.decisions_on(person.id).files).answers.values()
        paths = [answer.files[0] for answer in answers if answer.files]
        sources = {work.origins.get(path, path): store.content(work.files[path]) or b"" for path in paths}
        if person.submitter.group:
            page, text = _for_whole_team(store, roll, person, person.submitter.group)
    return Feedback(person, row.stem, page, text, sources)


def _for_whole_team(store: Store, roll: Roll, member: Person, group: str) -> tuple[bytes, str]:
    """Canvas shows one file to all members, so it leaves out all that concerns only some of them."""
    card = scorecard(roll, store, member, _shared_decisions(roll, member.id))
    impersonal = Circumstances.of(None, card.decisions, None)
    tally = impersonal.tally(card.tally.earned)
    card = replace(card, person=Person(group, ""), circumstances=impersonal, tally=tally, findings=[])
    row = summarize(card)
    return feedback_page(roll, store, card, row), feedback_text(roll, card, row)
