"""The facts from which the steps of activity.toml fill the draft."""

from collections.abc import Mapping
from decimal import Decimal
from typing import Any

from django.utils import timezone

from agents.activities.payment_run import omissions, runs
from approvals.activities.manifest import short_name
from approvals.models import Case
from approvals.shapes import Values
from ledger.finance import currencies, identifiers
from ledger.finance.models import Payment
from ledger.finance.payments import returns
from ledger.finance.payments.postings import PAYMENT, Postings
from ledger.refusals import RefusalError

_NO_WARNINGS: Values = {"changed": [], "not_on_file": [], "returned": [], "unpayable": []}


def cancellable(case: Case, facts: Mapping[str, Any]) -> int:
    return (runs.recorded(case) if runs.only_records(case) else runs.cancellable(case)).count()


def transfer_names(case: Case, facts: Mapping[str, Any]) -> list[str]:
    """Each transfer that can be cancelled, by its number and by its reference."""
    references = runs.cancellable(case).values_list("reference", flat=True)
    return [name for each in references for name in (each.rpartition("-")[2], each)]


def methods(case: Case, facts: Mapping[str, Any]) -> Values:
    """How the run that is being cancelled pays."""
    live = set(runs.cancellable(case).values_list("method", flat=True))
    has_file = Payment.objects.filter(run__reference=case.first_number, method=Payment.Method.SEPA).exists()
    return {"is_mixed": has_file and Payment.Method.BY_HAND in live, "file_is_live": Payment.Method.SEPA in live}


def was_empty(case: Case, facts: Mapping[str, Any]) -> bool:
    return runs.was_empty(case)


def left_out(case: Case, facts: Mapping[str, Any]) -> Values:
    """For the trail, from which a released run shows it."""
    found = [] if case.corrects_id or runs.only_records(case) else omissions.of(runs.propose(case))
    return {"count": len(found), "items": [each.model_dump(mode="json") for each in found[: omissions.MOST_KEPT]]}


def proposal(case: Case, facts: Mapping[str, Any]) -> Values:
    """With a `problem`, it has no rows."""
    try:
        if runs.only_records(case):
            return _records_taken_back(case) if case.corrects_id else _records(case)
        return _cancellation(case, facts["answers"]) if case.corrects_id else _run(case)
    except RefusalError as refusal:
        return _facts(Postings(case.number), []) | {"problem": str(refusal.message)}


def _run(case: Case) -> Values:
    found = runs.propose(case)
    rows, since = found.rows(), case.opened_at - runs.RECENT
    paid = [(each.parts[0].item.invoice.supplier, each.payee) for each in found.transfers if each.amount]
    on_file = {supplier: identifiers.bank_accounts(supplier.bank_accounts) for supplier, _ in paid}
    returned = returns.warnings(payee.account for _, payee in paid)
    return _facts(rows, [Decimal(each["base_amount"]) for each in rows.tables[PAYMENT]]) | {
        "changed": sorted({supplier.name for supplier in on_file if found.payees.changes(supplier, since)}),
        "not_on_file": sorted({payee.name for supplier, payee in paid if payee.account not in on_file[supplier]}),
        "returned": sorted({payee.name for _, payee in paid if payee.account in returned}),
        "unpayable": [each.item.invoice.number for each in found.left_out if each.is_fault],
    }


def _cancellation(case: Case, answers: Values) -> Values:
    answer, only_file = answers.get("ask_why"), answers.get("ask_which", {}).get("option") == "file"
    rows, payments = Postings(case.number), runs.to_cancel(case, answer, only_file=only_file) if answer else []
    for payment in payments:
        rows.undo(payment, Payment.State.CANCELLED, timezone.localdate(case.opened_at), (answer or {})["reason"])
    return _facts(rows, [each.base_amount for each in payments])


def _records(case: Case) -> Values:
    """No money is sent, so each goes straight to the bank's account."""
    rows, worth = Postings(case.number), []
    for item, amount in runs.paid_elsewhere(case):
        worth.append(item.base_open - currencies.rounded((item.open - amount) * item.rate, rows.base_currency))
        rows.settle(item, timezone.localdate(case.opened_at), amount, worth[-1])
    return _facts(rows, worth)


def _records_taken_back(case: Case) -> Values:
    rows, found = Postings(case.number), list(runs.recorded(case))
    for each in found:
        rows.reverse(each.entry.reference, timezone.localdate(case.opened_at))
    worth = (each.amount * (each.entry.exchange_rate or 1) for each in found)
    return _facts(rows, [currencies.rounded(each, rows.base_currency) for each in worth])


def _facts(rows: Postings, amounts: list[Decimal]) -> Values:
    total = sum(amounts, currencies.ZERO)
    return _NO_WARNINGS | {
        "rows": {short_name(address): each for address, each in rows.tables.items()},
        "count": len(amounts),
        "total": total,
        "currency": rows.base_currency,
        "figure": str(currencies.shown(total, rows.base_currency)) if amounts else "",
        "problem": None,
    }
