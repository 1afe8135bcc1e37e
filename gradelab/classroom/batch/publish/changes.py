"""changes.csv: each total that moved since the last run, and why."""

from decimal import Decimal
from typing import NamedTuple

from msgspec import Struct

from gradelab.classroom.batch.policy.totals import Tally
from gradelab.classroom.batch.publish.rows import Row
from gradelab.classroom.platforms.roster.cells import number_or_none, plain
from gradelab.classroom.platforms.roster.tables import defused, to_csv
from gradelab.support.text import natural_order


class Baseline(Struct, array_like=True, gc=False):
    """A student's row as the last finished run left it."""

    status: str = "absent"
    tally: Tally = Tally()
    scores: dict[str, Decimal] = {}
    answers: dict[str, str] = {}
    reviewed: dict[str, str] = {}
    given_score: Decimal | None = None

    @classmethod
    def of(cls, row: Row) -> "Baseline":
        return cls(row.status, row.tally, row.scores, row.answers, row.reviewed, row.given_score)


class Change(NamedTuple):
    student: str
    before: Decimal | None
    after: Decimal | None
    cause: str


def changes_between(earlier: list[dict[str, Baseline]], after: dict[str, Baseline]) -> list[Change]:
    """The totals that moved, and those that entered or left the upload because of a hold.

    Any of the `earlier` gradebooks may have been uploaded. A change is told from the latest that differs.
    """
    found, nobody = {}, Baseline()
    for before in earlier:
        for student in before | after:
            old, new = before.get(student, nobody), after.get(student, nobody)
            totals = old.tally.total, new.tally.total
            hold_changed = new.tally.total is not None and (old.status == "held") != (new.status == "held")
            if totals[0] != totals[1] or hold_changed:
                found[student] = Change(student, *totals, "; ".join(_causes(old, new)))
    return [found[student] for student in sorted(found, key=natural_order)]


def changes_csv(changes: list[Change]) -> bytes:
    lines = [
        [defused(each.student), plain(each.before), plain(each.after), defused(each.cause)]
        for each in changes
    ]
    return to_csv([Change._fields, *lines], encoding="utf-8-sig")


def _causes(old: Baseline, new: Baseline) -> list[str]:
    if new.tally.earned is None and old.tally.earned is not None:
        reasons = {"grader_error": "the grader failed", "refused": "the submission was refused"}
        causes = [reasons.get(new.status, "no answer is in the download any more")]
    elif old.tally.earned is None and new.tally.earned is not None:
        causes = [
            "the grader works again" if old.status == "grader_error" else "there is now an answer to grade"
        ]
    else:
        causes = [
            f"{name} {plain(old.scores.get(name)) or 'none'} to {plain(new.scores.get(name)) or 'none'}: "
            + _exercise_cause(name, old, new)
            for name in old.scores | new.scores
            if old.scores.get(name, 0) != new.scores.get(name, 0)
        ]
    if old.given_score != new.given_score:
        causes.append(
            f"score given by hand: {plain(old.given_score) or 'none'} to {plain(new.given_score) or 'none'}"
        )
    for name in ("late_penalty",) if old.given_score != new.given_score else ("late_penalty", "adjustment"):
        before, after = getattr(old.tally, name), getattr(new.tally, name)
        if before != after and (new.tally.total is not None or not causes):
            causes.append(f"{name.replace('_', ' ')} {plain(before)} to {plain(after)}")
    if "held" in (old.status, new.status) and old.status != new.status:
        causes.append("now held" if new.status == "held" else "no longer held")
    return causes or ["adjustments changed"]


def _exercise_cause(name: str, old: Baseline, new: Baseline) -> str:
    if (name in old.answers) != (name in new.answers):
        return "the exercise now counts" if name in new.answers else "the exercise no longer counts"
    if old.answers.get(name) not in ("", new.answers.get(name)):  # A folder from 0.1.0 has no keys.
        return "another answer was handed in or chosen"
    before, after = (
        number_or_none(each.reviewed.get(name, plain(each.scores.get(name)))) for each in (old, new)
    )
    regraded = "graded again, after a change to the graders or settings"
    if before is None or after is None or before == after:  # 0.2.0 did not keep the grader's own score.
        return "points given in review" if name in old.reviewed | new.reviewed else regraded
    is_same_review = old.scores.get(name, 0) - before == new.scores.get(name, 0) - after
    return regraded if is_same_review else f"{regraded}, and points given in review"
