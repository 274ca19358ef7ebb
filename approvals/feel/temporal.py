"""Dates, times and durations. Python's own stop at the year 9999 and the microsecond; FEEL's do not."""

import datetime as dt
from dataclasses import dataclass
from decimal import Decimal
from typing import Self
from zoneinfo import ZoneInfo

DAY = 86_400
MAX_YEAR = 999_999_999
NANOSECOND = Decimal("1e-9")
# The Gregorian calendar repeats every 400 years, weekdays included, so any year maps onto one that Python has.
CYCLE_YEARS = 400
CYCLE_DAYS = 146_097

# An offset in seconds, an IANA name, or None for local time.
Zone = int | str | None


@dataclass(frozen=True, slots=True, order=True)
class Date:
    year: int
    month: int
    day: int

    def __post_init__(self) -> None:
        if abs(self.year) > MAX_YEAR:
            raise ValueError(f"year {self.year} is out of range")
        self.twin()

    @classmethod
    def from_ordinal(cls, ordinal: int) -> Self:
        cycles, rest = divmod(ordinal - 1, CYCLE_DAYS)
        day = dt.date.fromordinal(rest + 1)
        return cls(day.year + cycles * CYCLE_YEARS, day.month, day.day)

    def twin(self) -> dt.date:
        """A Python date at the same place in the calendar's cycle."""
        year = self.year if 1 < self.year < dt.MAXYEAR else 2400 + self.year % CYCLE_YEARS
        return dt.date(year, self.month, self.day)

    def ordinal(self) -> int:
        twin = self.twin()
        return twin.toordinal() + (self.year - twin.year) // CYCLE_YEARS * CYCLE_DAYS

    def plus_months(self, months: int) -> "Date":
        year, month = divmod(self.year * 12 + self.month - 1 + months, 12)
        leap = year % 4 == 0 and (year % 100 != 0 or year % 400 == 0)
        last_day = (31, 28 + leap, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31)[month]
        return Date(year, month + 1, min(self.day, last_day))

    def at_midnight(self, zone: Zone = 0) -> "DateTime":
        return DateTime(self, Time(0, 0, Decimal(0), zone))

    def __str__(self) -> str:
        return f"{'-' * (self.year < 0)}{abs(self.year):04}-{self.month:02}-{self.day:02}"


@dataclass(frozen=True, slots=True)
class Time:
    hour: int
    minute: int
    second: Decimal
    zone: Zone = None

    def __post_init__(self) -> None:
        if not (0 <= self.hour < 24 and 0 <= self.minute < 60 and 0 <= self.second < 60):
            raise ValueError("the time is out of range")
        if isinstance(self.zone, int) and abs(self.zone) > 18 * 3600:
            raise ValueError("the offset is out of range")

    @classmethod
    def from_seconds(cls, seconds: Decimal, zone: Zone) -> Self:
        minutes, second = floor_divide(seconds, 60)
        return cls(minutes // 60 % 24, minutes % 60, second, zone)

    def seconds(self) -> Decimal:
        return self.hour * 3600 + self.minute * 60 + self.second

    def __str__(self) -> str:
        second = "0" * (self.second < 10) + plain(self.second)
        return f"{self.hour:02}:{self.minute:02}:{second}{_zone_text(self.zone)}"


@dataclass(frozen=True, slots=True)
class DateTime:
    date: Date
    time: Time

    @classmethod
    def from_python(cls, moment: dt.datetime) -> Self:
        return cls(Date(moment.year, moment.month, moment.day), time_from_python(moment))

    def offset(self) -> int | None:
        time = self.time
        if not isinstance(time.zone, str):
            return time.zone
        wall = dt.datetime.combine(self.date.twin(), dt.time(time.hour, time.minute, int(time.second)))
        return int((ZoneInfo(time.zone).utcoffset(wall) or dt.timedelta()).total_seconds())

    def instant(self) -> Decimal:
        """Seconds on one line for all zones. A local time counts as UTC."""
        return self.date.ordinal() * DAY + self.time.seconds() - (self.offset() or 0)

    def plus_seconds(self, seconds: Decimal) -> "DateTime":
        instant, zone = self.instant() + seconds, self.time.zone
        offset = _offset_at(instant, zone) if isinstance(zone, str) else zone or 0
        days, rest = floor_divide(instant + offset, DAY)
        return DateTime(Date.from_ordinal(days), Time.from_seconds(rest, zone))

    def __str__(self) -> str:
        return f"{self.date}T{self.time}"


@dataclass(frozen=True, slots=True, order=True)
class DaysDuration:
    seconds: Decimal

    @classmethod
    def of(cls, seconds: Decimal) -> Self:
        return cls(seconds.quantize(NANOSECOND))

    def parts(self) -> tuple[int, int, int, Decimal]:
        """The days, hours, minutes and seconds of the length, without its sign."""
        minutes, seconds = floor_divide(abs(self.seconds), 60)
        return minutes // 1440, minutes // 60 % 24, minutes % 60, seconds

    def __str__(self) -> str:
        days, hours, minutes, seconds = self.parts()
        clock = "".join(part for part in (f"{hours}H", f"{minutes}M", f"{plain(seconds)}S") if part[:-1] != "0")
        text = (f"{days}D" if days else "") + (f"T{clock}" if clock else "")
        return f"{'-' * (self.seconds < 0)}P{text or 'T0S'}"


@dataclass(frozen=True, slots=True, order=True)
class MonthsDuration:
    months: int

    def __post_init__(self) -> None:
        if abs(self.months) > 24 * MAX_YEAR + 12:
            raise ValueError("the duration is out of range")

    def __str__(self) -> str:
        years, months = divmod(abs(self.months), 12)
        text = (f"{years}Y" if years else "") + (f"{months}M" if months else "")
        return f"{'-' * (self.months < 0)}P{text or '0M'}"


def time_from_python(moment: dt.datetime | dt.time) -> Time:
    offset = moment.utcoffset()
    zone: Zone = None if offset is None else int(offset.total_seconds())
    # FEEL cannot say "the second time that the clock showed this", so a repeated hour keeps its offset.
    if isinstance(moment.tzinfo, ZoneInfo) and moment.tzinfo.key and not moment.fold:
        zone = moment.tzinfo.key
    return Time(moment.hour, moment.minute, moment.second + Decimal(moment.microsecond) / 1_000_000, zone)


def floor_divide(seconds: Decimal, unit: int) -> tuple[int, Decimal]:
    whole, rest = divmod(seconds, unit)
    return (int(whole) - 1, rest + unit) if rest < 0 else (int(whole), abs(rest))


def plain(number: Decimal) -> str:
    """A number with no exponent and no trailing zeros."""
    text = f"{number:f}" if number else "0"
    return text.rstrip("0").rstrip(".") if "." in text else text


def _offset_at(instant: Decimal, zone: str) -> int:
    days, seconds = floor_divide(instant, DAY)
    utc = dt.datetime.combine(Date.from_ordinal(days).twin(), dt.time(), dt.UTC) + dt.timedelta(seconds=int(seconds))
    return int((utc.astimezone(ZoneInfo(zone)).utcoffset() or dt.timedelta()).total_seconds())


def _zone_text(zone: Zone) -> str:
    if zone is None:
        return ""
    if isinstance(zone, str):
        return f"@{zone}"
    if zone == 0:
        return "Z"
    minutes, seconds = divmod(abs(zone), 60)
    return f"{'-' if zone < 0 else '+'}{minutes // 60:02}:{minutes % 60:02}" + (f":{seconds:02}" if seconds else "")
