"""Units of measure, as words or as the codes of e-invoices, and how they convert. Pure Python."""

import re
from decimal import Decimal

from ledger.text import spellings

# For each kind of measure, the spellings of its units by their size.
_KINDS = {
    "count": {
        "1": "c62 h87 ea nar pce xpp each pc pcs piece pieces unit units st stk stck stück stuck stuks pz"
        " 个 件 只 片 台 块 颗 粒 支 根 条 张 枚 部 把 本",
        "12": "dzn doz dozen dutzend",
        "100": "cen hundred",
        "1000": "mil k thousand tsd 千",
    },
    "mass": {
        "0.001": "mgm mg",
        "1": "grm g gram grams 克",
        "453.59237": "lbr lb lbs",
        "1000": "kgm kg kilogram kilograms 千克 公斤",
        "1000000": "tne t to tonne tonnes 吨",
    },
    "length": {
        "0.001": "mmt mm",
        "0.01": "cmt cm",
        "0.3048": "fot ft",
        "1": "mtr lm m lfm metre metres meter meters 米",
        "1000": "kmt ktm km",
    },
    "volume": {"0.001": "mlt ml", "1": "ltr l litre litres liter liters 升", "1000": "mtq m3"},
    "time": {"1": "min minute minutes", "60": "hur lh h hr hrs hour hours std stunde stunden 小时"},
    "area": {"1": "mtk m2 qm"},
    "day": {"1": "day e49 days tag tage 天"},
    "month": {"1": "mon month months monat monate 月"},
    "set": {"1": "set sets satz 套"},
    "pair": {"1": "pr npr pair pairs paar"},
    "box": {"1": "xbx xcs xct box boxes carton cartons karton 箱"},
    "pack": {"1": "xpk xpa pack packs pak pkg packung 包"},
    "roll": {"1": "xro xrl roll rolls reel reels rolle 卷 盘"},
    "lump sum": {"1": "ls lumpsum psch pauschal pauschale"},
}
_UNITS = {
    word: (kind, Decimal(size))
    for kind, sizes in _KINDS.items()
    for size, words in sizes.items()
    for word in spellings.name(words).split()
}
# The code for "as the parties have agreed".
_AGREED = "zz"


def factor(unit: str, into: str) -> Decimal | None:
    """How many of `into` make one `unit`, or None if they do not convert. A unit that is not stated is the other."""
    one, other = _measure(unit), _measure(into)
    if {one[0], other[0]} & {"", _AGREED}:
        return Decimal(1)
    return one[1] / other[1] if one[0] == other[0] else None


def is_lump_sum(unit: str) -> bool:
    return _measure(unit)[0] == "lump sum"


def _measure(unit: str) -> tuple[str, Decimal]:
    word = re.sub(r"\(s\)|[\W_]", "", spellings.name(unit))
    return _UNITS.get(word, (word, Decimal(1)))
