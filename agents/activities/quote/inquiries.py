"""What a quote is made from, as it stands on file."""

import hashlib

from approvals.shapes import Values
from ledger.sales.models import Inquiry

_FIELDS = (
    *("line_no", "mpn", "manufacturer", "supplier_part", "description", "value", "footprint", "designators"),
    *("quantity", "unit", "other_columns", "dnp", "remark", "active"),
)


def lines(inquiry: Inquiry) -> list[Values]:
    return [*map(dict, inquiry.lines.filter(active=True).order_by("line_no").values(*_FIELDS))]


def fingerprint(inquiry: Inquiry, its_lines: list[Values]) -> str:
    """It changes with anything of the inquiry that bears on the price."""
    facts = (inquiry.company_id, inquiry.outcome, inquiry.active, inquiry.build_quantities, its_lines)
    return hashlib.sha256(repr(facts).encode()).hexdigest()
