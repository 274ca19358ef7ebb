"""A transaction on its way into the books, and the arithmetic of what it clears or settles."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import date
from decimal import Decimal
from functools import cached_property
from typing import NamedTuple

from agents.activities.bank_statement.formats.statements import Transaction
from approvals.shapes import Values
from ledger.finance import currencies, identifiers
from ledger.finance.currencies import ZERO
from ledger.finance.models import BankBooking, Payment
from ledger.finance.payments.items import Item

Kind, Basis = BankBooking.Kind, BankBooking.Basis

# How far an exchange rate may have moved, where the bank does not state the amount in the other currency.
_DRIFT = Decimal("0.1")
# In the base currency. A larger difference counts as a fee only if the bank or a person says so.
_MOST_FEE = 100
_MOST_WORDS = 6


class Share(NamedTuple):
    """What goes to one invoice, in its currency. It is negative for money that comes back."""

    item: Item
    amount: Decimal
    discount: Decimal = ZERO


class Owed(NamedTuple):
    """An item, with what this case has left open of it so far."""

    item: Item
    open: Decimal

    def discount_on(self, day: date) -> Decimal:
        return self.item.discount_on(day) if self.open == self.item.open else ZERO


@dataclass(frozen=True)
class Booking:
    """`fee` is the part of the transaction that the bank kept."""

    kind: str
    basis: str
    payments: Sequence[Payment] = ()
    shares: Sequence[Share] = ()
    account: str | None = None
    fee: Decimal = ZERO


@dataclass(eq=False)
class Line:
    """`key` names it in answers. `account` is the bank's in the ledger, and `rate` that of its journal entry."""

    key: str
    entry: str
    line_no: int
    bank_account: str
    account: str
    currency: str
    rate: Values
    day: date
    stated: Transaction
    booking: Booking | None = None
    # In a correction, the row that it has so far.
    earlier: BankBooking | None = field(default=None, repr=False)

    @property
    def amount(self) -> Decimal:
        return self.stated.amount

    @property
    def worth(self) -> Decimal:
        """About what the other party got or gave, in the base currency."""
        return abs((self.amount + self.stated.charges) * Decimal(self.rate["exchange_rate"]))

    @cached_property
    def phrases(self) -> set[str]:
        """Each run of a few words without its signs, so that `RE 2026/15` is found as `RE-2026-15`."""
        text = " ".join([self.stated.text, *self.stated.references])
        words = [*filter(None, map(identifiers.compact, re.split(r"[\s,;:/+#()]|(?<=[^\W\d])\.", text)))]
        ends = range(1, _MOST_WORDS + 1)
        return {"".join(words[start : start + end]) for start in range(len(words)) for end in ends}

    @cached_property
    def ids(self) -> list[str]:
        return ids_in(self.stated.text, self.stated.references)

    @property
    def amounts(self) -> list[Decimal]:
        """All that it may have paid, in any currency and without a sign."""
        stated = self.stated
        return [
            *dict.fromkeys(abs(each) for each in (self.amount, self.amount + stated.charges, stated.instructed) if each)
        ]

    def paid_in(self, currency: str) -> list[tuple[Decimal, Decimal]]:
        """What we paid in this currency, with the fee. Not every bank says whether its charges are in the amount."""
        stated = self.stated
        if currency == self.currency:
            net = [(-self.amount - stated.charges, stated.charges)] if 0 < stated.charges != -self.amount else []
            return [(-self.amount, ZERO), *(each for each in net if each[0] * self.amount < 0)]
        if currency == stated.instructed_currency and stated.instructed:
            return [(stated.instructed.copy_sign(-self.amount), stated.charges)]
        return []

    def is_likely_fee(self, fee: Decimal) -> bool:
        is_small = fee < abs(self.amount) and fee * Decimal(self.rate["exchange_rate"]) <= _MOST_FEE
        return is_small or fee == self.stated.charges

    def is_about(self, base_amount: Decimal) -> bool:
        return abs(self.worth - abs(base_amount)) <= abs(base_amount) * _DRIFT


def ids_in(text: str, references: Sequence[str]) -> list[str]:
    """What may be the id of a payment or a run."""
    found = re.findall(r"\b[A-Z]+-\d+(?:-\d+)?", " ".join([text.upper(), *references]))
    return list(dict.fromkeys([*references, *found]))


def posting(line: Line, account: str, basis: str) -> Booking:
    """To a ledger account, less the charges that the bank states."""
    charges = line.stated.charges
    return Booking(
        Kind.ACCOUNT, basis, account=account, fee=charges if line.amount > 0 or charges < -line.amount else ZERO
    )


def clearing(line: Line, payments: Sequence[Payment], basis: str, *, exact: bool = True) -> Booking | None:
    """Money out books the payments, and money in returns them. Unless `exact`, what is missing is the bank's fee."""
    if len(kinds := {each.currency for each in payments}) != 1:
        return None
    [currency], kind = kinds, Kind.PAYMENT if line.amount < 0 else Kind.RETURN
    total = sum((each.amount for each in payments), ZERO).copy_sign(-line.amount)
    readings = line.paid_in(currency)
    fee = next((fee for paid, fee in readings if paid == total), None)
    if fee is None and currency == line.currency:
        fee = None if exact or -line.amount < total else -line.amount - total
    elif fee is None and not (readings and exact) and line.is_about(sum((each.base_amount for each in payments), ZERO)):
        fee = line.stated.charges
    return None if fee is None else Booking(kind, basis, payments=payments, fee=fee)


def settling(line: Line, owed: Sequence[Owed], basis: str) -> Booking | None:
    """If the money is just what is open of these, with or without their discounts."""
    if len({each.item.invoice.currency for each in owed}) != 1:
        return None
    for paid, fee in line.paid_in(owed[0].item.invoice.currency):
        for discounts in ([ZERO] * len(owed), [each.discount_on(line.day) for each in owed]):
            shares = [Share(each.item, each.open - off, off) for each, off in zip(owed, discounts, strict=True)]
            if sum(each.amount for each in shares) == paid:
                return Booking(Kind.INVOICE, basis, shares=[each for each in shares if each.amount], fee=fee)
    return None


def spreading(line: Line, owed: Sequence[Owed], basis: str) -> Booking | None:
    """Any amount. Credits are used up, the others are paid in their order, and the last takes what is left."""
    if len({each.item.invoice.currency for each in owed}) != 1:
        return None
    if exact := settling(line, owed, basis):
        return exact
    currency, total = owed[0].item.invoice.currency, sum((each.open for each in owed), ZERO)
    if readings := line.paid_in(currency):
        rest, fee = readings[-1]
    elif total * line.amount < 0 and line.is_about(total * owed[0].item.rate):
        rest, fee = total, line.stated.charges
    else:
        rest = currencies.rounded(line.worth / owed[0].item.rate, currency).copy_sign(-line.amount)
        fee = line.stated.charges
    *first, last = sorted(owed, key=lambda each: each.open * line.amount <= 0)
    shares = []
    for each in first:
        amount = each.open if each.open * line.amount > 0 else min(each.open, rest, key=abs)
        shares.append(Share(each.item, amount))
        rest -= amount
    shares = [each for each in (*shares, Share(last.item, rest)) if each.amount]
    return Booking(Kind.INVOICE, basis, shares=shares, fee=fee) if sum(each.amount for each in shares) else None
