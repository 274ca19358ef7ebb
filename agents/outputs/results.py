"""What checking and composing give, and how they fail."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from types import MappingProxyType
from typing import Any, Literal, TypeAlias

from pydantic import JsonValue

from agents.flow.errors import spell_path
from ledger.messages import Message

IssueCode: TypeAlias = Literal["OUTPUT_SHAPE", "OUTPUT_FOREIGN_FIELD", "OUTPUT_MISSING", "OUTPUT_VALUE"]
Path: TypeAlias = tuple[str | int, ...]


@dataclass(frozen=True)
class Issue:
    """The path runs through a group's item ids, then the field, then any place inside its value."""

    code: IssueCode
    path: Path
    message: Message

    def __str__(self) -> str:
        return f"{spell_path(self.path)}: {self.message}" if self.path else str(self.message)


@dataclass(frozen=True)
class Checked:
    """`values` holds the good ones: by field, or for a group by item id."""

    output: str
    values: dict[str, Any]
    issues: tuple[Issue, ...]

    @property
    def passed(self) -> bool:
        return not self.issues


@dataclass(frozen=True)
class Step:
    """Where one field's value came from."""

    path: Path
    owner: str
    provider: str | None
    key: str | None


@dataclass(frozen=True)
class Composed:
    """`value` is a string, or a read-only mapping: a record's by field, a group's by item id."""

    output: str
    value: Any
    trace: tuple[Step, ...]

    def as_json(self) -> JsonValue:
        return thaw(self.value)


class CatalogError(Exception):
    """The author's faults, all of them."""

    def __init__(self, faults: Sequence[str]) -> None:
        super().__init__("\n".join(faults))
        self.faults = tuple(faults)


class OutputError(Exception):
    """An output could not be composed."""

    def __init__(self, issues: Sequence[Issue]) -> None:
        super().__init__(" ".join(map(str, issues)))
        self.issues = tuple(issues)


def freeze(value: Any) -> Any:
    if isinstance(value, dict):
        return MappingProxyType({name: freeze(each) for name, each in value.items()})
    return tuple(map(freeze, value)) if isinstance(value, list) else value


def thaw(value: Any) -> JsonValue:
    if isinstance(value, Mapping):
        return {name: thaw(each) for name, each in value.items()}
    return [thaw(each) for each in value] if isinstance(value, tuple) else value
