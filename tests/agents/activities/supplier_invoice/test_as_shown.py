"""What an invoice's pages show while the books move on, and of codes and names as they are really written."""

from django.urls import reverse

from agents.activities.supplier_invoice.web import finance_access
from ledger.finance import identifiers
from ledger.finance.models import InvoiceLine, Supplier
from tests.agents.activities.supplier_invoice.bills import Item, bill
from tests.agents.activities.supplier_invoice.payables import signed_in


def test_opening_a_card_shows_what_other_postings_have_made_of_it(office):
    office.supplier()
    case, client = office.open(bill("R-9", Item(200))), signed_in(office.approver)
    for count in (1, 2):
        office.post(bill(f"R-{count}", Item(count)))
    card = case.card
    client.get(case.case.get_absolute_url())
    assert case.card == card
    office.post(bill("R-3", Item(3)))
    assert "more than twice" in client.get(case.case.get_absolute_url()).text
    office.accept(case)


def test_the_draft_and_the_records_say_what_a_code_means(office):
    office.supplier()
    case, client = office.open(bill("R-1", Item(2))), signed_in(office.approver)
    row = case.case.draft.rows.get(address="finance.invoice_line")
    assert "pieces" in client.get(reverse("case_row", args=[case.case.pk, row.pk])).text
    office.accept(case)
    assert (
        "C62 · pieces"
        in client.get(reverse("record", args=["finance.invoice_line", InvoiceLine.objects.get().pk])).text
    )


def test_a_vat_id_is_the_same_with_spaces(office):
    supplier = office.supplier(vat_id="de 000 000 001")
    office.post(bill("R-1", Item(1)))
    assert office.open(bill("R-1", Item(1))).card.topic == "invoice_duplicate"
    assert [*finance_access.suppliers("DE000000001")] == [supplier] == [*Supplier.objects.all()]
    assert identifiers.same_vat_id("CHE-123.456.788 MWST", "CHE123456788")
