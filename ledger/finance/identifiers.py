"""Bank accounts and VAT ids: comparing them however they are written, and checking them. Pure Python."""

import re
import unicodedata

from ledger.text import spellings

_IBAN = re.compile(r"[A-Z]{2}\d{2}[A-Z0-9]+")
_VAT_WORD = re.compile(r"(?<=\d{9})(MWST|TVA|IVA|MVA)+$")


def compact(text: str) -> str:
    return re.sub(r"[\W_]", "", unicodedata.normalize("NFKC", text)).upper()


def bank_accounts(text: str) -> list[str]:
    """The accounts in a list that commas, semicolons or line breaks separate."""
    return list(dict.fromkeys(filter(None, map(compact, spellings.entries(text)))))


def same_vat_id(one: str, other: str) -> bool:
    """Either may be written without its country's prefix, or the word that Swiss and Norwegian ones end in."""
    short, long = sorted((_VAT_WORD.sub("", compact(each)) for each in (one, other)), key=len)
    return bool(short) and (short == long or (long[:2].isalpha() and long[2:] == short))


def is_iban(account: str) -> bool:
    return bool(_IBAN.fullmatch(compact(account))) and not is_faulty_iban(account)


def is_faulty_iban(account: str) -> bool:
    """An account in a national format is no IBAN, and so has no fault."""
    from stdnum import iban

    return bool(_IBAN.fullmatch(compact(account))) and not iban.is_valid(compact(account))


def is_faulty_vat_id(vat_id: str) -> bool:
    """An id without the prefix of a country whose rules are known has no fault."""
    from stdnum import vatin
    from stdnum.util import get_cc_module

    number = compact(vat_id)
    country = {"EL": "GR", "XI": "GB"}.get(number[:2], number[:2])
    has_rules = re.fullmatch("[A-Z]{2}", country) and get_cc_module(country, "vat")
    return bool(has_rules) and not vatin.is_valid(number)
