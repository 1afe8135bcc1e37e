"""The decisions in force on one student, and what they do to an exercise's score."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from decimal import Decimal
from typing import NamedTuple, Self, TypeVar

from msgspec import Struct
from msgspec.structs import replace

from gradelab.classroom.batch.decisions import kinds
from gradelab.classroom.batch.decisions.kinds import Decision, Subject, is_for_team
from gradelab.classroom.batch.decisions.log import DecisionLog, LogLine, disagree
from gradelab.classroom.platforms.roster.cells import exact
from gradelab.engine.report import CheckResult, ExerciseResult
from gradelab.findings import Finding, Kind
from gradelab.support.text import printable

OneKind = TypeVar("OneKind")
Question = tuple[bool, Subject]  # Whether it is about one student rather than their team, and the subject.


class RubricItem(NamedTuple):
    wording: str
    points: Decimal


class Decisions(Struct, frozen=True):
    """From every source. Where only one decision of a kind can count, it is the last."""

    made: list[Decision] = []
    conflicts: list[Finding] = []

    def of(self, kind: type[OneKind]) -> list[OneKind]:
        return [each for each in self.made if isinstance(each, kind)]

    def last(self, kind: type[OneKind]) -> OneKind | None:
        return next(reversed(self.of(kind)), None)

    @property
    def points(self) -> list[kinds.PointsGiven]:
        return self.of(kinds.PointsGiven)

    @property
    def comments(self) -> list[kinds.CommentMade]:
        return self.of(kinds.CommentMade)

    @property
    def files(self) -> dict[str, str]:
        """By exercise: the path in the download that answers it."""
        return {each.exercise: each.path for each in self.of(kinds.FileChosen)}

    def on_answers(self, keys: Mapping[str, str]) -> tuple[Self, list[str]]:
        """Those that still count for the answers with these keys, and the exercises for which some do not."""
        stale = [each for each in self.of(kinds.OnAnswer) if keys.get(each.exercise) != each.answer]
        current = replace(self, made=[each for each in self.made if each not in stale])
        return current, sorted({each.exercise for each in stale})

    def rubric(self, check: CheckResult) -> dict[str, RubricItem]:
        """The grader's rubric with the changes made at the desk, by the names that marks use."""
        items = {name: RubricItem(name, exact(points)) for name, points in check.rubric.items()}
        return items | {
            each.item: RubricItem(each.wording or each.item, each.points)
            for each in self.of(kinds.RubricChanged)
            if each.check == check.id and (each.item in items or not each.is_graders)
        }

    def mark_on(self, check: CheckResult) -> kinds.MarkGiven | None:
        """None also if it has an item that the grader's rubric has since lost."""
        marks = (each for each in self.of(kinds.MarkGiven) if each.check == check.id)
        return next((each for each in marks if self.rubric(check).keys() >= set(each.items)), None)

    def items_in(self, mark: kinds.MarkGiven, check: CheckResult) -> list[RubricItem]:
        other = [RubricItem("Other points" if mark.items else "Points", mark.points)] if mark.points else []
        return [*(self.rubric(check)[name] for name in mark.items), *other]

    def applied_to(self, exercise: ExerciseResult) -> ExerciseResult:
        """`exercise` with its marks and changes of points. Its score stays between 0 and its maximum."""
        checks = [self._marked(check) if check.outcome == "unmarked" else check for check in exercise.checks]
        changes = [each.points for each in self.points if each.exercise == exercise.id]
        if exercise.score is None or (checks == exercise.checks and not changes):
            return exercise
        score = _within([*(exact(check.points) for check in checks), *changes], exercise.max_score)
        return replace(exercise.scored(checks), score=score)

    def _marked(self, check: CheckResult) -> CheckResult:
        if not (mark := self.mark_on(check)):
            return check
        points = _within((item.points for item in self.items_in(mark, check)), check.max_points)
        outcome = "passed" if points == check.max_points else "failed"
        # A rubric is how pages and reports tell a mark by hand from a failure.
        rubric = check.rubric or {"Marked by hand": check.max_points}
        return replace(check, points=points, outcome=outcome, message="", rubric=rubric)


def question_of(decision: Decision) -> Question:
    return not is_for_team(decision), decision.subject


def lines_on(log: DecisionLog, student: str, teammates: Iterable[str] = ()) -> dict[Question, list[LogLine]]:
    """The lines in force on a student, their team, their groups and their marks' rubric items.

    Each list has the lines on one subject, oldest first. The student's own come after the team's.
    """
    theirs = (line for each in teammates for line in log.on_student.get(each, ()))
    lines = [line for line in theirs if line.decision and is_for_team(line.decision)]
    found: defaultdict[Question, list[LogLine]] = defaultdict(list)
    for line in log.standing([*lines, *log.on_student.get(student, ())]):
        decision = line.decision
        assert decision
        found[question_of(decision)].append(line)
        if isinstance(decision, kinds.MarkGiven):
            subjects = [("rubric", decision.check, item) for item in decision.items]
            found |= {(False, each): log.in_force(each) for each in subjects}
    left = {("group", *subject[1:]) for _, subject in found if subject[0] == "leave"}
    in_order = sorted((key[0], lines[-1].at, key) for key, lines in found.items() if lines)
    return {key: found[key] for *_, key in in_order if key[1] not in left}


def fold(student: str, in_force: Iterable[list[LogLine]]) -> Decisions:
    """In a conflict the latest decision stands for now, and the total is held."""
    decisions = Decisions()
    group_points: defaultdict[tuple[str, str], list[LogLine]] = defaultdict(list)
    for lines in in_force:
        latest = lines[-1].decision
        assert latest
        if len(lines) > 1 and disagree(lines):
            decisions.conflicts.append(_conflict(latest.about, lines))
        if isinstance(latest, kinds.GroupAnswered):
            group_points[latest.exercise, latest.members[student]] += lines[-1:] if latest.points else []
            latest = latest.for_member(student)
        decisions.made.append(latest)
    # A regrade can move an answer to another group, where it might be given its points a second time.
    twice = [lines for lines in group_points.values() if len(lines) > 1]
    decisions.conflicts.extend(_conflict("two groups with this answer", lines) for lines in twice)
    return decisions


def _conflict(about: str, lines: list[LogLine]) -> Finding:
    """Its `paths` are the ids of the lines, so that accepting this conflict does not accept a later one."""
    *first, last = sorted({printable(line.by, 100) for line in lines})
    markers = f"{', '.join(first)} and {last}" if first else last
    detail = f"There are differing decisions on {about}, by {markers}."
    return Finding(Kind.CONFLICT, detail, paths=tuple(line.id for line in lines))


def _within(points: Iterable[Decimal], maximum: float) -> float:
    return min(max(float(sum(points)), 0.0), maximum)
