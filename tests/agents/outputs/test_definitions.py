from copy import deepcopy

import pytest
from pydantic import TypeAdapter

from agents import outputs
from tests.agents.outputs.samples import DEFINITIONS, GENERATED, PROVIDERS, catalog, record


def group(name, *allowed, max_items=1):
    return {"id": name, "kind": "group", "outputs": allowed, "max_items": max_items}


def master(template, **fields):
    return {"id": "m", "kind": "master", "template": template, "fields": fields}


def semantic(*keys):
    return record(a={"owner": "semantic", "provider": "closing", "keys": keys})


FAULTY = [
    ([record(a=GENERATED)] * 2, "Two outputs have this id"),
    ([record(a=GENERATED) | {"id": "a b"}], "An id starts with a letter"),
    ([record(**{"a b": GENERATED})], "A field's name"),
    ([record()], "needs a field"),
    ([{"id": "x", "kind": "poem"}], "'poem'"),
    ([record(a={"owner": "anyone"})], "r.fields.a"),
    ([record(a=GENERATED | {"provider": "total"})], "Extra inputs"),
    ([record(a={"owner": "bound", "provider": "totl"})], "Did you mean `total`?"),
    ([semantic()], "needs keys"),
    ([semantic("a", " ")], "blank"),
    ([semantic("a", "a")], "listed twice"),
    ([record(a={"owner": "constant", "value": 5})], "Expected text, not 5."),
    ([record(a=GENERATED | {"schema": {"type": "txt"}})], "schema is not valid"),
    ([record(a=GENERATED | {"schema": {"pattern": "("}})], "schema is not valid"),
    ([record(a=GENERATED | {"schema": {"anyOf": [{"$ref": "#"}]}})], "$ref"),
    ([{"id": "t", "kind": "text", "fields": {"a": GENERATED, "b": GENERATED}}], "exactly one field"),
    ([{"id": "t", "kind": "text", "fields": {"a": GENERATED | {"required": False}}}], "which is required"),
    ([master("{a}")], "slot `a` has no field"),
    ([master("", a=GENERATED)], "`a` has no slot"),
    ([master("{a.__class__}")], "brace"),
    ([master("{a}", a=GENERATED | {"schema": {"type": "number"}})], "must be `string`"),
    ([group("g")], "at least one output"),
    ([group("g", "x")], "No output is called `x`"),
    ([group("g", "r", "r"), record(a=GENERATED)], "allowed twice"),
    ([group("g", "r", max_items=0), record(a=GENERATED)], "at least 1"),
    ([group("g", "g")], "g -> g"),
    ([group("g", "h"), group("h", "i"), group("i", "g")], "g -> h -> i -> g"),
]


@pytest.mark.parametrize(("definitions", "words"), FAULTY)
def test_one_fault(definitions, words):
    with pytest.raises(outputs.CatalogError) as raised:
        outputs.Catalog(definitions, PROVIDERS)
    (fault,) = raised.value.faults
    assert words in fault


def test_every_fault_is_listed():
    with pytest.raises(outputs.CatalogError) as raised:
        outputs.Catalog([{"kind": "text", "fields": {}}, record(), master("{a}"), group("g", "g"), group("h", "h")], {})
    assert [fault.split(":")[0] for fault in raised.value.faults] == ["output 1.id", "r", "m", "g", "h"]


def test_definitions_survive_being_stored():
    adapter = TypeAdapter(list[outputs.Definition])
    stored = adapter.validate_json(adapter.dump_json(adapter.validate_python(DEFINITIONS)))
    assert outputs.Catalog(stored, PROVIDERS).model_schema("letter") == catalog().model_schema("letter")


def test_a_catalog_is_immutable():
    definitions, providers = deepcopy(DEFINITIONS), dict(PROVIDERS)
    made = outputs.Catalog(definitions, providers)
    definitions[2]["fields"]["tags"]["value"].append("changed")
    providers.clear()
    made.definition("sales.line").fields.clear()
    made.model_schema("sales.line")["properties"]["quantity"]["minimum"] = 9
    assert made.compose("sales.line", {"quantity": 1}).as_json() == {"quantity": 1, "total": 2, "tags": ["new"]}
    assert made.ids == ("subject", "letter", "sales.line", "pack", "batch")
