"""What a document's type code (BT-3, from UNTDID 1001) says about how it is booked. Pure Python."""

import re

INVOICE, CREDIT_NOTE, PRO_FORMA, DEPOSIT_INVOICE = "380", "381", "325", "386"
# Each has variants for self-billing and for factoring.
CORRECTED = frozenset({"384", "471", "472", "473"})
DEPOSIT = frozenset({"386", "500", "503"})
SELF_BILLED = frozenset({"261", "389", "471", "473", "500", "501", "502", "527"})
# A Western comma may be a part of a number.
_SEPARATOR = re.compile(r"[;；，、\n]")


def split(listed: str) -> list[str]:
    """The entries of an invoice's `preceding_numbers` or `replaces`."""
    return [each.strip() for each in _SEPARATOR.split(listed) if each.strip()]


def join(entries: list[str] | tuple[str, ...]) -> str:
    """Punctuation is no part of a number, so one that holds a separator loses nothing."""
    return "; ".join(_SEPARATOR.sub(",", each) for each in entries)
