"""A number, date or currency among the words of a document, such as `Total: 1.234,56 €` or `5. Juni 2026`."""

import re
import unicodedata
from datetime import date
from decimal import Decimal
from functools import cache

from ledger.messages import msg
from ledger.refusals import RefusalError
from ledger.text import currency_codes, spellings
from ledger.text.locale_names import get_month_names

_LANGUAGES = ("en", "de", "de_AT", "fr", "nl", "es", "it")
_NUMBER = re.compile(r"\d+(?:[.,'’]\d+| \d{3}(?!\d))*")
_MINUS = re.compile(r"[-−–][^\w\s]? ?\d|[-−–]\s?[A-Z]{3} ?\d|\d[-−–](?!\w)|^\(.*\d.*\)$")
_NAMED_DAY = re.compile(
    r"(?<!\d)(\d{1,2})(?:st|nd|rd|th|er|o)?[ ./-]*(?:de |of )?([^\W\d]{3,})[ .,/-]*(?:del? )?(\d{4}|\d\d)(?!\d)"
)
_NAMED_MONTH_FIRST = re.compile(r"([^\W\d]{3,})[ .]*(\d{1,2})(?:st|nd|rd|th)?[ ,]+(\d{4})")
_FIGURES = re.compile(
    r"\d{4} ?[-/.年] ?\d{1,2} ?[-/.月] ?\d{1,2}|(?P<start>\d{1,2}[-/.] ?\d{1,2}[-/.] ?)(?P<year>\d{4}|\d\d)"
)


def number(words: str) -> Decimal:
    text = unicodedata.normalize("NFKC", words).strip()
    if len(found := _NUMBER.findall(text)) != 1:
        raise RefusalError(msg("Pick the words of one number."))
    value = spellings.number(found[0], places=2)
    return -value if _MINUS.search(text) else value


def day(words: str) -> date:
    text = spellings.name(words)
    if (named := _NAMED_DAY.search(text)) and (month := _months().get(named[2])):
        return spellings.day(f"{_year(named[3])}-{month}-{named[1]}")
    if (named := _NAMED_MONTH_FIRST.search(text)) and (month := _months().get(named[1])):
        return spellings.day(f"{named[3]}-{month}-{named[2]}")
    if figures := _FIGURES.search(text):
        return spellings.day(figures["start"] + _year(figures["year"]) if figures["year"] else figures[0])
    raise RefusalError(msg("Pick the words of a date, with its day, month and year."))


def currency(words: str) -> str:
    if sign := next((code for each, code in currency_codes.SIGNS.items() if each in words.upper()), None):
        return sign
    if code := re.search(r"(?<![A-Za-z])[A-Z]{3}(?![A-Za-z])", words):
        return code[0]
    raise RefusalError(msg("These words name no single currency. Type its code, such as USD."))


def _year(digits: str) -> str:
    return digits if len(digits) == 4 else f"20{digits}"


@cache
def _months() -> dict[str, int]:
    lists = [get_month_names("wide", locale=each) for each in _LANGUAGES]
    lists += [get_month_names("abbreviated", locale=each) for each in _LANGUAGES]
    return {spellings.name(name).rstrip("."): month for names in lists for month, name in names.items()}
