"""The journal's lines, each with its document, and their totals."""

from collections.abc import Iterator
from datetime import date
from decimal import Decimal
from itertools import islice
from typing import NamedTuple

from django.db.models import QuerySet

from ledger.finance import currencies
from ledger.finance.models import JournalLine
from ledger.finance.reports import documents, sums

_BATCH = 2000
_OF_INVOICE = {
    "supplier": "supplier__name",
    "supplier_erp_code": "supplier__erp_code",
    "supplier_code": "supplier__code",
    "invoice_number": "number",
    "invoice": "reference",
}


class Row(NamedTuple):
    """The columns of the export. Other systems read them by position too, so a new one goes last."""

    posting_date: date
    entry: str
    reverses: str | None
    line_no: int
    account: str
    account_name: str
    currency: str
    debit: Decimal
    credit: Decimal
    supplier: str | None
    supplier_erp_code: str | None
    invoice_number: str | None
    description: str
    tax_code: str | None
    base_currency: str | None
    base_debit: Decimal | None
    base_credit: Decimal | None
    exchange_rate: Decimal | None
    supplier_code: str | None
    invoice: str | None
    reversed_by: str | None
    cost_centre: str | None
    cost_centre_name: str | None


class Total(NamedTuple):
    currency: str
    is_base: bool
    debit: Decimal
    credit: Decimal

    @property
    def balance(self) -> Decimal:
        return self.debit - self.credit


def lines(
    first_day: date = date.min,
    last_day: date = date.max,
    *,
    account: str = "",
    currency: str = "",
    supplier: str = "",
    tax_code: str = "",
    cost_centre: str = "",
) -> QuerySet[JournalLine]:
    """The lines posted on those days, in the journal's order. Each filter is a code, and `currency` the stated one."""
    codes = {
        "account__code": account,
        "entry__currency": currency,
        "tax_code__code": tax_code,
        "cost_centre__code": cost_centre,
    }
    found = JournalLine.objects.filter(
        entry__posting_date__range=(first_day, last_day), **{name: code for name, code in codes.items() if code}
    )
    if supplier:
        found = found.filter(documents.where_invoice(supplier__code=supplier))
    return found.order_by("entry__posting_date", "entry_id", "line_no")


def rows(posted: QuerySet[JournalLine]) -> Iterator[Row]:
    """Texts are raw: whoever writes a spreadsheet must keep them text."""
    base = sums.base_currency()
    columns = {
        "posting_date": "entry__posting_date",
        "entry": "entry__reference",
        "reverses": "entry__reverses__reference",
        "account": "account__code",
        "account_name": "account__name",
        "currency": "entry__currency",
        "description": "entry__description",
        "tax_code": "tax_code__code",
        "exchange_rate": "entry__exchange_rate",
        "reversed_by": "entry__reversal__reference",
        "cost_centre": "cost_centre__code",
        "cost_centre_name": "cost_centre__name",
        **{name: name for name in ("line_no", "debit", "credit", "base_debit", "base_credit")},
    }
    found = posted.values_list(documents.invoice_id(), *columns.values()).iterator()
    while batch := list(islice(found, _BATCH)):
        invoices = documents.described((each[0] for each in batch), **_OF_INVOICE)
        for invoice, *cells in batch:
            values = dict(zip(columns, cells, strict=True)) | invoices.get(invoice, dict.fromkeys(_OF_INVOICE))
            if rate := values["exchange_rate"]:
                values["exchange_rate"] = currencies.plain(rate)
            yield Row(base_currency=base if rate else None, **values)


def totals(posted: QuerySet[JournalLine]) -> list[Total]:
    """In the base currency. Lines that still lack base amounts follow, as stated, by currency."""
    base = sums.base_currency()
    found = (
        posted.annotate(booked_in=sums.booked_currency())
        .values_list("booked_in")
        .annotate(debits=sums.total(sums.DEBIT), credits=sums.total(sums.CREDIT))
        .order_by("booked_in")
    )
    return [Total(currency or base, not currency, debit, credit) for currency, debit, credit in found]
