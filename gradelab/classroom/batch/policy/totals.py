"""From the points that a submission earned to the total that counts."""

from datetime import datetime
from decimal import ROUND_DOWN, Decimal
from typing import NamedTuple

import msgspec

from gradelab.classroom.batch.decisions.folding import Decisions
from gradelab.classroom.batch.decisions.kinds import (
    ExtensionGiven,
    ScoreGiven,
    SlipDaysSpent,
    TimeGiven,
    TotalAdjusted,
)
from gradelab.classroom.batch.policy.late import Lateness, LatePolicy, shown
from gradelab.classroom.platforms.roster.cells import CENT, plain, signed

ZERO = Decimal(0)


class WordedAdjustment(msgspec.Struct, frozen=True, omit_defaults=True):
    """An adjustment, as reports and feedback pages give it."""

    reason: str
    points: Decimal | None = None
    score: Decimal | None = None
    extension: str | None = None
    submitted: str | None = None


class Tally(msgspec.Struct, frozen=True, array_like=True):
    """`total` is `earned - late_penalty + adjustment`."""

    earned: Decimal | None = None
    late_penalty: Decimal = ZERO
    adjustment: Decimal = ZERO
    total: Decimal | None = None


class Step(NamedTuple):
    """One step on the way from the points earned to the total."""

    words: str
    points: Decimal
    reason: str = ""
    due: str = ""  # For a late penalty, the student's deadline.

    def __str__(self) -> str:
        due = f" (due {self.due})" if self.due else ""
        return f"{self.words}{due}: {signed(self.points)}. {self.reason}".strip()


class Circumstances(msgspec.Struct, frozen=True):
    """What bears on one student's total besides the work itself."""

    submitted_at: str | None
    late: Lateness | None
    adjustments: list[WordedAdjustment]
    slip_days: SlipDaysSpent | None = None

    @classmethod
    def of(cls, arrived: datetime | None, decisions: Decisions, policy: LatePolicy | None) -> "Circumstances":
        time, score = decisions.last(TimeGiven), decisions.last(ScoreGiven)
        extensions, slip_days = decisions.of(ExtensionGiven), decisions.last(SlipDaysSpent)
        submitted, late = time.moment if time else arrived, None
        worded = [
            *([WordedAdjustment(time.reason, submitted=shown(submitted))] if time and submitted else []),
            *(WordedAdjustment(each.reason, extension=each.length) for each in extensions),
            *([WordedAdjustment(score.reason, score=score.score)] if score else []),
            *(WordedAdjustment(each.reason, each.points) for each in decisions.of(TotalAdjusted)),
        ]
        if policy and submitted:
            submitted = policy.local(submitted) if isinstance(submitted, datetime) else submitted
            late = policy.judge(
                submitted, [each.to for each in extensions], slip_days.used if slip_days else 0
            )
        return cls(shown(submitted) if submitted else None, late, worded, slip_days)

    @property
    def given_score(self) -> Decimal | None:
        """The score that the instructor set in place of the graded one."""
        return next((each.score for each in self.adjustments if each.score is not None), None)

    @property
    def added_points(self) -> Decimal:
        return sum((each.points or ZERO for each in self.adjustments), ZERO)

    def tally(self, earned: Decimal | None) -> Tally:
        given = self.given_score
        if earned is None and given is None:
            return Tally()
        percent = self.late.percent if self.late else ZERO
        base = earned or ZERO
        penalty = base if percent == 100 else (base * percent / 100).quantize(CENT, ROUND_DOWN)
        total = max(ZERO, (base - penalty if given is None else given) + self.added_points)
        return Tally(earned, penalty, total - (base - penalty), total)

    def steps(self, tally: Tally) -> list[Step]:
        """Their points add up to the difference between what was earned and the total."""
        if tally.total is None:
            return []
        steps, so_far = [], (tally.earned or ZERO) - tally.late_penalty
        if self.late and self.late.days and tally.earned is not None:
            days = f"{self.late.days} day{'s' if self.late.days > 1 else ''}"
            covered = f", {self.late.slip_days} covered by slip days" if self.late.slip_days else ""
            words = f"{days} late{covered}: {plain(self.late.percent)}% off"
            steps.append(Step(words, -tally.late_penalty, due=self.late.deadline))
        if given := next((each for each in self.adjustments if each.score is not None), None):
            instead = "" if tally.earned is None else f", in place of {plain(so_far)}"
            words = f"Score set to {plain(given.score)}{instead}"
            steps.append(Step(words, (given.score or ZERO) - so_far, given.reason))
            so_far = given.score or ZERO
        for each in self.adjustments:
            if each.points is not None:
                steps.append(Step("Adjustment", each.points, each.reason))
        if (below := -so_far - self.added_points) > 0:
            steps.append(Step("A total does not go below 0", below))
        return steps
