"""Which invoices are the same debt: one that was reversed, and those that corrected it or were posted again as it."""

from collections import defaultdict
from collections.abc import Iterable, Iterator

from django.db.models import Q, QuerySet

from ledger.db import stored
from ledger.finance import duplicates, kinds
from ledger.finance.models import Allocation, Invoice, JournalEntry


class Versions:
    """Looks among the given reversed invoices or, by default, among all."""

    def __init__(self, reversed_ones: Iterable[Invoice] | None = None) -> None:
        self._by_key: dict[object, list[Invoice]] = defaultdict(list)
        for each in Invoice.objects.filter(is_reversed()) if reversed_ones is None else reversed_ones:
            for key in (each.reference, *_keys(each, [each.number])):
                self._by_key[key].append(each)

    def previous(self, invoice: Invoice) -> list[Invoice]:
        """Those that it replaces by name or, failing that, the latest that it follows."""
        named = [each for reference in kinds.split(invoice.replaces) for each in self._by_key.get(reference, ())]
        return named or sorted(self._followed(invoice), key=lambda each: each.pk)[-1:]

    def earlier(self, invoice: Invoice) -> list[Invoice]:
        """Along the whole chain, latest first."""
        found, pending = {invoice}, [invoice]
        while pending:
            new = self._followed(pending.pop()) - found
            found |= new
            pending += new
        return sorted(found - {invoice}, key=lambda each: -each.pk)

    def _followed(self, invoice: Invoice) -> set[Invoice]:
        numbers = [invoice.number, *kinds.split(invoice.preceding_numbers)]
        keys = (*kinds.split(invoice.replaces), *_keys(invoice, numbers))
        return {each for key in keys for each in self._by_key.get(key, ()) if follows(each, invoice)}


def is_reversed() -> Q:
    """From the reversals, which an index finds."""
    return Q(entry__in=JournalEntry.objects.filter(reverses__isnull=False).values("reverses"))


def near(invoices: list[Invoice]) -> QuerySet[Invoice]:
    """All that one of these could follow, or be followed by."""
    suppliers, amounts = {each.supplier_id for each in invoices}, {each.gross for each in invoices}
    return Invoice.objects.filter(Q(supplier__in=suppliers) | Q(gross__in=amounts))


def follows(earlier: Invoice, invoice: Invoice) -> bool:
    """Also with its number put right. A needless hold is soon let go, but a second payment is hard to get back."""
    if earlier.reference in kinds.split(invoice.replaces):
        return True
    if earlier == invoice or (earlier.signed_payable < 0) != (invoice.signed_payable < 0):
        return False
    if invoice.type_code in kinds.CORRECTED and not invoice.is_difference and names(invoice, earlier):
        return True
    own, other = ((each.supplier_id, each.issue_date, each.gross) for each in (earlier, invoice))
    return earlier.pk < invoice.pk and (own == other or has_same_number(earlier, invoice))


def names(invoice: Invoice, other: Invoice) -> bool:
    """Whether a credit note or a correction says that it is about the other."""
    named = kinds.split(invoice.preceding_numbers)
    return invoice.supplier_id == other.supplier_id and any(duplicates.same_number(e, other.number) for e in named)


def has_same_number(earlier: Invoice, invoice: Invoice) -> bool:
    """It may have been posted again in another currency, or for another supplier."""
    numbers = {each.number.replace(" ", "").upper() for each in (earlier, invoice)}
    is_same = len(numbers) == 1 or duplicates.same_number(earlier.number, invoice.number)
    return is_same and (earlier.supplier_id == invoice.supplier_id or earlier.gross == invoice.gross)


def owed_for(invoices: Iterable[Invoice]) -> dict[Invoice, Invoice]:
    """For each reversed one that was set off against another invoice, that invoice.

    If its own payment then fails, the books owe the money on the reversed one. It is really the other that is unpaid
    or, if that has been corrected in turn, its correction. So one run can both carry a payment over and pay it.
    """
    invoices = [each for each in invoices if each.is_reversed]
    against: dict[Invoice, Invoice] = {}
    pending = set(invoices)
    while pending:
        found = dict(_set_off_against(pending))
        against |= found
        pending = {each for each in found.values() if each.is_reversed} - against.keys()

    def last(invoice: Invoice) -> Invoice:
        seen = {invoice}
        while (following := against.get(invoice)) and following not in seen:
            seen.add(invoice := following)
            if invoice.is_reversed and (correction := _standing_version(invoice)):
                return correction
        return invoice

    return {each: last(each) for each in invoices if each in against}


def _standing_version(reversed_one: Invoice) -> Invoice | None:
    """Of the same supplier and currency. One that says what it replaces comes before one that only looks alike."""
    own = Invoice.objects.filter(supplier=reversed_one.supplier_id, currency=reversed_one.currency)
    later = list(own.filter(pk__gte=reversed_one.pk).select_related("supplier", "hold"))
    chains = Versions(each for each in later if each.is_reversed)
    debts = (each for each in later if not each.is_reversed and each.signed_payable > 0)
    found = (each for each in debts if reversed_one in chains.earlier(each))
    return max(found, key=lambda each: (bool(each.replaces), each.pk), default=None)


def _set_off_against(invoices: set[Invoice]) -> Iterator[tuple[Invoice, Invoice]]:
    """The one that counts comes last: of the latest set-off, and there the invoice that follows the reversed one."""
    by_id, standing = {each.pk: each for each in invoices}, Allocation.objects.filter(entry__reversal=None)
    for batch in stored.batches(by_id):
        offsets = standing.filter(invoice__in=batch, amount__lt=0, payment__isnull=False)
        paid = defaultdict(list)
        debts = standing.filter(payment__in=offsets.values("payment"), amount__gt=0)
        for each in debts.select_related("invoice__supplier", "invoice__hold").order_by("pk"):
            paid[each.payment_id].append(each.invoice)
        for pk, payment in offsets.order_by("pk").values_list("invoice", "payment"):
            own = by_id[pk]
            yield own, next((each for each in paid[payment] if follows(own, each)), paid[payment][0])


def _keys(invoice: Invoice, numbers: list[str]) -> Iterator[object]:
    yield invoice.supplier_id, invoice.issue_date, invoice.gross
    yield from ((duplicates.number_key(each),) for each in numbers)
