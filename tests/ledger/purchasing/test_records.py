"""Orders and receipts, by upsert and from sheets."""

from decimal import Decimal

import pytest
from django.contrib.auth.models import User

from ledger.finance.models import Supplier
from ledger.purchasing.models import GoodsReceipt, OrderLine
from ledger.refusals import RefusalError
from tests.approvals.adminsite.importing import Importing
from tests.ledger.purchasing import buying

ORDERS = {
    "plain": "Order,Line,Supplier,Buyer,Description,Quantity,Unit,Unit price,Currency,Status\n"
    "PO-1,10,S1,bea,Bolts,1000,pcs,0.125,EUR,Open\nPO-1,20,S1,bea,Wire,2.5,kg,1250.5,EUR,Closed\n",
    "grouped": "Open orders\n\nPO No.,Vendor,Buyer,Item,Short text,Qty,Net price,Status\n"
    'PO-1,Büro GmbH,"Brook, Bea",,,,,\n,,,00010,Bolts,"1,000 pcs",€0.125,Released\n'
    ',,,00020,Wire,2.5 kg,"€1,250.50",Completed\nTotal PO-1,,,,,"1,002.5",,\n',
    "german": "Bestellnummer;Pos.;Lieferant;Einkäufer;Bezeichnung;Menge;ME;Preis (EUR);PE;Status\n"
    "PO-1;10;S1;Bea Brook;Bolts;1.000;pcs;12,50;100;offen\npo 1;20;S1;BEA;Wire;2,5;kg;1.250,50;1;erledigt\n",
}


@pytest.fixture(autouse=True)
def _people(db):
    Supplier.objects.create(code="S1", name="Büro GmbH")
    User.objects.create(username="bea", first_name="Bea", last_name="Brook")


def imported(client, table, sheet):
    importing = Importing(client, f"purchasing.{table}", sheet)
    assert importing.faults == []
    counts = importing.counts
    importing.confirm()
    return counts


@pytest.mark.parametrize("name", ORDERS)
def test_each_layout_gives_the_same_order(admin_client, name):
    imported(admin_client, "order_line", ORDERS[name])
    lines = OrderLine.objects.all()
    assert [(each.line, each.description, each.quantity, each.unit, each.price, each.is_closed) for each in lines] == [
        (10, "Bolts", 1000, "pcs", Decimal("0.125"), False),
        (20, "Wire", Decimal("2.5"), "kg", Decimal("1250.5"), True),
    ]
    assert {*lines.values_list("order", "supplier__code", "buyer", "currency")} == {("PO-1", "S1", "bea", "EUR")}


def test_rows_without_line_numbers_keep_their_lines(admin_client):
    header = "Order,Supplier,Item,Qty,Price,Currency\n"
    imported(admin_client, "order_line", f"{header}PO-1,S1,Bolts,5,2,EUR\nPO-1,S1,Nuts,6,1,EUR\n")
    imported(admin_client, "order_line", f"{header}PO-1,S1,Wire,8,3,EUR\nPO-1,S1,Nuts,7,1,EUR\n")
    lines = OrderLine.objects.values_list("line", "description", "quantity")
    assert [*lines] == [(1, "Bolts", 5), (2, "Nuts", 7), (3, "Wire", 8)]


def test_receipts_count_once_and_returns_count_against_them(admin_client):
    buying.order(item_code="B-1", unit="kg")
    buying.order(2, item_code="N-1", description="Nuts")
    sheet = (
        "GRN,Date,PO,Material,Qty received,UoM,Type\nGR-1,2026-03-02,po 1,B-1,2500,g,Receipt\n,,,N-1,40,,Receipt\n"
        "RET-1,2026-03-05,PO-1,N-1,5,,Return\nRET-2,2026-03-06,PO-1,N-1,3-,,\n"
    )
    assert imported(admin_client, "goods_receipt", sheet) == (4, 0, 0)
    assert Importing(admin_client, "purchasing.goods_receipt", sheet.replace("GR-1", "gr 1")).counts == (0, 0, 4)
    assert buying.received() == [Decimal("2.5"), 32]


def test_the_preview_points_at_each_faulty_receipt(admin_client):
    buying.order(unit="pcs")
    sheet = "Receipt,Order,Qty,Unit\nGR-1,PO-1,5,\nGR-2,PO-9,5,\nGR-3,PO-1,1,box\nRET-1,PO-1,-6,\n"
    faults = sorted(Importing(admin_client, "purchasing.goods_receipt", sheet).faults)
    assert [(row, value) for row, _column, value, _remedy in faults] == [(3, "1"), (4, "box"), (5, "-6")]
    assert "import the order first" in faults[0][3]


def test_the_preview_points_at_an_unknown_buyer_and_cost_centre(admin_client):
    sheet = "Order,Supplier,Buyer,Qty,Price,Currency,Cost centre\nPO-1,S1,bob,5,2,EUR,\nPO-2,S1,bea,5,2,EUR,ASM\n"
    faults = Importing(admin_client, "purchasing.order_line", sheet).faults
    assert [(row, value) for row, _column, value, _remedy in faults] == [(2, "bob"), (3, "ASM")]


def test_only_accepted_goods_of_receipts_that_stand_are_received(admin_client):
    buying.order()
    sheet = "GRN,PO,Qty received,Qty accepted,Status\nGR-1,PO-1,10,8,Posted\nGR-2,PO-1,5,5,Cancelled\n"
    imported(admin_client, "goods_receipt", sheet)
    assert buying.received() == [8]


@pytest.mark.parametrize("price", ["0.13", "13.00"])
def test_a_new_price_is_not_taken_for_a_hundredth_of_itself(admin_client, price):
    buying.order(unit_price="12.50", price_per=100)
    imported(admin_client, "order_line", f"Order,Line,Qty,Price\nPO-1,1,100,{price}\n")
    assert OrderLine.objects.get().price == Decimal("0.13")


def test_a_receipt_goes_by_its_item_where_its_line_is_the_delivery_notes(admin_client):
    buying.order(item_code="B-1"), buying.order(2, item_code="N-1", description="Nuts")
    imported(admin_client, "goods_receipt", "GRN,Pos,PO,Material,Qty\nGR-1,1,PO-1,N-1,40\n")
    assert buying.received() == [0, 40]


def test_chinese_exports_are_read_and_a_row_counter_is_no_line(admin_client):
    header = "序号,采购订单号,供应商,存货名称,数量,含税单价,不含税单价（元）,币别\n"
    imported(admin_client, "order_line", f"{header}7,CG-1,S1,电容,50,6.78,6,CNY\n")
    imported(
        admin_client, "goods_receipt", "序号,入库单号,采购订单号,订单行号,应收数量,实收数量\n3,RK-1,CG-1,1,50,40\n"
    )
    assert ([*OrderLine.objects.values_list("line", "unit_price")], buying.received()) == ([(1, 6)], [40])


@pytest.mark.parametrize("days", [("24/03/2026", "09/04/2026 14:05"), ("3/24/2026 2:05 PM", "4/9/2026")])
def test_one_date_shows_how_its_column_is_written_and_a_total_is_no_receipt(admin_client, days):
    buying.order(), buying.order(2)
    sheet = "Receipt,Date,Order,Line,Qty\nGR-1,{},PO-1,1,5\nGR-2,{},PO-1,1,6\nTotal,,,2,11\n".format(*days)
    imported(admin_client, "goods_receipt", sheet)
    assert [str(each.received_on) for each in GoodsReceipt.objects.order_by("pk")] == ["2026-03-24", "2026-04-09"]


def test_freight_needs_no_receipt(admin_client):
    sheet = "Order,Supplier,Item,Qty,Price,Currency\nPO-1,S1,Packing tape,5,2,EUR\nPO-1,S1,Freight,1,9,EUR\n"
    imported(admin_client, "order_line", sheet)
    assert [*OrderLine.objects.values_list("needs_receipt", flat=True)] == [True, False]


def test_a_quantity_that_may_be_one_or_a_thousand_is_refused(admin_client):
    buying.order()
    [fault] = Importing(admin_client, "purchasing.goods_receipt", "Receipt;Order;Quantity\nGR-1;PO-1;1.000\n").faults
    assert "two ways" in fault[3]


@pytest.mark.parametrize(
    ("write", "said"),
    [
        (lambda: buying.order(2, "po 1"), "on file as “PO-1”"),
        (lambda: buying.order(2, buyer="nobody"), "Nobody has these usernames"),
        (lambda: buying.order(2, cost_centres="ASM"), "cost centre"),
        (lambda: buying.receive(10, "gr 1"), "another spelling"),
        (lambda: buying.receive(10, order="po1"), "another spelling"),
        (lambda: buying.receive(10, line=2), "no such order line"),
        (lambda: buying.receive(-3), "different numbers"),
        (lambda: buying.receive(-11, "RET-1"), "gone back"),
        (lambda: buying.receive(1, "GR-2", unit="box"), "one unit"),
    ],
)
def test_what_would_miscount_is_refused(write, said):
    buying.order(unit="pcs")
    buying.receive(10)
    with pytest.raises(RefusalError, match=said):
        write()
    assert buying.received() == [10]


def test_orders_follow_their_buyers_new_username():
    buying.order(buyer="bea")
    buyer = User.objects.get()
    buyer.username = "bbrook"
    buyer.save()
    assert OrderLine.objects.get().buyer == "bbrook"


def test_admin_refuses_another_spelling_on_its_form(admin_client):
    buying.order()
    typed = buying.BOLTS | {"order": "po 1", "line": 1, "supplier": Supplier.objects.get().pk, "price_per": 1}
    assert "on file in another spelling" in admin_client.post("/admin/purchasing/orderline/add/", typed).text
