"""Statements for the demo's company. Those of `demo --post` clear its payment run."""

from collections.abc import Sequence
from decimal import Decimal
from typing import NamedTuple

from django.contrib.auth.models import User
from django.core.files.base import ContentFile
from django.db import transaction
from django.template.loader import render_to_string
from django.utils import timezone

from agents.activities import past_cases
from agents.testing import CaseDriver
from approvals.models import Case
from approvals.services import new_cases
from ledger.finance.models import Invoice, Payment

_ACTIVITY = "bank_statement"
_OPENING = Decimal("48250.00")


class _Debit(NamedTuple):
    amount: str
    text: str
    party: str = ""
    reference: str = "NOTPROVIDED"
    code: str = "ESCT"


@transaction.atomic
def post() -> None:
    """One that is posted, and one with a question. Only while all invoices are samples."""
    people = list(User.objects.filter(username__in=["clerk", "approver1"], is_active=True))
    clerk = User.objects.filter(username="clerk", is_active=True, groups__name="payables").first()
    others = Invoice.objects.exclude(seller_name__startswith="Example ", number__startswith="P-")
    payments = list(
        Payment.objects.in_state(Payment.State.IN_TRANSIT).filter(method=Payment.Method.SEPA).order_by("pk")
    )
    if not (clerk and payments) or others.exists() or Case.objects.filter(activity=_ACTIVITY).exists():
        return
    account = payments[0].run.account
    first, *rest = (_Debit(str(each.amount), each.remittance, each.payee, each.reference) for each in payments)
    with past_cases.days_ago(2) as past:
        debits = [first, _Debit("12.90", "Account fee", code="CHRG")]
        files = {"statement-1.xml": _statement(account, _OPENING, debits)}
        past.answer(CaseDriver.open(clerk, _ACTIVITY, files=files), people, hours=1)
    rent = _Debit("2400.00", "Rent, hall 2", "Example Properties GmbH")
    content = _statement(account, _closing(_OPENING, debits), [*rest, rent])
    new_cases.open_case(clerk, _ACTIVITY, files=[ContentFile(content, "statement-2.xml")])


def _closing(opening: Decimal, debits: Sequence[_Debit]) -> Decimal:
    return opening - sum(Decimal(each.amount) for each in debits)


def _statement(account: str, opening: Decimal, debits: Sequence[_Debit]) -> bytes:
    balances = [("OPBD", str(opening)), ("CLBD", str(_closing(opening, debits)))]
    values = {"account": account, "day": str(timezone.localdate()), "balances": balances, "debits": debits}
    return render_to_string("bank_statement/sample.xml", values).encode()
