"""What steps know of a table. Workers have no dictionary, so publishing stores this with the version."""

from decimal import MAX_PREC, ROUND_HALF_UP, Decimal, localcontext
from typing import Any

from approvals import feel
from approvals.activities.manifest import short_name
from approvals.shapes import Shape, Values
from ledger.messages import Message, Text, day, number

ACTIVE = "active"


class Column(Shape):
    label: Message
    kind: str
    type: str
    required: bool
    has_default: bool
    places: int | None = None
    # For an amount whose currency is in a field: an expression over `row` for its number of decimals.
    places_by: str = ""
    # For an amount: an expression over `row` for its currency's code.
    currency: str = ""
    # The label of each choice.
    choices: dict[str, str] = {}
    # Whether it holds a code or a username that stands for a name.
    has_names: bool = False


class Table(Shape):
    """`fixed` fields are the server's to fill in. `free_key` is the rest of the key, and tells the rows apart."""

    address: str
    label: Message
    key: list[str]
    free_key: list[str]
    fixed: list[str]
    # A database may reorder the keys of `columns`.
    order: list[str]
    columns: dict[str, Column]
    caption: str = ""
    # Of child rows: the record's table, if each record needs at least one.
    needed_by: str = ""

    @property
    def name(self) -> str:
        return short_name(self.address)

    @property
    def counter(self) -> str:
        """The field that numbers the rows, if this is a table of lines."""
        return self.free_key[0] if [self.columns[name].kind for name in self.free_key] == ["integer"] else ""

    @property
    def fields(self) -> list[str]:
        """Those that a step or a person gives."""
        return [name for name in self.order if name not in (*self.fixed, self.counter, ACTIVE)]

    @property
    def rows(self) -> str:
        """An expression for the drafted rows, without those that a person withdrew."""
        return f"{self.name}[item.{ACTIVE} != false]" if ACTIVE in self.columns else self.name

    def own_key(self, row: Values) -> Values:
        return {name: row[name] for name in self.free_key}

    def cell(self, field: str, value: object) -> Any:
        """An expression's value as the field takes it."""
        if isinstance(value, Decimal) and (places := self.columns[field].places) is not None:
            with localcontext(prec=MAX_PREC):
                # With zeros at its end, 12.500 could be taken for thousands.
                return f"{value.quantize(Decimal(1).scaleb(-places), ROUND_HALF_UP).normalize():f}"
        return feel.to_json(value)

    def worded(self, field: str, value: object) -> Text:
        """A stored value for a sentence."""
        kind = self.columns[field].kind
        return day(str(value)) if kind == "date" else number(str(value)) if kind == "decimal" else str(value)

    def named(self, row: Values) -> str:
        """A row as people know it: its key, and its name if it has one."""
        key = " / ".join(str(row[name]) for name in self.key)
        return f"{key} {row[self.caption]}" if self.caption and row.get(self.caption) else key


def is_blank(value: object) -> bool:
    return value is None or value == ""
