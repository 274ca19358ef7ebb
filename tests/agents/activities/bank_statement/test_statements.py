"""Statements from their file to the books."""

import io
import zipfile
from decimal import Decimal

import pytest
from django.db import IntegrityError, transaction
from django.urls import reverse

from agents import testing
from agents.activities.bank_statement import demo
from agents.activities.payment_run import demo as runs
from agents.activities.supplier_invoice import demo as invoices
from agents.testing import CaseDriver
from approvals.models import Case
from approvals.services import corrections
from ledger.finance.models import Account, BankEntry, BankStatement, ExchangeRate
from ledger.refusals import RefusalError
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
    summary,
    two_payments,
)
from tests.agents.activities.bank_statement.files import DAY, camt, details, entry, mt940
from tests.agents.activities.supplier_invoice.payables import Office, basis, flags, signed_in
from tests.company import set_up_company
from tests.ledger.finance import paying
from tests.ledger.finance.paying import OTHER, OURS, THEIRS, balances, invoice, owed

BATCHES = {
    "single": camt(entry("-119", reference="PAY-1-1"), entry("-238", reference="PAY-1-2")),
    "details": camt(entry("-357", details("PAY-1-1", amount="119"), details("PAY-1-2", amount="238"))),
    "no details": camt(entry("-357", "<Btch><PmtInfId>PAY-1</PmtInfId><NbOfTxs>2</NbOfTxs></Btch>")),
    "no reference": mt940(":61:2603120312DR357,00NTRFNONREF", ":86:191?00SAMMLER?20ANZAHL 2", closing="643,00"),
}


@pytest.mark.parametrize("form", BATCHES)
def test_a_run_is_cleared_and_the_bank_account_ties(office, form):
    two_payments()
    post(office, BATCHES[form])
    assert (states(), standing("1000", "1090", "3900")) == (["booked"] * 2, ["643.00", None, "-1000.00"])


def test_direct_debits_part_payments_discounts_refunds_and_fees(office):
    invoice("DD-1", is_direct_debit=True)
    invoice("RE-2026/15", "500", "95")
    invoice("SK-7", "1000", "190", discount_percent="2", discount_until="2026-03-20")
    invoice("GS-3", "10", "1.90", is_credit_note=True)
    file = camt(
        entry("-119", iban=THEIRS),
        entry("-200", iban=THEIRS, text="Rg. RE 2026/15 first part"),
        entry("-1166.20", iban=THEIRS, text="SK-7"),
        entry("11.90", iban=THEIRS),
        fee(),
        entry("-77", status="PDNG"),
        opening="5000",
    )
    case = bring(office, file)
    page = signed_in(office.approver).get(reverse("case", args=[case.case.pk])).text
    for words in ("Still open of RE-2026/15: €395.00", "Early-payment discount: €23.80", "has not booked yet"):
        assert words in page
    office.accept(case)
    assert owed() == {"RE-2026/15": "395.00"}
    assert standing("1000", "1090", "2000", "5900", "6800") == ["3521.70", None, "-395.00", "-20.00", "5.00"]


def test_a_return_opens_its_invoices_again_and_so_does_a_refused_direct_debit(office):
    two_payments()
    invoice("DD-1", is_direct_debit=True)
    post(office, camt(entry("-119", reference="PAY-1-1"), entry("-119", iban=THEIRS, reference="X9", text="DD-1")))
    file = camt(
        entry("235", reference="PAY-1-2", code="RRTN", day=NEXT, more="<RtrInf><Rsn><Cd>AC04</Cd></Rsn></RtrInf>"),
        entry("-238", reference="PAY-1-2", day=NEXT),
        entry("119", reference="X9", code="UPDD", day=NEXT),
        opening="762",
        day=NEXT,
    )
    case = bring(office, file)
    assert "came back" in flags(case)[0]
    assert "The account is closed." in signed_in(office.approver).get(reverse("case", args=[case.case.pk])).text
    office.accept(case)
    assert (states(), owed()) == (["booked", "returned"], {"B": "238.00", "DD-1": "119.00"})
    assert standing("1000", "1090", "6800") == ["878.00", None, "3.00"]


def test_a_cancelled_payment_that_the_bank_books_settles_its_invoice(office):
    two_payments()
    paying.release(paying.cancelling())
    post(office, BATCHES["single"])
    assert (states(), owed(), standing("1090")) == (["cancelled", "booked"], {}, [None])


def test_a_cancelled_transfer_is_named_when_the_bank_carries_it_out_and_when_it_comes_back(office):
    two_payments()
    paying.release(paying.cancelling())
    case = bring(office, BATCHES["single"])
    assert "cancelled here, but the bank carried them out. They settle their invoices. PAY-1-1" in flags(case)[-1]
    assert "PAY-1-2" not in flags(case)[-1]
    assert "PAY-1-1 was cancelled here" in summary(office, office.accept(case))

    back = entry("119", reference="PAY-1-1", code="RRTN", day=NEXT, more="<RtrInf><Rsn><Cd>AC04</Cd></Rsn></RtrInf>")
    case = bring(office, camt(back, opening="643", day=NEXT))
    [flag] = flags(case)
    assert ("came back" in flag, "PAY-1-1" in flag) == (True, True)
    assert "PAY-1-1 came back. The account is closed." in summary(office, case)
    assert "PAY-1-1 came back. The account is closed." in summary(office, office.accept(case))
    assert (owed(), standing("1000", "1090")) == ({"A": "119.00"}, ["762.00", None])


def test_payments_by_hand_with_charges_and_exchange_differences(office):
    invoice("US-100", "1000", "0", code="OUTSIDE", category="O", currency="USD", rate="0.9")
    paying.run()
    invoice("US-200", "500", "0", code="OUTSIDE", category="O", currency="USD", rate="0.9")
    more = '<AmtDtls><InstdAmt><Amt Ccy="USD">{}</Amt></InstdAmt></AmtDtls><Chrgs><Amt Ccy="EUR">{}</Amt></Chrgs>'
    paid = entry("-935", iban=THEIRS, more=more.format(1000, 15))
    post(office, camt(paid, entry("-176", iban=THEIRS, text="US-200", more=more.format(200, 0)), opening="2000"))
    assert (states(), owed()) == (["booked"], {"US-200": "270.00"})
    assert standing("1000", "1090", "6800", "6850") == ["889.00", None, "15.00", "16.00"]


def test_a_further_account_in_dollars_gets_a_ledger_account_of_its_own(office):
    set_up_company(bank_accounts=f"{OURS}, {OTHER}")
    Account.objects.create(code="1010", name="Dollars", kind="asset")
    ExchangeRate.objects.create(currency="USD", day=DAY, per_euro="1.25")
    invoice("US-100", "1000", "0", code="OUTSIDE", category="O", currency="USD", rate="0.9")
    paying.run()
    post(office, camt(fee()))
    case = bring(
        office, camt(entry("-1000", reference="PAY-1-1", currency="USD"), opening="3000", account=OTHER, currency="USD")
    )
    assert asked(case)[0].value is None
    office.accept(choose(office, case, "1010"))
    assert standing("1000", "1010", "1090", "6850") == ["995.00", "1600.00", None, "-100.00"]


def test_the_rest_is_asked_on_one_card_and_can_be_booked_anew(office):
    for number in ("A", "B", "C"):
        invoice(number)
    file = camt(entry("-119", iban=THEIRS), entry("-200", party="Someone"), entry("-50", text="Rent"), entry("70"))
    case = bring(office, file)
    assert [each.value for each in asked(case)] == [None] * 4
    assert "Not matched" in signed_in(office.clerk).get(reverse("case", args=[case.case.pk]), {"panel": "summary"}).text
    choose(office, case, "invoice:A", "B, Z", "account:6000", "later")
    assert "“Z”" in str(asked(case)[0].doubt)
    office.accept(choose(office, case, "B, C"))
    assert (owed(), standing("1000", "1095", "6000")) == ({"C": "38.00"}, ["701.00", "-70.00", "50.00"])

    correction = CaseDriver(corrections.open_correction(office.clerk, case.case)).run()
    choose(office, correction, "account:5000", "account:6100", "A, B", "keep")
    assert "6100" in signed_in(office.approver).get(reverse("case", args=[correction.case.pk])).text
    office.accept(correction)
    assert owed() == {"B": "38.00", "C": "119.00"}
    assert standing("1000", "1090", "1095", "5000", "6100") == ["701.00", None, None, "-70.00", "119.00"]


def test_a_second_payment_of_an_invoice_is_asked_about_and_becomes_a_credit(office):
    invoice("R-100")
    case = bring(office, camt(*[entry("-119", iban=THEIRS, text="R-100")] * 2))
    [question] = asked(case)
    assert (question.value, "paid twice" in str(question.hint)) == (None, True)
    assert "More was paid" in " ".join(flags(choose(office, case, "invoice:R-100")))
    office.accept(case)
    assert (owed(), standing("1000", "1090")) == ({"R-100": "-119.00"}, ["762.00", None])


def test_a_hint_says_why_what_an_entry_names_is_not_offered(office):
    two_payments()
    invoice("GS-3", "10", "1.90", is_credit_note=True)
    file = camt(
        entry("116", reference="PAY-1-1", code="RRTN", iban=THEIRS),
        entry("-200", reference="PAY-1-2"),
        entry("-300", "<Btch><PmtInfId>PAY-1</PmtInfId><NbOfTxs>2</NbOfTxs></Btch>"),
    )
    questions = asked(bring(office, file))
    assert [str(each.hint) for each in questions] == [
        "It names PAY-1-1, of 119.00 EUR. Only a booked payment can come back.",
        "It names PAY-1-2, of 238.00 EUR, which does not fit this amount.",
        "It names PAY-1, whose transfers in transit come to 357.00 EUR.",
    ]
    assert {each.value: str(each.label) for each in questions[0].options}["invoice:GS-3"].startswith("Credit note GS-3")


def test_after_a_rejection_a_match_can_be_overruled(office):
    case = bring(office, camt(fee(), entry("-50")))
    choose(office, case, "account:6000").answer(office.approver, verdict="reject", comment="No fee", items=["assign"])
    assert ([each.value for each in asked(case)], "No fee" in str(basis(case))) == (["account:6000", "keep"], True)
    office.accept(choose(office, case, "account:6000", "account:6100"))
    assert standing("6000", "6100", "6800") == ["50.00", "5.00", None]


def test_no_entry_is_posted_twice_and_equal_ones_both_count(office):
    file = camt(fee(), fee())
    first, second = bring(office, file), bring(office, file)
    office.accept(first)
    with pytest.raises(RefusalError):
        second.answer(office.approver)
    other_format = mt940(":61:260312D5,00NCHGNONREF", ":61:260312D5,00NCHGNONREF", closing="990,00")
    assert (second.run().card.topic, bring(office, other_format).card.topic) == ("nothing", "nothing")
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        archive.writestr("longer.xml", camt(fee(), fee(), fee(), fee(day=NEXT), day=NEXT))
        archive.writestr("same day.xml", camt(fee(), opening="990", name="S2"))
    office.accept(CaseDriver.open(office.clerk, "bank_statement", files={"all.zip": packed.getvalue()}))
    assert standing("1000", "6800", "1095") == ["980.00", "20.00", None]
    for model in (BankEntry, BankStatement):
        copy = model.objects.earliest("pk")
        copy.pk, copy.reference = None, "Copy"
        with pytest.raises(IntegrityError), transaction.atomic():
            copy.save()


def test_an_overlap_with_only_value_dates_warns_if_entries_cancel_out(office):
    out, back, further = ":61:260312D5,00NCHGNONREF", ":61:260312C5,00NCHGNONREF", ":61:260313D7,00NCHGNONREF"
    first = mt940(out, back, closing="1000,00")
    case = bring(office, first)
    assert not any("value dates" in each for each in flags(case))
    office.accept(case)
    assert bring(office, first).card.topic == "nothing"
    assert "leaves that in doubt" in str(basis(bring(office, camt(fee(), fee("5")))))
    case = bring(office, mt940(out, back, further, closing="993,00", day="260313"))
    [flag] = flags(case)
    assert "in doubt which entries are new" in flag
    office.accept(case)
    assert flags(bring(office, mt940(further, ":61:260316D1,00NCHGNONREF", closing="992,00", day="260316"))) == []


def test_a_gap_is_told_and_closes_when_the_missing_statement_comes(office):
    post(office, camt(fee()))
    missing = camt(fee("-7", day=NEXT), opening="995", day=NEXT)
    case = bring(office, camt(fee(day=THIRD), opening="988", day=THIRD))
    assert "closed at 995.00 EUR" in str(basis(case))
    assert not any(each.recommended for each in case.card.content.options)
    office.accept(case.answer(office.clerk, option="go_on", reason="Lost"))
    assert standing("1000", "1095") == ["983.00", "7.00"]
    post(office, missing)
    assert standing("1000", "1095", "6800") == ["983.00", None, "17.00"]


def test_a_longer_download_brings_the_days_before_and_between(office):
    first, second, third = fee("-3"), fee("-7", day=NEXT), fee(day=THIRD)
    post(office, camt(third, opening="990", day=THIRD))
    case = bring(office, camt(first))
    assert "closed at 997.00 EUR" in str(basis(case))
    office.accept(case.answer(office.clerk, option="go_on", reason="Lost"))
    assert standing("1000", "1095", "3900") == ["985.00", "7.00", "-1000.00"]
    post(office, camt(fee("-1", day="2026-03-11"), first, second, third, opening="1001", day=THIRD))
    assert standing("1000", "1095", "3900", "6800") == ["985.00", None, "-1001.00", "16.00"]


def test_the_statement_that_closes_a_gap_says_so_and_only_the_first_brings_the_opening_balance(office):
    early, rent, late = fee("-3", day="2026-03-11"), fee("-900", day=NEXT), fee(day=THIRD)
    case = bring(office, camt(late, opening="93", day=THIRD))
    assert flags(case) == ["This brings the account's opening balance into the books."]
    assert "Brought forward" in summary(office, office.accept(case))

    case = bring(office, camt(early, fee("-4"))).answer(office.clerk, option="go_on", reason="Lost")
    goes_back, difference = flags(case)
    assert ("goes back before" in goes_back, "does not follow" in difference) == (True, True)
    page = summary(office, office.accept(case))
    assert ("Unexplained difference" in page, "Change to the opening balance" in page) == (True, True)

    case = bring(office, camt(fee("-4"), rent, late, opening="997", day=THIRD))
    [flag] = flags(case)
    assert flag.endswith("explains a difference that waited on bank entries to clear. 900.00 EUR")
    for page in (summary(office, case), summary(office, office.accept(case))):
        assert "Earlier difference that this explains</dt><dd>-€900.00" in page
        assert not any(each in page for each in ("Unexplained difference", "still waits", "Brought forward"))
    assert standing("1000", "1095", "3900") == ["88.00", None, "-1000.00"]


def test_a_gap_that_is_partly_filled_says_what_waits_and_an_opposite_gap_explains_nothing(office):
    post(office, camt(fee()))
    case = bring(office, camt(fee(day=THIRD), opening="985", day=THIRD))
    office.accept(case.answer(office.clerk, option="go_on", reason="Lost"))
    case = bring(office, camt(fee("-7", day=NEXT), opening="995", day=NEXT))
    explained, left = flags(case)
    assert (explained.endswith(" 7.00 EUR"), left.endswith("another statement. 3.00 EUR")) == (True, True)
    office.accept(case)
    case = bring(office, camt(fee(day="2026-03-20"), opening="983", day="2026-03-20"))
    [flag] = flags(case.answer(office.clerk, option="go_on", reason="Lost"))
    assert "does not follow" in flag


def test_what_cannot_be_posted_says_why(office):
    assert "closes at 900.00 EUR" in str(basis(bring(office, camt(fee(), closing="900"))))
    assert "no bank statement" in str(basis(bring(office, b"Date;Amount")))
    case = bring(office, camt(fee(), account=OTHER))
    assert f"{OTHER} is not one of your company" in str(basis(case))
    set_up_company(bank_accounts=OTHER)
    assert case.run().card.kind == "acceptance"


def test_the_demo_clears_a_payment_and_leaves_a_question(db):
    testing.publish(*(f"agents.activities.{each}" for each in ("supplier_invoice", "payment_run", "bank_statement")))
    office = Office()
    invoices.install()
    for module in (invoices, runs, demo, demo):
        module.post()
    posted, waiting = Case.objects.filter(activity="bank_statement").order_by("number")
    assert (posted.released, states()) == (True, ["booked", "in_transit"])
    office.accept(choose(office, CaseDriver(waiting).run(), "account:6000"))
    assert (states(), Decimal(balances()["1000"])) == (["booked"] * 2, BankStatement.objects.latest("pk").closing)
