"""The document that a journal line belongs to. An entry knows none, so it is found from the other side."""

from collections.abc import Iterable
from functools import reduce
from operator import or_
from typing import Any

from django.db.models import BigIntegerField, Q
from django.db.models.functions import Coalesce

from ledger.db import stored
from ledger.finance.models import Invoice, JournalEntry

# From an entry to the invoice that it raises or settles. A new kind of document adds its path.
_TO_INVOICE = ("invoice", "deposit_clearing__final", "allocation__invoice")
_PATHS = [*_TO_INVOICE, *(f"reverses__{path}" for path in _TO_INVOICE)]


def invoice_id() -> Coalesce:
    """That of a line's invoice. Each path is a join, so `described` reads the invoice's columns afterwards."""
    return Coalesce(*(f"entry__{path}__pk" for path in _PATHS), output_field=BigIntegerField())


def described(ids: Iterable[int | None], **columns: str) -> dict[int, dict[str, Any]]:
    """For each of these invoices, its fields under the given names."""
    return {
        pk: dict(zip(columns, values, strict=True))
        for batch in stored.batches({each for each in ids if each})
        for pk, *values in Invoice.objects.filter(pk__in=batch).values_list("pk", *columns.values())
    }


def where_invoice(**lookups: Any) -> Q:
    """The lines whose invoice matches. Each path is a query of its own, so that each can use its index."""
    entries = (
        JournalEntry.objects.filter(**{f"{path}__{lookup}": value for lookup, value in lookups.items()})
        for path in _PATHS
    )
    return reduce(or_, (Q(entry__in=each) for each in entries))
