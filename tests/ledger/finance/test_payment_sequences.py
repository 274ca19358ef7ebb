"""Random invoices, credit notes, corrections, holds, runs and answers of the bank, against a tally of the money.

For a longer run, set BOOKS_SEEDS to the number of sequences.
"""

import os
from collections import Counter
from datetime import date, timedelta
from decimal import Decimal
from itertools import count
from random import Random

import pytest

from ledger.finance.models import Allocation, Invoice, Payment
from ledger.finance.payments import holds
from ledger.finance.payments.postings import Postings
from ledger.finance.reports import payments
from ledger.finance.reports.payables import Payables
from tests.ledger.finance import entries, paying
from tests.ledger.finance.paying import OTHER, THEIRS


class Dealings:
    """`billed` has what each standing document asks for, and `sent` the money that each supplier has got."""

    def __init__(self, random):
        self.random, self.numbers, self.day = random, count(1), paying.DAY
        self.billed, self.sent = {}, Counter()

    def invoice(self, supplier=None, **values):
        choose, reference = self.random.choice, f"R{next(self.numbers)}"
        supplier, net = supplier or choose(["S1", "S1", "S2"]), Decimal(self.random.randrange(1000, 90000)) / 100
        tax = round(net * Decimal("0.19"), 2)
        if not values.get("is_credit_note"):
            values |= {"bank_accounts": choose([THEIRS, OTHER]), "due_date": str(self.day + timedelta(choose([0, 9])))}
            values |= choose([{}, {"discount_percent": "3", "discount_until": str(self.day + timedelta(4))}])
        paying.invoice(reference, str(net), str(tax), supplier=supplier, **values)
        self.billed[reference] = supplier, (net + tax) * (-1 if values.get("is_credit_note") else 1)

    def credit_note(self):
        if named := self._some_invoice():
            self.invoice(self.billed[named][0], is_credit_note=True, preceding_numbers=named)

    def correction(self):
        if old := self._some_invoice():
            entries.reverse(old)
            self.invoice(self.billed.pop(old)[0], replaces=old, type_code="384")

    def reversal(self):
        if self.billed:
            entries.reverse(old := self.random.choice([*self.billed]))
            del self.billed[old]

    def hold(self):
        if (reference := self._some_invoice()) and (item := paying.item(reference)).open:
            holds.hold(item.invoice, "Disputed", "clerk")

    def part_payment(self):
        if (reference := self._some_invoice()) and (item := paying.item(reference)).open > 5:
            rows = Postings(f"ST{next(self.numbers)}")
            rows.settle(item, self.day, Decimal(5), Decimal(5))
            paying.release(rows)
            self.sent[item.invoice.supplier.code] += 5

    def run(self, **terms):
        self.day += timedelta(self.random.choice([0, 1, 3]))
        paying.run(reference := f"PAY{next(self.numbers)}", day=self.day, **terms)
        for each in Payment.objects.filter(run__reference=reference).exclude(amount=0):
            self.sent[each.supplier.code] += each.amount
            for part in each.allocations.filter(amount__gt=0, invoice__is_reversed=False):
                assert (holds.of(part.invoice), part.remaining, part.invoice.bank_accounts) == (None, 0, each.account)

    def answer_of_the_bank(self):
        if not (live := list(Payment.objects.in_state("in_transit", "netted", "booked").order_by("pk"))):
            return
        payment = self.random.choice(live)
        if payment.state == "in_transit" and self.random.random() < 0.5:
            paying.release(paying.booking(payment.reference))
        else:
            state = "returned" if payment.state == "booked" else "cancelled"
            paying.release(paying.cancelling(payment.reference, state))
            self.sent[payment.supplier.code] -= payment.amount

    def check(self):
        items, balances = Payables().items(), {code: Decimal(each) for code, each in paying.balances().items()}
        assert sum(each["open"] for each in items) == -balances.get("2000", 0)
        assert payments.in_transit() == -balances.get("1090", 0)
        for supplier in ("S1", "S2"):
            billed = sum(amount for code, amount in self.billed.values() if code == supplier)
            standing = Allocation.objects.filter(invoice__supplier__code=supplier, entry__reversal=None)
            still_open = sum(each["open"] for each in items if each["supplier"] == supplier)
            assert still_open == billed - self.sent[supplier] - sum(each.discount for each in standing)

    def _some_invoice(self):
        found = [reference for reference, (_, amount) in self.billed.items() if amount > 0]
        return found and self.random.choice(found)


@pytest.mark.parametrize("seed", range(int(os.environ.get("BOOKS_SEEDS", 3))))
@pytest.mark.usefixtures("_books")
def test_each_supplier_gets_what_it_billed_once(seed):
    paying.set_up()
    random = Random(seed)
    deal = Dealings(random)
    steps = [deal.invoice] * 3 + [deal.run] * 5 + [deal.correction, deal.answer_of_the_bank] * 3
    steps += [deal.credit_note, deal.credit_note, deal.hold, deal.part_payment, deal.reversal]
    for step in (deal.invoice, deal.invoice, *random.sample(steps, len(steps))):
        step()
        deal.check()
    holds.let_go_all(list(Invoice.objects.all()), "clerk")
    deal.run(due_by=date.max)
    deal.check()
    # Only credits stay open, where a supplier has got more than it asks for in the end.
    assert [each["invoice"] for each in Payables().items() if each["open"] > 0] == []
    assert paying.run("AGAIN", day=deal.day, due_by=date.max) == []
