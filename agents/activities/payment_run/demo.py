"""Runs for the past invoices of `demo --post`. Plain `serve --demo` has posted nothing, so it has nothing to pay."""

from django.contrib.auth.models import User
from django.db import transaction
from django.utils import timezone

from agents.activities import past_cases
from agents.activities.payment_run import runs
from agents.testing import CaseDriver
from approvals.models import Case
from approvals.services import new_cases
from ledger.finance.models import Invoice


@transaction.atomic
def post() -> None:
    """One run whose money is in transit, and one that waits for its approvers. Only while all invoices are samples."""
    people = list(User.objects.filter(username__in=["clerk", "approver1", "approver2"], is_active=True))
    clerk = User.objects.filter(username="clerk", is_active=True, groups__name="payables").first()
    others = Invoice.objects.exclude(seller_name__startswith="Example ", number__startswith="P-")
    if not (clerk and Invoice.objects.exists()) or others.exists():
        return
    if Case.objects.filter(activity=runs.ACTIVITY).exists():
        return
    with past_cases.days_ago(3) as past:
        past.answer(CaseDriver.open(clerk, runs.ACTIVITY, {"due_by": str(timezone.localdate())}), people, hours=2)
    new_cases.open_case(clerk, runs.ACTIVITY)
