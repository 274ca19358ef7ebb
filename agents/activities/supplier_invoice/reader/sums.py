"""EN 16931's rules on totals (BR-CO-10 to 16), and the VAT bases. VAT is never worked out from a rate."""

from collections.abc import Iterable, Iterator, Mapping
from decimal import Decimal
from typing import Any, TypeAlias

from agents.activities.supplier_invoice.reader.invoice import ZERO, Invoice
from ledger.messages import Message, msg

_Sum: TypeAlias = tuple[Message, Decimal, Message, Decimal]


def discrepancies(invoice: Invoice) -> list[Message]:
    return _broken(_sums(invoice))


def discrepancies_in_totals(values: Mapping[str, Any]) -> list[Message]:
    """For an invoice that was typed from a page, which has only its totals."""
    return _broken(_totals(values))


def _broken(sums: Iterable[_Sum]) -> list[Message]:
    return [
        msg(
            "%(total)s is stated as %(stated)s, but %(parts)s come to %(computed)s.",
            total=total,
            stated=stated,
            parts=parts,
            computed=computed,
        )
        for total, stated, parts, computed in sums
        if stated != computed
    ]


def _sums(invoice: Invoice) -> Iterator[_Sum]:
    """Each total beside its parts. The smaller profiles state no lines or VAT groups, which is no fault."""
    line_total = invoice.line_total
    if amounts := [line.net for line in invoice.lines if not line.is_informative]:
        line_total = sum(amounts, ZERO) if line_total is None else line_total
        yield msg("The line total"), line_total, msg("the lines"), sum(amounts, ZERO)
    if amounts := [each.amount for each in invoice.adjustments if not each.is_charge]:
        yield msg("The allowance total"), invoice.allowances, msg("the allowances"), sum(amounts, ZERO)
    if amounts := [each.amount for each in invoice.adjustments if each.is_charge]:
        yield msg("The charge total"), invoice.charges, msg("the charges"), sum(amounts, ZERO)
    if line_total is not None:
        net = line_total - invoice.allowances + invoice.charges
        yield msg("The net total"), invoice.net, msg("the line total, allowances and charges"), net
    if amounts := [group.taxable for group in invoice.vat_groups]:
        yield msg("The net total"), invoice.net, msg("the VAT groups' bases"), sum(amounts, ZERO)
    if amounts := [group.tax for group in invoice.vat_groups]:
        yield msg("The VAT total"), invoice.tax, msg("the VAT groups"), sum(amounts, ZERO)
    yield from _totals(dict(invoice))


def _totals(values: Mapping[str, Any]) -> Iterator[_Sum]:
    net, tax, gross, prepaid, rounding, payable = (
        Decimal(values[name]) for name in ("net", "tax", "gross", "prepaid", "rounding", "payable")
    )
    yield msg("The gross total"), gross, msg("net and VAT"), net + tax
    yield msg("The amount payable"), payable, msg("gross, prepaid and rounding"), gross - prepaid + rounding
