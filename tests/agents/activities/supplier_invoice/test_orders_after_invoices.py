"""Invoices that were posted before their order, or a line of it, was on file."""

import pytest

from agents import testing
from tests.agents.activities.supplier_invoice.bills import Item, bill, credit
from tests.agents.activities.supplier_invoice.payables import basis, flags, signed_in
from tests.approvals.api.callers import Caller
from tests.ledger.purchasing import buying
from tests.ledger.purchasing.buying import billed, billed_amounts, receive


@pytest.fixture(autouse=True)
def buyer(office):
    office.supplier()
    return testing.member("bea")


def test_they_count_as_billed_until_they_are_reversed(office):
    first = office.post(bill("R-1", Item(60), order="ｐｏ １"))
    office.post(bill("R-2", Item(7), order="PO-11"))
    buying.order(buyer="bea"), receive(100)
    case = office.open(bill("R-3", Item(100)))
    assert "That makes 160 billed, of 100 ordered." in basis(case)
    assert "R-1" in signed_in(office.clerk).get("/finance/orders/po1/").text
    assert [each["billed"] for each in Caller(office.clerk).every("finance/order-lines/")] == ["60"]
    office.reverse(first)
    office.accept(case.run())
    assert billed() == [100]


def test_their_credit_notes_and_corrections_count_whenever_they_come(office):
    office.post(bill("R-1", Item(60)))
    office.post(bill("R-2", Item(50), type_code=384, names=("R-1",), order=""))
    office.post(credit("C-3", Item(10), names=("R-2",), order=""))
    buying.order(buyer="bea"), receive(100)
    assert (billed(), billed_amounts()) == ([40], [80])
    office.post(credit("C-4", Item(5), names=("R-2",), order=""))
    assert (billed(), billed_amounts()) == ([35], [70])


def test_a_credit_that_is_approved_before_its_invoice_counts_with_it(office):
    buying.order(buyer="bea"), receive(100)
    case = office.open(credit("C-2", Item(100, "0.10"), names=("R-1",), order=""))
    assert "credits an invoice that is not on the books" in flags(case)[0]
    office.accept(case)
    waiting = office.open(credit("C-3", Item(10), names=("R-1",), order=""))
    office.post(bill("R-1", Item(100)))
    assert (billed(), billed_amounts(), flags(waiting.run())) == ([100], [190], [])


def test_one_for_two_orders_is_placed_among_both(office):
    office.post(bill("R-1", Item(60), Item(5, "7", "Nuts"), Item(3, name="Bolts, your order 3"), order="PO-1, PO-2"))
    buying.order(), buying.order(order="PO-2", description="Nuts", unit_price=7), buying.order(order="PO-3")
    assert billed() == [60, 5, 3]
    assert "Fits no line" not in signed_in(office.clerk).get("/finance/orders/po1/").text


def test_a_line_counts_once_it_is_added_to_the_order(office, buyer):
    buying.order(buyer="bea"), receive(100)
    case = office.open(bill("R-1", Item(60), Item(5, "7", "Nuts")))
    office.accept(case.answer(buyer, option="accept", reason="Ordered by phone."))
    office.post(bill("R-2", Item(40)))
    buying.order(2, description="Nuts", unit_price=7)
    assert billed() == [100, 5]


def test_one_that_fits_no_line_is_raised_once_it_may_be_for_the_same_goods(office, buyer):
    office.post(bill("R-1", Item(1, "120", "Delivery of 2 March"), Item(1, "9", "Freight")))
    buying.order(buyer="bea"), receive(100)
    assert "Fits no line" in signed_in(buyer).get("/finance/orders/po1/").text
    assert office.open(bill("R-2", Item(40))).card.kind == "acceptance"
    case = office.open(bill("R-3", Item(45)))
    assert "may have billed these goods already: R-1." in basis(case)
    office.accept(case.answer(buyer, option="accept", reason="That was for tools."))
    assert billed() == [45]
