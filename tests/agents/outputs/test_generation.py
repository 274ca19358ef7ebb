import json

import pytest

from agents import outputs
from tests.agents.outputs.samples import LETTER, catalog, found, record


def generate(*replies, made=None, output="letter"):
    requests = []

    def ask(request):
        requests.append(request)
        reply = replies[len(requests) - 1]
        return reply if isinstance(reply, str) else json.dumps(reply)

    return (made or catalog()).generate(output, ask, task="Write.", input={"gaps": 2}), requests


def test_only_the_failed_fields_are_asked_again():
    checked, (first, second) = generate(LETTER | {"closing": "rude"}, {"closing": "warm", "opening": "Changed."})
    assert (checked.passed, checked.values) == (True, LETTER)
    assert (first.task, first.input, first.schema) == ("Write.", {"gaps": 2}, catalog().model_schema("letter"))
    assert list(second.schema["properties"]) == second.schema["required"] == ["closing"]
    assert second.repairs[0].problems == ('closing: "rude" is not one of "formal", "warm".',)


@pytest.mark.parametrize("reply", ["", "[]"])
def test_an_unreadable_reply_is_asked_again_whole(reply):
    checked, (first, second) = generate(reply, LETTER)
    assert checked.values == LETTER
    assert first.schema == second.schema


def test_a_foreign_field_is_dropped_without_another_call():
    checked, requests = generate(LETTER | {"contact": "Someone else"})
    assert (checked.passed, checked.values, len(requests)) == (True, LETTER, 1)


def test_when_repairs_run_out_the_good_values_remain():
    checked, requests = generate({"opening": "Thanks."}, "?", {})
    assert (checked.values, found(checked)) == ({"opening": "Thanks."}, [("OUTPUT_MISSING", "closing")])
    assert len(requests) == 3


def test_an_output_with_no_model_field_needs_no_model():
    made = outputs.Catalog([record(a={"owner": "constant", "value": "x"})], {})
    checked, requests = generate(made=made, output="r")
    assert (checked.passed, requests) == (True, [])


def test_the_models_failure_passes_through():
    def ask(request):
        raise ValueError("No budget is left.")

    with pytest.raises(ValueError, match="budget"):
        catalog().generate("letter", ask, task="Write.")
