"""Which item a line is about: the same from one invoice to the next, whatever its dates and batch numbers."""

import re
from functools import cache, lru_cache
from typing import NamedTuple

from approvals.shapes import Values
from ledger.text import spellings
from ledger.text.locale_names import get_month_names

_LENGTH = 200
_LANGUAGES = ("en", "de", "fr", "it", "es", "nl", "pl")
_DAY, _MONTH, _YEAR = r"(?:[0-2]?\d|3[01])", r"(?:0?[1-9]|1[0-2])", r"20[2-4]\d"
_DATES = (
    rf"{_YEAR}[-/.]{_MONTH}(?:[-/.]{_DAY})?",
    rf"{_YEAR}(?:0[1-9]|1[0-2])[0-3]\d",
    rf"(?:{_DAY}\.?\s?[-–]\s?)?{_DAY}[-/.]{_DAY}[-/.]{_YEAR}",
    rf"[0-3]\d[/.][0-3]\d[/.][2-4]\d|{_DAY}/{_DAY}/[2-4]\d",
    rf"{_MONTH}[-/.]{_YEAR}|0[1-9]/[2-4]\d",
    rf"{_DAY}\.{_MONTH}\.",
    r"(?:q[1-4]|(?:kw|cw|wk|week|woche|quarter|quartal)\.?\s?\d\d?|[1-4](?:\.|st|nd|rd|th)\s?quart(?:er|al))(?:/\d\d)?",
    rf"(?:fy\s?)?{_YEAR}(?:[-/](?:20)?[2-4]\d)?",
)
_DATE = re.compile(rf"(?<![a-z0-9])(?<![a-z]-)(?:{'|'.join(_DATES)})(?![a-z0-9])")
_CHINESE_DATE = re.compile(
    r"\d{4}\s?年度?|(?:\d\d?|[一二三四五六七八九十]{1,2})\s?月份?(?:\s?\d\d?\s?日)?|第?[1-4一二三四]季度"
)
# A number that is each delivery's own has a word before it that says so.
_SERIAL = re.compile(
    r"(?:\b(?:batch|lot|los|lotto|lote|chargen?|ch\.-?b|serial|serien|s/n|sn(?=\s?[:#])|order|po|auftrags?|bestell(?:ung)?"
    r"|delivery(?: note)?|lieferschein|ticket|tracking|shipment|sendung|invoice|rechnung)"
    r"(?:[\s-]?(?:number|nummer|no|nr|id))?(?![a-z0-9])|批号|批次号?|序列号|订单号)"
    r"[\s.:#°-]*(?=[a-z/-]{0,8}\d)[a-z0-9]+(?:[./-][a-z0-9]+)*(?![a-z0-9]|\s?%)"
)
_WORD = re.compile(r"\d+(?:[.,/]\d+)*|[^\W\d_]+|\+")
_FILLERS = frozenset("for from to until of the für vom von bis period zeitraum month monat".split())  # noqa: SIM905
_NO_CODE = re.compile(r"0*|9{3,}|1|NA|NONE|MISC|DIV(?:ERSE?S?)?|SONST(?:IGES?)?|OTHER|TEXT|SERVICE")


class Item(NamedTuple):
    code: str
    wording: str

    @property
    def key(self) -> str:
        """Empty for a line that names nothing."""
        return f"#{self.code}" if self.code else self.wording


# An invoice without lines is one item. No wording has brackets.
WHOLE_INVOICE = Item("", "(no lines)")


def of(line: Values) -> Item:
    code = re.sub(r"[\s_-]", "", spellings.name(line.get("item_code") or "")).upper()
    code = "" if _NO_CODE.fullmatch(re.sub(r"\W", "", code)) else spellings.bounded(code, _LENGTH - 1)
    name, description = (wording(line.get(field) or "") for field in ("name", "description"))
    return Item(code, spellings.bounded(name if name == description else f"{name} {description}".strip(), _LENGTH))


@lru_cache(maxsize=4096)
def wording(text: str) -> str:
    """The words that say what was bought. Sizes and model numbers stay, since they tell items apart."""
    text = spellings.name(text)
    for varying in (_SERIAL, _CHINESE_DATE, _named_month(), _DATE):
        text = varying.sub(" ", text)
    return " ".join(word.replace(",", ".") for word in _WORD.findall(text) if word not in _FILLERS)


@cache
def _named_month() -> re.Pattern[str]:
    """A month with its days and year. Short names such as `set` and `out` are months only beside a number."""

    def names(width: str, languages: tuple[str, ...]) -> str:
        found = {
            spellings.name(name).rstrip(".")
            for language in languages
            for context in ("format", "stand-alone")
            for name in get_month_names(width, context, language).values()  # type: ignore[arg-type]
        }
        return "|".join(sorted(map(re.escape, found), key=len, reverse=True))

    days = rf"{_DAY}(?:\.|st|nd|rd|th)?(?:\s?[-–]\s?{_DAY}(?:\.|st|nd|rd|th)?)?"
    common = rf"(?:{names('wide', _LANGUAGES)}|maerz|mrz|sept|{names('abbreviated', ('en', 'de'))})\b\.?"
    short = rf"(?:{names('abbreviated', _LANGUAGES)})\b\.?"
    # “Server 2 March” is the second server, unless a year or an ordinal shows that the number is a day.
    dated = rf"(?:(?<![-\w]){days}\s?)?(?:{common}|{short})(?:\s?{days},?)?[\s/-]*{_YEAR}"
    ordinal = rf"(?<![-\w])(?:{_DAY}\.?\s?[-–]\s?{_DAY}\.?|{_DAY}(?:\.|st|nd|rd|th))\s?{common}"
    return re.compile(rf"(?<![^\W_])(?:{dated}|{ordinal}|{common}(?:[\s'/-]{{1,2}}(?:[2-4]\d|{days}))?)(?![^\W_])")
