import pytest
from django.core.files.base import ContentFile
from django.urls import reverse

from agents.activities.inquiry.tools import customer_match
from agents.testing import CaseDriver
from approvals.services import draft_edits, new_cases
from ledger.crm.models import Company, Contact
from ledger.drafts import conflicts
from ledger.refusals import RefusalError, StaleError
from ledger.sales.models import Inquiry
from tests.agents.activities.inquiry.samples import COMPLETE, mail, offered

ACME = "Acme Robotics Ltd"


def customer(case):
    [head] = case.drafted("sales.inquiry")
    return head["company"], head["contact"] and head["contact"]["name"]


@pytest.mark.parametrize(
    ("given", "contact"),
    [
        ({"email": "BUY@acme.example"}, "Purchasing"),
        ({"email": "lab@acme.example"}, None),
        ({"company": "ACME robotics ltd."}, None),
        ({"company": "Acme", "email": "buy@acme.example"}, "Purchasing"),
        ({"company": ACME, "contact": "purchasing"}, "Purchasing"),
    ],
)
def test_a_sure_match_asks_nothing(inquiry, given, contact):
    case = inquiry(COMPLETE, given)

    assert (case.card.topic, customer(case)) == ("acceptance", (ACME, contact))


@pytest.mark.parametrize(
    "given",
    [
        {"company": "Acme Robotics GmbH"},
        {"company": "Acme Robotic Ltd"},
        {"company": "Acme"},
        {"company": "Nova Optics", "email": "buy@acme.example"},
    ],
)
def test_a_near_match_is_a_decide_card(inquiry, sales, given):
    case = inquiry(COMPLETE, given)

    assert [str(each.label) for each in case.card.content.options] == [ACME, "A new customer"]
    assert customer(case.answer(sales))[0] == ACME
    assert not case.drafted("crm.company")


@pytest.mark.parametrize("given", [{"company": "Acme Inc."}, {"company": "Acme", "email": "buy@acme-foods.example"}])
def test_a_company_that_only_starts_alike_is_offered_but_not_recommended(inquiry, given):
    options = inquiry(COMPLETE, given).card.content.options

    assert [(str(each.label), each.recommended) for each in options] == [(ACME, False), ("A new customer", True)]


def test_a_near_match_can_be_a_new_customer_after_all(inquiry, sales):
    case = inquiry(COMPLETE, {"company": "Acme Robotics GmbH"}).answer(sales, option="new")

    case.answer(sales, values={"company.name": "Acme Robotik GmbH"}).answer(sales)

    assert Inquiry.objects.get().company.name == "Acme Robotik GmbH"


def test_a_new_customer_is_prefilled_from_the_mail(inquiry):
    case = inquiry({"rfq.eml": mail("请报价。", {"bom.csv": COMPLETE}, sender="采购部 <rfq@nova.example>")}, {})

    assert (
        offered(case).items()
        >= {
            "company.domain": "nova.example",
            "company.language": "zh-hans",
            "contact.name": "采购部",
            "contact.email": "rfq@nova.example",
        }.items()
    )


def test_without_a_sender_the_name_is_asked_and_then_matched(inquiry, sales):
    case = inquiry(COMPLETE, {})
    assert case.card.topic == "customer_name"

    assert customer(case.answer(sales, values={"company": "acme robotics ltd"})) == (ACME, None)


def test_a_public_mail_domain_names_no_company():
    companies = [{"name": ACME, "domain": "gmail.com", "active": True}]

    assert customer_match.matches("", "someone@gmail.com", companies, []) == []


def test_a_retired_customer_is_never_a_sure_match(inquiry):
    Company.objects.update(active=False)

    assert inquiry(COMPLETE).card.topic == "customer_match"


def test_two_customers_at_one_domain_are_both_offered(inquiry):
    Company.objects.create(name="Acme Medical", domain="acme.example")

    case = inquiry(COMPLETE, {"email": "lab@acme.example"})

    assert {str(each.label) for each in case.card.content.options} == {ACME, "Acme Medical", "A new customer"}


def test_a_rejection_changes_the_customer_and_keeps_the_lines(inquiry, sales):
    Company.objects.create(name="Nova Optics GmbH")
    case = inquiry(COMPLETE).answer(sales, verdict="reject", comment="It is Nova's.", items=["identify"])

    case.answer(sales, values={"company": "Nova Optics GmbH"}).answer(sales)

    released = Inquiry.objects.get()
    assert (released.company.name, released.contact, released.build_quantity) == ("Nova Optics GmbH", None, 50)
    assert released.lines.count() == 3


def test_two_drafts_that_create_the_same_customer_end_with_one(inquiry, sales):
    """netbox-branching 32."""
    given = {"company": "Nova Optics GmbH", "contact": "Buying", "email": "rfq@nova.example"}
    first = inquiry(COMPLETE, given).answer(sales)
    second = inquiry(COMPLETE, given).answer(sales, values={"company.language": "zh-hans"})
    first.answer(sales)
    with pytest.raises(StaleError, match="Nova Optics GmbH changed meanwhile"):
        second.answer(sales)

    existing = conflicts.TakeExisting("crm.company", {"name": "Nova Optics GmbH"})
    draft_edits.resolve_conflicts(second.case.pk, sales, [existing])
    second.run().answer(sales)

    nova = Company.objects.get(name="Nova Optics GmbH")
    assert (nova.language, nova.inquiries.count(), Contact.objects.filter(company=nova).count()) == ("en", 2, 1)


def test_a_customer_that_two_cases_spell_differently_is_taken_with_one_press(inquiry, sales, client):
    first, second = (
        inquiry(COMPLETE, {"company": name, "contact": "Buying"}).answer(sales) for name in ("Zeta GmbH", "ZETA GMBH")
    )
    first.answer(sales)
    with pytest.raises(StaleError, match="exists already, as “Zeta GmbH”"):
        second.answer(sales)

    client.force_login(sales)
    [shown] = client.get(second.case.get_absolute_url()).context["conflicts"]["rows"]
    assert (shown.twin, shown.takes_existing) == ("Zeta GmbH", True)
    client.post(reverse("case_conflicts", args=[second.case.pk]), {"seen": shown.name, "existing": shown.name})
    second.run().answer(sales)

    zeta = Company.objects.get(name__istartswith="zeta")
    assert (second.case.party, zeta.inquiries.count(), zeta.contacts.count()) == ("Zeta GmbH", 2, 1)


def test_a_card_for_a_new_customer_takes_the_one_on_file_in_any_spelling(inquiry, sales):
    case = inquiry(COMPLETE, {"company": "ZETA GMBH", "contact": "Buying"})
    zeta = Company.objects.create(name="Zeta GmbH")

    with pytest.raises(RefusalError, match="“Zeta GmbH” is already on file, and differs in: ERP code"):
        case.answer(sales, values={"company.code": "C-9"})
    case.answer(sales).answer(sales)

    assert (Inquiry.objects.get().company, Contact.objects.get(name="Buying").company) == (zeta, zeta)


@pytest.mark.parametrize(("written", "on_file"), [("Mueller GmbH", "Müller GmbH"), ("Bär AG", "Baer")])
def test_a_spelt_out_umlaut_is_offered_as_the_same_customer(written, on_file):
    [match] = customer_match.matches(written, "", [{"name": on_file, "domain": "", "active": True}], [])
    assert (match.company, match.sure) == (on_file, False)


@pytest.mark.parametrize(("title", "subject"), [("", ""), ("Motor board", "Motor board")])
def test_the_subject_is_a_typed_title_and_never_a_files_name(inquiry, sales, title, subject):
    files = [ContentFile(COMPLETE, "bom.csv")]
    case = CaseDriver(new_cases.open_case(sales, "inquiry", title=title, given={"company": ACME}, files=files)).run()
    assert (case.case.title, case.drafted("sales.inquiry")[0]["subject"]) == (title or "bom.csv", subject)
