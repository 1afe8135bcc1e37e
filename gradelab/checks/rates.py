"""Testing how often something random happens, with a proven bound on false alarms."""

import math
from collections.abc import Mapping

from gradelab.checks.failure import fail, only
from gradelab.common import Mistake

FALSE_ALARM = 1e-10


def plausible(count: float, trials: int, rate: float, false_alarm: float = FALSE_ALARM) -> bool:
    """Whether `count` successes in `trials` independent draws could come from `rate`.

    By the Chernoff bound, each tail beyond an observed rate holds at most exp(-trials * KL(observed, rate)).
    """
    surprise = 0.0
    for seen, chance in ((count, rate), (trials - count, 1 - rate)):
        if seen > 0:
            surprise += seen * math.log(seen / (trials * chance)) if chance > 0 else math.inf
    return surprise <= math.log(2 / false_alarm)


def expect_rate(
    count: float,
    trials: int,
    rate: float,
    what: str,
    *,
    mistakes: Mapping[Mistake, float] | None = None,
    false_alarm: float = FALSE_ALARM,
) -> None:
    """Fail unless `count` of `trials` is plausible at `rate`. `mistakes` gives each mistake's rate."""
    if not plausible(count, trials, rate, false_alarm):
        fitting = (
            known for known, wrong in (mistakes or {}).items() if plausible(count, trials, wrong, 1e-7)
        )
        fail(
            f"{what} is {count / trials:.4g} over {trials:,} draws, but should be near {rate:.4g}.",
            only(fitting),
        )
