"""The trial balance and the journal, from released rows."""

from collections.abc import Iterator
from datetime import date
from decimal import Decimal
from typing import NamedTuple

from django.db.models import BigIntegerField, F, QuerySet, Sum
from django.db.models.functions import Cast, Round

from ledger.finance.models import JournalLine

__all__ = ["AccountTotal", "JournalRow", "TrialBalance", "journal", "trial_balances"]


class AccountTotal(NamedTuple):
    code: str
    name: str
    debit: Decimal
    credit: Decimal

    @property
    def balance(self) -> Decimal:
        return self.debit - self.credit


class TrialBalance(NamedTuple):
    currency: str
    accounts: list[AccountTotal]

    @property
    def debit(self) -> Decimal:
        return sum((account.debit for account in self.accounts), Decimal(0))

    @property
    def credit(self) -> Decimal:
        return sum((account.credit for account in self.accounts), Decimal(0))


class JournalRow(NamedTuple):
    posting_date: date
    entry: str
    reverses: str | None
    line_no: int
    account: str
    account_name: str
    currency: str
    debit: Decimal
    credit: Decimal
    supplier: str
    supplier_erp_code: str
    invoice_number: str
    description: str


def trial_balances(first_day: date = date.min, last_day: date = date.max) -> list[TrialBalance]:
    """One for each currency posted on those days. Currencies are never converted or added up."""
    totals = (
        _lines(first_day, last_day)
        .values_list("entry__currency", "account__code", "account__name")
        .annotate(debit_cents=_cents("debit"), credit_cents=_cents("credit"))
        .order_by("entry__currency", "account__code")
    )
    accounts: dict[str, list[AccountTotal]] = {}
    for currency, code, name, debit, credit in totals:
        total = AccountTotal(code, name, Decimal(debit).scaleb(-2), Decimal(credit).scaleb(-2))
        accounts.setdefault(currency, []).append(total)
    return [TrialBalance(*each) for each in accounts.items()]


def journal(first_day: date = date.min, last_day: date = date.max) -> Iterator[JournalRow]:
    """Every line posted on those days, in order. Texts are raw: whoever writes a spreadsheet must keep them text."""
    rows = (
        _lines(first_day, last_day)
        .order_by("entry__posting_date", "entry_id", "line_no")
        .values_list(
            "entry__posting_date",
            "entry__reference",
            "entry__reverses__reference",
            "line_no",
            "account__code",
            "account__name",
            "entry__currency",
            "debit",
            "credit",
            "entry__invoice__supplier__name",
            "entry__invoice__supplier__erp_code",
            "entry__invoice__number",
            "entry__description",
        )
    )
    return map(JournalRow._make, rows.iterator())


def _lines(first_day: date, last_day: date) -> QuerySet[JournalLine]:
    return JournalLine.objects.filter(entry__posting_date__range=(first_day, last_day))


def _cents(side: str) -> Sum:
    # SQLite would add the decimals as floats.
    return Sum(Cast(Round(F(side) * 100), BigIntegerField()))
