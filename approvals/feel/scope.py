"""Where names find their values."""

from collections.abc import Callable, Mapping
from typing import Any

from approvals.feel.values import Value, from_python, member

# What a name that nothing binds reads as, until it is told apart from null.
ABSENT: Any = object()


class Scope:
    __slots__ = ("parent", "values")

    def __init__(self, values: dict[str, Value], parent: "Scope | None" = None) -> None:
        self.values = values
        self.parent = parent

    def read(self, name: str, path: tuple[str, ...]) -> Value:
        value = self.values.get(name, ABSENT)
        if value is ABSENT:
            return self.parent.read(name, path) if self.parent else ABSENT
        for step in path:
            value = member(value, step)
        return value


class Variables(Scope):
    """The caller's mapping. Only what is read is looked up and converted, and each path only once."""

    __slots__ = ("_read", "_source")

    def __init__(self, source: Mapping[str, Any]) -> None:
        self._source = source
        self._read: dict[tuple[str, tuple[str, ...]], Value] = {}

    def read(self, name: str, path: tuple[str, ...]) -> Value:
        key = name, path
        if key not in self._read:
            self._read[key] = self._fetch(name, path)
        return self._read[key]

    def _fetch(self, name: str, path: tuple[str, ...]) -> Value:
        found = self._source.get(name, ABSENT)
        if found is ABSENT:
            return ABSENT
        while path and isinstance(found, Mapping):
            found, path = found.get(path[0]), path[1:]
        value = from_python(found)
        for step in path:
            value = member(value, step)
        return value


Code = Callable[[Scope], Value]
