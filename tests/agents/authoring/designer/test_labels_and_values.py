"""What a person picks fits, and is named and written as they know it."""

from django.contrib.auth.models import User
from django.core.files.uploadedfile import SimpleUploadedFile
from django.utils import translation

from agents.testing import CaseDriver
from approvals.activities import versions
from approvals.cases.trail_entries import Opened
from approvals.services import case_moves, corrections
from approvals.web.case import trail_text
from approvals.web.case.responses import Reading
from ledger import releases
from ledger.drafts import Row
from tests.agents.authoring.designer.designing import (
    LINES,
    NAME,
    REQUEST,
    TOTAL,
    Trial,
    document,
    faults,
    request_for,
    rows,
    text,
)
from tests.agents.steps.processes import basis
from tests.agents.steps.test_files_and_mail import text_of
from tests.ledger.documents import printing


def opened(given):
    return CaseDriver.open(User.objects.get(username="buyer"), NAME, given)


def test_a_fault_names_fields_and_tables_by_their_labels(built):
    built.save("", do="up add_up")
    assert "It reads “Amount”, which only “Price the lines” gives." in faults(built.get("steps/add_up/"))
    built.save("steps/add_up/", {"set.0.value.left": "#feel", "set.0.value.left_text": f"{NAME}[1].totl"})
    assert "field of “Purchase request” called “totl”. Did you mean “total”?" in faults(built.get("steps/add_up/"))


def test_a_value_of_the_wrong_kind_is_refused(built):
    reply = built.send("steps/add_up/", {"set.0.value.left": "case.opened_on"})
    assert faults(reply) == "Total: This needs a number, and gets a date."
    assert faults(built.send("approvers/", {"amount.left": "case.title"})) == "This needs a number, and gets a text."


def test_today_is_offered_only_where_it_works(built):
    offered = ['value="today()"' in built.get(page).text for page in ("checks/", "new/ask/", "new/decide/")]
    assert offered == [True, False, False]


def test_too_few_approvers_are_told_where_they_are_set(built):
    assert text(built.get("approvers/"), "//*[@class='caution']") == ""
    built.save("approvers/", {"steps.0.people": "3"})
    assert "Team approvers has too few members" in text(built.get("approvers/"), "//*[@class='caution']")


def test_inserted_values_read_well_in_a_trial_with_a_file(built):
    built.add_fields(("Kind {of}", "choice", {"choices": "Online"}), ("Offer", "file", {"required": "on"}))
    [kind] = set(document(built.get("new/ask/")).xpath("//*[@class='wording']//option[.='Kind {of}']/@value"))
    prompt = {"prompt.text": f"{kind} for {{Total}} in {{Offer}}, of {{Sum of Amount}}?"}
    built.add_step("ask", "Why", prompt | rows("questions", {"label": "Why", "type": "text"}))
    assert kind in built.form("steps/why/")["prompt.text"][0]
    given = {"input.kind_of": "Online", "input.offer": SimpleUploadedFile("hotel.txt", b"Two nights")}
    trial = Trial(built).fill(given, Subject="Chairs", Item=["Chair"], Quantity=["2"], Price=["600.50"])
    assert "Online for €1,201.00 in hotel.txt, of €1,201.00?" in trial.text


def test_a_document_follows_its_locale_and_the_opening_is_told_by_labels(built, settings):
    settings.FORMATS = "en_US"
    built.add_fields(("First day", "date"))
    columns = rows("columns", {"key": "Price", "value.left": "row.price"})
    for name, locale in (("German", "de_DE"), ("Ours", "")):
        given = {"name.text": name, "text.text": "{Total} on {First day}", "table": LINES, "locale": locale}
        built.add_step("document", name, given | columns)
    assert TOTAL in built.sources.step("german")["text"]
    built.publish()
    case = opened(request_for("600.50") | {"first_day": "2027-01-31"}).case
    printed = {each.name: " ".join(*text_of(each.file.read())) for each in case.documents.all()}
    assert printed == {
        "German.pdf": "1.201,00 € on 31.01.2027 Price 600,50 €",
        "Ours.pdf": "€1,201.00 on Jan 31, 2027 Price €600.50",
    }
    entry = Opened(activity=NAME, version=1, number=case.number, input=case.input)
    assert trail_text.describe(Reading(case, case.owner, 0), entry, {}).details == [
        ("Subject", "Chairs"),
        ("First day", "31 Jan 2027"),
        ("Lines", "Item: Chair; Quantity: 2; Price: €600.50"),
    ]


def test_after_a_rejection_a_line_can_go_and_a_job_says_that_it_was_done(built, client):
    buyer, approver = (User.objects.get(username=name) for name in ("buyer", "approver1"))
    built.add_step("human_task", "Book a room")
    built.publish()
    case = opened(request_for("5"))
    assert "Done before" not in basis(case)
    case.answer(buyer).answer(approver, verdict="reject", comment="Too dear", items=["fill_in"])
    client.force_login(buyer)
    assert (
        document(client.get(case.case.get_absolute_url())).xpath("//*[@data-empty-line]/@aria-label")[0]
        == "Remove Lines 1"
    )
    assert basis(case.answer(buyer))["Done before"].startswith("buyer has done this once.")


def test_a_change_names_a_required_field_and_a_move_the_new_approvers(built):
    built.add_step("human_task", "Book a room")
    built.publish()
    case = opened(request_for("5")).case
    built.add_fields(("Cost owner", "text", {"required": "on"}))
    built.save("approvers/", {"steps.0.people": "1"})
    assert "Cost owner is added, and is required from now on." in text(built.get("publish/"))
    built.publish()
    changes = case_moves.preview(case.pk, versions.latest(NAME), built.user).changes
    assert str(changes[0]) == "Purchase request › Cost owner is added, and is required from now on."
    assert "The new rule for who must accept applies once it is submitted." in map(str, changes)
    case_moves.move(case.pk, versions.latest(NAME), built.user)
    asked = {each.key: each for each in CaseDriver(case).run().card.content.fields}
    assert (asked[f"{NAME}.cost_owner"].required, asked[f"{NAME}_lines.1.price"].value) == (True, "5.00")


def test_an_optional_field_is_named_by_a_move_and_voids_no_acceptance(built):
    built.publish()
    case = opened(request_for("5")).answer(User.objects.get(username="approver1"))
    card = case.card
    built.add_fields(("Remark", "text"))
    built.publish()
    moved = case_moves.move(case.case.pk, versions.latest(NAME), built.user)
    assert ([*map(str, moved.changes)], case.run().card) == (["Purchase request › Remark is added."], card)


def test_a_record_and_a_person_are_told_by_name(built):
    releases.upsert("finance.cost_centre", [Row({"code": "C7"}, {"name": "Workshop"})], "test")
    User.objects.filter(username="approver1").update(first_name="Ann", last_name="Example")
    built.add_fields(("Centre", "reference", {"target": "finance.cost_centre"}), ("User", "person"))
    prompt = {"prompt.text": "Why {Centre}, for {User}?"}
    built.add_step("ask", "Why", prompt | rows("questions", {"label": "Why", "type": "text"}))
    built.publish()
    given = request_for("5") | {"centre": "C7", "user": "approver1"}
    case = opened(given)
    assert (str(case.card.question), case.case.party) == ("Why Workshop, for Ann Example?", "Workshop")
    entry = Opened(activity=NAME, version=1, number=case.case.number, input=case.case.input)
    assert ("Centre", "Workshop") in trail_text.describe(Reading(case.case, case.case.owner, 0), entry, {}).details
    assert str(opened(request_for("5")).card.question) == "Why , for ?"


def test_a_form_beside_a_file_keeps_its_date_pickers(built, client):
    built.add_fields(("Day", "date"))
    built.publish()
    buyer = User.objects.get(username="buyer")
    case = CaseDriver.open(buyer, NAME, files={"offer.pdf": printing.pdf(printing.text(20, 30, "Offer"))})
    assert case.card.content.document
    client.force_login(buyer)
    assert document(client.get(case.case.get_absolute_url())).xpath(f"//*[@name='field.{NAME}.day']/@type") == ["date"]


def test_a_line_that_a_correction_takes_out_counts_nowhere(built):
    buyer, *approvers = (User.objects.get(username=name) for name in ("buyer", "approver1", "approver2"))
    built.add_fields(("Count", "integer"))
    built.add_step("compute", "Count them", rows("set", {"key": "count", "value.left": f"size.{NAME}_lines"}))
    built.publish()
    lines = [{"item": "Room", "quantity": 1, "price": price} for price in ("900", "250")]
    first = opened({"subject": "Course", "lines": lines}).answer(approvers[0]).answer(approvers[1])
    assert [(row["total"], row["count"]) for row in first.released(REQUEST)] == [("1150.00", 2)]
    second = CaseDriver(corrections.open_correction(buyer, first.case)).run()
    second.answer(buyer, values={f"{NAME}_lines.2.{name}": "" for name in ("item", "quantity", "price")})
    second.answer(approvers[0]).answer(approvers[1])
    assert [(row["total"], row["count"]) for row in second.released(REQUEST)] == [("900.00", 1)]


def test_a_fault_is_told_in_the_readers_language(built, monkeypatch):
    catalogue = {
        "It reads %(value)s, which only “%(label)s” gives. Put that step before this one.": "先%(label)s后%(value)s"
    }
    monkeypatch.setattr(translation, "gettext", lambda text: catalogue.get(text, text))
    built.save("", do="up add_up")
    assert "先Price the lines后“Amount”" in faults(built.get("steps/add_up/"))
