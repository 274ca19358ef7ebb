"""A hold, and what was paid, follow an invoice through its corrections."""

from datetime import date
from decimal import Decimal
from importlib import import_module

import pytest
from django.apps import apps
from django.utils import translation

from ledger.finance.models import Invoice, Payment, PaymentHold
from ledger.finance.payments import holds
from ledger.finance.payments.postings import Postings
from ledger.text.formats import said
from tests.ledger.finance import entries, paying
from tests.ledger.finance.paying import DAY, DISCOUNT, OTHER, invoice, left_out, owed, run

MAY = date(2026, 5, 1)


@pytest.fixture(autouse=True)
def _company(_books):
    paying.set_up()


def replace(old, new, net="100", tax="19", **values):
    entries.reverse(old)
    invoice(new, net, tax, replaces=old, type_code="384", **values)


def hold(reference, reason="Damaged"):
    holds.hold(Invoice.objects.get(reference=reference), reason, "clerk")


def collect(reference, amount):
    rows = Postings(f"ST-{reference}")
    rows.settle(paying.item(reference), DAY, Decimal(amount), Decimal(amount))
    paying.release(rows)


def upgrade():
    import_module("ledger.finance.migrations.0011_payment_guards").hold_earlier_invoices(apps, None)
    import_module("ledger.finance.migrations.0014_hold_reversed_invoices").hold_reversed_invoices(apps, None)


def test_an_invoice_that_was_reversed_before_the_upgrade_is_held_when_it_is_posted_again():
    invoice("A")
    entries.reverse("A")
    upgrade()
    invoice("A2", number="A")
    invoice("B", "200", "38")
    assert (left_out(), run()) == ({"A2": PaymentHold.AFTER_UPGRADE.id}, ["238.00"])


def test_the_upgrades_reason_is_shown_in_the_readers_language():
    invoice("A")
    upgrade()
    explanation = PaymentHold.objects.get().explanation
    assert explanation == PaymentHold.UPGRADE
    with translation.override("zh-hans"):
        assert said(explanation) == translation.gettext(PaymentHold.UPGRADE.id)


def test_an_invoice_is_held_that_was_posted_again_before_the_first_was_reversed():
    invoice("A")
    hold("A")
    invoice("A2", number="A", supplier="S2")
    entries.reverse("A")
    assert left_out() == {"A2": "Held by clerk: Damaged"}


def test_a_hold_follows_a_chain_of_corrections_and_binds_a_further_charge():
    invoice("A")
    hold("A")
    replace("A", "B", "110", "20.90")
    replace("B", "C", "120", "22.80")
    invoice("D", "10", "1.90", type_code="384", is_difference=True, preceding_numbers="C")
    assert left_out() == dict.fromkeys("CD", "Held by clerk: Damaged")


def test_a_hold_ends_for_good_once_the_books_have_the_payment():
    invoice("A")
    upgrade()
    collect("A", 119)
    replace("A", "A2", "200", "38", number="A")
    assert run() == ["119.00"]
    entries.reverse("A2")
    invoice("A3", "300", "57", number="A", type_code="384")
    assert (run("PAY-2"), owed()) == (["119.00"], {})


def test_a_correction_of_a_direct_debit_that_names_no_means_is_held():
    invoice("A", is_direct_debit=True)
    replace("A", "B")
    assert (left_out(), run()) == ({"B": PaymentHold.COLLECTED.id}, [])


@pytest.mark.parametrize("values", [{"is_direct_debit": True}, {"due_date": "2026-12-01"}, {"bank_accounts": ""}])
def test_what_was_paid_goes_to_the_correction_and_not_to_another_invoice(values):
    invoice("A")
    collect("A", 119)
    replace("A", "A2", "150", "28.50", **values)
    invoice("B", "1000", "190")
    assert (run(), owed()) == (["0.00", "1190.00"], {"A2": "59.50"})


def test_what_was_paid_beyond_a_held_correction_is_set_off_against_the_rest():
    invoice("A")
    run()
    replace("A", "A2", "50", "9.50")
    hold("A2")
    invoice("B", "1000", "190")
    assert (left_out(), run("PAY-2"), owed()) == ({}, ["0.00", "1130.50"], {})


def test_what_was_paid_is_set_off_in_the_transfer_of_the_correction():
    invoice("A")
    run()
    invoice("B", "1000", "190", bank_accounts=OTHER, due_date="2026-03-01")
    replace("A", "A2", "150", "28.50")
    assert run("PAY-2") == ["1190.00", "59.50"]


def test_a_discount_is_kept_through_two_corrections():
    invoice("A", **DISCOUNT)
    assert run(due_by=date.max) == ["116.62"]
    replace("A", "B", "110", "20.90", **DISCOUNT)
    replace("B", "C", day="2026-03-03", **DISCOUNT)
    assert (run("PAY-2", day=MAY), owed(), paying.balances()["5900"]) == (["0.00"], {}, "-2.00")


def test_a_correction_in_another_currency_and_with_another_number_waits_for_the_refund():
    invoice("A")
    run()
    replace("A", "B", "130", "0", code=None, currency="USD", rate="0.9")
    assert ("was paid and then reversed" in left_out()["B"], run("PAY-2")) == (True, [])


def test_a_payment_that_comes_back_after_a_correction_goes_to_the_corrections_account():
    invoice("A")
    run()
    replace("A", "A2", bank_accounts=OTHER)
    assert run("PAY-2") == ["0.00"]
    paying.release(paying.cancelling())
    hold("A")
    assert left_out() == {"A": "Held by clerk: Damaged"}
    holds.let_go(Invoice.objects.get(reference="A"), "clerk")
    assert (run("PAY-3"), owed(), Payment.objects.latest("pk").account) == (["119.00"], {}, OTHER)


def come_back_after_a_correction():
    """A is owed again, for B."""
    paying.change_supplier(bank_accounts=paying.THEIRS)
    invoice("A")
    run()
    replace("A", "B", "120", "22.80")
    assert run("PAY-2") == ["23.80"]
    paying.release(paying.booking())
    paying.release(paying.cancelling(state="returned", reason="AC04"))


@pytest.mark.parametrize("on_file", [OTHER, f"{paying.THEIRS}, {OTHER}"])
@pytest.mark.parametrize(
    ("net", "tax", "values", "paid"),
    [
        ("120", "22.80", {}, "119.00"),
        ("120", "22.80", {"due_date": "2026-12-01"}, "119.00"),
        ("110", "20.90", {"payment_reference": "RF18539007547034"}, "107.10"),
        ("200", "38", {}, "214.20"),
    ],
)
def test_one_run_pays_what_came_back_once_the_correction_has_the_new_account(on_file, net, tax, values, paid):
    come_back_after_a_correction()
    paying.change_supplier(bank_accounts=on_file)
    replace("B", "C", net, tax, bank_accounts=OTHER, **values)
    run("PAY-3")
    sent = Payment.objects.filter(run__reference="PAY-3").exclude(amount=0)
    assert [(str(each.amount), each.account) for each in sent] == [(paid, OTHER)]
    assert (owed(), run("PAY-4", due_by=date.max)) == ({}, [])


def test_what_came_back_names_the_invoice_to_correct_and_waits_while_that_is_done():
    come_back_after_a_correction()
    assert left_out(doubted={"B": "INV-9"}) == {"A": "It is being reversed or replaced in INV-9."}
    paying.change_supplier(bank_accounts=OTHER)
    assert left_out()["A"].endswith("record. This is owed for invoice B, so correct that one.")


def test_what_came_back_stays_held_through_a_further_correction():
    come_back_after_a_correction()
    hold("A")
    replace("B", "C", "120", "22.80", bank_accounts=OTHER)
    assert (left_out(), run("PAY-3")) == ({"A": "Held by clerk: Damaged"}, ["0.00"])
    holds.let_go(Invoice.objects.get(reference="A"), "clerk")
    assert (run("PAY-4"), owed()) == (["119.00"], {})
