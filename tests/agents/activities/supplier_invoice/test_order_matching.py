"""The match itself, without cases."""

from decimal import Decimal as D  # noqa: N817

import pytest

from agents.activities.supplier_invoice.orders import matching, references
from agents.activities.supplier_invoice.orders.findings import Tolerances
from agents.activities.supplier_invoice.orders.pairing import Line
from ledger.finance.models import Supplier
from ledger.purchasing.models import Billing, OrderLine
from ledger.purchasing.progress import Progress
from tests.ledger.purchasing import buying

USUAL = Tolerances(price_percent=2, price_amount=50)


def ordered(line=1, description="Bolts", quantity=100, price="2", received=None, billed=(), **more):
    values = {"order": "PO-1", "order_key": "po1", "currency": "EUR", "supplier": Supplier(code="S1")} | more
    row = OrderLine(line=line, description=description, quantity=D(quantity), unit_price=D(price), **values)
    own = Progress(row, received=D(quantity if received is None else received))
    for count, amount in billed:
        own.billings.append(Billing(quantity=D(count), amount=D(amount)))
        own.bill(D(count), D(amount))
    return own


def line(quantity, amount, name="Bolts", line_no=1, **more):
    return Line(line_no, D(amount), name, quantity=quantity and D(quantity), orders=("po1",), **more)


def match(lines, *orders, charges=0, tolerances=USUAL, is_difference=False):
    adjusts = is_difference or sum(each.amount for each in lines) < 0
    found = matching.match(matching.Document("S1", "EUR", lines, D(charges), adjusts, []), [*orders], tolerances)
    return [(each.order_line, each.quantity) for each in found.billed], [each.kind for each in found.problems]


@pytest.mark.parametrize(
    ("stated", "number"),
    [
        ({"name": "Anything", "order_line": "00020"}, 20),
        ({"name": "Anything", "order_line": "PO-1/20"}, 20),
        ({"name": "Anything", "order_line": "10", "item_code": "w 8"}, 20),
        ({"name": "Anything", "order_line": "7", "buyer_item_code": "1006"}, 10),
        ({"name": "Art. 1006 Sechskant"}, 10),
        ({"name": "HEX BOLTS, M8"}, 20),
        ({"name": "Hex bolt M6", "description": "zinc plated, DIN 933"}, 10),
        ({"name": "Hex bolt M10"}, None),
        ({"name": "Hex bolt"}, None),
        ({"name": "Hex bolt M8", "item_code": "W-9"}, None),
    ],
)
def test_a_line_goes_by_its_reference_then_its_item_number_then_its_words(stated, number):
    orders = ordered(10, "Hex bolt M6", item_code="001006"), ordered(20, "Hex bolt M8", supplier_item_code="W-8")
    assert match([line(5, 10, **stated)], *orders) == (([(number, 5)], []) if number else ([], ["not_ordered"]))


@pytest.mark.parametrize(
    ("stated", "order", "quantity", "problems"),
    [
        (line(100, 204), {}, 100, []),
        (line(100, "204.01"), {}, 100, ["price"]),
        (line(100, 150), {}, 100, []),
        (line(100, 10051), {"price": "100"}, 100, ["price"]),
        (line(1, "0.01"), {"price": "0.005"}, 1, []),
        (line(5, 10), {"price": "0"}, 5, ["price"]),
        (line(101, 202), {"received": 101}, 101, ["over_ordered"]),
        (line(50, 100), {"received": 70, "billed": [(30, 60)]}, 50, ["not_received"]),
        (line(50, 100), {"received": 0, "needs_receipt": False}, 50, []),
        (line(50, 100), {"is_closed": True}, 50, ["closed"]),
        (line(50, 999), {"currency": "USD"}, 50, ["other_currency"]),
        (line(2500, 5, unit="GRM"), {"unit": "kg"}, D("2.5"), []),
        (line(3, 6, unit="H87"), {"unit": "Stück", "price": "200", "price_per": 100}, 3, []),
        (line(3, 6, unit="C62"), {"unit": "kg"}, 3, []),
        (line(2, 100, unit="XBX"), {"unit": "pcs"}, 50, ["unit"]),
        (line(5, 10, unit="台"), {"unit": "个", "price": "3"}, 5, []),
        (line(5, 12, unit="C62"), {"unit": "套"}, 5, ["price"]),
        (line(1, 200), {}, 100, ["packs"]),
        (line(3, 60), {}, 30, ["packs"]),
        (line(3, 61), {}, 3, ["price"]),
        (line(None, 60), {}, 30, []),
        (line(None, 202), {}, 100, []),
        (line(1, 2000), {"quantity": 1, "price": "5000", "needs_receipt": False}, D("0.4"), []),
        (line(10, -20), {"billed": [(100, 200)]}, -10, []),
        (line(10, -30), {"billed": [(50, 100), (50, 150)]}, -10, []),
        (line(100, -20), {"billed": [(100, 200)]}, 0, []),
        (line(100, -200), {"billed": [(100, 400)]}, 0, []),
        (line(None, -20), {"billed": [(100, 200)]}, 0, []),
        (line(None, -20), {"billed": [(100, 200)], "received": 90}, -10, []),
        (line(None, -200), {"billed": [(100, 200)]}, -100, []),
        (line(1, -210), {"billed": [(100, 210)]}, -100, []),
        (line(1, -10), {"billed": [(100, 210)]}, 0, []),
        (line(1, -20), {"billed": [(100, 200)], "received": 90}, -10, []),
        (line(1, -20), {"billed": [(100, 200)]}, -10, ["unclear_credit"]),
        (line(10, -18), {"billed": [(100, 200)]}, -10, ["unclear_credit"]),
        (line(10, -20), {"billed": [(5, 10)]}, -10, ["over_credited"]),
    ],
)
def test_prices_and_quantities(stated, order, quantity, problems):
    assert match([stated], ordered(**order)) == ([(1, quantity)], problems)


def test_a_quantity_tolerance_allows_an_overdelivery():
    assert match([line(105, 210)], ordered(), tolerances=Tolerances(quantity_percent=5))[1] == []


def test_two_lines_cannot_take_the_same_delivery():
    assert match([line(30, 60), line(30, 60, line_no=2)], ordered(received=50))[1] == ["not_received"]


def test_an_item_on_several_order_lines_fills_them_in_turn():
    orders = ordered(1, price="3"), ordered(2, billed=[(80, 160)]), ordered(3)
    assert match([line(50, 100)], *orders) == ([(2, 20), (3, 30)], [])


def test_freight_and_charges_are_exceptions_but_discounts_and_free_lines_are_not():
    lines = [line(10, 20), line(1, -5, "Discount", 2), line(1, 0, "Sample", 3)]
    assert match(lines, ordered()) == ([(1, 10)], [])
    assert match([*lines, line(1, 9, "Freight", 4)], ordered(), charges=3)[1] == ["not_ordered", "charges"]


def test_the_orders_freight_line_takes_freight_by_any_name_and_no_goods_line_does():
    def orders():
        return ordered(), ordered(2, "Shipping & handling", 1, "9", 0, needs_receipt=False)

    assert match([line(10, 20), line(1, 9, "Versandkosten", 2)], *orders()) == ([(1, 10), (2, 1)], [])
    assert match([line(10, 20)], *orders(), charges=9) == ([(1, 10), (2, 1)], [])
    assert match([line(10, 20)], *orders(), charges=12)[1] == ["over_ordered"]
    assert match([line(1, 9, "Freight")], ordered(description="Shipping boxes")) == ([], ["not_ordered"])


@pytest.mark.parametrize(("net", "expected"), [(-250, [(1, -100), (2, -10)]), (-20, [(1, -10)]), (-30, [])])
def test_a_credit_note_without_lines_takes_back_all_that_was_billed_or_has_gone_back(net, expected):
    orders = ordered(received=90, billed=[(100, 200)]), ordered(2, "Nuts", 10, "5", billed=[(10, 50)])
    assert match([line(None, net, "", None)], *orders)[0] == expected


def test_a_surcharge_bills_no_further_quantity():
    assert match([line(100, 50)], ordered(billed=[(100, 200)]), is_difference=True) == ([(1, 0)], ["price"])


@pytest.mark.parametrize(
    ("net", "expected"),
    [(130, ([(1, 40), (2, 10)], [])), (250, ([(1, 100), (2, 10)], ["not_received"])), (99, ([], ["no_lines"]))],
)
def test_an_invoice_without_lines_goes_by_its_total(net, expected):
    assert match([line(None, net, "", None)], ordered(received=40), ordered(2, "Nuts", 10, "5")) == expected


def test_order_numbers_are_found_in_any_spelling(db):
    for code in ("S1", "S2"):
        Supplier.objects.create(code=code, name=code)
    for number, supplier in (("PO-004711", "S1"), ("2026/15", "S1"), ("4712", "S2")):
        buying.order(order=number, supplier=supplier)
    finder = references.Finder("S1")
    for text in ("po 004711", "ＰＯ－００４７１１", "4711", "PO4711", "PO 4711 of 3 May 2026", "4711/Smith"):
        assert finder.named(text) == (["po004711"], []), text
    assert finder.named("2026-15; 4712, SO-4711, Mr Smith") == (["202615", "4712"], ["SO-4711"])
    assert finder.in_text("Bolts, your order no. 2026/15") == ["202615"]
    assert finder.in_text("Bolts (PO-4711)") == ["po004711"]
    assert finder.in_text("4711 bolts") == []
