"""Many unknown entries take few answers, and fewer the next time."""

import pytest

from agents.activities.bank_statement import questions
from tests.agents.activities.bank_statement.banking import (
    NEXT,
    asked,
    bring,
    choose,
    fee,
    post,
    standing,
)
from tests.agents.activities.bank_statement.files import DAY, camt, entry


def test_sixty_unknown_entries_take_one_card_and_three_answers_which_are_remembered(office):
    def month(day, number):
        receipts = (
            entry(str(number), party=f"Customer {at}", text=f"Invoice {number}{at}", day=day) for at in range(40)
        )
        purchases = (entry(f"-{number}", party="Shop", text=f"Card {number}{at}", day=day) for at in range(19))
        return *receipts, *purchases, entry("-500", party="Landlord", text="Rent", day=day)

    case = bring(office, camt(*month(DAY, 10)))
    money_in, money_out, *each_entry = asked(case)
    assert (len(each_entry), money_in.value, money_out.value) == (60, None, None)
    values = {money_in.key: "account:5000", money_out.key: "account:6200", each_entry[-1].key: "account:6000"}
    office.accept(case.answer(office.clerk, values=values))
    assert standing("5000", "6200", "6000") == ["-400.00", "190.00", "500.00"]

    others = (entry("-9", party="Landlord", text="Deposit", day=NEXT), entry("9", party="Shop", day=NEXT))
    case = bring(office, camt(*month(NEXT, 20), *others, opening="710", day=NEXT))
    expected = ["account:5000"] * 40 + ["account:6200"] * 19 + ["account:6000", None, None]
    assert [each.value for each in asked(case)] == expected


def test_equal_entries_have_a_heading_and_an_answer_each(office):
    parking = entry("-20", party="Parking")
    case = bring(office, camt(parking, parking, entry("-900", party="Landlord")))
    headings = [str(each.group).partition(": ")[2] for each in case.card.content.fields]
    assert headings == ["Parking (1 of 2)"] * 2 + ["Parking (2 of 2)"] * 2 + ["Landlord"] * 2
    office.accept(choose(office, case, "account:6100", "account:6200", "account:6000"))
    assert standing("6000", "6100", "6200") == ["900.00", "20.00", "20.00"]


def test_a_party_that_was_booked_to_several_accounts_is_told_apart_by_its_words(office):
    def tax(amount, text, day=DAY):
        return entry(amount, party="Tax office", text=text, day=day)

    case = bring(office, camt(tax("-10", "VAT 01/26"), tax("-20", "Wage tax 01/26")))
    office.accept(choose(office, case, "account:6000", "account:6100"))
    file = camt(tax("-20", "VAT 02/26", NEXT), tax("-30", "Trade tax", NEXT), opening="970", day=NEXT)
    assert [each.value for each in asked(bring(office, file))] == ["account:6000", None]


@pytest.mark.parametrize(("further", "kind"), [("keep", "acceptance"), ("show", "ask")])
def test_a_correction_need_not_go_through_every_entry(office, monkeypatch, further, kind):
    posted = post(office, camt(fee(), fee(), fee()))
    monkeypatch.setattr(questions, "_ON_A_CARD", 2)
    assert choose(office, office.correct(posted), "account:6000", "keep", further).card.kind == kind
