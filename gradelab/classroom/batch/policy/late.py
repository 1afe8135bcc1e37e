"""The late policy: an assignment's deadline, and what each day after it costs."""

import math
from dataclasses import dataclass
from datetime import UTC, date, datetime, time, timedelta, tzinfo
from decimal import Decimal
from typing import Annotated, Any

import msgspec

from gradelab.classroom.platforms.roster.cells import END_OF_DAY, exact, parse_time, plain
from gradelab.support.errors import InputError

_WHERE = "The late policy in pyproject.toml"
Percent = Annotated[float, msgspec.Meta(ge=0, le=100)]


class _Settings(msgspec.Struct, forbid_unknown_fields=True):
    deadline: str = ""
    percent_per_day: Percent = 0
    timezone: str = ""
    grace_minutes: Annotated[float, msgspec.Meta(ge=0, le=1e6)] = 0
    max_percent: Percent = 100
    slip_days: Annotated[int, msgspec.Meta(ge=0, le=366)] = 0


class Lateness(msgspec.Struct, frozen=True, omit_defaults=True):
    """How late one submission was. `deadline` is the student's own, on the course's clock."""

    deadline: str
    days: int
    percent: Decimal
    slip_days: int = 0  # How many of the days cost nothing.


@dataclass(frozen=True)
class LatePolicy:
    deadline: datetime
    zone: tzinfo | None
    grace: timedelta
    percent_per_day: Decimal
    max_percent: Decimal
    slip_days: int = 0  # For the whole term.

    def local(self, moment: datetime) -> datetime:
        """`moment` on the course's clock. A time without a zone is taken to be on it already."""
        if moment.tzinfo is None:
            return moment.replace(tzinfo=self.zone)
        if self.zone is None:
            raise InputError(
                f'{_WHERE} needs a timezone, such as "America/New_York", to compare its deadline '
                f"with {shown(moment)}. Add one, and give --update-terms."
            )
        return moment.astimezone(self.zone)

    def judge(self, submitted: date, extensions: list[timedelta | datetime], slip_days: int = 0) -> Lateness:
        """Each started day after the deadline counts, once the grace is over. The longest extension holds."""
        regular = _whole_minute(self.local(self.deadline))
        granted = [
            regular + to if isinstance(to, timedelta) else self.local(_whole_minute(to)) for to in extensions
        ]
        deadline = max([regular, *granted])
        # A day without a time is late by as many days as it lies after the deadline's day.
        arrived = self.local(
            submitted if isinstance(submitted, datetime) else datetime.combine(submitted, deadline.time())
        )
        # Grace is real time. Days go by the wall clock, so they end at the same hour all year.
        late = _instant(arrived) - _instant(deadline) > self.grace
        days = max(1, math.ceil((arrived - deadline) / timedelta(days=1))) if late else 0
        free = min(days, slip_days)
        return Lateness(
            shown(deadline), days, min((days - free) * self.percent_per_day, self.max_percent), free
        )

    @property
    def rule(self) -> str:
        cost = f"{plain(self.percent_per_day)}% off a day" if self.percent_per_day else "no late penalty"
        cap = f", at most {plain(self.max_percent)}%" if self.max_percent < 100 else ""
        grace = f", after {self.grace.total_seconds() / 60:g} minutes of grace" if self.grace else ""
        return f"{cost}{cap}{grace}"


def read_policy(table: dict[str, Any]) -> LatePolicy | None:
    """None without a deadline: the other settings may be there only for assignments to share."""
    try:
        settings = msgspec.convert(table, _Settings)
    except msgspec.ValidationError as error:
        known = ", ".join(_Settings.__struct_fields__)
        raise InputError(f"{_WHERE}: {error}. Its settings are {known}.") from error
    if not settings.deadline:
        return None
    from dateutil.tz import gettz  # It has its own zones, for a machine with none.

    try:
        deadline = _whole_minute(parse_time(settings.deadline))
    except ValueError as error:
        raise InputError(f"{_WHERE}: the deadline {error}.") from error
    try:
        zone = gettz(settings.timezone) if settings.timezone else deadline.tzinfo
    except (ValueError, OSError):  # It takes a path for the name of a file of zone rules.
        zone = None
    if settings.timezone and zone is None:
        raise InputError(
            f'{_WHERE}: there is no timezone {settings.timezone!r}. Use a name such as "America/New_York".'
        )
    grace = timedelta(minutes=settings.grace_minutes)
    percents = exact(settings.percent_per_day), exact(settings.max_percent)
    return LatePolicy(deadline, zone, grace, *percents, settings.slip_days)


def shown(moment: date) -> str:
    return moment.isoformat(" ", "seconds") if isinstance(moment, datetime) else moment.isoformat()


def _whole_minute(deadline: datetime) -> datetime:
    """A deadline of 23:59 means the end of the day, so work from 23:59:30 is on time."""
    if deadline.time() != time(23, 59):
        return deadline
    return datetime.combine(deadline, END_OF_DAY, deadline.tzinfo)


def _instant(moment: datetime) -> datetime:
    return moment.astimezone(UTC) if moment.tzinfo else moment
