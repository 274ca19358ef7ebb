"""A supplier's posted documents, each with its sign and its state."""

import re
from collections.abc import Iterable
from datetime import date
from decimal import Decimal
from typing import NamedTuple, cast

from django.db.models import F, QuerySet, TextChoices
from django.utils.translation import gettext_lazy as _
from django.utils.translation import pgettext_lazy

from ledger.finance import currencies, posting
from ledger.finance.currencies import ZERO
from ledger.finance.models import Allocation, Invoice, JournalEntry
from ledger.finance.reports import sums
from ledger.finance.reports.payables import OpenItem, Payables

_CORRECTED = "384"


class Kind(TextChoices):
    INVOICE = "invoice", _("Invoice")
    CREDIT_NOTE = "credit_note", _("Credit note")
    DEPOSIT = "deposit", _("Deposit invoice")
    CORRECTION = "correction", _("Corrected invoice")


class State(TextChoices):
    OPEN = "open", pgettext_lazy("invoice", "Open")
    OVERDUE = "overdue", _("Overdue")
    SETTLED = "settled", _("Nothing to pay")
    REVERSED = "reversed", _("Reversed")
    REPLACED = "replaced", _("Replaced")


class Document(NamedTuple):
    """`amount` is the gross. It is negative where the document lowers what we owe, as the two open amounts are."""

    invoice: str
    number: str
    kind: Kind
    state: State
    issue_date: date
    posting_date: date
    due_date: date | None
    is_direct_debit: bool
    currency: str
    amount: Decimal
    stated_open: Decimal
    open: Decimal | None
    reversed_by: str | None
    replaced_by: str | None
    paid: Decimal


def invoices(supplier: str) -> QuerySet[Invoice]:
    """Latest first, to be paged and then given to `documents`."""
    found = Invoice.objects.filter(supplier__code=supplier)
    return found.select_related("entry__reversal").order_by("-issue_date", "-pk")


def documents(supplier: str, page: Iterable[Invoice]) -> list[Document]:
    page, payables = list(page), Payables(supplier=supplier)
    items = {row["invoice"]: payables.item(row) for row in payables.items()}
    successors = _successors(supplier)
    standing = Allocation.objects.filter(invoice__in=page, entry__reversal=None)
    paid = dict(standing.values_list("invoice").annotate(paid=sums.total(F("amount"))))
    return [
        _document(each, items.get(each.reference), successors.get(each.reference), paid.get(each.pk, ZERO))
        for each in page
    ]


def _successors(supplier: str) -> dict[str, str]:
    """By reference, the number of what replaced an invoice. A chain of corrections counts while its last one stands."""
    corrections = {each.reference: each for each in invoices(supplier).exclude(replaces="")}
    pending, found = [each for each in corrections.values() if not each.is_reversed], dict[str, str]()
    while pending:
        correction = pending.pop()
        for old in set(re.findall(r"[^\s,;]+", correction.replaces)) - found.keys():
            found[old] = correction.number
            if old in corrections:
                pending.append(corrections[old])
    return found


def _document(invoice: Invoice, item: OpenItem | None, replaced_by: str | None, paid: Decimal) -> Document:
    entry = cast("JournalEntry", invoice.entry)
    return Document(
        invoice=invoice.reference,
        number=invoice.number,
        kind=_kind(invoice),
        state=_state(invoice, item, replaced_by),
        issue_date=invoice.issue_date,
        posting_date=entry.posting_date,
        due_date=invoice.due_date,
        is_direct_debit=invoice.is_direct_debit,
        currency=invoice.currency,
        amount=currencies.plain(posting.sign(vars(invoice)) * invoice.gross),
        stated_open=item.stated_open if item else ZERO,
        open=item.open if item else ZERO,
        reversed_by=entry.reversal.reference if invoice.is_reversed else None,
        replaced_by=replaced_by,
        paid=paid,
    )


def _kind(invoice: Invoice) -> Kind:
    if invoice.is_credit_note:
        return Kind.CREDIT_NOTE
    if invoice.is_deposit:
        return Kind.DEPOSIT
    return Kind.CORRECTION if invoice.type_code == _CORRECTED else Kind.INVOICE


def _state(invoice: Invoice, item: OpenItem | None, replaced_by: str | None) -> State:
    if invoice.is_reversed:
        return State.REPLACED if replaced_by or invoice.is_superseded else State.REVERSED
    if item is None:
        return State.SETTLED
    return State.OVERDUE if item.days_overdue and item.stated_open > 0 else State.OPEN
