"""Acceptances that meet on PostgreSQL. The first holds its transaction open until the second waits for it."""

import pytest
from django.utils import timezone

from agents import testing
from agents.activities.payment_run import runs
from agents.testing import CaseDriver
from approvals.services import card_answers
from ledger.finance.models import BankEntry, Payment
from tests.agents.activities.bank_statement.banking import NEXT, bring, fee, standing, states
from tests.agents.activities.bank_statement.files import camt, entry, mt940
from tests.ledger.finance.paying import THEIRS, invoice, owed
from tests.ledger.finance.races import race

pytestmark = [pytest.mark.postgres, pytest.mark.django_db(transaction=True)]


def acceptance(case, user):
    card = case.card
    return lambda: card_answers.answer(card, user, {"verdict": "accept", "digest": card.content.digest})


@pytest.fixture
def run(office):
    """For invoice R-100, and accepted by one of two."""
    testing.publish("agents.activities.payment_run")
    invoice("R-100")
    return CaseDriver.open(office.clerk, "payment_run").answer(office.approver)


def test_two_statements_with_the_same_entries_accepted_at_once_post_once(office):
    one = bring(office, camt(fee(), fee()))
    other = bring(office, mt940(*[":61:260312D5,00NCHGNONREF"] * 2, closing="990,00"))
    assert race(acceptance(one, office.approver), acceptance(other, office.second)) == "stale"
    assert (one.case.released, other.run().card.topic) == (True, "nothing")
    assert (BankEntry.objects.count(), standing("1000", "6800")) == (2, ["990.00", "10.00"])


def test_of_a_longer_statement_that_waited_only_the_rest_is_posted(office):
    one, other = bring(office, camt(fee())), bring(office, camt(fee(), fee("-7", day=NEXT), day=NEXT))
    assert race(acceptance(one, office.approver), acceptance(other, office.second)) == "stale"
    office.accept(other.run())
    assert standing("1000", "3900", "6800") == ["988.00", "-1000.00", "12.00"]


@pytest.mark.parametrize("is_booked_first", [True, False])
def test_a_transfer_that_is_cancelled_as_the_bank_books_it_is_paid_once(office, run, is_booked_first):
    run.answer(office.second)
    cancellation = office.correct(run).answer(office.clerk, values={"reason": "Refused"}).answer(office.approver)
    statement = bring(office, camt(entry("-119", reference=Payment.objects.get().reference)))
    booking, cancelling = acceptance(statement, office.approver), acceptance(cancellation.run(), office.second)
    if is_booked_first:
        assert race(booking, cancelling) == "stale"
        assert (cancellation.run().card.topic, states()) == ("too_late", ["booked"])
    else:
        assert race(cancelling, booking) == "stale"
        office.accept(statement.run())
        assert states() == ["cancelled"]
    assert (owed(), standing("1000", "1090", "2000")) == ({}, ["881.00", None, None])


@pytest.mark.parametrize("is_run_first", [True, False])
def test_an_invoice_that_a_statement_settles_as_a_run_is_released_is_paid_once(office, run, monkeypatch, is_run_first):
    # As when both are prepared in the same instant, so that neither sees the other.
    monkeypatch.setattr(runs, "_taken", lambda _: {})
    today = str(timezone.localdate())
    statement = bring(office, camt(entry("-119", iban=THEIRS, text="R-100", day=today), day=today))
    settling, releasing = acceptance(statement, office.approver), acceptance(run, office.second)
    if is_run_first:
        assert race(releasing, settling) == "stale"
        office.accept(statement.run())
        assert states() == ["booked"]
    else:
        assert race(settling, releasing) == "stale"
        assert (run.run().card.topic, states()) == ("nothing", [])
    assert (owed(), standing("1000", "1090", "2000")) == ({}, ["881.00", None, None])
