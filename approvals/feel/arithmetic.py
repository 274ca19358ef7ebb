"""The arithmetic operators, as one table from the kinds of the operands to what is done with them."""

import operator
from collections.abc import Callable
from decimal import Decimal, Overflow
from typing import Any

from approvals.feel.evaluation import reserve_string, spend
from approvals.feel.temporal import Date, DateTime, DaysDuration, MonthsDuration, Time
from approvals.feel.values import Value

Operation = Callable[[Any, Any], Value]
Rules = dict[tuple[type, type], Operation]

TRANSCENDENTAL_STEPS = 400
_TEMPORAL_STEPS = 60


def attempt(operation: Callable[..., Value], *operands: Value) -> Value:
    """Null where the operation has no result. A number too large to hold is a cap, and is let through."""
    try:
        return operation(*operands)
    except Overflow:
        raise
    except (ArithmeticError, ValueError):
        return None


def _operator(on_numbers: Operation, rules: Rules) -> Operation:
    def apply(left: Value, right: Value) -> Value:
        if type(left) is Decimal and type(right) is Decimal:
            return attempt(on_numbers, left, right)
        rule = rules.get((type(left), type(right)))
        if rule is None:
            return None
        spend(1 if type(left) is str else _TEMPORAL_STEPS)
        return attempt(rule, left, right)

    return apply


def _either_way(rules: Rules) -> Rules:
    def swapped(rule: Operation) -> Operation:
        return lambda left, right: rule(right, left)

    return {(right, left): swapped(rule) for (left, right), rule in rules.items()} | rules


def _concatenate(left: str, right: str) -> str:
    reserve_string(len(left) + len(right))
    return left + right


def _between_moments(left: Date | DateTime, right: Date | DateTime) -> DaysDuration | None:
    later, earlier = (value.at_midnight() if isinstance(value, Date) else value for value in (left, right))
    if (later.time.zone is None) != (earlier.time.zone is None):
        return None
    return DaysDuration.of(later.instant() - earlier.instant())


def _between_times(left: Time, right: Time) -> DaysDuration | None:
    epoch = Date(1970, 1, 1)
    return _between_moments(DateTime(epoch, left), DateTime(epoch, right))


def _power(base: Decimal, exponent: Decimal) -> Decimal | None:
    if not exponent:
        return Decimal(1)
    spend(TRANSCENDENTAL_STEPS)
    result = base**exponent
    return result if result.is_finite() else None


def negative(value: Value) -> Value:
    match value:
        case Decimal():
            return -value
        case DaysDuration(seconds):
            return DaysDuration(-seconds)
        case MonthsDuration(months):
            return MonthsDuration(-months)
    return None


def _backwards(shift: Operation) -> Operation:
    return lambda value, duration: shift(value, negative(duration))


_SHIFTS: Rules = {
    (Date, MonthsDuration): lambda date, by: date.plus_months(by.months),
    (Date, DaysDuration): lambda date, by: date.at_midnight().plus_seconds(by.seconds).date,
    (DateTime, MonthsDuration): lambda moment, by: DateTime(moment.date.plus_months(by.months), moment.time),
    (DateTime, DaysDuration): lambda moment, by: moment.plus_seconds(by.seconds),
    (Time, DaysDuration): lambda time, by: Time.from_seconds(time.seconds() + by.seconds, time.zone),
    (DaysDuration, DaysDuration): lambda duration, by: DaysDuration.of(duration.seconds + by.seconds),
    (MonthsDuration, MonthsDuration): lambda duration, by: MonthsDuration(duration.months + by.months),
}
_DIFFERENCES: Rules = {
    **{kinds: _backwards(shift) for kinds, shift in _SHIFTS.items()},
    **{(left, right): _between_moments for left in (Date, DateTime) for right in (Date, DateTime)},
    (Time, Time): _between_times,
}
_PRODUCTS: Rules = {
    (DaysDuration, Decimal): lambda duration, by: DaysDuration.of(duration.seconds * by),
    (MonthsDuration, Decimal): lambda duration, by: MonthsDuration(int(duration.months * by // 1)),
}
_QUOTIENTS: Rules = {
    (DaysDuration, Decimal): lambda duration, by: DaysDuration.of(duration.seconds / by),
    (MonthsDuration, Decimal): lambda duration, by: MonthsDuration(int(duration.months // by)),
    (DaysDuration, DaysDuration): lambda duration, by: duration.seconds / by.seconds,
    (MonthsDuration, MonthsDuration): lambda duration, by: Decimal(duration.months) / by.months,
}

ARITHMETIC: dict[str, Operation] = {
    "+": _operator(operator.add, _either_way(_SHIFTS) | {(str, str): _concatenate}),
    "-": _operator(operator.sub, _DIFFERENCES),
    "*": _operator(operator.mul, _either_way(_PRODUCTS)),
    "/": _operator(operator.truediv, _QUOTIENTS),
    "**": _operator(_power, {}),
    # Only `${...}` can spell this one. It keeps the dividend's sign, as Java does.
    "%": _operator(operator.mod, {}),
}
