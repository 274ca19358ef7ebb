"""Short ways to put orders and receipts on file. By default it is 100 bolts at 2.00, on line 1 of PO-1."""

from agents.activities.supplier_invoice.queries import billed as standing
from ledger import releases
from ledger.purchasing import progress
from ledger.purchasing.models import OrderLine
from ledger.rows import Row

BOLTS = {"supplier": "S1", "description": "Bolts", "quantity": 100, "unit_price": "2.00", "currency": "EUR"}


def order(line=1, order="PO-1", **changes):
    return change(line, order, **BOLTS | changes)


def change(line=1, order="PO-1", **patch):
    return releases.upsert("purchasing.order_line", [Row({"order": order, "line": line}, patch)], "erp")


def receive(quantity, number="GR-1", line=1, order="PO-1", **more):
    row = Row({"number": number, "order": order, "line": line}, {"quantity": quantity, **more})
    return releases.upsert("purchasing.goods_receipt", [row], "erp")


def received():
    return [each.received for each in progress.of(OrderLine.objects.all())]


def billed():
    return [each.billed for each in _lines()]


def billed_amounts():
    return [each.billed_amount for each in _lines()]


def _lines():
    return standing.of(set(OrderLine.objects.values_list("order_key", flat=True))).lines
