from agents import outputs

GENERATED = {"owner": "generated"}
DEFINITIONS = [
    {"id": "subject", "kind": "text", "fields": {"line": GENERATED}},
    {
        "id": "letter",
        "kind": "master",
        "template": "Dear {contact}, {opening} {extra}{closing} {{{footer}}}",
        "fields": {
            "contact": {"owner": "bound", "provider": "contact"},
            "opening": {"owner": "generated", "label": "Opening", "description": "Why.", "schema": {"maxLength": 20}},
            "extra": {"owner": "generated", "required": False},
            "closing": {"owner": "semantic", "provider": "closing", "keys": ["formal", "warm"]},
            "footer": {"owner": "constant", "value": "Sales"},
        },
    },
    {
        "id": "sales.line",
        "kind": "record",
        "fields": {
            "quantity": {"owner": "generated", "schema": {"type": "integer", "minimum": 1}},
            "note": {"owner": "generated", "required": False},
            "total": {"owner": "bound", "provider": "total", "schema": {"type": "number"}},
            "discount": {"owner": "bound", "provider": "discount", "required": False},
            "tags": {"owner": "constant", "value": ["new"], "schema": {"type": "array"}},
        },
    },
    {"id": "pack", "kind": "group", "outputs": ["subject", "sales.line"], "max_items": 2},
    {"id": "batch", "kind": "group", "outputs": ["pack"], "max_items": 2},
]
PROVIDERS = {
    "contact": lambda call: call.context["contact"],
    "closing": lambda call: {"formal": "Regards", "warm": "Cheers"}[call.key],
    "total": lambda call: call.values["quantity"] * 2,
    "discount": lambda call: None,
}
LETTER = {"opening": "Thanks.", "closing": "warm"}
CONTEXT = {"contact": "buyer"}


def catalog(observer=None, **providers):
    return outputs.Catalog(DEFINITIONS, PROVIDERS | providers, observer=observer)


def record(**fields):
    return {"id": "r", "kind": "record", "fields": fields}


def found(result):
    return [(issue.code, *issue.path) for issue in result.issues]
