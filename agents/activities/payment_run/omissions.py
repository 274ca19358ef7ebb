"""What a run leaves out, and why: as things stand while it is open, and afterwards as they stood at its release."""

from decimal import Decimal

from pydantic import Field

from approvals.cases import kept
from approvals.models import Case
from approvals.shapes import Shape
from ledger.finance.payments.proposal import Proposal
from ledger.messages import Text

MOST_KEPT = 1000


class LeftOut(Shape):
    invoice: str
    number: str
    supplier_name: str
    currency: str
    open: Decimal = Field(description="What stays open, after any part that the run sets off.")
    reason: Text
    is_fault: bool = Field(description="It is due, and no run will pay it until something is mended.")


def of(proposal: Proposal) -> list[LeftOut]:
    """Faults first, and then the oldest due."""
    remaining = proposal.remaining()
    return [
        LeftOut(
            invoice=item.invoice.reference,
            number=item.invoice.number,
            supplier_name=item.invoice.supplier.name,
            currency=item.invoice.currency,
            open=remaining[item],
            reason=reason,
            is_fault=is_fault,
        )
        for item, reason, is_fault in sorted(proposal.left_out, key=lambda e: (not e.is_fault, e.item.due_date))
    ]


def at_release(case: Case) -> tuple[list[LeftOut], int]:
    """The first of them, and how many there were."""
    found = kept.of(case).get("left_out", {})
    return [*map(LeftOut.model_validate, found.get("items", []))], int(found.get("count", 0))
