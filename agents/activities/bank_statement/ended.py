"""Money that moves for a payment that has ended here. Such a payment keeps its state, so only the booking tells."""

from collections.abc import Iterator, Sequence
from decimal import Decimal

from agents.activities.bank_statement.bookings import Kind, ids_in
from approvals.shapes import Values
from ledger.db import stored
from ledger.finance.models import Payment


def payments(bookings: Sequence[Values]) -> Iterator[tuple[Values, Payment]]:
    """Money out is a cancelled transfer that the bank carried out. Money in is one that came back after all."""
    settling = [each for each in bookings if each["kind"] == Kind.INVOICE]
    named = [ids_in(each.get("text") or "", (each.get("references") or "").splitlines()) for each in settling]
    found = {
        each.reference: each
        for batch in stored.batches({name for own in named for name in own})
        for each in Payment.objects.in_state(*Payment.ENDED).filter(reference__in=batch)
    }
    for row, names in zip(settling, named, strict=True):
        for each in (found[name] for name in names if name in found):
            if Decimal(row["amount"]) > 0 or each.state == Payment.State.CANCELLED:
                yield row, each
                break
