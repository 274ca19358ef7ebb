"""Sheets and documents that come in, and documents and mails that go out."""

from datetime import timedelta

import pypdfium2 as pdfium
import pytest

from agents.authoring import publisher
from agents.authoring.faults import AutomaticOnWorldTouchingError
from agents.steps import pdf
from agents.testing import CaseDriver
from approvals.cards.answers import RowPatch
from approvals.services import draft_edits
from approvals.web.case import plan
from approvals.web.case.responses import Reading
from ledger.text import formats
from tests.agents.steps.processes import FORM, TABLES, basis, files, lines, notes, publish
from tests.ledger.documents import printing

pytestmark = pytest.mark.usefixtures("customers", "approver")

CUSTOMER = """
[items.customer.step]
kind = "compute"
table = "sales.inquiry"
set = { company = '"Acme GmbH"' }
"""
SHEET = """
[items.load.step]
kind = "import_sheet"
table = "sales.bom_line"
columns = { mpn = ["Part"], quantity = ["Qty"] }
"""


def parts(case):
    return [(row["mpn"], row["quantity"]) for row in case.drafted("sales.bom_line")]


def test_a_sheet_is_read_by_its_headings_and_a_later_one_replaces_it(sales, approver):
    publish(TABLES + CUSTOMER + SHEET)
    sheet = b"Our list;;\nPart;Colour;QTY\nA;red;1,5\nB;blue;2\nTotal;;3,5\n"
    case = CaseDriver.open(sales, "process").answer(sales, files={"list.csv": sheet})
    assert parts(case) == [("A", "1.5"), ("B", "2")]
    assert notes(case) == {"Columns not imported": "Colour", "Rows not imported": "5"}
    case.event(sales, files={"new.csv": b"Part,Qty\nC,7\n"}).answer(approver, verdict="reject")
    assert (parts(case), notes(case)) == ([("C", "7")], {})


def test_unknown_headings_are_asked_about_and_a_bad_cell_is_named(sales):
    publish(TABLES + CUSTOMER + SHEET)
    case = CaseDriver.open(sales, "process", files={"list.csv": b"Teil,Menge\nA,many\n"})
    case.answer(sales, values={"mpn": "0", "quantity": "1"})
    assert "many" in basis(case)["Why"]
    assert parts(case.answer(sales, files={"list.csv": b"Part,Qty\nA,3\n"})) == [("A", "3")]
    assert case.card.kind == "acceptance"


EXTRACT = """
[items.read.step]
kind = "extract"
table = "sales.inquiry"
labels = { subject = ["Project"], due_date = ["Date"], build_quantity = ["Boards"] }
"""


def order(*rows):
    return printing.pdf("".join(printing.text(50, 50 + 20 * at, row) for at, row in enumerate(rows)))


def test_values_are_read_after_their_labels_and_a_later_document_only_proposes(sales):
    publish(TABLES + EXTRACT + CUSTOMER)
    first = order("Delivery date: 1 May 2031", "Date: 5 March 2031", "Project:Lamp kit", "Boards", "250")
    case = CaseDriver.open(sales, "process", files={"order.pdf": first})
    [row] = case.drafted("sales.inquiry")
    assert (row["subject"], row["due_date"], row["build_quantity"]) == ("Lamp kit", "2031-03-05", 250)
    case = CaseDriver.open(sales, "process", files={"order.pdf": first, "other.pdf": order("Boards: 9")})
    assert [(each.before, each.after) for each in case.card.content.proposals] == [(250, 9)]


def test_what_a_model_reads_is_doubtful_and_placed(sales, model):
    publish(TABLES + EXTRACT + CUSTOMER)
    model([{"the_subject": "Other", "the_due_date": "2031-03-05", "the_build_quantity": "7"}])
    case = CaseDriver.open(sales, "process", files={"order.pdf": order("Project: Lamp", "Answer by 5 March 2031")})
    shown = {each.key: (each.value, each.author, each.doubtful, bool(each.place)) for each in case.card.content.fields}
    assert shown == {
        "inquiry.subject": ("Lamp", "tool", False, True),
        "inquiry.due_date": ("2031-03-05", "model", True, True),
        "inquiry.build_quantity": ("7", "model", True, False),
    }


LETTER = """
[items.write.step]
kind = "document"
name = "List {inquiry[1].company}"
heading = "询价 {case.number}"
text = "For {inquiry[1].subject} {{net}}"
table = "sales.bom_line"
columns = { Part = "row.mpn", "数量" = "row.quantity" }

[items.send.step]
kind = "mail"
to = '"buyer@example.com"'
subject = "About {inquiry[1].subject}"
text = "Please confirm."
attach = ["write"]

[items.hear.step]
kind = "wait"
when = "results.send.sent"
until = 'duration("P7D")'
for_reply = true
"""


@pytest.fixture
def letter(sales, settings):
    settings.SMTP_CONFIGURED = True
    publish(TABLES + FORM + LETTER)
    values = {
        "inquiry.company": "Acme GmbH",
        "inquiry.subject": "Łódź <b>&{x}",
        **lines({"mpn": "电阻", "quantity": 3}),
    }
    return CaseDriver.open(sales, "process").answer(sales, values=values)


def text_of(content):
    with pdfium.PdfDocument(content) as document:
        return [page.get_textpage().get_text_bounded().split() for page in document]


def test_a_document_is_mailed_once_approved_and_a_reply_ends_the_wait(letter, sales, mailoutbox):
    assert (letter.card.kind, mailoutbox) == ("tool_approval", [])
    assert letter.answer(sales).cards == []
    [(name, content, _type)] = mailoutbox[0].attachments
    assert (name, mailoutbox[0].subject) == ("List Acme GmbH.pdf", "About Łódź <b>&{x}")
    assert "".join(*text_of(content)) == f"询价{letter.case.number}ForŁódź<b>&{{x}}{{net}}Part数量电阻3"
    assert letter.event(sales, {"channel": "mail"}).card.kind == "acceptance"

    draft_edits.amend(letter.case.pk, sales, "sales.bom_line", [RowPatch(key={"line_no": 1}, patch={"quantity": 4})])
    letter.run().answer(sales, verdict="deny", comment="No need").answer(sales, option="skip")
    assert (len(mailoutbox), letter.card.kind) == (1, "acceptance")
    assert "denied" in notes(letter)["Send"]


def test_a_denied_mail_is_not_taken_for_sent_and_can_be_changed(letter, sales, approver, mailoutbox):
    letter.answer(sales, verdict="deny", comment="Too curt")
    assert (str(letter.card.question), "Too curt" in basis(letter)["Why"]) == ("The mail did not go out.", True)
    assert letter.answer(sales, option="again").card.kind == "tool_approval"
    letter.answer(sales, verdict="deny", comment="Still").answer(sales)
    assert [each.value for each in letter.card.content.fields][::2] == ["buyer@example.com", "Please confirm."]
    letter.answer(sales, values={"subject": "Your boards", "text": "Dear Ann,\nplease confirm."})
    assert (letter.card.kind, mailoutbox) == ("tool_approval", [])
    letter.answer(sales).event(sales, {"channel": "mail"})
    letter.answer(approver, verdict="reject", comment="Look again", items=["fill"]).answer(sales)
    [sent] = mailoutbox
    assert (sent.subject, sent.body.split()[:2], len(sent.attachments)) == ("Your boards", ["Dear", "Ann,"], 1)
    assert letter.card.kind == "acceptance"


def test_the_plan_shows_a_skipped_step_as_not_needed_and_a_wait_in_the_readers_format(letter, sales):
    def standing():
        nodes = (node for rank in plan.panel(Reading(letter.case, sales, 0))["ranks"] for node in rank)
        return {node.item.id: (formats.said(node.state), formats.said(node.reason)) for node in nodes}

    letter.answer(sales)
    with formats.override("de_DE"):
        assert f"until {formats.moment(letter.case.waits.get().due_at)}." in standing()["hear"][1]
    letter.event(sales, {"channel": "mail"})
    draft_edits.amend(letter.case.pk, sales, "sales.bom_line", [RowPatch(key={"line_no": 1}, patch={"quantity": 4})])
    letter.run().answer(sales, verdict="deny", comment="No need").answer(sales, option="skip")
    assert [standing()[name][0] for name in ("write", "hear")] == ["done", "not needed"]


def test_a_wait_ends_in_time_and_rework_sends_nothing_again(letter, sales, approver, mailoutbox, settings):
    letter.answer(sales)
    settings.SMTP_CONFIGURED = False  # The sweep would mail notices, from a thread of its own.
    assert letter.wait(timedelta(days=6)).cards == []
    assert notes(letter.wait(timedelta(days=2)))["Hear"] == "No reply came in time."
    letter.answer(approver, verdict="reject", comment="Look again", items=["fill"]).answer(sales)
    assert (len(mailoutbox), letter.card.kind) == (1, "acceptance")


def test_a_mail_that_could_start_unapproved_is_refused():
    given = files(TABLES + FORM + LETTER)
    with pytest.raises(AutomaticOnWorldTouchingError, match="Step “Send”: Nothing may go out"):
        publisher.check_files(given | {"plan.cmmn": given["plan.cmmn"].replace("<manualActivationRule />", "")})


def test_a_long_table_runs_over_pages_and_what_no_font_has_is_named():
    made = pdf.render(pdf.Content("ก", "", ["Item"], [[f"row{at}"] for at in range(80)]))
    pages = text_of(made.content)
    assert (made.lacking, len(pages)) == ("ก", 3)
    assert "Item" in pages[-1]
    assert "row79" in pages[-1]


def test_a_long_sheet_is_worked_through(sales):
    double = """
[items.double.step]
kind = "compute"
table = "sales.bom_line"
set = { value = "string(row.quantity * 2)" }
"""
    publish(TABLES + CUSTOMER + SHEET + double)
    sheet = "Part,Qty\n" + "".join(f"P{at},{at}\n" for at in range(1, 2001))
    case = CaseDriver.open(sales, "process", files={"list.csv": sheet.encode()})
    assert (case.card.kind, case.drafted("sales.bom_line")[-1]["value"]) == ("acceptance", "4000")


def test_a_document_can_be_an_output_whose_open_field_a_model_writes(sales, model):
    own = """
[items.write.step]
kind = "document"
output = "note"
values = { company = "inquiry[1].company" }

[[outputs]]
id = "note"
kind = "master"
template = "Dear {company}, {request}"
fields.company = { owner = "bound", provider = "step" }
fields.request = { owner = "generated" }
"""
    publish(TABLES + CUSTOMER + own)
    model([{"request": "please reply."}])
    with CaseDriver.open(sales, "process").case.documents.get().file.open() as file:
        assert text_of(file.read()) == [["Dear", "Acme", "GmbH,", "please", "reply."]]
