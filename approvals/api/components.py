"""The JSON Schemas of the routes' types. They are made all at once, so that each has one name."""

import re
from collections.abc import Hashable, Iterator
from typing import Any

from pydantic import TypeAdapter
from pydantic.json_schema import GenerateJsonSchema, JsonSchemaMode, JsonSchemaValue

from approvals.shapes import Values

REFERENCE = "#/components/schemas/"


class Slot(dict[str, Any]):
    """Stands in the document for the schema of a type, until `fill` has made them all."""

    def __init__(self, annotation: Any, mode: JsonSchemaMode) -> None:
        super().__init__(description="")  # Not empty, since drf-spectacular drops what is.
        self.annotation = annotation
        self.mode: JsonSchemaMode = mode


def fill(document: Values) -> None:
    slots = [each for each in _objects(document) if isinstance(each, Slot)]
    inputs: list[tuple[Hashable, JsonSchemaMode, TypeAdapter[Any]]] = [
        (index, slot.mode, TypeAdapter(slot.annotation)) for index, slot in enumerate(slots)
    ]
    schemas, shared = TypeAdapter.json_schemas(inputs, ref_template=REFERENCE + "{model}", schema_generator=_Generator)
    for (index, _mode, _adapter), slot in zip(inputs, slots, strict=True):
        slot.clear()
        slot.update(schemas[index, slot.mode])
    document["components"]["schemas"] = shared["$defs"]


def prune(document: Values) -> None:
    """Drop the components that nothing refers to, such as those of queries."""
    known, used = document["components"].pop("schemas"), {}
    names = list(_references(document))
    while names:
        if (name := names.pop()) not in used:
            used[name] = known[name]
            names += _references(known[name])
    document["components"]["schemas"] = dict(sorted(used.items()))


def _objects(value: object) -> Iterator[Values]:
    if isinstance(value, dict):
        yield value
    if isinstance(value, dict | list):
        for inner in value.values() if isinstance(value, dict) else value:
            yield from _objects(inner)


def _references(value: object) -> Iterator[str]:
    return (
        each["$ref"].removeprefix(REFERENCE) for each in _objects(value) if each.get("$ref", "").startswith(REFERENCE)
    )


class _Generator(GenerateJsonSchema):
    @property
    def _is_reply(self) -> bool:
        return self.mode == "serialization"

    def normalize_name(self, name: str) -> str:
        """`Page[Card]` is `CardPage`. Where two share a name, each gets its module's or its class's before it."""
        parts = reversed(re.findall(r"[^][,]+", name))
        words = (word for part in parts for piece in part.split(".")[-2:] for word in re.split(r"\W|_", piece))
        return "".join(word[:1].upper() + word[1:] for word in words)

    def field_title_should_be_set(self, schema: Any) -> bool:
        return False

    def field_is_required(self, field: Any, total: bool) -> bool:
        """A reply has every field. A union's tag has a default only for Python's sake."""
        inner = field["schema"].get("schema", {})
        is_tag = inner.get("type") == "literal" and len(inner["expected"]) == 1
        return self._is_reply or is_tag or super().field_is_required(field, total)

    def model_schema(self, schema: Any) -> JsonSchemaValue:
        made = super().model_schema(schema)
        made.pop("title", None)
        if self._is_reply:
            # A later release may add fields, and a client must not refuse them.
            made.pop("additionalProperties", None)
        return made

    def default_schema(self, schema: Any) -> JsonSchemaValue:
        return self.generate_inner(schema["schema"]) if self._is_reply else super().default_schema(schema)

    def union_schema(self, schema: Any) -> JsonSchemaValue:
        """In a reply, each message has become a sentence."""
        if self._is_reply:
            choices = [each for each in schema["choices"] if not _is_message(each)]
            schema = schema | {"choices": choices}
        return super().union_schema(schema)


def _is_message(choice: Any) -> bool:
    return isinstance(choice, dict) and str(choice.get("schema_ref", choice.get("ref"))).startswith(
        "ledger.messages.Message:"
    )
