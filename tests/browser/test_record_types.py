from django.contrib.auth.models import User
from playwright.sync_api import expect

from agents import testing
from approvals.models import Case
from approvals.services import card_answers
from tests.agents.authoring.designer.designing import NAME, Desk, admin
from tests.agents.steps import processes
from tests.browser.cases import assert_accessible_at_both_widths, card, press
from tests.browser.checks import PHONE, assert_accessible
from tests.company import set_up_company

PROCESS = """
[input]
record = "records.site"
[tables."records.site"]
[items.fill.step]
kind = "form"
table = "records.site"
"""


def test_a_type_is_defined_in_admin_and_filled_in_on_the_new_case_form(visit, admin_user, sales):
    page = visit(admin_user, "/admin/records/recordtype/add/")
    page.get_by_label("Label", exact=True).first.fill("Site")

    def add(label, kind, button="Add a field"):
        page.get_by_role("button", name=button, exact=True).click()
        field = page.locator(".defined-field").last
        field.get_by_label("Label", exact=True).fill(label)
        field.get_by_label("Type", exact=True).select_option(label=kind)
        return field

    add("Budget", "Money").get_by_label("Currency", exact=True).fill("EUR")
    add("Plan", "File").get_by_role("button", name="Move up").click()
    add("Visits", "Child rows")
    add("Day", "Date", "Add a field to the rows")
    add("Visitor", "Person", "Add a field to the rows")
    assert_accessible(page)
    page.set_viewport_size(PHONE)
    assert_accessible(page)
    page.get_by_role("button", name="Save").click()
    expect(page.get_by_text("The record type “Site” is new.")).to_be_visible()

    processes.publish(PROCESS)
    page = visit(sales, "/cases/new/process/")
    page.get_by_label("Code").fill("S1")
    page.get_by_label("Plan").set_input_files({"name": "plan.txt", "mimeType": "text/plain", "buffer": b"A plan"})
    page.get_by_label("Budget (EUR)").fill("much")
    for day in ("2026-01-05", "2026-01-06"):
        page.get_by_label("Day").last.fill(day)
        page.get_by_role("button", name="Add a row").click()
    page.get_by_role("group", name="Visits").get_by_role("button", name="Remove").first.click()
    page.get_by_role("button", name="Open the case").click()
    expect(page.get_by_text("Give a number")).to_be_visible()
    page.set_viewport_size(PHONE)
    assert_accessible(page)
    page.get_by_label("Budget (EUR)").fill("1,200.5")
    page.get_by_role("button", name="Open the case").click()
    page.wait_for_url(lambda url: "/new/" not in url)
    case = Case.objects.get()
    plan = f"{case.documents.get().pk}/plan.txt"
    assert case.input == {"code": "S1", "plan": plan, "budget": "1200.50", "visits": [{"day": "2026-01-06"}]}


def test_a_line_is_removed_from_a_form_that_was_sent_back(visit):
    testing.publish()
    set_up_company()
    Desk(admin()).build().publish()
    buyer, approver = (User.objects.get(username=name) for name in ("buyer", "approver1"))
    page = visit(buyer, f"/cases/new/{NAME}/")
    page.get_by_label("Subject").fill("Chairs")
    press(page, "Add a row")
    for label, values in {"Item": ("Desk", "Chair"), "Quantity": ("1", "2"), "Price": ("900", "50")}.items():
        for at, value in enumerate(values):
            page.get_by_label(label).nth(at).fill(value)
    press(page, "Open the case")
    acceptance = card(page, "acceptance")
    case = Case.objects.get()
    rejection = {"verdict": "reject", "comment": "No desk", "items": ["fill_in"]}
    card_answers.answer(case.cards.get(status="open"), approver, rejection)
    form = card(page, "entry")
    assert_accessible_at_both_widths(page)
    press(form, "Remove Lines 1")
    press(form, "Confirm")
    expect(acceptance).to_be_visible()
    assert Case.objects.get().figure == "100 EUR"
