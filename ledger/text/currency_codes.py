"""Which currency codes exist, and how many decimals each has."""

import re
import unicodedata
from functools import cache

# ISO 4217 lists only today's currencies. These are the euro's forerunners, and others withdrawn since 2005.
_WITHDRAWN = re.findall(
    r"\w+",
    """ATS BEF BGN CYP DEM EEK ESP FIM FRF GRD HRK IEP ITL LTL LUF LVL MTL NLG PTE SIT SKK
    ANG AZM BYR CSD CUC GHC MRO MZM ROL SDD SLL STD TMM TRL VEB VEF ZMK ZWD ZWL""",
)
# The signs and words that name one currency, in capitals. A dollar or yen sign alone may be any of several.
# A bare 元 comes last, since it ends the names of others.
SIGNS = {
    **dict.fromkeys(("€", "EURO", "欧元"), "EUR"),
    **dict.fromkeys(("£", "英镑"), "GBP"),
    **dict.fromkeys(("US$", "美元", "美金"), "USD"),
    **dict.fromkeys(("HK$", "港元", "港币"), "HKD"),
    **dict.fromkeys(("日元", "日圆"), "JPY"),
    "韩元": "KRW",
    "澳元": "AUD",
    "加元": "CAD",
    "新加坡元": "SGD",
    "新台币": "TWD",
    **dict.fromkeys(("RMB", "人民币", "元"), "CNY"),
}
CENTS = 2
_MOST_DECIMALS = 3


def is_known(code: str) -> bool:
    """Whether this is an ISO 4217 code, in capitals."""
    return code in _WITHDRAWN or code in _minor_units()


def typed(text: str) -> str:
    """The code that a person means by `eur`, `RMB` or `人民币`. It need not be a known one."""
    name = unicodedata.normalize("NFKC", text).strip().upper()
    return SIGNS.get(name, name)


def in_use() -> list[str]:
    return sorted(code for code, exponent in _minor_units().items() if exponent is not None)


def names() -> dict[str, str]:
    """Today's currencies, by code."""
    from iso4217 import Currency  # Parses its list on import.

    return dict(sorted((each.code, each.currency_name) for each in Currency))


def decimals(code: str) -> int:
    """ISO 4217's minor unit: 0 for JPY, 2 for EUR, 3 for TND."""
    exponent = _minor_units().get(code)
    return CENTS if exponent is None else min(exponent, _MOST_DECIMALS)


@cache
def _minor_units() -> dict[str, int | None]:
    from iso4217 import Currency  # Parses its list on import.

    return {each.code: each.exponent for each in Currency}
