"""The account that transactions like this one were booked to before."""

import re
from collections import defaultdict
from collections.abc import Iterator
from decimal import Decimal
from functools import cached_property

from agents.activities.bank_statement.bookings import Basis, Kind
from agents.activities.bank_statement.formats.statements import Transaction
from agents.activities.bank_statement.matching import current_bookings
from ledger.finance import identifiers

_LOOK_BACK = 5000


class Habits:
    def account_for(self, stated: Transaction) -> str | None:
        """The closest likeness decides, if all of its bookings agree. The party alone needs two of them."""
        for key, least in _likenesses(stated.amount, stated.party_account, stated.party, stated.text):
            if len(past := self._past.get(key, [])) >= least:
                return past[0] if len(set(past)) == 1 else None
        return None

    @cached_property
    def _past(self) -> dict[object, list[str | None]]:
        chosen = current_bookings().filter(basis=Basis.PERSON).exclude(kind=Kind.UNASSIGNED).order_by("-pk")
        rows = chosen.values_list("amount", "party_account", "party", "text", "account__code")[:_LOOK_BACK]
        found: dict[object, list[str | None]] = defaultdict(list)
        for amount, party_account, party, text, account in rows:
            for key, _least in _likenesses(amount, party_account, party, text):
                found[key].append(account)
        return found


def _likenesses(amount: Decimal, party_account: str, party: str, text: str) -> Iterator[tuple[object, int]]:
    """The closest first, each with how many bookings make it a habit. Numbers and dates in a text change each time."""
    who, words = identifiers.compact(party_account or party), re.sub(r"\d", "", identifiers.compact(text))
    if who or words:
        yield (who, amount, words), 1
    if words:
        # With no party, the words may be only the bank's name for this kind of transfer.
        yield (who, amount > 0, words), 1 if who else 3
    if who:
        yield (who, amount), 1
        yield (who, amount > 0, None), 2
