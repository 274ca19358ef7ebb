"""What the parts cost for one number of boards."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from decimal import Decimal

from agents.activities.quote import buying, drafted, market, units
from agents.activities.quote.market import Part
from approvals.shapes import Values
from ledger.sales.models import QuotePurchase


@dataclass(frozen=True)
class Bought:
    """`needed` and `amount` are in the part's unit."""

    part: str
    needed: Decimal
    amount: Decimal
    cost: Decimal
    offer: buying.Offer


@dataclass
class Batch:
    """`gaps` are the parts that could not be costed, so that `material` is too low."""

    boards: int
    placements: int = 0
    bought: list[Bought] = field(default_factory=list)
    gaps: list[str] = field(default_factory=list)

    @property
    def material(self) -> Decimal:
        return sum((each.cost for each in self.bought), Decimal(0))

    @property
    def lead_days(self) -> int | None:
        return max((each.offer.lead_days for each in self.bought if each.offer.lead_days is not None), default=None)


def batch(boards: int, parts: Iterable[Part], rows: Mapping[str, Values], currency: str) -> Batch:
    """`rows` are the drafted parts by name, with their attrition and what people have entered."""
    result = Batch(boards)
    for part in parts:
        row = rows.get(part.need.name)
        per_board = part.need.per_board if row is None or row["own_quantity"] is None else row["own_quantity"]
        if row is None or per_board is None:
            result.gaps.append(part.need.name)
        elif per_board:
            result.placements += boards * part.need.placements(per_board)
            if drafted.is_supplied(row):
                continue
            if row["own_price"] is None and not part.offers:
                result.gaps.append(part.need.name)
            else:
                result.bought += _bought(part, row, per_board * boards, currency)
    return result


def _bought(part: Part, row: Values, amount: Decimal, currency: str) -> Iterator[Bought]:
    need, size = part.need, units.read(part.need.unit).size
    needed = need.with_attrition(amount, row["attrition_percent"] or Decimal(0), int(row["attrition_least"] or 0))
    if (price := row["own_price"]) is not None:
        stated = market.stated(price, currency, need.unit)
        own = buying.Offer(size, 1, price, QuotePurchase.Origin.OWN.value, row["reason"], stated)
        yield Bought(need.name, needed, needed, needed * price, own)
        return
    for each in buying.cheapest(needed * size, part.offers):
        yield Bought(need.name, needed, each.packs * each.offer.pack / size, each.cost, each.offer)
