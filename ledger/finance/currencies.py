"""Which currency codes exist. Pure Python, so that readers of invoices use it too."""

import re

import pycountry

# pycountry lists only today's currencies. These are the euro's forerunners, and others withdrawn since 2005.
_WITHDRAWN = re.findall(
    r"\w+",
    """ATS BEF BGN CYP DEM EEK ESP FIM FRF GRD HRK IEP ITL LTL LUF LVL MTL NLG PTE SIT SKK
    ANG AZM BYR CSD CUC GHC MRO MZM ROL SDD SLL STD TMM TRL VEB VEF ZMK ZWD ZWL""",
)


def is_known(code: str) -> bool:
    """Whether this is an ISO 4217 code, in capitals."""
    return code.isupper() and (code in _WITHDRAWN or pycountry.currencies.get(alpha_3=code) is not None)
