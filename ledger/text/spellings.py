"""Numbers, dates, names and yes/no as people type them. What can be read two ways is refused, never guessed."""

import hashlib
import re
import unicodedata
from collections.abc import Iterable
from datetime import date, datetime
from decimal import Decimal
from functools import cache
from string import ascii_lowercase

from django.utils import timezone

from ledger.messages import msg
from ledger.refusals import RefusalError

_MAX_CHARACTERS = 100
_LARGEST_COUNT = 2**31 - 1
_PLAIN = re.compile(r"[+-]?(\d+\.?\d*|\.\d+)([eE][+-]?\d{1,2})?")
_GROUPED = re.compile(
    r"(?P<whole>[+-]?[1-9]\d{0,2}(?P<mark>[,. '’])\d{3}(?:(?P=mark)\d{3})*)(?:(?!(?P=mark))[.,](?P<fraction>\d+))?"
)
_DECIMAL_COMMA = re.compile(r"[+-]?\d+,\d+")
_ONE_MARK = re.compile(r"[+-]?[1-9]\d{0,2}(?P<mark>[.,])\d{3}")
_BETWEEN_ENTRIES = re.compile(r"[,;，；、\n]")
_BETWEEN_COUNTS = re.compile(r"[;/、\n&和或及]|, |\b(?:and|or|und|oder)\b", re.I)
_YEAR_FIRST = re.compile(r"(\d{4}) ?[-/.年] ?(\d{1,2}) ?[-/.月] ?(\d{1,2}) ?日?(?:[T ]00:00(?::00)?)?")
_YEAR_LAST = re.compile(r"(\d{1,2})([-/.]) ?(\d{1,2})\2 ?(\d{4})")
_NAMED_MONTH = re.compile(r"(?:(\d{1,2})[ .-]*([a-z]{3,})|([a-z]{3,})[ .]*(\d{1,2}))[ .,-]+(\d{4})")
_MONTHS = "january february march april may june july august september october november december".split()  # noqa: SIM905
_NO_COUNTS = msg("Give whole numbers above zero, such as 500, 1000.")
_UMLAUT_E = re.compile(r"(?<=[aou])e")
_YES = frozenset({"true", "yes", "y", "on", "1", "x", "是"})
_NO = frozenset({"false", "no", "n", "off", "0", "否"})


def number(value: object, *, places: int) -> Decimal:
    """`places` is how many decimals the column holds, which settles whether `1,250` can be a fraction."""
    text = _folded(value)
    lone = _ONE_MARK.fullmatch(text) if isinstance(value, str) else None
    if lone and (places >= 3 if lone["mark"] == "," else places < 3):
        raise RefusalError(msg("It can be read in two ways. Write it like 1250 or 1.25."))
    if _PLAIN.fullmatch(text):
        return Decimal(text)
    if grouped := _GROUPED.fullmatch(text):
        return Decimal(f"{grouped['whole'].replace(grouped['mark'], '')}.{grouped['fraction'] or 0}")
    if _DECIMAL_COMMA.fullmatch(text):
        return Decimal(text.replace(",", "."))
    if any(each == "元" or unicodedata.category(each) == "Sc" for each in text):
        raise RefusalError(msg("Give a number without the currency's sign, such as 12.50."))
    raise RefusalError(msg("Give a number, such as 12."))


def entries(listed: str) -> list[str]:
    """The entries of a list that was typed with commas, semicolons or line breaks, on a Western or Chinese keyboard."""
    return [entry for each in _BETWEEN_ENTRIES.split(listed) if (entry := each.strip())]


def counts(value: object) -> list[int]:
    """Whole numbers above zero, as a list or typed in a row: `100, 500 and 1,000`."""
    text = "; ".join(map(str, value)) if isinstance(value, list) else unicodedata.normalize("NFKC", str(value))
    found = []
    for piece in filter(None, map(str.strip, _BETWEEN_COUNTS.split(text))):
        if (grouped := _GROUPED.fullmatch(piece)) and grouped["mark"] in ", " and not re.search("[, ]0", piece):
            raise RefusalError(
                msg("“%(text)s” can be one number or several. Write it like 1500, or like 1; 500.", text=piece)
            )
        for each in [piece] if grouped else piece.replace(",", " ").split():
            if not re.fullmatch(r"[\d.,'’ +]+", each):
                raise RefusalError(_NO_COUNTS)
            found.append(number(each, places=0))
    if any(each != int(each) or not 1 <= each <= _LARGEST_COUNT for each in found):
        raise RefusalError(_NO_COUNTS)
    return [*map(int, found)]


def day(value: object) -> date:
    if isinstance(value, date):
        return value.date() if isinstance(value, datetime) else value
    text = _folded(value)
    try:
        return date(*parts) if (parts := _date_parts(text)) else date.fromisoformat(text)
    except ValueError:
        raise RefusalError(msg("Give a date that exists, such as 2026-01-31.")) from None


def moment(value: object) -> datetime:
    """A time without a zone is in the current one."""
    try:
        read = datetime.fromisoformat(str(value).strip())
    except ValueError:
        read = None
    # The first and last year cannot be moved between zones.
    if read is None or read.year in (date.min.year, date.max.year):
        raise RefusalError(msg("Give a date and time, such as 2026-01-31 14:30."))
    return read if timezone.is_aware(read) else timezone.make_aware(read)


def flag(value: object) -> bool:
    if isinstance(value, bool):
        return value
    text = _folded(value)
    if text not in _YES and text not in _NO:
        raise RefusalError(msg("Give yes or no."))
    return text in _YES


def name(text: str) -> str:
    """The same for all spellings of a name that differ in letter case, spacing, width or invisible characters."""
    if not text.isascii():
        visible = "".join(each for each in text if unicodedata.category(each) != "Cf")
        text = unicodedata.normalize("NFKC", unicodedata.normalize("NFKC", visible).casefold())
    return " ".join(text.lower().split())


def bare(text: str) -> str:
    """Only the letters and digits of its `name`, which is how labels and headings are compared."""
    return re.sub(r"[\W_]", "", name(text))


def without_accents(text: str) -> str:
    if text.isascii():
        return text
    return "".join(each for each in unicodedata.normalize("NFKD", text) if not unicodedata.combining(each))


def loose_name(text: str) -> str:
    """The same for Müller, Muller and Mueller too. That is a likeness, and proves no identity."""
    return _UMLAUT_E.sub("", without_accents(name(text)).replace("ø", "o").replace("æ", "a"))


def loose_pattern(text: str) -> str:
    """A regular expression that finds the text in any spelling with the same `loose_name`, if case is ignored."""
    letters = loose_name(text).replace("ss", "ß")
    return "".join(_letter_patterns().get(each) or re.escape(each) for each in letters)


@cache
def _letter_patterns() -> dict[str, str]:
    latin = [*map(chr, range(0xC0, 0x250))]
    accented = {plain: "".join(each for each in latin if loose_name(each) == plain) for plain in ascii_lowercase}
    patterns = {plain: f"[{plain}{others}]" + "e?" * (plain in "aou") for plain, others in accented.items()}
    return patterns | {"ß": f"(?:ß|{patterns['s']}{{2}})"}


def settled_dates(texts: Iterable[str]) -> dict[str, str]:
    """The dates of one column with the year first, if some show whether day or month leads, and none differs."""
    found = {text: each for text in set(texts) if (each := _YEAR_LAST.fullmatch(_folded(text))) and each[2] != "."}
    day_leads, month_leads = (any(int(each[at]) > 12 for each in found.values()) for at in (1, 3))
    if day_leads == month_leads:
        return {}
    month, day = (3, 1) if day_leads else (1, 3)
    return {text: f"{each[4]}-{each[month]}-{each[day]}" for text, each in found.items()}


def _date_parts(text: str) -> tuple[int, int, int] | None:
    if found := _YEAR_FIRST.fullmatch(text):
        return int(found[1]), int(found[2]), int(found[3])
    if found := _YEAR_LAST.fullmatch(text):
        first, second, year = int(found[1]), int(found[3]), int(found[4])
        if found[2] == "." or first > 12 or first == second:
            return year, second, first
        if second > 12:
            return year, first, second
        raise RefusalError(msg("Day and month can be read in two ways. Put the year first, such as 2026-01-31."))
    if found := _NAMED_MONTH.fullmatch(re.sub(r"(?<=\d)(st|nd|rd|th)\b", "", text)):
        month = next((n for n, name in enumerate(_MONTHS, 1) if name.startswith(found[2] or found[3])), 0)
        return int(found[5]), month, int(found[1] or found[4])
    return None


def _folded(value: object) -> str:
    text = str(value)
    if len(text) > _MAX_CHARACTERS:
        return ""
    if not text.isascii():
        # Full-width digits and narrow spaces become plain ones. A superscript must not: 10² is not 102.
        text = "".join(c if unicodedata.category(c) == "No" else unicodedata.normalize("NFKC", c) for c in text)
    return text.replace("−", "-").strip().lower()


def bounded(text: str, length: int) -> str:
    """For a key: a text that is too long ends in its hash, so that it still differs from the others."""
    return text if len(text) <= length else f"{text[: length - 17]} {hashlib.sha256(text.encode()).hexdigest()[:16]}"
