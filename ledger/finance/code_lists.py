"""The codes of an e-invoice in words. Pure Python, so that workers use it too."""

import re
from collections.abc import Mapping
from typing import Any

from ledger.finance import kinds
from ledger.messages import Message, Text, msg

# UNTDID 5305, as far as EN 16931 uses it.
_VAT_CATEGORIES = {
    "S": msg("Standard rate"),
    "Z": msg("Zero rate"),
    "E": msg("Exempt from VAT"),
    "AE": msg("Reverse charge"),
    "K": msg("Intra-EU supply"),
    "G": msg("Export"),
    "O": msg("Outside the scope of VAT"),
    "L": msg("Canary Islands tax"),
    "M": msg("Ceuta and Melilla tax"),
    "B": msg("Split payment"),
}
# UNTDID 4461.
_PAYMENT_MEANS = {
    "10": msg("Cash"),
    "20": msg("Cheque"),
    "30": msg("Bank transfer"),
    "31": msg("Bank transfer"),
    "42": msg("Bank transfer"),
    "48": msg("Payment card"),
    "49": msg("Direct debit"),
    "54": msg("Payment card"),
    "55": msg("Payment card"),
    "57": msg("Standing agreement"),
    "58": msg("SEPA transfer"),
    "59": msg("SEPA direct debit"),
    "68": msg("Online payment service"),
    "97": msg("Set off against our claims"),
}


def vat_category(code: str) -> Text:
    return _VAT_CATEGORIES.get(code.upper(), code)


def payment_means(codes: str) -> list[Message]:
    """A code that says nothing, such as 1 for "not defined", is left out."""
    found = (_PAYMENT_MEANS[code] for code in re.findall(r"\w+", codes) if code in _PAYMENT_MEANS)
    return [*{each.id: each for each in found}.values()]


def payment_words(codes: str) -> Text:
    return msg("%(list)s", list=found) if (found := payment_means(codes)) else ""


def document_type(code: str) -> Text:
    """Empty for a code that the books treat as any invoice or credit note."""
    kind = document_kind({"type_code": code, "is_credit_note": code == "381"})
    return kind if code == "380" or kind != msg("Invoice") else ""


def document_kind(invoice: Mapping[str, Any]) -> Message:
    code = invoice.get("type_code")
    if code == kinds.PRO_FORMA:
        return msg("Pro forma invoice")
    if invoice.get("is_credit_note"):
        return msg("Credit note")
    if code in kinds.CORRECTED or invoice.get("replaces"):
        return msg("Corrected invoice")
    if invoice.get("is_deposit") or code in kinds.DEPOSIT:
        return msg("Deposit invoice")
    return msg("Self-billed invoice") if code in kinds.SELF_BILLED else msg("Invoice")
