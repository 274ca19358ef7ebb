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
    def admits(self, value: Value) -> bool:
        """Whether a value that is not null is of this type."""

    def conforms(self, value: Value) -> bool:
        return value is None or self.admits(value)

    def coerce(self, value: Value) -> Value:
        """The value if it conforms, or can be made to; otherwise null."""
        if value is None or self.admits(value):
            return value
        if type(value) is list and len(value) == 1 and self.conforms(value[0]):
            return value[0]
        if self.admits([value]):
            return [value]
        if type(value) is Date and self.admits(value.at_midnight()):
            return value.at_midnight()
        return None


TypeLookup = Callable[[str], Type | None]


@dataclass(frozen=True)
class Simple(Type):
    kinds: tuple[type, ...]

    def admits(self, value: Value) -> bool:
        return isinstance(value, self.kinds)


@dataclass(frozen=True)
class ListOf(Type):
    item: Type

    def admits(self, value: Value) -> bool:
        if type(value) is not list:
            return False
        spend(2 * len(value))
        return all(map(self.item.conforms, value))


@dataclass(frozen=True)
class RangeOf(Type):
    point: Type

    def admits(self, value: Value) -> bool:
        return type(value) is Range and self.point.conforms(value.start) and self.point.conforms(value.end)


@dataclass(frozen=True)
class ContextOf(Type):
    entries: Mapping[str, Type]

    def admits(self, value: Value) -> bool:
        spend(2 * len(self.entries))
        return type(value) is dict and all(
            name in value and entry.conforms(value[name]) for name, entry in self.entries.items()
        )


@dataclass(frozen=True)
class FunctionOf(Type):
    parameters: tuple[Type, ...]
    result: Type

    def admits(self, value: Value) -> bool:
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
