"""A scorecard: one student's results with the late policy, adjustments and decisions applied."""

from collections.abc import Iterator
from dataclasses import dataclass
from decimal import Decimal
from typing import Literal

from msgspec.structs import replace

from gradelab.classroom.batch.policy.decisions import Decisions
from gradelab.classroom.batch.policy.findings import findings_on
from gradelab.classroom.batch.policy.totals import ZERO, Circumstances, Tally
from gradelab.classroom.batch.roll import Roll
from gradelab.classroom.batch.store import AnswerResult, Store, StoredWork
from gradelab.classroom.platforms.roster.cells import exact
from gradelab.classroom.platforms.roster.matching import Person
from gradelab.engine.report import ExerciseResult, Report
from gradelab.findings import FORMER_KINDS, Finding, Kind, Remedy
from gradelab.workers.versions import fingerprint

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
        """The exercises for which the student has a file and a score."""
        exercises = self.report.exercises if self.work_status == "graded" else []
        return [each for each in exercises if self.work.answers[each.id].files]

    def token(self, item: Finding) -> str:
        return _token(item.kind, item, self.work)


def scorecard(roll: Roll, store: Store, person: Person, decided: Decisions | None = None) -> Scorecard:
    """`decided` stands in for the decisions that the roll has on this person."""
    work = (store.work(person.id) if person.submitter else None) or StoredWork()
    results = {name: store.result(answer.result) for name, answer in work.answers.items()}
    keys = {name: answer.key for name, answer in work.answers.items()}
    decisions, outdated = (decided or roll.decisions_on(person.id)).on_answers(keys)
    decisions = decisions.with_rubrics(result.exercise for result in results.values())
    exercises = [decisions.applied_to(result.exercise) for result in results.values()]
    confinement = next((result.confinement for result in results.values() if result.confinement), None)
    report = Report.of(
        exercises, confinement, {name: digest for name, digest in work.files.items() if name in work.origins}
    )
    circumstances = roll.circumstances[person.id]
    status = _work_status(work, report, decisions)
    tally = circumstances.tally(exact(report.score or 0) if status == "graded" else None)

    found = [*person.attention, *work.attention]
    if person.submitter and status in ("missing", "refused") and not work.attention:
        found.append(Finding(Kind.NO_FILES, "No file could be graded."))
    unreadable = {item.exercises for item in found if item.kind is Kind.UNREADABLE}
    for exercise in exercises:
        on_answer = findings_on(work.answers[exercise.id], results[exercise.id], exercise)
        found += [
            item for item in on_answer if item.kind is not Kind.LOAD_ERROR or item.exercises not in unreadable
        ]
    found += _on_decisions(decisions, outdated, results)
    for what, key in (("total", decisions.scored_work), ("time of submission", decisions.timed_work)):
        if key not in (None, work.key):
            detail = f"The {what} was set by hand, and the student's answers have changed since."
            found.append(Finding(Kind.DECISION_STALE, detail))
    found = _with_lateness(found, roll, person)
    if tally.total is None and circumstances.added_points != ZERO:
        detail = "There is no score to add points to. To give one, use the score column."
        found.append(Finding(Kind.ADJUSTMENT_UNUSED, detail))

    accepted = {*roll.state.accepted.get(person.id, ()), *decisions.accepted}
    changed = {each.exercise for each in decisions.points if not each.is_for_group}
    unsettled = []
    for item in found:
        item = replace(item, student=person.id)
        names = (item.kind, *FORMER_KINDS.get(item.kind, ()))
        if not (accepted and any(_token(name, item, work) in accepted for name in names)):
            unsettled += [] if _is_overruled(item, circumstances, changed) else [item]
        elif Remedy.MATCH in item.kind.settled_by and roll.upload and not person.entry:
            unsettled.append(replace(item, kind=Kind.NOT_ON_ROSTER))  # The upload still has no row for them.
    return Scorecard(person, work, results, report, circumstances, decisions, status, tally, unsettled)


def _work_status(work: StoredWork, report: Report, decisions: Decisions) -> Status:
    if work.refused:
        return "refused"
    # Where some unread file may be the answer, there is a provisional total of 0 to hold.
    in_doubt = any(item.kind.holds and item.exercises for item in work.attention)
    if not (any(answer.files for answer in work.answers.values()) or in_doubt or decisions.points):
        return "missing"
    return "grader_error" if report.score is None else "graded"


def _on_decisions(
    decisions: Decisions, outdated: list[str], results: dict[str, AnswerResult]
) -> Iterator[Finding]:
    yield from decisions.attention
    for name in outdated:
        detail = f"The answer to {name} is not the one that was reviewed."
        yield Finding(Kind.ANSWER_CHANGED, detail, exercises=(name,))
    doubled = (
        each for each in decisions.points if each.may_count_twice(results[each.exercise].exercise.score)
    )
    for name in dict.fromkeys(each.exercise for each in doubled):
        detail = (
            f"The points for {name} were changed in review, and the grader's score then moved the same way."
        )
        yield Finding(Kind.DECISION_STALE, detail, exercises=(name,))


def _with_lateness(found: list[Finding], roll: Roll, person: Person) -> list[Finding]:
    """`found`, where a time that is not known holds the total if it could cost points."""
    unread = [item for item in found if item.kind is Kind.LATE_UNKNOWN]
    found = [item for item in found if item not in unread]
    if not person.submitter or roll.circumstances[person.id].submitted_at:
        return found
    if person.submitter.marked_late:
        if roll.has_penalty:
            detail = "The platform marks the work as late, but does not say by how much."
            return [*found, Finding(Kind.LATE_UNKNOWN, detail)]
        detail = "The platform marks the work as late. The assignment has no late penalty."
        return [*found, Finding(Kind.LATE_FREE, detail)]
    return found + (unread if roll.has_penalty else [])


def _is_overruled(item: Finding, circumstances: Circumstances, changed: set[str]) -> bool:
    """Whether a person has since given the points that the finding puts in doubt."""
    remedies = item.kind.settled_by
    if circumstances.given_score is not None:
        return bool(remedies & (Remedy.POINTS | Remedy.MARK)) or item.kind is Kind.GRADER_ERROR
    return Remedy.POINTS in remedies and bool(item.exercises) and changed.issuperset(item.exercises)


def _token(kind: str, item: Finding, work: StoredWork) -> str:
    """Names one finding on one set of files, so that accepting it does not accept a later submission."""
    return fingerprint(kind, item.exercises, sorted(item.paths), sorted(work.files.values()))[:16]
