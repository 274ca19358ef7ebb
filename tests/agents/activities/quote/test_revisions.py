"""A quote, its revisions and their follow-ups, in the orders that people take them."""

from datetime import timedelta
from threading import Semaphore

import pytest

from agents.testing import CaseDriver
from approvals.integrations.mail import background_jobs
from approvals.models import Case
from approvals.services import card_answers, case_controls, linked_cases
from ledger.sales.models import Order, QuoteOutcome
from tests.agents.activities.quote.samples import by_boards, correct, edit, flags, next_case, usual_prices


@pytest.fixture
def inquiry(inquire, settings, monkeypatch):
    # With a mail server, the sweep would tell staff of their cards from another thread.
    monkeypatch.setattr(background_jobs, "_telling", Semaphore(0))
    settings.SMTP_CONFIGURED = True
    usual_prices()
    return inquire()


@pytest.fixture
def quote(inquiry, sales, lead):
    return edit(next_case(inquiry), sales, "quote_part", {"part": "MCU-1"}, own_price="3", reason="Stock").answer(lead)


@pytest.fixture
def sent(quote, sales):
    return next_case(quote).answer(sales)


@pytest.fixture
def won(sent, sales):
    return sent.answer(sales, option="won").answer(sales, values={"boards": "1000"}).answer(sales)


def still_open():
    return [CaseDriver(each) for each in Case.objects.exclude(status=Case.Status.FINISHED).order_by("opened_at")]


def with_another_bom(inquiry, user):
    correction = edit(correct(inquiry, user), user, "bom_line", {"line_no": 2}, quantity="2")
    while correction.cards:
        correction.answer(user)
    return correction


def test_each_revision_of_a_lost_quote_is_sent_and_can_be_won(quote, won, sales, lead, mailoutbox, client):
    correct(won, sales).answer(sales, option="lost", reason="Too dear").answer(sales)
    second = next_case(correct(quote, sales).answer(lead)).answer(sales)
    third = next_case(correct(quote, sales).answer(lead)).answer(sales)
    assert [each.subject.split()[1].removeprefix(quote.case.number) for each in mailoutbox] == ["", "-R2", "-R3"]
    assert (second.case.finished, [each.case for each in still_open()]) == (True, [third.case])
    client.force_login(sales)
    assert "revised since" in client.get(f"/cases/{won.case.pk}/correct/").text
    third.answer(sales, option="won").answer(sales, values={"boards": "45"}).answer(sales)
    assert Order.objects.values_list("revision", "boards", "is_cancelled").get() == (3, 45, False)


def test_a_mistaken_win_is_taken_back_and_the_quote_waits_again(quote, won, sales, mailoutbox, client):
    client.force_login(sales)
    for reply in (ask(f"/cases/{quote.case.pk}/correct/") for ask in (client.get, client.post)):
        assert (reply.status_code, "choose Change the outcome" in reply.text, still_open()) == (200, True, [])
    correction = correct(won, sales).answer(sales, option="undecided")
    assert "cancels" in flags(correction)
    waiting = next_case(correction.answer(sales))
    assert (Order.objects.get().is_cancelled, QuoteOutcome.objects.get().result) == (True, "undecided")
    assert [each.value for each in waiting.card.content.options] == ["won", "lost"]
    [reminder] = [card for card in waiting.wait(timedelta(11)).cards if card.kind == "tool_approval"]
    card_answers.answer(reminder, sales, {"verdict": "approve"})
    assert waiting.run().wait(timedelta(21)).card.topic == "quote_expired"
    assert [each.subject.split()[0] for each in mailoutbox] == ["Quotation", "Reminder:"]
    assert "attached" not in mailoutbox[1].body
    waiting.answer(sales, option="won", reason="Late").answer(sales, values={"boards": "45"}).answer(sales)
    assert Order.objects.values_list("boards", "is_cancelled").get() == (45, False)


def test_a_revision_ends_the_wait_that_was_taken_up_again(quote, won, sales, lead, mailoutbox):
    next_case(correct(won, sales).answer(sales, option="undecided").answer(sales))
    correct(won, sales)
    latest = next_case(correct(quote, sales).answer(lead)).answer(sales)
    assert ([each.case for each in still_open()], "-R2" in mailoutbox[1].subject) == ([latest.case], True)


def test_after_a_corrected_inquiry_each_button_leads_to_one_revision(inquiry, quote, sent, sales, lead, client):
    correction = with_another_bom(inquiry, sales)
    client.force_login(sales)
    page = client.get(correction.case.get_absolute_url()).text
    assert (f"/cases/{quote.case.pk}/correct/" in page, "Open the case" in page) == (True, False)
    [revision] = sent.run().answer(sales).child_cases
    assert (revision.case.corrects, revision.case.owner, sent.cards) == (quote.case, sales, [])
    assert revision.case.get_absolute_url() in client.get(sent.case.get_absolute_url()).text
    assert linked_cases.open_by_hand(correction.case.pk, sales, correction.case.links.get().pk) == revision.case
    assert by_boards(revision.run(), "material_cost")[45] == 20 + 90 * 3
    latest = next_case(revision.answer(lead))
    assert ([each.case for each in still_open()], "-R2" in latest.card.content.input["subject"]) == (
        [latest.case],
        True,
    )
    assert 'id="correct-quote"' not in client.get(correction.case.get_absolute_url()).text


def test_a_revision_that_is_given_up_can_be_opened_again_and_outlasts_the_follow_up(inquiry, sent, sales):
    with_another_bom(inquiry, sales)
    [first] = sent.run().answer(sales).child_cases
    case_controls.terminate(first.case.pk, sales, "Not yet")
    assert "ended without release" in str(sent.run().case.why)
    second = linked_cases.open_by_hand(sent.case.pk, sales, sent.case.links.get().pk)
    case_controls.terminate(sent.case.pk, sales, "Replaced")
    linked_cases.sweep()
    assert [each.case for each in still_open()] == [second]


def test_after_a_revision_is_given_up_the_first_quote_can_go_on(inquiry, sent, sales, mailoutbox):
    with_another_bom(inquiry, sales)
    [revision] = sent.run().answer(sales).child_cases
    case_controls.terminate(revision.case.pk, sales, "The old price holds")
    case_controls.redo(sent.run().case.pk, sales, ["quote_outdated"], "The old price holds")
    assert sent.run().answer(sales, option="go_on", reason="Agreed").card.topic == "quote_outcome"
    assert sent.answer(sales, option="lost", reason="Too late").answer(sales).case.released
    assert (still_open(), len(mailoutbox)) == ([], 1)


def test_a_changed_address_holds_for_the_reminder_and_the_revision(quote, sales, lead, mailoutbox):
    follow_up = next_case(quote).answer(sales, verdict="deny", comment="Wrong address")
    assert "Revise the quote" in str(follow_up.card.facts[-1].value)
    values = {"to": "orders@acme.example", "subject": "Our quote", "text": "It is attached."}
    follow_up.answer(sales).answer(sales, values=values).answer(sales)
    [reminder] = [card for card in follow_up.wait(timedelta(11)).cards if card.kind == "tool_approval"]
    assert reminder.content.input["to"] == "orders@acme.example"
    next_case(correct(quote, sales).answer(lead)).answer(sales)
    assert [each.to for each in mailoutbox] == [["orders@acme.example"]] * 2
