"""Functions of numbers, and of lists of them."""

import decimal
import math
from collections import Counter
from collections.abc import Callable
from decimal import Decimal
from functools import partial

from approvals.feel.arithmetic import TRANSCENDENTAL_STEPS, negative
from approvals.feel.evaluation import NUMBERS, spend
from approvals.feel.library.registry import built_in, whole
from approvals.feel.temporal import DaysDuration, MonthsDuration
from approvals.feel.values import Value

_TWO = Decimal(2)
_SCALES = range(-6111, 6177)
_ROUNDINGS = {
    "decimal": decimal.ROUND_HALF_EVEN,
    "floor": decimal.ROUND_FLOOR,
    "ceiling": decimal.ROUND_CEILING,
    "round up": decimal.ROUND_UP,
    "round down": decimal.ROUND_DOWN,
    "round half up": decimal.ROUND_HALF_UP,
    "round half down": decimal.ROUND_HALF_DOWN,
}


def _round(rounding: str, number: Decimal, scale: Decimal = Decimal(0)) -> Decimal | None:
    places = whole(scale)
    if places not in _SCALES:
        return None
    if number.adjusted() + places >= NUMBERS.prec:
        return number
    return +number.quantize(Decimal((0, (1,), -places)), rounding)


for _name, _rounding in _ROUNDINGS.items():
    built_in(f"{_name}(n: number, scale: number)")(partial(_round, _rounding))
    if _name != "decimal":
        built_in(f"{_name}(n: number)")(partial(_round, _rounding))


@built_in("abs(n: number|duration)")
def absolute(value: Decimal | DaysDuration | MonthsDuration) -> Value:
    return max(value, negative(value))


def _remainder(dividend: Decimal, divisor: Decimal) -> Decimal:
    """Exact however large the quotient is, where `%` gives up past 34 digits."""
    digits = max(dividend.adjusted() - divisor.adjusted(), 0)
    spend(digits // 10)
    return decimal.Context(prec=digits + 2 * NUMBERS.prec).remainder(dividend, divisor)


@built_in("modulo(dividend: number, divisor: number)")
def modulo(dividend: Decimal, divisor: Decimal) -> Decimal:
    rest = _remainder(dividend, divisor)
    return rest + divisor if rest and (rest < 0) != (divisor < 0) else +rest


@built_in("sqrt(number: number)", steps=TRANSCENDENTAL_STEPS)
def square_root(number: Decimal) -> Decimal:
    return number.sqrt()


@built_in("log(number: number)", steps=TRANSCENDENTAL_STEPS)
def logarithm(number: Decimal) -> Decimal | None:
    return number.ln() if number > 0 else None


@built_in("exp(number: number)", steps=TRANSCENDENTAL_STEPS)
def exponential(number: Decimal) -> Decimal:
    return number.exp()


@built_in("odd(number: number)")
def odd(number: Decimal) -> bool:
    return abs(_remainder(number, _TWO)) == 1


@built_in("even(number: number)")
def even(number: Decimal) -> bool:
    return _remainder(number, _TWO) == 0


def _statistic(name: str) -> Callable[[Callable[[list[Decimal]], Value]], None]:
    """Register a function of numbers, which may come as one list or one by one."""

    def register(function: Callable[[list[Decimal]], Value]) -> None:
        def checked(items: list[Value]) -> Value:
            return function(items) if all(type(item) is Decimal for item in items) else None

        built_in(f"{name}(list: list)")(checked)
        built_in(f"{name}(n: Any...)")(lambda *items: checked(list(items)))

    return register


@_statistic("sum")
def total(numbers: list[Decimal]) -> Decimal | None:
    return sum(numbers, Decimal(0)) if numbers else None


@_statistic("product")
def product(numbers: list[Decimal]) -> Decimal | None:
    return math.prod(numbers, start=Decimal(1)) if numbers else None


@_statistic("mean")
def mean(numbers: list[Decimal]) -> Decimal:
    return sum(numbers, Decimal(0)) / len(numbers)


@_statistic("median")
def median(numbers: list[Decimal]) -> Decimal | None:
    if not numbers:
        return None
    spend(4 * len(numbers))
    ordered, middle = sorted(numbers), len(numbers) // 2
    return ordered[middle] if len(numbers) % 2 else (ordered[middle - 1] + ordered[middle]) / 2


@_statistic("stddev")
def sample_deviation(numbers: list[Decimal]) -> Decimal:
    spend(TRANSCENDENTAL_STEPS + 2 * len(numbers))
    centre = sum(numbers, Decimal(0)) / len(numbers)
    return (sum(((number - centre) ** 2 for number in numbers), Decimal(0)) / (len(numbers) - 1)).sqrt()


@_statistic("mode")
def mode(numbers: list[Decimal]) -> list[Decimal]:
    spend(4 * len(numbers))
    counts = Counter(numbers)
    most = max(counts.values(), default=0)
    return sorted(number for number, count in counts.items() if count == most)
