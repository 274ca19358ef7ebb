"""Holds one value to one JSON Schema, in words that staff can read."""

from collections.abc import Callable
from itertools import islice
from typing import Any

from jsonschema import Draft202012Validator, ValidationError

from agents.flow.datatypes import Schema
from agents.flow.values import JSON_TYPES, NOT_JSON, SCALARS, is_json, shown, wrong_type
from agents.outputs.results import Issue, Path
from ledger.messages import Message, msg

_MAX_ISSUES = 5
_SIMPLE_KEYWORDS = {"type", "minLength", "maxLength", "title", "description", "default", "examples"}


class Rule:
    def __init__(self, schema: Schema) -> None:
        self.schema = schema
        self._validator = Draft202012Validator(schema, format_checker=Draft202012Validator.FORMAT_CHECKER)
        self.surely_fits = _shortcut(schema)
        self.allows_null = self._validator.is_valid(None)

    def apply(self, value: Any, path: Path) -> tuple[Any, list[Issue]]:
        """A copy of the value, and its issues."""
        if self.surely_fits(value):
            return value, []
        if not is_json(value):
            return None, [Issue("OUTPUT_VALUE", path, NOT_JSON)]
        value = _without_gaps(value, self.schema)
        errors = islice(self._validator.iter_errors(value), _MAX_ISSUES)
        return value, [Issue("OUTPUT_VALUE", (*path, *error.absolute_path), _explain(error)) for error in errors]


def _shortcut(schema: Schema) -> Callable[[object], bool]:
    """Passes a plain cell without the validator, which would take most of the time of a large write."""
    if not schema.keys() <= _SIMPLE_KEYWORDS:
        return lambda value: False
    allowed = _listed(schema.get("type", list(SCALARS)))
    tests = [JSON_TYPES[name] for name in SCALARS if name in allowed]
    takes_text, shortest, longest = "string" in allowed, schema.get("minLength", 0), schema.get("maxLength")

    def fits(value: object) -> bool:
        if isinstance(value, str):
            return takes_text and shortest <= len(value) and (longest is None or len(value) <= longest)
        return any(test(value) for test in tests)

    return fits


def _listed(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [value]


def _without_gaps(value: Any, schema: Any) -> Any:
    """A copy without the nulls that strict structured output sends for the optional fields inside a value."""
    schema = schema if isinstance(schema, dict) else {}
    if isinstance(value, list):
        return [_without_gaps(each, schema.get("items")) for each in value]
    if not isinstance(value, dict):
        return value
    properties = schema.get("properties", {})
    gaps = {
        name
        for name, inner in properties.items()
        if name in value and value[name] is None and name not in schema.get("required", ())
        if not Draft202012Validator(inner).is_valid(None)
    }
    return {name: _without_gaps(each, properties.get(name)) for name, each in value.items() if name not in gaps}


def _explain(error: ValidationError) -> Message:
    limit: Any = error.validator_value
    value = shown(error.instance)
    match str(error.validator):
        case "type":
            return wrong_type(error.instance, *_listed(limit))
        case "enum":
            return msg("%(value)s is not one of %(choices)s.", value=value, choices=[shown(each) for each in limit])
        case "minLength":
            return msg("%(value)s is too short. The least length is %(limit)s.", value=value, limit=limit)
        case "maxLength":
            return msg("%(value)s is too long. The greatest length is %(limit)s.", value=value, limit=limit)
        case "minimum":
            return msg("%(value)s is less than %(limit)s.", value=value, limit=limit)
        case "maximum":
            return msg("%(value)s is more than %(limit)s.", value=value, limit=limit)
        case "pattern" | "format":
            return msg("%(value)s is not of the form %(form)s.", value=value, form=limit)
        case keyword:
            return msg("%(value)s breaks the rule %(rule)s.", value=value, rule=f"{keyword} = {limit}"[:200])
