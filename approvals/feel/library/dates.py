"""Functions that make and read temporal values."""

from datetime import UTC, datetime
from decimal import ROUND_DOWN, Decimal

from approvals.feel import iso8601
from approvals.feel.evaluation import current
from approvals.feel.library.registry import built_in, whole
from approvals.feel.temporal import NANOSECOND, Date, DateTime, DaysDuration, MonthsDuration, Time

# Not the calendar module's, which follow the process's locale.
_WEEKDAYS = "Monday Tuesday Wednesday Thursday Friday Saturday Sunday"
_MONTHS = "January February March April May June July August September October November December"
_READING_STEPS = 30

built_in("date(from: string)", steps=_READING_STEPS)(iso8601.read_date)
built_in("time(from: string)", steps=_READING_STEPS)(iso8601.read_time)
built_in("date and time(from: string)", steps=_READING_STEPS)(iso8601.read_date_time)
built_in("duration(from: string)", steps=_READING_STEPS)(iso8601.read_duration)


def _integer(number: Decimal) -> int:
    if whole(number) != number:
        raise ValueError(f"{number} is not a whole number")
    return int(number)


@built_in("date(from: date|date and time)")
def date_of(value: Date | DateTime) -> Date:
    return value.date if isinstance(value, DateTime) else value


@built_in("date(year: number, month: number, day: number)")
def date_from_parts(year: Decimal, month: Decimal, day: Decimal) -> Date:
    return Date(_integer(year), _integer(month), _integer(day))


@built_in("time(from: time|date and time)")
def time_of(value: Time | DateTime) -> Time:
    return value.time if isinstance(value, DateTime) else value


@built_in(
    "time(hour: number, minute: number, second: number)",
    "time(hour: number, minute: number, second: number, offset: days and time duration?)",
)
def time_from_parts(hour: Decimal, minute: Decimal, second: Decimal, offset: DaysDuration | None = None) -> Time:
    zone = None if offset is None else _integer(offset.seconds)
    return Time(_integer(hour), _integer(minute), second.quantize(NANOSECOND, ROUND_DOWN), zone)


@built_in("date and time(from: date and time)")
def moment_of(moment: DateTime) -> DateTime:
    return moment


@built_in("date and time(date: date|date and time, time: time)")
def combine(date: Date | DateTime, time: Time) -> DateTime:
    return DateTime(date_of(date), time)


@built_in("years and months duration(from: date|date and time, to: date|date and time)")
def months_between(start: Date | DateTime, end: Date | DateTime) -> MonthsDuration:
    first, last = date_of(start), date_of(end)
    months = (last.year - first.year) * 12 + last.month - first.month
    if months > 0 and last.day < first.day:
        months -= 1
    elif months < 0 and last.day > first.day:
        months += 1
    return MonthsDuration(months)


@built_in("now()")
def now() -> DateTime:
    evaluation = current()
    evaluation.now = evaluation.now or datetime.now(UTC)
    return DateTime.from_python(evaluation.now)


@built_in("today()")
def today() -> Date:
    return now().date


@built_in("day of year(date: date|date and time)")
def day_of_year(value: Date | DateTime) -> Decimal:
    return Decimal(date_of(value).twin().timetuple().tm_yday)


@built_in("day of week(date: date|date and time)")
def day_of_week(value: Date | DateTime) -> str:
    return _WEEKDAYS.split()[date_of(value).twin().weekday()]


@built_in("month of year(date: date|date and time)")
def month_of_year(value: Date | DateTime) -> str:
    return _MONTHS.split()[date_of(value).month - 1]


@built_in("week of year(date: date|date and time)")
def week_of_year(value: Date | DateTime) -> Decimal:
    return Decimal(date_of(value).twin().isocalendar().week)
