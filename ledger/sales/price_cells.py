"""The cells of a supplier's price list: `1k+`, `0,125 €`, `per 100`, `6 weeks`."""

import re
import unicodedata
from collections.abc import Iterable
from decimal import Decimal
from math import ceil

from ledger.refusals import RefusalError
from ledger.text import currency_codes, spellings

_COUNT = r"(\d{1,3}(?:[.,' ]\d{3})+(?!\d)|\d{1,9}(?:[.,]\d{1,2})?) ?(k\b)?"
_PIECES = r"(?:pcs?|pieces?|units?|ea|each|stk|st|stück|个|只|片)?\.?"
_QUANTITY = re.compile(
    rf"(?:from|ab|qty|>=|≥|@)? ?{_COUNT} ?(?:\+|[-–~] ?[\d.,' ]+k?)? ?{_PIECES} ?(?:\+|and up|以上)?", re.I
)
_PER = re.compile(
    r"(?:\bper|\bpro|\bje|/|每) ?(?:(1[.,' ]?000|100|10|1)(?![\d.,]?\d|\+|k)|(1?k\b|thousand|千)|(hundred|百))", re.I
)
_SIGNS = "|".join(re.escape(each) for each in currency_codes.SIGNS if not re.fullmatch("[A-Z]+|元", each))
# In 元器件 and 单元 it means a component and a unit.
_CODE = re.compile(
    rf"{_SIGNS}|(?<![单万])元(?![器件月旦])|(?<![A-Za-z])(?:(?i:euro|eur|usd|rmb)|[A-Z]{{3}})(?![A-Za-z])"
)
# Currencies' codes that are also words, or electronics' abbreviations.
_WORDS = frozenset({"ALL", "TOP", "TRY", "CUP", "MOP", "SOS", "AMD", "PEN", "BOB", "GEL", "MAD", "CAD", "STD", "SDG"})
_WEEKS = re.compile(r"weeks?|wks?|wochen?|\bw\b|(?<=\d)w\b|周", re.I)
_WORKING = "(?:working|business|work) ?days?|(?:werk|arbeits)tagen?|个?工作日"
_DURATION = re.compile(
    rf"(?:\d{{1,3}} ?[-–~] ?)?(\d{{1,3}})(?:[.,]0+)? ?(weeks?|wks?|w|wochen?|周|days?|d|tage?|天|日|{_WORKING})?\.?",
    re.I,
)
_NET = re.compile(
    r"(?:不含|未含?|除)(?:增值)?税|\b(?:ex(?:cl\w*)?|without|plus|zzgl|ohne)\.? (?:vat|tax|mwst|ust)\b\.?", re.I
)
_GROSS = re.compile(
    r"含 ?(?:[\d.]+ ?% ?)?(?:增值)?税|\b(?:in[ck](?:l\w*)?|with)\.? (?:[\d.,]+ ?% )?(?:vat|tax|mwst|ust)\b\.?", re.I
)
_PERCENT = re.compile(r"(?<![\d.,])(\d{1,2}(?:[.,]\d{1,2})?) ?%")
_IN_STOCK = re.compile(r"(in |ex )?stock|(ab )?lager|现货", re.I)
_NO_PRICE = re.compile(
    r"[-–—/]*|0*[.,]?0*|n/?a|poa|rfq|call|(price )?on request|(auf )?anfrage|询价|面议|电议|待定", re.I
)
_AMOUNT = re.compile(r"\d[\d.,' ’]*|[.,]\d+|\d(\.\d+)?e-\d+", re.I)
_EITHER = re.compile(r"[1-9]\d{0,2}[.,]\d{3}")


def plain(text: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", text[:300]).split())


def quantity(text: str) -> int | None:
    """Where a break starts. It is whole, so `1.000` is a thousand."""
    if not (found := _QUANTITY.fullmatch(plain(text))):
        return None
    is_grouped = re.search(r"\D\d{3}$", found[1])
    number = Decimal(re.sub(r"\D", "", found[1]) if is_grouped else found[1].replace(",", "."))
    number *= 1000 if found[2] else 1
    return max(1, int(number)) if number == int(number) else None


def per(text: str) -> int | None:
    """How many parts a price is for, if the text says so."""
    if not (found := _PER.search(plain(text))):
        return None
    return int(re.sub(r"\D", "", found[1])) if found[1] else 1000 if found[2] else 100


def without_per(text: str) -> str:
    return re.sub(rf"(?:{_PER.pattern}) ?{_PIECES}", " ", plain(text), flags=re.I)


def currency(text: str, *, is_prose: bool = False) -> str:
    """The one that the text names. A bare $ or ¥ names none, as several currencies have that sign."""
    codes = {currency_codes.SIGNS.get(each.upper(), each.upper()) for each in _CODE.findall(plain(text))}
    known = [*filter(currency_codes.is_known, codes)]
    if is_prose:
        known = [each for each in known if each not in _WORDS and each in currency_codes.in_use()]
    return known[0] if len(known) == 1 else ""


def without_currency(text: str) -> str:
    bare = _CODE.sub(lambda found: " " if currency(found[0]) else found[0], plain(text))
    return re.sub(r"[$¥]", " ", bare).strip()


def includes_tax(text: str) -> bool | None:
    """None if a header or a title does not say."""
    return False if _NET.search(plain(text)) else True if _GROSS.search(plain(text)) else None


def without_tax(text: str) -> str:
    return text if includes_tax(text) is None else _PERCENT.sub(" ", _GROSS.sub(" ", _NET.sub(" ", plain(text))))


def tax_percent(text: str) -> Decimal | None:
    """The one rate that the text has. A cell of a column of rates may lack the sign, or be a fraction."""
    if re.fullmatch(r"\d{1,2}([.,]\d+)?", text := plain(text)):
        return rate * 100 if (rate := Decimal(text.replace(",", "."))) < 1 else rate
    near = (each for each in re.split(r"[;。]|, |,(?=\D)", text) if includes_tax(each) or re.match(r"\d|税率", each))
    rates = {Decimal(each.replace(",", ".")) for clause in near for each in _PERCENT.findall(clause)}
    return rates.pop() if len(rates) == 1 else None


def figure(text: str) -> str:
    """A price cell's number alone. Empty if it gives no price."""
    bare = re.sub(r"(?i)/? ?\b(ea|each|pc)\b\.?$", "", without_currency(without_per(text))).strip()
    return "" if _NO_PRICE.fullmatch(bare) else bare


def decimal_mark(figures: Iterable[str]) -> str:
    """That of all the figures which can be read in only one way, if they agree."""
    clear = (each for each in figures if not _EITHER.fullmatch(each))
    marks = {found[1] for each in clear if (found := re.search(r"([.,])\d+$", each)) and each.count(found[1]) == 1}
    return marks.pop() if len(marks) == 1 else ""


def amount(text: str, mark: str) -> Decimal | None:
    if not _AMOUNT.fullmatch(text):
        return None
    if mark and _EITHER.fullmatch(text):
        return Decimal(text.replace(",", ".") if mark in text else re.sub(r"\D", "", text))
    try:
        return spellings.number(text, places=3)
    except RefusalError:
        return None


def lead_days(text: str, header: str) -> str:
    """Of a range, its end. What is not understood stays, for the import to name."""
    if _IN_STOCK.fullmatch(plain(text)):
        return "0"
    if not (found := _DURATION.fullmatch(plain(text))):
        return "" if _NO_PRICE.fullmatch(plain(text)) else text
    if re.search(_WORKING, found[2] or header, re.I):
        return str(ceil(int(found[1]) * 7 / 5))
    return str(int(found[1]) * (7 if _WEEKS.search(found[2] or header) else 1))
