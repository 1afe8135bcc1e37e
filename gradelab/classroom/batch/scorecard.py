"""A scorecard: one student's results with the late policy, adjustments and decisions applied."""

from collections.abc import Iterator
from dataclasses import dataclass
from decimal import Decimal
from typing import Literal

from msgspec.structs import replace

from gradelab.classroom.batch.decisions.folding import Decisions
from gradelab.classroom.batch.decisions.kinds import (
    Decision,
    FindingAccepted,
    GroupAnswered,
    OnAnswer,
    PointsGiven,
    ScoreGiven,
)
from gradelab.classroom.batch.lateness import attempt_key, findings_on_time
from gradelab.classroom.batch.policy.findings import findings_on
from gradelab.classroom.batch.policy.totals import Circumstances, Tally
from gradelab.classroom.batch.roll import Roll
from gradelab.classroom.batch.store import AnswerResult, Store, StoredWork
from gradelab.classroom.platforms.roster.cells import exact
from gradelab.classroom.platforms.roster.matching import Person
from gradelab.engine.report import ExerciseResult, Report
from gradelab.findings import Finding, Kind, Remedy

Status = Literal["graded", "held", "missing", "refused", "grader_error"]


@dataclass
class Scorecard:
    person: Person
    work: StoredWork  # Empty if the person handed in nothing.
    results: dict[str, AnswerResult]  # By exercise, as the grader gave them. Not for the student.
    report: Report  # With the marks and changes of points that people gave.
    circumstances: Circumstances
    decisions: Decisions  # Only those that fit the present answers.
    work_status: Status  # What became of the work, before any adjustment or hold.
    tally: Tally
    findings: list[Finding]  # Those that are not settled.
    attempt: str  # Differs once the student has handed in again.
    days_late: int = 0  # Those that cost either slip days or points.

    @property
    def status(self) -> Status:
        holding = {item.kind for item in self.findings if item.kind.holds}
        if self.tally.total is not None:
            return "held" if holding else "graded"
        # Someone else's submission may be theirs, so it would be wrong to say that they handed in nothing.
        is_unsure = any(Remedy.MATCH in kind.settled_by for kind in holding)
        return "held" if not self.person.submitter and is_unsure else self.work_status

    @property
    def maximum(self) -> Decimal | None:
        return exact(self.report.max_score) if self.report.exercises else None

    @property
    def answered(self) -> list[ExerciseResult]:
        """The exercises that have a score, and a file or points that a person gave."""
        exercises = self.report.exercises if self.work_status == "graded" else []
        given = {each.exercise for each in self.decisions.points}
        return [each for each in exercises if self.work.answers[each.id].files or each.id in given]

    def why_unused(self, decision: Decision) -> str:
        """Empty if the decision counts."""
        decision = decision.for_member(self.person.id) if isinstance(decision, GroupAnswered) else decision
        if isinstance(decision, OnAnswer) and decision not in self.decisions.made:
            answer = self.work.answers.get(decision.exercise)
            return "" if answer and answer.key == decision.answer else "answer changed"
        return (
            "total set by hand" if isinstance(decision, PointsGiven) and self.decisions.of(ScoreGiven) else ""
        )

    def token(self, item: Finding) -> str:
        return self.work.tokens(item)[0]


def scorecard(roll: Roll, store: Store, person: Person, decided: Decisions | None = None) -> Scorecard:
    """`decided` stands in for the decisions that the roll has on this person."""
    stored = (store.work(person.id) if person.submitter else None) or StoredWork()
    decided = decided or roll.decisions_on(person.id)
    work = stored.choosing(decided.files)
    results = {name: store.result(answer.result) for name, answer in work.answers.items()}
    keys = {name: answer.key for name, answer in work.answers.items()}
    decisions, outdated = decided.on_answers(keys)
    exercises = [decisions.applied_to(result.exercise) for result in results.values()]
    confinement = next((result.confinement for result in results.values() if result.confinement), None)
    files = {name: digest for name, digest in work.files.items() if name in work.origins}
    report = Report.of(exercises, confinement, files)
    circumstances = roll.circumstances(person, decisions)
    status = _work_status(work, report, decisions)
    tally = circumstances.tally(exact(report.score or 0) if status == "graded" else None)
    attempt = attempt_key(person, stored)
    card = Scorecard(person, work, results, report, circumstances, decisions, status, tally, [], attempt)
    if circumstances.late and roll.has_penalty and status == "graded" and not roll.is_excused(person):
        card.days_late = 0 if decisions.last(ScoreGiven) else circumstances.late.days

    found = [
        *_on_work(card),
        *findings_on_time(roll, person, decisions, attempt, work.key),
        *_on_decisions(card, outdated),
    ]
    unsettled = [item for item in found if not _is_settled(item, card)]
    unsettled += [item for item in _left_over(roll, card, found, unsettled) if not _is_settled(item, card)]
    card.findings = [replace(item, student=person.id) for item in unsettled]
    return card


def _work_status(work: StoredWork, report: Report, decisions: Decisions) -> Status:
    if work.refused:
        return "refused"
    # Where some unread file may be the answer, there is a provisional total of 0 to hold.
    in_doubt = any(item.kind.holds and item.exercises for item in work.attention)
    if not (any(answer.files for answer in work.answers.values()) or in_doubt or decisions.points):
        return "missing"
    return "grader_error" if report.score is None else "graded"


def _on_work(card: Scorecard) -> Iterator[Finding]:
    work = card.work
    yield from (
        item for item in (*card.person.attention, *work.attention) if item.kind is not Kind.LATE_UNKNOWN
    )
    if card.person.submitter and card.work_status in ("missing", "refused") and not work.attention:
        yield Finding(Kind.NO_FILES, "No file could be graded.")
    unreadable = {item.exercises for item in work.attention if item.kind is Kind.UNREADABLE}
    for exercise in card.report.exercises:
        for item in findings_on(work.answers[exercise.id], card.results[exercise.id], exercise):
            if item.kind is not Kind.LOAD_ERROR or item.exercises not in unreadable:
                yield item


def _on_decisions(card: Scorecard, outdated: list[str]) -> Iterator[Finding]:
    decisions = card.decisions
    yield from decisions.conflicts
    for name in outdated:
        yield Finding(Kind.ANSWER_CHANGED, f"The answer to {name} is not the one that was reviewed.", (name,))
    for name in dict.fromkeys(each.exercise for each in decisions.points if _may_count_twice(each, card)):
        detail = f"The points for {name} were changed by hand, and the graded score then moved the same way."
        yield Finding(Kind.DECISION_STALE, detail, (name,))
    if (given := decisions.last(ScoreGiven)) and given.work not in (None, card.attempt, card.work.key):
        yield Finding(Kind.DECISION_STALE, "The total was set by hand, and the answers have changed since.")
    if card.tally.total is None and card.circumstances.added_points:
        yield Finding(
            Kind.ADJUSTMENT_UNUSED, "There is no score to add points to. To give one, set the total."
        )


def _may_count_twice(given: PointsGiven, card: Scorecard) -> bool:
    """As when a disputed check is mended, after its points were given by hand."""
    now = card.results[given.exercise].exercise.score
    return now is not None and given.graded is not None and (exact(now) - given.graded) * given.points > 0


def _left_over(roll: Roll, card: Scorecard, found: list[Finding], open: list[Finding]) -> Iterator[Finding]:
    """The findings that depend on which of the others are still `open`."""
    person, days, spent = card.person, card.days_late, card.circumstances.slip_days
    matches = [item for item in found if item.kind.holds and Remedy.MATCH in item.kind.settled_by]
    if person.submitter and not person.entry and any(item not in open for item in matches):
        yield Finding(Kind.NOT_ON_ROSTER, "Has no row on the roster, so is left out of upload.csv.")
    if days and roll.slip_days and not (spent and spent.days_late == days):
        yield Finding(Kind.SLIP_DAYS, "The work is late, and the student may have slip days left.")
    elif days and spent and spent.waits_for:
        yield Finding(Kind.EARLIER_ASSIGNMENT, f"The work is late, and {spent.waits_for} has no final total.")
    may_lose_points = (days and card.tally.earned) or any(item.kind is Kind.LATE_UNKNOWN for item in open)
    if may_lose_points and not roll.late_by:
        yield Finding(Kind.LATE_POLICY, "The work is late, and Canvas may have a late policy too.")


def _is_settled(item: Finding, card: Scorecard) -> bool:
    """Whether a person has accepted the finding, or given the points that it puts in doubt."""
    if not (decisions := card.decisions).made:
        return False
    tokens, remedies = set(card.work.tokens(item)), item.kind.settled_by
    if any(each.token in tokens for each in decisions.of(FindingAccepted)):
        return True
    if decisions.last(ScoreGiven):
        return bool(remedies & (Remedy.POINTS | Remedy.MARK)) or item.kind is Kind.GRADER_ERROR
    # Points from release 0.2.0 do not say what they were for. They cannot have said which file counts.
    given = {
        each.exercise
        for each in decisions.points
        if (Remedy.FILE not in remedies if each.settles is None else tokens.intersection(each.settles))
    }
    return Remedy.POINTS in remedies and bool(item.exercises) and given.issuperset(item.exercises)
