"""The summary of a case: each statement, with the booking of each of its entries."""

from collections import defaultdict
from decimal import Decimal
from typing import Any

from django.contrib.auth.models import User

from agents.activities.bank_statement import differences, ended, queries
from agents.activities.bank_statement.bookings import Basis, Kind, Line
from agents.activities.bank_statement.journal import BOOKING, ENTRY, STATEMENT
from agents.activities.bank_statement.proposal import Proposal
from approvals import feel
from approvals.activities.extensions import Summary
from approvals.models import Case, ToolCall
from approvals.shapes import Values
from ledger import drafts
from ledger.finance import checks
from ledger.finance.currencies import ZERO
from ledger.finance.models import BankEntry, BankStatement, Invoice, Payment, PaymentStatus
from ledger.finance.payments import returns
from ledger.finance.payments.postings import ALLOCATION, LINE, STATUS
from ledger.finance.reports import sums
from ledger.messages import Text, msg
from ledger.refusals import RefusalError

_TABLES = (STATEMENT, ENTRY, BOOKING, ALLOCATION, LINE, STATUS)


def summary(case: Case, user: User) -> Summary:
    """Until the draft is submitted, it shows what is matched so far."""
    found, problem = None, None
    try:
        found = None if case.finished else _proposal(case)
    except RefusalError as refusal:
        problem = refusal.message
    if found and not case.submission:
        tables, waiting = (
            dict(found.rows.tables),
            [_waiting(each) for each in found.lines if not (each.booking or each.earlier)],
        )
    else:
        tables, waiting = {address: drafts.values(case.draft, address) for address in _TABLES}, []
    if case.corrects_id:
        own = BankStatement.objects.filter(reference__startswith=f"{case.first_number}/").order_by("pk")
        tables |= {STATEMENT: checks.rows(own), ENTRY: checks.rows(BankEntry.objects.filter(statement__in=own))}
    values = {
        "statements": _statements(tables, [*_booked(tables), *waiting]),
        "left_out": found.left_out if found else [],
        "problem": problem,
        "base_currency": sums.base_currency(),
    }
    return Summary("bank_statement/summary.html", values)


def _proposal(case: Case) -> Proposal:
    calls = ToolCall.objects.filter(case=case, state=ToolCall.State.SUCCEEDED).order_by("finished_at")
    latest = {tool: calls.filter(tool=tool).values_list("output", flat=True).last() for tool in ("read", "assign")}
    return queries.propose(case, {tool: feel.load(each["details"]["values"]) for tool, each in latest.items() if each})


def _waiting(line: Line) -> Values:
    told = line.stated.model_dump() | {"references": " ".join(line.stated.references)}
    return told | {"entry": line.entry, "line_no": line.line_no, "is_open": True}


def _booked(tables: dict[str, list[Values]]) -> list[Values]:
    allocations = {each["entry"]: each for each in tables[ALLOCATION]}
    invoices = Invoice.objects.in_bulk({each["invoice"] for each in allocations.values()}, field_name="reference")
    exchange: dict[str, Decimal] = defaultdict(Decimal)
    for line in (each for each in tables[LINE] if each["role"] == "exchange"):
        exchange[line["entry"]] += Decimal(line["base_credit"]) - Decimal(line["base_debit"])
    reasons = {
        each["entry"]: returns.why(PaymentStatus(state=each["state"], reason=each["reason"]))
        for each in tables[STATUS]
        if each.get("reason")
    }
    late = {(row["entry"], row["line_no"]): payment for row, payment in ended.payments(tables[BOOKING])}
    shown = []
    for row in tables[BOOKING]:
        entries = (row.get("settlements") or "").split()
        settled = (allocations[each] for each in entries if each in allocations)
        text, _, reason = (row.get("text") or "").partition("\n")
        payment = late.get((row["entry"], row["line_no"]))
        note = _after_its_end(payment, Decimal(row["amount"]), reason) if payment else reason
        shown.append(
            _with_amounts(row, "amount", "fee")
            | {
                "kind": Kind(row["kind"]),
                "basis": Basis(row["basis"]),
                "is_open": row["kind"] == Kind.UNASSIGNED,
                "text": text,
                "reason": reasons.get(row.get("journal_entry")) or note,
                "exchange": sum((exchange[each] for each in (row.get("journal_entry") or "", *entries)), ZERO),
                "settled": [
                    _with_amounts(each, "discount", "remaining") | {"invoice": invoices[each["invoice"]]}
                    for each in settled
                ],
            }
        )
    return shown


def _after_its_end(payment: Payment, amount: Decimal, reason: str) -> Text:
    if amount < 0:
        return msg("Transfer %(payment)s was cancelled here, but the bank carried it out.", payment=payment.reference)
    why = returns.why(PaymentStatus(state=Payment.State.RETURNED, reason=reason))
    return msg("Transfer %(payment)s came back. %(why)s", payment=payment.reference, why=why)


def _statements(tables: dict[str, list[Values]], lines: list[Values]) -> list[Values]:
    entries, own = {each["reference"]: each for each in tables[ENTRY]}, defaultdict(list)
    for line in sorted(lines, key=lambda each: (int(each["entry"].rpartition("/")[2]), each["line_no"])):
        if entry := entries.get(line["entry"]):
            own[entry["statement"]].append(line | {"day": entry["day"]})
    amounts = ("opening", "closing", "balance", "brought_forward", "number")
    found = differences.of(tables)
    return [
        _with_amounts(each, *amounts) | {"lines": own[each["reference"]], "difference": found[each["reference"]]}
        for each in tables[STATEMENT]
    ]


def _with_amounts(row: Values, *names: str) -> dict[str, Any]:
    return row | {name: Decimal(row.get(name) or 0) for name in names}
