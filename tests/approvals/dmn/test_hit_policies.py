import json

import pytest

from approvals import dmn, feel
from tests.approvals.dmn.models import cell, decision, input_data, model, output, table, tag

OVERLAPPING = [("> 0", "10"), ("> 1", "30"), ("> 2", "10"), ("> 3", "20")]


def decide(logic, **inputs):
    return dmn.parse(model(decision("D", logic))).evaluate("D", inputs)


@pytest.mark.parametrize(
    ("policy", "aggregation", "on_all", "on_none"),
    [
        ("UNIQUE", None, None, None),
        ("ANY", None, None, None),
        ("FIRST", None, 10, None),
        ("PRIORITY", None, 20, None),
        ("RULE ORDER", None, [10, 30, 10, 20], []),
        ("OUTPUT ORDER", None, [20, 30, 10, 10], []),
        ("COLLECT", None, [10, 30, 10, 20], []),
        ("COLLECT", "SUM", 70, None),
        ("COLLECT", "MIN", 10, None),
        ("COLLECT", "MAX", 30, None),
        ("COLLECT", "COUNT", 4, 0),
    ],
)
def test_hit_policy(policy, aggregation, on_all, on_none):
    logic = table(["x"], [output("y", "20, 30, 10")], OVERLAPPING, hitPolicy=policy, aggregation=aggregation)
    assert (decide(logic, x=9).value, decide(logic, x=0).value) == (on_all, on_none)


def test_unique_reports_an_overlap():
    trace = decide(table(["x"], ["y"], OVERLAPPING), x=2).trace
    assert trace.problems == ["In the table 'D', rules 1, 2 overlap, and the hit policy is UNIQUE."]


def test_any_allows_rules_that_agree():
    logic = table(["x"], ["a", "b"], [("> 0", "1", '"k"'), ("-", "1.0", '"k"')], hitPolicy="ANY")
    assert decide(logic, x=1).value == {"a": 1, "b": "k"}


def test_priority_goes_by_the_outputs_from_left_to_right():
    outputs = ["free", output("a", '"hi", "lo"'), output("b", "2, 1")]
    rules = [("-", "1", '"lo"', "2"), ("-", "2", '"hi"', "1"), ("-", "3", '"hi"', "2")]
    assert decide(table(["x"], outputs, rules, hitPolicy="PRIORITY")).value["free"] == 3


def test_defaults_answer_when_no_rule_does():
    logic = table(["x"], [output("a", default="x + 1"), "b"], [("0", "1", "2")])
    assert decide(logic, x=5).value == {"a": 6, "b": None}


@pytest.mark.parametrize(
    ("test", "passes", "fails"),
    [
        ('"a", "b"', "b", "c"),
        ('not("a", "b")', "c", "a"),
        ("not(null)", 0, None),
        ("null", None, 0),
        ("[1..5), > 9", 1, 5),
        ("< limits.high", 4, 5),
        ("-1", -1, 1),
        ("codes", "b", "c"),
        ("not(flag)", False, True),
        ('starts with(?, "a")', "ab", "ba"),
        ("not(? > 1) and not(? < 0)", 1, 2),
        ('list contains(?, "a")', ["a"], ["b"]),
    ],
)
def test_cell(test, passes, fails):
    logic = table(["x"], ["y"], [(test, "true"), ("", "false")], hitPolicy="FIRST")
    others = {"limits": {"high": 5}, "codes": ["a", "b"], "flag": True}
    assert [decide(logic, x=x, **others).value for x in (passes, fails)] == [True, False]


def test_an_input_outside_its_values_is_a_problem():
    column = tag("input", cell("inputExpression", "x"), cell("inputValues", "[1..5]"), label="Score")
    result = decide(table([column], ["y"], [("-", "1")]), x=6)
    assert (result.value, result.trace.problems) == (None, ["In the table 'D', Score is not among [1..5]."])


def test_an_output_is_converted_to_its_columns_type():
    logic = table(["x"], [output("a", type_ref="dateTime"), "b"], [("-", '@"2026-01-31"', "-")])
    assert feel.to_json(decide(logic).value) == {"a": "2026-01-31T00:00:00Z", "b": None}


def test_a_broken_cell_stops_the_whole_table():
    decisions = dmn.parse(model(decision("D", table(["x"], ["y"], [(">", "2"), ("-", "1")], hitPolicy="FIRST"))))
    assert decisions.diagnostics == (dmn.Diagnostic("error", "The expression ends too early.", 5, "D"),)
    assert decisions.evaluate("D", {"x": 1}).value is None


def test_the_trace_is_plain_json():
    logic = table(["x * 2"], ["y"], [("< 0", "1"), (">= 0", "2")])
    result = dmn.parse(model(input_data("x"), decision("D", logic, ["x"]))).evaluate("D", {"x": 1.5, "unread": 1})
    assert json.loads(json.dumps(result.trace.to_json())) == {
        "format": 1,
        "inputs": {"x": "1.5"},
        "decisions": [{"name": "D", "value": "2"}],
        "tables": [{"name": "D", "inputs": [{"label": "x * 2", "value": "3.0"}], "rules": [2], "rule_ids": ["r2"]}],
        "problems": [],
    }
