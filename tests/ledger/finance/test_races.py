"""Each race is run in a fixed order: the first holds its transaction open until the second waits for it."""

import time
from concurrent.futures import ThreadPoolExecutor

import pytest
from django.db import connection, transaction

from ledger.finance import periods
from ledger.finance.models import Invoice, JournalEntry
from ledger.refusals import RefusalError
from tests.ledger.finance.books import controller, invoice_draft, march, post, release, reversal_draft

pytestmark = [pytest.mark.postgres, pytest.mark.django_db(transaction=True)]


def race(first, second):
    """What `second` returns, or the code of its refusal."""
    with ThreadPoolExecutor(1) as pool:
        with transaction.atomic():
            first()
            outcome = pool.submit(on_its_own_connection, second)
            while not someone_waits():
                assert not outcome.done(), "The second did not wait for the first."
                time.sleep(0.01)
        return outcome.result()


def on_its_own_connection(action):
    try:
        return action()
    except RefusalError as refusal:
        return refusal.code
    finally:
        connection.close()


def someone_waits():
    with connection.cursor() as cursor:
        cursor.execute("SELECT 1 FROM pg_locks WHERE NOT granted AND pg_backend_pid() = ANY(pg_blocking_pids(pid))")
        return cursor.fetchone()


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
