"""The part of a case's summary that sets the invoice beside its order and the receipts."""

from django.contrib.auth.models import User
from django.utils.translation import gettext_lazy as _

from agents.activities.supplier_invoice.orders.findings import Comparison, Outcome
from agents.activities.supplier_invoice.queries.cases import latest_details
from agents.activities.supplier_invoice.steps import orders as order_steps
from agents.activities.supplier_invoice.web import orders
from approvals.models import Case
from approvals.shapes import Values
from ledger.purchasing import numbers
from ledger.purchasing.models import OrderLine

_LABELS = {
    "closed": _("The order is closed"),
    "not_ordered": _("Not on the order"),
    "guessed": _("Named otherwise"),
    "unit": _("Another unit"),
    "packs": _("Another unit"),
    "price": _("Above the price"),
    "over_ordered": _("More than ordered"),
    "not_received": _("Not received"),
    "over_credited": _("More than billed"),
    "unclear_credit": _("Goods or price"),
}


def of(case: Case, user: User) -> Values | None:
    """As it stood when the invoice was matched."""
    details = latest_details(Case.objects.filter(pk=case.pk), order_steps.TOOL).get(case.number, {})
    if (outcome := order_steps.outcome_in(details)) is None or not outcome.comparisons:
        return None
    own = OrderLine.objects.filter(order__in=outcome.orders, buyer=user.username)
    linked = outcome.orders if orders.reads_all(user) else set(own.values_list("order", flat=True))
    return {
        "orders": [(each, numbers.key(each) if each in linked else "") for each in outcome.orders],
        "is_clean": not outcome.excesses,
        "rows": [_row(each, outcome) for each in outcome.comparisons],
        "further": outcome.lines - len(outcome.comparisons),
    }


def _row(line: Comparison, outcome: Outcome) -> Values:
    return {
        "line": line,
        "price": round(abs(line.amount / line.quantity), 6) if line.quantity else None,
        "unit": line.ordered.unit if line.ordered else "",
        "problems": [_LABELS[each] for each in line.problems],
        "order": line.ordered.order if line.ordered and len(outcome.orders) > 1 else "",
    }
