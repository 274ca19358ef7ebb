"""What a payment run should pay: open items gathered into transfers, and the reason for each that is left out."""

from collections import defaultdict
from collections.abc import Mapping
from datetime import date, datetime
from decimal import Decimal
from typing import NamedTuple

from ledger.finance import currencies
from ledger.finance.currencies import ZERO
from ledger.finance.models import Invoice, Payment
from ledger.finance.payments import exclusions, items, postings, sepa, transfers, versions
from ledger.finance.payments.discounts import Discounts
from ledger.finance.payments.items import Item
from ledger.finance.payments.payees import Payees
from ledger.finance.payments.transfers import Part, Transfer
from ledger.messages import Message, msg


class Terms(NamedTuple):
    """Debts posted after `opened_at` wait for the next run, so that they do not keep voiding this one's approvals.

    By an invoice's reference, `taken` has the other open case that settles it, and `doubted` one that reverses it.
    """

    reference: str
    account: str
    pay_on: date
    due_by: date
    today: date
    opened_at: datetime
    taken: Mapping[str, str] = {}
    doubted: Mapping[str, str] = {}


class LeftOut(NamedTuple):
    """`is_fault` where a person has something to mend, or else the invoice will never be paid."""

    item: Item
    reason: Message
    is_fault: bool = False


class Proposal:
    def __init__(self, terms: Terms) -> None:
        self.terms = terms
        self.transfers: list[Transfer] = []
        self.left_out: list[LeftOut] = []
        found = [item for item in items.open_items() if item.open]
        self.payees, reversed_ones = Payees(item.invoice for item in found), versions.Versions()
        self._overpaid = {item.invoice for item in found if item.invoice.is_reversed and item.open < 0}
        self._earlier = {item.invoice: reversed_ones.earlier(item.invoice) for item in found}
        self._discounts = Discounts(found, max(terms.pay_on, terms.today), self._earlier)
        by_creditor: dict[tuple[int, str], list[Item]] = defaultdict(list)
        for item in found:
            by_creditor[item.invoice.supplier_id, item.invoice.currency].append(item)
        for own in by_creditor.values():
            self._gather(own)

    def rows(self) -> postings.Postings:
        terms, rows = self.terms, postings.Postings(self.terms.reference)
        if self.transfers:
            run = {name: getattr(terms, name) for name in ("reference", "account", "pay_on", "due_by")}
            rows.write(postings.RUN, **run)
        for number, transfer in enumerate(self.transfers, 1):
            self._write(rows, f"{terms.reference}-{number}", transfer)
        return rows

    def remaining(self) -> dict[Item, Decimal]:
        """What stays open of each item that is left out, since the run may set off a part of it."""
        found = {each.item: each.item.open for each in self.left_out}
        for part in (part for transfer in self.transfers for part in transfer.parts if part.item in found):
            found[part.item] -= part.amount + part.discount
        return found

    def _gather(self, own: list[Item]) -> None:
        """One supplier's items in one currency."""
        barred = {item: left_out for item in own if (left_out := self._exclusion(item))}
        debts = [Part.whole(item, self._discounts.of_debt(item)) for item in own if item.open > 0]
        due, waiting = ([part for part in debts if (part.item in barred) == wanted] for wanted in (False, True))
        barred |= self._with_discounted(own, waiting, barred)
        paying = {part.item.invoice: (part.amount, part.discount) for part in due}
        # What was paid for a reversed invoice comes first, since no money may go out while that stands.
        to_net = sorted((e for e in own if e.open < 0 and e not in barred), key=lambda e: not e.invoice.is_reversed)
        offsets = {item.invoice: Part.whole(item, self._discounts.of_credit(item, paying)) for item in to_net}
        for part in waiting:
            if self._carry_over(part, offsets):
                del barred[part.item]
        later = defaultdict(list)
        for invoice in paying:
            for each in self._earlier[invoice]:
                later[each].append(invoice)
        bundled = transfers.bundled(due, [*offsets.values()], self.payees.of)
        unused = transfers.net(bundled, [*offsets.values()], lambda e: later[e.invoice] or self._discounts.credited(e))
        self.transfers += bundled
        reason = msg("Too little is due to this supplier to set off all of this credit.")
        self.left_out += [*barred.values(), *(LeftOut(each.item, reason) for each in unused)]

    def _with_discounted(
        self, own: list[Item], waiting: list[Part], barred: Mapping[Item, LeftOut]
    ) -> dict[Item, LeftOut]:
        """The credit notes that wait for their invoice, whose payment settles whether they share a discount."""
        on_offer, found = {part.item.invoice for part in waiting if part.discount}, {}
        for item in (each for each in own if on_offer and each not in barred):
            if invoice := next((each for each in self._discounts.credited(item) if each in on_offer), None):
                reason = msg("It is set off when %(number)s is paid, since it lowers the discount.", number=invoice)
                found[item] = LeftOut(item, reason)
        return found

    def _carry_over(self, debt: Part, offsets: dict[Invoice, Part]) -> bool:
        """What was paid for an invoice goes to its correction, also to one that gets no money now. Is that settled?"""
        invoice = debt.item.invoice
        paid = [each for each in self._earlier[invoice] if each in self._overpaid and each in offsets]
        if not paid or self._unavailable(debt.item):
            return False
        covered, rest = debt.cut(-sum((offsets[each].amount for each in paid), ZERO))
        self.transfers.append(transfer := Transfer(self.payees.of(invoice), [covered]))
        for each in paid:
            if left := transfer.set_off(offsets[each]):
                offsets[each] = left
            else:
                del offsets[each]
        return rest is None

    def _unavailable(self, item: Item) -> LeftOut | None:
        """Why this run cannot settle it at all, not even without money."""
        if other := self.terms.taken.get(item.invoice.reference):
            return LeftOut(item, msg("It is being paid in %(case)s.", case=other))
        bearer = self.payees.owed_for(item.invoice) if item.open > 0 else item.invoice
        if other := self.terms.doubted.get(item.invoice.reference) or self.terms.doubted.get(bearer.reference):
            return LeftOut(item, msg("It is being reversed or replaced in %(case)s.", case=other))
        if not item.is_valued:
            return LeftOut(item, msg("An admin must add the exchange rates that older entries still lack."), True)
        return None

    def _exclusion(self, item: Item) -> LeftOut | None:
        invoice, terms = item.invoice, self.terms
        if (unavailable := self._unavailable(item)) or invoice in self._overpaid:
            return unavailable
        if reason := exclusions.of(self.payees.owed_for(invoice)):
            return LeftOut(item, reason)
        if item.open < 0:
            return None
        last_chance = invoice.discount_until if self._discounts.of_debt(item) else None
        if (day := min(item.due_date, last_chance or date.max)) > terms.due_by:
            return LeftOut(item, msg("It need not be paid before %(day)s.", day=day))
        if (posted := self.payees.posted_at(invoice)) and posted > terms.opened_at:
            return LeftOut(item, msg("It was posted after this run was opened."))
        for each in sorted(self._overpaid, key=lambda each: each.pk):
            is_set_off = exclusions.is_same_creditor(each, invoice) and each.reference not in terms.taken
            if not is_set_off and exclusions.must_offset(each, invoice, self._earlier[invoice]):
                return LeftOut(item, exclusions.paid_before(each), True)
        fault, bearer = self.payees.of(invoice).fault, self.payees.owed_for(invoice)
        if fault and bearer != invoice:
            fault = msg(
                "%(reason)s This is owed for invoice %(number)s, so correct that one.",
                reason=fault,
                number=bearer.number,
            )
        return LeftOut(item, fault, True) if fault else None

    def _write(self, rows: postings.Postings, reference: str, transfer: Transfer) -> None:
        """All of a transfer is in transit at one rate, that of its largest invoice."""
        largest = max(transfer.parts, key=lambda part: part.amount).item
        so_far = worth = ZERO
        for part in transfer.parts:
            so_far += part.amount
            before, worth = worth, currencies.rounded(so_far * largest.rate, rows.base_currency)
            day, base = self.terms.pay_on, worth - before
            rows.settle(part.item, day, part.amount, base, role="in_transit", discount=part.discount, payment=reference)
        currency, payee = largest.invoice.currency, transfer.payee
        by_sepa = sepa.carries(self.terms.account, payee.account, currency, so_far)
        rows.write(
            postings.PAYMENT,
            reference=reference,
            run=self.terms.reference,
            supplier=largest.invoice.supplier.code,
            method=Payment.Method.NETTED if not so_far else Payment.Method.SEPA if by_sepa else Payment.Method.BY_HAND,
            payee=payee.name,
            account=payee.account,
            currency=currency,
            amount=so_far,
            base_amount=worth,
            remittance=transfer.remittance,
        )
