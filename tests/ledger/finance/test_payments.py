"""What a run proposes, and how the books follow."""

from datetime import date, timedelta
from decimal import Decimal
from importlib import resources

import pytest
import xmlschema
from django.utils import timezone
from lxml import etree

from ledger.finance.models import Invoice, Payment, PaymentFile, Supplier
from ledger.finance.payments import holds, sepa
from ledger.finance.payments.postings import Postings
from ledger.finance.reports import journal, vat
from tests.ledger.finance import books, entries, paying
from tests.ledger.finance.paying import DAY, DISCOUNT, OTHER, THEIRS, balances, invoice, left_out, owed, propose, run


@pytest.fixture(autouse=True)
def _company(_books):
    paying.set_up()


def test_invoices_less_a_credit_note_go_into_transit_once():
    invoice("A", "1000", "190")
    invoice("B", "500", "95")
    invoice("C", is_credit_note=True, due_date="2026-12-01")
    assert run() == ["1666.00"]
    assert (owed(), balances()["1090"], run("PAY-2")) == ({}, "-1666.00", [])
    assert Payment.objects.values_list("remittance", "account", "method").get() == ("A, B, less C", THEIRS, "sepa")
    paid = [row for row in journal.rows(journal.lines(supplier="S1")) if row.account == "1090"]
    assert [row.invoice_number for row in paid] == ["A", "B", "C"]


def test_a_credit_beyond_what_is_due_stays_open_for_the_next_run():
    invoice("A")
    invoice("C", "300", "57", is_credit_note=True)
    assert (run(), owed()) == (["0.00"], {"C": "-238.00"})
    assert (Payment.objects.with_state().get().state, PaymentFile.objects.get().content) == ("netted", "")
    invoice("B", "1000", "190")
    assert (run("PAY-2"), owed()) == (["952.00"], {})


def test_a_discount_lowers_the_net_and_the_vat_and_is_lost_after_its_last_day():
    invoice("A", "1000", "190", **DISCOUNT)
    assert left_out() == {"A": "It need not be paid before 2026-03-12."}
    assert left_out(day=date(2026, 3, 13)) == {"A": "It need not be paid before 2026-04-30."}
    assert run(due_by=date(2026, 3, 12)) == ["1166.20"]
    assert balances() == {"1090": "-1166.20", "1400": "186.20", "5900": "-20.00", "6200": "1000.00"}
    report = vat.report()
    assert (report.net, report.input_vat, report.accounts[0].difference) == (980, Decimal("186.20"), 0)


def test_a_discount_lowers_self_assessed_vat_on_both_sides():
    invoice("A", "1000", "0", code="RC19", category="AE", **DISCOUNT)
    assert run(due_by=date.max) == ["980.00"]
    report = vat.report()
    assert (report.net, report.input_vat, report.output_vat) == (980, Decimal("186.20"), Decimal("186.20"))


def test_no_discount_is_taken_on_what_was_credited():
    invoice("A", "1000", "190", **DISCOUNT)
    invoice("C", is_credit_note=True, preceding_numbers="A")
    assert (run(due_by=date.max), owed(), balances()["5900"]) == (["1049.58"], {}, "-18.00")


def test_a_later_credit_note_gives_back_its_share_of_a_discount_that_was_taken():
    invoice("R-10", "1000", "190", **DISCOUNT)
    assert run(due_by=date.max) == ["1166.20"]
    invoice("B", "500", "95")
    invoice("C", is_credit_note=True, preceding_numbers="r 10")
    invoice("D", "10", "1.90", is_credit_note=True, preceding_numbers="R-100")
    assert (run("PAY-2", day=date(2026, 5, 1)), owed(), balances()["5900"]) == (["466.48"], {}, "-18.00")


def test_a_credit_note_waits_for_an_invoice_whose_discount_it_lowers():
    invoice("A", "1000", "190", **DISCOUNT)
    invoice("B", "500", "95")
    invoice("C", is_credit_note=True, preceding_numbers="A")
    assert (left_out()["C"], run()) == ("It is set off when A is paid, since it lowers the discount.", ["595.00"])
    assert run("PAY-2", due_by=date.max) == ["1049.58"]


def test_a_credit_beyond_its_invoice_gives_back_the_whole_discount_and_no_more():
    invoice("A", "1000", "190", **DISCOUNT)
    invoice("C", "2000", "380", is_credit_note=True, preceding_numbers="A")
    assert run(due_by=date.max) == ["0.00"]
    invoice("B", "3000", "570")
    assert (run("PAY-2"), owed(), balances().get("5900")) == (["2380.00"], {}, None)


def test_a_credit_goes_to_its_own_invoice_and_else_spares_a_payment_reference():
    invoice("A", "1000", "190", payment_reference="RF18539007547034")
    invoice("B", "500", "95")
    invoice("F", "200", "38", payee="A Factor", bank_accounts=OTHER)
    invoice("C", is_credit_note=True, preceding_numbers="F")
    invoice("D", "10", "1.90", is_credit_note=True)
    assert run() == ["1190.00", "583.10", "119.00"]


def test_only_the_rest_of_a_prepaid_invoice_is_paid_and_discounted():
    invoice("A", "1000", "190", prepaid="595", **DISCOUNT)
    invoice("B", prepaid="119")
    assert (run(due_by=date.max), owed(), vat.report().input_vat) == (["583.10"], {}, Decimal("207.10"))


@pytest.mark.parametrize(
    ("values", "reason"),
    [
        ({"is_direct_debit": True}, "direct debit"),
        ({"payment_means": "48"}, "already paid"),
        ({"due_date": "2026-03-11"}, "need not be paid"),
        ({"bank_accounts": ""}, "No bank account"),
        ({"bank_accounts": "DE00120300000000202051"}, "fails its check"),
        ({"is_credit_note": True}, "Too little is due"),
    ],
)
def test_what_is_left_out_has_its_reason(values, reason):
    invoice("A", **values)
    assert reason in left_out()["A"]
    assert run() == []


def test_an_invoice_waits_while_it_is_held_in_another_run_or_newer_than_the_run():
    before = timezone.now() - timedelta(minutes=1)
    invoice("A")
    assert left_out(taken={"A": "PAY-7"}) == {"A": "It is being paid in PAY-7."}
    assert left_out(opened_at=before) == {"A": "It was posted after this run was opened."}
    holds.hold(Invoice.objects.get(), "Damaged", "clerk")
    assert left_out() == {"A": "Held by clerk: Damaged"}
    holds.let_go(Invoice.objects.get(), "clerk")
    assert run() == ["119.00"]


@pytest.mark.parametrize("values", [{"number": "r 01", "day": "2026-03-03"}, {"number": "R-1", "supplier": "S2"}, {}])
def test_a_held_invoice_that_is_reversed_and_posted_afresh_is_held_again(values):
    invoice("A", number="R-1")
    holds.hold(Invoice.objects.get(), "Paid before", "upgrade")
    entries.reverse("A")
    invoice("A2", **values)
    invoice("B", "200", "38")
    assert (left_out(), run()) == ({"A2": "Held by upgrade: Paid before"}, ["238.00"])
    holds.let_go(Invoice.objects.get(reference="A2"), "clerk")
    entries.reverse("A2")
    invoice("A3", **values)
    assert run("PAY-2") == ["119.00"]


def test_no_hold_is_passed_on_once_the_books_have_the_payment():
    invoice("A")
    holds.hold(Invoice.objects.get(), "Paid before", "upgrade")
    paid = Postings("ST-1")
    paid.settle(paying.item("A"), DAY, Decimal(119), Decimal(119))
    paying.release(paid)
    entries.reverse("A")
    invoice("A2", "200", "38", number="A")
    assert (run(), owed()) == (["119.00"], {})


def test_only_an_account_that_was_approved_with_the_invoice_is_paid():
    paying.change_supplier(bank_accounts=THEIRS)
    invoice("A", bank_accounts="")
    paying.change_supplier(bank_accounts=f"{OTHER}, {THEIRS}", payee="Somebody Else")
    assert [each.payee[:2] for each in propose().transfers] == [("Example Supplies", THEIRS)]
    paying.change_supplier(bank_accounts=OTHER)
    assert "taken off the supplier's record" in left_out()["A"]
    changes = propose().payees.changes(Supplier.objects.get(), timezone.now() - timedelta(days=1))
    assert (changes[-1].by, changes[-1].after) == ("admin", [OTHER])


@pytest.mark.parametrize(
    ("stated", "on_file", "paid"),
    [
        (f"CH9300762011623852957, {THEIRS}", "", THEIRS),
        (f"DE00120300000000202051; 12345678; {OTHER}", "", OTHER),
        (f"{THEIRS}, {OTHER}", OTHER, OTHER),
        (OTHER, THEIRS, OTHER),
        ("", f"CH9300762011623852957\uff0cde\uff10\uff12 {THEIRS[4:]}", THEIRS),
    ],
)
def test_of_several_accounts_one_on_file_comes_first_and_then_one_that_sepa_reaches(stated, on_file, paid):
    paying.change_supplier(bank_accounts=on_file)
    invoice("A", bank_accounts=stated)
    run()
    assert Payment.objects.values_list("account", "method").get() == (paid, "sepa")


def test_an_account_is_not_paid_that_came_on_file_after_the_approval_or_was_taken_off_since():
    invoice("A", bank_accounts="")
    invoice("B", bank_accounts=OTHER)
    paying.change_supplier(bank_accounts=OTHER)
    paying.change_supplier(bank_accounts=THEIRS)
    assert ("No bank account" in left_out()["A"], "taken off" in left_out()["B"], run()) == (True, True, [])


def test_no_number_is_cut_short_by_its_latin_spelling_or_by_many_credits():
    for each in range(6):
        invoice(f"A{each}", number=f"庄庄庄庄-{each}7")
        invoice(f"C{each}", "1", "0.19", number=f"{'G' * 30}-{each}7", is_credit_note=True)
    run()
    texts = [each.text for each in etree.fromstring(PaymentFile.objects.get().content.encode()).iter("{*}Ustrd")]
    assert all(each.endswith(("7", "...")) for text in texts for each in text.split(", "))
    assert " ".join(texts).count("Zhuang") == 24


def test_each_account_and_each_payment_reference_has_its_own_transfer_and_no_number_is_cut_off():
    invoice("A", bank_accounts=OTHER)
    invoice("B", payment_reference="RF18539007547034")
    numbers = [f"{letter * 58}" for letter in "CDE"]
    for number in numbers:
        invoice(number)
    run()
    texts = Payment.objects.order_by("pk").values_list("remittance", flat=True)
    assert list(texts) == ["A", "RF18539007547034", ", ".join(numbers[:2]), numbers[2]]


def test_the_file_is_valid_and_keeps_a_name_as_text():
    invoice("A", payee="Müller & Söhne <北京>\x07")
    invoice("B", "10.01", "1.90", payment_reference="RF18 5390 0754 7034")
    invoice("U", currency="USD", rate="0.9")
    invoice("V", bank_accounts="CH9300762011623852957")
    run()
    content = PaymentFile.objects.get().content
    xmlschema.validate(content, str(resources.files("sepaxml") / "schemas" / f"{sepa.SCHEMA}.xsd"))
    root = etree.fromstring(content.encode())

    def texts(path):
        return [each.text for each in root.iterfind(f".//{{*}}{path}")]

    assert (texts("InstdAmt"), texts("CtrlSum")) == (["119.00", "11.91"], ["130.91"] * 2)
    assert (texts("MsgId"), texts("PmtInfId"), texts("EndToEndId")) == (["PAY-1"], ["PAY-1"], ["PAY-1-1", "PAY-1-2"])
    assert (texts("Cdtr/{*}Nm")[0].split(), texts("Ref")) == (
        ["Muller", "+", "Sohne", "Bei", "Jing"],
        ["RF18539007547034"],
    )
    assert Payment.objects.filter(method="by_hand").count() == 2


def test_a_foreign_credit_at_another_rate_leaves_an_exchange_difference_and_nothing_on_payables():
    invoice("A", "1000", "0", code=None, currency="USD", rate="0.9")
    invoice("C", "100", "0", code=None, currency="USD", rate="0.8", is_credit_note=True)
    assert (run(), owed()) == (["900.00"], {})
    assert balances() == {"1090": "-810.00", "6200": "820.00", "6850": "-10.00"}


def test_part_payments_from_the_bank_settle_at_the_invoices_rate_and_forfeit_the_discount():
    invoice("A", "1000", "0", code=None, currency="USD", rate="0.9", **DISCOUNT)
    rows, item = Postings("ST-1"), paying.item("A")
    rows.settle(item, DAY, Decimal(300), Decimal(280))
    rows.settle(item, DAY, Decimal(100), Decimal(85))
    paying.release(rows)
    assert (owed(), balances()["6850"], run(due_by=date.max)) == ({"A": "540.00"}, "5.00", ["600.00"])


@pytest.mark.parametrize("state", ["cancelled", "returned"])
def test_a_payment_that_fails_leaves_its_invoices_due_and_takes_back_the_discount(state):
    invoice("A", **DISCOUNT)
    invoice("C", "10", "1.90", is_credit_note=True)
    before = owed()
    assert run(due_by=date.max) == ["104.72"]
    if state == "returned":
        paying.release(paying.booking())
    paying.release(paying.cancelling(state=state))
    assert (owed(), vat.report().input_vat) == (before, Decimal("17.10"))
    assert run("PAY-2", day=date(2026, 5, 1)) == ["107.10"]


@pytest.mark.parametrize(("net", "tax", "paid"), [("100", "19", "0.00"), ("200", "38", "116.62")])
def test_an_invoice_that_is_posted_again_after_its_payment_gets_only_the_difference(net, tax, paid):
    invoice("A", **DISCOUNT)
    assert run(due_by=date.max) == ["116.62"]
    entries.reverse("A")
    invoice("A2", net, tax, number="A", **DISCOUNT)
    assert (run("PAY-2", day=date(2026, 5, 1)), owed()) == ([paid], {})


@pytest.mark.parametrize("values", [{"supplier": "S2"}, {"currency": "USD", "rate": "0.9"}])
def test_a_paid_invoice_that_is_posted_again_elsewhere_waits_for_the_refund(values):
    invoice("A")
    run()
    entries.reverse("A")
    invoice("A2", number="A", **values)
    assert "was paid and then reversed" in left_out()["A2"]
    refund = Postings("ST-1")
    refund.settle(paying.item("A"), DAY, Decimal(-119), Decimal(-119))
    paying.release(refund)
    assert run("PAY-2") == ["119.00"]


def test_a_run_is_posted_on_the_first_open_day():
    invoice("A")
    period = books.march()
    type(period).objects.update(is_closed=True)
    run()
    assert Payment.objects.get().allocations.get().entry.posting_date == date(2026, 4, 1)
