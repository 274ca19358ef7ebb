"""Holding an invoice, and what follows for the runs that are open."""

from django.contrib.auth.models import User

from agents.activities.payment_run import runs
from agents.activities.supplier_invoice.web import finance_access
from approvals.models import Case
from approvals.services import reviews
from ledger.finance.models import Invoice
from ledger.finance.payments import holds
from ledger.messages import msg
from ledger.refusals import ForbiddenError


def require(user: User) -> None:
    if not finance_access.may_hold(user):
        raise ForbiddenError(msg("Only those who prepare or approve payment runs may hold an invoice or let it go."))


def change(invoice: Invoice, user: User, *, is_held: bool, reason: str) -> None:
    if is_held:
        holds.hold(invoice, reason, user.username)
    else:
        holds.let_go(invoice, user.username)
    _review_runs()


def let_go_all(invoices: list[Invoice], user: User) -> None:
    holds.let_go_all(invoices, user.username)
    _review_runs()


def _review_runs() -> None:
    waiting = Case.objects.filter(activity=runs.ACTIVITY).exclude(status=Case.Status.FINISHED)
    reviews.review(list(waiting.order_by("opened_at").values_list("pk", flat=True)))
