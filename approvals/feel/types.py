"""FEEL's types, and the conversions that the standard makes when a value meets one."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from decimal import Decimal

from approvals.feel.evaluation import spend
from approvals.feel.temporal import Date, DateTime, DaysDuration, MonthsDuration, Time
from approvals.feel.values import Function, Range, Value


class Type(ABC):
    @abstractmethod
    def admits(self, value: Value, constrained: bool = True) -> bool:
        """Whether a value that is not null is of this type. `instance of` leaves a model's allowed values aside."""

    def conforms(self, value: Value, constrained: bool = True) -> bool:
        return value is None or self.admits(value, constrained)

    def coerce(self, value: Value) -> Value:
        """The value if it conforms, or can be made to; otherwise null."""
        if value is None or self.admits(value):
            return value
        single = value[0] if type(value) is list and len(value) == 1 else value
        candidates = [single, [value]]
        if type(single) is Date:
            candidates += [single.at_midnight(), [single.at_midnight()]]
        return next(filter(self.conforms, candidates), None)


TypeLookup = Callable[[str], Type | None]


@dataclass(frozen=True)
class Simple(Type):
    kinds: tuple[type, ...]

    def admits(self, value: Value, constrained: bool = True) -> bool:
        return isinstance(value, self.kinds)


@dataclass(frozen=True)
class ListOf(Type):
    item: Type

    def admits(self, value: Value, constrained: bool = True) -> bool:
        if type(value) is not list:
            return False
        spend(2 * len(value))
        return all(self.item.conforms(item, constrained) for item in value)


@dataclass(frozen=True)
class RangeOf(Type):
    point: Type

    def admits(self, value: Value, constrained: bool = True) -> bool:
        return type(value) is Range and all(self.point.conforms(end, constrained) for end in (value.start, value.end))


@dataclass(frozen=True)
class ContextOf(Type):
    entries: Mapping[str, Type]

    def admits(self, value: Value, constrained: bool = True) -> bool:
        spend(2 * len(self.entries))
        return type(value) is dict and all(
            name in value and entry.conforms(value[name], constrained) for name, entry in self.entries.items()
        )


@dataclass(frozen=True)
class FunctionOf(Type):
    parameters: tuple[Type, ...]
    result: Type

    def admits(self, value: Value, constrained: bool = True) -> bool:
        return isinstance(value, Function) and value.takes(len(self.parameters))


ANY = Simple((object,))

BUILT_IN_TYPES: dict[str, Type] = {
    "Any": ANY,
    "Null": Simple(()),
    "number": Simple((Decimal,)),
    "string": Simple((str,)),
    "boolean": Simple((bool,)),
    "date": Simple((Date,)),
    "time": Simple((Time,)),
    "date and time": Simple((DateTime,)),
    "days and time duration": Simple((DaysDuration,)),
    "years and months duration": Simple((MonthsDuration,)),
    "duration": Simple((DaysDuration, MonthsDuration)),
    "list": Simple((list,)),
    "context": Simple((dict,)),
    "range": Simple((Range,)),
    "function": Simple((Function,)),
}
