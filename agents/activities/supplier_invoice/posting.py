"""Double entry for a supplier invoice, from the plain values of its draft rows. Pure Python.

Amounts may be decimals or their strings, and an account is its code. Inside, a debit is positive.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from decimal import Decimal
from typing import Any, Literal, TypeAlias

Role: TypeAlias = Literal["expense", "input_vat", "rounding", "prepayment", "payables", "difference"]
Values: TypeAlias = Mapping[str, Any]

ZERO = Decimal("0.00")


@dataclass(frozen=True)
class JournalLine:
    """The fields of a `finance.journal_line`, less its entry. The role `difference` is the flag for a person."""

    line_no: int
    role: Role
    account: str
    debit: Decimal
    credit: Decimal


def post(
    invoice: Values, lines: Iterable[Values], vat_groups: Iterable[Values], accounts: Mapping[Role, str]
) -> list[JournalLine]:
    """The lines of the invoice's entry, which always balance. An invoice of nothing but zeros has none.

    `accounts` has an account for each role; the one for `expense` takes the lines that are not coded.
    """
    costs: list[tuple[Role, str, Decimal]] = [
        ("expense", account, amount) for account, amount in _expenses(invoice, lines, accounts["expense"]).items()
    ]
    taxes = [_amount(group, "tax") for group in vat_groups] or [_amount(invoice, "tax")]
    costs += [("input_vat", accounts["input_vat"], tax) for tax in taxes]
    rest = _from_costs_to_payable(invoice, sum((amount for _, _, amount in costs), ZERO))
    postings = costs + [(role, accounts[role], amount) for role, amount in rest]
    sign = -1 if invoice.get("is_credit_note") else 1
    return [
        JournalLine(line_no, role, account, debit=max(ZERO, sign * amount), credit=max(ZERO, -sign * amount))
        for line_no, (role, account, amount) in enumerate((each for each in postings if each[2]), 1)
    ]


def reverse(journal_lines: Iterable[Values]) -> list[JournalLine]:
    """The lines that undo an entry: the same accounts and amounts, on the other sides."""
    return [
        JournalLine(
            int(line["line_no"]), line["role"], line["account"], _amount(line, "credit"), _amount(line, "debit")
        )
        for line in journal_lines
    ]


def _expenses(invoice: Values, lines: Iterable[Values], general: str) -> dict[str, Decimal]:
    """The net total by account. Allowances and charges follow the largest, unless the invoice names an account."""
    totals: dict[str, Decimal] = defaultdict(lambda: ZERO)
    for line in lines:
        if not line.get("is_informative"):
            totals[line.get("account") or general] += _amount(line, "net")
    beyond_lines = _amount(invoice, "charges") - _amount(invoice, "allowances") if totals else _amount(invoice, "net")
    largest = max(sorted(totals), key=lambda account: abs(totals[account]), default=general)
    totals[invoice.get("account") or largest] += beyond_lines
    return dict(sorted(totals.items()))


def _from_costs_to_payable(invoice: Values, costs: Decimal) -> Iterator[tuple[Role, Decimal]]:
    """Two differences, never netted: one brings the costs to the stated gross, and one the gross to the payable."""
    gross, prepaid, rounding, payable = (_amount(invoice, name) for name in ("gross", "prepaid", "rounding", "payable"))
    yield "difference", gross - costs
    yield "rounding", rounding
    yield "prepayment", -prepaid
    yield "payables", -payable
    yield "difference", payable - (gross - prepaid + rounding)


def _amount(row: Values, field: str) -> Decimal:
    return Decimal(row.get(field) or ZERO).quantize(ZERO)
