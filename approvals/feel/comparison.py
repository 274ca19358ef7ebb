"""Equality, order and membership, in three-valued logic: None means that the values cannot be compared."""

import operator
from collections.abc import Callable, Hashable, Iterable
from decimal import ROUND_FLOOR, Decimal
from typing import Any

from approvals.feel.evaluation import CHARACTERS_PER_STEP, spend
from approvals.feel.temporal import Date, DateTime, DaysDuration, MonthsDuration, Time
from approvals.feel.values import Function, Range, Value

Comparison = Callable[[Value, Value], bool | None]

ORDERED = frozenset({Decimal, str, Date, Time, DateTime, DaysDuration, MonthsDuration})
_ORDERED_BY_PYTHON = frozenset({Decimal, Date, DaysDuration, MonthsDuration})
_MILLISECOND = Decimal("0.001")
_TEMPORAL_STEPS = 20


def all_of(verdicts: Iterable[Value]) -> bool | None:
    return _settle(verdicts, decisive=False)


def any_of(verdicts: Iterable[Value]) -> bool | None:
    return _settle(verdicts, decisive=True)


def _settle(verdicts: Iterable[Value], *, decisive: bool) -> bool | None:
    result: bool | None = not decisive
    for verdict in verdicts:
        if verdict is decisive:
            return decisive
        if type(verdict) is not bool:
            result = None
    return result


def negate(verdict: Value) -> bool | None:
    return not verdict if type(verdict) is bool else None


def _position(value: Time | DateTime) -> tuple[Hashable, Decimal]:
    """The line on which a time lies, and its place there. Local times are on no line with zoned ones."""
    spend(_TEMPORAL_STEPS)
    if isinstance(value, DateTime):
        return value.time.zone is None, _rounded(value.instant())
    if isinstance(value.zone, int):
        return 0, _rounded(value.seconds()) - value.zone
    return (0 if value.zone in ("UTC", "Etc/UTC", "GMT", "Etc/GMT") else value.zone), _rounded(value.seconds())


def _rounded(seconds: Decimal) -> Decimal:
    """Times compare to the millisecond."""
    return seconds.quantize(_MILLISECOND, ROUND_FLOOR)


def _keys(left: Value, right: Value) -> tuple[Any, Any] | None:
    """Two things that Python orders as FEEL orders these values."""
    kind = type(left)
    if kind is not type(right):
        if kind is Date and type(right) is DateTime:
            return _keys(left.at_midnight(None if right.time.zone is None else 0), right)
        if kind is DateTime and type(right) is Date:
            return _keys(left, right.at_midnight(None if left.time.zone is None else 0))
        return None
    if kind is Time or kind is DateTime:
        (line, place), (other_line, other_place) = _position(left), _position(right)
        return (place, other_place) if line == other_line else None
    if kind is str:
        spend(len(left) // CHARACTERS_PER_STEP)
    return (left, right) if kind in ORDERED else None


def _ordering(holds: Callable[[Any, Any], bool]) -> Comparison:
    def compare(left: Value, right: Value) -> bool | None:
        if type(left) is type(right) and type(left) in _ORDERED_BY_PYTHON:
            return holds(left, right)
        keys = _keys(left, right)
        return None if keys is None else holds(*keys)

    return compare


less = _ordering(operator.lt)
at_most = _ordering(operator.le)
greater = _ordering(operator.gt)
at_least = _ordering(operator.ge)


def equal(left: Value, right: Value) -> bool | None:
    kind = type(left)
    if kind is not type(right):
        if left is None or right is None:
            return False
        keys = _keys(left, right)
        return None if keys is None else bool(keys[0] == keys[1])
    if kind is list:
        spend(len(left) + 1)
        return len(left) == len(right) and all_of(map(equal, left, right))
    if kind is dict:
        spend(len(left) + 1)
        return left.keys() == right.keys() and all_of(equal(item, right[key]) for key, item in left.items())
    if kind is Time or kind is DateTime or kind is Range:
        return identity(left) == identity(right)
    if kind is str and len(left) > CHARACTERS_PER_STEP:
        spend(len(left) // CHARACTERS_PER_STEP)
    return bool(left == right)


def identity(value: Value) -> Hashable:
    """A key that equal values share, so that lists are searched by hash and not pair by pair."""
    match value:
        case list():
            spend(4 * len(value) + 1)
            return list, tuple(map(identity, value))
        case dict():
            spend(4 * len(value) + 1)
            return dict, frozenset((key, identity(item)) for key, item in value.items())
        case Time() | DateTime():
            return type(value), _position(value)
        case Range(start, end, start_included, end_included, comparison):
            return Range, identity(start), identity(end), start_included, end_included, comparison
        case Function():
            return Function, id(value)
    return type(value), value


def unequal(left: Value, right: Value) -> bool | None:
    return negate(equal(left, right))


COMPARISONS: dict[str, Comparison] = {
    "=": equal,
    "!=": unequal,
    "<": less,
    "<=": at_most,
    ">": greater,
    ">=": at_least,
}


def within(value: Value, interval: Range) -> bool | None:
    if interval.operator:
        return COMPARISONS[interval.operator](value, interval.point)
    above = (at_least if interval.start_included else greater)(value, interval.start)
    below = (at_most if interval.end_included else less)(value, interval.end)
    return None if above is None or below is None else above and below


def satisfies(value: Value, test: Value) -> bool | None:
    """What `value in test` gives."""
    if type(test) is Range and type(value) is not Range:
        return within(value, test)
    if type(test) is not list:
        return equal(value, test)
    spend(2 * len(test))
    if type(value) is list and equal(value, test):
        return True
    return any(equal(value, item) if type(item) is list else satisfies(value, item) for item in test)


def interval(start: Value, end: Value, start_included: bool, end_included: bool) -> Range | None:
    """A range, unless its ends cannot be compared."""
    ends = [point for point in (start, end) if point is not None]
    if ends and less(ends[0], ends[-1]) is None:
        return None
    return Range(start, end, start_included, end_included)
