"""Finds every fault in a catalog's definitions."""

import re
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from graphlib import CycleError, TopologicalSorter
from typing import assert_never

from jsonschema import Draft202012Validator, SchemaError
from pydantic import BaseModel, TypeAdapter, ValidationError

from agents.flow.diagnostics import suggestion
from agents.flow.errors import spell_path
from agents.outputs import templates
from agents.outputs.definitions import (
    BoundField,
    ConstantField,
    Definition,
    FieldDefinition,
    GroupOutput,
    MasterOutput,
    RecordOutput,
    SemanticField,
    SingleOutput,
    TextOutput,
)
from agents.outputs.forms import value_schema
from agents.outputs.results import CatalogError
from agents.outputs.rules import Rule

_ID = re.compile(r"[^\W\d][\w.-]*")
_DEFINITION: TypeAdapter[Definition] = TypeAdapter(Definition)


def sound_definitions(
    written: Iterable[Definition | Mapping[str, object]], providers: Collection[str]
) -> dict[str, Definition]:
    """Private copies of the definitions, by id. Raises `CatalogError`."""
    ids: list[str] = []
    definitions: list[Definition] = []
    faults: list[str] = []
    for position, each in enumerate(written, 1):
        data = each.model_dump() if isinstance(each, BaseModel) else each
        ids.append(str(data.get("id", f"output {position}")))
        try:
            definitions.append(_DEFINITION.validate_python(data).model_copy(deep=True))
        except ValidationError as error:
            # A location starts with the union's tag, which is no part of what the author wrote.
            faults += [f"{spell_path((ids[-1], *found['loc'][1:]))}: {found['msg']}." for found in error.errors()]
    faults += [f"{name}: Two outputs have this id." for name in _repeated(ids)]
    for output in definitions:
        faults += [f"{output.id}: {fault}" for fault in _output_faults(output, ids)]
        if not isinstance(output, GroupOutput):
            for name, field in output.fields.items():
                faults += [f"{output.id}.{name}: {fault}" for fault in _field_faults(output, name, field, providers)]
    faults += _cycles(definitions)
    if faults:
        raise CatalogError(faults)
    return {output.id: output for output in definitions}


def _repeated(names: Iterable[str]) -> list[str]:
    return [name for name, count in Counter(names).items() if count > 1]


def _output_faults(output: Definition, ids: Collection[str]) -> Iterator[str]:
    if not _ID.fullmatch(output.id):
        yield "An id starts with a letter, and holds only letters, digits, `_`, `.` and `-`."
    match output:
        case TextOutput():
            if [field.required for field in output.fields.values()] != [True]:
                yield "A text has exactly one field, which is required."
        case MasterOutput():
            yield from _template_faults(output)
        case RecordOutput():
            if not output.fields:
                yield "A record needs a field."
        case GroupOutput():
            yield from _group_faults(output, ids)
        case _:
            assert_never(output)


def _template_faults(master: MasterOutput) -> Iterator[str]:
    if templates.has_stray_brace(master.template):
        yield "The template has a brace that is not part of a `{slot}`. Write a plain brace twice."
    slots = templates.slots(master.template)
    unused = [name for name in master.fields if name not in slots]
    yield from (
        f"The slot `{slot}` has no field.{suggestion(slot, unused)}" for slot in slots if slot not in master.fields
    )
    yield from (f"The field `{name}` has no slot in the template." for name in unused)


def _group_faults(group: GroupOutput, ids: Collection[str]) -> Iterator[str]:
    if not group.outputs:
        yield "A group allows at least one output."
    if group.max_items < 1:
        yield "`max_items` is at least 1."
    yield from (f"`{name}` is allowed twice." for name in _repeated(group.outputs))
    yield from (f"No output is called `{name}`.{suggestion(name, ids)}" for name in group.outputs if name not in ids)


def _field_faults(output: SingleOutput, name: str, field: FieldDefinition, providers: Collection[str]) -> Iterator[str]:
    if not name.isidentifier():
        yield "A field's name starts with a letter, and holds only letters, digits and `_`."
    if isinstance(field, SemanticField | BoundField) and field.provider not in providers:
        yield f"No provider is called `{field.provider}`.{suggestion(field.provider, providers)}"
    if isinstance(field, SemanticField):
        if not field.keys or not all(key.strip() for key in field.keys):
            yield "A semantic field needs keys, and none may be blank."
        yield from (f"The key `{key}` is listed twice." for key in _repeated(field.keys))
    if fault := _schema_fault(output, field):
        yield fault
    elif isinstance(field, ConstantField):
        _, issues = Rule(value_schema(output, field)).apply(field.value, ())
        yield from (f"The constant does not fit its schema. {issue}" for issue in issues)


def _schema_fault(output: SingleOutput, field: FieldDefinition) -> str | None:
    try:
        Draft202012Validator.check_schema(field.json_schema)
    except SchemaError as error:
        return f"The schema is not valid at {error.json_path}: {error.message}."
    if _has_reference(field.json_schema):
        # It would point elsewhere once the schema is part of a larger one, and a remote one would be fetched.
        return "A schema cannot use `$ref`. Write the type out."
    if not isinstance(output, RecordOutput) and field.json_schema.get("type", "string") != "string":
        return f"The fields of a {output.kind} are text, so the schema's type must be `string`."
    return None


def _has_reference(schema: object) -> bool:
    if isinstance(schema, dict):
        return "$ref" in schema or "$dynamicRef" in schema or any(map(_has_reference, schema.values()))
    return isinstance(schema, list) and any(map(_has_reference, schema))


def _cycles(definitions: Sequence[Definition]) -> Iterator[str]:
    holds = {output.id: output.outputs for output in definitions if isinstance(output, GroupOutput)}
    while True:
        try:
            TopologicalSorter(holds).prepare()
        except CycleError as error:
            cycle = error.args[1][::-1]
            yield f"{cycle[0]}: A group cannot hold itself: {' -> '.join(cycle)}."
            del holds[cycle[0]]
        else:
            return
