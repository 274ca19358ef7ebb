"""One text, master or record, with its validators built once."""

from collections.abc import Collection, Mapping
from copy import deepcopy
from typing import Any

from agents.flow.datatypes import Schema
from agents.flow.values import wrong_type
from agents.outputs.definitions import FieldDefinition, GeneratedField, RecordOutput, SemanticField, SingleOutput
from agents.outputs.results import Issue, Path
from agents.outputs.rules import Rule
from ledger.messages import msg

_MAX_NAME = 60


def value_schema(output: SingleOutput, field: FieldDefinition) -> Schema:
    """What the finished value must satisfy. Outside a record it is always text."""
    return field.json_schema if isinstance(output, RecordOutput) else {**field.json_schema, "type": "string"}


def missing(path: Path) -> Issue:
    return Issue("OUTPUT_MISSING", path, msg("A value is required."))


class Form:
    def __init__(self, output: SingleOutput) -> None:
        self.output = output
        self.value_rules = {name: Rule(value_schema(output, field)) for name, field in output.fields.items()}
        self.model_rules: dict[str, Rule] = {}
        for name, field in output.fields.items():
            if isinstance(field, GeneratedField):
                self.model_rules[name] = self.value_rules[name]
            elif isinstance(field, SemanticField):
                self.model_rules[name] = Rule({"type": "string", "enum": list(field.keys)})
        self._required = [name for name in self.model_rules if output.fields[name].required]

    def schema(self, names: Collection[str]) -> Schema:
        return {
            "type": "object",
            "properties": {name: self._described(name) for name in self.model_rules if name in names},
            "required": [name for name in self._required if name in names],
            "additionalProperties": False,
        }

    def check(self, values: object, path: Path, *, partial: bool) -> tuple[dict[str, Any], list[Issue]]:
        if not isinstance(values, Mapping):
            return {}, [Issue("OUTPUT_SHAPE", path, wrong_type(values, "object"))]
        good: dict[str, Any] = {}
        issues: list[Issue] = []
        for name, value in values.items():
            rule = self.model_rules.get(name)
            if rule is None:
                issues.append(self._foreign(str(name)[:_MAX_NAME], path))
            elif rule.surely_fits(value):
                good[name] = value
            elif value is not None or rule.allows_null:
                fitted, found = rule.apply(value, (*path, name))
                issues += found
                if not found:
                    good[name] = fitted
            elif name in self._required:
                issues.append(missing((*path, name)))
            elif partial:
                good[name] = None
        if not partial:
            issues += [missing((*path, name)) for name in self._required if name not in values]
        return good, issues

    def _described(self, name: str) -> Schema:
        field = self.output.fields[name]
        notes = {"title": field.label, "description": field.description}
        return deepcopy(self.model_rules[name].schema) | {keyword: note for keyword, note in notes.items() if note}

    def _foreign(self, name: str, path: Path) -> Issue:
        if name in self.output.fields:
            message = msg("%(field)s is filled in by the system. Leave it out.", field=name)
        elif self.model_rules:
            message = msg("There is no field %(field)s. Use: %(fields)s.", field=name, fields=list(self.model_rules))
        else:
            message = msg("There is no such field.")
        return Issue("OUTPUT_FOREIGN_FIELD", (*path, name), message)
