"""The little that is kept of each scorecard: enough for the gradebook, the changes and the class page."""

import sys
from decimal import Decimal

from msgspec import Struct

from gradelab.classroom.batch.policy.totals import Tally
from gradelab.classroom.batch.scorecard import Scorecard, Status
from gradelab.classroom.platforms.roster.cells import exact, plain
from gradelab.engine.report import CheckResult, Report
from gradelab.findings import Finding
from gradelab.support.text import printable

# A report's checks in order: each one's exercise, its title, and whether it is hidden.
Outline = tuple[tuple[str, str, bool], ...]

# A check's outcome in one letter. UNKNOWN says nothing of the student.
# PASSED_INSIDE is a pass in the answer's own process that nothing outside it confirmed.
PASSED, PASSED_INSIDE, FAILED, BLOCKED, NOT_STARTED, UNKNOWN = "pifbn-"
_LETTERS = {"passed": PASSED, "blocked": BLOCKED, "not_started": NOT_STARTED, "unmarked": UNKNOWN}


class Row(Struct, array_like=True, gc=False):
    """One line of the gradebook."""

    id: str
    name: str
    status: Status
    tally: Tally
    maximum: Decimal | None = None
    scores: dict[str, Decimal] = {}  # By exercise, for those that have one.
    answers: dict[str, str] = {}  # By exercise: the key of the student's answer.
    begun: list[str] = []  # The exercises on which the student did some work.
    reviewed: dict[str, str] = {}  # The grader's own score, for each exercise that a person changed.
    findings: list[Finding] = []
    stem: str = ""  # Of the student's report and page. Empty if there are none.
    made_from: str = ""  # A fingerprint of everything that this row and those two files depend on.
    outline: str = ""  # The hash of the Outline that `outcomes` follows.
    outcomes: str = ""
    mistakes: list[tuple[str, str, str]] = []  # Exercise, name, hint.
    notes: list[tuple[str, str, str]] = []  # Exercise, label, the student's words.
    text: str = ""  # The feedback as plain text.
    given_score: Decimal | None = None
    is_adjusted: bool = False
    questions: list[tuple[str, str, float, float]] = []  # Exercise, question, points, maximum; once marked.

    @property
    def final(self) -> Decimal | None:
        """The total, unless it is held."""
        return self.tally.total if self.status == "graded" else None

    @property
    def standing(self) -> str:
        """What the student gets now, in a few words."""
        if self.tally.total is None:
            return "no score"
        out_of = f" of {plain(self.maximum)}" if self.maximum else ""
        return f"{'held at' if self.status == 'held' else 'gets'} {plain(self.tally.total)}{out_of}"


def outline_of(report: Report) -> Outline:
    return tuple((each.id, check.title, check.hidden) for each in report.exercises for check in each.checks)


def summarize(card: Scorecard) -> Row:
    row = Row(card.person.id, card.person.name, card.status, card.tally, findings=card.findings)
    row.maximum = card.maximum if card.report.score is not None else None
    row.scores = {each.id: exact(each.score or 0) for each in card.answered}
    row.given_score = card.circumstances.given_score
    row.is_adjusted = bool(card.circumstances.adjustments)
    row.answers = {name: answer.key for name, answer in card.work.answers.items()}
    for each in card.report.exercises:
        if card.work.answers[each.id].is_begun:
            row.begun.append(each.id)
        if each is not card.results[each.id].exercise:
            row.reviewed[each.id] = plain(exact(card.results[each.id].exercise.score or 0))
    as_graded = [result.exercise for result in card.results.values()]  # A mark by hand is no pass or fail.
    row.outcomes = "".join(
        _letter(check) if each.id in row.scores else UNKNOWN
        for each in (as_graded if row.scores else ())
        for check in each.checks
    )
    checks = [(each.id, check) for each in card.answered for check in each.checks]
    hints = {
        (id, check.mistake): check.hint for id, check in reversed(checks) if check.mistake and id in row.begun
    }
    row.mistakes = [(id, sys.intern(mistake), sys.intern(hint)) for (id, mistake), hint in hints.items()]
    notes = {(id, label): text for id, check in checks for label, text in check.notes.items()}
    row.notes = [
        (id, printable(label, 200), printable(text, len(text))) for (id, label), text in notes.items()
    ]
    row.questions = [
        (exercise.id, each.name, each.points, each.max_points)
        for exercise in card.answered
        for each in exercise.questions
        if not each.is_unmarked
    ]
    return row


def _letter(check: CheckResult) -> str:
    is_inside = check.outcome == "passed" and check.verdict_from in ("inside", "unconfirmed")
    return PASSED_INSIDE if is_inside else _LETTERS.get(check.outcome, FAILED)
