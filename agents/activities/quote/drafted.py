"""The rows of a quote's draft, and what people have entered in them."""

from approvals.models import Case
from approvals.shapes import Values
from ledger import dictionary, drafts

_FIGURES = ("own_price", "own_quantity", "own_unit_price", "other_cost")


def rows(case: Case, address: str) -> list[Values]:
    table = dictionary.table(address)
    return [drafts.typed(table, row) for row in drafts.values(case.draft, address) if row.get("active", True)]


def is_by_hand(row: Values) -> bool:
    """Whether a part or a number of boards has a figure that a person entered."""
    return bool(row.get("customer_supplied")) or any(row.get(name) is not None for name in _FIGURES)


def is_supplied(part: Values) -> bool:
    """A price typed by hand overrules what the BOM seems to say, and a part that is left out is nobody's to supply."""
    is_theirs = part["customer_supplied"] or (part["marked_supplied"] and part["own_price"] is None)
    return bool(is_theirs) and part["own_quantity"] != 0


def has_gap(part: Values) -> bool:
    per_board = part["per_board"] if part["own_quantity"] is None else part["own_quantity"]
    has_no_price = part["unpriced"] and part["own_price"] is None and not part["customer_supplied"]
    return per_board is None or bool(per_board and has_no_price)
