from datetime import timedelta
from decimal import Decimal

import pytest
import time_machine
from django.utils import timezone

from agents import testing
from agents.testing import CaseDriver
from approvals.cases import access
from approvals.services import card_answers, linked_cases
from ledger.refusals import RefusalError
from ledger.sales.models import Quote, QuoteBreak
from tests.agents.activities.quote.samples import by_boards, correct, edit, flags, next_case, price, usual_prices


@pytest.fixture
def quote(inquire):
    usual_prices()
    return next_case(inquire())


def test_a_released_inquiry_is_priced_and_a_colleague_accepts(quote, sales, client):
    colleague = testing.member("sales2", "sales")
    client.force_login(colleague)
    page = client.get(quote.case.get_absolute_url()).text
    assert all(each in page for each in ("Beta Reels", "56 days", "€13.99", "Approve the quote"))
    assert not access.can_answer(sales, quote.card)
    small, large = sorted(quote.answer(colleague).released("sales.quote_break"), key=lambda row: row["boards"])
    # 100 amplifiers cost less than 90. Set-up is 150 and 2 for each part; labour 135 placements and 45 boards.
    expected = {"material_cost": "245.00", "setup_cost": "154.00", "labour_cost": "41.40", "total_cost": "440.40"}
    assert expected.items() <= small.items()
    assert (small["unit_price"], small["total_price"], small["lead_days"]) == ("13.99", "629.55", 56)
    assert large["material_cost"] == "4125.00"


def test_without_prices_a_button_opens_it_and_sales_fills_the_gaps(inquire, sales):
    inquiry = inquire(build_quantity=None, other_quantities=None)
    assert inquiry.next_cases == []
    quote = CaseDriver(linked_cases.open_by_hand(inquiry.case.pk, sales, inquiry.case.links.get().pk)).run()
    assert quote.card.topic == "quote_quantities"
    quote.answer(sales, values={"quote.quantities": "10, 20"})
    assert [str(each.label) for each in quote.card.facts] == ["Quoted part AMP-1", "Quoted part MCU-1"]
    assert quote.answer(sales).card.topic == "quote_gaps"
    with pytest.raises(RefusalError):
        quote.answer(sales, values={"quote_part.1.own_price": "0"})
    values = {"1.own_price": "0.5", "2.customer_supplied": True, "2.reason": "Agreed by phone"}
    values = {f"quote_part.{name}": value for name, value in values.items()}
    with pytest.raises(RefusalError, match="Give a reason") as refusal:
        quote.answer(sales, values=values)
    assert [*refusal.value.fields] == ["quote_part.1.reason"]
    quote.answer(sales, values=values | {"quote_part.1.reason": "Offer by mail"})
    assert by_boards(quote, "material_cost") == {10: 10, 20: 20}
    assert "AMP-1 (Offer by mail)" in flags(quote)
    assert "cost nothing: MCU-1" in flags(quote)


def test_a_price_that_comes_or_changes_while_it_waits_is_used(inquire, lead):
    price("AMP-1", "0.40")
    quote = next_case(inquire(other_quantities=None))
    assert quote.card.topic == "quote_gaps"
    price("MCU-1", "5.00")
    assert by_boards(quote.run(), "material_cost") == {45: 36 + 225}
    shown = quote.card
    price("MCU-1", "6.00", valid_until=str(timezone.localdate() + timedelta(1)))
    with pytest.raises(RefusalError):
        card_answers.answer(shown, lead, {"verdict": "accept", "digest": shown.content.digest})
    assert by_boards(quote.run(), "material_cost") == {45: 36 + 270}
    assert "run out before the quote does: MCU-1" in flags(quote)
    with time_machine.travel(timezone.now() + timedelta(2)):
        assert "valid today" in str(quote.run().card.facts[0].value)


def test_a_price_set_by_hand_takes_a_reason_and_a_low_margin_a_lead(quote, sales, lead):
    colleague = testing.member("sales2", "sales")
    with pytest.raises(RefusalError, match="worked out"):
        edit(quote, sales, "quote_break", {"boards": 45}, material_cost="1")
    edit(quote, sales, "quote_break", {"boards": 45}, own_unit_price="10.00")
    quote.answer(sales, values={"quote_break.reason": "First order"})
    assert by_boards(quote, "margin")[45] == Decimal("2.13")
    assert "45 (First order)" in flags(quote)
    assert "needs a lead: 45 (2.13% < 30%)" in flags(quote)
    assert not access.can_answer(colleague, quote.card)
    assert quote.answer(lead).case.released


def test_a_revision_keeps_what_was_entered_and_ends_the_earlier_follow_up(quote, sales, lead):
    edit(quote, sales, "quote_part", {"part": "MCU-1"}, own_price="3", reason="Stock")
    first = next_case(quote.answer(lead))
    revision = edit(correct(quote, sales), sales, "quote", {}, quantities="45, 200").answer(lead)
    first.run(), quote.run()
    assert Quote.objects.get().revision == 2
    on_file = QuoteBreak.objects.filter(active=True).values_list("boards", "material_cost")
    assert dict(on_file) == {45: 20 + 135, 200: 80 + 600}
    assert first.case.finished
    assert "-R2" in next_case(revision).card.content.input["subject"]


def test_a_part_that_is_left_out_needs_no_set_up_and_none_can_be_withdrawn(quote, sales):
    edit(quote, sales, "quote_part", {"part": "MCU-1"}, own_quantity="0", reason="Fitted later")
    assert (by_boards(quote, "material_cost")[45], by_boards(quote, "setup_cost")[45]) == (20, 152)
    edit(quote, sales, "quote_part", {"part": "AMP-1"}, active=False)
    assert "cannot be withdrawn" in str(quote.case.why)


def test_sales_sees_split_purchases_unused_prices_and_the_customers_words(inquire, sales, client):
    usual_prices()
    price("MCU-1", "1", source="Taipei Parts", currency="TWD")
    quote = next_case(inquire(build_quantity=1300, other_quantities=None, text="We will supply the controller."))
    client.force_login(sales)
    page = client.get(quote.case.get_absolute_url()).text
    assert "a reel and cut tape</dt><dd>AMP-1</dd>" in page
    assert "no exchange rate: TWD" in flags(quote)
    assert "marked so: We will supply the controller" in flags(quote)


def test_a_gap_shows_what_the_bom_says_and_its_alternative_is_not_taken(inquire, sales, client):
    price("AMP-2", "1")
    quote = next_case(inquire("Designator,Qty,MPN,Description,Alternative MPN\nU1,1,AMP-1,Dual amplifier,AMP-2\n"))
    client.force_login(sales)
    page = client.get(quote.case.get_absolute_url(), {"panel": "summary"}).text
    assert quote.card.topic == "quote_gaps"
    assert all(each in page for each in ("Dual amplifier", "Alternatives: AMP-2"))


def test_chip_passives_get_spares_and_supplied_parts_cost_nothing(inquire):
    for mpn in ("RES-1", "CAP-1", "LED-1"):
        price(mpn, "1")
    bom = (
        "Designator,Qty,MPN,Footprint,Remark\nR1,1,RES-1,R_0603_1608Metric,\nC1,1,CAP-1,0402,\nD1,1,LED-1,0603,\n"
        "M1,1,RADIO-1,,Customer supplied\n"
    )
    quote = next_case(inquire(bom, build_quantity=1, other_quantities=[1001]))
    assert by_boards(quote, "material_cost") == {1: 11 + 21 + 1, 1001: 1022 + 1032 + 1001}
    assert by_boards(quote, "placements") == {1: 4, 1001: 4004}


def test_an_unknown_inquiry_is_named(inquire, sales):
    assert "no released inquiry INQ-9" in str(CaseDriver.open(sales, "quote", {"inquiry": "INQ-9"}).case.why)
