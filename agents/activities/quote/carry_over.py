"""What people entered in the quote that a case revises or replaces, and how much of that still applies."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from decimal import ROUND_HALF_UP, Decimal
from typing import NamedTuple

from django.utils import timezone

from agents.activities.quote import drafted, units
from approvals.models import Case, CaseLink
from approvals.shapes import Values
from ledger import dictionary, drafts
from ledger.messages import Message, Text, msg, number
from ledger.text import spellings

_MOST_QUANTITIES = 20
_FOR_ANY_CUSTOMER = ("quantities", "valid_until", "sender")
_NO_PART = msg("The BOM no longer has this part.")
_NO_QUANTITY = msg("This number of boards is no longer quoted.")
_OTHER_CUSTOMER = msg("The customer has changed.")
_OTHER_CURRENCY = msg("The currency has changed.")
_OTHER_UNIT = msg("The part's unit has changed.")
_OTHER_NEED = msg("The BOM now gives another quantity.")
_OTHER_SUPPLY = msg("The BOM has changed who supplies it.")
_OTHER_BOM = msg("The parts of the BOM have changed.")
_PAST = msg("That day has passed.")


class Dropped(NamedTuple):
    """`row` names the part or the number of boards, and `reason` is the one that was entered with the value."""

    row: Text
    label: Message
    value: object
    reason: str
    why: Message


@dataclass
class Carried:
    """The cells for the new rows, by part or number of boards. One that no longer applies is there, and empty."""

    cells: dict[str, Values] = field(default_factory=dict)
    dropped: list[Dropped] = field(default_factory=list)

    def add(self, address: str, name: str, row: Values, faults: dict[str, Message | None]) -> None:
        """`faults` says, for each field that people can enter, why it would not apply."""
        columns = dictionary.table(address).columns
        if not (entered := [each for each in faults if row[each] is not None and row[each] is not False]):
            return
        lost = {each: why for each in entered if (why := faults[each])}
        why_entered = {each: row.get(_reason_for(each)) or "" for each in entered}
        named = msg("Boards: %(count)s", count=number(name)) if "boards" in row else name
        self.dropped += (Dropped(named, columns[each].label, row[each], why_entered[each], lost[each]) for each in lost)
        cells = {each: columns[each].default if each in lost else row[each] for each in entered}
        kept = {_reason_for(each): why_entered[each] for each in entered if each not in lost}
        self.cells[spellings.name(name)] = cells | dict.fromkeys(map(_reason_for, lost), "") | kept

    def of(self, name: object) -> Values:
        return self.cells.get(spellings.name(str(name)), {})


class Earlier:
    """`cases` are the one that this revises, or those that corrections of the inquiry called off, newest first."""

    def __init__(self, case: Case) -> None:
        self.replaces = [] if case.corrects else [*_replaced(case)]
        self.cases = [case.corrects] if case.corrects else self.replaces
        # One may have been replaced before it got as far as its parts.
        source = next((each for each in self.cases if "sales.quote_part" in each.draft.revisions), None)
        self._quote = drafted.rows(source, "sales.quote")[0] if source else {}
        self._parts = drafted.rows(source, "sales.quote_part") if source else []
        self._breaks = drafted.rows(source, "sales.quote_break") if source else []

    def head(self, company: str, quantities: str) -> Carried:
        """Typed quantities join the inquiry's. A revision's draft begins with its head as it was."""
        typed: dict[str, tuple[Values, object]] = {}
        for case in reversed(self.replaces):
            for _key, names in drafts.by_person(case.draft, "sales.quote"):
                typed |= {name: (row, row[name]) for row in drafted.rows(case, "sales.quote") for name in sorted(names)}
        columns, cells, dropped = dictionary.table("sales.quote").columns, Values(), []
        for name, (row, value) in typed.items():
            if row["company"] != company and name not in _FOR_ANY_CUSTOMER:
                dropped.append(Dropped("", columns[name].label, value, "", _OTHER_CUSTOMER))
            elif name == "valid_until" and row[name] < timezone.localdate():
                dropped.append(Dropped("", columns[name].label, value, "", _PAST))
            else:
                cells[name] = _joined(quantities, row[name]) if name == "quantities" else value
        return Carried({"": cells}, dropped)

    def parts(self, quote: Values, parts: Iterable[Values]) -> Carried:
        carried, present = Carried(), {spellings.name(row["part"]): row for row in parts}
        for row in self._parts:
            if now := present.get(spellings.name(row["part"])):
                unit = _OTHER_UNIT if units.read(row["unit"]) != units.read(now["unit"]) else None
                faults = {
                    # A price would overrule a new mark that the customer supplies the part.
                    "own_price": unit or (_OTHER_SUPPLY if now["marked_supplied"] > row["marked_supplied"] else None),
                    "own_quantity": unit or (_OTHER_NEED if _per_board(row) != _per_board(now) else None),
                    "customer_supplied": self._other_customer(quote),
                }
            else:
                faults = dict.fromkeys(("own_price", "own_quantity", "customer_supplied"), _NO_PART)
            carried.add("sales.quote_part", row["part"], row, faults)
        return carried

    def breaks(self, quote: Values, parts: Iterable[Values]) -> Carried:
        """A price per board was set for one board, one customer and one currency."""
        carried, quoted = Carried(), spellings.counts(quote["quantities"])
        changed = self._breaks and (
            self._other_customer(quote)
            or (_OTHER_CURRENCY if self._quote["currency"] != quote["currency"] else None)
            or (_OTHER_BOM if _board(self._parts) != _board(parts) else None)
        )
        for row in self._breaks:
            gone = None if row["boards"] in quoted else _NO_QUANTITY
            faults = {"other_cost": gone, "own_unit_price": gone or changed or None}
            carried.add("sales.quote_break", str(row["boards"]), row, faults)
        return carried

    def dropped(self, quote: Values, parts: Sequence[Values]) -> list[Dropped]:
        head = self.head(quote["company"], "")
        return [*head.dropped, *self.parts(quote, parts).dropped, *self.breaks(quote, parts).dropped]

    def has_figures(self) -> bool:
        return any(map(drafted.is_by_hand, (*self._parts, *self._breaks)))

    def _other_customer(self, quote: Values) -> Message | None:
        return _OTHER_CUSTOMER if self._quote["company"] != quote["company"] else None


def _reason_for(figure: str) -> str:
    return "other_reason" if figure == "other_cost" else "reason"


def _replaced(case: Case) -> Iterator[Case]:
    """A link has a reason if it was called off. Whoever ends a quote themselves means to start afresh."""
    if not case.led_from:
        return
    links = CaseLink.objects.filter(
        parent__first_number=case.led_from.first_number,
        child__activity=case.activity,
        child__opened_at__lt=case.opened_at,
    )
    for link in links.select_related("child__draft").order_by("-made_at"):
        if not (link.reason and link.child and link.child.finished and not link.child.released):
            return
        yield link.child


def _joined(asked: str, typed: str) -> str:
    counts = [*dict.fromkeys([*spellings.counts(asked), *spellings.counts(typed)])]
    return ", ".join(map(str, sorted(counts[:_MOST_QUANTITIES])))


def _per_board(part: Values) -> Decimal | None:
    """To as many decimals as a draft holds."""
    return None if part["per_board"] is None else part["per_board"].quantize(Decimal("1e-6"), ROUND_HALF_UP)


def _board(parts: Iterable[Values]) -> set[tuple[object, ...]]:
    return {(spellings.name(row["part"]), _per_board(row), row["unit"], row["marked_supplied"]) for row in parts}
