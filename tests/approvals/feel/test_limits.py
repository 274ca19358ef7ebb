import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from approvals import feel
from approvals.feel import evaluation
from approvals.feel.library import BUILT_INS


def doubling(seed, step, result="a60"):
    entries = ", ".join(f"a{n + 1}: {step.replace('?', f'a{n}')}" for n in range(60))
    return f"{{a0: {seed}, {entries}, result: {result}}}.result"


@pytest.fixture
def small_budget(monkeypatch):
    monkeypatch.setattr(evaluation, "MAX_STEPS", 150_000)
    monkeypatch.setattr(evaluation, "MAX_PATTERN_SECONDS", 0.05)


RUNAWAYS = {
    "long loop": ("for i in 1..1000000000 return i", "steps"),
    "endless loop": ("for i in 1..1e100 return i", "steps"),
    "nested loops": ("some i in 1..1000, j in 1..1000 satisfies false", "steps"),
    "recursion": ("{f: function(n) f(n + 1), r: f(1)}.r", "levels deep"),
    "branching": ("{f: function(n) if n = 0 then 1 else f(n - 1) + f(n - 1), r: f(50)}.r", "steps"),
    "string": (doubling('"ab"', "? + ?"), "string is longer"),
    "replacement": (doubling('"ab"', 'replace(?, ".+", "$0$0$0$0$0$0$0$0")'), "string is longer"),
    "list": (doubling("[1]", "concatenate(?, ?)"), "steps"),
    "shared result": (doubling("[1]", "[?, ?]"), "steps"),
    "shared equality": (doubling("[1]", "[?, ?]", "a60 = a60"), "steps"),
    "shared flatten": (doubling("[1]", "[?, ?]", "count(flatten(a60))"), "steps"),
    "deep value": ("(for i in 1..500 return [partial[-1]])[-1]", "nests"),
    "power": ("10 ** 10 ** 10 ** 10 ** 10", "too large"),
    "literal": ("1e999999999999999999999", "too large"),
    "backtracking": (f'matches("{"a" * 60}!", "^(a|a)+$")', "patterns"),
    "repeats": ('matches("a", "((a{1000}){1000}){1000}")', "repeats"),
    "brackets": ("[" * 500 + "]" * 500, "nests"),
    "text": ("1 + " * 20_000 + "1", "longer than"),
}


@pytest.mark.usefixtures("small_budget")
@pytest.mark.parametrize(("text", "message"), RUNAWAYS.values(), ids=RUNAWAYS)
def test_a_runaway_is_refused(text, message):
    with pytest.raises(feel.FeelLimitError, match=message):
        feel.evaluate(text, {})


def test_oversized_text_is_a_syntax_error_to_the_compiler():
    with pytest.raises(feel.FeelSyntaxError, match="nests"):
        feel.compile_juel("${" + "!" * 500 + "a}")


def test_a_variable_that_contains_itself_is_refused():
    loop = []
    loop.append(loop)
    with pytest.raises(feel.FeelLimitError, match="nests"):
        feel.evaluate("x", {"x": loop})


def test_a_criterion_over_a_large_draft_fits_the_budget():
    lines = [{"mpn": "LM358", "quantity": 2}] * 50_000
    text = "every line in lines satisfies line.quantity > 0 and string length(line.mpn) > 0"
    assert feel.evaluate(text, {"lines": lines}) is True


ATOMS = st.sampled_from(
    [
        *("null", "true", "0", "-1", "2.5", "1e40", "1e-6000", '""', '"a("', '"[1..2]"', "[]", "[1, null]", "{a: 1}"),
        *('@"2026-01-31"', '@"-999999999-01-01T00:00:00@Asia/Tokyo"', '@"23:59:59Z"', '@"P1M"', '@"-P9999999999999D"'),
        *("[1..2]", "(< 1)", "(= [1])", "(< null)", "[null..null]", "abs", "(function(a, b) a < b)"),
    ]
)
OPERATORS = st.sampled_from(["+", "-", "*", "/", "**", "=", "<", "in", "and"])
EXPRESSIONS = st.recursive(
    ATOMS,
    lambda inner: (
        st.builds("({} {} {})".format, inner, OPERATORS, inner)
        | st.builds("{}[{}]".format, inner, inner)
        | st.builds("{}({})".format, st.sampled_from(sorted(BUILT_INS)), st.lists(inner, max_size=3).map(", ".join))
    ),
    max_leaves=5,
)


@settings(derandomize=True, max_examples=300, deadline=None)
@given(EXPRESSIONS)
def test_any_expression_gives_a_value_or_hits_a_cap(text):
    try:
        value = feel.compile(text).evaluate({})
    except feel.FeelLimitError:
        return
    assert json.loads(json.dumps(feel.to_json(value))) == feel.to_json(value)
