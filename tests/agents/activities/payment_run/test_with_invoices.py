"""Runs beside the cases of supplier invoices, and in the demo."""

import pytest
from django.urls import reverse

from agents import testing
from agents.activities.payment_run import demo
from agents.activities.payment_run.web import overview
from agents.activities.supplier_invoice import demo as invoices
from agents.testing import CaseDriver
from approvals.models import Case
from ledger.finance.models import Invoice, Payment
from ledger.finance.payments import holds
from tests.agents.activities.supplier_invoice.documents import ubl
from tests.agents.activities.supplier_invoice.papers import Paper
from tests.agents.activities.supplier_invoice.payables import Office, flags, signed_in
from tests.company import set_up_books
from tests.ledger.finance import paying


@pytest.fixture
def office(db):
    testing.publish("agents.activities.supplier_invoice", "agents.activities.payment_run")
    return Office()


def test_a_correction_of_a_paid_invoice_warns_and_only_the_difference_is_paid(office):
    set_up_books(bank_accounts=paying.OURS)
    supplier = office.supplier(bank_accounts=paying.THEIRS)
    office.post(Paper("R-1", 100).xml())
    office.accept(CaseDriver.open(office.clerk, "payment_run"))
    assert "Paid" in signed_in(office.clerk).get(reverse("supplier_statement", args=[supplier.pk])).text
    correction = office.prepare(office.open(Paper("R-2", 150, 384, names=("R-1",), day="2026-03-03").xml()))
    assert "The payment stands, and the next run sets it off. R-1" in " ".join(flags(correction))
    office.accept(correction)
    [payment] = office.accept(CaseDriver.open(office.clerk, "payment_run")).released("finance.payment")
    assert (payment["amount"], payment["remittance"], paying.owed()) == ("59.50", "R-2, less R-1", {})


def test_an_invoice_leaves_the_run_while_it_is_being_reversed(office):
    set_up_books(bank_accounts=paying.OURS)
    office.supplier(bank_accounts=paying.THEIRS)
    posted = office.post(Paper("R-1", 100).xml())
    run = CaseDriver.open(office.clerk, "payment_run")
    office.correct(posted)
    assert (run.run().card.topic, run.drafted("finance.payment")) == ("nothing", [])


def test_a_corrected_invoice_takes_over_the_hold(office):
    set_up_books(bank_accounts=paying.OURS)
    office.supplier(bank_accounts=paying.THEIRS)
    office.post(Paper("R-1", 100).xml())
    holds.hold(Invoice.objects.get(), "Paid by hand", "upgrade")
    office.post(Paper("R-2", 150, 384, names=("R-1",), day="2026-03-03").xml())
    assert [str(each.reason) for each in paying.propose().left_out] == ["Held by upgrade: Paid by hand"]


def test_a_run_names_who_entered_a_change_of_account(office):
    set_up_books(bank_accounts=paying.OURS)
    office.supplier(bank_accounts=paying.OTHER)
    case = office.open(ubl().replace("de00 1111", paying.THEIRS))
    assert case.card.topic == "invoice_payment"
    case.answer(office.clerk, option="update", reason="Confirmed by phone")
    office.accept(office.prepare(case))
    [transfer] = overview.of(run := CaseDriver.open(office.clerk, "payment_run").case).transfers
    assert [(each.prepared_by, each.by) for each in transfer.account_changes] == [(["clerk"], "approver2")]
    page = signed_in(office.approver).get(reverse("case", args=[run.pk]), {"panel": "summary"}).text
    assert "prepared by clerk, and approver2 approved it last" in page


def test_the_demo_has_one_run_in_transit_and_one_to_approve(office):
    invoices.install()
    invoices.post()
    demo.post()
    demo.post()
    paid, waiting = Case.objects.filter(activity="payment_run").order_by("number")
    assert (paid.released, Payment.objects.in_state("in_transit").filter(method="sepa").count()) == (True, 2)
    run = CaseDriver(waiting).run()
    assert (run.card.kind, flags(run)) == ("acceptance", [])
    assert len(run.drafted("finance.allocation")) == 3
