import json
from typing import Annotated, Literal

import pytest
from jsonschema import Draft202012Validator
from pydantic import BaseModel, Field

from agents.worker.providers.dialects import ANTHROPIC, OPEN, OPENAI, Adaptation
from tests.agents.worker.providers.samples import TEXT, TURN, record
from tests.model_servers.schema_rules import check_anthropic, check_gemini, check_openai
from tests.model_servers.script import InvalidRequestError


class Start(BaseModel):
    kind: Literal["start"] = "start"
    title: str | None = None


class Write(BaseModel):
    kind: Literal["write"] = "write"
    patch: dict[str, int]


class Turn(BaseModel):
    actions: list[Annotated[Start | Write, Field(discriminator="kind")]]


class Tree(BaseModel):
    children: list["Tree"]


NUMBER = {"type": "number"}
EITHER = record({}, {"a": TEXT, "b": TEXT}) | {"anyOf": [{"required": ["a"]}, {"required": ["b"]}]}
# A schema, what a model held to OpenAI's dialect writes, and what the caller should read.
CASES = {
    "turn": (
        TURN,
        {
            "say": {"text": "Hi", "tag": None},
            "actions": [
                {"kind": "start", "item": "read", "note": None},
                {"kind": "write", "rows": ['{"a": null}', '"007"'], "owner": None, "quantity": 3},
            ],
            "sure": None,
        },
        {
            "say": {"text": "Hi"},
            "actions": [
                {"kind": "start", "item": "read"},
                {"kind": "write", "rows": [{"a": None}, "007"], "quantity": 3},
            ],
        },
    ),
    "pydantic": (
        Turn.model_json_schema(),
        {"actions": [{"kind": "start", "title": None}, {"kind": "write", "patch": '{"n": 1}'}]},
        {"actions": [{"kind": "start"}, {"kind": "write", "patch": {"n": 1}}]},
    ),
    "recursive": (Tree.model_json_schema(), {"children": ['{"children": []}']}, {"children": [{"children": []}]}),
    "anything": ({}, {"value": "[1, 2]"}, [1, 2]),
    "free object": ({"type": "object"}, {"value": '{"value": 1}'}, {"value": 1}),
    "text": (TEXT | {"format": "uri-reference", "minLength": 1}, {"value": "12"}, "12"),
    "no fields": (record({}), {}, {}),
    "required null": (record({"n": {"type": ["number", "null"], "minimum": 1}}), {"n": None}, {"n": None}),
    "mixed enum": ({"enum": ["a", 1, 1.5, True, None]}, {"value": 1.5}, 1.5),
    "untyped items": ({"type": "array"}, {"value": ["1"]}, [1]),
    "allOf": ({"allOf": [{"properties": {"a": TEXT}}, {"properties": {"b": TEXT}}]}, {"a": "", "b": None}, {"a": ""}),
    "union beside fields": (EITHER, {"value": {"a": None, "b": "x"}}, {"b": "x"}),
    "keywords as names": (record({"const": TEXT}, {"$ref": NUMBER}), {"const": "x", "$ref": None}, {"const": "x"}),
}


@pytest.mark.parametrize("case", CASES)
@pytest.mark.parametrize(
    ("dialect", "check"), [(OPENAI, check_openai), (ANTHROPIC, check_anthropic), (OPEN, check_gemini)]
)
def test_the_adapted_schema_keeps_the_providers_rules(case, dialect, check):
    schema = CASES[case][0]
    before = json.dumps(schema)
    adapted = Adaptation(schema, dialect).schema
    check(adapted)
    Draft202012Validator.check_schema(adapted)
    assert json.dumps(schema) == before


@pytest.mark.parametrize("check", [check_openai, check_anthropic, check_gemini])
def test_the_schema_would_be_rejected_as_it_is(check):
    with pytest.raises(InvalidRequestError):
        check(TURN)


@pytest.mark.parametrize("case", CASES)
def test_what_meets_the_adapted_schema_is_restored_to_meet_the_callers(case):
    schema, written, meant = CASES[case]
    adaptation = Adaptation(schema, OPENAI)
    Draft202012Validator(adaptation.schema).validate(written)
    Draft202012Validator(schema).validate(meant)
    assert json.loads(adaptation.restore(json.dumps(written))) == meant


@pytest.mark.parametrize("case", CASES)
def test_the_open_dialect_takes_the_callers_values_as_they_are(case):
    schema, written, meant = CASES[case]
    adaptation = Adaptation(schema, OPEN)
    value = {"value": meant} if "value" in written and case != "free object" else meant
    Draft202012Validator(adaptation.schema).validate(value)
    assert json.loads(adaptation.restore(json.dumps(value))) == meant


def test_rules_that_a_dialect_lacks_are_said_in_words():
    sent = json.dumps(Adaptation(TURN, ANTHROPIC).schema).replace("\\", "")
    assert 'Must meet {"minItems":2,"maxItems":9}' in sent
    assert 'A member of the team "sales".' in sent


def test_a_unions_tag_is_required_even_with_a_default():
    start = Adaptation(Turn.model_json_schema(), OPEN).schema["properties"]["actions"]["items"]["anyOf"][0]
    assert start["required"] == ["kind"]


@pytest.mark.parametrize(("dialect", "meant"), [(OPENAI, {}), (ANTHROPIC, {"cell": None}), (OPEN, {"cell": None})])
def test_null_for_a_nullable_optional_field_is_kept_only_where_it_could_have_been_left_out(dialect, meant):
    adaptation = Adaptation(record({}, {"cell": {"type": ["string", "null"]}}), dialect)
    assert json.loads(adaptation.restore('{"cell": null}')) == meant


def test_a_faulty_reply_keeps_its_own_faults_and_gains_none():
    action = {"kind": "start", "item": 5, "note": None, "extra": None}
    restored = json.loads(Adaptation(TURN, OPENAI).restore(json.dumps({"say": None, "actions": [action]})))
    assert restored == {"say": None, "actions": [{"kind": "start", "item": 5, "extra": None}]}


@pytest.mark.parametrize("text", ['{"say": {"te', "", "Sure!", "[" * 5000, '{"n": NaN}', '{"n": 1.10}', '"\\ud800"'])
def test_text_with_nothing_to_undo_is_left_alone(text):
    assert Adaptation(TURN, OPENAI).restore(text) == text
