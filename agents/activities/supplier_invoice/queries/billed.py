"""All that is billed of an order. That includes invoices which were posted before it, or a line of it, was on file.

Those have no billings, and are matched afresh each time, so it does not matter which of the two came first.
"""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass, replace

from django.db.models import Exists, OuterRef, Q

from agents.activities.supplier_invoice.orders import documents, hindsight, matching, references
from agents.activities.supplier_invoice.orders.findings import Unplaced
from agents.activities.supplier_invoice.queries.cases import latest_details
from agents.activities.supplier_invoice.steps import orders
from approvals.models import Case
from approvals.shapes import Values
from ledger.db import stored
from ledger.finance import duplicates, kinds
from ledger.finance.models import Invoice, InvoiceLine
from ledger.purchasing import numbers, progress
from ledger.purchasing.models import Billing, OrderLine
from ledger.purchasing.progress import Progress


@dataclass(frozen=True)
class Standing:
    lines: list[Progress]
    unplaced: list[Unplaced]


@dataclass(frozen=True)
class _Posted:
    """`billed` has the numbers of its lines that have billings, and `matched` the orders that its case knew."""

    invoice: Invoice
    document: matching.Document
    billed: set[int | None]
    matched: set[str]


def of(keys: Collection[str], without: Collection[str] = ()) -> Standing:
    """The orders with these keys. `without` has the references of invoices to leave out."""
    posted: dict[int, _Posted] = {}
    known: set[str] = set()
    fresh = set(keys)
    # An invoice for several orders can only be placed among them all.
    while fresh:
        known |= fresh
        posted |= {each.invoice.pk: each for each in _naming(fresh) if each.invoice.reference not in without}
        fresh = {key for each in posted.values() for key in each.document.orders} - known
    lines = progress.of(OrderLine.objects.filter(order_key__in=known), without)
    by_order: dict[str, list[Progress]] = defaultdict(list)
    for line in lines:
        by_order[line.line.order_key].append(line)
    # A credit may have been approved before its invoice.
    in_turn = sorted(posted.values(), key=lambda each: (each.document.adjusts, each.invoice.pk))
    unplaced = [rest for each in in_turn for rest in _count(each, by_order)]
    return Standing(
        [each for each in lines if each.line.order_key in keys], [each for each in unplaced if each.order_key in keys]
    )


def _count(posted: _Posted, by_order: dict[str, list[Progress]]) -> Iterator[Unplaced]:
    """Bill the lines that it fits, and give the rest. A line that its buyer accepted as not ordered is none."""
    invoice, document = posted.invoice, posted.document
    targets = {(each.line.order, each.line.line): each for key in sorted(document.orders) for each in by_order[key]}
    if None in posted.billed:
        document = replace(document, charges=matching.ZERO)
    billed, left = hindsight.replay(document, [*targets.values()], posted.billed, may_guess=not posted.matched)
    for each in billed:
        targets[each.order, each.order_line].billings.append(
            Billing(invoice=invoice, invoice_line=each.line_no, quantity=each.quantity, amount=each.amount)
        )
    for key, amounts in left.items():
        if amount := sum(each for line_no, each in amounts.items() if line_no is None or key not in posted.matched):
            yield Unplaced(key, invoice.reference, invoice.number, invoice.currency, matching.ZERO + amount)


def _naming(keys: set[str]) -> Iterator[_Posted]:
    by_supplier: dict[str, set[str]] = defaultdict(set)
    ordered = OrderLine.objects.filter(order_key__in=keys).order_by().values_list("supplier__code", "order_key")
    for supplier, key in ordered.distinct():
        by_supplier[supplier].add(key)
    for supplier, own in by_supplier.items():
        reader = documents.Reader(supplier)
        for batch in stored.batches(_candidates(supplier, own)):
            yield from (each for each in _read(reader, batch) if each.document.orders & own)


def _candidates(supplier: str, keys: set[str]) -> list[Invoice]:
    """The standing documents with a line that has no billing, which may name these orders or follow one that does."""
    billings = Billing.objects.filter(invoice=OuterRef("invoice"), invoice_line=OuterRef("line_no"))
    lines = InvoiceLine.objects.filter(invoice=OuterRef("pk"), is_informative=False)
    is_unbilled = ~Exists(Billing.objects.filter(invoice=OuterRef("pk"))) | Exists(lines.filter(~Exists(billings)))
    unbilled = Invoice.objects.filter(is_unbilled, supplier__code=supplier, is_deposit=False).order_by("pk")
    alone, in_text = references.patterns(keys)
    on_line = Q(order_reference__iregex=alone) | Q(name__iregex=in_text) | Q(description__iregex=in_text)
    found = {
        each.pk: each for each in unbilled.filter(Q(order_reference__iregex=alone) | Exists(lines.filter(on_line)))
    }
    if followers := [*unbilled.exclude(preceding_numbers="", replaces="")]:
        billing = Invoice.objects.filter(
            pk__in=Billing.objects.filter(order_line__order_key__in=keys).values("invoice")
        )
        names = {name for each in (*found.values(), *billing) for name in _names(each)}
        for each in followers:
            followed = [*kinds.split(each.replaces), *map(duplicates.number_key, kinds.split(each.preceding_numbers))]
            if names.intersection(followed):
                found[each.pk] = each
                names.update(_names(each))
    return [each for each in found.values() if not each.is_reversed]


def _names(invoice: Invoice) -> tuple[str, str]:
    return invoice.reference, duplicates.number_key(invoice.number)


def _read(reader: documents.Reader, batch: Iterable[Invoice]) -> Iterator[_Posted]:
    rows: dict[int, list[Values]] = defaultdict(list)
    for row in InvoiceLine.objects.filter(invoice__in=batch).values():
        rows[row["invoice_id"]].append(dict(row))
    billed: dict[int, set[int | None]] = defaultdict(set)
    for pk, line_no in Billing.objects.filter(invoice__in=batch).values_list("invoice", "invoice_line"):
        billed[pk].add(line_no)
    coded = latest_details(Case.objects.filter(number__in=[each.reference for each in batch]), orders.TOOL)
    for each in batch:
        matched = set(map(numbers.key, coded.get(each.reference, {}).get("orders", [])))
        yield _Posted(each, reader.read(vars(each), rows[each.pk]), billed[each.pk], matched)
