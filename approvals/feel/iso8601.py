"""Temporal values from their XML Schema spellings. Each reader raises ValueError for any other text."""

import re
from decimal import ROUND_DOWN, Decimal
from functools import cache
from zoneinfo import available_timezones

from approvals.feel.temporal import DAY, NANOSECOND, Date, DateTime, DaysDuration, MonthsDuration, Time, Zone

_DATE = re.compile(r"(-?(?:[1-9]\d{4,8}|\d{4}))-(\d\d)-(\d\d)", re.ASCII)
_TIME = re.compile(r"T?(\d\d):(\d\d):(\d\d(?:\.\d+)?)([Zz]|[+-]\d\d:[0-5]\d(?::[0-5]\d)?|@[\w/+-]{1,64})?", re.ASCII)
_MONTHS = re.compile(r"(-?)P(?=\d)(?:(\d{1,20})Y)?(?:(\d{1,20})M)?", re.ASCII)
_DAYS = re.compile(
    r"(-?)P(?=.)(?:(\d{1,20})D)?(?:T(?=.)(?:(\d{1,20})H)?(?:(\d{1,20})M)?(?:(\d{1,20}(?:\.\d*)?)S)?)?", re.ASCII
)
_zone_names = cache(available_timezones)


def read_date(text: str) -> Date:
    return Date(*map(int, _groups(_DATE, text)))


def read_time(text: str) -> Time:
    hour, minute, second, zone = _groups(_TIME, text)
    seconds = Decimal(second)
    if hour == "24" and minute == "00" and not seconds:
        hour = "00"
    return Time(int(hour), int(minute), seconds.quantize(NANOSECOND, ROUND_DOWN), _read_zone(zone))


def read_date_time(text: str) -> DateTime:
    day, separator, clock = text.partition("T")
    date = read_date(day)
    if not separator:
        return date.at_midnight(None)
    if clock.startswith("24"):
        date = Date.from_ordinal(date.ordinal() + 1)
    return DateTime(date, read_time(separator + clock))


def read_duration(text: str) -> DaysDuration | MonthsDuration:
    if match := _MONTHS.fullmatch(text):
        sign, years, months = match.groups()
        return MonthsDuration((int(years or 0) * 12 + int(months or 0)) * (-1 if sign else 1))
    sign, *parts = _groups(_DAYS, text)
    seconds = sum((Decimal(part or 0) * unit for part, unit in zip(parts, (DAY, 3600, 60, 1), strict=True)), Decimal())
    return DaysDuration.of(-seconds if sign else seconds)


def read_temporal(text: str) -> Date | Time | DateTime | DaysDuration | MonthsDuration:
    """Whichever temporal value the text spells, as in an `@"..."` literal."""
    if text.startswith(("P", "-P")):
        return read_duration(text)
    if _DATE.match(text):
        return read_date_time(text) if "T" in text else read_date(text)
    return read_time(text)


def _groups(pattern: re.Pattern[str], text: str) -> tuple[str, ...]:
    if match := pattern.fullmatch(text):
        return match.groups("")
    raise ValueError(f"{text!r} is not a temporal value")


def _read_zone(text: str) -> Zone:
    if not text:
        return None
    if text in "Zz":
        return 0
    if text[0] == "@":
        if text[1:] not in _zone_names():
            raise ValueError(f"{text[1:]} is not a time zone")
        return text[1:]
    seconds = sum(int(part) * unit for part, unit in zip(text[1:].split(":"), (3600, 60, 1), strict=False))
    return -seconds if text[0] == "-" else seconds
