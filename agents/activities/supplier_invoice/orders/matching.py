"""Comparing an invoice's lines with what was ordered, received and billed before. It reads no database."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from decimal import ROUND_DOWN, Decimal
from functools import cache

from agents.activities.supplier_invoice.orders.findings import (
    Billed,
    Comparison,
    Match,
    Ordered,
    Problem,
    ProblemKind,
    Tolerances,
    Unplaced,
)
from agents.activities.supplier_invoice.orders.pairing import Index, Line
from ledger.finance import currencies, splits
from ledger.purchasing import units
from ledger.purchasing.models import QUANTITY_STEP, OrderLine
from ledger.purchasing.progress import Progress

ZERO = Decimal(0)
_MOST_QUANTITY = Decimal(10) ** 11 - 1
_MOST_RECEIPTS = 3
_MOST_NAMED = 5
# From so many times the order's price on, a price is more likely a pack's than a dear piece's.
_SMALLEST_PACK = 10
_DEARER = Decimal("1.5")
# What a line does to an order line: a kind of exception, the invoice's figure, and the order's.
Finding = tuple[ProblemKind, Decimal, Decimal]


@dataclass(frozen=True)
class Document:
    """`adjusts` is true of a credit note, and of a correction that states only the difference.

    `orders` has the keys of those that it names, and `originals` the ids of the posted invoices that it follows.
    """

    supplier: str
    currency: str
    lines: list[Line]
    charges: Decimal
    adjusts: bool
    unknown_orders: list[str]
    orders: frozenset[str] = frozenset()
    originals: frozenset[int] = frozenset()


def match(
    document: Document, orders: list[Progress], tolerances: Tolerances, unplaced: Sequence[Unplaced] = ()
) -> Match:
    """It bills each of `orders` as it goes, so that two lines cannot both take the same delivery."""
    return Matcher(document, orders, tolerances).match(unplaced)


class Matcher:
    def __init__(self, document: Document, orders: list[Progress], tolerances: Tolerances) -> None:
        self._document, self._orders, self._tolerances = document, orders, tolerances
        self._own = [each for each in orders if each.line.supplier.code == document.supplier]
        self._index = cache(lambda keys: Index(each for each in self._own if each.line.order_key in keys))
        self._cent = Decimal(1).scaleb(-currencies.decimals(document.currency))
        self._match = Match(
            orders=list(dict.fromkeys(each.line.order for each in self._own)), wait_days=int(tolerances.wait_days)
        )

    def match(self, unplaced: Sequence[Unplaced]) -> Match:
        document, problems = self._document, self._match.problems
        problems += [Problem(kind="unknown_order", order=each) for each in document.unknown_orders]
        own_keys = {each.line.order_key for each in self._own}
        for each in self._orders:
            if each.line.order_key not in own_keys:
                problems.append(_of_order("other_supplier", each.line, name=each.line.supplier.name))
        # A discount or a credit on the same document comes after what it lowers.
        for line in sorted(self._lines(), key=lambda each: each.amount < 0):
            if (index := self._index(line.orders)).lines:
                self._place(line, index)
            elif self._own and not line.orders and line.amount > 0:
                self._leave(line, self._own[0].line)
        if self._own and document.charges > 0:
            self._place_charges(self._index(tuple(own_keys)))
        for key in sorted({each.order_key for each in unplaced} & own_keys):
            self._allow_for([each for each in unplaced if each.order_key == key], self._index((key,)))
        self._match.problems = list({each.key: each for each in problems}.values())
        self._match.comparisons.sort(key=lambda each: (not each.problems, each.line_no or 0))
        return self._match

    def _lines(self) -> list[Line]:
        return self._document.lines

    def _place_charges(self, index: Index) -> None:
        """An order has a line for the freight that an invoice states below its lines."""
        charges = self._document.charges
        if target := next((each for each in index.carriage if each.billed < each.line.quantity), None):
            self._bill(Line(None, charges, quantity=Decimal(1)), target)
        elif charges > self._tolerances.charges:
            self._match.problems.append(_of_order("charges", index.lines[0].line, stated=charges))

    def _allow_for(self, unplaced: list[Unplaced], index: Index) -> None:
        """They matter once this invoice leaves too little of the order for them to have been other goods."""
        first, currency = index.lines[0].line, self._document.currency
        if not any(each.order == first.order and each.quantity > 0 for each in self._match.billed):
            return
        amount, left = sum((each.amount for each in unplaced), ZERO), _billable_worth(index)
        is_comparable = {first.currency, *(each.currency for each in unplaced)} == {currency}
        if amount > 0 and (self._is_dear(amount, left) or not is_comparable):
            name = ", ".join(each.number[:40] for each in unplaced[-_MOST_NAMED:])
            problem = _of_order(
                "billed_before", first, name=name, stated=amount, due=currencies.rounded(left, currency)
            )
            self._match.problems.append(problem)

    def _place(self, line: Line, index: Index) -> None:
        is_deduction = line.amount < 0 and not self._document.adjusts
        found = index.find(line, loosely=not is_deduction)
        if not found and len(index.lines) == 1 and (self._document.adjusts or not line.label):
            found = index.lines if len(self._document.lines) == 1 and not line.is_carriage else []
        if found:
            for part, target in self._spread(line, found):
                self._bill(part, target)
        elif line.line_no is None:
            self._place_whole(line, index)
        elif line.amount and not is_deduction:
            if guess := self._guess(line, index):
                self._bill(line, guess, ("guessed", abs(line.amount), ZERO))
            else:
                self._leave(line, index.lines[0].line)

    def _place_whole(self, line: Line, index: Index) -> None:
        """An invoice without lines matches if it comes to all that can be billed now, or to all that is left.

        A credit note does if it comes to all that its invoice billed, or to all that has gone back.
        """
        undone = {each: self._undone(each)[1] for each in index.lines}
        if line.amount < 0 and sum(undone.values()) == -line.amount:
            for each, amount in undone.items():
                if amount:
                    self._bill(replace(line, amount=-amount), each)
            return
        lines = [each for each in index.lines if not each.line.is_closed or line.amount < 0]
        now = {each: each.billable for each in lines}
        left = {each: each.line.quantity - each.billed for each in lines}
        for open_of in [{each: -count for each, count in now.items()}] if line.amount < 0 else [now, left]:
            values = {each: quantity for each, quantity in open_of.items() if quantity > 0}
            worth = sum((quantity * each.line.price for each, quantity in values.items()), ZERO)
            if worth and self._is_about(abs(line.amount), worth):
                weights = {each: quantity * each.line.price for each, quantity in values.items()}
                for each, share in splits.divide(line.amount, weights, self._document.currency).items():
                    self._bill(replace(line, quantity=values[each], amount=share), each)
                return
        self._leave_whole(line, index)

    def _leave_whole(self, line: Line, index: Index) -> None:
        due = currencies.rounded(_billable_worth(index), self._document.currency)
        self._match.problems.append(_of_order("no_lines", index.lines[0].line, stated=line.amount, due=due))

    def _guess(self, line: Line, index: Index) -> Progress | None:
        """The supplier may have other words for it, or another language. Then the price is the only clue."""
        alike = at_its_price(line, index)
        if len(index.lines) == len(self._document.lines) == 1 and not line.is_carriage:
            alike = index.lines
        left = [each for each in alike if line.amount < 0 or each.billed < each.line.quantity]
        return left[0] if len(left) == 1 else None

    def _leave(self, line: Line, ordered: OrderLine) -> None:
        problem = _of_order("not_ordered", ordered, line_no=line.line_no, name=line.label, stated=abs(line.amount))
        self._match.problems.append(problem)
        self._match.comparisons.append(
            Comparison(
                line_no=line.line_no,
                name=line.label,
                quantity=line.quantity and line.quantity.copy_sign(line.amount),
                amount=line.amount,
                problems=[problem.kind],
            )
        )

    def _spread(self, line: Line, found: list[Progress]) -> Iterator[tuple[Line, Progress]]:
        """Of several lines for one item, those at the invoice's price take it in turn, each as far as it can."""
        fitting = [each for each in found if not each.line.is_closed] or found
        if len(fitting) > 1:
            fitting = [each for each in fitting if self._has_its_price(line, each)] or fitting

        def room(each: Progress) -> Decimal:
            return each.billed if line.amount < 0 else each.billable

        for target in (each for each in fitting if room(each) > 0):
            whole = self._quantity(line, target.line)
            if len(fitting) == 1 or not (whole and line.quantity) or whole <= room(target):
                yield line, target
                return
            share = room(target) / whole
            amount = currencies.rounded(line.amount * share, self._document.currency)
            part = replace(line, quantity=line.quantity * share, amount=amount)
            line = replace(line, quantity=line.quantity * (1 - share), amount=line.amount - amount)
            yield part, target
        yield line, next((each for each in fitting if each.billed < each.line.quantity), fitting[-1])

    def _bill(self, line: Line, target: Progress, *doubts: Finding) -> None:
        ordered, amount, findings = target.line, line.amount, [*doubts]
        quantity = self._quantity(line, ordered)
        if ordered.currency != self._document.currency:
            self._match.problems.append(_of_order("other_currency", ordered, name=ordered.currency))
            quantity = (quantity or ZERO).copy_sign(amount)
            amount = currencies.rounded(quantity * ordered.price, ordered.currency)
        elif amount < 0:
            quantity = -self._credited(-amount, quantity, target, findings)
        else:
            quantity = self._charged(line, quantity, target, findings)
        if ordered.is_closed:
            findings.append(("closed", abs(line.amount), ZERO))
        findings += self._beyond_quantities(quantity, amount, target)
        self._record(line, target, quantity + 0, amount, findings)

    def _quantity(self, line: Line, ordered: OrderLine) -> Decimal | None:
        """As stated, in the order's unit. None if it is not stated, or its unit does not convert."""
        if not line.quantity:
            return None
        factor = units.factor(line.unit, ordered.unit)
        # Many systems call everything a piece. At the order's price, or somewhat dearer, it is the order's unit.
        amount, due = abs(line.amount), line.quantity * ordered.price
        if factor is None and (self._is_about(amount, due) or due < amount < due * _DEARER):
            factor = Decimal(1)
        return None if factor is None else _as_quantity(line.quantity * factor)

    def _charged(self, line: Line, quantity: Decimal | None, target: Progress, findings: list[Finding]) -> Decimal:
        ordered, amount = target.line, line.amount
        if self._document.adjusts and not (quantity and self._is_about(amount, quantity * ordered.price)):
            # A surcharge on what was billed before.
            if self._is_dear(total := target.billed_amount + amount, target.billed * ordered.price):
                findings.append(("price", _per_unit(total, target.billed), ordered.price))
            return ZERO
        is_instalment = _is_lump_sum(ordered) and not self._is_about(amount, ordered.price)
        if quantity and not is_instalment and (count := self._unpacked(amount, quantity, target)):
            findings.append(("packs", count, quantity))
            return count
        if quantity is None or is_instalment:
            if line.quantity and not is_instalment:
                findings.append(("unit", amount, ZERO))
            quantity = self._by_value(amount, target)
        if self._is_dear(amount, quantity * ordered.price):
            findings.append(("price", _per_unit(amount, quantity), ordered.price))
        return quantity

    def _credited(
        self, amount: Decimal, quantity: Decimal | None, target: Progress, findings: list[Finding]
    ) -> Decimal:
        """How much of the billed quantity a credit takes back. One that only lowers the price takes none."""
        price = target.line.price
        if _is_lump_sum(target.line):
            return _as_quantity(amount / price, ROUND_DOWN)
        paid = [each.amount / each.quantity for each in target.billings if each.quantity > 0]
        average = target.billed_amount / target.billed if target.billed > 0 else price
        if quantity and any(self._is_about(amount, quantity * each) for each in (average, *paid)):
            return quantity
        # Many credit notes call any sum 1 piece.
        is_a_sum = quantity is None or amount >= 2 * quantity * average > 0
        count, worth = self._undone(target)
        if is_a_sum and self._document.adjusts and amount == worth:
            return count
        if is_a_sum and (returned := -target.billable) > 0 and self._is_about(amount, returned * average):
            return returned
        if quantity is None or abs(amount - (target.billed_amount - target.billed * price)) <= self._cent:
            return ZERO
        if self._is_about(amount, quantity * price):
            return quantity
        if quantity <= -target.billable or 2 * amount >= quantity * average:
            findings.append(("unclear_credit", _per_unit(amount, quantity), _per_unit(average, Decimal(1))))
            return _as_quantity(amount / average, ROUND_DOWN) if is_a_sum else quantity
        return ZERO

    def _undone(self, target: Progress) -> tuple[Decimal, Decimal]:
        """The quantity and amount that cancelling the invoices which the document names, or else all, takes back."""
        originals = self._document.originals
        own = [each for each in target.billings if not originals or each.invoice_id in originals]
        return sum((each.quantity for each in own), ZERO), sum((each.amount for each in own), ZERO)

    def _unpacked(self, amount: Decimal, quantity: Decimal, target: Progress) -> Decimal | None:
        """How many the stated quantity stands for, if its price is that of a pack or of a whole delivery."""
        count = self._by_value(amount, target)
        return count if _SMALLEST_PACK * quantity <= count <= target.line.quantity and not count % quantity else None

    def _by_value(self, amount: Decimal, target: Progress) -> Decimal:
        """What an amount buys at the order's price, or all that is open if it comes to about that."""
        price = target.line.price
        for open_quantity in (target.billable, target.line.quantity - target.billed):
            if open_quantity > 0 and self._is_about(amount, open_quantity * price):
                return open_quantity
        return _as_quantity(amount / price, ROUND_DOWN) if price else ZERO

    def _beyond_quantities(self, quantity: Decimal, amount: Decimal, target: Progress) -> Iterator[Finding]:
        ordered, total = target.line, target.billed + quantity
        leeway = 1 + self._tolerances.quantity_percent / 100
        if quantity > 0 and total > ordered.quantity * leeway:
            yield "over_ordered", total, ordered.quantity
        if quantity > 0 and ordered.needs_receipt and total > target.received * leeway:
            yield "not_received", quantity, target.billable
        if amount < 0 and (total < 0 or target.billed_amount + amount < -self._allowed(-amount)):
            yield "over_credited", -amount, target.billed_amount

    def _record(
        self, line: Line, target: Progress, quantity: Decimal, amount: Decimal, findings: list[Finding]
    ) -> None:
        ordered, place = target.line, {"line_no": line.line_no, "order_line": target.line.line}
        self._match.problems += [
            _of_order(kind, ordered, name=line.label or ordered.name, stated=stated, due=due, **place)
            for kind, stated, due in findings
        ]
        self._match.comparisons.append(
            Comparison(
                line_no=line.line_no,
                name=line.label,
                quantity=quantity,
                amount=line.amount,
                ordered=_as_it_stands(target),
                problems=[kind for kind, _stated, _due in findings],
            )
        )
        self._match.billed.append(
            Billed(
                line_no=line.line_no,
                order=ordered.order,
                order_line=ordered.line,
                quantity=quantity.quantize(QUANTITY_STEP),
                amount=amount,
                account=ordered.account.code if ordered.account else None,
                cost_centres=ordered.cost_centres,
            )
        )
        target.bill(quantity, amount)

    def _has_its_price(self, line: Line, target: Progress) -> bool:
        return self._is_about(abs(line.amount), (self._quantity(line, target.line) or 0) * target.line.price)

    def _allowed(self, due: Decimal) -> Decimal:
        """How far an amount may lie above what is due. A rounded cent is never a difference."""
        share, most = abs(due) * self._tolerances.price_percent / 100, self._tolerances.price_amount
        return max(share if most is None else min(share, most), self._cent)

    def _is_dear(self, amount: Decimal, due: Decimal) -> bool:
        return amount - due > self._allowed(due)

    def _is_about(self, amount: Decimal, due: Decimal) -> bool:
        return abs(amount - due) <= self._allowed(due)


def at_its_price(line: Line, index: Index) -> list[Progress]:
    return index.by_price.get(abs(line.amount / line.quantity), []) if line.quantity and not line.is_carriage else []


def _billable_worth(index: Index) -> Decimal:
    return sum((max(each.billable, ZERO) * each.line.price for each in index.lines), ZERO)


def _is_lump_sum(ordered: OrderLine) -> bool:
    """One whole that may be billed in parts, each of which the supplier calls 1."""
    is_whole = units.is_lump_sum(ordered.unit) or not ordered.needs_receipt
    return is_whole and ordered.quantity == 1 and ordered.price > 0


def _as_quantity(value: Decimal, rounding: str | None = None) -> Decimal:
    return min(value, _MOST_QUANTITY).quantize(QUANTITY_STEP, rounding)


def _per_unit(amount: Decimal, quantity: Decimal) -> Decimal:
    return round(amount / quantity, 6) if quantity > 0 else amount


def _of_order(kind: ProblemKind, ordered: OrderLine, **more: object) -> Problem:
    return Problem.model_validate({"kind": kind, "order": ordered.order, "buyer": ordered.buyer, **more})


def _as_it_stands(target: Progress) -> Ordered:
    line = target.line
    return Ordered(
        order=line.order,
        line=line.line,
        name=line.name[:200],
        quantity=line.quantity,
        unit=line.unit,
        price=line.price,
        currency=line.currency,
        received=target.received if line.needs_receipt else None,
        receipts=[each.number for each in target.receipts[-_MOST_RECEIPTS:]],
        billed=target.billed,
    )
