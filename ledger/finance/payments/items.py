"""Open items with all that settling them takes, read in a fixed number of queries."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import date
from decimal import Decimal
from typing import Any, cast

from django.db.models import QuerySet

from ledger.db import stored
from ledger.finance import currencies, posting
from ledger.finance.currencies import ZERO
from ledger.finance.models import Allocation, Invoice, JournalEntry, JournalLine
from ledger.finance.payments.legs import Debt
from ledger.finance.posting import Leg
from ledger.finance.reports.payables import Payables

_LINE = ("role", "debit", "credit", "base_debit", "base_credit")


@dataclass(frozen=True, eq=False)
class Item:
    """Amounts are what we owe, so a credit is negative. `allocations` are those that stand."""

    invoice: Invoice
    open: Decimal
    base_open: Decimal
    legs: list[Leg]
    allocations: list[Allocation]

    @property
    def entry(self) -> JournalEntry:
        return cast("JournalEntry", self.invoice.entry)

    @property
    def is_valued(self) -> bool:
        return self.entry.exchange_rate is not None

    @property
    def rate(self) -> Decimal:
        return cast("Decimal", self.entry.exchange_rate or Decimal(1))

    @property
    def debt(self) -> Debt:
        return Debt(self.invoice.currency, self.open, self.base_open, self.rate, self.legs)

    @property
    def due_date(self) -> date:
        return self.invoice.due_date or self.invoice.issue_date

    def discount_on(self, day: date) -> Decimal:
        """For settling the rest on that day. A part payment forfeits it, and a reversed invoice gives back its own."""
        invoice = self.invoice
        if invoice.is_reversed:
            return -sum((each.discount for each in self.allocations), ZERO)
        if invoice.discount_until is None or day > invoice.discount_until or not invoice.payable:
            return ZERO
        if any(each.payment_id is None for each in self.allocations):
            return ZERO
        whole = invoice.discount_amount or invoice.payable * (invoice.discount_percent or 0) / 100
        share = abs(whole / invoice.payable)
        return currencies.rounded(self.open * share, invoice.currency) if share < 1 else ZERO


def open_items() -> list[Item]:
    """By supplier, and then oldest due first."""
    balances = {row["invoice_id"]: row for row in Payables().items()}
    return _items(balances, balances)


def of(invoices: Iterable[Invoice]) -> list[Item]:
    """Also for those that are settled."""
    ids = dict.fromkeys(invoice.pk for invoice in invoices)
    rows = (row for batch in stored.batches(ids) for row in Payables(invoices=batch).amounts())
    return _items(ids, {row["invoice_id"]: row for row in rows})


def _items(ids: Iterable[int], balances: dict[int, dict[str, Any]]) -> list[Item]:
    items = []
    for batch in stored.batches(ids):
        invoices = Invoice.objects.select_related("supplier", "entry", "hold").in_bulk(batch)
        legs = legs_by_entry(JournalLine.objects.filter(entry__invoice__in=batch))
        allocations = defaultdict(list)
        for each in Allocation.objects.filter(invoice__in=batch, entry__reversal=None).select_related("entry"):
            allocations[each.invoice_id].append(each)
        for pk in batch:
            stated, base = (balances.get(pk, {}).get(name, ZERO) for name in ("stated_open", "open"))
            items.append(Item(invoices[pk], stated, base, legs[invoices[pk].entry_id], allocations[pk]))
    return items


def legs_by_entry(lines: QuerySet[JournalLine]) -> dict[int | None, list[Leg]]:
    legs: dict[int | None, list[Leg]] = defaultdict(list)
    for row in lines.values("entry_id", *_LINE, "account__code", "tax_code__code", "cost_centre__code"):
        line: dict[str, Any] = {name.removesuffix("__code"): value for name, value in row.items()}
        legs[row["entry_id"]].append(posting.as_leg(line))
    return legs
