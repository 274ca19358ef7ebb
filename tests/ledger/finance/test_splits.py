from decimal import Decimal
from random import Random

import pytest

from ledger.finance import posting, splits
from ledger.refusals import RefusalError

ACCOUNTS = {role: role for role in ("expense", "input_vat", "rounding", "prepayment", "payables", "difference")}


@pytest.mark.parametrize(
    "text", ["A 62.5%; B 37.5%", " A: 62,5 % ,B 37,5;", "A=62.5\nB=37.50", "A：62.5％，B 37.5％", "A 62.5、B 37.5"]
)
def test_a_split_may_be_spelt_in_several_ways(text):
    assert splits.parse(text) == {"A": Decimal("62.5"), "B": Decimal("37.5")}


@pytest.mark.parametrize("text", ["A 60; B 30", "A 60; B", "A 50; A 50", "A 100; B 0", "A -10; B 110", "A and B"])
def test_an_unclear_split_is_refused(text):
    with pytest.raises(RefusalError):
        splits.parse(text)


def test_the_parts_add_up_and_none_changes_sign():
    parts = splits.divide(Decimal("0.02"), splits.parse("A; B; C; D"), "EUR").values()
    assert sorted(parts) == [0, 0, Decimal("0.01"), Decimal("0.01")]
    assert sorted(splits.divide(Decimal(-100), splits.parse("A; B; C"), "JPY").values()) == [-34, -33, -33]


def test_centres_never_change_what_an_account_gets():
    random = Random(3)
    for _ in range(200):
        nets = [Decimal(random.randint(-500, 9999)) / 100 for _ in range(3)]
        lines = [{"net": net, "account": random.choice("12")} for net in nets]
        charges = Decimal(random.randint(0, 999)) / 100
        net = sum(nets) + charges
        invoice = {"currency": "USD", "charges": charges, "net": net, "tax": 1, "gross": net + 1, "payable": net + 1}
        split = [line | {"cost_centres": random.choice(["", "A", "A; B; C", "B 12.5; C 87.5"])} for line in lines]
        plain, legs = (posting.invoice_legs(invoice, each, [], ACCOUNTS, {}) for each in (lines, split))
        for leg in plain:
            assert sum(each.amount for each in legs if each.account == leg.account) == leg.amount
        valued = posting.in_base(legs, Decimal("0.9137"), "EUR", "expense")
        assert sum(leg.amount for leg in valued) == sum(leg.base for leg in valued) == 0


def test_charges_follow_the_centres_of_the_largest_account():
    invoice = {"currency": "EUR", "charges": 10, "net": 110, "tax": 0, "gross": 110, "payable": 110}
    legs = posting.invoice_legs(invoice, [{"net": 100, "cost_centres": "A 60; B 40"}], [], ACCOUNTS, {})
    assert [(leg.cost_centre, leg.amount) for leg in legs] == [("A", 66), ("B", 44), (None, -110)]


def test_a_cleared_deposit_follows_the_centres_of_the_final_invoice():
    deposit = [{"role": "prepayment", "account": "p", "debit": "10.01", "base_debit": "9.01", "tax_code": "V"}]
    final = [{"role": "expense", "account": "1", "debit": each, "cost_centre": str(each)} for each in (60, 40)]
    clearing = {"amount": "10.01", "remaining": 0, "deduction": "lines"}
    legs = posting.clearing_legs(clearing, {"gross": "10.01", "currency": "USD"}, deposit, "1", ACCOUNTS, final)
    assert [(leg.cost_centre, str(leg.amount), str(leg.base)) for leg in legs] == [
        (None, "-10.01", "-9.01"),
        ("40", "4.00", "3.60"),
        ("60", "6.01", "5.41"),
    ]
