"""The early-payment discount of each item in a run, where it depends on other invoices or on earlier payments."""

from collections import defaultdict
from collections.abc import Mapping
from datetime import date
from decimal import Decimal

from ledger.db import stored
from ledger.finance import currencies, duplicates, kinds
from ledger.finance.currencies import ZERO
from ledger.finance.models import Allocation, Invoice
from ledger.finance.payments import versions
from ledger.finance.payments.items import Item


class Discounts:
    def __init__(self, found: list[Item], day: date, earlier: Mapping[Invoice, list[Invoice]]) -> None:
        """`earlier` has the reversed versions of each item's invoice."""
        self._day, self._earlier = day, earlier
        suppliers = {each.invoice.supplier_id for each in found if _named(each) or earlier[each.invoice]}
        self._taken: dict[Invoice, list[Allocation]] = defaultdict(list)
        for batch in stored.batches(suppliers):
            taken = Allocation.objects.filter(invoice__supplier__in=batch, entry__reversal=None, discount__gt=0)
            for each in taken.select_related("invoice", "entry"):
                self._taken[each.invoice].append(each)
        self._by_number: dict[tuple[int, str], set[Invoice]] = defaultdict(set)
        for invoice in (*self._taken, *(each.invoice for each in found if each.open > 0)):
            if not invoice.is_reversed:
                self._by_number[invoice.supplier_id, duplicates.number_key(invoice.number)].add(invoice)

    def of_debt(self, item: Item) -> Decimal:
        """A corrected invoice counts as paid on the day that its original was."""
        paid = (each.entry.posting_date for old in self._earlier[item.invoice] for each in self._taken.get(old, ()))
        return item.discount_on(min([self._day, *paid]))

    def credited(self, credit: Item) -> list[Invoice]:
        """The invoices that a credit note names, of those that are open or were paid with a discount."""
        note = credit.invoice
        found = {each for key in _named(credit) for each in self._by_number.get((note.supplier_id, key), ())}
        named = (each for each in found if each.currency == note.currency and versions.names(note, each))
        return sorted(named, key=lambda each: each.pk)

    def of_credit(self, credit: Item, paying: Mapping[Invoice, tuple[Decimal, Decimal]]) -> Decimal:
        """No discount is earned on what was credited, so a credit note for a discounted invoice gives back its share.

        `paying` has the amount and the discount of each invoice in this run.
        """
        named = self.credited(credit)
        paid = [paying[each] for each in named if each in paying]
        paid += [(each.amount, each.discount) for invoice in named for each in self._taken.get(invoice, ())]
        if not (discount := sum((each for _, each in paid), ZERO)):
            return credit.discount_on(self._day)
        share = currencies.rounded(credit.open * discount / sum(map(sum, paid)), credit.invoice.currency)
        left = discount + sum(each.discount for each in credit.allocations)
        return min(ZERO, max(share, -left))


def _named(credit: Item) -> set[str]:
    if credit.open > 0 or credit.invoice.is_reversed:
        return set()
    return set(map(duplicates.number_key, kinds.split(credit.invoice.preceding_numbers)))
