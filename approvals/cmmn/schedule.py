"""When timers are due: ISO 8601 dates, durations and repeating intervals."""

import calendar
import re
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from itertools import count
from typing import Any

from approvals import feel

_NUMBER = r"(\d{1,9}(?:[.,]\d{1,9})?)"
_DURATION = re.compile(
    rf"P(?!$)(?:(\d{{1,9}})Y)?(?:(\d{{1,9}})M)?(?:{_NUMBER}W)?(?:{_NUMBER}D)?"
    rf"(?:T(?!$)(?:{_NUMBER}H)?(?:{_NUMBER}M)?(?:{_NUMBER}S)?)?"
)
_REPEAT = re.compile(r"R(\d{0,9})")
_EXAMPLES = "such as 2026-03-01, 2026-03-01T09:00:00Z or P3D"
_MAX_DAYS = 1000 * 366
# With the longest period on either side, a due date stays inside the calendar.
_YEARS = range(1900, 8001)


@dataclass(frozen=True)
class Period:
    """Months and days go by the calendar, so P1D keeps the hour across a clock change. Seconds are elapsed time."""

    months: int = 0
    days: float = 0
    seconds: float = 0

    @property
    def longest(self) -> float:
        """In seconds, apart from a clock change."""
        return (self.months * 31 + self.days) * 86400 + self.seconds

    def after(self, moment: datetime, times: int = 1) -> datetime:
        year, month = divmod(moment.year * 12 + moment.month - 1 + self.months * times, 12)
        day = min(moment.day, calendar.monthrange(year, month + 1)[1])
        local = moment.replace(year=year, month=month + 1, day=day) + timedelta(days=self.days * times)
        return (local.astimezone(UTC) + timedelta(seconds=self.seconds * times)).astimezone(moment.tzinfo)


@dataclass(frozen=True)
class Schedule:
    """Occurrence n is `n - 1 + offset` periods after the anchor or, with no anchor, one period after it is seen."""

    text: str
    anchor: datetime | None
    period: Period
    times: int | None = 1
    """None repeats for ever."""
    offset: int = 0

    @classmethod
    def parse(cls, text: str) -> "Schedule":
        """Raises ValueError."""
        if "*" in text or "?" in text:
            raise ValueError(f"'{text}' is a cron expression; write an ISO 8601 repeat, such as R/PT5M")
        head, *rest = parts = [part.strip() for part in text.upper().split("/")]
        repeat = _REPEAT.fullmatch(head) if rest else None
        if repeat is None:
            return cls._once(text, [_point(part) for part in parts])
        schedule = cls._repeating(text, int(repeat[1]) if repeat[1] else None, [_point(part) for part in rest])
        if schedule.times == 0 or schedule.period.longest <= 0:
            raise ValueError(f"'{text}' must repeat at least once, at an interval longer than zero")
        return schedule

    @classmethod
    def _once(cls, text: str, points: list[datetime | Period]) -> "Schedule":
        match points:
            case [Period() as period]:
                return cls(text, None, period)
            case [datetime() as end] | [_, datetime() as end]:
                return cls(text, end, Period())
            case [datetime() as start, Period() as period]:
                return cls(text, start, period, offset=1)
        raise ValueError(f"'{text}' is not an ISO 8601 interval, such as 2026-03-01/P3D")

    @classmethod
    def _repeating(cls, text: str, times: int | None, points: list[datetime | Period]) -> "Schedule":
        match points:
            case [Period() as period]:
                return cls(text, None, period, times)
            case [datetime() as start, Period() as period]:
                return cls(text, start, period, times)
            case [datetime() as start, datetime() as end] if (start.tzinfo is None) == (end.tzinfo is None):
                return cls(text, start, Period(seconds=(end - start).total_seconds()), times)
            case [Period() as period, datetime() as end] if times is not None:
                return cls(text, end, period, times, offset=1 - times)
        raise ValueError(f"'{text}' is not a repeat such as R3/PT1H, R/2026-03-01T09:00Z/P1D or R3/P1D/2026-03-01")

    def has(self, occurrence: int) -> bool:
        return self.times is None or occurrence <= self.times

    def due(self, since: datetime, occurrence: int = 1) -> datetime:
        if since.tzinfo is None:
            raise ValueError("`since` needs a time zone")
        try:
            return self._due(since, occurrence)
        except OverflowError as error:
            raise ValueError(f"'{self.text}' falls outside the calendar") from error

    def _due(self, since: datetime, occurrence: int) -> datetime:
        if self.anchor is None:
            return self.period.after(since)
        anchor = self.anchor if self.anchor.tzinfo else self.anchor.replace(tzinfo=since.tzinfo)
        due = self.period.after(anchor, occurrence - 1 + self.offset)
        if self.times is not None or due >= since:
            return due
        # An endless repeat skips what it has missed, or one that began years ago would fire thousands of times.
        missed = int((since.timestamp() - anchor.timestamp()) // self.period.longest)
        return next(due for times in count(missed) if (due := self.period.after(anchor, times)) > since)


@dataclass(frozen=True)
class Timer:
    """A running timer listener. `occurrence` counts from 1."""

    instance: int
    item: str
    occurrence: int
    schedule: Schedule

    def due(self, since: datetime) -> datetime:
        """`since` is when the host first saw this timer. A date or time with no zone is read in its zone."""
        return self.schedule.due(since, self.occurrence)


def deadline(text: str, since: datetime) -> datetime:
    """The moment that a plain ISO date, date-time or duration names. Raises ValueError for anything else."""
    if "/" in text:
        raise ValueError(f"'{text}' is not an ISO 8601 date, date-time or duration, {_EXAMPLES}")
    return Schedule.parse(text).due(since)


def schedule_text(timer: str | feel.Expression, variables: Mapping[str, Any], now: datetime | None) -> str:
    """A timer's schedule in ISO 8601, or "" while its expression gives none."""
    if isinstance(timer, str):
        return timer
    value = timer.evaluate(variables, now=now)
    try:
        match value:
            case feel.DateTime():
                return Schedule.parse(feel.to_python(value).isoformat()).text
            case feel.DaysDuration() if value.seconds < 0:
                return "PT0S"
            case str() | feel.Date() | feel.DaysDuration() | feel.MonthsDuration():
                return Schedule.parse(str(value)).text
    except ValueError:
        pass
    return ""


def _point(text: str) -> datetime | Period:
    if match := _DURATION.fullmatch(text):
        years, months, weeks, days, hours, minutes, seconds = (float(n.replace(",", ".")) for n in match.groups("0"))
        period = Period(int(years * 12 + months), weeks * 7 + days, hours * 3600 + minutes * 60 + seconds)
        if period.longest > _MAX_DAYS * 86400:
            raise ValueError(f"'{text}' is longer than a thousand years")
        return period
    try:
        moment = datetime.fromisoformat(text)
    except ValueError:
        raise ValueError(f"'{text}' is not an ISO 8601 date, date-time or duration, {_EXAMPLES}") from None
    if moment.year not in _YEARS:
        raise ValueError(f"'{text}' is not between the years {_YEARS[0]} and {_YEARS[-1]}")
    return moment
