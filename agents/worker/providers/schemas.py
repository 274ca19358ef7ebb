"""JSON Schema in one spelling, so that each dialect has few cases to handle.

In the normal form there is no `$ref`, `allOf`, `oneOf`, `const` or list of types, and nothing but a
description stands beside an `anyOf`.
"""

from collections.abc import Mapping
from typing import Any

from referencing import Registry
from referencing.jsonschema import DRAFT202012

Schema = Mapping[str, Any]

_IGNORED = {"$comment", "$defs", "$id", "$schema", "definitions", "discriminator", "examples", "title"}
_TYPES = {str: "string", bool: "boolean", int: "integer", float: "number", type(None): "null"}
_NUMERIC = {"minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum", "multipleOf"}
_KEYWORDS_OF = {
    "object": {"properties", "required", "additionalProperties"},
    "array": {"items", "minItems", "maxItems", "uniqueItems"},
    "string": {"format", "pattern", "minLength", "maxLength"},
    "integer": _NUMERIC,
    "number": _NUMERIC,
}
_TYPED_KEYWORDS = set[str]().union(*_KEYWORDS_OF.values())


def normal_form(schema: Schema) -> Schema:
    return _normal(_inlined(schema, schema, ()))


def is_free(node: Schema) -> bool:
    """Whether a value may have a shape that its schema does not list: `{}`, or an object with keys of its own."""
    if "anyOf" in node:
        return any(map(is_free, node["anyOf"]))
    if node.get("type") == "object":
        others = node.get("additionalProperties", "properties" not in node)
        return others is not False or "patternProperties" in node
    return "type" not in node or "prefixItems" in node


def _inlined(node: Schema | bool, root: Schema, trail: tuple[str, ...]) -> Schema:
    """The node with its references and `allOf` merged in. A reference that leads back to itself allows any value."""
    if isinstance(node, bool):
        return {}
    own = {keyword: value for keyword, value in node.items() if keyword not in _IGNORED}
    parts = [_inlined(part, root, trail) for part in own.pop("allOf", ())]
    if (reference := own.pop("$ref", None)) and reference not in trail:
        target = Registry[Any]().resolver_with_root(DRAFT202012.create_resource(root)).lookup(reference).contents
        parts.append(_inlined(target, root, (*trail, reference)))
    if branches := own.pop("oneOf", None) or own.get("anyOf"):
        own["anyOf"] = [_inlined(branch, root, trail) for branch in branches]
    if "properties" in own:
        fields = own["properties"].items()
        own["properties"] = {name: _inlined(field, root, trail) for name, field in fields if field is not False}
    for keyword in ("items", "additionalProperties"):
        if isinstance(own.get(keyword), Mapping):
            own[keyword] = _inlined(own[keyword], root, trail)
    return _merged(*parts, own)


def _merged(*nodes: Schema) -> Schema:
    merged: dict[str, Any] = {}
    for node in nodes:
        fields, required = merged.get("properties", {}), merged.get("required", [])
        merged.update(node)
        if "properties" in node:
            added = {name: _merged(fields.get(name, {}), field) for name, field in node["properties"].items()}
            merged["properties"] = fields | added
        if "required" in node:
            merged["required"] = list(dict.fromkeys([*required, *node["required"]]))
    return merged


def _normal(schema: Schema) -> Schema:
    node = dict(schema)
    if "const" in node:
        node["enum"] = [node.pop("const")]
    if branches := node.pop("anyOf", None) or _branches_by_type(node):
        if len(branches) == 1:
            return _normal(_merged(node, branches[0]))
        description = {"description": node.pop("description")} if "description" in node else {}
        node.pop("default", None)
        return {"anyOf": [_normal(_merged(node, branch)) for branch in branches], **description}
    if "properties" in node:
        node.setdefault("type", "object")
        node["properties"] = {name: _normal(field) for name, field in node["properties"].items()}
    if node.get("type") == "array":
        node["items"] = _normal(node["items"]) if isinstance(node.get("items"), Mapping) else {}
    foreign = _TYPED_KEYWORDS - _KEYWORDS_OF.get(node["type"], set()) if "type" in node else set()
    return {keyword: value for keyword, value in node.items() if keyword not in foreign}


def _branches_by_type(node: Schema) -> list[Schema]:
    """One branch for each type of a node that lists several, or whose enum implies them."""
    if isinstance(node.get("type"), str):
        return []
    if "enum" not in node:
        return [{"type": name} for name in node.get("type", ())]
    values: dict[str, list[Any]] = {}
    for value in node["enum"]:
        name = _TYPES.get(type(value)) or ("array" if isinstance(value, list) else "object")
        values.setdefault(name, []).append(value)
    return [{"type": name, "enum": enum} for name, enum in values.items()]
