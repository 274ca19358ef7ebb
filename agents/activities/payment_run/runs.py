"""What a case proposes to pay or, as a correction, to cancel."""

from collections.abc import Mapping
from contextlib import suppress
from datetime import date, datetime, timedelta
from decimal import Decimal
from typing import Any

from django.db.models import QuerySet
from django.utils import timezone

from approvals.cards import fields
from approvals.models import Card, Case
from ledger.db import stored
from ledger.finance import currencies, identifiers
from ledger.finance.models import Allocation, Company, Invoice, Payment
from ledger.finance.payments import holds, items, postings, sepa
from ledger.finance.payments.proposal import Proposal, Terms
from ledger.messages import msg
from ledger.models import DraftRow
from ledger.refusals import RefusalError
from ledger.text import spellings

ACTIVITY = "payment_run"
# How far back a change of a supplier's accounts is shown.
RECENT = timedelta(days=90)
_UNTIL_NEXT_RUN = timedelta(days=7)


def propose(case: Case) -> Proposal:
    opened_on = timezone.localdate(case.opened_at)
    pay_on = max(opened_on, _day(case, "pay_on") or opened_on)
    due_by = _day(case, "due_by") or min(pay_on, date.max - _UNTIL_NEXT_RUN) + _UNTIL_NEXT_RUN
    account, today = _our_account(case), timezone.localdate()
    return Proposal(Terms(case.number, account, pay_on, due_by, today, _begun_at(case), _taken(case), _doubted()))


def was_empty(case: Case) -> bool:
    return case.cards.filter(topic="nothing").exists()


def cancellable(case: Case) -> QuerySet[Payment]:
    own = Payment.objects.filter(run__reference=case.first_number).order_by("pk")
    return own.in_state(Payment.State.IN_TRANSIT, Payment.State.NETTED)


def to_cancel(case: Case, answer: Mapping[str, Any], *, only_file: bool = False) -> list[Payment]:
    """A transfer is named by its reference, or by the number at its end."""
    payments = [each for each in cancellable(case) if each.method == Payment.Method.SEPA or not only_file]
    prefix = f"{case.first_number}-"
    words = fields.listed((answer.get("transfers") or "").upper())
    named = {prefix + word.removeprefix(prefix) for word in words}
    if unknown := sorted(named - {each.reference for each in payments}):
        raise RefusalError(msg("These are not transfers in transit of this run: %(transfers)s.", transfers=unknown))
    return [each for each in payments if each.reference in named or not named]


def only_records(case: Case) -> bool:
    return bool(case.input.get("paid_elsewhere"))


def paid_elsewhere(case: Case) -> list[tuple[items.Item, Decimal]]:
    """Those of the named invoices that are still open and that no other case is settling, each with what was paid."""
    pairs, taken = (each.partition("=") for each in case.input["paid_elsewhere"]), _taken(case)
    named = {reference.strip().upper(): amount.strip() for reference, _, amount in pairs}
    found = [each for batch in stored.batches(sorted(named)) for each in Invoice.objects.filter(reference__in=batch)]
    if unknown := sorted(named.keys() - {each.reference for each in found}):
        raise RefusalError(msg("No posted invoice has these case numbers: %(numbers)s.", numbers=unknown))
    found.sort(key=lambda each: each.pk)
    still_open = (item for item in items.of(found) if item.open and item.invoice.reference not in taken)
    return [(item, amount_paid(item.invoice, item.open, named[item.invoice.reference])) for item in still_open]


def amount_paid(invoice: Invoice, still_open: Decimal, stated: str) -> Decimal:
    """By default, all that is open. It is more only where an invoice was paid, and then corrected downwards."""
    if not stated:
        return still_open
    places, most = (
        currencies.stated_decimals(invoice.currency),
        max(abs(still_open), abs(holds.likely_paid(invoice, still_open))),
    )
    with suppress(RefusalError):
        if 0 < (amount := abs(spellings.number(stated, places=places))) <= most and amount == round(amount, places):
            return amount.copy_sign(still_open)
    limit = currencies.shown(most, invoice.currency)
    problem = msg("For invoice %(number)s, give an amount above zero and up to %(most)s.", number=invoice, most=limit)
    raise RefusalError(problem, code="invalid")


def recorded(case: Case) -> QuerySet[Allocation]:
    """What a case that only records payments has released, and no correction has taken back."""
    own = Allocation.objects.filter(entry__reference__startswith=f"{case.first_number}/", payment=None)
    return own.filter(entry__reversal=None).select_related("entry").order_by("pk")


def _begun_at(case: Case) -> datetime:
    """A run that was found empty has no approvals to lose, so it begins anew when someone tells it to go on."""
    if not was_empty(case):
        return case.opened_at
    told = case.cards.filter(topic="resume", status=Card.Status.ANSWERED).order_by("closed_at")
    return told.values_list("closed_at", flat=True).last() or timezone.now()


def _day(case: Case, field: str) -> date | None:
    return spellings.day(given) if (given := case.input.get(field)) else None


def _our_account(case: Case) -> str:
    if (company := Company.objects.first()) is None:
        raise RefusalError(msg("An admin must first set up your company, under Admin, Your company."))
    ours, given = identifiers.bank_accounts(company.bank_accounts), identifiers.compact(case.input.get("account") or "")
    if given and given not in ours:
        raise RefusalError(msg("%(account)s is not one of your company's accounts.", account=given))
    if not ours:
        raise RefusalError(msg("An admin must first add your bank account, under Admin, Your company."))
    return given or next(filter(sepa.reaches, ours), ours[0])


def _open_rows(address: str) -> QuerySet[DraftRow]:
    statuses = [each for each in Case.Status if each != Case.Status.FINISHED]
    return DraftRow.objects.filter(address=address, draft__in=Case.objects.filter(status__in=statuses).values("draft"))


def _taken(case: Case) -> dict[str, str]:
    """If two runs have drafted an invoice at once, the older keeps it. A bank statement always does."""
    fields = ("draft__case__number", "draft__case__activity", "draft__case__opened_at", "values")
    rows = list(_open_rows(postings.ALLOCATION).order_by("pk").values_list(*fields))
    own = {values.get("invoice") for number, *_, values in rows if number == case.number}
    return {
        values.get("invoice"): number
        for number, activity, opened_at, values in rows
        if values.get("invoice") not in own
        or activity != ACTIVITY
        or (opened_at, number) < (case.opened_at, case.number)
    }


def _doubted() -> dict[str, str]:
    """An invoice has the reference of its entry, and the number of its case."""
    drafted = _open_rows(postings.ENTRY).filter(draft__case__activity="supplier_invoice")
    found = {values.get("reverses"): number for values, number in drafted.values_list("values", "draft__case__number")}
    corrections = Case.objects.filter(corrects__isnull=False).exclude(status=Case.Status.FINISHED)
    return found | dict(corrections.values_list("first_number", "number"))
