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
from gradelab.classroom.batch.lateness import attempt_key, days_to_pay_for, findings_on_time
from gradelab.classroom.batch.policy.findings import findings_on
from gradelab.classroom.batch.policy.totals import ZERO, Circumstances, Tally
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
    work = (store.work(person.id) if person.submitter else None) or StoredWork()
    decided = decided or roll.decisions_on(person.id)
    work = work.choosing(decided.files)
    results = {name: store.result(answer.result) for name, answer in work.answers.items()}
    keys = {name: answer.key for name, answer in work.answers.items()}
    decisions, outdated = decided.on_answers(keys)
    exercises = [decisions.applied_to(result.exercise) for result in results.values()]
    confinement = next((result.confinement for result in results.values() if result.confinement), None)
    report = Report.of(
        exercises, confinement, {name: digest for name, digest in work.files.items() if name in work.origins}
    )
    circumstances = roll.circumstances(person, decisions)
    status = _work_status(work, report, decisions)
    tally = circumstances.tally(exact(report.score or 0) if status == "graded" else None)

    found = [item for item in (*person.attention, *work.attention) if item.kind is not Kind.LATE_UNKNOWN]
    found += findings_on_time(roll, person, work, decisions)
    if person.submitter and status in ("missing", "refused") and not work.attention:
        found.append(Finding(Kind.NO_FILES, "No file could be graded."))
    unreadable = {item.exercises for item in found if item.kind is Kind.UNREADABLE}
    for exercise in exercises:
        on_answer = findings_on(work.answers[exercise.id], results[exercise.id], exercise)
        found += [
            item for item in on_answer if item.kind is not Kind.LOAD_ERROR or item.exercises not in unreadable
        ]
    found += _on_decisions(decisions, outdated, work, results)
    if tally.total is None and circumstances.added_points != ZERO:
        detail = "There is no score to add points to. To give one, set the total."
        found.append(Finding(Kind.ADJUSTMENT_UNUSED, detail))

    unsettled = [item for item in found if not _is_settled(item, work, decisions)]
    is_let_go = any(
        Remedy.MATCH in item.kind.settled_by and item.kind.holds for item in {*found} - {*unsettled}
    )
    if is_let_go and person.submitter and not person.entry:
        rowless = Finding(Kind.NOT_ON_ROSTER, "Has no row on the roster, so is left out of upload.csv.")
        unsettled += [] if _is_settled(rowless, work, decisions) else [rowless]
    days, spent = days_to_pay_for(roll, person, circumstances, tally), circumstances.slip_days
    if days and roll.slip_days and not (spent and spent.days_late == days):
        unsettled.append(
            Finding(Kind.SLIP_DAYS, "The work is late, and the student may have slip days left.")
        )
    may_lose_points = (days and tally.earned) or any(item.kind is Kind.LATE_UNKNOWN for item in unsettled)
    if may_lose_points and not roll.late_by and circumstances.given_score is None:
        unsettled.append(
            Finding(Kind.LATE_POLICY, "The work is late, and Canvas may have a late policy too.")
        )
    unsettled = [replace(item, student=person.id) for item in unsettled]
    attempt = attempt_key(person, work)
    return Scorecard(
        person, work, results, report, circumstances, decisions, status, tally, unsettled, attempt
    )


def _work_status(work: StoredWork, report: Report, decisions: Decisions) -> Status:
    if work.refused:
        return "refused"
    # Where some unread file may be the answer, there is a provisional total of 0 to hold.
    in_doubt = any(item.kind.holds and item.exercises for item in work.attention)
    if not (any(answer.files for answer in work.answers.values()) or in_doubt or decisions.points):
        return "missing"
    return "grader_error" if report.score is None else "graded"


def _on_decisions(
    decisions: Decisions, outdated: list[str], work: StoredWork, results: dict[str, AnswerResult]
) -> Iterator[Finding]:
    yield from decisions.conflicts
    for name in outdated:
        yield Finding(Kind.ANSWER_CHANGED, f"The answer to {name} is not the one that was reviewed.", (name,))
    for name, result in results.items():
        # As when a disputed check is mended, after its points were given by hand.
        changes, now = (each for each in decisions.points if each.exercise == name), result.exercise.score
        if now is not None and any(
            c.graded is not None and (exact(now) - c.graded) * c.points > 0 for c in changes
        ):
            detail = f"Points were added to {name}, and its graded score then moved the same way."
            yield Finding(Kind.DECISION_STALE, f"{detail} They may now count twice.", (name,))
    if (given := decisions.last(ScoreGiven)) and given.work not in (None, work.key):
        yield Finding(Kind.DECISION_STALE, "The total was set by hand, and the answers have changed since.")


def _is_settled(item: Finding, work: StoredWork, decisions: Decisions) -> bool:
    """Whether a person has accepted the finding, or given the points that it puts in doubt."""
    if not decisions.made:
        return False
    tokens, remedies = set(work.tokens(item)), item.kind.settled_by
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
