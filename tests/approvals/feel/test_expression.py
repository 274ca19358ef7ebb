import datetime as dt
import decimal
from collections.abc import Mapping
from concurrent.futures import ThreadPoolExecutor
from decimal import Decimal
from zoneinfo import ZoneInfo

import pytest

from approvals import feel


class Lazy(Mapping):
    """Records what is looked up, and cannot be listed."""

    def __init__(self, **values):
        self.held, self.read = values, []

    def __getitem__(self, key):
        self.read.append(key)
        return self.held[key]

    def __iter__(self):
        raise AssertionError("iterated")

    def __len__(self):
        raise AssertionError("measured")


def test_only_what_is_read_is_looked_up_and_only_once():
    draft = Lazy(lines=[{"qty": 2}, {"qty": 3}], other=1)
    variables = Lazy(draft=draft, unused=1)
    assert feel.evaluate("count(draft.lines) = 2 and draft.lines != [] or unused", variables) is True
    assert (variables.read, draft.read) == (["draft"], ["lines"])


def test_a_null_variable_does_not_make_a_lazy_mapping_be_listed():
    assert feel.evaluate("a and b", Lazy(a=None, b=True)) is None


@pytest.mark.parametrize(
    "name", ["net amount", "发票 金额", "Profit and loss", "Loan/Value", "Pre-tax total", "Tom's 2nd", "Days between"]
)
def test_names_hold_spaces_keywords_and_symbols(name):
    assert feel.evaluate(f"{name} * 2", {name: 2}) == 4
    assert feel.compile(f"{name} * 2", frozenset({name})).names == {name}


def test_an_entry_of_a_variable_can_have_an_awkward_name_too():
    assert feel.evaluate("loan.pre-tax + 1", {"loan": {"pre-tax": 2}}) == 3


def test_names_leave_out_built_ins_and_what_the_expression_binds():
    expression = feel.compile("sum(for l in draft.lines[qty > 0] return {p: l.price, r: p * rate}.r) > count")
    assert expression.names == {"draft", "qty", "rate", "count"}
    assert expression.filter_names == {"qty"}


@pytest.mark.parametrize(
    ("text", "value", "missing"),
    [
        ("a.x = b", True, ("a.x", "b")),
        ("number != null", False, ("number",)),
        ("a.y = 1 or b", True, ()),
        ("count(lines.qty) = 2", True, ("lines.qty",)),
        ("count(lines[qty > 5]) = 0", True, ("qty",)),
        ("lines[2].qty = null", True, ("lines.qty",)),
        ("every line in lines satisfies line.qty != 0", True, ("line.qty",)),
        ("count(none[qty > 5]) = 0", True, ()),
    ],
)
def test_explain_lists_what_was_read_and_missing(text, value, missing):
    variables = {"a": {"x": None, "y": 1}, "lines": [{"qty": 1}, {}], "none": []}
    assert feel.compile(text).explain(variables) == feel.Outcome(value, missing)


@pytest.mark.parametrize(
    ("given", "text"),
    [
        (0.1, "0.1"),
        ((1, {"a": True}), "[1, {a: true}]"),
        (float("nan"), "null"),
        (object(), "null"),
        (dt.date(2026, 1, 31), '@"2026-01-31"'),
        (dt.timedelta(hours=-1.5), '@"-PT1H30M"'),
        (dt.datetime(2026, 7, 1, 12, tzinfo=ZoneInfo("Asia/Shanghai")), '@"2026-07-01T04:00:00Z"'),
        (dt.datetime(2026, 10, 25, 2, 30, fold=1, tzinfo=ZoneInfo("Europe/Paris")), '@"2026-10-25T01:30:00Z"'),
    ],
)
def test_python_values_are_accepted(given, text):
    assert feel.evaluate(f"x = {text}", {"x": given}) is True


def test_temporal_values_go_back_to_python():
    values = [dt.date(2026, 1, 31), dt.datetime(2026, 1, 31, 8, 0, 1, 5, dt.UTC), dt.time(8), dt.timedelta(-1, 5)]
    assert feel.to_python(feel.evaluate("x", {"x": values})) == values


def test_the_clock_is_the_one_passed_in():
    now = dt.datetime(2026, 1, 31, 23, 30, tzinfo=ZoneInfo("Asia/Shanghai"))
    assert feel.to_json(feel.evaluate("[today(), now().hour]", {}, now=now)) == ["2026-01-31", "23"]


def test_the_callers_decimal_context_neither_matters_nor_changes():
    with decimal.localcontext(prec=3):
        assert feel.evaluate("-1000.01 - 0.001", {}) == Decimal("-1000.011")
        assert decimal.getcontext().prec == 3


def test_threads_share_an_expression_and_nothing_else():
    expression = feel.compile("sum(for i in 1..200 return if n > 3 then absent else n)")
    with ThreadPoolExecutor(8) as pool:
        outcomes = list(pool.map(lambda n: expression.explain({"n": n}), range(8)))
    assert outcomes == [feel.Outcome(200 * n, ()) for n in range(4)] + [feel.Outcome(None, ("absent",))] * 4
