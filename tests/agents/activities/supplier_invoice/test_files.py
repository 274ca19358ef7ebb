"""Every file of a case is its invoice, gets a case of its own, or is listed as an attachment."""

import io
import zipfile
from email.message import EmailMessage

import pytest

from agents import testing
from agents.activities.supplier_invoice.files import titles
from agents.steps import unpacking
from approvals.models import Case, Guest
from ledger.refusals import RefusalError
from tests.agents.activities.supplier_invoice.documents import cii, page, pdf, ubl, ubl_of
from tests.agents.activities.supplier_invoice.payables import TYPED, basis, offered, signed_in
from tests.approvals.api.callers import Caller

TERMS = page("General terms and conditions", "Each invoice is due in 30 days. A reminder costs 5.00 EUR.")
PRINTOUT = page("Invoice R-1001", "Total 119,00")


def encoded(files):
    return {name: each.encode() if isinstance(each, str) else each for name, each in files.items()}


def mail_of(files):
    mail = EmailMessage()
    mail["From"] = "billing@example.com"
    mail.set_content("Attached.")
    for name, content in encoded(files).items():
        mail.add_attachment(content, "application", "octet-stream", filename=name)
    return mail


def zip_of(files):
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return packed.getvalue()


def upload(office, files):
    office.supplier()
    return testing.CaseDriver.open(office.clerk, "supplier_invoice", {}, encoded(files))


def further(case):
    cases = Case.objects.filter(split_from=case.case).order_by("number")
    return [sorted(each.documents.values_list("name", flat=True)) for each in cases]


def notes(case, label):
    return [str(note.value) for note in case.card.content.notes if label in str(note.label)]


def shown(case):
    return case.case.documents.get(pk=case.card.content.document).name


def test_the_first_case_of_an_upload_is_named_for_its_own_file_and_has_no_note_of_the_others(office):
    case = upload(office, {"a.xml": ubl(), "b.xml": ubl_of(["50.00"], "9.50", number="R-2")})
    assert (further(case), case.case.title, case.card.content.notes) == ([["b.xml"]], "a.xml", [])


@pytest.mark.parametrize("pack", [dict, lambda files: {"all.zip": zip_of(files)}], ids=["loose", "zipped"])
def test_a_named_approver_gets_no_file_that_holds_another_cases_invoice(office, client, pack):
    case = upload(office, pack({"a.xml": ubl(), "b.xml": ubl_of(["50.00"], "9.50", number="R-2")})).case
    Guest.objects.create(case=case, person=(anna := testing.member("anna")), role=Guest.Role.APPROVER)
    client.force_login(anna)
    for get in (lambda path: client.get(f"/{path}"), lambda path: Caller(anna).http.get(f"/api/v1/{path}")):
        given = [each for each in case.documents.all() if get(f"cases/{case.pk}/files/{each.pk}/").status_code == 200]
        exported = zipfile.ZipFile(io.BytesIO(get(f"cases/{case.pk}/export/").getvalue())).namelist()
        assert ([*map(str, given)], [each for each in exported if "files/" in each]) == (["a.xml"], ["files/01-a.xml"])
    other = case.documents.get(name="b.xml")
    assert "R-2" not in client.get(case.get_absolute_url(), {"panel": "documents", "file": other.pk}).text


def test_the_first_case_shows_no_other_cases_file_as_its_own(office):
    case = upload(office, {"a.xml": ubl(), "b.xml": ubl_of(["50.00"], "9.50", number="R-2")}).case
    panel = signed_in(office.approver).get(case.get_absolute_url(), {"panel": "documents"}).context["panel"]
    assert [each.name for each in panel["documents"]] == ["a.xml"]


def test_each_invoice_of_a_mail_gets_a_case_with_its_copies_and_the_rest_is_listed(office):
    files = {
        "terms.pdf": TERMS,
        "R-1001.pdf": PRINTOUT,
        "a.xml": ubl(),
        "a-again.xml": cii(),
        "b.xml": ubl_of(["50.00"], "9.50", number="R-2"),
        "b.pdf": pdf(),
        "c.pdf": page("Rechnung 77", "Summe 10,00"),
        "hours.csv": "day,hours",
    }
    case = upload(office, {"mail.eml": mail_of(files).as_bytes()})
    assert further(case) == [["b.pdf", "b.xml"], ["c.pdf"]]
    assert notes(case, "Attached") == ["terms.pdf", "R-1001.pdf", "a-again.xml", "hours.csv"]
    assert (case.case.title, notes(case, "billing@example.com")) == ("mail.eml", ["Attached."])
    second = testing.CaseDriver(Case.objects.filter(split_from=case.case).earliest("number")).run()
    assert (office.accept(second).released("finance.invoice")[0]["number"], further(second)) == ("R-2", [])


def test_the_terms_are_not_taken_for_the_invoice(office):
    case = upload(office, {"terms.pdf": TERMS, "invoice-501.pdf": pdf(), "AGB.pdf": page(" ")})
    assert (shown(case), further(case)) == ("invoice-501.pdf", [])
    assert notes(case.answer(office.clerk, values=TYPED), "Attached") == ["terms.pdf", "AGB.pdf"]


@pytest.mark.parametrize(("unticked", "own", "others"), [(None, "1.pdf", ["2.pdf", "3.pdf"]), (0, "2.pdf", ["3.pdf"])])
def test_the_clerk_says_which_scans_are_invoices(office, unticked, own, others):
    case = upload(office, {f"{each}.pdf": page(" " * each) for each in (1, 2, 3)})
    assert (case.card.topic, [*offered(case).values()], further(case)) == ("invoice_file", [True] * 3, [])
    case.answer(office.clerk, values={} if unticked is None else {[*offered(case)][unticked]: False})
    assert (shown(case), further(case)) == (own, [[each] for each in others])


def test_a_damaged_invoice_beside_a_sound_one_gets_a_case_that_names_the_cause(office):
    case = upload(office, {"a.xml": ubl(), "b.xml": ubl(number="R-2")[:900]}).answer(office.clerk)
    assert "cut off" in str(testing.CaseDriver(Case.objects.get(split_from=case.case)).run().card.question)


def test_one_number_with_two_amounts_gives_two_cases(office):
    assert further(upload(office, {"a.xml": ubl(), "b.xml": ubl_of(["50.00"], "9.50")})) == [["b.xml"]]


def forwarded(mail):
    outer = EmailMessage()
    outer.set_content("Please post this.")
    outer.add_attachment(mail)
    return outer


@pytest.mark.parametrize(
    "content",
    [
        forwarded(forwarded(mail_of({"a.xml": ubl()}))).as_bytes(),
        mail_of({"a.xml": ubl()}).as_string().encode("utf-16"),
        mail_of({"a.ZIP": zip_of({"out/": "", "out/a.xml": ubl(), "__MACOSX/out/._a.xml": "x"})}).as_bytes(),
    ],
    ids=["forwarded as an attachment", "saved by an editor", "zipped"],
)
def test_the_invoice_is_found_in_a_mail(office, content):
    case = upload(office, {"invoice.eml": content})
    assert (case.card.kind, notes(case, "Attached")) == ("acceptance", [])


def test_a_mail_that_cannot_be_read_does_not_hide_the_next_file(office):
    mail = mail_of({"a.xml": ubl()})
    for _ in range(500):
        mail.add_attachment("Terms.")
    case = upload(office, {"invoice.eml": mail.as_bytes()})
    assert "more than 500 parts" in str(case.card.question)
    assert notes(case.answer(office.clerk, files={"a.xml": ubl().encode()}), "Attached") == ["invoice.eml"]


def test_files_that_come_while_a_card_waits_are_accounted_for(office):
    case = office.open()
    late = {"new.xml": ubl_of(["50.00"], "9.50"), "b.xml": ubl(number="R-2")}
    case.event(office.clerk, files=encoded(late))
    assert (case.case.figure, further(case)) == ("59.50 EUR", [["b.xml"]])
    assert notes(office.prepare(case), "Attached") == ["invoice.xml"]


def test_a_file_that_comes_during_approval_leaves_what_was_typed(office):
    case = upload(office, {"scan.pdf": pdf()}).answer(office.clerk, values=TYPED)
    case.event(office.clerk, files=encoded({"b.xml": ubl(number="R-2")})).answer(office.approver, verdict="reject")
    assert further(case) == [["b.xml"]]
    assert office.accept(case).released("finance.invoice")[0]["number"] == "r-1001"


def test_a_damaged_inner_archive_hides_nothing():
    found = unpacking.unpack("all.zip", zip_of({"inner.zip": "PK", "a.xml": "<a/>"}))
    assert [each.name for each in found.files] == ["inner.zip", "a.xml"]


def test_an_archive_past_a_limit_is_refused():
    nested = zip_of({"a.xml": "<a/>"})
    for _ in range(6):
        nested = zip_of({"inner.zip": nested})
    for content, cause in ((nested, "packed more than"), (zip_of({f"{n}.xml": "" for n in range(101)}), "100 files")):
        with pytest.raises(RefusalError, match=cause):
            unpacking.unpack("all.zip", content)


@pytest.mark.parametrize(
    ("name", "text", "is_invoice", "is_sure"),
    [
        ("4711.pdf", "Lieferschein-Nr: 5\nRechnung 4711\nSumme 10,00", True, True),
        ("4711.pdf", "Terms: 30 days\nINVOICE\nTotal $ 1,200", True, True),
        ("Gutschrift_12.PDF", "", True, True),
        ("发票.pdf", "", True, True),
        ("scan0001.pdf", "", True, False),
        ("invoice-terms.pdf", "", True, False),
        ("4711.pdf", "Mahnung\nRechnung 4711 über 10,00", False, False),
        ("4711.pdf", "Lieferschein Nr. 5\n3 Kartons am 02.03.2026", False, True),
        ("Lieferschein_und_Rechnung.pdf", "Lieferschein / Rechnung 5512\nSumme 10,00", True, False),
        ("Lieferschein.pdf", "Lieferschein / Rechnung 5512", True, False),
        ("4711.pdf", "Delivery note\nInvoice 5512\nTotal 10.00", True, False),
        ("leaflet.pdf", "We have moved.", False, True),
        ("Terms_and_Conditions.pdf", "", False, True),
    ],
)
def test_a_page_is_judged_by_its_name_and_its_title(name, text, is_invoice, is_sure):
    assert titles.guess(name, text) == (is_invoice, is_sure)


def test_a_delivery_note_that_is_the_invoice_too_is_ticked_and_the_card_names_the_other_files(office):
    both = page("Lieferschein / Rechnung 5512", "Summe 10,00")
    case = upload(office, {"a.xml": ubl(), "terms.pdf": TERMS, "scan.pdf": page(" "), "5512.pdf": both})
    assert ([*offered(case).values()], sorted(basis(case).split())) == ([True, True], ["a.xml", "terms.pdf"])
    assert further(case.answer(office.clerk)) == [["scan.pdf"], ["5512.pdf"]]
