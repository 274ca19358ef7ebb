"""From the uploaded file to the drafted invoice, and the way on from each file that gives none."""

from decimal import Decimal

import pytest

from ledger.refusals import RefusalError
from tests.agents.activities.supplier_invoice.documents import cii, pdf, ubl
from tests.agents.activities.supplier_invoice.payables import TYPED, basis, flags, journal, offered

POSTED = [("6200", "100.00", "0.00"), ("1400", "19.00", "0.00"), ("2000", "0.00", "119.00")]


@pytest.mark.parametrize("document", [ubl(), cii(), pdf({"factur-x.xml": cii()})], ids=["ubl", "cii", "factur-x"])
def test_a_known_supplier_s_invoice_meets_one_card(office, document):
    office.supplier()
    case = office.open(document)
    assert (case.card.kind, flags(case), case.released("finance.invoice")) == ("acceptance", [], [])
    assert case.case.figure == "119.00 EUR"
    [invoice] = case.answer(office.approver).released("finance.invoice")
    assert (invoice["supplier"], invoice["due_date"], invoice["order_reference"]) == ("S1", "2026-04-01", "PO-7")
    assert journal(case.released("finance.journal_line")) == POSTED


def test_vat_stays_as_stated_where_the_rounded_prices_would_give_another(office):
    """Odoo 288960."""
    case = office.post(ubl(tax="18.99", TaxInclusiveAmount="118.99", PayableAmount="118.99"))
    assert journal(case.released("finance.journal_line"))[1:] == [("1400", "18.99", "0.00"), ("2000", "0.00", "118.99")]


@pytest.mark.parametrize(("type_code", "owed"), [("381", ("119.00", "0.00")), ("389", ("0.00", "119.00"))])
def test_only_a_credit_note_switches_sides(office, type_code, owed):
    assert journal(office.post(ubl(type_code=type_code)).released("finance.journal_line"))[-1] == ("2000", *owed)


def test_sums_that_do_not_hold_raise_a_card_and_are_flagged(office):
    office.supplier()
    case = office.open(ubl(PayableAmount="120.00"))
    assert case.card.topic == "invoice_totals"
    assert "stated as 120.00, but gross, prepaid and rounding come to 119.00" in basis(case)
    assert "do not add up" in flags(case.answer(office.clerk))[0]
    assert journal(office.accept(case).released("finance.journal_line"))[2:] == [
        ("2000", "0.00", "120.00"),
        ("1900", "1.00", "0.00"),
    ]


@pytest.mark.parametrize(
    ("company", "flagged"),
    [
        ("EXAMPLE BUYER Ltd.", False),
        ("Example Buyer Ltd Co", False),
        ("Example Buyer Ltd Holding", True),
        ("Another Ltd", True),
        ("", False),
    ],
)
def test_a_buyer_who_is_not_the_company_is_flagged(office, settings, company, flagged):
    settings.COMPANY_NAME = company
    office.supplier()
    assert flags(office.open()) == ["The invoice is addressed to another company."] * flagged


@pytest.mark.parametrize(
    ("document", "cause"),
    [
        ("<Order/>", "not a UBL or CII invoice"),
        (ubl()[:900], "cut off"),
        (ubl().replace("EUR", "XYZ"), 'The currency "XYZ"'),
        (pdf(password="secret"), "password"),
        (b"\x89PNG\r\n\x1a\n", "damaged or cut off"),
    ],
    ids=["order", "cut", "currency", "locked", "picture"],
)
def test_an_unreadable_file_is_kept_and_the_case_goes_on_with_another(office, document, cause):
    office.supplier()
    case = office.open(document, "first.xml")
    assert cause in str(case.card.question)
    case.answer(office.clerk, files={"second.xml": ubl().encode()})
    assert [each.name for each in office.accept(case).case.documents.all()] == ["first.xml", "second.xml"]


def test_an_unreadable_file_can_be_entered_by_hand(office):
    case = office.open(b"\x89PNG\r\n\x1a\n", "scan.png").answer(office.clerk)
    assert case.card.content.document == str(case.case.documents.get().pk)
    assert office.accept(office.prepare(case.answer(office.clerk, values=TYPED))).released("finance.invoice")


def test_a_plain_pdf_is_entered_beside_the_document(office):
    office.supplier(default_account=office.account("5000"))
    case = office.open(pdf(), "scan.pdf")
    assert (case.card.kind, case.card.content.document) == ("entry", str(case.case.documents.get().pk))
    assert offered(case)["invoice.gross"] is None
    assert flags(case.answer(office.clerk, values=TYPED)) == [
        "The invoice was entered by hand. Compare it with the document."
    ]
    assert journal(office.accept(case).released("finance.journal_line")) == [("5000", "100.00", "0.00"), *POSTED[1:]]


def test_a_typing_error_in_the_totals_is_corrected_on_the_same_card(office):
    office.supplier()
    case = office.open(pdf(), "scan.pdf").answer(office.clerk, values=TYPED | {"invoice.tax": "91"})
    assert case.card.topic == "invoice_totals"
    assert offered(case.answer(office.clerk))["invoice.tax"] == "91.00"
    case.answer(office.clerk, values={"invoice.tax": "19", "invoice.is_credit_note": True})
    [invoice] = office.accept(case).released("finance.invoice")
    assert (invoice["tax"], invoice["type_code"]) == ("19.00", "381")


def parts(table, names, *rows):
    return {
        f"{table}.{number}.{name}": value
        for number, row in enumerate(rows, 1)
        for name, value in zip(names, row, strict=False)
    }


TWO_RATES = (
    TYPED
    | {"invoice.tax": "14.20", "invoice.gross": "114.20", "invoice.payable": "114.20", "invoice.account": "5100"}
    | parts("vat_group", ["rate", "taxable", "tax"], ["19", "60", "11.40"], ["7", "40", "2.80"])
    | parts(
        "invoice_line", ["name", "net", "vat_rate", "account"], ["Solder", "60", "19", "5000"], ["Books", "40", "7"]
    )
)


def test_a_typed_invoice_holds_several_rates_and_lines(office):
    office.supplier()
    case = office.accept(office.open(pdf(), "scan.pdf").answer(office.clerk, values=TWO_RATES))
    assert [Decimal(each["rate"]) for each in case.released("finance.vat_group")] == [19, 7]
    assert sorted(journal(case.released("finance.journal_line"))) == [
        ("1400", "11.40", "0.00"),
        ("1400", "2.80", "0.00"),
        ("2000", "0.00", "114.20"),
        ("5000", "60.00", "0.00"),
        ("5100", "40.00", "0.00"),
    ]


@pytest.mark.parametrize(
    ("slip", "said"),
    [
        ({"invoice_line.3.net": "5"}, "the lines come to 105.00"),
        ({"vat_group.2.rate": "19"}, "its base and rate come to 7.60"),
    ],
    ids=["line too many", "rate"],
)
def test_a_slip_in_a_typed_line_or_rate_is_corrected_on_the_same_card(office, slip, said):
    office.supplier()
    case = office.open(pdf(), "scan.pdf").answer(office.clerk, values=TWO_RATES | slip)
    assert said in basis(case)
    assert offered(case.answer(office.clerk))["invoice_line.1.name"] == "Solder"
    case.answer(office.clerk, values={key: TWO_RATES.get(key) for key in slip})
    assert len(office.accept(case).released("finance.invoice_line")) == 2


def test_a_typed_currency_must_exist(office):
    case = office.open(pdf(), "scan.pdf")
    with pytest.raises(RefusalError) as refusal:
        case.answer(office.clerk, values=TYPED | {"invoice.currency": "EUE"})
    assert "ISO 4217" in str(refusal.value.fields["invoice.currency"])


def test_a_stated_amount_that_a_clerk_changes_is_flagged(office):
    office.supplier()
    case = office.open()
    office.amend(case, "finance.invoice", payable="19", prepaid="100")
    assert "changed from what the document states" in flags(case)[0]
    assert journal(case.drafted("finance.journal_line"))[2:] == [("1300", "0.00", "100.00"), ("2000", "0.00", "19.00")]
