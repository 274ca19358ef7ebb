"""The facts from which the steps of activity.toml ask their questions and fill the draft."""

from collections.abc import Mapping
from decimal import Decimal
from typing import Any, cast

from agents.activities.bank_statement import differences, ended
from agents.activities.bank_statement.bookings import Kind
from agents.activities.bank_statement.formats.statements import STATEMENTS
from agents.activities.bank_statement.journal import BOOKING, STATEMENT
from agents.activities.bank_statement.proposal import Proposal
from approvals.activities.manifest import short_name
from approvals.cases.facts import Facts
from approvals.models import Case
from approvals.shapes import Values
from ledger.finance import currencies
from ledger.finance.payments.postings import ALLOCATION
from ledger.messages import Text, msg
from ledger.refusals import RefusalError

_NOTHING: Values = {"rows": {}, "count": 0, "questions": [], "gaps": [], "faulty": [], "problem": None}


def propose(case: Case, results: Mapping[str, Any]) -> Proposal:
    """`results` are those of the case's steps."""
    asked = results.get("assign") or {}
    found = Proposal(case.number, asked.get("answers", {}), was_rejected=asked.get("was_rejected", False))
    if case.corrects_id:
        found.correct(case.first_number)
    elif read := results.get("read"):
        found.take_in(STATEMENTS.validate_json(read["statements"]))
    return found


def proposal(case: Case, facts: Facts) -> Values:
    """With a `problem`, it has no rows."""
    results = facts["results"]
    given = repr((results.get("read"), results.get("assign")))
    return cast(Values, facts.from_ledger(f"proposal {given}", lambda: _facts(case, results)))


def _facts(case: Case, results: Mapping[str, Any]) -> Values:
    try:
        found = propose(case, results)
    except RefusalError as refusal:
        return _NOTHING | {"problem": _stored(refusal.message)}
    tables, faults = found.rows.tables, [each for each in found.left_out if each.is_fault]
    statements, bookings = tables[STATEMENT], tables[BOOKING]
    if faults and not (statements or found.questions):
        return _NOTHING | {"problem": _stored(faults[0].why)}
    last = statements[-1] if statements else {}
    overpaid = {
        each["entry"] for each in tables[ALLOCATION] if Decimal(each["remaining"]) < 0 < Decimal(each["amount"])
    }
    due = {each["entry"] for each in tables[ALLOCATION] if Decimal(each["amount"]) < 0 < Decimal(each["remaining"])}
    returned, cancelled = [each["subject"] for each in bookings if each["kind"] == Kind.RETURN], []
    for row, payment in ended.payments(bookings):
        if Decimal(row["amount"]) < 0:
            cancelled.append(f"{payment.reference} {payment.payee}")
        elif due.intersection(row["settlements"].split()):
            returned.append(f"{payment.reference} {payment.payee}")
    return {
        "rows": {short_name(address): each for address, each in tables.items()},
        "count": len(statements) + len(bookings),
        "questions": [each.model_dump(mode="json", exclude_defaults=True) for each in found.questions],
        "gaps": [_stored(each) for each in found.gaps],
        "faulty": [f"{each.statement.account} {each.statement.name}" for each in faults],
        "unsure": [f"{each.account} {each.name}" for each in found.unsure],
        "unassigned": sum(each["kind"] == Kind.UNASSIGNED for each in bookings),
        "returned": returned,
        "cancelled": cancelled,
        "overpaid": [each["subject"] for each in bookings if overpaid.intersection(each["settlements"].split())],
        "account": last.get("bank_account"),
        "name": last.get("name"),
        "figure": str(currencies.shown(last["closing"], last["currency"])) if last else None,
        "problem": None,
        **_balances(tables),
    }


def _balances(tables: Mapping[str, list[Values]]) -> Values:
    """What the statements post beside their entries."""
    statements, found = tables[STATEMENT], differences.of(tables)
    brought = [int(each["number"]) for each in statements if Decimal(each["brought_forward"])]
    explaining = [(each, found[each["reference"]]) for each in statements if found[each["reference"]].explained]
    left = {(each["bank_account"], each["currency"]): own.left for each, own in explaining}
    return {
        "opens": 1 in brought,
        "goes_back": any(number > 1 for number in brought),
        "has_difference": any(each.unexplained for each in found.values()),
        "explained": [str(currencies.shown(abs(own.explained), each["currency"])) for each, own in explaining],
        "left": [str(currencies.shown(abs(amount), currency)) for (_, currency), amount in left.items() if amount],
    }


def _stored(text: Text) -> Values:
    return msg("%(list)s", list=[text]).model_dump()
