"""The acceptance card, and the conflicts that can hold a release."""

import pytest
from django.core.files.base import ContentFile

from agents import testing
from approvals.services import case_controls, corrections
from ledger import releases
from ledger.crm.models import Company
from ledger.drafts import Row
from ledger.sales.models import BomLine, Inquiry
from tests.activities import variants
from tests.agents.activities.inquiry.samples import UNSURE, edit
from tests.approvals.web.case.screens import Screen, submitted

SEPARATED = ('teams = ["sales"]', 'teams = ["approvers"]\npeople = 2\nseparation = true')


def upsert(**values):
    releases.upsert("crm.company", [Row({"name": "Example Ltd"}, values)], "erp")


def test_it_shows_what_changes_what_is_doubtful_and_which_checks_passed(parts, sales):
    card = Screen.of(sales, edit(submitted(sales), sales, 2, mpn="")).text("cards")

    assert "BOM lines: 1 doubtful row" in card
    assert "Company Example Ltd new" in card
    assert "BOM lines 1 edited by hand 3 new" in card
    assert "Every line is there Line total = 3 Record rows = 3" in card


def test_a_remembered_layout_is_shown_without_its_digest(sales):
    testing.publish("agents.activities.inquiry")
    upsert(domain="example.com")
    driver = testing.CaseDriver.open(sales, "inquiry", {"company": "Example Ltd"}, {"bom.csv": UNSURE})
    driver.answer(sales).answer(sales)

    card = Screen.of(sales, driver).text("cards")

    [layout] = driver.drafted("sales.bom_layout")
    assert "BOM layout Example Ltd new" in card
    assert layout["signature"] not in card


def test_values_and_the_port_are_edited_as_it_is_accepted(parts, sales):
    driver = submitted(sales)
    screen = Screen.of(sales, driver).fill("Quote wanted by", "soon").fill("Decline").press("Accept and release")
    assert "Give a date" in screen.error("Quote wanted by")
    assert (screen.field("Decline").checked, Inquiry.objects.count()) == (True, 0)
    assert "stays in the trail only" in screen.text("cards")

    screen = screen.fill("Quote wanted by", "2027-01-15").press("Accept and release")

    assert (str(Inquiry.objects.get().due_date), driver.case.ports) == ("2027-01-15", ["decline"])
    assert screen.text("standing").startswith("Released")


def test_a_page_from_before_an_edit_releases_nothing(parts, sales):
    driver = submitted(sales)
    before = Screen.of(sales, driver).fill("Remark", "Urgent")
    edit(driver, testing.member("sales2", "sales"), 1, mpn="OTHER")

    screen = before.press("Accept and release")

    assert (screen.status, BomLine.objects.count(), screen.field("Remark").value) == (409, 0, "Urgent")


def test_a_rejection_takes_a_comment_and_redoes_the_ticked_steps(parts, sales):
    driver = submitted(sales)
    screen = Screen.of(sales, driver).fill("Collect the parts").press("Send it back")
    assert "takes a comment" in screen.error("What is wrong?")

    screen = screen.fill("What is wrong?", "Line 2 is old.").press("Send it back")

    assert "Rejected" in screen.text("conversation")
    assert "Line 2 is old." in screen.text("conversation")
    plan = Screen.of(sales, driver.run(), panel="plan").text("plan")
    assert "Identify the customer done Collect the parts done · round 2" in plan


def test_a_rejection_keeps_what_was_typed_and_stands_on_the_next_card(parts, sales):
    driver = submitted(sales)
    screen = Screen.of(sales, driver).fill("Quote wanted by", "2027-01-15").fill("Collect the parts")

    screen.fill("What is wrong?", "Line 2 is <b>old</b>.").press("Send it back")

    screen = Screen.of(sales, driver.run())
    assert screen.field("Quote wanted by").value == "2027-01-15"
    assert f"Rejected by {sales.username} Line 2 is <b>old</b>." in screen.text("cards")


def test_a_late_file_makes_reading_it_the_first_choice(parts, sales):
    driver = submitted(sales).event(sales, files={"late.csv": b"x"})
    screen = Screen.of(sales, driver)
    assert (screen.buttons()[0], "late.csv" in screen.text("cards")) == ("Have the file read", True)

    screen.press("Have the file read")

    assert "late.csv" not in Screen.of(sales, driver.run()).text("cards")


def test_several_approvers_see_who_has_accepted_and_cannot_edit(db, sales):
    variants.publish(SEPARATED)
    first, second = testing.member("approver1", "approvers"), testing.member("approver2", "approvers")
    driver = submitted(sales)
    preparer = Screen.of(sales, driver)
    assert preparer.buttons() == ["Save the changes"]
    preparer.fill("Quote wanted by", "2027-01-15").press("Save the changes")

    screen = Screen.of(first, driver)
    assert "Quote wanted by 15 Jan 2027" in screen.text("cards")
    assert screen.root.xpath("//input[@name='field.due'] | //*[@id='add-row']") == []
    screen = screen.press("Accept")

    assert (screen.buttons(), BomLine.objects.count()) == ([], 0)
    assert "Next in my inbox" in screen.text("standing")
    screen = Screen.of(second, driver)
    assert "approver1 has accepted for team approvers" in screen.text("cards")
    screen.press("Accept and release")
    assert BomLine.objects.count() == 3


def test_a_correction_shows_each_value_beside_the_one_that_it_replaces(parts, sales):
    original = submitted(sales).answer(sales).case
    driver = testing.CaseDriver(corrections.open_correction(sales, original)).run().answer(sales)

    screen = Screen.of(sales, edit(driver, sales, 2, mpn="NEW"))

    assert "1 changed 2 unchanged" in screen.text("cards")
    assert f"Corrects {original.number}" in screen.text("case-header")
    changed = screen.follow("Draft").follow("Changed")
    assert (changed.all("//tbody//del"), len(changed.all("//*[@id='grid']//tbody/tr"))) == (["P-2"], 1)


def test_a_file_that_came_after_submission_is_flagged(parts, sales):
    driver = submitted(sales)
    case_controls.post_event(driver.case.pk, sales, "data", {}, {}, [ContentFile(b"x", "rev-b.csv")])

    assert "A file came after" in Screen.of(sales, driver).text("cards")


@pytest.fixture
def conflict(parts, sales):
    driver = testing.CaseDriver.open(sales, "parts")
    driver.answer(sales, values={"company.domain": "mine.example", "company.code": "M"})
    upsert(domain="theirs.example", code="T")
    screen = Screen.of(sales, driver).press("Accept and release")
    assert (screen.buttons(), Inquiry.objects.count()) == (["Use these values"], 0)
    return driver, screen


def test_a_conflict_leaves_what_was_typed_on_the_card(parts, sales):
    driver = testing.CaseDriver.open(sales, "parts").answer(sales, values={"company.domain": "mine.example"})
    upsert(domain="theirs.example")

    screen = Screen.of(sales, driver).fill("Remark", "Urgent").press("Accept and release")

    assert (screen.status, screen.field("Remark").value) == (409, "Urgent")


def test_a_conflict_is_settled_cell_by_cell(conflict):
    _, screen = conflict
    screen = screen.fill("Mail domain, In the draft").press("Use these values")
    assert screen.status == 400
    assert screen.field("Mail domain, In the draft").checked

    screen.fill("ERP code, Released now").press("Use these values").press("Accept and release")

    assert Company.objects.values_list("domain", "code").get() == ("mine.example", "T")


def test_the_existing_record_can_be_taken(conflict):
    _, screen = conflict

    screen.fill("Take the existing record").press("Use these values").press("Accept and release")

    assert Inquiry.objects.get().company.domain == "theirs.example"


def test_a_choice_never_applies_to_a_value_that_was_not_shown(conflict):
    driver, screen = conflict
    upsert(domain="third.example")

    screen = screen.fill("Take the existing record").press("Use these values")

    assert (screen.status, driver.case.block) == (409, "conflict")
    assert "third.example" in screen.text()


def test_only_the_owner_settles_a_conflict(conflict):
    driver, _ = conflict

    screen = Screen.of(testing.member("sales2", "sales"), driver)

    assert screen.buttons() == []
    assert "The owner, sales1, can take it further." in screen.text("standing")
