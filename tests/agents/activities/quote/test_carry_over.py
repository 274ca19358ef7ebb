"""What sales entered, after the inquiry is corrected."""

import pytest

from agents import testing
from approvals.cases import access
from ledger.crm.models import Company
from ledger.sales.models import Inquiry
from tests.agents.activities.quote.samples import by_boards, correct, edit, flags, next_case, usual_prices

BOM = "Designator,Qty,MPN\nU1,1,AMP-1\nU2,1,MCU-1\nU3,1,RARE-1\nU4,1,OLD-1\n"


@pytest.fixture
def colleague(db):
    return testing.member("sales2", "sales")


@pytest.fixture
def inquiry(inquire):
    usual_prices()
    return inquire(BOM, build_quantity=10, other_quantities=None)


@pytest.fixture
def quote(inquiry, sales, colleague):
    """With something entered in each of its tables."""
    values = {"1.own_price": "7", "1.reason": "By phone", "2.own_price": "1", "2.reason": "Old stock"}
    quote = next_case(inquiry).answer(sales, values={f"quote_part.{name}": v for name, v in values.items()})
    edit(quote, colleague, "quote", {}, quantities="10, 20", note="Boards included", remind_days=None)
    edit(quote, colleague, "quote_part", {"part": "MCU-1"}, own_quantity="3", reason="Two spares")
    edit(quote, colleague, "quote_break", {"boards": 20}, other_cost="80", other_reason="Stencil")
    return edit(quote, colleague, "quote_break", {"boards": 20}, own_unit_price="99", reason="Match a rival")


def corrected(inquiry, user, *edits):
    correction = correct(inquiry, user)
    for table, key, patch in edits:
        edit(correction, user, table, key, **patch)
    while correction.cards:
        correction.answer(user)
    return correction


def test_the_next_quote_keeps_what_applies_and_shows_the_rest(inquiry, quote, sales, colleague, lead, client):
    changes = [("bom_line", {"line_no": 2}, {"quantity": "2"}), ("bom_line", {"line_no": 4}, {"dnp": True})]
    second = next_case(corrected(inquiry, sales, *changes))
    assert quote.case.finished
    assert by_boards(second, "material_cost") == {10: 4 + 100 + 70, 20: 8 + 200 + 140}
    [head], (_ten, twenty) = second.drafted("sales.quote"), second.drafted("sales.quote_break")
    assert (head["note"], head["remind_days"]) == ("Boards included", None)
    assert (twenty["other_cost"], twenty["own_unit_price"], twenty["reason"]) == ("80.00", None, "")
    assert "20 (80 EUR, Stencil)" in flags(second)
    assert "enter 0: 10" in flags(second)
    assert all(each in flags(second) for each in ("RARE-1 (By phone)", quote.case.number, "no longer applies"))
    client.force_login(sales)
    page = client.get(second.case.get_absolute_url()).text
    dropped = ("OLD-1 · Your price: 1.00", "Old stock", "MCU-1 · Your quantity per board: 3", "per board: 99.00")
    assert [each for each in dropped if each not in page] == []
    assert not access.can_answer(colleague, second.card)
    assert second.answer(lead).case.released


def test_it_lasts_through_several_corrections_and_can_be_changed(inquiry, quote, sales):
    unworked = corrected(inquiry, sales, ("inquiry", {}, {"subject": "Rev B"}))
    latest = next_case(corrected(unworked, sales, ("inquiry", {}, {"other_quantities": "50"})))
    assert by_boards(latest, "unit_price").keys() == {10, 20, 50}
    assert by_boards(latest, "unit_price")[20] == 99
    assert "no longer applies" not in flags(latest)
    edit(latest, sales, "quote_break", {"boards": 20}, own_unit_price=None)
    edit(latest, sales, "quote", {}, quantities="20")
    assert by_boards(latest, "unit_price")[20] < 99


def test_another_customer_gets_nothing_that_was_meant_for_the_first(inquiry, quote, sales):
    correction = corrected(inquiry, sales, ("inquiry", {}, {"subject": "Rev B"}))
    Inquiry.objects.update(company=Company.objects.create(name="Birch Ltd", domain="birch.example"), contact=None)
    second = next_case(correction)
    assert second.drafted("sales.quote")[0]["note"] == ""
    assert by_boards(second, "unit_price")[20] < 99
    assert by_boards(second, "material_cost") == by_boards(quote, "material_cost")


def test_a_revision_goes_by_the_boms_new_quantity(inquiry, quote, sales, lead):
    quote.answer(lead)
    corrected(inquiry, sales, ("bom_line", {"line_no": 2}, {"quantity": "2"}))
    revision = correct(quote, sales)
    assert by_boards(revision, "material_cost") == {10: 4 + 100 + 70 + 10}
    assert "no longer applies" in flags(revision)
    assert revision.case.reference == f"{quote.case.number}-R2"
    assert revision.case.reference in flags(revision)
