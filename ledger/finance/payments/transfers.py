"""One supplier's debts in one currency, gathered into transfers, with its credits set off against them."""

from collections import deque
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from decimal import Decimal
from typing import NamedTuple

from ledger.finance import currencies
from ledger.finance.currencies import ZERO
from ledger.finance.models import Invoice
from ledger.finance.models.payments import REMITTANCE_LENGTH
from ledger.finance.payments import sepa
from ledger.finance.payments.items import Item
from ledger.finance.payments.payees import Payee

_MORE = ", ..."


class Part(NamedTuple):
    """What a transfer settles of an item. A credit's figures are negative."""

    item: Item
    amount: Decimal
    discount: Decimal

    @classmethod
    def whole(cls, item: Item, discount: Decimal) -> "Part":
        """A discount that would leave nothing to pay or set off is none."""
        discount = discount if (item.open - discount) * item.open > 0 else ZERO
        return cls(item, item.open - discount, discount)

    def cut(self, most: Decimal) -> tuple["Part", "Part | None"]:
        """No more than that much money, with its share of the discount, and any rest."""
        if abs(self.amount) <= most:
            return self, None
        amount = most.copy_sign(self.amount)
        discount = currencies.rounded(self.discount * amount / self.amount, self.item.invoice.currency)
        return Part(self.item, amount, discount), Part(self.item, self.amount - amount, self.discount - discount)

    @property
    def text(self) -> str:
        invoice = self.item.invoice
        return (invoice.payment_reference or invoice.number) if self.amount > 0 else f"less {invoice.number}"

    @property
    def has_reference(self) -> bool:
        return self.amount > 0 and self.text != self.item.invoice.number


@dataclass
class Transfer:
    payee: Payee
    parts: list[Part] = field(default_factory=list)

    @property
    def amount(self) -> Decimal:
        return sum((part.amount for part in self.parts), ZERO)

    @property
    def remittance(self) -> str:
        """A number that was cut short would name another invoice, so those that do not fit are left out whole."""
        if sepa.length(text := _text(self.parts)) <= REMITTANCE_LENGTH or len(self.parts) == 1:
            return text[:REMITTANCE_LENGTH]
        count = 1
        while sepa.length(_text(self.parts[: count + 1]) + _MORE) <= REMITTANCE_LENGTH:
            count += 1
        return (_text(self.parts[:count]) + _MORE)[:REMITTANCE_LENGTH]

    def set_off(self, credit: Part) -> Part | None:
        """Gives what is left of the credit."""
        if not (room := self.amount):
            return credit
        used, rest = credit.cut(room)
        self.parts.append(used)
        return rest


def bundled(due: list[Part], offsets: list[Part], payee_of: Callable[[Invoice], Payee]) -> list[Transfer]:
    """Invoices share a transfer while their numbers fit its text. One with a payment reference goes alone."""
    room = sepa.length(f", {_text(offsets)}") if offsets else 0
    latest: dict[Payee, Transfer] = {}
    transfers, most = [], REMITTANCE_LENGTH - min(room, REMITTANCE_LENGTH // 2)
    for part in due:
        payee = payee_of(part.item.invoice)
        transfer = None if part.has_reference else latest.get(payee)
        if transfer is None or sepa.length(_text([*transfer.parts, part])) > most:
            transfers.append(transfer := Transfer(payee))
            if not part.has_reference:
                latest[payee] = transfer
        transfer.parts.append(part)
    return transfers


def net(transfers: list[Transfer], offsets: list[Part], belongs_to: Callable[[Item], Iterable[Invoice]]) -> list[Part]:
    """Gives the credits that are left. Each goes first to the transfers of its own invoices.

    A transfer with a payment reference comes last, since the payee's books can read that only on its own.
    """
    paying = {part.item.invoice: transfer for transfer in transfers for part in transfer.parts}
    unused: deque[Part] = deque()
    for credit in offsets:
        rest: Part | None = credit
        for invoice in belongs_to(credit.item):
            if rest and invoice in paying:
                rest = paying[invoice].set_off(rest)
        unused += [rest] if rest else []
    for transfer in sorted(transfers, key=lambda each: each.parts[0].has_reference):
        while unused and transfer.amount:
            if rest := transfer.set_off(unused.popleft()):
                unused.appendleft(rest)
    return list(unused)


def _text(parts: Iterable[Part]) -> str:
    return ", ".join(part.text for part in parts)
