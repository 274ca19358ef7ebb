"""Matching an invoice that was posted before its order was on file, so that it counts as billed."""

from collections import defaultdict
from collections.abc import Collection
from decimal import Decimal

from agents.activities.supplier_invoice.orders.findings import Billed, Tolerances
from agents.activities.supplier_invoice.orders.matching import ZERO, Document, Finding, Matcher, at_its_price
from agents.activities.supplier_invoice.orders.pairing import Index, Line
from ledger.purchasing.models import OrderLine
from ledger.purchasing.progress import Progress

# A posted invoice is past its exceptions, so this only says how near an amount must be to count as the same.
_HINDSIGHT = Tolerances(price_percent=Decimal(2))


def replay(
    document: Document, orders: list[Progress], billed: Collection[int | None], *, may_guess: bool
) -> tuple[list[Billed], dict[str, dict[int | None, Decimal]]]:
    """Bill a posted invoice's lines but those in `billed`. Also gives, by order and line, the amounts that fit none."""
    matcher = _Replayer(document, orders, billed, may_guess=may_guess)
    return matcher.match(()).billed, matcher.left


class _Replayer(Matcher):
    """Nobody is asked about a posted invoice, so a doubt must not free goods to be billed again."""

    def __init__(
        self, document: Document, orders: list[Progress], billed: Collection[int | None], *, may_guess: bool
    ) -> None:
        super().__init__(document, orders, _HINDSIGHT)
        self._billed, self._may_guess = billed, may_guess
        self.left: dict[str, dict[int | None, Decimal]] = defaultdict(dict)

    def _lines(self) -> list[Line]:
        return [each for each in self._document.lines if each.orders and each.line_no not in self._billed]

    def _guess(self, line: Line, index: Index) -> Progress | None:
        alike = at_its_price(line, index)
        return alike[0] if self._may_guess and len(alike) == 1 else None

    def _leave(self, line: Line, ordered: OrderLine) -> None:
        if not line.is_carriage:
            self.left[ordered.order_key][line.line_no] = line.amount

    def _leave_whole(self, line: Line, index: Index) -> None:
        self._leave(line, index.lines[0].line)

    def _credited(
        self, amount: Decimal, quantity: Decimal | None, target: Progress, findings: list[Finding]
    ) -> Decimal:
        doubts: list[Finding] = []
        count = super()._credited(amount, quantity, target, doubts)
        return ZERO if doubts else count
