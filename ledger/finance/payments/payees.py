"""Where an invoice's money may go: to an account that its approvers saw, and to no other."""

from collections import defaultdict
from collections.abc import Iterable
from datetime import datetime
from typing import NamedTuple
from uuid import UUID

from ledger.db import stored
from ledger.finance import identifiers
from ledger.finance.models import Invoice, Supplier
from ledger.finance.payments import sepa, versions
from ledger.messages import Message, msg
from ledger.models import Change


class Payee(NamedTuple):
    """With a `fault`, there is no account to pay to."""

    name: str
    account: str = ""
    fault: Message | None = None


class AccountChange(NamedTuple):
    """With a `draft`, `by` is whoever approved that last."""

    at: datetime
    by: str
    before: list[str]
    after: list[str]
    draft: UUID | None


class Payees:
    """Reads the history of these invoices and their suppliers."""

    def __init__(self, invoices: Iterable[Invoice]) -> None:
        invoices = list(invoices)
        self._owed_for = versions.owed_for(invoices)
        invoices += self._owed_for.values()
        self._postings: dict[int, tuple[int, datetime]] = {}
        for batch in stored.batches(str(invoice.pk) for invoice in invoices):
            changes = Change.objects.filter(address="finance.invoice", row_id__in=batch).order_by("-pk")
            self._postings |= {int(row): (pk, at) for row, pk, at in changes.values_list("row_id", "pk", "release__at")}
        self._edits: dict[int, list[Change]] = defaultdict(list)
        for batch in stored.batches({str(invoice.supplier_id) for invoice in invoices}):
            changes = Change.objects.filter(address="finance.supplier", row_id__in=batch).select_related("release")
            for change in changes.order_by("pk"):
                if change.before:
                    self._edits[int(change.row_id)].append(change)

    def posted_at(self, invoice: Invoice) -> datetime | None:
        return self._postings[invoice.pk][1] if invoice.pk in self._postings else None

    def owed_for(self, invoice: Invoice) -> Invoice:
        """The invoice whose account and hold count for this one. For all but some reversed ones, that is itself."""
        return self._owed_for.get(invoice, invoice)

    def of(self, invoice: Invoice) -> Payee:
        """An account that the invoice states or, if it states none, one that was on file when it was approved."""
        invoice = self.owed_for(invoice)
        position = self._postings.get(invoice.pk, (0, None))[0]
        since = [each.before or {} for each in self._edits[invoice.supplier_id] if each.pk > position]
        then = since[0] if since else vars(invoice.supplier)
        name = invoice.payee or then.get("payee") or then["name"]
        known, now = _accounts(then), _accounts(vars(invoice.supplier))
        stated = identifiers.bank_accounts(invoice.bank_accounts)
        # A credit note may state our own account, for its refund.
        approved = known if invoice.signed_payable < 0 else stated or known
        if not approved:
            return Payee(name, fault=msg("No bank account was approved with this invoice."))
        if not (sound := [each for each in approved if not identifiers.is_faulty_iban(each)]):
            return Payee(name, fault=msg("The IBAN %(account)s fails its check.", account=approved[0]))
        taken_off = {each for record in since for each in _accounts(record)} - set(now)
        if not (kept := [each for each in sound if each not in taken_off]):
            fault = msg("The account %(account)s has been taken off the supplier's record.", account=sound[0])
            return Payee(name, fault=fault)
        kept.sort(
            key=lambda each: (invoice.currency == "EUR" and not sepa.reaches(each), not identifiers.is_iban(each))
        )
        return Payee(name, next((each for each in kept if each in now), kept[0]))

    def changes(self, supplier: Supplier, since: datetime) -> list[AccountChange]:
        found = (
            AccountChange(release.at, release.actor, _accounts(before or {}), _accounts(after), release.draft_id)
            for release, before, after in ((each.release, each.before, each.after) for each in self._edits[supplier.pk])
        )
        return [each for each in found if each.at >= since and set(each.before) != set(each.after)]


def _accounts(supplier: dict[str, str]) -> list[str]:
    return identifiers.bank_accounts(supplier.get("bank_accounts", ""))
