"""A payment run from its opening to the bank's file, and its cancellation."""

import io
import re
from datetime import timedelta

import pytest
import time_machine
from django.test import Client
from django.urls import reverse
from django.utils import timezone
from openpyxl import load_workbook

from agents import testing
from agents.activities.payment_run.web import overview
from agents.testing import CaseDriver
from approvals.accounts.models import FactorPolicy, Scope, Token
from approvals.accounts.second_factor import FactorRequiredError
from approvals.cases import access
from approvals.models import Case
from approvals.services import case_controls
from ledger.finance.models import Account, Invoice, Payment, PaymentHold
from ledger.finance.payments import holds
from ledger.refusals import RefusalError, StaleError
from tests.agents.activities.supplier_invoice.payables import basis, flags, recommended, signed_in
from tests.ledger.finance import entries, paying
from tests.ledger.finance.paying import OTHER, invoice, owed


def open_run(office, **given):
    return CaseDriver.open(office.clerk, "payment_run", given)


def amounts(run):
    return [each["amount"] for each in run.drafted("finance.payment")]


def page(user, run):
    return signed_in(user).get(reverse("case", args=[run.case.pk]), {"panel": "summary"}).text


def download(user, run, what="payment_file"):
    token = Token.issue(user, Scope.values)[1]
    response = Client().get(reverse(f"api_{what}", args=[run.case.pk]), headers={"Authorization": f"Bearer {token}"})
    return b"".join(response.streaming_content) if response.status_code == 200 else response.status_code


def test_two_others_approve_and_only_then_there_is_a_file_which_never_changes(office):
    invoice("B", "500", "95")
    invoice("D", is_direct_debit=True)
    office.clerk = testing.member("clerk", "approvers")
    run = open_run(office)
    assert (amounts(run), flags(run), access.can_answer(office.clerk, run.card)) == (["714.00"], [], False)
    shown = page(office.approver, run)
    for words in ("Approve payments of €714.00", "DE02 1203 0000 0000 2020 51", "collects it by direct debit"):
        assert words in shown
    run.answer(office.approver)
    assert download(office.clerk, run) == 409
    assert run.answer(office.second).case.released
    file = download(office.clerk, run)
    assert b'<InstdAmt Ccy="EUR">714.00</InstdAmt>' in file
    paying.change_supplier(name="Renamed", bank_accounts=OTHER)
    with time_machine.travel(timezone.now() + timedelta(days=2)):
        assert download(office.approver, run) == file
    assert (download(testing.member("auditor", "auditors"), run), owed()) == (403, {"D": "119.00"})
    assert "Download the SEPA file" in page(office.clerk, run)


def test_a_second_run_leaves_out_what_the_first_has_and_asks_before_it_takes_that(office):
    first, second = open_run(office), open_run(office)
    assert (second.card.topic, recommended(second)) == ("nothing", ["stop"])
    assert f"It is being paid in {first.case.number}" in page(office.clerk, second)
    case_controls.terminate(first.case.pk, office.clerk, "Opened by mistake")
    assert (amounts(second.run()), second.card.topic) == ([], "resume")
    third = open_run(office)
    assert (amounts(third), second.run().card.topic) == (["119.00"], "nothing")
    case_controls.terminate(third.case.pk, office.clerk, "Opened by mistake")
    second.run().answer(office.clerk)
    assert (amounts(second), second.card.kind) == (["119.00"], "acceptance")


def test_an_approved_run_keeps_what_it_left_out(office):
    invoice("B", "500", "95")
    holds.hold(held := Invoice.objects.get(reference="B"), "Damaged", "clerk")
    run = open_run(office).answer(office.approver)
    invoice("C")
    run.run().answer(office.second)
    holds.let_go(held, "clerk")
    office.accept(open_run(office))
    assert [(each.number, each.open, str(each.reason)) for each in overview.of(run.case).left_out] == [
        ("B", 595, "Held by clerk: Damaged"),
        ("C", 119, "It was posted after this run was opened."),
    ]
    shown = page(office.approver, run)
    assert ("Held by clerk: Damaged" in shown, "Let it go" in shown) == (True, False)


def test_what_was_paid_before_the_upgrade_is_recorded_for_a_correction_and_the_rest_is_paid(office):
    PaymentHold.objects.create(invoice=Invoice.objects.get(), reason=PaymentHold.UPGRADE.id, held_by="upgrade")
    entries.reverse("A")
    invoice("B", "150", "28.50", replaces="A", type_code="384")
    client, url = signed_in(office.clerk), reverse("held_invoices")
    [(field, offered)] = re.findall(r'name="(paid_\d+)" value="(.*?)"', client.get(url).text)
    for wrong in ("178.51", "0", "1.005", "much"):
        assert "up to" in client.post(url, {"all": "", "paid": "", field: wrong}, follow=True).text
    client.post(url, {"all": "", "paid": "", field: offered})
    office.accept(CaseDriver(Case.objects.get()).run())
    client.post(url, {"all": ""})
    assert amounts(open_run(office)) == ["59.50"]


def test_holding_an_invoice_takes_it_out_of_the_run_and_voids_its_approvals(office):
    invoice("B", "500", "95")
    run = open_run(office).answer(office.approver)
    client, url = signed_in(office.second), reverse("hold_invoice", args=[Invoice.objects.get(reference="B").pk])
    assert client.post(url, {"reason": ""}).status_code == 400
    assert client.post(f"{url}?case={run.case.pk}", {"reason": "Damaged"}).url == reverse("case", args=[run.case.pk])
    assert run.cards == []
    assert (amounts(run.run()), run.card.content.accepted_by) == (["119.00"], [])
    assert "Held by approver2: Damaged" in page(office.clerk, run)
    assert "Let it go" in client.get(reverse("open_items")).text
    client.post(url, {"let_go": ""})
    assert amounts(run.run()) == ["714.00"]


def test_held_invoices_are_let_go_or_recorded_as_paid_several_at_once(office):
    invoice("B", "500", "95")
    invoice("C", "10", "1.90", is_credit_note=True)
    for each in Invoice.objects.all():
        holds.hold(each, "Posted before", "upgrade")
    client, url = signed_in(office.clerk), reverse("held_invoices")
    assert client.get(url).text.count("Posted before") == 3
    client.post(url, {"invoice": ["A"]})
    client.post(url, {"all": "", "paid": ""})
    run = CaseDriver(Case.objects.get()).run()
    assert "Record €583.10 as paid elsewhere" in page(office.approver, run)
    office.accept(run)
    assert (owed(), paying.balances()["1000"], download(office.clerk, run)) == ({"A": "119.00"}, "-583.10", 409)
    office.accept(office.correct(run).answer(office.clerk, values={"reason": "Mistaken"}))
    assert (owed()["B"], amounts(open_run(office))) == ("595.00", ["119.00"])


def test_a_later_invoice_waits_but_a_later_credit_note_is_netted(office):
    run = open_run(office).answer(office.approver)
    invoice("B")
    assert run.run().card.content.accepted_by == ["approver1"]
    invoice("C", "10", "1.90", is_credit_note=True)
    with pytest.raises(StaleError):
        run.answer(office.second)
    assert (amounts(run.run()), run.card.content.accepted_by) == (["107.10"], [])


def test_approvals_last_overnight_unless_a_discount_has_run_out(office):
    today = timezone.localdate()
    invoice("B", discount_percent="2", discount_until=str(today + timedelta(1)))
    run = open_run(office).answer(office.approver)
    with time_machine.travel(timezone.now() + timedelta(1)):
        assert (amounts(run.run()), run.card.content.accepted_by) == (["235.62"], ["approver1"])
    with time_machine.travel(timezone.now() + timedelta(2)):
        office.accept(run.run())
        assert amounts(run) == ["238.00"]
        assert f"<Dt>{today + timedelta(2)}</Dt>".encode() in download(office.clerk, run)
    assert overview.of(run.case).pay_on == today + timedelta(2)


def test_approvers_hear_of_changed_and_unknown_accounts_and_of_what_goes_by_hand(office):
    invoice("U", currency="USD", rate="0.9", bank_accounts="123456789", payee="=Factor Inc")
    invoice("X", bank_accounts="DE00120300000000202051")
    paying.change_supplier(bank_accounts=f"{paying.THEIRS}, {OTHER}")
    run = open_run(office)
    assert [each.rpartition(". ")[2] for each in flags(run)[:3]] == ["Example Supplies", "=Factor Inc", "X"]
    assert "admin changed the accounts on file" in page(office.approver, run)
    sheet = load_workbook(io.BytesIO(download(office.clerk, office.accept(run), "payments_by_hand"))).active
    assert [cell.value for cell in sheet[2]][1:] == ["=Factor Inc", "123456789", "USD", 119, "U"]
    assert (sheet.max_row, sheet["B2"].data_type) == (2, "s")


@pytest.mark.parametrize("rule", [{"bank_changes": True}, {"amount": 100}])
def test_a_run_takes_a_fresh_second_factor_where_an_admin_asks_for_one(office, rule):
    run = open_run(office)
    FactorPolicy.objects.create(**rule)
    with pytest.raises(FactorRequiredError):
        run.answer(office.approver)


def test_a_run_waits_for_a_missing_account_and_names_bad_input(office):
    Account.objects.filter(role="in_transit").update(active=False)
    run = open_run(office)
    assert (run.card.topic, "Money in transit" in basis(run)) == ("lacking", True)
    Account.objects.update(active=True)
    assert run.run().card.kind == "acceptance"
    assert "not one of your company's accounts" in basis(open_run(office, account=OTHER))


def test_a_refused_run_is_cancelled_by_two_people_and_its_invoices_are_due_again(office):
    invoice("B", "500", "95", bank_accounts=OTHER)
    run = office.accept(open_run(office))
    first = office.correct(run).answer(office.clerk, values={"reason": "Account closed", "transfers": "2"})
    assert "Approve the cancellation of €595.00" in page(office.approver, first)
    assert (first.answer(office.approver).case.released, owed()) == (False, {})
    first.answer(office.second)
    assert (owed(), download(office.clerk, run), amounts(open_run(office))) == ({"B": "595.00"}, 409, ["595.00"])
    office.accept(office.correct(run).answer(office.clerk, values={"reason": "Refused"}))
    assert (owed(), office.correct(run).card.topic) == ({"A": "119.00", "B": "595.00"}, "too_late")
    assert signed_in(office.clerk).get(reverse("payments"), {"state": "cancelled"}).text.count("finance-reversed") == 2


@pytest.mark.parametrize(("option", "due"), [("file", ["A"]), ("all", ["A", "U"])])
def test_what_is_paid_by_hand_is_cancelled_only_if_someone_says_so(office, option, due):
    invoice("U", currency="USD", rate="0.9")
    cancellation = office.correct(office.accept(open_run(office))).answer(office.clerk, values={"reason": "Refused"})
    assert recommended(cancellation) == ["file"]
    office.accept(cancellation.answer(office.clerk, option=option))
    assert [*owed()] == due


def test_approvers_hear_that_the_last_transfer_to_an_account_came_back(office):
    paying.run()
    paying.release(paying.booking())
    paying.release(paying.cancelling(state="returned", reason="AC04"))
    run = open_run(office)
    assert [each.rpartition(". ")[2] for each in flags(run)] == ["Example Supplies"]
    for shown in (page(office.approver, run), signed_in(office.clerk).get(reverse("payments")).text):
        assert "The account is closed. (AC04)" in shown
    paying.release(paying.booking(office.accept(run).released("finance.payment")[0]["reference"]))
    invoice("B")
    assert flags(open_run(office)) == []


def test_a_cancellation_falls_once_the_bank_has_booked_the_transfer(office):
    run = office.accept(open_run(office))
    cancellation = office.correct(run).answer(office.clerk, values={"reason": "Refused"}).answer(office.approver)
    paying.release(paying.booking(Payment.objects.get().reference))
    with pytest.raises(StaleError):
        cancellation.answer(office.second)
    assert (cancellation.run().card.topic, owed()) == ("too_late", {})


def test_a_mistyped_transfer_is_refused_in_its_field_and_can_be_put_right(office):
    invoice("B", "500", "95", bank_accounts=OTHER)
    invoice("U", currency="USD", rate="0.9")
    run = office.accept(open_run(office))
    paying.release(paying.booking(f"{run.case.number}-1"))
    cancellation = office.correct(run)
    for typed, wrong in (("7", "7"), ("2, 7", "7"), ("1", "1"), (",", ",")):
        with pytest.raises(RefusalError) as refused:
            cancellation.answer(office.clerk, values={"reason": "Refused", "transfers": typed})
        assert str(refused.value.fields["transfers"]) == f"There is no {wrong} to choose here."
    cancellation.answer(office.clerk, values={"reason": "Refused", "transfers": f"{run.case.number.lower()}-2，3"})
    office.accept(cancellation)
    assert [*owed()] == ["B", "U"]


def test_the_page_that_cancels_says_what_cancelling_does(office):
    run = office.accept(open_run(office))
    shown = signed_in(office.clerk).get(reverse("correct_case", args=[run.case.pk])).text
    assert ("their invoices are due again" in shown, "can never be changed" in shown) == (True, False)


def test_an_empty_run_that_goes_on_takes_what_was_posted_until_then(office):
    office.accept(open_run(office))
    run = open_run(office)
    invoice("B", "300", "57")
    assert (amounts(run.run()), run.card.topic) == ([], "resume")
    invoice("C", "10", "1.90")
    run.run().answer(office.clerk).answer(office.approver)
    invoice("D")
    assert (amounts(run.run()), run.card.content.accepted_by) == (["368.90"], ["approver1"])
    assert (run.answer(office.second).case.released, owed()) == (True, {"D": "119.00"})


@pytest.mark.parametrize(("net", "tax", "left"), [("90", "17.10", ("A", "-11.90")), ("120", "22.80", ("B", "23.80"))])
def test_of_an_item_that_is_partly_set_off_only_the_rest_is_left_out(office, net, tax, left):
    office.accept(open_run(office))
    entries.reverse("A")
    invoice("B", net, tax, replaces="A", type_code="384", due_date="2999-01-01")
    run = open_run(office)
    assert [(each.number, str(each.open)) for each in overview.of(run.case).left_out] == [left]
    office.accept(run)
    assert [(each.number, str(each.open)) for each in overview.of(run.case).left_out] == [*owed().items()] == [left]
