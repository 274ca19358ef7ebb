"""Quotes in another currency than the costs."""

from decimal import Decimal

import pypdfium2 as pdfium
import pytest
from django.utils import timezone

from agents import testing
from approvals.cases import access
from ledger.crm.models import Company
from ledger.finance.models import ExchangeRate
from ledger.sales.models import CustomerTerms, Order
from tests.agents.activities.quote.samples import CUSTOMER, by_boards, edit, flags, next_case, usual_prices


@pytest.fixture(autouse=True)
def _rates(db):
    usual_prices()
    for currency, per_euro in (("USD", "1.25"), ("JPY", "160")):
        ExchangeRate.objects.create(currency=currency, day=timezone.localdate(), per_euro=per_euro)


def test_the_customer_gets_the_currency_they_ask_for(inquire, sales, lead, client, settings, mailoutbox):
    quote = next_case(inquire(other_quantities=None, text="Please quote in US dollars."))
    # The costs of 440.40 EUR are 550.50 USD, which is 70% of 17.48 for each of 45 boards.
    expected = {"total_cost": "440.40", "unit_price": "17.48", "total_price": "786.60", "margin": "30.01"}
    assert expected.items() <= quote.drafted("sales.quote_break")[0].items()
    assert (quote.card.content.policy.amount, quote.card.content.policy.currency) == (Decimal("629.28"), "EUR")
    client.force_login(sales)
    page = client.get(quote.case.get_absolute_url()).text
    assert [each for each in ("1 USD = 0.8 EUR", "€440.40", "$786.60", "€629.28") if each not in page] == []
    settings.SMTP_CONFIGURED = True
    follow_up = next_case(quote.answer(lead)).answer(sales)
    printed = pdfium.PdfDocument(mailoutbox[0].attachments[0][1])[0].get_textpage().get_text_range()
    assert ("786.60 USD" in printed, "EUR" in printed) == (True, False)
    follow_up.answer(sales, option="won").answer(sales, values={"boards": "45"}).answer(sales)
    assert Order.objects.values_list("currency", "total_price").get() == ("USD", Decimal("786.60"))


def test_a_price_by_hand_is_judged_at_the_rate(inquire, sales):
    CustomerTerms.objects.create(company=Company.objects.get(name=CUSTOMER), currency="JPY")
    quote, colleague = next_case(inquire(other_quantities=None)), testing.member("sales2", "sales")
    assert (by_boards(quote, "unit_price"), access.can_answer(colleague, quote.card)) == ({45: 2237}, True)
    edit(quote, sales, "quote_break", {"boards": 45}, own_unit_price="1600", reason="First order")
    assert (by_boards(quote, "margin"), access.can_answer(colleague, quote.card)) == ({45: Decimal("2.13")}, False)


def test_a_currency_without_a_rate_waits_for_one(inquire, sales):
    quote = edit(next_case(inquire(other_quantities=None)), sales, "quote", {}, currency="twd")
    assert quote.card.topic == "quote_currency"
    ExchangeRate.objects.create(currency="TWD", day=timezone.localdate(), per_euro="40")
    assert by_boards(quote.run(), "unit_price") == {45: Decimal("559.24")}
    assert "1 TWD = 0.025 EUR" in flags(quote)
