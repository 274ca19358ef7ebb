"""What is owed, by invoice and by supplier, and for how long.

Nothing is stored: an invoice's open amount is the sum of the payables lines that belong to it. So the items add up to
the payables account on any day, and whatever debits payables for an invoice settles it.
"""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from datetime import date
from decimal import Decimal
from functools import cached_property
from typing import Any, NamedTuple

from django.db.models import Count, Q, QuerySet
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from ledger.finance.currencies import ZERO
from ledger.finance.models import Role
from ledger.finance.reports import documents, journal, reconciliation, sums


class Age(NamedTuple):
    """`most_days` overdue are in this band. The last band has no end."""

    name: str
    label: Any
    most_days: int | None


AGES = (
    Age("not_due", _("Not due"), 0),
    Age("days_1_30", _("1–30 days"), 30),
    Age("days_31_60", _("31–60 days"), 60),
    Age("days_61_90", _("61–90 days"), 90),
    Age("over_90", _("Over 90 days"), None),
)
_OF_INVOICE = {
    "invoice": "reference",
    "supplier": "supplier__code",
    "supplier_name": "supplier__name",
    "is_held": "hold__active",
    **{name: name for name in ("number", "issue_date", "due_date", "is_direct_debit", "is_reversed", "currency")},
}


class OpenItem(NamedTuple):
    """Amounts are what we owe, so a credit is negative. `open` is in the base currency, and None until it is known."""

    invoice: str
    supplier: str
    supplier_name: str
    number: str
    issue_date: date
    due_date: date
    is_direct_debit: bool
    currency: str
    stated_open: Decimal
    open: Decimal | None
    days_overdue: int
    age: str
    is_held: bool


class Balance(NamedTuple):
    """What we owe, in the base currency, and its parts by the names of `AGES`."""

    open: Decimal
    ages: dict[str, Decimal]

    @property
    def by_age(self) -> list[tuple[Age, Decimal]]:
        return [(age, self.ages[age.name]) for age in AGES]


class Payables:
    """As they stood at the end of `last_day`. Without one, all that is posted, aged as of today."""

    def __init__(self, last_day: date | None = None, supplier: str = "", invoices: Sequence[int] = ()) -> None:
        self.day = last_day or timezone.localdate()
        self._posted = journal.lines(last_day=last_day or date.max, supplier=supplier).order_by()
        if invoices:
            self._posted = self._posted.filter(documents.where_invoice(pk__in=invoices))

    def amounts(self) -> QuerySet[Any, dict[str, Any]]:
        """A row for each invoice that is not settled, with its `invoice_id` and what is open."""
        amounts: QuerySet[Any, dict[str, Any]] = (
            self._posted.filter(role=Role.PAYABLES)
            .values(invoice_id=documents.invoice_id())
            .annotate(
                stated_open=sums.total(-sums.STATED),
                open=sums.total(-sums.BASE),
                unconverted=Count("pk", filter=Q(base_debit=None)),
            )
            .exclude(stated_open=0, open=0)
        )
        return amounts

    def items(self) -> list[dict[str, Any]]:
        """All of `amounts`, described. By supplier, and then oldest due first."""
        return self._items

    def item(self, row: Mapping[str, Any]) -> OpenItem:
        derived: dict[str, Any] = {
            "open": None if row["unconverted"] else row["open"],
            "days_overdue": self._days_overdue(row),
            "age": self._age(row),
        }
        return OpenItem(**{name: (derived if name in derived else row)[name] for name in OpenItem._fields})

    def balance(self) -> Balance:
        return self._balance(self._items)

    def balances(self, suppliers: list[str]) -> dict[str, Balance]:
        """By the supplier's code, and for each of these."""
        rows = defaultdict(list)
        for row in self._items:
            rows[row["supplier"]].append(row)
        return {code: self._balance(rows[code]) for code in suppliers}

    def accounts(self) -> list[reconciliation.ControlAccount]:
        return reconciliation.control_accounts(self._posted, Role.PAYABLES)

    @cached_property
    def _items(self) -> list[dict[str, Any]]:
        rows = described(self.amounts())
        return sorted(
            rows, key=lambda e: (e["supplier_name"].casefold(), e["supplier"], e["due_date"], e["invoice_id"])
        )

    def _days_overdue(self, row: Mapping[str, Any]) -> int:
        days: int = (self.day - row["due_date"]).days
        return max(0, days)

    def _age(self, row: Mapping[str, Any]) -> str:
        return next(age.name for age in AGES if age.most_days is None or self._days_overdue(row) <= age.most_days)

    def _balance(self, rows: Iterable[Mapping[str, Any]]) -> Balance:
        ages = {age.name: ZERO for age in AGES}
        for row in rows:
            ages[self._age(row)] += row["open"]
        return Balance(sum(ages.values(), ZERO), ages)


def described(amounts: Iterable[dict[str, Any]]) -> list[dict[str, Any]]:
    """With what `Payables.item` needs of their invoices. One without a due date is due when it is issued."""
    amounts = [row for row in amounts if row["invoice_id"]]
    invoices = documents.described((row["invoice_id"] for row in amounts), **_OF_INVOICE)
    rows = (row | invoices[row["invoice_id"]] for row in amounts)
    return [
        row
        | {"due_date": row["due_date"] or row["issue_date"], "is_held": bool(row["is_held"]) and not row["is_reversed"]}
        for row in rows
    ]
