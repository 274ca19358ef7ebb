"""A BOM's fitted lines, added up by part."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from decimal import Decimal
from functools import cached_property
from math import ceil

from agents.activities.quote import line_facts, units
from approvals.shapes import Values
from ledger.text import spellings

_LONGEST_NAME = 200


@dataclass
class Need:
    """`name` is unique in the quote. Quantities are in the unit of the first line."""

    name: str
    is_supplied: bool
    lines: list[Values] = field(default_factory=list)

    @property
    def unit(self) -> str:
        return str(self.lines[0]["unit"])

    @cached_property
    def per_board(self) -> Decimal | None:
        if any(line["quantity"] is None for line in self.lines):
            return None
        total = sum((line["quantity"] * units.read(line["unit"]).size for line in self.lines), Decimal(0))
        return total / units.read(self.unit).size

    @cached_property
    def passive(self) -> tuple[str, str]:
        return max(map(line_facts.passive, self.lines), key=lambda each: (bool(each[1]), each[0] != "other"))

    def placements(self, per_board: Decimal) -> int:
        """A length of wire or a drop of glue counts once for each line."""
        return len(self.lines) if units.read(self.unit).measures in ("length", "mass", "volume") else ceil(per_board)

    def with_attrition(self, amount: Decimal, percent: Decimal, fewest: int) -> Decimal:
        """Pieces are whole. The fewest spares count only for them."""
        if units.read(self.unit).measures:
            return amount * (100 + percent) / 100
        pieces = ceil(amount)
        return Decimal(pieces + max(ceil(pieces * percent / 100), fewest) if pieces else 0)


def is_fitted(line: Values) -> bool:
    return bool(line["active"]) and not line["dnp"] and line["quantity"] != 0


def name_of(line: Values) -> str:
    described = " ".join(dict.fromkeys(filter(None, (line["value"], line["description"], line["footprint"]))))
    return " ".join((line["mpn"] or line["supplier_part"] or described or f"#{line['line_no']}").split())


def add_up(lines: Iterable[Values], identity: Callable[[Values], str]) -> list[Need]:
    """`identity` is the same for all lines that are one part, however each names it."""
    needs: dict[tuple[str, str, bool], Need] = {}
    taken: set[str] = set()
    for line in lines:
        is_supplied = line_facts.is_supplied(line)
        key = (identity(line), units.read(line["unit"]).measures, is_supplied)
        if key not in needs:
            name = spellings.bounded(name_of(line), _LONGEST_NAME)
            needs[key] = Need(f"{name} (#{line['line_no']})" if name in taken else name, is_supplied)
            taken.add(name)
        needs[key].lines.append(line)
    return [*needs.values()]
