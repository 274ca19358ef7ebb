"""An invoice as its supplier stated it. Amounts keep their sign, so a credit note's are positive as a rule."""

import hashlib
import re
from datetime import date
from decimal import Decimal
from typing import Literal

from pydantic import BaseModel, ConfigDict

from ledger.messages import Message

ZERO = Decimal("0.00")


class _Stated(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")


class Party(_Stated):
    """A seller, buyer or payee. `identifiers` are such as a GLN, written `scheme:value` where there is a scheme."""

    name: str = ""
    trading_name: str = ""
    vat_id: str = ""
    tax_number: str = ""
    legal_id: str = ""
    identifiers: tuple[str, ...] = ()
    email: str = ""
    address: str = ""
    country: str = ""

    @property
    def code(self) -> str:
        """A key for a new supplier, the same from every format. Members of a VAT group differ only by name."""
        words = re.findall(r"\w+", self.name.upper())
        identity = f"{''.join(words)} {self.vat_id or self.legal_id or self.tax_number}"
        return f"{'-'.join(words)[:24].strip('-')}-{hashlib.sha256(identity.encode()).hexdigest()[:6].upper()}"


class Line(_Stated):
    """`line_no` counts from 1, because a supplier's own `line_id` may repeat. Quantity and price are never booked."""

    line_no: int
    line_id: str = ""
    name: str = ""
    description: str = ""
    item_code: str = ""
    buyer_item_code: str = ""
    order_reference: str = ""
    order_line: str = ""
    accounting_reference: str = ""
    quantity: str = ""
    unit: str = ""
    unit_price: str = ""
    net: Decimal = ZERO
    vat_category: str = ""
    vat_rate: Decimal | None = None
    # A subtotal, a remark, or a line without an amount: kept, and left out of every sum.
    is_informative: bool = False


class VatGroup(_Stated):
    group_no: int
    category: str = ""
    rate: Decimal | None = None
    taxable: Decimal = ZERO
    tax: Decimal = ZERO


class Adjustment(_Stated):
    """An allowance or a charge on the whole invoice. One on a line is already in that line's amount."""

    is_charge: bool
    amount: Decimal
    reason: str = ""


class Invoice(_Stated):
    """`discrepancies` are the sums that do not hold. The amounts stay as stated all the same."""

    format_version: Literal[1] = 1
    syntax: Literal["ubl", "cii", "fapiao"]
    number: str
    type_code: str
    is_credit_note: bool
    title: str = ""
    is_test: bool = False
    issue_date: date
    due_date: date | None = None
    currency: str
    order_reference: str = ""
    remark: str = ""
    payment_reference: str = ""
    preceding_numbers: tuple[str, ...] = ()
    seller: Party
    buyer: Party
    payee: Party | None = None
    bank_accounts: tuple[str, ...] = ()
    payment_means: str = ""
    is_direct_debit: bool = False
    mandate_reference: str = ""
    payment_terms: str = ""
    discount_percent: Decimal | None = None
    discount_amount: Decimal | None = None
    discount_until: date | None = None
    lines: tuple[Line, ...] = ()
    vat_groups: tuple[VatGroup, ...] = ()
    adjustments: tuple[Adjustment, ...] = ()
    line_total: Decimal | None = None
    allowances: Decimal = ZERO
    charges: Decimal = ZERO
    net: Decimal
    tax: Decimal
    gross: Decimal
    prepaid: Decimal = ZERO
    # Factur-X's MINIMUM profile has no element for it, and shows it only as a lower amount payable.
    is_prepaid_implied: bool = False
    rounding: Decimal = ZERO
    payable: Decimal
    tax_currency: str = ""
    tax_in_tax_currency: Decimal | None = None
    discrepancies: tuple[Message, ...] = ()
