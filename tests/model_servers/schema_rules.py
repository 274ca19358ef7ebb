"""The schemas that each provider documents as unsupported. Written apart from the product's adaptation."""

from tests.model_servers.script import require

SHAPE = {"type", "properties", "required", "additionalProperties", "items", "anyOf", "enum", "$ref", "$defs"}
COMMON = SHAPE | {"title", "description", "format"}
BOUNDS = {"minimum", "maximum", "minItems", "maxItems"}
OPENAI = COMMON | BOUNDS | {"const", "pattern", "multipleOf", "exclusiveMinimum", "exclusiveMaximum"}
ANTHROPIC = COMMON | {"const", "pattern", "allOf", "default", "definitions", "minItems"}
GEMINI = COMMON | BOUNDS | {"$id", "$anchor", "prefixItems", "oneOf", "propertyOrdering"}


def nodes(schema):
    yield schema
    children = [*schema.get("properties", {}).values(), *schema.get("$defs", {}).values()]
    children += [*schema.get("anyOf", ()), *schema.get("oneOf", ()), *schema.get("allOf", ())]
    for child in [*children, schema.get("items"), schema.get("additionalProperties")]:
        if isinstance(child, dict):
            yield from nodes(child)


def check_object_root(schema):
    require(schema.get("type") == "object", "The root schema must be of type object.")
    require(not schema.keys() & {"anyOf", "oneOf", "allOf"}, "The root schema must not be a union.")


def check_keywords(node, allowed):
    require(node.keys() <= allowed, f"Not permitted in a schema: {sorted(node.keys() - allowed)}.")


def check_openai(schema):
    check_object_root(schema)
    for node in nodes(schema):
        check_keywords(node, OPENAI)
        require(node.keys() & {"type", "anyOf", "$ref"}, "A schema must have a 'type' key.")
        require(node.get("type") != "array" or "items" in node, "An array schema is missing items.")
        if node.get("type") == "object":
            require(node.get("additionalProperties") is False, "'additionalProperties' must be false.")
            require(set(node.get("required", ())) == set(node.get("properties", ())), "Every field must be required.")
    require(sum(len(node.get("enum", ())) for node in nodes(schema)) <= 1000, "More than 1000 enum values.")


def check_anthropic(schema):
    optional = unions = 0
    for node in nodes(schema):
        check_keywords(node, ANTHROPIC)
        require(node.keys() & {"type", "anyOf", "allOf", "$ref", "enum", "const"}, "An empty schema is not supported.")
        require(node.get("minItems", 0) <= 1, "'minItems' other than 0 or 1 is not supported.")
        require("anyOf" not in node or not node.keys() & {"type", "properties"}, "'anyOf' must stand alone.")
        if node.get("type") == "object":
            require(node.get("additionalProperties") is False, "'additionalProperties' must be false.")
            fields = node.get("properties", {})
            optional += len(fields.keys() - set(node.get("required", ())))
            unions += sum("anyOf" in field or isinstance(field.get("type"), list) for field in fields.values())
    require(optional <= 24 and unions <= 16, "Schema is too complex for compilation.")


def check_gemini(schema):
    for node in nodes(schema):
        check_keywords(node, GEMINI)
        require(all(type(value) in (str, int, float) for value in node.get("enum", ())), "Unsupported enum value.")
