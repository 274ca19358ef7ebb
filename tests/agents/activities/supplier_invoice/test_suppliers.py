import pytest
from django.urls import reverse

from approvals.services import card_answers, case_controls, reviews
from approvals.web.inbox import queues
from ledger import releases
from ledger.drafts import Row
from ledger.finance.models import Supplier
from ledger.refusals import RefusalError, StaleError
from tests.agents.activities.supplier_invoice.documents import ubl
from tests.agents.activities.supplier_invoice.payables import basis, flags, offered, recommended

FACTOR = "<cac:PayeeParty><cac:PartyName><cbc:Name>Example Factoring</cbc:Name></cac:PartyName></cac:PayeeParty>"
NEW_ACCOUNT = ubl().replace("de00 1111", "DE00 9999")


def another(number, seller="Büro Example GmbH"):
    return ubl(number=number).replace("Büro Example GmbH", seller).replace("03-02", f"03-1{number[-1]}")


STRANGER = another("R-7", "Quince Tools Ltd").replace("000 001", "000 007").replace("1111", "7777")


def test_a_new_supplier_is_one_prefilled_card_and_exists_only_after_release(office):
    case = office.open()
    values = offered(case)
    assert (values["supplier.name"], values["supplier.bank_accounts"]) == ("Büro Example GmbH", "DE001111")
    assert "The supplier is new." in flags(case.answer(office.clerk, values={"supplier.code": "70001"}))
    assert not Supplier.objects.exists()
    assert office.accept(case).released("finance.invoice")[0]["supplier"] == Supplier.objects.get().code == "70001"
    assert office.open(ubl(number="R-2")).card.kind == "acceptance"


@pytest.mark.parametrize(
    ("on_file", "likely"),
    [
        ({"name": "Büro Example GmbH & Co"}, ["known:S1"]),
        ({"name": "Sister Company AG", "bank_accounts": "DE002222"}, []),
        ({"name": "Factor AG", "vat_id": "DE000000002"}, []),
        ({"vat_id": "DE000000002", "bank_accounts": "DE002222"}, ["new"]),
    ],
    ids=["near name", "VAT group", "shared account", "namesake"],
)
def test_a_near_match_is_the_clerk_s_choice(office, on_file, likely):
    office.supplier(**on_file)
    case = office.open()
    assert recommended(case) == likely
    assert case.answer(office.clerk, option="known:S1").drafted("finance.invoice")[0]["supplier"] == "S1"


@pytest.mark.parametrize(
    ("document", "flag", "shown"),
    [(NEW_ACCOUNT, "bank account is not on file", "DE009999"), (ubl(extra=FACTOR), "payee is not", "Factoring")],
    ids=["account", "payee"],
)
def test_a_payment_that_goes_somewhere_new_takes_two_approvers(office, document, flag, shown):
    office.supplier()
    case = office.open(document)
    assert (shown in basis(case), recommended(case)) == (True, [])
    assert flag in flags(case.answer(office.clerk, option="once"))[0]
    assert shown in str(case.card.content.rationale)
    assert not case.answer(office.approver).case.released
    assert case.answer(office.second).case.released
    assert Supplier.objects.values_list("bank_accounts", "payee").get() == ("DE00 1111", "")


def test_updating_the_record_does_not_spare_the_second_approver(office):
    office.supplier()
    case = office.open(NEW_ACCOUNT).answer(office.clerk, option="update").answer(office.clerk)
    assert len(case.card.content.policy.seats) == 2
    office.accept(case)
    assert flags(office.open(another("R-2").replace("1111", "9999"))) == []


def test_a_waiting_card_stops_calling_an_account_new_once_another_invoice_has_put_it_on_file(office):
    office.supplier()
    first = office.open(NEW_ACCOUNT).answer(office.clerk, option="update").answer(office.clerk)
    second = office.open(another("R-2").replace("1111", "9999")).answer(office.clerk, option="once")
    reviews.sweep()
    assert "on file: DE00 1111" in str(second.run().card.content.rationale)
    office.accept(first)
    reviews.sweep()
    assert (flags(second.run()), "on file" in str(second.card.content.rationale)) == ([], False)


def test_a_code_that_is_taken_is_refused(office):
    office.supplier(name="Büro Example GmbH & Co")
    case = office.open(NEW_ACCOUNT).answer(office.clerk, option="new")
    with pytest.raises(RefusalError, match="already on file"):
        case.answer(office.clerk, values={"supplier.code": "S1"})
    assert case.drafted("finance.supplier") == []


def test_a_second_record_for_a_known_supplier_takes_two_approvers(office):
    office.supplier(name="Büro Example GmbH & Co")
    case = office.prepare(office.open(NEW_ACCOUNT).answer(office.clerk, option="new"))
    assert "resembles one on file" in " ".join(flags(case))
    assert len(case.card.content.policy.seats) == 2


def test_a_new_supplier_does_not_resemble_itself_after_a_rejection(office):
    case = office.prepare(office.open())
    case.answer(office.approver, verdict="reject", comment="Look again.", items=["read"])
    assert "resembles" not in " ".join(flags(office.prepare(case)))


@pytest.mark.parametrize("on_file", ["DE00 2222; de00 1111", "DE00-1111", "DE00.1111", "DE00\u00a01111"])
def test_an_account_on_file_is_known_however_it_is_grouped(office, on_file):
    office.supplier(bank_accounts=on_file)
    assert flags(office.open()) == []


def test_a_pile_asks_about_its_new_supplier_once(office, django_capture_on_commit_callbacks):
    """NetBox Branching 32."""
    first, second, third = (office.open(each) for each in (ubl(), another("R-2"), another("R-3", "BUERO EXAMPLE GMBH")))
    assert [card.topic for card in queues.mine(office.clerk)] == ["supplier_new"]
    with django_capture_on_commit_callbacks(execute=True):
        card_answers.answer(first.card, office.clerk, {"values": {"supplier.code": "70001", "supplier.erp_code": "7"}})
    assert second.cards == third.cards == []
    for case in (third.run(), first.run(), second.run()):
        assert office.accept(case).released("finance.invoice")[0]["supplier"] == "70001"
    assert Supplier.objects.get().erp_code == "7"


def test_any_case_of_a_pile_can_enter_the_supplier(office):
    first, second = office.open(), office.open(another("R-2"))
    second.answer(office.clerk).answer(office.clerk, values={"supplier.code": "70001"})
    with pytest.raises(StaleError):
        first.answer(office.clerk)
    assert office.accept(first.run()).released("finance.invoice")[0]["supplier"] == "70001"


def test_a_pile_goes_on_when_the_case_that_asks_is_stopped(office):
    first, second = office.open(), office.open(another("R-2"))
    case_controls.terminate(first.case.pk, office.clerk, "Not ours.")
    assert second.run().card.topic == "supplier_new"


def test_a_copy_and_another_account_in_a_new_supplier_s_pile_are_caught(office):
    first, copy, moved = (office.open(each) for each in (ubl(), ubl(), another("R-2").replace("1111", "9999")))
    first.answer(office.clerk, values={"supplier.code": "70001"})
    assert (copy.run().card.topic, recommended(copy)) == ("invoice_duplicate", ["stop"])
    assert (moved.run().card.topic, recommended(moved)) == ("invoice_payment", [])
    assert len(moved.answer(office.clerk, option="once").card.content.policy.seats) == 2


def test_one_code_for_two_new_suppliers_is_asked_about_again(office):
    first = office.open().answer(office.clerk, values={"supplier.code": "70001"})
    second = office.open(STRANGER).answer(office.clerk, values={"supplier.code": "70001", "supplier.erp_code": "7"})
    office.accept(first)
    values = offered(second.run())
    assert (values["supplier.code"] != "70001", values["supplier.erp_code"]) == (True, "7")
    office.accept(second.answer(office.clerk))
    assert Supplier.objects.get(code="70001").name == "Büro Example GmbH"


def test_an_id_that_is_typed_for_a_new_supplier_and_is_another_s_takes_a_choice(office):
    office.supplier()
    case = office.open(STRANGER).answer(office.clerk, values={"supplier.vat_id": "DE 000 000 001"})
    assert (case.card.topic, recommended(case)) == ("supplier_match", [])
    case.answer(office.clerk, option="new").answer(office.clerk)
    assert "Another supplier has the same VAT id or bank account." in flags(case)
    assert len(case.card.content.policy.seats) == 2


def test_a_supplier_that_was_told_apart_leaves_the_other_s_case_alone(office):
    first = office.open().answer(office.clerk)
    card = first.card
    office.open(another("R-2", "Sister AG").replace("1111", "2222")).answer(office.clerk, option="new").answer(
        office.clerk
    )
    assert first.run().card == card


@pytest.mark.parametrize("edited", ["", "DE001111"])
def test_editing_the_account_in_the_draft_keeps_the_warning_and_the_second_approver(office, edited):
    office.supplier()
    case = office.open(NEW_ACCOUNT).answer(office.clerk, option="once")
    office.amend(case, "finance.invoice", bank_accounts=edited)
    assert "bank account is not on file" in flags(case)[0]
    assert (len(case.card.content.policy.seats), "DE009999" in str(case.card.content.rationale)) == (2, True)


def test_an_upserted_account_is_flagged_on_the_next_approval_only(office):
    office.supplier()
    releases.upsert("finance.supplier", [Row({"code": "S1"}, {"bank_accounts": "DE009999"})], "erp")
    case = office.open(NEW_ACCOUNT)
    assert "changed without an approval" in flags(case)[0]
    assert "erp changed the account on file from DE001111 to DE009999" in str(case.card.content.rationale)
    office.accept(case)
    assert flags(office.open(another("R-2").replace("1111", "9999"))) == []


def test_an_account_that_an_admin_edits_during_approval_is_shown_before_release(office, admin_client):
    supplier = office.supplier()
    case = office.open()
    form = {name: getattr(supplier, name) for name in ("code", "name", "vat_id", "active")}
    form |= {"default_account": supplier.default_account_id, "bank_accounts": "DE001111, DE009999"}
    assert admin_client.post(reverse("admin:finance_supplier_change", args=[supplier.pk]), form).status_code == 302
    with pytest.raises(StaleError):
        case.answer(office.approver)
    assert "changed without an approval" in " ".join(flags(case.run()))
    assert "admin changed the account on file from DE001111" in str(case.card.content.rationale)


@pytest.mark.parametrize(
    ("iban", "vat_id", "warnings"),
    [("DE89370400440532013000", "DE136695976", 0), ("DE89370400440532013001", "DE136695977", 2)],
)
def test_a_new_iban_and_vat_id_are_checked(office, iban, vat_id, warnings):
    case = office.open(ubl().replace("de00 1111", iban).replace("DE 000 000 001", vat_id))
    assert len(case.card.facts) == 3 + warnings
    assert sum("fails its check" in each for each in flags(case.answer(office.clerk))) == warnings
    assert iban in str(case.card.content.rationale)


def test_an_account_taken_off_file_while_the_card_waits_is_not_paid_on_one_approval(office):
    office.supplier()
    case = office.open()
    Supplier.objects.update(bank_accounts="DE00 2222")
    with pytest.raises(StaleError):
        case.answer(office.approver)
    assert "bank account is not on file" in flags(case)[0]
    assert len(case.card.content.policy.seats) == 2


def test_a_supplier_retired_while_the_card_waits_is_flagged_on_a_new_card(office):
    office.supplier()
    case = office.open()
    Supplier.objects.update(active=False)
    with pytest.raises(StaleError):
        case.answer(office.approver)
    assert "The supplier is no longer active." in flags(case)
