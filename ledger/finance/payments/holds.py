"""Keeping an invoice out of payment runs, and letting it go. Both are on the trail."""

from decimal import Decimal

from django.db import transaction
from django.db.models import Q

from ledger import locks, releases
from ledger.db import stored
from ledger.dictionary import Values
from ledger.drafts import Row
from ledger.finance import lock_rules
from ledger.finance.currencies import ZERO
from ledger.finance.models import Allocation, Invoice, JournalEntry, PaymentHold
from ledger.finance.payments import exclusions, items, versions
from ledger.messages import msg
from ledger.refusals import RefusalError

_HOLD = "finance.payment_hold"
_CORRECTION = "correction"


@transaction.atomic
def hold(invoice: Invoice, reason: str, actor: str) -> None:
    """Waits for a run that is being released, and then says if that has paid the invoice."""
    locks.hold([lock_rules.BOOKS])
    if not reason.strip():
        problem = msg("Say why the invoice is held.")
        raise RefusalError(problem, code="invalid", fields={"reason": problem})
    [item] = items.of([invoice])
    if not item.open or (item.invoice.is_reversed and item.open < 0):
        message = msg("Invoice %(number)s is paid or reversed, so there is nothing to hold.", number=invoice.number)
        raise RefusalError(message, code="not_open")
    values = {"reason": reason, "held_by": actor, "active": True}
    releases.upsert(_HOLD, [Row({"invoice": _bearer(item.invoice).reference}, values)], actor)


def of(invoice: Invoice) -> PaymentHold | None:
    """The one that is active."""
    found: PaymentHold | None = getattr(_bearer(invoice), "hold", None)
    return found if found and found.active else None


def let_go(invoice: Invoice, actor: str) -> None:
    let_go_all([invoice], actor)


def let_go_all(invoices: list[Invoice], actor: str) -> None:
    held = PaymentHold.objects.filter(invoice__in=[*map(_bearer, invoices)]).values_list(
        "invoice__reference", flat=True
    )
    releases.upsert(_HOLD, [Row({"invoice": each}, {"active": False}) for each in held], actor)


def pass_on(released: list[Invoice]) -> None:
    """An invoice takes over the hold of the one that it corrects, or that was reversed to be posted again as it."""
    wanted = versions.is_reversed()
    if any(each.is_difference for each in released):
        wanted |= Q(hold__active=True)
    near = list(versions.near(released).filter(wanted).select_related("hold"))
    reversed_ones = versions.Versions(each for each in near if each.is_reversed)
    for invoice in released:
        found = [_taken_over(each, invoice) for each in reversed_ones.previous(invoice)]
        if invoice.is_difference and invoice.signed_payable > 0:
            found += [_shared(each) for each in near if versions.names(invoice, each)]
        if (values := next(filter(None, found), None)) and not PaymentHold.objects.filter(invoice=invoice).exists():
            releases.upsert(_HOLD, [Row({"invoice": invoice.reference}, values)], _CORRECTION)


def pass_on_reversed(released: list[JournalEntry]) -> None:
    """An invoice may be posted again first, and reversed afterwards."""
    if not (originals := [each.reverses_id for each in released if each.reverses_id]):
        return
    found = Invoice.objects.select_related("hold")
    gone = [each for batch in stored.batches(originals) for each in found.filter(entry__in=batch)]
    if gone := [each for each in gone if hasattr(each, "hold") or exclusions.is_paid_without_run(each)]:
        standing = versions.near(gone).filter(is_reversed=False, hold=None)
        if later := [each for each in standing if any(versions.follows(old, each) for old in gone)]:
            pass_on(later)


def likely_paid(invoice: Invoice, still_open: Decimal) -> Decimal:
    """What a held invoice was paid with, if it was. A correction's is the amount of its version at the upgrade."""
    held = of(invoice)
    if not (held and held.own_reason == PaymentHold.AFTER_UPGRADE) or still_open != invoice.signed_payable:
        return still_open
    near = versions.near([invoice]).filter(versions.is_reversed()).select_related("hold")
    earlier = (each for each in versions.Versions(near).earlier(invoice) if hasattr(each, "hold"))
    original = next((each for each in earlier if each.hold.own_reason == PaymentHold.UPGRADE), invoice)
    is_comparable = original.currency == invoice.currency and original.signed_payable * still_open > 0
    return original.signed_payable if is_comparable else still_open


def _bearer(invoice: Invoice) -> Invoice:
    return versions.owed_for([invoice]).get(invoice, invoice)


def _taken_over(earlier: Invoice, invoice: Invoice) -> Values | None:
    held = getattr(earlier, "hold", None)
    if held and held.active and not held.own_reason:
        values = {"reason": held.reason, "held_by": held.held_by}
    elif held and held.active:
        reason = held.AFTER_UPGRADE if held.own_reason == held.UPGRADE else held.own_reason
        values = {"reason": reason.id, "held_by": _CORRECTION}
    elif exclusions.is_paid_without_run(earlier) and not exclusions.is_paid_without_run(invoice):
        values = {"reason": PaymentHold.COLLECTED.id, "held_by": _CORRECTION}
    else:
        return None
    return None if _was_paid(earlier) and not _is_owed_again(invoice) else values


def _shared(original: Invoice) -> Values | None:
    """A further charge is in dispute while its invoice is, but it was never paid along with that."""
    held = getattr(original, "hold", None)
    return {"reason": held.reason, "held_by": held.held_by} if held and held.active and not held.own_reason else None


def _was_paid(reversed_one: Invoice) -> bool:
    """Then the books have its payment, and a run sets that off against its successor."""
    owed, standing = reversed_one.signed_payable, Allocation.objects.filter(invoice=reversed_one, entry__reversal=None)
    paid = [each.amount + each.discount for each in standing if each.amount * owed > 0]
    return bool(paid) and abs(sum(paid, ZERO)) >= abs(owed)


def _is_owed_again(invoice: Invoice) -> bool:
    """Whether the payment that was carried over to it has failed."""
    owed = versions.owed_for(versions.near([invoice]).filter(versions.is_reversed()))
    return any(item.open > 0 for item in items.of(each for each, bearer in owed.items() if bearer == invoice))
