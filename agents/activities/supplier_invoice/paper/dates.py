"""The dates on the pages, and whether the day or the month comes first in them."""

import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import date
from functools import cache
from typing import NamedTuple

from agents.activities.supplier_invoice.paper.layout import Layout, Span, fold
from ledger.text.locale_names import get_month_names

_LOCALES = ("en", "de", "de_AT", "fr", "nl", "es", "it")
_YEAR = r"(?:19|20)\d\d"


class Day(NamedTuple):
    """`readings` has the date by each order that gives one. Where the order is plain to see, its key is empty."""

    span: Span
    readings: dict[str, date]

    @property
    def is_ambiguous(self) -> bool:
        return len(set(self.readings.values())) > 1

    def read(self, order: str) -> date:
        return self.readings.get(order) or next(iter(self.readings.values()))


def find(layout: Layout) -> list[Day]:
    return [Day(span, readings) for span, found in layout.find(pattern()) if (readings := dict(_readings(found)))]


def shown_order(days: list[Day]) -> str:
    """The order that the page gives away, as 13/04/2026 does."""
    orders = {order for day in days if len(day.readings) == 1 for order in day.readings if order}
    return orders.pop() if len(orders) == 1 else ""


@cache
def pattern() -> re.Pattern[str]:
    month = "|".join(sorted(_months(), key=len, reverse=True))
    nth, gap = r"(?:st|nd|rd|th|er|o|°)?", r"[ .,/-]{0,3}"
    spellings = (
        rf"(?P<y1>{_YEAR}) ?(?P<s1>[-/.]) ?(?P<m1>\d\d?) ?(?P=s1) ?(?P<d1>\d\d?)",
        rf"(?P<y2>{_YEAR})\s*年\s*(?P<m2>\d\d?)\s*月\s*(?P<d2>\d\d?)\s*日?",
        rf"(?P<one>\d\d?) ?(?P<mark>[-/.]) ?(?P<two>\d\d?) ?(?P=mark)(?P<year> ?{_YEAR}|\d\d)",
        rf"(?P<d3>\d\d?){nth}{gap}(?:de |of )?(?P<m3>{month}){gap}(?:del? )?(?P<y3>{_YEAR}|'?\d\d(?!:))",
        rf"(?<![a-z])(?P<m4>{month}){gap}(?P<d4>\d\d?){nth}[ .,/-]{{1,3}}(?P<y4>{_YEAR})",
        rf"(?:(?<=date:\s)|(?<=datum:\s)|(?<=date\s)|(?<=datum\s))(?P<y6>{_YEAR})(?P<m6>\d\d)(?P<d6>\d\d)",
        rf"(?P<y5>{_YEAR})[ /-](?P<m5>{month})[ /-](?P<d5>\d\d?)",
    )
    # OCR may run a time of day into the date.
    return re.compile(rf"(?<!\d)(?<!\d[.,/])(?:{'|'.join(spellings)})(?:(?![.,/]?\d)|(?=\d\d:\d\d))")


@cache
def _months() -> dict[str, int]:
    names = {
        fold(name).rstrip("."): number
        for locale in _LOCALES
        for width in ("wide", "abbreviated")
        for number, name in get_month_names(width, locale=locale).items()  # type: ignore[arg-type]
    }
    return names | {"maerz": 3, "mrz": 3, "fev": 2, "sept": 9, "setiembre": 9}


def _readings(found: re.Match[str]) -> Iterator[tuple[str, date]]:
    if found["mark"]:
        one, two, year = found["one"], found["two"], found["year"]
        # Nobody who puts the month first writes points, unless the day shows it.
        is_plain = found["mark"] == "." and int(two) <= 12
        parts = {"": (year, two, one)} if is_plain else {"dmy": (year, two, one), "mdy": (year, one, two)}
    else:
        no = next(no for no in "123456" if found[f"y{no}"])
        parts = {"": (found[f"y{no}"], found[f"m{no}"], found[f"d{no}"])}
    for order, (year, month, day) in parts.items():
        number = int(year.lstrip("'"))
        with suppress(ValueError):
            yield order, date(number if number > 99 else 2000 + number, _months().get(month) or int(month), int(day))
