"""Whether a statement's difference is a new one, or takes back one that waited for its entries."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from decimal import Decimal
from typing import NamedTuple

from agents.activities.bank_statement.journal import ENTRY, STATEMENT
from approvals.shapes import Values
from ledger.finance import checks
from ledger.finance.currencies import ZERO
from ledger.finance.models import BankStatement


class Difference(NamedTuple):
    """`left` is what still waits after the statement has explained some."""

    unexplained: Decimal = ZERO
    explained: Decimal = ZERO
    left: Decimal = ZERO


def of(tables: Mapping[str, Sequence[Values]]) -> dict[str, Difference]:
    """By statement. It reads only rows, so it says the same before and after they are posted."""
    entries = defaultdict(list)
    for each in tables[ENTRY]:
        entries[each["statement"]].append(each)
    found = {each["reference"]: Difference() for each in tables[STATEMENT]}
    for row in (each for each in tables[STATEMENT] if _amount(each, "difference")):
        earlier, difference = _before(row, tables[STATEMENT]), _amount(row, "difference")
        waiting = [_amount(each, "difference") for each in earlier]
        if any(waiting) and _fills_in(row, entries[row["reference"]], earlier):
            found[row["reference"]] = Difference(explained=-difference, left=sum(waiting, difference))
        else:
            found[row["reference"]] = Difference(unexplained=difference)
    return found


def _before(row: Values, drafted: Sequence[Values]) -> list[Values]:
    """Its account's statements that came in before it, in that order."""
    own = {name: row[name] for name in ("bank_account", "currency")}
    rows = (*checks.rows(BankStatement.objects.filter(**own)), *drafted)
    by_number = {int(each["number"]): each for each in rows if own.items() <= each.items()}
    return [by_number[number] for number in sorted(by_number) if number < int(row["number"])]


def _fills_in(row: Values, entries: Sequence[Values], earlier: Sequence[Values]) -> bool:
    """Whether its difference comes from entries between the earlier statements, and from nothing else."""
    first, last = min(str(each["first_day"]) for each in earlier), max(str(each["last_day"]) for each in earlier)
    moved = _amount(row, "balance") - _amount(earlier[-1], "balance")
    posted = sum((_amount(each, "amount") for each in entries), _amount(row, "brought_forward"))
    return (
        any(first <= str(each["day"]) <= last for each in entries)
        and (str(row["first_day"]) < last or not moved)
        and posted + _amount(row, "difference") == moved
    )


def _amount(row: Values, name: str) -> Decimal:
    return Decimal(row.get(name) or 0)
