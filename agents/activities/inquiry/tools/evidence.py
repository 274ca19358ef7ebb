"""The workflows' checks: whether the customer's text bears out a value that a language model gave."""

import re
import unicodedata
from datetime import date
from functools import cache

from agents.activities.inquiry.bom import designators
from ledger.text.locale_names import get_month_names

_LANGUAGES = ("en", "de", "fr", "es", "it", "nl", "pt", "pl", "cs")
_DAYS_IN_YEAR = 365
_CHINESE_NUMERALS = "零一二两三四五六七八九十百千万半"


def stands_in(values: list[str], text: str) -> bool:
    """Each value is there letter for letter, and whole: `LM358` is not in `LM358DR`, nor `5` in `1.5` or `25`."""
    text = " ".join(text.split())
    whole = r"(?<![A-Za-z0-9])(?<![A-Za-z0-9][-./])(?<!\d,){}(?![-./][A-Za-z0-9]|,\d{{3}}){}"
    for value in filter(None, (" ".join(each.split()) for each in values)):
        unit = r"(?=(?:x|pcs?)?(?![A-Za-z0-9]))" if value.isdigit() else r"(?![A-Za-z0-9])"
        if not re.search(whole.format(re.escape(value), unit), text):
            return False
    return True


def phrase_in(value: str, text: str) -> bool:
    """As `stands_in`, in any letter case. `100/500/1000` is a list of numbers, and `十` is not in `二十`."""
    value, text = _folded(value).strip(), _folded(text)
    text = re.sub(r"(?<![\w/.-])\d+(?:/\d{2,})+", lambda numbers: f"{numbers[0]} {numbers[0].replace('/', ' ')}", text)
    if value and value[0] in _CHINESE_NUMERALS:
        return bool(re.search(f"(?<![{_CHINESE_NUMERALS}]){re.escape(value)}(?![{_CHINESE_NUMERALS}])", text))
    return stands_in([value], text)


def words_in(value: str, text: str) -> bool:
    """Each word is there, in any order. One of letters alone may go on, as `resistor` does in `resistors`."""
    text = _folded(text)
    words = (word.strip(",;:.()") for word in _folded(value).split())
    return all(
        re.search(rf"(?<![a-z]){re.escape(word)}", text)
        if word.isalpha()
        else stands_in([word], text.replace("/", " "))
        for word in (part for word in words for part in word.split("/"))
    )


def designators_in(value: str, text: str) -> bool:
    """`R2` is in `R1-R4`."""
    names = designators.expand(value)
    mentioned = {name for line in text.splitlines() for name in designators.mentioned(line, names)[0]}
    return stands_in([value], text) or bool(names and mentioned.issuperset(names))


def day_in(value: str, text: str, sent_on: str) -> bool:
    """The text names this day, in a way that can mean no other. With no year, it is the first from `sent_on`."""
    try:
        day = date.fromisoformat(value)
    except ValueError:
        return False
    is_next = 0 <= (day - date.fromisoformat(sent_on)).days < _DAYS_IN_YEAR
    years = (found["year"] for spelling in _spellings(day) for found in re.finditer(spelling, _folded(text)))
    return any(int(year) in (day.year, day.year % 100) if year else is_next for year in years)


def _spellings(day: date) -> list[str]:
    number, month, name = f"0?{day.day}", f"0?{day.month}", _month_names(day.month)
    ordinal, year = rf"{number}(?:st|nd|rd|th|er|o|\.)?", r"(?:\.?,? (?:de )?(?P<year>20\d\d))?"
    short_year = r"(?P<year>\d{4}|\d\d)"
    spellings = [
        rf"{ordinal}[ -]?(?:of |de )?{name}{year}",
        rf"{name}\.? (?:the )?{ordinal}{year}",
        rf"(?:(?P<year>\d{{4}}) ?[年년] ?|(?<![年년])(?<![年년] )){month} ?[月월] ?{number}",
        rf"(?P<year>\d{{4}})[-/.]{month}[-/.]{number}",
        rf"{number}\. ?{month}\.(?: ?(?=20\d\d))?{short_year}?",
    ]
    # 03/04 is two different days.
    if day.day > 12 or day.day == day.month:
        spellings.append(rf"(?:{number}[-/]{month}|{month}[-/]{number})(?:[-/]{short_year}|(?![-/]))")
    return [rf"(?<!\d)(?<!\d[-/.]){each}(?!\d)" for each in spellings]


@cache
def _month_names(month: int) -> str:
    names = {
        _folded(months[month]).rstrip(".")
        for language in _LANGUAGES
        for months in (
            get_month_names("wide", "format", language),
            get_month_names("wide", "stand-alone", language),
            # In other languages they are too like English words: `set`, `out`.
            get_month_names("abbreviated" if language in ("en", "de", "fr") else "wide", "format", language),
        )
    }
    return rf"(?<![a-z])(?:{'|'.join(map(re.escape, sorted(names)))})(?![a-z])"


def _folded(text: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", text).lower().split())
