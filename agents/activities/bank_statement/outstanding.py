"""The payments and open items that transactions may match, as the case's own bookings leave them."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace
from datetime import date
from functools import cached_property

from django.db.models import Q

from agents.activities.bank_statement.bookings import Booking, Kind, Line, Owed, Share
from ledger.db import stored
from ledger.finance import identifiers
from ledger.finance.currencies import ZERO
from ledger.finance.models import Allocation, BankBooking, Invoice, JournalLine, Payment, Supplier
from ledger.finance.payments import items
from ledger.finance.payments.items import Item
from ledger.text import spellings

State = Payment.State

_LEGAL_FORMS = re.compile(r"\b(gmbh|ag|kg|ug|co|ltd|limited|inc|llc|plc|sa|sarl|sas|srl|spa|bv|nv)\b")
_SHORTEST_NAME = 6
_LOOK_BACK = 200


class Outstanding:
    def __init__(self, lines: Sequence[Line]) -> None:
        self.payments: dict[str, Payment] = {}
        self.states: dict[str, str] = {}
        self._payments_by: dict[object, list[Payment]] = defaultdict(list)
        self._currencies: set[str] = set()
        self._load_payments(Q(state=State.IN_TRANSIT))
        for batch in stored.batches({each for line in lines for each in line.ids if "-" in each}):
            self._load_payments(Q(reference__in=batch) | Q(run__reference__in=batch))
        # As they stand after the reversals, which are posted first.
        self.items: dict[str, Item] = {}
        self.reversals: list[tuple[str, Line]] = []
        self._settled: dict[str, list[Share]] = defaultdict(list)
        self._items_by: dict[object, list[str]] = defaultdict(list)
        self._add_items(items.open_items())
        self._numbers: dict[int, dict[str, Invoice]] = {}

    def _load_payments(self, which: Q) -> None:
        found = Payment.objects.with_state().filter(which).exclude(amount=0).select_related("run").order_by("pk")
        for each in (each for each in found if each.reference not in self.payments):
            self.payments[each.reference], self.states[each.reference] = each, each.state
            self._currencies.add(each.currency)
            for key in (each.run.reference, each.supplier_id, each.amount, (each.supplier_id, each.currency)):
                self._payments_by[type(key), key].append(each)

    def _add_items(self, found: Iterable[Item]) -> None:
        for item in (each for each in found if each.invoice.reference not in self.items):
            invoice = item.invoice
            self.items[invoice.reference] = item
            numbers = {identifiers.compact(each) for each in (invoice.number, invoice.payment_reference)} - {""}
            for key in (*numbers, invoice.supplier_id):
                self._items_by[type(key), key].append(invoice.reference)
            self._file_by_amount(invoice.reference)

    def _file_by_amount(self, reference: str) -> None:
        """Under what would settle it now, with and without its discount."""
        owed = self._owed(reference)
        for key in {abs(owed.open), abs(owed.open - owed.discount_on(date.min))} - {ZERO}:
            self._items_by[type(key), key].append(reference)

    def payment(self, reference: str) -> Payment | None:
        if reference not in self.payments:
            self._load_payments(Q(reference=reference))
        return self.payments.get(reference)

    def payments_with(self, key: object, state: str = State.IN_TRANSIT) -> list[Payment]:
        """By a run's reference, a supplier's id or an amount."""
        return [each for each in self._payments_by.get((type(key), key), ()) if self.states[each.reference] == state]

    def payments_like(self, line: Line, suppliers: set[int]) -> list[Payment]:
        """Those in transit to these suppliers that have its amount, or are in another currency."""
        keys = [*line.amounts, *((pk, each) for pk in suppliers for each in self._currencies - {line.currency})]
        found = (each for key in keys for each in self.payments_with(key) if each.supplier_id in suppliers)
        return [*dict.fromkeys(found)]

    def open_like(self, line: Line, suppliers: set[int]) -> list[Owed]:
        """Those of these suppliers that its amount may settle."""
        return [each for each in self.open_with(*line.amounts) if each.item.invoice.supplier_id in suppliers]

    def open_with(self, *keys: object) -> list[Owed]:
        """By a compact invoice number, a supplier's id or an amount. The oldest due comes first."""
        references = {each for key in keys for each in self._items_by.get((type(key), key), ())}
        found = (each for each in map(self._owed, references) if each.open)
        return sorted(found, key=lambda each: (each.item.due_date, each.item.invoice.pk))

    def owed_on(self, invoices: Iterable[Invoice]) -> list[Owed]:
        """Also for those that are settled."""
        wanted = list(invoices)
        self._add_items(items.of(each for each in wanted if each.reference not in self.items))
        return [self._owed(each.reference) for each in wanted]

    def settled(self, line: Line, suppliers: set[int]) -> list[Owed]:
        """Those of the suppliers' latest invoices that it names, and of which nothing is open."""
        for pk in suppliers - self._numbers.keys():
            posted = Invoice.objects.filter(supplier=pk, entry__isnull=False, is_reversed=False)
            latest = posted.order_by("-pk").only("reference", "number")[:_LOOK_BACK]
            self._numbers[pk] = {identifiers.compact(each.number): each for each in latest}
        named = (own for pk in sorted(suppliers) for key, own in self._numbers[pk].items() if key in line.phrases)
        return [each for each in self.owed_on(named) if not each.open]

    def _owed(self, reference: str) -> Owed:
        item = self.items[reference]
        return Owed(item, item.open - sum((each.amount + each.discount for each in self._settled[reference]), ZERO))

    def shares_of(self, allocations: Q) -> list[Share]:
        found = list(Allocation.objects.filter(allocations).select_related("invoice").order_by("pk"))
        owed = self.owed_on(each.invoice for each in found)
        return [Share(own.item, each.amount, each.discount) for each, own in zip(found, owed, strict=True)]

    def book(self, line: Line, booking: Booking) -> None:
        line.booking = booking
        for payment in booking.payments:
            self.states[payment.reference] = State.BOOKED if booking.kind == Kind.PAYMENT else State.RETURNED
            if booking.kind == Kind.RETURN:
                self._reopen(line, Q(payment=payment))
        for share in booking.shares:
            self._settled[share.item.invoice.reference].append(share)
            self._file_by_amount(share.item.invoice.reference)

    def take_back(self, line: Line, earlier: BankBooking) -> list[Payment]:
        """Gives the payments that are in transit again."""
        if not earlier.journal_entry:
            return []
        self.reversals.append((earlier.journal_entry.reference, line))
        self._reopen(line, Q(entry__reference__in=earlier.settlements.split()))
        found = Payment.objects.filter(statuses__entry=earlier.journal_entry).values_list("reference", flat=True)
        payments = [each for each in map(self.payment, found) if each]
        self.states |= {each.reference: State.IN_TRANSIT for each in payments}
        return payments

    def _reopen(self, line: Line, which: Q) -> None:
        found = list(Allocation.objects.filter(which, entry__reversal=None).select_related("invoice", "entry"))
        legs = items.legs_by_entry(JournalLine.objects.filter(entry__allocation__in=found, role="payables"))
        self.owed_on(each.invoice for each in found)
        for each in found:
            item = self.items[each.invoice.reference]
            self.items[each.invoice.reference] = replace(
                item,
                open=item.open + each.amount + each.discount,
                base_open=item.base_open + sum(leg.base or ZERO for leg in legs[each.entry_id]),
                allocations=[own for own in item.allocations if own.pk != each.pk],
            )
            self._file_by_amount(each.invoice.reference)
            self.reversals.append((each.entry.reference, line))

    def suppliers(self, line: Line) -> set[int]:
        """Those with the other party's account, or else its name. Free text may hold these too."""
        stated, by_account, by_name = line.stated, *self._parties
        phrases = set() if stated.party or stated.party_account else line.phrases
        accounts = {identifiers.compact(stated.party_account), *(each for each in phrases if len(each) > 12)}
        if found := {pk for each in accounts for pk in by_account.get(each, ())}:
            return found
        names = {_name(each) for each in phrases if len(each) >= _SHORTEST_NAME} | {_name(stated.party)}
        return {pk for each in names for pk in by_name.get(each, ())}

    @cached_property
    def _parties(self) -> tuple[dict[str, set[int]], dict[str, set[int]]]:
        known = list(Supplier.objects.values_list("pk", "bank_accounts", "name", "payee"))
        known += [(each.supplier_id, each.account, each.payee, "") for each in self.payments.values()]
        invoices = (each.invoice for each in self.items.values())
        known += [(each.supplier_id, each.bank_accounts, each.seller_name, each.payee) for each in invoices]
        by_account, by_name = defaultdict(set), defaultdict(set)
        for pk, accounts, *names in set(known):
            for each in identifiers.bank_accounts(accounts):
                by_account[each].add(pk)
            for each in filter(None, map(_name, names)):
                by_name[each].add(pk)
        return by_account, by_name


def _name(text: str) -> str:
    return identifiers.compact(_LEGAL_FORMS.sub("", spellings.loose_name(text).replace(".", "")))
