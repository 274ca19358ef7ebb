from datetime import timedelta
from threading import Semaphore

import pypdfium2 as pdfium
import pytest
from django.contrib.auth.models import User
from django.utils import timezone

from approvals.integrations.mail import background_jobs
from approvals.services import card_answers
from ledger.crm.models import Company
from ledger.finance.models import Company as Seller
from ledger.refusals import RefusalError
from ledger.releases import change_feed
from ledger.sales.models import BomLine, Order, QuoteOutcome
from tests.agents.activities.quote.samples import by_boards, correct, edit, flags, next_case, usual_prices


@pytest.fixture
def quote(inquire, settings, monkeypatch):
    # With a mail server, the sweep would tell staff of their cards from another thread.
    monkeypatch.setattr(background_jobs, "_telling", Semaphore(0))
    settings.SMTP_CONFIGURED = True
    usual_prices()
    return next_case(inquire())


@pytest.fixture
def sent(quote, sales, lead):
    return next_case(quote.answer(lead)).answer(sales)


def topics(case):
    return sorted(card.topic for card in case.cards)


def win(case, user, **answer):
    return case.answer(user, option="won", **answer).answer(user, values={"boards": "1000", "reference": "PO-7"})


@pytest.mark.parametrize(("language", "title"), [("en", "Quotation"), ("zh-hans", "报价单")])
def test_the_customer_gets_prices_in_their_language_and_no_cost(quote, sales, lead, mailoutbox, language, title):
    Company.objects.update(language=language)
    edit(quote, sales, "quote_part", {"part": "MCU-1"}, own_price="3.21", reason="Secret stock")
    follow_up = next_case(quote.answer(lead))
    assert mailoutbox == []
    follow_up.answer(sales)
    [mail] = mailoutbox
    [(name, content, _type)] = mail.attachments
    printed = "".join(page.get_textpage().get_text_range() for page in pdfium.PdfDocument(content))
    assert (mail.to, name) == (["buy@acme.example"], f"{title} {quote.case.number}.pdf")
    assert title in mail.subject
    assert pdfium.PdfDocument(content).get_metadata_value("CreationDate") == f"D:{timezone.localdate():%Y%m%d}120000"
    for field in ("unit_price", "total_price"):
        assert all(f"{each:,}" in printed for each in by_boards(quote, field).values())
    hidden = ("material_cost", "setup_cost", "labour_cost", "total_cost", "margin")
    secrets = [str(each) for field in hidden for each in by_boards(quote, field).values()]
    everything = f"{printed} {mail.subject} {mail.body}".replace(",", "").lower()
    words = ("3.21", "secret", "alpha", "beta", "margin", "cost", "%", "成本", "利润")
    assert [each for each in (*secrets, *words) if each in everything] == []


def test_the_customer_is_told_of_a_part_that_was_left_out(quote, sales, lead, mailoutbox):
    edit(quote, sales, "quote_part", {"part": "MCU-1"}, own_quantity="0", reason="Not to be had")
    next_case(quote.answer(lead)).answer(sales)
    printed = pdfium.PdfDocument(mailoutbox[0].attachments[0][1])[0].get_textpage().get_text_range()
    assert "neither included nor fitted: MCU-1" in printed


def test_the_quote_says_who_sends_it_and_is_due_before_its_answer(inquire, sales, lead, settings, mailoutbox):
    settings.SMTP_CONFIGURED = True
    Seller.objects.create(name="Oak Assembly", address="1 Mill Lane\nCork", country="IE", base_currency="EUR")
    User.objects.filter(pk=sales.pk).update(email="sales@oak.example")
    usual_prices()
    follow_up = next_case(next_case(inquire()).answer(lead))
    assert follow_up.card.due_at < timezone.now() + timedelta(10)
    assert follow_up.answer(sales).card.due_at > timezone.now() + timedelta(30)
    [mail] = mailoutbox
    printed = pdfium.PdfDocument(mail.attachments[0][1])[0].get_textpage().get_text_range().splitlines()
    assert printed[2:5] == ["1 Mill Lane", "Cork", "sales@oak.example"]
    [last_day] = [each.removeprefix("Valid until: ") for each in printed if each.startswith("Valid until")]
    assert (mail.body.splitlines()[0], f"valid until {last_day}." in mail.body) == ("Dear Purchasing,", True)
    Seller.objects.update(address="2 Quay Street")
    assert topics(follow_up.run()) == ["quote_outcome"]


def test_the_only_quoted_quantity_is_filled_in(inquire, sales, lead):
    usual_prices()
    follow_up = next_case(next_case(inquire(other_quantities=None)).answer(lead)).answer(sales)
    follow_up.answer(sales, option="won").answer(sales).answer(sales)
    assert Order.objects.get().boards == 45


def test_a_won_quote_is_an_order_in_the_feed(quote, sent, sales):
    assert not any(option.recommended for option in sent.card.content.options)
    sent.answer(sales, option="won")
    with pytest.raises(RefusalError):
        sent.answer(sales, values={"boards": "50"})
    sent.answer(sales, values={"boards": "1000", "reference": "PO-7"}).answer(sales)
    [order] = [each.after for each in change_feed.feed(0) if each.address == "sales.order"]
    assert (order["boards"], order["customer_reference"]) == (1000, "PO-7")
    assert order["total_price"] == str(by_boards(quote, "total_price")[1000])
    with pytest.raises(RefusalError, match="was won"):
        correct(quote, sales)


def test_whoever_records_a_win_is_told_of_an_open_revision(quote, sent, sales):
    revision = correct(quote, sales)
    assert revision.case.number in flags(win(sent, sales))


def test_silence_brings_a_reminder_and_then_the_expiry(sent, sales, mailoutbox):
    assert topics(sent.wait(timedelta(9))) == ["quote_outcome"]
    [reminder] = [card for card in sent.wait(timedelta(2)).cards if card.kind == "tool_approval"]
    card_answers.answer(reminder, sales, {"verdict": "approve"})
    assert topics(sent.run()) == ["quote_outcome"]
    assert [each.subject.split()[0] for each in mailoutbox] == ["Quotation", "Reminder:"]
    assert topics(sent.wait(timedelta(21))) == ["quote_expired"]
    assert sent.answer(sales).answer(sales).case.ports == ["lost"]
    assert (QuoteOutcome.objects.get().result, Order.objects.count()) == ("expired", 0)


def test_after_a_reply_there_is_no_reminder_and_a_late_order_counts(sent, sales, mailoutbox):
    sent.event(sales, payload={"text": "We will order soon."}).wait(timedelta(32))
    assert not any(option.recommended for option in sent.card.content.options)
    win(sent, sales, reason="We honour it").answer(sales)
    assert (len(mailoutbox), Order.objects.get().boards) == (1, 1000)


def test_a_win_that_is_taken_back_before_release_leaves_no_order(sent, sales, mailoutbox):
    win(sent, sales).answer(sales, verdict="reject", comment="Wrong quote", items=["quote_outcome"])
    sent.answer(sales, option="lost", reason="Too dear").answer(sales)
    assert (QuoteOutcome.objects.get().reason, Order.objects.count(), len(mailoutbox)) == ("Too dear", 0, 1)


def test_a_correction_cancels_the_order_and_sends_nothing(sent, sales, mailoutbox):
    correction = correct(win(sent, sales).answer(sales), sales).answer(sales, option="lost", reason="Withdrawn")
    assert "cancels" in flags(correction)
    correction.answer(sales)
    assert (Order.objects.get().is_cancelled, QuoteOutcome.objects.get().result, len(mailoutbox)) == (True, "lost", 1)


@pytest.mark.parametrize("is_sent", [False, True])
def test_a_changed_inquiry_is_put_to_sales(quote, sales, lead, mailoutbox, is_sent):
    follow_up = next_case(quote.answer(lead))
    if is_sent:
        follow_up.answer(sales)
    BomLine.objects.filter(line_no=1).update(quantity=5)
    assert topics(follow_up.run()) == ["quote_outdated"]
    follow_up.answer(sales, option="go_on", reason="Agreed")
    if not is_sent:
        follow_up.answer(sales)
    assert (topics(follow_up), len(mailoutbox)) == (["quote_outcome"], 1)


def test_a_wrong_outcome_is_changed_by_a_rejection_which_does_not_stay_open(sent, sales, client):
    sent.answer(sales, option="won").answer(sales, values={"boards": "1000"})
    client.force_login(sales)
    page = client.get(sent.case.get_absolute_url()).text
    assert ('name="ports" value="won"' in page, 'name="ports" value="lost"' in page) == (True, False)
    [item] = {card.item for card in sent.case.cards.filter(topic="quote_outcome")}
    sent.answer(sales, verdict="reject", comment="It was lost", items=[item])
    sent.answer(sales, option="lost", reason="Too dear").answer(sales)
    assert (sent.case.ports, [each.status for each in sent.case.messages.all()]) == (["lost"], ["done"])
