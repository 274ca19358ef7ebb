"""Holds run-time values to their types."""

import json
import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any, assert_never

from agents.flow.datatypes import Array, Maybe, Member, Null, Object, Primitive, Type, Unchecked, Verification
from agents.flow.errors import Problem
from agents.flow.limits import MAX_DEPTH
from ledger.messages import Message, msg

# Enough to mend a reply by, without a long list of bad rows filling the next prompt.
_MAX_PROBLEMS = 20
_MAX_SHOWN = 60

JSON_TYPES: Mapping[str, Callable[[object], bool]] = {
    "string": lambda value: isinstance(value, str),
    "number": lambda value: type(value) is int or (isinstance(value, float) and math.isfinite(value)),
    "integer": lambda value: type(value) is int or (isinstance(value, float) and value.is_integer()),
    "boolean": lambda value: isinstance(value, bool),
    "array": lambda value: isinstance(value, list),
    "object": lambda value: isinstance(value, dict),
    "null": lambda value: value is None,
}
SCALARS = ("string", "null", "number", "integer", "boolean")
NOT_JSON = msg("This is not plain JSON data, or it is nested too deeply.")
_TYPE_NAMES = {
    "string": msg("text"),
    "number": msg("a number"),
    "integer": msg("a whole number"),
    "boolean": msg("true or false"),
    "array": msg("a list"),
    "object": msg("a set of named fields"),
    "null": msg("no value"),
}


class Proof(dict[str, Any]):
    """What `verify` gives. Data from outside can have its shape, but not its class."""


def is_json(value: object, depth: int = MAX_DEPTH) -> bool:
    if isinstance(value, dict):
        return depth > 0 and all(isinstance(name, str) and is_json(each, depth - 1) for name, each in value.items())
    if isinstance(value, list):
        return depth > 0 and all(is_json(each, depth - 1) for each in value)
    return any(JSON_TYPES[name](value) for name in SCALARS)


def shown(value: object) -> str:
    """A value as a message quotes it: briefly, and a container only by its brackets."""
    if isinstance(value, list | dict):
        return "[…]" if isinstance(value, list) else "{…}"
    text = json.dumps(value, ensure_ascii=False, default=repr)
    return text if len(text) <= _MAX_SHOWN else f"{text[:_MAX_SHOWN]}…"


def wrong_type(value: object, *json_types: str) -> Message:
    return msg("Expected %(type)s, not %(value)s.", type=[_TYPE_NAMES[each] for each in json_types], value=shown(value))


@dataclass
class Fitting:
    """Copies one value into the shape of its type, noting each problem on the way."""

    teams: Mapping[str, str]
    is_member: Callable[[str, str], bool]
    # The compiler lets extra fields through a `return`, where they are dropped. From outside they are errors.
    from_outside: bool
    problems: list[Problem] = field(default_factory=list)

    def fit(self, value: Any, wanted: Type, path: tuple[str | int, ...] = ()) -> Any:
        match wanted:
            case Primitive():
                self._is(wanted.json_type, value, path)
            case Member(alias):
                if self._is("string", value, path) and not self.is_member(team := self.teams[alias], value):
                    self._note(path, msg("%(user)s is not a member of %(team)s.", user=shown(value), team=team))
            case Array():
                return self._fit_list(value, wanted, path) if self._is("array", value, path) else value
            case Object():
                return self._fit_fields(value, wanted, path) if self._is("object", value, path) else value
            case Verification():
                if not isinstance(value, Proof):
                    self._note(path, msg("Only the workflow's own checks can give a verification."))
            case Unchecked() | Maybe() | Null():
                if self.from_outside and not is_json(value):
                    self._note(path, NOT_JSON)
            case _:
                assert_never(wanted)
        return value

    def _fit_list(self, items: list[Any], wanted: Array, path: tuple[str | int, ...]) -> list[Any]:
        low, high = wanted.bounds or (0, len(items))
        if not low <= len(items) <= high:
            message = msg("Expected %(low)s to %(high)s items, not %(count)s.", low=low, high=high, count=len(items))
            self._note(path, message)
        return [self.fit(item, wanted.element, (*path, index)) for index, item in enumerate(items[:high])]

    def _fit_fields(self, given: dict[str, Any], wanted: Object, path: tuple[str | int, ...]) -> dict[str, Any]:
        fitted = {}
        for name, field_type in wanted.fields.items():
            # Under strict structured output a model must send every field, so null is how it leaves one out.
            if given.get(name) is not None:
                fitted[name] = self.fit(given[name], field_type, (*path, name))
            elif name not in wanted.optional:
                self._note((*path, name), msg("A value is required."))
        for name in given if self.from_outside else ():
            if name not in wanted.fields:
                self._note((*path, str(name)[:_MAX_SHOWN]), msg("There is no such field."))
        return fitted

    def _is(self, json_type: str, value: object, path: tuple[str | int, ...]) -> bool:
        if not (fits := JSON_TYPES[json_type](value)):
            self._note(path, wrong_type(value, json_type))
        return fits

    def _note(self, path: tuple[str | int, ...], message: Message) -> None:
        if len(self.problems) < _MAX_PROBLEMS:
            self.problems.append(Problem(path, message))
