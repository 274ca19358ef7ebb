"""Random documents, in piles and in any order, against the balances that `deals` works out by itself.

Payment runs, cancellations and the bank's answers come between them.

For a longer run, set BOOKS_SEEDS to the number of sequences.
"""

import os
from contextlib import suppress
from decimal import Decimal
from functools import partial
from itertools import count
from random import Random

import pytest

from ledger.finance.models import ExchangeRate, Payment
from ledger.finance.reports import payments
from ledger.finance.reports.payables import Payables
from ledger.refusals import StaleError
from tests.agents.activities.supplier_invoice import deals
from tests.agents.activities.supplier_invoice.papers import SELLERS, balances
from tests.agents.activities.supplier_invoice.payables import recommended
from tests.ledger.finance import paying


@pytest.fixture(autouse=True)
def _books(office):
    paying.set_up()
    for country, (name, vat_id) in SELLERS.items():
        office.supplier(code=country, name=name, vat_id=vat_id, bank_accounts=paying.THEIRS)
    ExchangeRate.objects.bulk_create(
        ExchangeRate(currency="USD", day=day, per_euro=deals.DOLLARS_PER_EURO) for day in deals.DAYS
    )


def answer(office, case, truth):
    """As offered. Only where the card recommends nothing does the clerk go by what is true."""
    card = case.card
    if card.kind == "acceptance":
        case.answer(office.second if card.content.accepted_by else office.approver)
    elif recommended(case):
        case.answer(office.clerk)
    else:
        case.answer(office.clerk, option=deals.truthful([each.value for each in card.content.options], truth))


def move_money(random, number):
    """A run, or what becomes of one of its transfers."""
    fates = {
        "in_transit": [paying.booking, paying.cancelling],
        "netted": [paying.cancelling],
        "booked": [partial(paying.cancelling, state="returned")],
    }
    live = list(Payment.objects.in_state(*fates).order_by("pk"))
    if live and random.random() < 0.5:
        payment = random.choice(live)
        paying.release(random.choice(fates[payment.state])(payment.reference))
    else:
        paying.run(f"RUN-{number}")


def assert_reconciled():
    by_role, owed = balances(), Payables()
    assert sum(by_role.values()) == 0
    assert sum(row["open"] for row in owed.items()) == -by_role.get("payables", 0)
    assert [each.difference for each in owed.accounts() if each.difference] == []
    assert owed.balance().open == -Decimal(paying.balances().get("2000", 0))
    assert payments.in_transit() == -by_role.get("in_transit", 0)


@pytest.mark.parametrize("seed", range(int(os.environ.get("BOOKS_SEEDS", 2))))
def test_the_books_come_out_right(office, seed):
    random = Random(seed)
    drawn = [deals.draw(random, name) for name in "AB"]
    post = [each for deal in drawn for each in deal.truth.items()]
    post += [(deals.copy_of(paper), truth) for paper, truth in random.sample(post, random.randint(0, 1))]
    random.shuffle(post)
    money, numbers = Random(seed), count(1)
    pile, eagerness = [], random.choice([0.05, 0.4, 0.9])
    while post or pile:
        if post and (not pile or random.random() < eagerness):
            paper, truth = post.pop()
            pile.append((office.open(paper.xml()), truth))
        else:
            case, truth = random.choice(pile)
            # Someone may answer a card that the last release has outdated.
            with suppress(StaleError):
                answer(office, case if case.cards else case.run(), truth)
            pile = [each for each in pile if not each[0].case.finished]
        if money.random() < 0.4:
            move_money(money, next(numbers))
        assert_reconciled()
    paying.run("RUN-ALL")
    for _ in range(3):
        move_money(money, next(numbers))
        assert_reconciled()
    paying.run("RUN-LAST")
    assert Payment.objects.exists()
    assert_reconciled()
    by_role = balances()
    # What is left open is a credit, where a paid invoice was lowered afterwards.
    assert all(row["open"] < 0 for row in Payables().items())
    by_role["payables"] = sum(by_role.pop(role, 0) for role in ("payables", "in_transit", "bank"))
    assert by_role == deals.balances(drawn)
