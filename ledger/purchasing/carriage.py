"""Telling freight and packing from goods, since nobody books them in and each supplier has other words for them."""

import re

from ledger.text import spellings

_CARRIAGE = (
    r"freight|shipping|carriage|delivery|postage|transport|packing|packaging"
    r"|fracht|versand|porto|liefer|verpackungs?|运输?费|快递费|包装费"
)
_BESIDE = r"and|und|handling|flat|rate|(?:charge|cost|fee)s?|kosten|pauschale|运输服务"


def is_carriage(name: str) -> bool:
    """True of `Shipping & handling` and `Versandkosten`, but not of `Shipping boxes`."""
    letters = re.sub(r"[\W\d_]", "", spellings.name(name[:100]))
    return bool(re.search(_CARRIAGE, letters)) and not re.sub(f"{_CARRIAGE}|{_BESIDE}", "", letters)
