"""FEEL's values, and the way from Python's values to them and back."""

import datetime as dt
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence, Set
from dataclasses import dataclass
from decimal import Decimal
from typing import Any, TypeAlias
from uuid import UUID
from zoneinfo import ZoneInfo

from approvals.feel.errors import FeelLimitError
from approvals.feel.evaluation import CHARACTERS_PER_STEP, MAX_NESTING, spend
from approvals.feel.temporal import DAY, Date, DateTime, DaysDuration, MonthsDuration, Time, time_from_python

# None, bool, Decimal, str, list, dict, a temporal value, a Range or a Function. Which one is known only at run time.
Value: TypeAlias = Any


@dataclass(frozen=True, slots=True)
class Range:
    """An interval such as `[1..5)`, or with an `operator`, a comparison such as `< 5`."""

    start: Value
    end: Value
    start_included: bool
    end_included: bool
    operator: str | None = None

    @classmethod
    def comparing(cls, operator: str, point: Value) -> "Range":
        start = None if operator in ("<", "<=") else point
        end = None if operator in (">", ">=") else point
        return cls(start, end, operator in (">=", "="), operator in ("<=", "="), operator)

    @property
    def point(self) -> Value:
        return self.end if self.start is None else self.start


class Function(ABC):
    __slots__ = ()

    @abstractmethod
    def call(self, arguments: Sequence[Value]) -> Value: ...

    @abstractmethod
    def call_by_name(self, arguments: Mapping[str, Value]) -> Value: ...

    @abstractmethod
    def takes(self, count: int) -> bool:
        """Whether it can be called with this many arguments."""


_UNCHANGED = frozenset({type(None), bool, str, Date, Time, DateTime, DaysDuration, MonthsDuration, Range})


def from_python(value: object, depth: int = 0) -> Value:
    """The FEEL value of a Python one. What FEEL has no value for is null."""
    if type(value) in _UNCHANGED:
        return value
    if isinstance(value, Decimal):
        return +value if value.is_finite() else None
    if isinstance(value, int):
        return +Decimal(value)
    if isinstance(value, float):
        return from_python(Decimal(repr(value)))
    if isinstance(value, str | UUID):
        return str(value)
    if isinstance(value, Mapping):
        _descend(len(value), depth)
        return {str(key): from_python(item, depth + 1) for key, item in value.items()}
    if isinstance(value, Sequence | Set) and not isinstance(value, bytes):
        _descend(len(value), depth)
        return [from_python(item, depth + 1) for item in value]
    return value if isinstance(value, Function) else _temporal_from_python(value)


def _temporal_from_python(value: object) -> Value:
    match value:
        case dt.datetime():
            return DateTime.from_python(value)
        case dt.date():
            return Date(value.year, value.month, value.day)
        case dt.time():
            return time_from_python(value)
        case dt.timedelta():
            return DaysDuration(value.days * DAY + value.seconds + Decimal(value.microseconds) / 1_000_000)
    return None


def to_python(value: Value) -> Any:
    """The same value with Python's dates, times and timedeltas. Raises ValueError for one that they cannot hold.

    A years and months duration has no Python twin, and stays as it is.
    """
    match value:
        case list():
            return [to_python(item) for item in value]
        case dict():
            return {key: to_python(item) for key, item in value.items()}
        case Date(year, month, day):
            return dt.date(year, month, day)
        case Time(hour, minute, second, zone):
            return dt.time(hour, minute, int(second), int(second % 1 * 1_000_000), _tzinfo(zone))
        case DateTime(date, time):
            return dt.datetime.combine(to_python(date), to_python(time))
        case DaysDuration(seconds):
            if abs(seconds) >= dt.timedelta.max.days * DAY:
                raise ValueError(f"{value} is out of range")
            return dt.timedelta(microseconds=int(seconds * 1_000_000))
    return value


def _tzinfo(zone: int | str | None) -> dt.tzinfo | None:
    if zone is None:
        return None
    return ZoneInfo(zone) if isinstance(zone, str) else dt.timezone(dt.timedelta(seconds=zone))


def weighed(value: Value, depth: int = 0) -> Value:
    """Pay for a result's full size: lists that share their parts are cheap to build, and ruinous to print."""
    kind = type(value)
    if kind is Decimal or kind is str:
        length = len(value) if kind is str else abs(value.adjusted())
        if length > CHARACTERS_PER_STEP:
            spend(length // CHARACTERS_PER_STEP)
    elif kind is list or kind is dict:
        _descend(len(value), depth)
        if kind is dict:
            spend(sum(map(len, value)) // CHARACTERS_PER_STEP)
        for item in value if kind is list else value.values():
            weighed(item, depth + 1)
    elif kind is Range:
        weighed([value.start, value.end], depth)
    return value


def _descend(size: int, depth: int) -> None:
    if depth > MAX_NESTING:
        raise FeelLimitError(f"A value nests more than {MAX_NESTING} levels deep.")
    spend(size + 1)


def member(value: Value, name: str) -> Value:
    """What `value.name` reads."""
    kind = type(value)
    if kind is dict:
        return value.get(name)
    if kind is list:
        spend(len(value))
        return [member(item, name) for item in value]
    reader = _PROPERTIES.get(kind, {}).get(name)
    return from_python(reader(value)) if reader else None


def _offset(seconds: object) -> DaysDuration | None:
    return DaysDuration(Decimal(seconds)) if isinstance(seconds, int) else None


def _signed_part(index: int) -> Callable[[DaysDuration], object]:
    return lambda duration: duration.parts()[index] * (-1 if duration.seconds < 0 else 1)


def _through(part: str, reader: Callable[[Any], object]) -> Callable[[DateTime], object]:
    return lambda moment: reader(getattr(moment, part))


_Readers: TypeAlias = dict[str, Callable[[Any], object]]
_DATE: _Readers = {
    "year": lambda date: date.year,
    "month": lambda date: date.month,
    "day": lambda date: date.day,
    "weekday": lambda date: date.twin().isoweekday(),
}
_TIME: _Readers = {
    "hour": lambda time: time.hour,
    "minute": lambda time: time.minute,
    "second": lambda time: time.second,
    "time offset": lambda time: _offset(time.zone),
    "timezone": lambda time: time.zone if isinstance(time.zone, str) else None,
}
_PROPERTIES: dict[type, _Readers] = {
    Date: _DATE,
    Time: _TIME,
    DateTime: {
        **{name: _through("date", reader) for name, reader in _DATE.items()},
        **{name: _through("time", reader) for name, reader in _TIME.items()},
        "time offset": lambda moment: _offset(moment.offset()),
    },
    DaysDuration: {name: _signed_part(index) for index, name in enumerate(("days", "hours", "minutes", "seconds"))},
    MonthsDuration: {
        "years": lambda duration: Decimal(duration.months) // 12,
        "months": lambda duration: Decimal(duration.months) % 12,
    },
    Range: {
        "start": lambda interval: interval.start,
        "end": lambda interval: interval.end,
        "start included": lambda interval: interval.start_included,
        "end included": lambda interval: interval.end_included,
    },
}
