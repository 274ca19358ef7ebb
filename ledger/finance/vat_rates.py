"""The VAT rates that are shipped, and the tax codes that they give a company. Pure Python."""

import re
from collections.abc import Iterator
from datetime import date, timedelta
from decimal import Decimal
from functools import cache
from typing import Any

import pycountry

from ledger.messages import Message, msg
from ledger.text.locale_names import Locale

EU = frozenset(re.findall(r"\w+", "AT BE BG CY CZ DE DK EE ES FI FR GR HR HU IE IT LT LU LV MT NL PL PT RO SE SI SK"))

# Each standard rate with its first day, oldest first, from 2015 on. Then the reduced rates of those years.
_RATES: dict[str, tuple[str, str]] = {
    "AT": ("20", "13 10 5 4.9"),
    "BE": ("21", "12 6"),
    "BG": ("20", "9"),
    "CH": ("8 7.7@2018-01-01 8.1@2024-01-01", "3.8 3.7 2.6 2.5"),
    "CN": ("17 16@2018-05-01 13@2019-04-01", "11 10 9 6 5 3 1"),
    "CY": ("19", "9 5 3"),
    "CZ": ("21", "15 12 10"),
    "DE": ("19 16@2020-07-01 19@2021-01-01", "7 5"),
    "DK": ("25", ""),
    "EE": ("20 22@2024-01-01 24@2025-07-01", "13 9 5"),
    "ES": ("21", "10 7.5 5 4 2"),
    "FI": ("24 25.5@2024-09-01", "14 13.5 10"),
    "FR": ("20", "10 8.5 5.5 2.1"),
    "GB": ("20", "12.5 5"),
    "GR": ("23 24@2016-06-01", "17 13 9 6 4"),
    "HR": ("25", "13 5"),
    "HU": ("27", "18 5"),
    "IE": ("23 21@2020-09-01 23@2021-03-01", "13.5 9 4.8"),
    "IT": ("22", "10 5 4"),
    "LT": ("21", "12 9 5"),
    "LU": ("17 16@2023-01-01 17@2024-01-01", "14 13 8 7 3"),
    "LV": ("21", "12 5"),
    "MT": ("18", "12 7 5"),
    "NL": ("21", "9 6"),
    "PL": ("23", "8 5"),
    "PT": ("23", "22 16 13 12 9 6 4"),
    "RO": ("24 20@2016-01-01 19@2017-01-01 21@2025-08-01", "11 9 5"),
    "SE": ("25", "12 6"),
    "SI": ("22", "9.5 5"),
    "SK": ("20 23@2025-01-01", "19 10 5"),
}
# VAT ids that do not start with their country's code.
_PREFIXES = {"EL": "GR", "XI": "GB"}


def country_code(text: str) -> str:
    """The ISO 3166 code of a country that is given by its code or its name, or else nothing."""
    text = _PREFIXES.get(text.strip().upper(), text.strip())
    try:
        return str(pycountry.countries.lookup("GB" if text.upper() == "UK" else text).alpha_2) if text else ""
    except LookupError:
        is_code = text.isascii() and len(text) <= 3
        return "" if is_code else _foreign_names().get(text.casefold(), "")


@cache
def _foreign_names() -> dict[str, str]:
    codes = {each.alpha_2 for each in pycountry.countries}
    territories = (Locale(language).territories for language in ("en", "de", "fr", "nl", "es", "it", "zh"))
    return {name.casefold(): code for each in territories for code, name in each.items() if code in codes}


def country_of_vat_id(vat_id: str) -> str:
    prefix = re.match(r"\s*([A-Za-z]{2})", vat_id)
    return country_code(prefix[1]) if prefix else ""


def rates(country: str) -> set[Decimal]:
    """Every rate that is shipped for the country, past ones included."""
    return {Decimal(each.partition("@")[0]) for each in " ".join(_RATES.get(country, ())).split()}


def tax_codes(country: str) -> list[dict[str, Any]]:
    """The standard `finance.tax_code` rows of a company there. Each `name` is still to be translated."""
    standard, reduced = _RATES.get(country, ("", ""))
    spans = _spans(standard)
    return [
        *(
            _code(f"IN{rate}", msg("Input VAT %(rate)s%", rate=rate), "input_vat", rate)
            for rate in dict.fromkeys([*reversed(spans), *reduced.split()])
        ),
        _code("IN", msg("Input VAT at several rates"), "input_vat"),
        *_self_assessed(country, spans),
        _code("ZERO", msg("Zero-rated"), "no_vat"),
        _code("EXEMPT", msg("Exempt"), "no_vat"),
        _code("OUTSIDE", msg("Outside the scope of VAT"), "no_vat"),
        _code("FOREIGN", msg("Another country's VAT"), "cost"),
        _code("NODEDUCT", msg("VAT that cannot be deducted"), "cost"),
    ]


def _spans(standard: str) -> dict[str, dict[str, str | None]]:
    """The first and last day of each rate. One that came back spans the other, which is then the later to begin."""
    steps = [each.partition("@")[::2] for each in standard.split()]
    spans: dict[str, dict[str, str | None]] = {}
    for (rate, first), (_, following) in zip(steps, [*steps[1:], ("", "")], strict=False):
        last = str(date.fromisoformat(following) - timedelta(days=1)) if following else None
        spans[rate] = spans.pop(rate, {"first_day": first or None}) | {"last_day": last}
    return spans


def _self_assessed(country: str, spans: dict[str, dict[str, str | None]]) -> Iterator[dict[str, Any]]:
    for rate, days in reversed(spans.items()):
        yield _code(f"RC{rate}", msg("Reverse charge %(rate)s%", rate=rate), "reverse_charge", rate) | days
        if country in EU:
            yield _code(f"EU{rate}", msg("Intra-EU acquisition %(rate)s%", rate=rate), "acquisition", rate) | days


def _code(code: str, name: Message, treatment: str, rate: str | None = None) -> dict[str, Any]:
    return {"code": code, "name": name, "treatment": treatment, "rate": rate, "first_day": None, "last_day": None}
