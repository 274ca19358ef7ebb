"""What a transaction is beyond doubt. Whatever is only likely is left to a person."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from datetime import timedelta
from decimal import Decimal

from django.db.models import Exists, OuterRef, Q, QuerySet

from agents.activities.bank_statement.bookings import (
    Basis,
    Booking,
    Kind,
    Line,
    Owed,
    Share,
    clearing,
    posting,
    settling,
    spreading,
)
from agents.activities.bank_statement.outstanding import Outstanding, State
from ledger.finance import identifiers
from ledger.finance.models import BankBooking, Payment
from ledger.finance.payments.postings import Postings

# An invoice number shorter than this may stand in a text by chance.
_TELLING, _UNMISTAKABLE = 3, 6
# A bank may book a transfer a little before the day that it was ordered for.
_EARLY = timedelta(days=4)


class Matcher:
    def __init__(self, outstanding: Outstanding, rows: Postings, ours: Sequence[str], lines: Sequence[Line]) -> None:
        self._outstanding, self._rows, self._ours = outstanding, rows, ours
        self._by_amount: dict[Decimal, list[Line]] = defaultdict(list)
        for line in lines:
            self._by_amount[line.amount].append(line)

    def match(self, line: Line) -> Booking | None:
        stated = line.stated
        if not line.amount:
            return Booking(Kind.ACCOUNT, Basis.CODE)
        named, suppliers = self.named_payments(line), self._outstanding.suppliers(line)
        # The fee for a transfer may quote it. But some banks give a fee's code to a payment to someone else.
        if stated.is_fee and (not clearing(line, named, Basis.REFERENCE) if named else not suppliers):
            return Booking(Kind.ACCOUNT, Basis.CODE, account=self._rows.account("bank_fees"))
        if named:
            # What comes back may be a second debit for the same payment, which then stands.
            undone = self._mirror(line, named[0].reference) if stated.is_return and line.amount > 0 else None
            return undone or self._by_reference(line, named)
        if stated.is_return:
            return self._returned_run(line) or self._returned_by_party(line) or self._mirror(line)
        if identifiers.compact(stated.party_account) in set(self._ours) - {line.bank_account}:
            return posting(line, self._rows.account("in_transit"), Basis.PARTY)
        owed = self.named_items(line, suppliers)
        return (
            self._run(line)
            or self._in_full(line, owed, suppliers)
            or self._by_party(line, suppliers, owed)
            or self._part_payment(line, owed, suppliers)
            or (None if owed else self._by_amount_alone(line, suppliers))
        )

    def named_payments(self, line: Line) -> list[Payment]:
        """A transfer's own id goes before any that its text mentions."""
        known = self._outstanding.payments
        own = [known[each] for each in line.stated.references if each in known]
        return own or [known[each] for each in line.ids if each in known]

    def named_items(self, line: Line, suppliers: set[int]) -> list[Owed]:
        owed = self._outstanding.open_with(*line.phrases)
        return [each for each in owed if each.item.invoice.supplier_id in suppliers] if suppliers else owed

    def _by_reference(self, line: Line, payments: list[Payment]) -> Booking | None:
        states = {self._outstanding.states[each.reference] for each in payments}
        if line.amount > 0:
            # A supplier's refund may quote our reference too, but is no return.
            found = clearing(line, payments, Basis.REFERENCE, exact=not line.stated.is_return)
            is_return = line.stated.is_return or payments[0].reference in line.stated.references
            return found if found and is_return and states == {State.BOOKED} and line.is_likely_fee(found.fee) else None
        found = clearing(line, payments, Basis.REFERENCE)
        if found is None or states == {State.IN_TRANSIT}:
            return found
        # The bank has carried it out after all, so it settles its invoices if they are still open.
        shares = self._outstanding.shares_of(Q(payment__in=payments)) if states <= set(Payment.ENDED) else []
        owed = self._outstanding.owed_on(each.item.invoice for each in shares)
        if shares and [each.open for each in owed] == [each.amount + each.discount for each in shares]:
            return Booking(Kind.INVOICE, Basis.REFERENCE, shares=shares, fee=found.fee)
        return None

    def runs(self, line: Line) -> dict[str, list[Payment]]:
        """What is in transit of each file for this account."""
        found = defaultdict(list)
        for each in self._outstanding.payments.values():
            if _is_filed(line, each) and self._outstanding.states[each.reference] == State.IN_TRANSIT:
                found[each.run.reference].append(each)
        return found

    def _run(self, line: Line) -> Booking | None:
        if line.amount > 0:
            return None
        alike = (each for amount in line.amounts for each in self._outstanding.payments_with(amount))
        alone = (each for each in alike if each.run.reference in line.ids and _is_filed(line, each))
        if not line.stated.is_batch and (found := _only([clearing(line, [each], Basis.REFERENCE) for each in alone])):
            return found
        if not (line.stated.is_batch or any(map(self._outstanding.payments_with, line.ids))):
            return None
        runs = self.runs(line)
        if named := [each for name in line.ids for each in runs.get(name, ())]:
            return clearing(line, named, Basis.REFERENCE)
        due = (own for own in runs.values() if own[0].run.pay_on <= line.day + _EARLY)
        return _only([clearing(line, own, Basis.PARTY) for own in due])

    def _in_full(self, line: Line, owed: list[Owed], suppliers: set[int]) -> Booking | None:
        """From a party that is not known, money in may be a customer's, for our invoice of the same number."""
        if not suppliers:
            least = _UNMISTAKABLE if line.stated.party or line.stated.party_account else _TELLING
            owed = [each for each in owed if line.amount < 0 and _named_length(line, each) >= least]
        if not owed:
            return None
        together = len({each.item.invoice.supplier_id for each in owed}) == 1
        return (settling(line, owed, Basis.REFERENCE) if together else None) or _only(
            [settling(line, [each], Basis.REFERENCE) for each in owed]
        )

    def _by_party(self, line: Line, suppliers: set[int], owed: list[Owed]) -> Booking | None:
        """A payment that was made by hand, or whose reference the bank has dropped."""
        if line.amount > 0 or line.stated.mandate:
            return None
        theirs = self._outstanding.payments_like(line, suppliers)
        if not (line.stated.party or line.stated.party_account or suppliers):
            theirs = [each for each in self._outstanding.payments_with(-line.amount) if _is_quoted(line, each)]
        due = [each for each in theirs if each.run.pay_on <= line.day + _EARLY]
        # Without its amount in its own currency, a payment needs more than its party to tell it by.
        sure = [each for each in due if _is_quoted(line, each)]
        if due and not sure and not self._names_any(line, suppliers, owed):
            sure = [each for each in due if line.paid_in(each.currency)]
        return _only([clearing(line, [each], Basis.PARTY) for each in sure])

    def _names_any(self, line: Line, suppliers: set[int], owed: Sequence[Owed] = ()) -> bool:
        """Whether it says which invoice it is for. An equal amount then proves nothing of another."""
        named = (*owed, *self._outstanding.settled(line, suppliers))
        return any(_named_length(line, each) >= _TELLING for each in named)

    def _part_payment(self, line: Line, owed: list[Owed], suppliers: set[int]) -> Booking | None:
        # The charges for a transfer may quote its payee and its text.
        if line.stated.is_fee or not suppliers or len(owed) != 1 or _named_length(line, owed[0]) < _TELLING:
            return None
        readings = line.paid_in(owed[0].item.invoice.currency)
        return spreading(line, owed, Basis.REFERENCE) if readings and 0 < readings[-1][0] / owed[0].open < 1 else None

    def _by_amount_alone(self, line: Line, suppliers: set[int]) -> Booking | None:
        """A direct debit, or a refund, of just what one of that supplier's items is expected to bring."""
        if line.stated.mandate:
            mandated = self._outstanding.open_with(-line.amount)
            own = [each for each in mandated if each.item.invoice.mandate_reference == line.stated.mandate]
            suppliers = suppliers or {each.item.invoice.supplier_id for each in own}
        owed = self._outstanding.open_like(line, suppliers)
        expected = (each for each in owed if line.amount > 0 or each.item.invoice.is_direct_debit)
        found = _only([settling(line, [each], Basis.PARTY) for each in expected])
        # A refund may well name the invoice that its credit note is for.
        return None if found and line.amount < 0 and self._names_any(line, suppliers) else found

    def _returned_run(self, line: Line) -> Booking | None:
        """The bank has taken back a whole batch."""
        booked = [each for name in line.ids for each in self._outstanding.payments_with(name, State.BOOKED)]
        filed = [each for each in booked if _is_filed(line, each)]
        return clearing(line, filed, Basis.REFERENCE) if line.amount > 0 else None

    def _returned_by_party(self, line: Line) -> Booking | None:
        if line.amount < 0 or not (suppliers := self._outstanding.suppliers(line)):
            return None
        payments = [each for each in self.returnable(line, suppliers) if _is_quoted(line, each)]
        return _only([clearing(line, [each], Basis.PARTY) for each in payments])

    def returnable(self, line: Line, suppliers: set[int]) -> list[Payment]:
        """The latest booked payments of this amount, or to these suppliers."""
        alike = Payment.objects.filter(Q(supplier__in=suppliers) | Q(amount=line.amount)).order_by("-pk")
        found = map(self._outstanding.payment, alike.values_list("reference", flat=True)[:20])
        return [each for each in found if each and self._outstanding.states[each.reference] == State.BOOKED]

    def _mirror(self, line: Line, payment: str = "") -> Booking | None:
        """The opposite of the one booking that it undoes, such as a direct debit that we have refused."""
        found = self._alike(line, -line.amount, payment)
        first = found[0] if len(found) == 1 else None
        if first is None or first.fee or first.kind in (Kind.PAYMENT, Kind.RETURN):
            return None
        if payment and self._alike(line, line.amount, payment):
            return None
        owed = self._outstanding.owed_on(each.item.invoice for each in first.shares)
        if any(each.open == each.item.invoice.signed_payable for each in owed):
            return None
        shares = [Share(each.item, -each.amount, -each.discount) for each in first.shares]
        return replace(first, basis=Basis.REFERENCE, shares=shares)

    def _alike(self, line: Line, amount: Decimal, payment: str) -> list[Booking]:
        """This case's bookings, or else earlier ones. With a payment, those that name it but did not change it."""

        def fits(kind: str, references: Sequence[str], party_account: str) -> bool:
            if payment:
                return payment in references and kind not in (Kind.PAYMENT, Kind.RETURN)
            return _is_same(line, references, party_account)

        own = (each for each in self._by_amount[amount] if each.bank_account == line.bank_account)
        found = [
            each.booking
            for each in own
            if each.booking and fits(each.booking.kind, each.stated.references, each.stated.party_account)
        ]
        past = current_bookings().filter(entry__bank_account=line.bank_account, amount=amount)
        return found or [
            self._stored(each) for each in past if fits(each.kind, each.references.splitlines(), each.party_account)
        ]

    def _stored(self, row: BankBooking) -> Booking:
        shares = self._outstanding.shares_of(Q(entry__reference__in=row.settlements.split()))
        account = row.account.code if row.account else None
        return Booking(row.kind, row.basis, shares=shares, account=account, fee=row.fee)


def current_bookings() -> QuerySet[BankBooking]:
    later = BankBooking.objects.filter(entry=OuterRef("entry"), line_no=OuterRef("line_no"))
    return BankBooking.objects.exclude(Exists(later.filter(version__gt=OuterRef("version")))).select_related("account")


def _is_filed(line: Line, payment: Payment) -> bool:
    return (payment.method, payment.run.account) == (Payment.Method.SEPA, line.bank_account)


def _is_same(line: Line, references: Sequence[str], party_account: str) -> bool:
    if references and line.stated.references:
        return not set(references).isdisjoint(line.stated.references)
    return bool(party_account) and party_account == line.stated.party_account


def _named_length(line: Line, owed: Owed) -> int:
    numbers = map(identifiers.compact, (owed.item.invoice.number, owed.item.invoice.payment_reference))
    return max((len(each) for each in numbers if each in line.phrases), default=0)


def _is_quoted(line: Line, payment: Payment) -> bool:
    numbers = map(identifiers.compact, payment.remittance.split(", "))
    return any(len(each) >= _TELLING and each in line.phrases for each in numbers)


def _only(found: Sequence[Booking | None]) -> Booking | None:
    fitting = [each for each in found if each]
    return fitting[0] if len(fitting) == 1 else None
