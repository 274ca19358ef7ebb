"""The template `expense_claim`, from receipts to the journal."""

from datetime import date, timedelta
from decimal import Decimal
from email.message import EmailMessage

import pytest
from django.utils import timezone

from agents import testing
from agents.authoring import folders, publisher
from agents.authoring.designer import beginnings, plans
from agents.testing import CaseDriver
from approvals.cards.answers import RowPatch
from approvals.cases import access
from approvals.services import corrections, draft_edits
from approvals.web.case import summary_panel
from approvals.web.case.responses import Reading
from ledger import dictionary, releases
from ledger.drafts import Row
from ledger.finance.models import JournalEntry, JournalLine, Period
from ledger.finance.reports import vat
from ledger.refusals import ForbiddenError, RefusalError
from tests.agents.steps.processes import basis, lines, notes
from tests.company import set_up_books
from tests.ledger.documents import printing

DAY = date(2026, 3, 16)
RECEIPT = "records.expense_receipt"


@pytest.fixture
def employee(db, approver):
    testing.publish()
    publisher.publish_files(folders.starters()["expense_claim"], publisher="test")
    set_up_books()
    return testing.member("employee1", "employees")


def till(merchant="Hotel Example GmbH", net="100.00", rate="19", total="119.00", currency="EUR", vat_id="DE000000201"):
    rows = [
        (merchant, ""),
        (f"VAT ID: {vat_id}", ""),
        ("Receipt", ""),
        (f"Date: {DAY:%d.%m.%Y}", ""),
        ("One item", net),
        ("Net total", net),
        (f"VAT {rate}%", f"{Decimal(total) - Decimal(net)}"),
        (f"Total {currency}", total),
    ]
    return "".join(
        printing.text(x, 30 + 20 * at, each)
        for at, row in enumerate(rows)
        for x, each in zip((20, 170), row, strict=True)
    )


def receipt(**values):
    return printing.pdf(till(**values))


def submitted(case, by):
    """Every card up to acceptance is answered as it is offered."""
    while (card := case.card).kind != "acceptance":
        case.answer(by, **{"values": {"expense_claim.purpose": "Fair"}} if card.topic == "describe" else {})
    return case


def claim(by, **files):
    named = {name.replace("_", "."): content for name, content in files.items()}
    return CaseDriver.open(by, "expense_claim", files=named)


def balances():
    found = {}
    for line in JournalLine.objects.select_related("account", "tax_code"):
        key = line.account.code, line.tax_code and line.tax_code.code
        found[key] = found.get(key, 0) + line.base_debit - line.base_credit
    return {key: str(total) for key, total in found.items() if total}


def test_a_photo_and_a_pdf_reach_the_journal_and_the_vat_report(employee, approver):
    photo = printing.saved(printing.scan(till(), 240, 200, scale=3).rotate(2, fillcolor="white"), "JPEG")
    case = submitted(
        claim(employee, a_jpg=photo, b_pdf=receipt(merchant="Bakery Example", rate="7", total="107.00")), employee
    )
    first = case.drafted(RECEIPT)[0]
    read = [first[name] for name in ("day", "merchant", "currency", "total", "vat")]
    assert read == ["2026-03-16", "Hotel Example GmbH", "EUR", "119.00", "19.00"]
    assert not JournalEntry.objects.exists()
    [released] = case.answer(approver).released("records.expense_claim")
    assert (released["claimant"], released["total"]) == ("employee1", "226.00")
    assert balances() == {
        ("6400", "IN19"): "100.00",
        ("1400", "IN19"): "19.00",
        ("6900", "IN7"): "100.00",
        ("1400", "IN7"): "7.00",
        ("2200", None): "-226.00",
    }
    assert [(each.code, each.net, each.input_vat) for each in vat.report().codes] == [
        ("IN19", 100, 19),
        ("IN7", 100, 7),
    ]
    assert not access.may_read(employee, dictionary.table("finance.journal_line"))


def test_foreign_vat_is_a_cost_and_another_currency_is_converted(employee, approver):
    releases.upsert("finance.exchange_rate", [Row({"currency": "GBP", "day": str(DAY)}, {"per_euro": "0.8"})], "test")
    french, british = (
        receipt(rate="10", total="110.00", vat_id="FR40303265045"),
        receipt(rate="20", total="120.00", currency="GBP", vat_id="GB980780684"),
    )
    case = submitted(claim(employee, a_pdf=french, b_pdf=british), employee)
    assert notes(case) == {"Exchange rate": "120.00 GBP at 1.25"}
    sections = summary_panel.of(Reading(case.case, approver, 0)).values["sections"]
    [journal] = (each for each in sections if each.address == "finance.journal_line")
    assert {"€110.00", "£120.00"} == {each.text for _row, own in journal.rows for each in own if "." in each.text} - {
        "€0.00",
        "£0.00",
    }
    assert case.answer(approver).released("records.expense_claim")[0]["total"] == "260.00"
    assert balances() == {("6400", "FOREIGN"): "260.00", ("2200", None): "-260.00"}


def test_the_same_receipt_is_noticed_in_one_claim_and_in_another(employee, approver):
    other = receipt(net="10.00", total="11.90")
    twice, racing = claim(employee, a_pdf=receipt(), b_pdf=other, c_pdf=receipt()), claim(employee, a_pdf=receipt())
    assert [row["total"] for row in submitted(twice, employee).drafted(RECEIPT)] == ["119.00", "11.90"]
    submitted(racing, employee)
    twice.answer(approver)
    with pytest.raises(RefusalError, match="withdrawn"):
        racing.answer(approver)
    assert basis(racing.run())["There already"] == f"{twice.case.number} / 1 (119.00, EUR, 2026-03-16)"
    racing.answer(employee, option="keep", reason="Two rooms")
    assert "Two rooms" in notes(racing)["Possible duplicate"]


def test_the_claimant_does_not_approve_a_claim_that_someone_else_made(employee, approver):
    second = testing.member("approver2", "approvers")
    case = claim(employee, a_pdf=receipt())
    case.answer(employee, values={"expense_claim.purpose": "Fair", "expense_claim.claimant": "approver1"})
    with pytest.raises(ForbiddenError):
        case.answer(approver)
    assert case.answer(second).case.released


def test_a_mail_is_unpacked_and_what_is_not_used_is_shown(employee):
    mail = EmailMessage()
    mail["From"], mail["Subject"] = "someone@example.com", "Receipts"
    mail.set_content("From the fair.")
    both = printing.pdf(till(), till(merchant="Taxi Example", net="10.00", total="11.90", vat_id="DE136695976"))
    for name, content in (("receipts.pdf", both), ("notes.txt", b"Hello")):
        mail.add_attachment(content, "application", "octet-stream", filename=name)
    case = claim(employee, mail_eml=mail.as_bytes())
    assert "notes.txt is neither" in basis(case)["Why"]
    submitted(case.answer(employee, option="leave_out"), employee)
    assert [row["total"] for row in case.drafted(RECEIPT)] == ["119.00", "11.90"]
    assert {"Not used: notes.txt", "someone@example.com wrote"} <= notes(case).keys()


def test_a_doubt_is_checked_beside_the_page_and_later_files_join(employee, approver):
    case = claim(employee)
    case.answer(
        employee,
        files={
            "a.pdf": receipt(),
            "b.pdf": printing.pdf(till(total="11.90", net="10.00").replace("16.03.2026", "soon")),
        },
    )
    card = case.card.content
    assert {each.key: each.value for each in card.fields}["expense_receipt.total"] == "11.90"
    assert card.document == str(case.case.documents.get(name="b.pdf").pk)
    case.event(employee, files={"c.pdf": receipt(net="20.00", total="23.80")})
    submitted(case.answer(employee, values={"expense_receipt.day": "2026-03-01"}), employee)
    assert [row["total"] for row in case.drafted(RECEIPT)] == ["119.00", "11.90", "23.80"]

    case.event(employee, files={"d.pdf": receipt(net="30.00", total="35.70")})
    assert notes(case) == {"Not read yet": "d.pdf"}
    case.answer(approver, verdict="reject")
    assert case.answer(approver).released("records.expense_claim")[0]["total"] == "190.40"


def test_edits_and_a_closed_period_move_the_entry(employee, approver):
    case, today = submitted(claim(employee, a_pdf=receipt()), employee), timezone.localdate()
    draft_edits.amend(case.case.pk, employee, RECEIPT, [RowPatch(key={"line_no": 1}, patch={"account": "6200"})])
    forged = RowPatch(key={"entry": f"{case.run().case.number}/1", "line_no": 1}, patch={"account": "1500"})
    with pytest.raises(RefusalError, match="worked out"):
        draft_edits.amend(case.case.pk, employee, "finance.journal_line", [forged])
    Period.objects.create(name="Now", first_day=today - timedelta(9), last_day=today + timedelta(2), is_closed=True)
    case.run().answer(approver)
    assert JournalEntry.objects.get().posting_date == today + timedelta(3)
    assert balances()["6200", "IN19"] == "100.00"


def test_a_correction_reverses_what_no_longer_holds(employee, approver):
    first = submitted(claim(employee, a_pdf=receipt(), b_pdf=receipt(net="10.00", total="11.90")), employee).answer(
        approver
    )

    def corrected(values):
        case = CaseDriver(corrections.open_correction(employee, first.case)).run()
        return submitted(case.answer(employee, values=values), employee).answer(approver)

    corrected({})
    assert JournalEntry.objects.count() == 1
    emptied = dict.fromkeys(("day", "merchant", "currency", "total", "vat", "country"), "")
    second = corrected(lines(emptied, table="expense_receipt"))
    assert balances() == {("6400", "IN19"): "10.00", ("1400", "IN19"): "1.90", ("2200", None): "-11.90"}
    assert [row["active"] for row in second.released(RECEIPT)] == [False]
    corrected(lines({"total": "23.80", "vat": "3.80"}, table="expense_receipt", first=2))
    assert balances()["2200", None] == "-23.80"
    assert JournalEntry.objects.exclude(reverses=None).count() == 2


def test_a_vat_that_cannot_be_is_mended_and_never_skipped(employee):
    case = submitted(claim(employee, a_pdf=receipt()), employee)
    draft_edits.amend(case.case.pk, employee, RECEIPT, [RowPatch(key={"line_no": 1}, patch={"vat": "500"})])
    assert "cannot be a part of" in basis(case.run())["Why"]
    assert case.answer(employee).card.topic == "post_stuck"
    draft_edits.amend(case.case.pk, employee, RECEIPT, [RowPatch(key={"line_no": 1}, patch={"vat": "19"})])
    assert case.run().card.kind == "acceptance"


def test_the_designer_can_show_each_template_as_steps():
    assert all(plans.read(files["plan.cmmn"]) for files in folders.starters().values())


def test_a_rate_that_is_not_on_file_is_asked_for(employee, approver):
    case = submitted(claim(employee, a_pdf=receipt()), employee)
    draft_edits.amend(case.case.pk, employee, RECEIPT, [RowPatch(key={"line_no": 1}, patch={"currency": "KWD"})])
    [field] = case.run().card.content.fields
    assert notes(case.answer(employee, values={field.key: "3"})) == {"Rate given by a person": "119.000 KWD at 3"}
    case.answer(approver)
    assert balances() == {("6400", "IN19"): "300.00", ("1400", "IN19"): "57.00", ("2200", None): "-357.00"}


def test_a_receipt_is_noticed_across_copies_of_the_template_whichever_came_first(employee, approver):
    copy = beginnings.from_template(beginnings.templates()["expense_claim"], "Travel", "employees", "approvers")
    taxi = receipt(net="10.00", total="11.90")
    first = submitted(claim(employee, a_pdf=receipt()), employee).answer(approver)
    racing = submitted(claim(employee, a_pdf=taxi), employee)
    publisher.publish_files(copy.files, publisher="test")

    trip = CaseDriver.open(employee, "travel", files={"a.pdf": receipt(), "b.pdf": taxi})
    while trip.card.topic != "repeats":
        assert trip.card.topic == "read"
        trip.answer(employee)
    assert basis(trip)["There already"] == f"{first.case.number} / 1 in “Expense claim”"
    trip.answer(employee).answer(employee, values={"travel.purpose": "Fair"}).answer(approver)
    assert trip.released("records.travel")[0]["total"] == "11.90"

    with pytest.raises(RefusalError, match="withdrawn"):
        racing.answer(approver)
    assert basis(racing.run())["There already"] == f"{trip.case.number} / 2 in “Travel”"
    racing.answer(employee, option="keep", reason="Two rides")
    assert "in “Travel”. It was kept: Two rides" in notes(racing)["Possible duplicate"]
    assert not access.may_read(employee, dictionary.table("records.travel_receipt"))


@pytest.mark.parametrize(
    "change", [('"receipts"\n\n[items', '"bills"\n\n[items'), ('"total", "currency", "day"', '"day"')]
)
def test_a_process_learns_nothing_by_another_name_or_by_fewer_fields(employee, approver, change):
    submitted(claim(employee, a_pdf=receipt()), employee).answer(approver)
    files = beginnings.from_template(beginnings.templates()["expense_claim"], "Travel", "employees", "approvers").files
    assert change[0] in files["activity.toml"]
    publisher.publish_files(files | {"activity.toml": files["activity.toml"].replace(*change)}, publisher="test")
    trip = CaseDriver.open(employee, "travel", files={"a.pdf": receipt()})
    while trip.card.topic == "read":
        trip.answer(employee)
    assert trip.card.topic == "describe"
