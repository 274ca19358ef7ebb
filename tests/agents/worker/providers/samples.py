"""Schemas with the features that providers disagree on."""

from agents.worker.providers import Message, Tool

ASK = [Message(role="user", text="Take the turn.")]


def record(required, optional=None):
    properties = required | (optional or {})
    return {"type": "object", "properties": properties, "required": list(required), "additionalProperties": False}


TEXT = {"type": "string"}
START = record({"kind": {"const": "start"}, "item": {"enum": ["read", "price"]}}, {"note": TEXT | {"maxLength": 80}})
WRITE = record(
    {"kind": {"const": "write"}, "rows": {"type": "array", "minItems": 2, "maxItems": 9, "items": {}}},
    {"owner": TEXT | {"x-flow-member": "sales"}, "quantity": {"type": "integer", "exclusiveMinimum": 0}},
)
TURN = record(
    {"say": record({"text": TEXT}, {"tag": {"enum": ["guidance", None]}})},
    {"actions": {"type": "array", "maxItems": 6, "items": {"oneOf": [START, WRITE]}}, "sure": {"const": True}},
)
TOOLS = [Tool("start", "Starts an item.", START), Tool("act", "Takes any action.", {"oneOf": [START, WRITE]})]
