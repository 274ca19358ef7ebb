"""A case's invoice against the orders that it names, and whether the stored match still holds."""

from decimal import Decimal

from agents.activities.supplier_invoice.orders import documents, matching
from agents.activities.supplier_invoice.orders.findings import Match, Outcome, Tolerances
from agents.activities.supplier_invoice.queries import billed
from agents.activities.supplier_invoice.queries.cases import Facts
from agents.activities.supplier_invoice.steps import orders
from approvals.activities import versions
from approvals.models import Case
from approvals.shapes import Values
from ledger.finance import kinds
from ledger.purchasing.models import OrderLine


def match(case: Case, facts: Facts) -> Values | None:
    found = _match(case, facts)
    return found.model_dump(mode="json") if found else None


def have_changed(case: Case, facts: Facts) -> bool:
    """Once approvers have the draft, an exception that has shrunk or gone is no reason to start again."""
    details = facts["results"].get(orders.TOOL)
    if details is None and not case.submission:
        return False
    stored, found = orders.outcome_in(details or {}), facts["order_match"]
    if stored is None or found is None:
        return (stored is None) != (found is None)
    return _differs(stored, Match.model_validate(found), is_submitted=bool(case.submission))


def _differs(stored: Outcome, found: Match, *, is_submitted: bool) -> bool:
    unsettled = orders.next_question(found.problems, stored.consents)
    if stored.booking != found.booking:
        return True
    return bool(unsettled) if is_submitted else unsettled != stored.asked


def _match(case: Case, facts: Facts) -> Match | None:
    """None if there is nothing to match. A deposit bills no goods, and a superseded invoice is reversed at once."""
    invoice = facts["head"]
    if facts["is_reversal"] or not invoice or not invoice["supplier"] or invoice["net"] is None:
        return None
    if invoice["is_deposit"] or invoice["is_superseded"] or not OrderLine.objects.exists():
        return None
    document = documents.Reader(invoice["supplier"]).read(invoice, facts["invoice_line"])
    if not (document.orders or document.unknown_orders):
        return None
    standing = billed.of(document.orders, without=[case.number, *kinds.split(invoice["replaces"])])
    return matching.match(document, standing.lines, _tolerances(case, invoice), standing.unplaced)


def _tolerances(case: Case, invoice: Values) -> Tolerances:
    """Where the table gives no number, nothing is tolerated."""
    inputs = {name: invoice[name] for name in ("supplier", "currency")}
    ruled = versions.activity(case.version_id).decide("Tolerances", inputs).value
    given = ruled.items() if isinstance(ruled, dict) else ()
    return Tolerances.model_validate(
        {name: max(value, Decimal(0)) for name, value in given if isinstance(value, Decimal)}
    )
