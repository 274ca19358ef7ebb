"""What must hold of an order once its lines or receipts are written."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from django.contrib.auth.models import User

from ledger import dictionary
from ledger.db import stored
from ledger.finance import coding, splits
from ledger.finance.models import Account, CostCentre
from ledger.messages import Message, Text, msg
from ledger.purchasing import progress, units
from ledger.purchasing.models import GoodsReceipt, OrderLine
from ledger.purchasing.progress import Progress
from ledger.refusals import RefusalError
from ledger.rows import named, refused


def order_lines(written: list[OrderLine]) -> None:
    coding.refuse_control_accounts(Account.objects.filter(pk__in={each.account_id for each in written}))
    centres = set(CostCentre.objects.values_list("code", flat=True))
    buyers = set(User.objects.filter(username__in={each.buyer for each in written}).values_list("username", flat=True))
    for line in written:
        try:
            splits.require_among([line.cost_centres], centres)
        except RefusalError as refusal:
            raise _refused(line, "cost_centres", refusal.message) from refusal
        if line.buyer and line.buyer not in buyers:
            problem = msg("Nobody has these usernames: %(names)s. Add the buyers as people first.", names=[line.buyer])
            raise _refused(line, "buyer", problem)
    for own, name, fault, _receipt in _faults_of(each.order_key for each in written):
        raise _refused(own.line, name, fault)


def receipts(written: list[GoodsReceipt]) -> None:
    for own, name, fault, receipt in _faults_of(each.order_line.order_key for each in written):
        on_line = [each for each in written if each.order_line_id == own.line.pk]
        at_fault = receipt or min(on_line, key=lambda each: each.quantity, default=own.line)
        raise _refused(at_fault, name, fault)


class _Fault(NamedTuple):
    own: Progress
    field: str
    message: Message
    receipt: GoodsReceipt | None = None


def _refused(record: OrderLine | GoodsReceipt, field: str, fault: Text) -> RefusalError:
    """Named as the ledger names a row, so that an import's preview can point at its cell."""
    table = dictionary.table("purchasing.order_line" if isinstance(record, OrderLine) else "purchasing.goods_receipt")
    row = named(table, {name: getattr(record, name) for name in table.key})
    return refused(row, fault, code="invalid", fields={field: fault})


def _faults_of(keys: Iterable[str]) -> Iterator[_Fault]:
    for batch in stored.batches(set(keys)):
        first: dict[str, OrderLine] = {}
        for each in progress.of(OrderLine.objects.filter(order_key__in=batch).order_by("pk")):
            yield from _faults(each, first.setdefault(each.line.order_key, each.line))


def _faults(own: Progress, first: OrderLine) -> Iterator[_Fault]:
    line = own.line
    if line.order != first.order:
        yield _Fault(own, "order", msg("This order is on file as “%(order)s”. Use that spelling.", order=first.order))
    for receipt in own.receipts:
        if units.factor(receipt.unit, line.unit) is None:
            problem = msg(
                "Receipt %(receipt)s is in “%(unit)s”, and the order in “%(ordered)s”. Give both in one unit.",
                receipt=receipt.number,
                unit=receipt.unit,
                ordered=line.unit,
            )
            yield _Fault(own, "unit", problem, receipt)
    if own.received < 0:
        yield _Fault(own, "quantity", msg("More would have gone back than was received. Import the receipt first."))
    if any(each.invoice.supplier_id != line.supplier_id for each in own.billings):
        problem = msg("Its supplier has billed it, and so cannot change. Close the line, and add another.")
        yield _Fault(own, "supplier", problem)
