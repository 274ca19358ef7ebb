import pytest
from django.contrib.auth.models import Permission
from django.urls import reverse

from agents import testing
from approvals.activities import versions
from ledger.models import TrailEntry
from tests.agents.activities.supplier_invoice.documents import ubl
from tests.agents.activities.supplier_invoice.payables import Office
from tests.agents.authoring.editor.editing import AMOUNT, CURRENCY, PEOPLE, Editing
from tests.company import set_up_books

PACKAGE = "agents.activities.supplier_invoice"


@pytest.fixture(autouse=True)
def published(db):
    testing.publish(PACKAGE)


def newest():
    return versions.latest("supplier_invoice").number


def test_a_trial_compares_the_edited_table_with_the_published_and_saves_nothing(admin_client):
    editing = Editing(admin_client).type(2, AMOUNT, "< 100").press("try", input0="false", input1="EUR", input2="1 200")
    assert editing.page.context["trial"] == (("1", [2], [], ""), ("2", [5], [], ""))
    assert (editing.rules[1][AMOUNT], newest()) == ("< 100", 1)


def test_a_sample_that_reads_two_ways_is_refused(admin_client):
    assert "two ways" in Editing(admin_client).press("try", input2="1,200").page.text


def test_new_cases_use_the_new_version_and_open_ones_keep_theirs(admin_client):
    set_up_books()
    office = Office()
    before = office.open()
    Editing(admin_client).type(2, AMOUNT, "< 100").press("publish")
    assert office.prepare(before).answer(office.approver).case.released
    after = office.prepare(office.open(ubl(number="R-2")))
    assert (after.case.version.number, after.answer(office.approver).case.released) == (2, False)
    assert TrailEntry.objects.filter(kind="published", actor="admin").get().data["edited"] == ["approvers.dmn"]


def test_an_edit_survives_a_restart(admin_client):
    Editing(admin_client).type(2, AMOUNT, "< 100").type(2, -1, "</textarea> & 小").press("publish")
    testing.publish(PACKAGE)
    editing = Editing(admin_client)
    assert (editing.rules[1][AMOUNT], editing.rules[1][-1], newest()) == ("< 100", "</textarea> & 小", 2)
    assert "&lt;/textarea&gt; &amp; 小" in editing.page.text


def test_earlier_rules_can_be_brought_back(admin_client):
    first = Editing(admin_client).rules
    Editing(admin_client).press("remove:1").press("publish")
    assert Editing(admin_client, **{"from": 1}).press("publish").rules == first
    assert newest() == 3


def test_rules_are_added_moved_copied_and_removed(admin_client):
    editing = Editing(admin_client)
    one, two, three, four, last = editing.rules
    assert editing.press("add").rules[4:] == [["-", "-", "-", "", ""], last]
    editing.press("remove:5").press("up:2").press("down:3").press("copy:1").press("up:1").press("remove:99")
    assert editing.rules == [two, two, one, four, three, last]
    assert "Rule 2 is never reached, because these rules match first: 1." in editing.press("try").problems[0]


def test_a_slip_is_named_by_its_cell_and_not_published(admin_client):
    editing = Editing(admin_client).type(3, AMOUNT, "0-5000").type(4, PEOPLE, "0").press("publish")
    assert (list(editing.page.context["faults"]), editing.rules[2][AMOUNT]) == ([(2, AMOUNT), (3, PEOPLE)], "0-5000")
    assert "Rule 3, Amount: This subtracts 5000 from 0. Write a range as [0..5000]." in editing.page.text
    assert "Rule 4, People: Give a whole number of people, from 1 to 20." in editing.page.text
    assert newest() == 1


def test_curly_quotes_and_an_empty_condition_are_understood(admin_client):
    editing = Editing(admin_client).type(3, CURRENCY, "“PLN”").type(3, AMOUNT, "").press("publish")
    assert (editing.rules[2][CURRENCY:PEOPLE], newest()) == (['"PLN"', "-"], 2)


def test_unchanged_rules_make_no_version(admin_client):
    assert "nothing to publish" in Editing(admin_client).press("publish").page.text
    assert newest() == 1


def test_a_colleagues_change_is_not_overwritten_unseen(admin_client):
    mine = Editing(admin_client).type(2, AMOUNT, "< 1")
    Editing(admin_client, "Coding").replace(["-", "-", "-", "null"]).press("publish")
    Editing(admin_client).type(4, AMOUNT, "< 2").press("publish")
    assert "changed this table meanwhile" in mine.press("publish").page.text
    assert (mine.rules[1][AMOUNT], newest()) == ("< 1", 3)
    mine.press("publish")
    assert versions.latest("supplier_invoice").edited == ["approvers.dmn", "coding.dmn"]
    assert newest() == 4


def test_a_table_that_collects_is_tried_with_inputs_of_every_kind(admin_client):
    testing.publish("agents.activities.inquiry")
    assert "Line gaps" in admin_client.get(reverse("admin:decision_tables")).text
    editing = Editing(admin_client, "line_gaps", "inquiry").press("try", input0="true", input1="false", input4="false")
    assert editing.page.context["trial"].edited == ('["quantity", "mpn"]', [1, 2], [], "")


def test_viewing_allows_a_trial_and_no_publishing(client):
    viewer = testing.member("deputy")
    viewer.is_staff = True
    viewer.save()
    client.force_login(viewer)
    assert Editing(client).page.status_code == 403
    viewer.user_permissions.add(Permission.objects.get(codename="view_activityversion"))
    assert Editing(client).type(2, AMOUNT, "< 1").press("try").press("publish").page.status_code == 403
    assert newest() == 1


def test_a_form_that_does_not_fit_is_refused(admin_client):
    editing = Editing(admin_client)
    editing.rules[0].pop()
    assert editing.press("publish").page.status_code == 400
    assert Editing(admin_client, "Nothing").page.status_code == 404
    assert Editing(admin_client, **{"from": "x"}).page.status_code == 404


def test_notes_and_currencies_are_shown_in_chinese_and_saving_keeps_the_shipped_notes(admin_client, settings):
    admin_client.cookies[settings.LANGUAGE_COOKIE_NAME] = "zh-hans"
    editing = Editing(admin_client)
    shown = [row["note"] for row in editing.page.context["rows"]]
    assert ("人民币" in editing.page.text, ">Small<" in editing.page.text) == (True, False)
    for number, note in enumerate(shown, 1):
        editing.type(number, -1, note)
    editing.type(2, AMOUNT, "< 100").press("publish")
    assert (Editing(admin_client).rules[1][-1], newest()) == ("Small", 2)
