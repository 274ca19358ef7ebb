"""Entries that look like something that they are not."""

import pytest

from ledger.finance.models import Account, ExchangeRate
from tests.agents.activities.bank_statement.banking import (
    NEXT,
    THIRD,
    asked,
    bring,
    choose,
    fee,
    post,
    standing,
    states,
    two_payments,
)
from tests.agents.activities.bank_statement.files import DAY, camt, details, entry
from tests.company import set_up_company
from tests.ledger.finance import paying
from tests.ledger.finance.paying import OTHER, OURS, THEIRS, invoice, owed

REVERSAL = "<RvslInd>true</RvslInd>"


def test_a_transfer_that_the_bank_reverses_and_repeats_pays_its_invoice_once(office):
    two_payments()
    debit = entry("-119", reference="PAY-1-1")
    post(office, camt(debit, entry("119", reference="PAY-1-1", head=REVERSAL), debit))
    assert (owed(), standing("1000", "1090")) == ({}, ["881.00", "-238.00"])


@pytest.mark.parametrize("answer", ["later", "invoice:A"])
def test_the_reversal_of_a_second_debit_leaves_the_payment_standing(office, answer):
    two_payments()
    office.accept(choose(office, bring(office, camt(*[entry("-119", reference="PAY-1-1")] * 2)), answer))
    back = entry("119", reference="PAY-1-1", head=REVERSAL, day=NEXT)
    post(office, camt(back, opening="762", day=NEXT))
    assert (states()[0], owed(), standing("1090", "1095")) == ("booked", {}, ["-238.00", None])
    post(office, camt(entry("119", reference="PAY-1-1", code="RRTN", day=THIRD), opening="881", day=THIRD))
    assert (states()[0], owed()) == ("returned", {"A": "119.00"})


def test_a_batch_that_comes_back_whole_returns_its_payments(office):
    two_payments()
    batch = "<Btch><PmtInfId>PAY-1</PmtInfId><NbOfTxs>2</NbOfTxs></Btch>"
    post(office, camt(entry("-357", batch), entry("357", batch, head=REVERSAL)))
    assert (states(), owed(), standing("1090")) == (["returned"] * 2, {"A": "119.00", "B": "238.00"}, [None])


def test_a_large_difference_is_not_taken_for_a_fee(office):
    invoice("A", "10000", "1900")
    invoice("B", "10000", "1900", payment_reference="RF18539007547034")
    paying.run()
    back = entry("8000", reference="PAY-1-1", code="RRTN")
    case = bring(office, camt(entry("-11900", reference="PAY-1-1"), back, entry("-12900", reference="PAY-1-2")))
    assert [each.value for each in asked(case)] == [None, None]


def test_the_invoice_that_an_entry_names_goes_before_an_equal_amount(office):
    invoice("R-100")
    paying.run()
    invoice("R-200", "500", "95")
    invoice("DD-1", "10", "1.90", is_direct_debit=True)
    invoice("DD-2", "10", "1.90", is_direct_debit=True)
    debit = entry("-11.90", iban=THEIRS, text="DD-1")
    case = bring(office, camt(entry("-119", iban=THEIRS, text="R-200"), debit, debit))
    assert "DD-1, which is settled" in str(asked(case)[0].hint)
    office.accept(choose(office, case, "later"))
    assert (states(), owed()) == (["in_transit"], {"R-200": "476.00", "DD-2": "11.90"})


def test_amounts_match_with_a_discount_and_after_a_part_payment(office):
    invoice("DD-1", "1000", "190", is_direct_debit=True, discount_percent="2", discount_until="2026-03-20")
    invoice("DD-2", is_direct_debit=True)
    post(
        office,
        camt(
            *(
                entry(amount, iban=THEIRS, text=text)
                for amount, text in (("-1166.20", ""), ("-19", "DD-2"), ("-100", ""))
            )
        ),
    )
    assert owed() == {}


def test_the_details_of_a_batch_may_name_only_their_run(office):
    two_payments()
    post(office, camt(entry("-357", details("PAY-1", amount="238"), details("PAY-1", amount="119"))))
    assert states() == ["booked"] * 2


def test_a_transfers_own_id_goes_before_one_in_its_text(office):
    two_payments()
    post(office, camt(entry("-238", reference="PAY-1-2", text="See also PAY-1-1")))
    assert states() == ["in_transit", "booked"]


def test_the_charges_for_a_transfer_are_no_part_payment(office):
    invoice("R-100")
    assert [each.value for each in asked(bring(office, camt(fee(iban=THEIRS, text="R-100"))))] == [None]


def test_without_a_party_a_part_payment_and_a_whole_run_are_suggested(office):
    two_payments()
    invoice("R-100")
    invoice("2026")
    case = bring(office, camt(entry("-19", text="R-100"), entry("-357"), entry("-50", text="Rent 2026")))
    assert [each.value for each in asked(case)] == ["invoice:R-100", "run:PAY-1", None]


def test_stated_charges_are_fees_whatever_the_account(office):
    set_up_company(bank_accounts=f"{OURS}, {OTHER}")
    charges = '<Chrgs><Amt Ccy="EUR">15</Amt></Chrgs>'
    case = bring(office, camt(entry("-515", iban=OTHER, more=charges), entry("985", more=charges)))
    office.accept(choose(office, case, "account:5000"))
    assert standing("1090", "5000", "6800") == ["500.00", "-1000.00", "30.00"]


def test_money_changed_between_our_accounts_leaves_nothing_in_transit(office):
    set_up_company(bank_accounts=f"{OURS}, {OTHER}")
    Account.objects.create(code="1010", name="Dollars", kind="asset")
    ExchangeRate.objects.create(currency="USD", day=DAY, per_euro="1.25")
    post(office, camt(entry("-810", iban=OTHER)))
    more = '<AmtDtls><InstdAmt><Amt Ccy="EUR">810</Amt></InstdAmt></AmtDtls>'
    file = camt(entry("1000", iban=OURS, currency="USD", more=more), opening="0", account=OTHER, currency="USD")
    office.accept(choose(office, bring(office, file), "1010"))
    assert standing("1010", "1090", "6850") == ["800.00", None, "10.00"]
