import json
from decimal import Decimal

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from jsonschema import Draft202012Validator

from agents import outputs
from agents.outputs import Item
from ledger.messages import Message
from tests.agents.outputs.samples import GENERATED, LETTER, catalog, found, record

CATALOG = catalog()


def one_field(schema):
    return outputs.Catalog([record(a=GENERATED | {"schema": schema})], {})


def test_the_model_sees_only_generated_fields_and_keys():
    assert CATALOG.model_schema("letter") == {
        "type": "object",
        "properties": {
            "opening": {"type": "string", "maxLength": 20, "title": "Opening", "description": "Why."},
            "extra": {"type": "string"},
            "closing": {"type": "string", "enum": ["formal", "warm"]},
        },
        "required": ["opening", "closing"],
        "additionalProperties": False,
    }


@pytest.mark.parametrize(("output", "words"), [("pack", "is a group"), ("leter", "Did you mean `letter`")])
def test_what_has_no_schema(output, words):
    with pytest.raises(outputs.CatalogError, match=words):
        CATALOG.model_schema(output)


@pytest.mark.parametrize(
    ("change", "code"),
    [
        ({"contact": "x"}, "OUTPUT_FOREIGN_FIELD"),
        ({"contact": None}, "OUTPUT_FOREIGN_FIELD"),
        ({"footer": "Sales"}, "OUTPUT_FOREIGN_FIELD"),
        ({"invented": "x"}, "OUTPUT_FOREIGN_FIELD"),
        ({"opening": None}, "OUTPUT_MISSING"),
        ({"opening": 5}, "OUTPUT_VALUE"),
        ({"opening": "x" * 21}, "OUTPUT_VALUE"),
        ({"closing": "Cheers"}, "OUTPUT_VALUE"),
    ],
)
@pytest.mark.parametrize("partial", [False, True])
def test_a_failed_check_keeps_the_good_values(change, code, partial):
    checked = CATALOG.check("letter", LETTER | change, partial=partial)
    assert not checked.passed
    assert found(checked) == [(code, *change)]
    assert checked.values == {name: value for name, value in LETTER.items() if name not in change}
    assert isinstance(checked.issues[0].message, Message)


@pytest.mark.parametrize("values", [None, "text", [LETTER]])
def test_values_must_be_an_object(values):
    assert found(CATALOG.check("letter", values)) == [("OUTPUT_SHAPE",)]


def test_a_patch_may_leave_fields_out_and_clear_optional_ones():
    whole, patch = (CATALOG.check("sales.line", {"note": None}, partial=partial) for partial in (False, True))
    assert (whole.values, found(whole)) == ({}, [("OUTPUT_MISSING", "quantity")])
    assert (patch.values, patch.passed) == ({"note": None}, True)


def test_null_is_a_value_where_the_schema_says_so():
    assert one_field({"type": ["number", "null"], "minimum": 0}).check("r", {"a": None}).values == {"a": None}


def test_inside_a_value_null_means_absent_and_issues_have_paths():
    made = one_field({"items": {"properties": {"n": {"type": "number"}, "m": {"type": "null"}}}})
    assert made.check("r", {"a": [{"n": None, "m": None}]}).values == {"a": [{"m": None}]}
    assert found(made.check("r", {"a": [{}, {"n": "x"}]})) == [("OUTPUT_VALUE", "a", 1, "n")]


@pytest.mark.parametrize(
    ("schema", "value", "words"),
    [
        ({"type": "integer"}, True, "Expected a whole number, not true."),
        ({"enum": ["a", "b"]}, "c", '"c" is not one of "a", "b".'),
        ({"minLength": 1}, "", "too short"),
        ({"minimum": 1}, 0, "0 is less than 1."),
        ({"maximum": 1}, 2, "2 is more than 1."),
        ({"format": "date"}, "2026-02-30", "not of the form date"),
        ({"maxItems": 0}, [1], "maxItems = 0"),
        ({"type": "number"}, float("nan"), "not plain JSON"),
        ({}, Decimal(1), "not plain JSON"),
        ({}, json.loads("[" * 100 + "]" * 100), "nested too deeply"),
    ],
)
def test_an_issue_says_what_is_wrong(schema, value, words):
    (issue,) = one_field(schema).check("r", {"a": value}).issues
    assert words in str(issue)


@settings(derandomize=True, deadline=None, database=None)
@given(
    st.fixed_dictionaries(
        {},
        optional={
            "type": st.lists(
                st.sampled_from(["string", "integer", "number", "boolean", "null"]), min_size=1, unique=True
            ),
            "minLength": st.integers(0, 2),
            "maxLength": st.integers(0, 2),
        },
    )
)
def test_check_agrees_with_the_model_schema(schema):
    made = one_field(schema)
    validator = Draft202012Validator(made.model_schema("r"))
    for value in (None, True, 0, 1.0, 1.5, "", "a", "abc", [], {}):
        assert made.check("r", {"a": value}).passed == validator.is_valid({"a": value})


def test_a_group_is_checked_item_by_item():
    items = [Item("s", "subject", {"line": "Hi"}), Item("l", "sales.line", {"quantity": 1, "total": 0})]
    checked = CATALOG.check("batch", [Item("p", "pack", items)])
    assert found(checked) == [("OUTPUT_FOREIGN_FIELD", "p", "l", "total")]
    assert checked.values == {"p": {"s": {"line": "Hi"}, "l": {"quantity": 1}}}


@pytest.mark.parametrize(
    ("items", "path"),
    [
        ([{"id": "a", "output": "subject", "values": {"line": ""}}], ()),
        ([Item(name, "subject", {"line": ""}) for name in "abc"], ()),
        ([Item("a", "subject", {"line": ""})] * 2, ("a",)),
        ([Item("", "subject", {"line": ""})], ("",)),
        ([Item("a", "letter", LETTER)], ("a",)),
    ],
)
def test_a_group_holds_only_what_it_allows(items, path):
    assert found(CATALOG.check("pack", items)) == [("OUTPUT_SHAPE", *path)]
