"""From the log's lines to the `Decisions` that a student's total is worked out from."""

from collections import defaultdict
from datetime import timedelta

from gradelab.classroom.batch.decisions import kinds
from gradelab.classroom.batch.decisions.kinds import Decision, Subject
from gradelab.classroom.batch.decisions.log import DecisionLog, LogLine, disagree
from gradelab.classroom.batch.policy.adjustments import Adjustment
from gradelab.classroom.batch.policy.decisions import Comment, Decisions, HandMark, PointsChange
from gradelab.classroom.batch.store import StoredWork
from gradelab.findings import Finding, Kind
from gradelab.support.text import printable

_SUBJECT_WORDS = {
    "mark": "a mark",
    "points": "a change of points",
    "group": "what a group is told",
    "rubric": "an item of a rubric",
    "time": "the time of submission",
    "extension": "an extension",
    "score": "the score",
    "file": "which file is an answer",
    "roster": "the row of the roster",
}


def decisions_by_student(log: DecisionLog) -> dict[str, Decisions]:
    groups = [line.decision for subject in log.on_groups for line in log.in_force(subject)]
    members = [id for each in groups if isinstance(each, kinds.GroupAnswered) for id in each.members]
    return {student: decisions_on(log, student) for student in {*log.on_student, *members}}


def lines_on(log: DecisionLog, student: str) -> dict[Subject, list[LogLine]]:
    """The lines in force that bear on a student: their own, their groups', and their rubric items'."""
    found = {subject: log.in_force(subject) for subject in log.on_student.get(student, ())}
    for mark in [line.decision for lines in found.values() for line in lines]:
        if isinstance(mark, kinds.MarkGiven):
            items = [("rubric", mark.check, item) for item in mark.items]
            found |= {subject: log.in_force(subject) for subject in items}
    for subject in log.on_groups:
        found[subject] = [
            line
            for line in log.in_force(subject)
            if isinstance(line.decision, kinds.GroupAnswered) and student in line.decision.members
        ]
    in_order = sorted((lines[-1].at, subject) for subject, lines in found.items() if lines)
    return {subject: found[subject] for _, subject in in_order}


def decisions_on(log: DecisionLog, student: str) -> Decisions:
    """In a conflict the latest decision stands for now, and the total is held."""
    match = log.decision_on(("roster", student))
    score = log.decision_on(("score", student))
    time = log.decision_on(("time", student))
    decisions = Decisions(
        timed_work=time.work if isinstance(time, kinds.TimeGiven) else None,
        roster_row=match.row if isinstance(match, kinds.RosterMatched) else "",
        scored_work=score.work if isinstance(score, kinds.ScoreGiven) else None,
    )
    group_points: defaultdict[tuple[str, str], list[LogLine]] = defaultdict(list)
    for subject, lines in lines_on(log, student).items():
        _fold(decisions, latest := lines[-1].decision, student, log)
        if subject[0] in _SUBJECT_WORDS and disagree(lines):
            decisions.attention.append(_conflict(student, _SUBJECT_WORDS[subject[0]], lines))
        if isinstance(latest, kinds.GroupAnswered) and latest.points:
            group_points[latest.exercise, latest.members[student]].append(lines[-1])
    # A regrade can move an answer to another group, where it might be given its points a second time.
    twice = [lines for lines in group_points.values() if len(lines) > 1]
    decisions.attention.extend(_conflict(student, "two groups with this answer", lines) for lines in twice)
    return decisions


def _conflict(student: str, about: str, lines: list[LogLine]) -> Finding:
    """Its `paths` are the ids of the lines, so that accepting this conflict does not accept a later one."""
    *first, last = sorted({printable(line.by, 100) for line in lines})
    markers = f"{', '.join(first)} and {last}" if first else last
    detail = f"There are differing decisions on {about}, by {markers}."
    return Finding(Kind.CONFLICT, detail, paths=tuple(line.id for line in lines), student=student)


def adjustment_of(decision: Decision | None) -> Adjustment | None:
    match decision:
        case kinds.TimeGiven():
            return Adjustment(reason=decision.reason, submitted=decision.time or decision.day)
        case kinds.ExtensionGiven():
            extension = decision.until or timedelta(hours=decision.hours)
            return Adjustment(reason=decision.reason, extension=extension)
        case kinds.ScoreGiven():
            return Adjustment(reason=decision.reason, score=decision.score)
    return None


def is_outdated(decision: Decision, student: str, work: StoredWork) -> bool:
    """Whether it is about an answer that the student no longer has, so that it does not count."""
    match decision:
        case kinds.MarkGiven() | kinds.PointsGiven() | kinds.CommentMade():
            key = decision.answer
        case kinds.GroupAnswered():
            key = decision.members[student]
        case _:
            return False
    return decision.exercise not in work.answers or work.answers[decision.exercise].key != key


def rubric_changes(log: DecisionLog, check: str) -> dict[str, kinds.RubricChanged]:
    """The items of a check's rubric that were changed or added at the desk."""
    changes = [log.decision_on(subject) for subject in log.on_rubrics.get(check, ())]
    return {each.item: each for each in changes if isinstance(each, kinds.RubricChanged)}


def _fold(into: Decisions, new: Decision | None, student: str, log: DecisionLog) -> None:
    match new:
        case kinds.MarkGiven():
            changes = rubric_changes(log, new.check)
            items = {item: changes[item].points if item in changes else None for item in new.items}
            reweighted = tuple(item for item in new.items if item in changes and changes[item].is_graders)
            into.marks.append(HandMark(new.exercise, new.answer, new.check, items, new.comment, reweighted))
        case kinds.PointsGiven():
            into.points.append(PointsChange(new.exercise, new.answer, new.points, new.reason, new.graded))
        case kinds.CommentMade():
            into.comments.append(Comment(new.exercise, new.answer, new.text, new.file, new.line))
        case kinds.GroupAnswered() if new.points:
            answer = new.members[student]
            into.points.append(
                PointsChange(new.exercise, answer, new.points, new.text, new.graded, is_for_group=True)
            )
        case kinds.GroupAnswered():
            into.comments.append(Comment(new.exercise, new.members[student], new.text))
        case kinds.FindingAccepted():
            into.accepted.append(new.token)
        case kinds.FileChosen():
            into.files[new.exercise] = new.path
        case _ if adjustment := adjustment_of(new):
            into.adjustments.append(adjustment)
