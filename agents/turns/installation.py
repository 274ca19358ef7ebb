"""Whether this installation still has all that a published version needs."""

from functools import lru_cache

from agents.contracts import Contracts
from approvals.activities import checks
from approvals.activities.activity import Activity


@lru_cache(maxsize=64)
def lacks(activity: Activity) -> list[str]:
    """The tables, fields and functions that an upgrade has removed."""
    gone = [*checks.ledger_mismatches(activity), *Contracts(activity).missing_code()]
    return [f"{'.'.join(place)}: {problem}" for place, problem in gone]
