import pytest

from ledger.finance import periods
from ledger.finance.models import Invoice, JournalEntry
from tests.ledger.finance.books import controller, invoice_draft, march, post, release, reversal_draft
from tests.ledger.finance.races import race

pytestmark = [pytest.mark.postgres, pytest.mark.django_db(transaction=True)]


def test_two_drafts_of_one_invoice_post_once():
    one, other = invoice_draft("A"), invoice_draft("B")
    assert race(lambda: release(one), lambda: release(other)) == "duplicate"
    assert (Invoice.objects.count(), JournalEntry.objects.count()) == (1, 1)


def test_two_reversals_of_one_entry_post_once():
    post()
    one, other = reversal_draft(), reversal_draft(reference="other")
    assert race(lambda: release(one), lambda: release(other)) == "already_reversed"
    assert JournalEntry.objects.count() == 2


def test_a_release_behind_a_closing_is_refused():
    draft, period, user = invoice_draft(), march(), controller()
    assert race(lambda: periods.close(period, user), lambda: release(draft)) == "closed_period"
    assert not JournalEntry.objects.exists()


def test_a_closing_waits_for_a_release_under_way():
    draft, period, user = invoice_draft(), march(), controller()
    seen_at_closing = race(lambda: release(draft), lambda: periods.close(period, user) and JournalEntry.objects.count())
    assert seen_at_closing == 1
