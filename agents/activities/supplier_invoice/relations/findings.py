"""The ways in which a document can be booked against earlier ones. A tool's result stores them."""

from datetime import date
from decimal import Decimal
from typing import Literal, TypeAlias

from pydantic import BaseModel

Deduction: TypeAlias = Literal["prepaid", "lines", "none"]
Direction: TypeAlias = Literal["less", "more"]


class Heading(BaseModel):
    number: str
    issue_date: date
    gross: Decimal
    currency: str


class Line(BaseModel):
    name: str
    net: Decimal


class Clearing(BaseModel):
    """A `finance.deposit_clearing`, less its entry."""

    deposit: str
    final: str
    deduction: Deduction
    amount: Decimal
    remaining: Decimal


class DepositChoice(BaseModel):
    """One that is sure is taken without a card."""

    value: Literal["clear", "clear_in_full", "clear_named", "leave"]
    clearings: list[Clearing] = []
    recommended: bool = False
    is_sure: bool = False


class Treatment(BaseModel):
    """One way to post the document, with the references of the invoices that it reverses."""

    kind: Literal["plain", "replace", "difference", "whole", "superseded", "beside"] = "plain"
    replaces: list[str] = []
    superseded_by: str = ""
    is_difference: bool = False
    is_deposit: bool = False
    # Above 1 if it stays on the books beside another of its number and type.
    occurrence: int = 1
    recommended: bool = False
    deposits: list[DepositChoice] = []

    @property
    def value(self) -> str:
        """Its option on a card. Where several would each replace another invoice, that tells them apart."""
        return f"replace:{self.replaces[0]}" if self.kind == "replace" else self.kind


class Findings(BaseModel):
    """With one treatment there is nothing to ask. `direction` is the likely one for a credit note with minus signs.

    `lines` has the first lines of each version of the invoice, and `owed` what each treatment, by its value, leaves
    owed on them all, by currency.
    """

    treatments: list[Treatment] = [Treatment()]
    headings: dict[str, Heading] = {}
    lines: dict[str, list[Line]] = {}
    line_counts: dict[str, int] = {}
    owed: dict[str, dict[str, Decimal]] = {}
    direction: Direction | None = None
    lacks_original: bool = False
    credits_unposted: bool = False
    adds_to_named: bool = False
    has_open_deposit: bool = False
    has_credit_in_costs: bool = False
    leaves_remainder: bool = False
