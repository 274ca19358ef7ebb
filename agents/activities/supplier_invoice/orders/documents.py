"""An invoice, drafted or posted, as the match takes it: each line with the orders that it may bill."""

import re
from collections import defaultdict
from collections.abc import Iterable
from decimal import Decimal
from functools import cached_property

from agents.activities.supplier_invoice.orders import references
from agents.activities.supplier_invoice.orders.matching import Document
from agents.activities.supplier_invoice.orders.pairing import Line
from approvals.shapes import Values
from ledger.finance import duplicates, kinds, posting
from ledger.finance.models import Invoice, InvoiceLine
from ledger.purchasing.models import Billing

_TEXTS = ("name", "description", "unit", "item_code", "buyer_item_code", "order_line")
_QUANTITY = re.compile(r"[-+]?(\d{1,12}(?:\.\d*)?|\.\d+)")
_HEADING = ("pk", "reference", "number", "order_reference", "preceding_numbers", "replaces")


class Reader:
    """For one supplier's documents."""

    def __init__(self, supplier: str) -> None:
        self._supplier, self._finder = supplier, references.Finder(supplier)
        self._posted = Invoice.objects.filter(supplier__code=supplier)

    def read(self, invoice: Values, rows: Iterable[Values]) -> Document:
        finder, sign = self._finder, posting.sign(invoice)
        named, not_found = finder.named(invoice["order_reference"])
        unknown, lines = [*not_found], []
        adjusts = invoice["is_difference"] or sign * invoice["net"] < 0
        originals = self._originals(invoice) if adjusts or invoice["replaces"] else []
        named = named or self._orders_of(originals)
        for row in (each for each in rows if not each["is_informative"]):
            own, strange = self._of_line(row)
            unknown += strange
            lines.append(_line(row, sign, own or ([] if strange else named)))
        whole = Line(None, sign * invoice["net"], orders=tuple(named))
        return Document(
            supplier=self._supplier,
            currency=invoice["currency"],
            lines=self._without_deposits(invoice, lines) if lines else [whole],
            charges=sign * (invoice["charges"] - invoice["allowances"]) if lines and not adjusts else Decimal(0),
            adjusts=adjusts,
            # To a supplier who gets no orders from the books, a reference is only a reference.
            unknown_orders=list(dict.fromkeys(unknown)) if unknown and finder.has_orders() else [],
            orders=frozenset({*named, *(key for line in lines for key in line.orders)}),
            originals=frozenset(each["pk"] for each in originals),
        )

    def _of_line(self, row: Values) -> tuple[list[str], list[str]]:
        own, strange = self._finder.named(row["order_reference"])
        return own or self._finder.in_text(f"{row['name']} {row['description']}"), strange

    def _without_deposits(self, invoice: Values, lines: list[Line]) -> list[Line]:
        """A line that deducts a deposit takes no goods back, even if it has their name."""
        if all(line.amount >= 0 for line in lines) or invoice["is_credit_note"]:
            return lines
        deposits = self._posted.filter(is_deposit=True, is_reversed=False)
        deducted = {-net for net in deposits.values_list("net", flat=True)}
        return [line for line in lines if line.amount not in deducted]

    def _originals(self, invoice: Values) -> list[Values]:
        """The posted invoices that this one names or replaces."""
        named = (
            each
            for number in kinds.split(invoice["preceding_numbers"])
            for each in self._by_number.get(duplicates.number_key(number), [])
            if duplicates.same_number(each["number"], number)
        )
        replaced = self._posted.filter(reference__in=kinds.split(invoice["replaces"])).values(*_HEADING)
        return [*named, *map(dict, replaced)]

    @cached_property
    def _by_number(self) -> dict[str, list[Values]]:
        found: dict[str, list[Values]] = defaultdict(list)
        for each in self._posted.filter(is_deposit=False).values(*_HEADING):
            found[duplicates.number_key(each["number"])].append(dict(each))
        return found

    def _orders_of(self, originals: list[Values]) -> list[str]:
        """A credit note or a correction often names only the invoice that it follows, which may do the same."""
        seen: set[int] = set()
        while ids := {each["pk"] for each in originals} - seen:
            seen |= ids
            keys = set(Billing.objects.filter(invoice__in=ids).values_list("order_line__order_key", flat=True))
            if not keys:
                rows = InvoiceLine.objects.filter(invoice__in=ids).values("order_reference", "name", "description")
                keys = {key for row in rows for key in self._of_line(dict(row))[0]}
                keys |= {key for each in originals for key in self._finder.named(each["order_reference"])[0]}
            if keys:
                return sorted(keys)
            originals = [earlier for each in originals for earlier in self._originals(each)]
        return []


def _line(row: Values, sign: int, named: list[str]) -> Line:
    stated = _QUANTITY.fullmatch(row["quantity"].strip().replace(",", "."))
    return Line(
        line_no=int(row["line_no"]),
        amount=sign * (row["net"] or Decimal(0)),
        quantity=Decimal(stated[1]) if stated else None,
        orders=tuple(named),
        **{name: row[name] for name in _TEXTS},
    )
