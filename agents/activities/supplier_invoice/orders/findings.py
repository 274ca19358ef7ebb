"""What a match found. The server works it out, and the tool `code_lines` stores what people are shown of it."""

import hashlib
from datetime import date
from decimal import Decimal
from typing import Literal, NamedTuple, TypeAlias

from pydantic import BaseModel

ProblemKind: TypeAlias = Literal[
    "unknown_order",
    "other_supplier",
    "closed",
    "other_currency",
    "not_ordered",
    "charges",
    "no_lines",
    "guessed",
    "unit",
    "packs",
    "price",
    "over_ordered",
    "not_received",
    "billed_before",
    "over_credited",
    "unclear_credit",
]
# The match has taken one reading of these, and the buyer may choose the other.
DOUBTS = ("guessed", "unclear_credit")


class Tolerances(BaseModel):
    """A result of the table `Tolerances`. `price_amount` caps what `price_percent` allows on one line."""

    price_percent: Decimal = Decimal(0)
    price_amount: Decimal | None = None
    quantity_percent: Decimal = Decimal(0)
    charges: Decimal = Decimal(0)
    wait_days: Decimal = Decimal(0)


class Problem(BaseModel):
    """An exception, of a line of the invoice or of it all. `stated` is the invoice's figure, and `due` the order's."""

    kind: ProblemKind
    order: str
    buyer: str = ""
    line_no: int | None = None
    order_line: int | None = None
    name: str = ""
    stated: Decimal = Decimal(0)
    due: Decimal = Decimal(0)

    @property
    def key(self) -> str:
        return f"{self.kind} {self.line_no} {self.order_line} {self.order}"

    @property
    def excess(self) -> Decimal:
        return self.stated - self.due


class Billed(BaseModel):
    """A `purchasing.billing`, with the coding that its line takes."""

    line_no: int | None
    order: str
    order_line: int
    quantity: Decimal
    amount: Decimal
    account: str | None
    cost_centres: str


class Unplaced(NamedTuple):
    """What a posted invoice bills of an order, but of no line that can be told."""

    order_key: str
    reference: str
    number: str
    currency: str
    amount: Decimal


class Ordered(BaseModel):
    """An order line as it stood before this invoice. `received` is None if it needs no receipt."""

    order: str
    line: int
    name: str
    quantity: Decimal
    unit: str
    price: Decimal
    currency: str
    received: Decimal | None
    receipts: list[str]
    billed: Decimal


class Comparison(BaseModel):
    """A line of the invoice beside the order's. `quantity` is in the order's unit, and negative for a credit."""

    line_no: int | None
    name: str
    quantity: Decimal | None
    amount: Decimal
    ordered: Ordered | None = None
    problems: list[ProblemKind] = []


class Match(BaseModel):
    orders: list[str] = []
    billed: list[Billed] = []
    problems: list[Problem] = []
    comparisons: list[Comparison] = []
    wait_days: int = 0

    @property
    def booking(self) -> str:
        """A digest of all that the draft takes from the match."""
        return hashlib.sha256("".join(each.model_dump_json() for each in self.billed).encode()).hexdigest()[:16]

    @property
    def excesses(self) -> dict[str, Decimal]:
        return {each.key: each.excess for each in self.problems}


class Consent(BaseModel):
    """A buyer's word on some exceptions, with the excess of each. It covers them for as long as they do not grow."""

    by: str
    reason: str
    excesses: dict[str, Decimal]
    other_reading: bool = False

    def covers(self, problem: Problem) -> bool:
        return problem.key in self.excesses and problem.excess <= self.excesses[problem.key]


class Outcome(BaseModel):
    """A match as it is stored. `asked` has the exceptions that the next card is about, which are all one buyer's."""

    orders: list[str]
    booking: str
    excesses: dict[str, Decimal]
    consents: list[Consent]
    asked: list[Problem]
    comparisons: list[Comparison]
    lines: int
    wait_days: int
    waiting_since: date | None
