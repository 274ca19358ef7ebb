"""Forms, questions, formulas and lookups, through edits, rejections and corrections."""

import pytest

from agents.authoring import publisher
from agents.testing import CaseDriver
from approvals.cards.answers import RowPatch
from approvals.services import corrections, draft_edits
from ledger import releases
from ledger.drafts import Row
from ledger.records import types
from ledger.refusals import RefusalError
from tests.agents.steps.processes import FORM, TABLES, basis, files, lines, notes, publish

pytestmark = pytest.mark.usefixtures("customers", "approver")

PROCESS = (
    TABLES
    + FORM
    + """
[items.describe.step]
kind = "compute"
table = "sales.bom_line"
set = { value = "string(row.quantity * 2)", remark = 'row.mpn + " x" + row.value' }

[items.add_up.step]
kind = "compute"
table = "sales.inquiry"
set = { line_total = "sum(bom_line.quantity)" }

[items.explain.step]
kind = "ask"
when = "inquiry[1].line_total > 100"
prompt = "Why {inquiry[1].line_total} of {bom_line.mpn}?"
show = { Customer = "inquiry[1].company" }
questions = [{ key = "needed", label = "Needed by", type = "date" }]

[items.schedule.step]
kind = "compute"
when = "answers.explain != null"
table = "sales.inquiry"
set = { due_date = 'answers.explain.needed - duration("P2D")' }

[criteria.total]
label = "The total is that of the lines"
check = "inquiry[1].line_total = sum(bom_line.quantity)"

[ports.done]
label = "Release"
criteria = ["total"]
"""
)


def filled(owner, *quantities):
    case = CaseDriver.open(owner, "process")
    parts = lines(*({"mpn": f"P{at}", "quantity": each} for at, each in enumerate(quantities, 1)))
    return case.answer(owner, values={"inquiry.company": "Acme GmbH", **parts})


def set_quantity(case, owner, quantity):
    draft_edits.amend(
        case.case.pk, owner, "sales.bom_line", [RowPatch(key={"line_no": 1}, patch={"quantity": quantity})]
    )
    return case.run()


def test_an_edit_is_followed_through_and_nobody_is_asked_twice(sales, approver):
    publish(PROCESS)
    case = filled(sales, 3, 4)
    assert [row["remark"] for row in case.drafted("sales.bom_line")] == ["P1 x6", "P2 x8"]
    assert case.card.kind == "acceptance"

    set_quantity(case, sales, 200)
    assert (str(case.card.question), basis(case)) == ("Why 204 of P1, P2?", {"Customer": "Acme GmbH"})
    case.answer(sales, values={"needed": "2031-03-01"})
    assert case.drafted("sales.inquiry")[0]["due_date"] == "2031-02-27"
    assert notes(set_quantity(case, sales, 300)) == {"Needed by": "2031-03-01"}

    assert notes(set_quantity(case, sales, 1)) == {}
    [inquiry] = case.answer(approver).released("sales.inquiry")
    assert (inquiry["line_total"], inquiry["due_date"]) == (5, None)


def test_a_person_cannot_overwrite_what_is_worked_out(sales):
    publish(PROCESS)
    case = filled(sales, 3)
    with pytest.raises(RefusalError, match="Number of lines is worked out"):
        draft_edits.amend(case.case.pk, sales, "sales.inquiry", [RowPatch(patch={"line_total": 1})])


def test_a_rejection_brings_back_only_the_step_that_it_names(sales, approver):
    publish(PROCESS)
    case = filled(sales, 200).answer(sales, values={"needed": "2031-03-01"})
    case.answer(approver, verdict="reject", comment="Too many", items=["fill"])
    assert basis(case) == {"Rejected by approver1": "Too many"}
    assert {each.key: each.value for each in case.card.content.fields}["bom_line.1.quantity"] == "200"
    case.answer(sales, values=lines({"quantity": 150}, {"mpn": "P2", "quantity": 1}))
    assert case.answer(approver).released("sales.inquiry")[0]["line_total"] == 151


def test_a_correction_starts_from_what_was_released(sales, approver):
    publish(PROCESS)
    first = filled(sales, 3, 4).answer(approver)
    case = CaseDriver(corrections.open_correction(sales, first.case)).run()
    case.answer(sales, values=lines({"quantity": 5})).answer(approver)
    [inquiry] = case.released("sales.inquiry")
    assert (inquiry["number"], inquiry["line_total"]) == (first.case.number, 9)


CHOICE = """
[items.route.step]
kind = "choose"
options = [
  { value = "quote", label = "Quote", recommended = "size.bom_line > 1" },
  { value = "decline", label = "Decline", recommended = "true", needs_reason = true },
  { value = "stop", label = "Stop", ends_case = true },
]

[items.note.step]
kind = "compute"
table = "sales.inquiry"
set = { outcome = "answers.route.option" }
"""


def test_a_choice_suggests_the_first_option_that_holds(sales):
    publish(TABLES + FORM + CHOICE)
    assert filled(sales, 1, 2).answer(sales).drafted("sales.inquiry")[0]["outcome"] == "quote"
    declined = filled(sales, 1).answer(sales, reason="Too small")
    assert declined.drafted("sales.inquiry")[0]["outcome"] == "decline"
    assert notes(declined) == {"Route": "Decline: Too small"}
    assert filled(sales, 1).answer(sales, option="stop").case.finished


LOOK_UP = """
[items.fill.step]
kind = "form"
table = "sales.inquiry"
fields = ["subject"]

[items.find.step]
kind = "look_up"
table = "sales.inquiry"
source = "crm.company"
similar = { name = "row.subject" }
set = { company = "name" }
"""


def looked_up(owner, name):
    return CaseDriver.open(owner, "process").answer(owner, values={"inquiry.subject": name})


def test_a_lookup_takes_the_same_name_and_asks_about_a_similar_one(sales):
    publish(TABLES + LOOK_UP)
    assert looked_up(sales, "acme  gmbh").drafted("sales.inquiry")[0]["company"] == "Acme GmbH"
    case = looked_up(sales, "Mueller Elektronik GmbH")
    [question] = case.card.content.fields
    options = {str(each.label): each.value for each in question.options}
    assert [*options] == ["Müller Elektronik", "Miller Elektronik", "None of these"]
    case.answer(sales, values={question.key: options["Miller Elektronik"]})
    assert (case.card.kind, case.drafted("sales.inquiry")[0]["company"]) == ("acceptance", "Miller Elektronik")


def test_a_record_that_is_missing_can_be_added_and_the_step_tried_again(sales):
    publish(TABLES + LOOK_UP)
    case = looked_up(sales, "Nova")
    assert "no record for: Nova" in basis(case)["Why"]
    releases.upsert("crm.company", [Row({"name": "Nova"}, {})], "test")
    assert case.answer(sales).card.kind == "acceptance"


RULES = """<definitions xmlns="https://www.omg.org/spec/DMN/20230324/MODEL/" name="r" namespace="r">
<decision id="d" name="Handling"><variable name="Handling"/><decisionTable hitPolicy="FIRST">
<input><inputExpression><text>quantity</text></inputExpression></input>
<output name="unit"/><output name="note"/>
<rule><inputEntry><text>&gt; 99</text></inputEntry>
<outputEntry><text>"reel"</text></outputEntry><outputEntry><text>"bulk"</text></outputEntry></rule>
<rule><inputEntry><text>-</text></inputEntry>
<outputEntry><text>"bag"</text></outputEntry><outputEntry><text>"few"</text></outputEntry></rule>
</decisionTable></decision></definitions>"""
DECIDE = """
[items.handle.step]
kind = "decide"
decision = "Handling"
table = "sales.bom_line"
set = { unit = "unit", remark = "note" }
editable = true
"""


def test_rules_decide_each_row_and_leave_what_a_person_changed(sales):
    publish(TABLES + FORM + DECIDE, rules_dmn=RULES)
    case = filled(sales, 5, 100)
    draft_edits.amend(case.case.pk, sales, "sales.bom_line", [RowPatch(key={"line_no": 1}, patch={"unit": "box"})])
    rows = set_quantity(case, sales, 500).drafted("sales.bom_line")
    assert [(row["unit"], row["remark"]) for row in rows] == [("box", "bulk"), ("reel", "bulk")]


def test_a_lookup_gives_a_list_that_is_current_at_acceptance(sales, approver):
    earlier = """
[lookups.earlier]
address = "sales.bom_line"
where = { mpn__in = "bom_line.mpn" }

[flags.known]
label = "Asked for before."
when = "count(earlier) > 0"
names = "earlier.mpn"
"""
    publish(TABLES + FORM + earlier)
    first, second = filled(sales, 1, 2), filled(sales, 1, 2, 3)
    assert first.card.content.flags == []
    first.answer(approver)
    with pytest.raises(RefusalError, match=r"new since the card was made.*Asked for before"):
        second.answer(approver)
    assert [str(flag) for flag in second.card.content.flags] == ["Asked for before. P1; P2"]


RECORDS = """
[request]
key = ["number"]
fields = [
  { name = "number" },
  { name = "purpose", required = true },
  { name = "total", type = "money", currency = "EUR" },
  { name = "lines", type = "rows", table = "line", required = true, fields = [
    { name = "item", required = true },
    { name = "quantity", type = "decimal", default = 1 },
    { name = "price", type = "money", currency = "EUR", required = true },
    { name = "amount", type = "money", currency = "EUR" },
  ] },
]
"""
REQUEST = """
[tables."records.request"]
bound = { number = "case.first_number" }
[tables."records.line"]
bound = { parent = "case.first_number" }
[items.fill.step]
kind = "form"
table = "records.request"
lines = "records.line"
[items.price.step]
kind = "compute"
table = "records.line"
set = { amount = "row.quantity * row.price" }
[items.add_up.step]
kind = "compute"
table = "records.request"
set = { total = "sum(line.amount)" }
"""


def test_an_activity_brings_its_own_record_type(sales, approver):
    publisher.check_files(files(REQUEST, records_toml=RECORDS))
    assert types.current("request") is None
    publish(REQUEST, records_toml=RECORDS)
    bought = lines({"item": "Wire", "quantity": "2.5", "price": "0.33"}, {"item": "Tape", "price": "4"}, table="line")
    case = CaseDriver.open(sales, "process").answer(sales, values={"request.purpose": "Repairs", **bought})
    assert [row["amount"] for row in case.answer(approver).released("records.line")] == ["0.83", "4.00"]
    assert case.released("records.request")[0]["total"] == "4.83"


def test_a_form_comes_back_for_its_first_line_and_for_more_lines(sales):
    publish(REQUEST.replace('lines = "records.line"', 'lines = "records.line"\nblank_lines = 2'), records_toml=RECORDS)
    case = CaseDriver.open(sales, "process").answer(sales, values={"request.purpose": "Repairs"})
    assert basis(case) == {"Why": "Fill in at least one line."}
    wire = {"item": "Wire", "price": "1"}
    case.answer(sales, values=lines(wire, wire, table="line")).answer(sales, values=lines(wire, table="line", first=3))
    assert (case.card.kind, case.drafted("records.request")[0]["total"]) == ("acceptance", "3.00")


def test_a_form_that_the_input_has_filled_is_not_put_again(sales, approver):
    tail = '[measures]\nfirst = "input.lines[1].price * 2"\n[summary]\nfigure = "first"\n'
    publish('input = { record = "records.request" }\n' + REQUEST + tail, records_toml=RECORDS)
    case = CaseDriver.open(sales, "process", {"purpose": "Repairs", "lines": [{"item": "Wire", "price": "2.50"}]})
    assert case.case.figure == "5.00"
    assert case.answer(approver).released("records.request")[0]["total"] == "2.50"
    by_mail = CaseDriver.open(sales, "process", files={"mail.eml": b"From: a@example.com\n\nWire, please."})
    assert (by_mail.card.topic, basis(by_mail)) == ("fill", {"a@example.com wrote": "Wire, please."})


@pytest.mark.parametrize(("currency", "amount"), [("JPY", "33.00"), ("EUR", "33.33"), ("KWD", "33.333")])
def test_an_amount_is_rounded_to_its_currency(sales, currency, amount):
    records = RECORDS.replace('currency = "EUR"', 'currency = "currency"').replace(
        '{ name = "number" },', '{ name = "number" }, { name = "currency", type = "currency" },'
    )
    publish(REQUEST.replace("row.quantity * row.price", "row.price / 3"), records_toml=records)
    given = {"request.purpose": "x", "request.currency": currency, **lines({"item": "a", "price": 100}, table="line")}
    assert CaseDriver.open(sales, "process").answer(sales, values=given).drafted("records.line")[0]["amount"] == amount


def test_a_rejection_of_a_formula_reaches_a_person(sales, approver):
    publish(PROCESS)
    case = filled(sales, 3).answer(approver, verdict="reject", comment="Too few", items=["add_up"])
    assert (case.card.assignee, "Too few" in basis(case).values()) == (sales, True)
    assert set_quantity(case, sales, 9).answer(approver).released("sales.inquiry")[0]["line_total"] == 9


def test_rules_can_decide_once_for_the_case(sales):
    once = """
[items.handle.step]
kind = "decide"
decision = "Handling"
inputs = { quantity = "sum(bom_line.quantity)" }

[summary]
figure = "results.handle.value.unit"
"""
    publish(TABLES + FORM + once, rules_dmn=RULES)
    case = filled(sales, 60, 60)
    assert (case.case.figure, set_quantity(case, sales, 1).case.figure) == ("reel", "bag")
