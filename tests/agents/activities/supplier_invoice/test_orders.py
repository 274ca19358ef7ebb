"""Invoices that name an order, from upload to posting."""

from datetime import timedelta

import pytest
from django.utils import timezone

from agents import testing
from approvals.cases import access, inbox
from approvals.models import Absence, Card, Position
from approvals.services import draft_edits, reviews, staff_changes, sweep
from ledger.finance.models import CostCentre, JournalLine
from ledger.refusals import ForbiddenError, RefusalError
from tests.agents.activities.supplier_invoice.bills import Item, bill, credit
from tests.agents.activities.supplier_invoice.papers import Paper, rationale
from tests.agents.activities.supplier_invoice.payables import basis, edit_table, flags, recommended, signed_in
from tests.agents.activities.supplier_invoice.printouts import printed, row, sheet
from tests.approvals.api.callers import Caller
from tests.ledger.purchasing import buying
from tests.ledger.purchasing.buying import billed, billed_amounts, receive

DIFFERS = "The invoice differs from its order. The reason for accepting that is above."


@pytest.fixture
def buyer(office):
    """In no team, with PO-1 on order."""
    office.supplier()
    buyer = testing.member("bea")
    buying.order(buyer="bea", account="5000")
    return buyer


def rechecked(case):
    reviews.sweep()
    return case.run()


def test_a_matching_invoice_asks_nobody_and_takes_the_orders_coding(office, buyer):
    CostCentre.objects.create(code="ASM", name="Assembly")
    buying.change(cost_centres="ASM")
    receive(60)
    case = office.open(bill("R-1", Item(60), order="po 1"))
    assert ("It matches order PO-1." in rationale(case), flags(case), billed()) == (True, [], [0])
    page = signed_in(office.approver).get(f"/cases/{case.case.pk}/").text
    assert all(each in page for each in ("Matches", "GR-1", "/finance/orders/po1/"))
    office.accept(case)
    cost = JournalLine.objects.get(role="expense")
    assert (cost.account.code, cost.cost_centre.code, billed(), billed_amounts()) == ("5000", "ASM", [60], [120])


@pytest.mark.parametrize("order", ["", "Mr Smith"])
def test_an_invoice_that_names_no_order_needs_none(office, buyer, order):
    office.accept(office.open(bill("R-1", Item(500), order=order)))
    assert billed() == [0]


def test_an_unknown_order_matters_only_for_a_supplier_who_has_orders(office):
    office.supplier()
    office.supplier(code="S2", name="Other Ltd", vat_id="", bank_accounts="")
    buying.order(supplier="S2")
    case = office.open(bill("R-1", Item(10), order="PO-9"))
    assert (case.card.kind, flags(case)) == ("acceptance", [])
    buying.order(order="PO-2", needs_receipt=False)
    assert (rechecked(case).card.topic, case.card.assignee) == ("invoice_order", office.clerk)
    office.accept(office.amend(case, "finance.invoice", order_reference="PO-2"))
    assert billed() == [0, 10]


def test_an_invoice_waits_for_its_receipt_and_goes_on_by_itself(office, buyer):
    case = office.open(bill("R-1", Item(100)))
    until = timezone.localdate(case.card.snoozed_until)
    assert (case.card.topic, case.card.assignee, recommended(case)) == ("invoice_receipt", buyer, ["wait"])
    assert until == timezone.localdate() + timedelta(7)
    receive(40)
    assert "Billed here: 100. Received and not yet billed: 40." in basis(rechecked(case))
    receive(60, "GR-2")
    assert flags(rechecked(case)) == []
    office.accept(case)
    assert (billed(), Card.objects.filter(answered_by="bea").exists()) == ([100], False)


def test_a_wait_ends_before_the_invoice_is_due_and_then_goes_up(office, buyer):
    Position.objects.create(person=buyer, manager=(boss := testing.member("boss")))
    due = timezone.localdate() + timedelta(5)
    case = office.open(bill("R-1", Item(1)).replace("</b:IssueDate>", f"</b:IssueDate><b:DueDate>{due}</b:DueDate>"))
    assert timezone.localdate(case.card.snoozed_until) == due - timedelta(3)
    for _ in ("reminded", "escalated"):
        Card.objects.update(snoozed_until=None, chase_at=timezone.now())
        sweep.sweep()
    assert (case.card.assignee, case.case in access.visible(boss)) == (boss, True)
    case.answer(boss, option="accept", reason="I saw it arrive.")
    assert flags(case) == [DIFFERS]


def test_only_the_buyer_accepts_a_higher_price_and_can_still_approve(office, buyer):
    CostCentre.objects.create(code="ASM", name="Assembly", owner="bea")
    buying.change(cost_centres="ASM")
    receive(100)
    case = office.open(bill("R-1", Item(100, "2.10")))
    assert "Bolts: The price is 2.10 EUR, and was ordered at 2.00 EUR." in basis(case)
    assert ([*inbox.addressed_to(buyer)], recommended(case)) == ([case.card], [])
    with pytest.raises(ForbiddenError):
        case.answer(office.clerk, option="accept", reason="Fine.")
    client = signed_in(buyer)
    assert "Above the price" in client.get(f"/cases/{case.case.pk}/").text
    client.post(f"/cards/{case.card.pk}/answer/", {"option": "accept", "field.reason": "Steel went up."})
    assert (flags(case.run()), "Steel went up." in rationale(case)) == ([DIFFERS], True)
    office.accept(case.answer(buyer))
    assert billed_amounts() == [210]
    assert "€210.00" in client.get("/finance/orders/PO 1/").text
    assert "PO-1" in client.get("/finance/orders/?q=büro").text
    assert signed_in(testing.member("other")).get("/finance/orders/PO-1/").status_code == 403


def test_accepting_a_price_does_not_waive_the_receipt(office, buyer):
    case = office.open(bill("R-1", Item(100, "3"))).answer(buyer, option="accept", reason="Steel went up.")
    assert (case.card.topic, bool(case.card.snoozed_until)) == ("invoice_receipt", True)
    receive(100)
    assert flags(rechecked(case)) == [DIFFERS]


def test_a_paper_invoice_is_matched_too(office, buyer):
    buying.order(2, description="Copier paper A4", unit_price=5, needs_receipt=False)
    buying.order(3, description="Toner", unit_price=60, needs_receipt=False)
    office.post(printed(sheet(more=row(170, None, "Your order", "PO 1"))), name="invoice.pdf")
    assert billed() == [0, 8, 1]


def test_a_line_for_two_order_lines_is_split_between_their_cost_centres(office, buyer):
    for code in ("ASM", "RND"):
        CostCentre.objects.create(code=code, name=code)
    buying.change(cost_centres="ASM", needs_receipt=False)
    buying.order(2, quantity=50, account="5000", cost_centres="RND", needs_receipt=False)
    office.post(bill("R-1", Item(150)))
    costs = JournalLine.objects.filter(role="expense").values_list("cost_centre__code", "debit")
    assert dict(costs) == {"ASM": 200, "RND": 100}


def test_nobody_withdraws_what_an_invoice_bills(office, buyer):
    receive(100)
    case = office.open(bill("R-1", Item(100)))
    with pytest.raises(RefusalError, match="worked out from other values"):
        draft_edits.withdraw(case.case.pk, office.clerk, "purchasing.billing", [{"number": 1}], "")
    office.accept(case)
    assert billed() == [100]


def test_a_billed_line_keeps_its_unit_and_currency(office, buyer):
    buying.change(unit="kg", needs_receipt=False)
    office.post(bill("R-1", Item(40, unit="KGM")))
    for change in ({"unit": "g", "quantity": 100_000}, {"currency": "USD"}):
        with pytest.raises(RefusalError, match="in its present"):
            buying.change(**change)
    buying.change(unit="KGM", quantity=30, unit_price=3)
    assert billed() == [40]


def test_only_those_who_read_the_books_get_the_finance_tabs(office, buyer):
    pages = [signed_in(each).get("/finance/orders/").text for each in (office.clerk, buyer)]
    assert [("PO-1" in each, "finance-tabs" in each) for each in pages] == [(True, True), (True, False)]


def test_the_table_sets_the_tolerances(office, buyer):
    receive(100)
    assert office.open(bill("R-1", Item(10, "2.04"))).card.kind == "acceptance"
    assert office.open(bill("R-2", Item(10, "2.05"))).card.topic == "invoice_order"
    edit_table("tolerances.dmn", "<text>2</text>", "<text>5</text>")
    assert office.open(bill("R-3", Item(10, "2.06"))).card.kind == "acceptance"


def test_a_dispute_goes_back_to_the_clerk(office, buyer):
    case = office.open(bill("R-1", Item(100, "3"))).answer(buyer, option="dispute", reason="We agreed on 2.")
    assert (case.card.topic, case.card.assignee) == ("invoice_disputed", office.clerk)
    assert "We agreed on 2." in basis(case)
    case.answer(office.clerk, option="again").answer(buyer, option="dispute", reason="Still no.").answer(office.clerk)
    assert (case.case.finished, case.case.released, billed()) == (True, False, [0])


def test_consent_lasts_while_the_exception_shrinks_but_not_once_it_grows(office, buyer):
    receive(50)
    case = office.open(bill("R-1", Item(80))).answer(buyer, option="accept", reason="They are here.")
    card = case.card
    receive(10, "GR-2")
    assert rechecked(case).card == card
    receive(-30, "RET-1")
    assert rechecked(case).card.topic == "invoice_receipt"


def test_of_two_invoices_for_one_delivery_the_second_is_stopped(office, buyer):
    receive(60)
    one, two, three = (office.open(bill(f"R-{count}", Item(count))) for count in (40, 30, 20))
    card = three.card
    office.accept(one)
    assert (rechecked(two).card.topic, three.run().card) == ("invoice_receipt", card)
    office.accept(three)
    office.reverse(one)
    office.accept(rechecked(two))
    assert billed() == [50]


def test_another_suppliers_order_is_neither_billed_nor_shown(office, buyer):
    office.supplier(code="S2", name="Other Ltd", vat_id="", bank_accounts="")
    buying.order(order="PO-2", supplier="S2", buyer="bea", description="Secret nuts")
    case = office.open(bill("R-1", Item(10), order="PO-2"))
    assert "Order PO-2 is with Other Ltd" in basis(case)
    office.accept(case.answer(buyer, option="accept", reason="Ordered by phone."))
    assert (billed(), JournalLine.objects.get(role="expense").account.code) == ([0, 0], "6200")


def test_lines_name_their_own_orders_and_each_buyer_is_asked_in_turn(office, buyer):
    other = testing.member("otto")
    buying.order(order="PO-2", buyer="otto", is_closed=True, item_code="B-8")
    receive(100), receive(100, order="PO-2")
    items = Item(5, "9", line="1", name="Fasteners"), Item(7, order="po2", our_code="b8", name="Screws")
    case = office.open(bill("R-1", *items)).answer(buyer, option="accept", reason="Rush job.")
    assert (case.card.assignee, "closed" in basis(case), "price" in basis(case)) == (other, True, False)
    office.accept(case.answer(other, option="accept", reason="Closed too early."))
    assert billed() == [5, 7]


@pytest.mark.parametrize(("option", "left"), [("accept", 90), ("otherwise", 100)])
def test_the_buyer_says_what_an_unclear_credit_is_for(office, buyer, option, left):
    receive(100)
    office.post(bill("R-1", Item(100)))
    case = office.open(credit("C-2", Item(10, "1.50"), order="", names=("R-1",))).answer(buyer, option=option)
    assert flags(case) == []
    office.accept(case)
    assert (billed(), billed_amounts()) == ([left], [185])


@pytest.mark.parametrize(("option", "count"), [("accept", 10), ("otherwise", 0)])
def test_the_buyer_says_whether_other_words_mean_the_ordered_item(office, buyer, option, count):
    receive(100)
    office.accept(office.open(bill("R-1", Item(10, name="Schrauben"))).answer(buyer, option=option, reason="So."))
    assert billed() == [count]


def test_a_deposit_bills_nothing_and_its_deduction_takes_nothing_back(office, buyer):
    office.post(Paper("D-1", 50, 386, order="PO-1").xml())
    receive(100)
    office.post(bill("F-2", Item(100), Item(-1, "50"), names=("D-1",)))
    assert (billed(), billed_amounts()) == ([100], [200])


def test_the_card_follows_an_absent_buyer_and_goes_to_the_clerk_once_they_leave(office, buyer):
    case, deputy, today = office.open(bill("R-1", Item(1, "9"))), testing.member("dan"), timezone.localdate()
    Absence.objects.create(person=buyer, deputy=deputy, first_day=today, last_day=today)
    staff_changes.review()
    assert (case.card.assignee, access.works_on(deputy, case.case)) == (deputy, False)
    buyer.is_active = False
    buyer.save()
    staff_changes.review()
    assert (case.card.assignee, case.card.team) == (office.clerk, "payables")


def test_rest_gives_what_is_received_and_billed(office, buyer):
    receive(60)
    office.post(bill("R-1", Item(40)))
    [line] = Caller(office.clerk).every("finance/order-lines/", order="po1")
    assert [line[name] for name in ("ordered", "received", "billed", "billed_amount")] == ["100", "60", "40", "80.00"]
