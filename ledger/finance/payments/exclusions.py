"""Why no run may pay an invoice. A proposal leaves it out for these reasons, and a release refuses it for them."""

from typing import cast

from django.db.models import F, Q

from ledger.finance.models import Invoice
from ledger.finance.payments import versions
from ledger.finance.reports import sums
from ledger.messages import Message, msg

# UNTDID 4461: cash, cards, and an online payment service.
_PAID_AT_ONCE = frozenset({"10", "48", "54", "55", "68"})


def of(invoice: Invoice) -> Message | None:
    if (hold := getattr(invoice, "hold", None)) and hold.active:
        return cast("Message", hold.explanation)
    if invoice.is_direct_debit:
        return msg("The supplier collects it by direct debit.")
    if invoice.payment_means in _PAID_AT_ONCE:
        return msg("It is already paid, by card, online or in cash.")
    if not invoice.supplier.active:
        return msg("The supplier is no longer active.")
    return None


def is_paid_without_run(invoice: Invoice) -> bool:
    return invoice.is_direct_debit or invoice.payment_means in _PAID_AT_ONCE


def overpaid() -> list[Invoice]:
    """Those that were paid and then reversed, and whose money has not come back or been set off."""
    settled = sums.total(F("allocations__amount") + F("allocations__discount"), Q(allocations__entry__reversal=None))
    reversed_ones = Invoice.objects.filter(is_reversed=True, allocations__isnull=False)
    return list(reversed_ones.annotate(settled=settled).filter(settled__gt=0).order_by("pk"))


def must_offset(paid: Invoice, invoice: Invoice, earlier: list[Invoice]) -> bool:
    """Whether what was paid for a reversed invoice must be recovered before this one, with those versions, is paid."""
    return paid in earlier or versions.has_same_number(paid, invoice) or is_same_creditor(paid, invoice)


def is_same_creditor(one: Invoice, other: Invoice) -> bool:
    return (one.supplier_id, one.currency) == (other.supplier_id, other.currency)


def paid_before(earlier: Invoice) -> Message:
    return msg(
        "%(number)s from %(seller)s was paid and then reversed. That money must first be refunded or set off.",
        number=earlier.number,
        seller=earlier.seller_name,
    )
