"""Payment runs and the bank's answers, released as their cases would release them."""

import uuid
from datetime import date

from django.utils import timezone

from ledger import releases
from ledger.drafts import Row
from ledger.finance.models import Invoice, Payment
from ledger.finance.payments import items
from ledger.finance.payments.postings import Postings
from ledger.finance.payments.proposal import Proposal, Terms
from ledger.finance.posting import Leg
from ledger.finance.reports.payables import Payables
from ledger.finance.reports.trial_balance import trial_balances
from ledger.models import Draft
from tests.company import set_up_company
from tests.ledger.finance import books, entries

OURS, THEIRS, OTHER = "DE89370400440532013000", "DE02120300000000202051", "AT611904300234573201"
DAY = date(2026, 3, 10)
DISCOUNT = {"discount_percent": "2", "discount_until": "2026-03-12", "due_date": "2026-04-30"}


def set_up():
    """After `books.open_books`."""
    set_up_company(bank_accounts=OURS)


def invoice(reference, net="100", tax="19", **values):
    entries.invoice(reference, net, tax, **{"bank_accounts": THEIRS} | values)


def change_supplier(code="S1", **values):
    releases.upsert("finance.supplier", [Row({"code": code}, values)], "admin")


def propose(reference="PAY-1", day=DAY, **terms):
    stated = {"account": OURS, "pay_on": day, "due_by": day, "today": day, "opened_at": timezone.now()} | terms
    return Proposal(Terms(reference, **stated))


def left_out(**terms):
    return {each.item.invoice.reference: str(each.reason) for each in propose("PAY-9", **terms).left_out}


def run(reference="PAY-1", **terms):
    """The amounts of its transfers."""
    release(propose(reference, **terms).rows())
    return [str(each.amount) for each in Payment.objects.filter(run__reference=reference).order_by("pk")]


def draft(postings):
    made = Draft.objects.create(id=uuid.uuid4())
    for address, rows in postings.tables.items():
        if rows:
            books.write(made, address.removeprefix("finance."), *rows)
    return made


def release(postings):
    books.release(draft(postings))


def cancelling(reference="PAY-1-1", state="cancelled", reason="Refused"):
    rows, payment = Postings(f"{reference}-{state}"), Payment.objects.get(reference=reference)
    legs = [Leg("bank", "1000", payment.base_amount), Leg("in_transit", "1090", -payment.base_amount)]
    rows.undo(payment, state, DAY, reason, rows.add(DAY, "EUR", "Statement", legs) if state == "returned" else None)
    return rows


def booking(reference="PAY-1-1"):
    rows, payment = Postings(f"{reference}-booked"), Payment.objects.get(reference=reference)
    legs = [Leg("in_transit", "1090", payment.base_amount), Leg("bank", "1000", -payment.base_amount)]
    rows.mark(payment, "booked", DAY, entry=rows.add(DAY, "EUR", "Statement", legs))
    return rows


def item(reference):
    return items.of(Invoice.objects.filter(reference=reference))[0]


def owed():
    """By invoice, in the base currency."""
    return {row["invoice"]: str(row["open"]) for row in Payables().items()}


def balances():
    return {each.code: str(each.balance) for found in trial_balances()[:1] for each in found.accounts if each.balance}
