"""The prices on file for some part numbers: those of price lists, and those paid on invoices."""

from collections import defaultdict
from collections.abc import Collection, Iterator
from datetime import date, timedelta
from decimal import Decimal, InvalidOperation
from math import ceil
from typing import NamedTuple

from django.db.models import Q
from django.db.models.functions import Upper

from ledger.finance import duplicates, kinds
from ledger.finance.models import Invoice, InvoiceLine
from ledger.sales.models import Price, QuotePurchase
from ledger.text import spellings

PAID_COUNTS_FOR = timedelta(days=365)
_AT_ONCE = 5000


class Listing(NamedTuple):
    source: str
    mpn: str
    supplier_part: str
    min_quantity: int
    multiple: int
    unit_price: Decimal
    currency: str
    unit: str
    lead_days: int | None = None
    valid_from: date | None = None
    valid_until: date | None = None
    origin: str = QuotePurchase.Origin.LIST.value

    def is_valid_on(self, day: date) -> bool:
        return (self.valid_from or day) <= day <= (self.valid_until or day)


def listed(numbers: Collection[str]) -> set[Listing]:
    """Each look-up goes by an index, so its cost does not grow with the lists."""
    prices = Price.objects.filter(active=True).values_list(*Listing._fields[:-1])
    return {
        Listing(*row)
        for some in _in_capitals(numbers)
        for name in ("mpn", "supplier_part")
        for row in prices.alias(number=Upper(name)).filter(number__in=some)
    }


def paid(numbers: Collection[str], day: date) -> set[Listing]:
    """Each supplier's latest price for an item that still stands. It holds from the quantity that was bought."""
    lines = InvoiceLine.objects.filter(
        invoice__issue_date__range=(day - PAID_COUNTS_FOR, day),
        invoice__is_posted=True,
        invoice__is_reversed=False,
        invoice__is_credit_note=False,
        invoice__is_deposit=False,
        invoice__is_difference=False,
        is_informative=False,
        net__gt=0,
    ).alias(code=Upper("item_code"), title=Upper("name"))
    found: set[InvoiceLine] = {
        line
        for some in _in_capitals(numbers)
        for line in lines.filter(Q(code__in=some) | Q(title__in=some)).select_related("invoice__supplier")
    }
    latest, wanted = {}, set(map(spellings.name, numbers))
    for line in sorted(found - _amended(found), key=lambda each: (each.invoice.issue_date, each.pk)):
        invoice, mpn = line.invoice, line.name if spellings.name(line.name) in wanted else line.item_code
        if quantity := _quantity(line.quantity):
            latest[invoice.supplier_id, spellings.name(mpn)] = Listing(
                source=f"{invoice.supplier.name}, {invoice.number}, {invoice.issue_date}",
                mpn=mpn,
                supplier_part=line.item_code,
                min_quantity=ceil(quantity),
                multiple=1,
                unit_price=line.net / quantity,
                currency=invoice.currency,
                unit=line.unit,
                origin=QuotePurchase.Origin.INVOICE.value,
            )
    return {*latest.values()}


def _amended(lines: set[InvoiceLine]) -> set[InvoiceLine]:
    """Those whose price a credit note, or a correction that states only the difference, may have changed."""
    if not lines:
        return set()
    amendments = Invoice.objects.filter(
        Q(is_credit_note=True) | Q(is_difference=True),
        supplier__in={each.invoice.supplier_id for each in lines},
        issue_date__gte=min(each.invoice.issue_date for each in lines),
        is_posted=True,
        is_reversed=False,
    )
    by_supplier = defaultdict(list)
    for each in amendments.prefetch_related("lines"):
        by_supplier[each.supplier_id].append(each)
    return {line for line in lines if any(_amends(each, line) for each in by_supplier[line.invoice.supplier_id])}


def _amends(amendment: Invoice, line: InvoiceLine) -> bool:
    named = set(map(duplicates.number_key, kinds.split(amendment.preceding_numbers)))
    invoice, stated = line.invoice, [each for each in amendment.lines.all() if not each.is_informative]
    if duplicates.number_key(invoice.number) not in named if named else amendment.issue_date < invoice.issue_date:
        return False
    if same := [each for each in stated if _is_same_item(each, line)]:
        return not (amendment.is_credit_note and all(_is_part_returned(each, line) for each in same))
    # One that names the invoice and none of its items is about all of them.
    return bool(named) and not any(_is_same_item(each, other) for other in invoice.lines.all() for each in stated)


def _is_same_item(one: InvoiceLine, other: InvoiceLine) -> bool:
    names = [{spellings.name(each.item_code), spellings.name(each.name)} - {""} for each in (one, other)]
    return not names[0].isdisjoint(names[1])


def _is_part_returned(credit: InvoiceLine, line: InvoiceLine) -> bool:
    """Some of the goods went back at the price that was paid, which therefore stands."""
    returned, bought = _quantity(credit.quantity.lstrip("-")), _quantity(line.quantity)
    if not (returned and bought and returned < bought):
        return False
    return abs(abs(credit.net) - line.net * returned / bought) <= Decimal("0.01")


def _quantity(stated: str) -> Decimal | None:
    try:
        quantity = Decimal(stated)
    except InvalidOperation:
        return None
    return quantity if quantity.is_finite() and quantity > 0 and abs(quantity.adjusted()) < 10 else None


def _in_capitals(numbers: Collection[str]) -> Iterator[list[str]]:
    """SQLite raises only the letters of ASCII, and PostgreSQL all."""
    spelt = {each for number in numbers if number for each in (number, spellings.name(number))}
    capitals = sorted({*map(str.upper, spelt), *(each.encode().upper().decode() for each in spelt)})
    return (capitals[start : start + _AT_ONCE] for start in range(0, len(capitals), _AT_ONCE))
