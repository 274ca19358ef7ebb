"""A line's unit in words. An e-invoice gives a code of UN/ECE Recommendation 20 or 21."""

import re
from typing import Any

from django.utils.translation import npgettext_lazy

from ledger.text import formats

_SYMBOLS = {
    "MGM": "mg",
    "GRM": "g",
    "KGM": "kg",
    "TNE": "t",
    "LBR": "lb",
    "MLT": "ml",
    "LTR": "l",
    "P1": "%",
    "MMT": "mm",
    "CMT": "cm",
    "MTR": "m",
    "LM": "m",
    "KMT": "km",
    "KTM": "km",
    "INH": "in",
    "FOT": "ft",
    "CMK": "cm²",
    "MTK": "m²",
    "MTQ": "m³",
    "KWT": "kW",
    "KWH": "kWh",
    "MWH": "MWh",
    "4L": "MB",
    "E34": "GB",
    "ZZ": "",  # Whatever the parties have agreed.
}
_NAMED: dict[str, Any] = {
    "C62 H87 EA NAR PCE XPP": npgettext_lazy("unit", "piece", "pieces"),
    "SEC": npgettext_lazy("unit", "second", "seconds"),
    "MIN": npgettext_lazy("unit", "minute", "minutes"),
    "HUR LH": npgettext_lazy("unit", "hour", "hours"),
    "DAY E49": npgettext_lazy("unit", "day", "days"),
    "WEE": npgettext_lazy("unit", "week", "weeks"),
    "MON": npgettext_lazy("unit", "month", "months"),
    "QAN": npgettext_lazy("unit", "quarter", "quarters"),
    "ANN": npgettext_lazy("unit", "year", "years"),
    "SET": npgettext_lazy("unit", "set", "sets"),
    "PR NPR": npgettext_lazy("unit", "pair", "pairs"),
    "DZN": npgettext_lazy("unit", "dozen", "dozen"),
    "CEN": npgettext_lazy("unit", "hundred", "hundred"),
    "MIL": npgettext_lazy("unit", "thousand", "thousand"),
    "LS": npgettext_lazy("unit", "lump sum", "lump sums"),
    "E48": npgettext_lazy("unit", "service unit", "service units"),
    "IE": npgettext_lazy("unit", "person", "people"),
    "XBX XCS XCT": npgettext_lazy("unit", "box", "boxes"),
    "XPK XPA": npgettext_lazy("unit", "pack", "packs"),
    "XPX": npgettext_lazy("unit", "pallet", "pallets"),
    "XRO": npgettext_lazy("unit", "roll", "rolls"),
    "XRL": npgettext_lazy("unit", "reel", "reels"),
    "XBG": npgettext_lazy("unit", "bag", "bags"),
    "XBO": npgettext_lazy("unit", "bottle", "bottles"),
    "XST": npgettext_lazy("unit", "sheet", "sheets"),
}
_WORDS = {code: words for codes, words in _NAMED.items() for code in codes.split()}


def name(unit: str) -> str:
    """Empty for a unit that is no known code."""
    return str(_WORDS[unit] % 2) if unit in _WORDS else _SYMBOLS.get(unit, "")


def quantity(stated: str, unit: str) -> str:
    """`3.000` of `C62` is `3 pieces`. A unit that is no known code stays as the supplier wrote it."""
    count = stated.rstrip("0").rstrip(".") if re.fullmatch(r"-?\d+\.\d+", stated) else stated
    words = _WORDS[unit] % (1 if count in ("1", "-1") else 2) if unit in _WORDS else _SYMBOLS.get(unit, unit)
    return f"{formats.number(count)} {words}".strip() if stated else ""
